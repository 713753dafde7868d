from flask import session
from website import NOTES, site

from bothways import App, SiteLogin, User
from bothways.openapi import route_tools


def signed_in(request):
    with site.test_request_context(headers=request.headers.items()):
        return User(session["name"]) if "name" in session else None


def session_cookie(user):
    value = site.session_interface.get_signing_serializer(site).dumps({"name": user.id})
    return {"Cookie": f"{site.config['SESSION_COOKIE_NAME']}={value}"}


login = SiteLogin(
    login_url="/login",
    user=signed_in,
    load_user=lambda name: User(name, name) if name in NOTES else None,
    credentials=session_cookie,
)
tools = App("notebook", sign_in=login)
tools.include(route_tools(site, spec="openapi.yaml", include=["* /api/notes"]))
app = tools.wrap(site)
