from bothways import App, Caller, SiteLogin, User

sessions = {}  # stands for your site's session store


def current_user(request) -> User | None:
    person = sessions.get(request.cookies.get("session"))
    return User(person["id"], person["name"]) if person else None


app = App("shop", sign_in=SiteLogin(user=current_user, login_url="/login"))


@app.tool(read_only=True)
def whoami(caller: Caller) -> dict[str, str]:
    """Say who is signed in."""
    return {"id": caller.id, "name": caller.name}
