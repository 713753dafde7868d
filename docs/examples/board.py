from bothways import App, Caller, ToolError

app = App("board")
teams = {"first": "red", "second": "red"}
posts: dict[str, list[str]] = {"red": []}


def team_of(caller: Caller) -> str:
    if caller.id not in teams:
        raise ToolError("forbidden", "You are in no team.")
    return teams[caller.id]


@app.topics
def topics(caller: Caller) -> list[str]:
    return [f"team:{team_of(caller)}"]


@app.tool
def post(text: str, caller: Caller) -> None:
    """Post to the team's board."""
    posts[team_of(caller)].append(text)
    app.changed(topics=[f"team:{team_of(caller)}"])
