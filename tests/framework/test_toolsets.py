import mcp
import pytest
from mcp_types import Icon

from bothways import App, Caller, Db, SetupError, ToolError, Toolset
from bothways.testing import serve
from tests.framework.shelf import make_app, put, stored
from tests.support import eventually

COUNT = {"type": "object", "properties": {"count": {"type": "integer", "default": 1}}, "additionalProperties": False}


def fine() -> None:
    """Fine."""


async def test_a_toolset_is_included_under_a_prefix_in_any_number_of_apps():
    inner, outer = Toolset(scopes={"shelf:fill": "Fill your shelf"}), Toolset()

    @inner.job
    def fill(caller: Caller, db: Db) -> None:
        put(db, caller, "filled")

    @inner.tool(scopes=["shelf:fill"])
    def start(app: App, caller: Caller, db: Db) -> str:
        """Start."""
        app.jobs.start(fill, db, caller)
        return app.name

    @inner.prompt
    def plan() -> str:
        return "Plan."

    outer.include(inner, prefix="b_")
    for app in (make_app(), make_app(scopes={"shelf:fill": "The app's words"})):
        app.include(outer, prefix="a_")
        async with serve(app, no_auth=True) as server, mcp.Client(f"{server.url}/mcp") as client:
            assert await server.client().call("a_b_start") == {"result": "shelf"}
            assert [each.name for each in (await client.list_prompts()).prompts] == ["a_b_plan"]
            await eventually(lambda: stored(server), ["filled"])
    assert app._definition.scopes == {"shelf:fill": "The app's words"}
    assert list(inner.tools) == ["start"]


async def test_a_toolset_in_a_public_app_needs_no_sign_in():
    tools, app = Toolset(), App("open", public=True)
    tools.tool(fine)
    app.include(tools)
    async with serve(app) as server:
        assert await server.client(None).call("fine") == {}


async def test_a_declaration_that_would_not_be_served_is_refused():
    tools, app = Toolset(), App("shop")
    tools.tool(fine)
    app.include(tools)
    with pytest.raises(SetupError, match="already included"):
        tools.tool(fine, name="late")
    with pytest.raises(SetupError, match="Two tools are named 'fine'"):
        app.include(tools)
    with pytest.raises(SetupError, match="An App cannot be included"):
        app.include(App("other"))
    async with serve(app):
        for declare in (app.tool(name="late"), app.job, app.route("/late"), app.prompt, app.middleware):
            with pytest.raises(SetupError, match="already running"):
                declare(fine)
    assert list(app.tools) == ["fine"]


@pytest.mark.parametrize("kind", ["route", "resource", "prompt"])
def test_two_toolsets_cannot_claim_one_address(kind):
    def make(function):
        toolset = Toolset()
        declare = {
            "route": toolset.route("/export"),
            "resource": toolset.resource("data://export"),
            "prompt": toolset.prompt(name="export"),
        }
        declare[kind](function)
        return toolset

    app = App("shop")
    app.include(make(fine))
    app.include(make(fine))
    with pytest.raises(SetupError, match=f"Two functions serve the {kind} .*export"):
        app.include(make(lambda: None))


def takes_db_second(arguments, db: Db): ...


async def test_a_tool_is_added_from_schemas_and_held_to_them():
    app = make_app()

    async def echo(arguments, caller):
        return arguments

    def save(arguments, caller, db: Db):
        put(db, caller, "saved")
        return {"when": "2026-03-01T09:30:00"}

    when = {"type": "object", "properties": {"when": {"type": "string", "format": "date-time"}}}
    app.add_tool(name="echo", description="Echo.", input_schema=COUNT, handler=echo, read_only=True)
    app.add_tool(name="save", description="Save.", input_schema=COUNT, output_schema=when, handler=save)
    async with serve(app) as server:
        client = server.client()
        assert await client.call("echo", count=2) == {"count": 2}
        assert await client.call("echo", count=None) == {}
        with pytest.raises(ToolError, match=r'^invalid_input: count: The value is not of type "integer"'):
            await client.call("echo", count="2")
        with pytest.raises(ToolError, match=r"^internal"):
            await client.call("save")
        assert await stored(server) == []


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"input_schema": {"type": "array"}}, '"type": "object"'),
        ({"input_schema": {"type": "object", "required": 5}}, "no valid JSON Schema"),
        ({"output_schema": {"type": "object", "$ref": "#/$defs/missing"}}, "no valid JSON Schema"),
        ({"handler": fine}, r"handler\(arguments, caller\)"),
        ({"handler": takes_db_second}, r"handler\(arguments, caller\)"),
        ({"description": ""}, "no description"),
        ({"timeout": 0}, "above 0"),
        ({"icons": [5]}, "must list URLs"),
    ],
)
def test_a_mistake_in_an_added_tool_fails_at_once(options, message):
    given = {"name": "echo", "description": "Echo.", "input_schema": COUNT, "handler": lambda arguments, caller: 1}
    with pytest.raises(SetupError, match=message):
        App("shop").add_tool(**given | options)


async def test_a_client_sees_the_options_and_true_hints():
    app = App("shop")
    icons = [Icon(src="data:,a", mime_type="image/png"), "data:,b"]
    app.tool(fine, name="edit", description="Own words.", icons=icons, meta={"team": "a"})
    app.tool(fine, name="read", read_only=True)
    app.tool(fine, name="add", additive=True)
    app.tool(fine, name="send", additive=True, consequential=True)
    async with serve(app, no_auth=True) as server, mcp.Client(f"{server.url}/mcp") as client:
        edit, *_ = tools = (await client.list_tools()).tools
    assert (edit.description, edit.meta["team"]) == ("Own words.", "a")
    assert [(each.src, each.mime_type) for each in edit.icons] == [("data:,a", "image/png"), ("data:,b", None)]
    assert [each.annotations.destructive_hint for each in tools] == [True, False, False, True]
    assert [each.name for each in tools if each.meta.get("anthropic/requiresUserInteraction")] == ["send"]
