import asyncio

import httpx2
import mcp
import pytest
from mcp.server.auth.middleware.auth_context import get_access_token
from mcp.server.mcpserver import Context
from mcp_types import Completion, ElicitResult, PromptReference

from bothways import Caller, Db
from bothways.testing import serve
from tests.framework.shelf import make_app, put, stored
from tests.framework.wire import ACCEPT, ERAS, cookie, fetch, request_for, rpc

ADD = {"name": "add", "arguments": {"name": "a"}}
FOREIGN = {"origin": "https://elsewhere.example"}


@pytest.fixture
async def local():
    async with serve(
        make_app(), no_auth=True, allowed_origins="https://friend.example", max_body_bytes=50_000
    ) as server:
        yield server


async def test_both_paths_answer_every_era_in_plain_json_with_no_session(local):
    for era in ERAS:
        for path in ("/mcp", "/mcp/"):
            response = await rpc(local, "tools/call", ADD, era=era, path=path)
            assert response.json()["result"]["structuredContent"] == {}
            assert "mcp-session-id" not in response.headers
    assert await stored(local) == ["a"] * 6


async def test_a_stateless_server_has_nothing_to_get_or_delete(local):
    for method in ("GET", "DELETE", "PUT"):
        response = await fetch(method, f"{local.url}/mcp", headers=ACCEPT)
        assert (response.status_code, response.headers["allow"]) == (405, "POST")


async def test_without_a_token_only_absent_own_loopback_and_configured_origins_may_call(local):
    for origin in (local.url, "http://localhost:6274", "https://friend.example"):
        asked = {"origin": origin, "access-control-request-headers": "mcp-param-region"}
        preflight = await fetch("OPTIONS", f"{local.url}/mcp", headers=asked)
        assert (preflight.status_code, preflight.headers["access-control-allow-headers"]) == (204, "mcp-param-region")
        response = await rpc(local, "tools/list", headers={"origin": origin})
        assert (response.status_code, response.headers["access-control-allow-origin"]) == (200, origin)
    for origin in ("https://elsewhere.example", "null", "http://localhost.elsewhere.example"):
        for extra in ({}, {"authorization": "Bearer made-up"}):
            response = await rpc(local, "tools/call", ADD, headers={"origin": origin, **extra})
            assert response.status_code == 403
            assert "access-control-allow-origin" not in response.headers
    assert (await fetch("OPTIONS", f"{local.url}/mcp", headers=FOREIGN)).status_code == 403
    assert await stored(local) == []


async def test_a_broken_or_oversized_body_gets_a_clear_error(local):
    for body, status, message in [
        (b'{"jsonrpc": ', 400, "not valid JSON"),
        (b"\xff\xfe\xfd", 400, "not valid JSON"),
        (b"[" * 20_000, 400, "nested more than 32"),
        (b" " * 50_001, 413, "limit of 50,000 bytes"),
    ]:
        for path in ("/mcp", "/bothways/call/add"):
            response = await fetch("POST", local.url + path, content=body, headers=ACCEPT)
            assert response.status_code == status
            assert message in response.json()["error"]["message"]


