"""What real MCP clients and chat hosts send, and need."""

import datetime
import decimal
import json
import subprocess
import uuid
from typing import Annotated, Literal

import httpx2
import mcp
import pytest
from mcp_types import ElicitResult
from pydantic import BaseModel, Field

from bothways import App, Caller, ToolError
from bothways.testing import serve
from tests.framework.wire import ERAS, fetch, request_for, rpc
from tests.support import ROOT, run_cli


def make_app():
    app = App("mixed")

    @app.tool(anonymous=True, read_only=True, view=app.view("shelf", ROOT / "tests/behaviour/shelf.html"))
    def hello(caller: Caller) -> str:
        """Greet."""
        caller.progress(1)
        return "hello"

    @app.tool(scopes=["write"])
    def write() -> None:
        """Write."""

    return app


@pytest.fixture(scope="module")
async def server():
    async with serve(make_app()) as running:
        yield running


async def test_a_challenge_in_a_result_has_the_error_and_description_that_chatgpt_needs(server):
    for token, error in [
        (None, "invalid_token"),
        ("old", "invalid_token"),
        (server.token("a", []), "insufficient_scope"),
    ]:
        headers = {"authorization": f"Bearer {token}"} if token else {}
        reply = await rpc(server, "tools/call", {"name": "write"}, headers=headers)
        (challenge,) = reply.json()["result"]["_meta"]["mcp/www_authenticate"]
        assert f'error="{error}"' in challenge
        assert challenge.count('error_description="') == 1


async def test_an_anonymous_client_may_listen_for_list_changes_but_not_for_resources(server):
    async with httpx2.AsyncClient(timeout=60) as http:
        for wanted, status in [({"toolsListChanged": True}, 200), ({"resourceSubscriptions": ["shelf://me"]}, 401)]:
            body, headers = request_for("subscriptions/listen", {"notifications": wanted})
            async with http.stream("POST", f"{server.url}/mcp", json=body, headers=headers) as stream:
                assert stream.status_code == status


@pytest.mark.parametrize("era", ERAS[1:])
@pytest.mark.parametrize(
    "habit",
    [
        lambda headers: headers.pop("accept"),
        lambda headers: headers.update(accept="application/json"),
        lambda headers: headers.update(accept="*/*"),
        lambda headers: headers.update(accept="text/event-stream"),
        lambda headers: headers.pop("content-type"),
        lambda headers: headers.update({"content-type": "Application/JSON; charset=UTF-8"}),
        lambda headers: headers.update({"mcp-protocol-version": ", ".join([headers["mcp-protocol-version"]] * 2)}),
        lambda headers: headers.update({"MCP-Protocol-Version": headers["mcp-protocol-version"]}),
        lambda headers: headers.update({"mcp-session-id": "from-before-a-restart"}),
        lambda headers: headers.update(authorization="Bearer"),
    ],
)
async def test_a_harmless_header_habit_is_forgiven(server, era, habit):
    calls = [("tools/list", {}), *(("tools/call", {"name": "hello", "_meta": m}) for m in ({}, {"progressToken": 1}))]
    async with httpx2.AsyncClient(timeout=60, verify=False) as http:
        del http.headers["accept"]
        for method, params in calls:
            body, headers = request_for(method, params, era)
            habit(headers)
            reply = await http.post(f"{server.url}/mcp", content=json.dumps(body), headers=headers)
            assert (reply.status_code, "hello" in reply.text) == (200, True), reply.text
            if headers.get("accept", "application/json") == "application/json":
                assert "result" in reply.json()


async def test_a_chat_hosts_anonymous_users_do_not_use_up_each_others_allowance(monkeypatch):
    monkeypatch.setattr("bothways.http.limits.USERS_OF_AN_ADDRESS", 3)

    async def allowed(name, subject=None):
        meta = {"openai/subject": subject} if subject else {}
        return not (await rpc(server, "tools/call", {"name": name, "_meta": meta})).json()["result"]["isError"]

    async with serve(make_app(), rate_limit=1) as server:
        assert [await allowed("bothways_revision") for _ in range(4)] == [True, True, True, False]
        assert [await allowed("hello") for _ in range(2)] == [True, False]
        assert [await allowed("hello", each) for each in "aaabcd"] == [True, False, False, True, True, False]


