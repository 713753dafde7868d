"""The pipeline's checks, with real accounts and tokens."""

import json

import pytest
from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed

from bothways import App, Caller
from tests.auth.site import open_site, titles

HEADERS = {"accept": "application/json, text/event-stream", "mcp-protocol-version": "2025-11-25"}
LIST_TOOLS = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}


def mixed_app(name="mixed"):
    app = App(name)

    @app.tool(read_only=True, anonymous=True)
    def greet(caller: Caller) -> dict[str, str]:
        """Say who is calling."""
        return {"name": caller.name}

    @app.tool(read_only=True)
    def private(caller: Caller) -> dict[str, str]:
        """Say who is calling, if they are signed in."""
        return {"name": caller.name}

    return app


async def test_a_missing_scope_is_a_403_that_names_every_scope_needed(flow):
    token = (await flow.connect(scope="todo:read"))["access_token"]
    refused = await flow.mcp(token, "add_todo", title="Never")
    assert refused.status_code == 403
    challenge = refused.headers["www-authenticate"]
    for part in ['error="insufficient_scope"', 'scope="todo:read todo:write"', "resource_metadata="]:
        assert part in challenge
    assert refused.json()["result"]["_meta"]["mcp/www_authenticate"] == [challenge]
    assert titles(await flow.mcp(token)) == []
    listed = await flow.client.post("/mcp", json=LIST_TOOLS, headers=HEADERS | {"authorization": f"Bearer {token}"})
    tool = next(tool for tool in listed.json()["result"]["tools"] if tool["name"] == "list_todos")
    assert tool["_meta"]["securitySchemes"] == [{"type": "oauth2", "scopes": ["todo:read"]}]


async def test_a_cookie_never_opens_mcp_and_another_origin_cannot_use_the_pages_routes(flow):
    assert (await flow.browser.post("/mcp", json=LIST_TOOLS, headers=HEADERS)).status_code == 401
    body = {"arguments": {"title": "Never"}}
    for headers in [{"origin": "http://127.0.0.1:1"}, {"sec-fetch-site": "cross-site"}]:
        assert (await flow.browser.post("/bothways/call/add_todo", json=body, headers=headers)).status_code == 403
    assert titles(await flow.browser.get("/bothways/call/list_todos")) == []


async def test_a_second_account_can_neither_see_nor_touch_the_firsts_tasks(site, flow):
    token = (await flow.connect())["access_token"]
    task = (await flow.mcp(token, "add_todo", title="Mine")).json()["result"]["structuredContent"]["tasks"][0]
    second = site.flow("second")
    other = (await second.connect())["access_token"]
    for surface in ["mcp", "widget"]:

        async def call(name, surface=surface, **arguments):
            params = {"name": name, "arguments": arguments, "_meta": {"bothways/surface": surface}}
            message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
            return await second.client.post(
                "/mcp", json=message, headers=HEADERS | {"authorization": f"Bearer {other}"}
            )

        assert titles(await call("list_todos")) == []
        assert (
            (await call("complete_todo", id=task["id"])).json()["result"]["content"][0]["text"].startswith("not_found")
        )
    for surface in ["page", "site_tool"]:
        headers, body = {"bothways-surface": surface}, {"arguments": {"id": task["id"]}}
        assert titles(await second.browser.get("/bothways/call/list_todos", headers=headers)) == []
        assert (
            await second.browser.post("/bothways/call/complete_todo", json=body, headers=headers)
        ).status_code == 404
    assert (await flow.mcp(token)).json()["result"]["structuredContent"]["tasks"] == [task]


async def test_anonymous_tools_stand_beside_protected_ones_in_an_app_without_scopes(tmp_path):
    async with open_site(tmp_path, mixed_app()) as site:
        flow = site.flow("first")
        assert (await flow.mcp(None, "greet")).json()["result"]["structuredContent"] == {"name": ""}
        assert (await flow.mcp(None, "private")).status_code == 401
        assert (await flow.mcp("bw_access_expired", "greet")).status_code == 401
        token = (await flow.refresh((await flow.connect())["refresh_token"])).json()["access_token"]
        for tool in ["greet", "private"]:
            assert (await flow.mcp(token, tool)).json()["result"]["structuredContent"] == {"name": "first"}


async def test_apps_in_one_database_share_accounts_but_no_token(tmp_path):
    url = f"sqlite:///{tmp_path / 'shared.db'}"
    async with (
        open_site(tmp_path, database_url=url) as todo,
        open_site(tmp_path, mixed_app(), users=(), database_url=url) as mixed,
    ):
        assert (await mixed.flow().mcp(mixed.token("first"), "private")).status_code == 200
        assert (await mixed.flow().mcp(todo.token("first"), "private")).status_code == 401


async def test_logging_out_ends_that_browsers_change_stream_and_no_other(site):
    def stream(flow):
        cookie = "; ".join(f"{name}={value}" for name, value in flow.browser.cookies.items())
        url = f"{site.url.replace('http', 'ws')}/bothways/changes"
        return connect(url, additional_headers={"cookie": cookie}, proxy=None)

    leaving, staying = site.flow("first"), site.flow("first")
    async with stream(leaving) as ended, stream(staying) as kept:
        await ended.recv()
        await kept.recv()
        await leaving.browser.post("/bothways/logout")
        with pytest.raises(ConnectionClosed):
            await ended.recv()
        assert ended.close_code == 4401
        assert json.loads(await kept.recv())["user"] == "local"