async def test_tokens_and_scopes_are_checked_before_the_call_and_cookies_never_count():
    app = make_app()

    @app.tool(anonymous=True, read_only=True)
    def hello(caller: Caller) -> bool:
        """Greet."""
        return caller.signed_in

    @app.tool(scopes=["shelf:clear"])
    def clear() -> None:
        """Clear."""

    async with serve(app) as server:
        tools = {tool["name"]: tool for tool in (await rpc(server, "tools/list")).json()["result"]["tools"]}
        assert tools["clear"]["securitySchemes"] == [{"type": "oauth2", "scopes": ["shelf:clear"]}]
        assert tools["hello"]["securitySchemes"][0] == {"type": "noauth"}
        assert await server.client(None).call("hello") == {"result": False}
        assert (await rpc(server, "tools/call", {"name": "hello"}, headers=FOREIGN)).status_code == 401

        refused = await rpc(server, "tools/call", ADD, headers=cookie(server, "first"))
        assert refused.status_code == 401
        assert refused.json()["result"]["_meta"]["mcp/www_authenticate"] == [refused.headers["www-authenticate"]]

        narrow = {"authorization": f"Bearer {server.token('first', [])}", **FOREIGN}
        assert (await rpc(server, "tools/call", ADD, headers=narrow)).status_code == 200
        refused = await rpc(server, "tools/call", {"name": "clear"}, headers=narrow)
        assert refused.status_code == 403
        assert 'error="insufficient_scope", scope="shelf:clear"' in refused.headers["www-authenticate"]


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_an_app_adds_the_sdks_prompts_resources_and_completions(mode):
    app = make_app()

    @app.mcp.prompt()
    def plan(day: str) -> str:
        return f"Plan {day}."

    @app.mcp.resource("shelf://me")
    def me() -> str:
        return get_access_token().subject

    @app.mcp.completion()
    async def complete(ref, argument, context):
        return Completion(values=["monday"])

    async with serve(app, no_auth=True) as server, mcp.Client(f"{server.url}/mcp", mode=mode) as client:
        assert (await client.get_prompt("plan", {"day": "today"})).messages[0].content.text == "Plan today."
        assert (await client.read_resource("shelf://me")).contents[0].text == "local"
        completed = await client.complete(PromptReference(name="plan"), {"name": "day", "value": "m"})
        assert completed.completion.values == ["monday"]


@pytest.mark.parametrize(
    ("mode", "stateful", "asked"), [("auto", False, True), ("legacy", True, True), ("legacy", False, False)]
)
async def test_a_client_is_asked_where_it_can_be_and_told_where_it_cannot(mode, stateful, asked):
    app = make_app()

    @app.tool
    def order(caller: Caller, db: Db) -> None:
        """Order."""
        if caller.confirm("Sure?") and caller.confirm("Really?"):
            put(db, caller, "ordered")

    async def agree(context, params):
        return ElicitResult(action="accept", content={})

    async with serve(app, no_auth=True, stateful=stateful) as server:
        async with mcp.Client(f"{server.url}/mcp", mode=mode, elicitation_callback=agree) as client:
            result = await client.call_tool("order")
        assert await stored(server) == (["ordered"] if asked else [])
        assert asked or "cannot ask, so nothing was done" in result.content[0].text


@pytest.mark.parametrize("how", ["notification", "2025-11-25", "2026-07-28"])
async def test_a_stateless_call_is_cancelled_by_a_notification_or_by_hanging_up(how):
    app, started, stopped = make_app(), asyncio.Event(), asyncio.Event()

    @app.tool
    async def wait() -> None:
        """Wait."""
        started.set()
        try:
            await asyncio.Future()
        finally:
            stopped.set()

    async with serve(app, no_auth=True, tool_timeout=600) as server:
        era = "2025-11-25" if how == "notification" else how
        call = asyncio.create_task(rpc(server, "tools/call", {"name": "wait"}, era=era))
        await started.wait()
        if how == "notification":
            body = {"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 1}}
            assert (await fetch("POST", f"{server.url}/mcp", json=body, headers=ACCEPT)).status_code == 202
            assert "was cancelled" in (await call).text
        call.cancel()
        await asyncio.wait_for(stopped.wait(), 30)


async def test_a_listener_on_one_worker_hears_an_event_published_on_another(database_url):
    app = make_app()

    @app.tool(surfaces=["mcp"])
    async def touch(context: Context) -> None:
        """Announce."""
        await context.notify_resource_updated("shelf://me")

    body, headers = request_for("subscriptions/listen", {"notifications": {"resourceSubscriptions": ["shelf://me"]}})
    options = {"no_auth": True, "database_url": database_url}
    async with serve(app, **options) as one, serve(app, **options) as other, httpx2.AsyncClient(timeout=60) as http:

        async def keep_touching():
            while True:
                await other.client().call("touch")
                await asyncio.sleep(0.1)

        async with http.stream("POST", f"{one.url}/mcp", json=body, headers=headers) as stream:
            touching = asyncio.create_task(keep_touching())
            heard = [line async for line in _until(stream.aiter_lines(), "resources/updated")]
            touching.cancel()
    assert "shelf://me" in heard[-1]


async def _until(lines, text):
    async for line in lines:
        yield line
        if text in line:
            await lines.aclose()