class Booking(BaseModel):
    at: datetime.time
    code: uuid.UUID
    day: datetime.date
    guests: Literal[1, 2, 3]
    rooms: list[Literal[1, 2]] = [1]
    nights: Annotated[int, Field(gt=0, lt=10)]
    tip: Annotated[float, Field(gt=0)] = 1
    price: decimal.Decimal
    note: str | None


async def test_a_form_holds_only_what_elicitation_allows_and_keeps_its_rules():
    app, asked = App("hotel"), []
    answer = {"at": "14:30", "code": str(uuid.UUID(int=1)), "day": "2026-03-01", "guests": "2", "nights": 1, "price": 2}

    @app.tool
    def book(caller: Caller) -> int:
        """Book."""
        return caller.ask("When?", Booking).guests

    async def fill_in(context, params):
        asked.append(params.requested_schema["properties"])
        return ElicitResult(action="accept", content=answer)

    async with serve(app, no_auth=True) as server:
        async with mcp.Client(f"{server.url}/mcp", elicitation_callback=fill_in) as client:
            assert (await client.call_tool("book")).structured_content == {"result": 2}
        with pytest.raises(ToolError, match="tip: Input should be greater than 0"):
            await server.client(answers=[answer | {"tip": 0}]).call("book")
    assert asked[0] == {
        "at": {"type": "string", "description": "A time, such as 14:30."},
        "code": {"type": "string", "description": "A UUID."},
        "day": {"type": "string", "format": "date"},
        "guests": {"type": "string", "enum": ["1", "2", "3"]},
        "rooms": {"type": "array", "items": {"type": "string", "enum": ["1", "2"]}, "default": ["1"]},
        "nights": {"type": "integer", "minimum": 1, "maximum": 9},
        "tip": {"type": "number", "minimum": 0, "default": 1, "description": "More than 0."},
        "price": {"type": "number"},
        "note": {"type": "string"},
    }
    check = "import {ElicitRequestFormParamsSchema as form} from '@modelcontextprotocol/sdk/types.js';"
    check += "console.log(JSON.stringify(form.parse(JSON.parse(process.argv[1])).requestedSchema.properties))"
    params = json.dumps({"message": "When?", "requestedSchema": {"type": "object", "properties": asked[0]}})
    node = subprocess.run(["node", "--input-type=module", "-e", check, params], cwd=ROOT / "web", capture_output=True)
    assert json.loads(node.stdout) == asked[0]


NOISY = """
import contextlib, os, subprocess, sys
from bothways import App

def shout():
    print("from Python")
    os.write(1, b"from C\\n")
    subprocess.run([sys.executable, "-c", "import sys; print('from a child', sys.stdin.read())"])

@contextlib.asynccontextmanager
async def lifespan():
    shout()
    yield
    shout()

shout()
app = App("noisy", lifespan=lifespan)
"""


def test_nothing_but_json_rpc_reaches_standard_output(tmp_path):
    (tmp_path / "noisy.py").write_text(NOISY)
    client = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    request = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": client})
    done = run_cli("serve", "noisy:app", "--stdio", cwd=tmp_path, input=f"{request}\n")
    assert json.loads(done.stdout)["result"]["serverInfo"]["name"] == "noisy"
    assert [done.stderr.count(each) for each in ("from Python", "from C", "from a child")] == [3, 3, 3]


async def test_a_body_that_is_not_json_by_its_type_is_still_refused(server):
    body, headers = request_for("tools/call", {"name": "hello"}, ERAS[1])
    reply = await fetch("POST", f"{server.url}/mcp", json=body, headers=headers | {"content-type": "text/plain"})
    assert reply.status_code in (400, 415)
