"""The direct route and the SDK's must answer alike. An SDK middleware sends every call the SDK's way."""

import json
import random

import httpx2
import pytest
from mcp.server.auth.middleware.auth_context import get_access_token

from bothways import App, Caller, Image, Reply, ToolError
from bothways.mcp.direct import DirectRoute
from bothways.testing import serve
from tests.framework.wire import ERAS, request_for

OWN = "io.modelcontextprotocol/"


def make_app(runs):
    app = App("twin")

    @app.tool(read_only=True)
    async def echo(caller: Caller, text: str = "") -> dict[str, str]:
        """Echo."""
        runs.append(text)
        return {"text": text, "surface": caller.surface, "subject": get_access_token().subject}

    @app.tool(read_only=True)
    def picture() -> Reply[int]:
        """Draw."""
        return Reply(1, text='A "dot"\u2028', images=[Image(b"\x89")])

    @app.tool(read_only=True)
    def fail(crash: bool = False) -> None:
        """Fail."""
        raise RuntimeError if crash else ToolError("conflict", "No.")

    @app.tool
    def write() -> str:
        """Write."""
        return "done"

    @app.tool(read_only=True)
    def ask(caller: Caller) -> bool:
        """Ask."""
        runs.append("asked")
        return caller.confirm("Sure?")

    return app


@pytest.fixture(scope="module")
async def twins():
    direct_runs, sdk_runs = [], []
    by_sdk = make_app(sdk_runs)
    by_sdk.mcp.middleware.append(lambda context, call_next: call_next(context))
    async with (
        serve(make_app(direct_runs), no_auth=True) as direct,
        serve(by_sdk, no_auth=True) as sdk,
        httpx2.AsyncClient(timeout=60) as http,
    ):

        async def compare(body, headers):
            answers = []
            for server in (direct, sdk):
                reply = await http.post(f"{server.url}/mcp", content=json.dumps(body), headers=headers)
                kind = reply.headers.get("content-type", "").partition(";")[0]
                read = reply.json() if reply.content and kind == "application/json" else reply.text
                if isinstance(read, dict):
                    read.get("result", {}).pop("requestState", None)  # sealed with a nonce
                answers.append((reply.status_code, kind, read))
            assert answers[0] == answers[1], (body, headers)
            assert direct_runs == sdk_runs
            return answers[0][2]

        yield compare


@pytest.fixture
def answered_directly(monkeypatch):
    calls, answer = [], DirectRoute.answer

    def counted(self, *arguments):
        calls.append(1)
        return answer(self, *arguments)

    monkeypatch.setattr(DirectRoute, "answer", counted)
    return calls


@pytest.mark.parametrize("era", ["2025-03-26", *ERAS])
async def test_every_kind_of_result_is_the_same(twins, answered_directly, era):
    calls = [
        {"name": "echo"},
        {"name": "echo", "arguments": {"text": 'é"\\\n😀'}, "_meta": {"bothways/surface": "widget"}},
        {"name": "echo", "arguments": {"text": 5}},
        {"name": "picture"},
        {"name": "fail"},
        {"name": "fail", "arguments": {"crash": True}},
        {"name": "write"},
        {"name": "ask"},
        {"name": "ask", "_meta": {f"{OWN}clientCapabilities": {"elicitation": {}}} if era > "2026" else {}},
    ]
    for params in calls:
        assert "result" in await twins(*request_for("tools/call", params, era))
    assert len(answered_directly) == len(calls)


async def test_every_bent_request_gets_the_same_answer(twins, answered_directly):
    chance = random.Random(13)
    odd = [None, True, 0, 1.5, 2**70, "", "echo", "2026-07-28", "2025-11-25", [], {}, {"name": 1}, {"roots": 5}]
    names = [
        "mcp-protocol-version",
        "mcp-method",
        "mcp-name",
        "mcp-param-text",
        "mcp-session-id",
        "content-type",
        "accept",
    ]
    words = ["", "echo", "tools/list", "2026-07-28", "2025-06-18", "2024-11-05", "1999", "text/plain", "*/*"]
    for _ in range(300):
        body, headers = request_for("tools/call", {"name": "echo", "arguments": {}, "_meta": {}}, chance.choice(ERAS))
        own = [OWN + each for each in ("protocolVersion", "clientCapabilities", "clientInfo", "logLevel")]
        target, keys, values = chance.choice(
            [
                (body, ["jsonrpc", "id", "params", "extra"], odd),
                (body["params"], ["name", "arguments", "_meta", "task", "requestState", "inputResponses"], odd),
                (body["params"]["_meta"], [*own, "traceparent", "progress_token", "other"], odd),
                (headers, names, words),
            ]
        )
        key = chance.choice(keys)
        if chance.random() < 0.2:
            target.pop(key, None)
        else:
            target[key] = chance.choice(values)
        await twins(body, headers)
    assert 50 < len(answered_directly) < 250
