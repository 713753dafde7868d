"""Each way to call a tool, behind one interface: data on success, else `{"error": {code, message}}`."""

import asyncio
import contextlib
import json
import os
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial

from mcp import Client
from mcp.client.oauth import BearerAuth
from mcp_types import ElicitResult

from bothways.testing.browser import open_page, open_widget
from tests.support import ROOT, call_site_tool

SDK_CLIENT = ROOT / "web/client/tests/sdk-client.js"
CALL_IN_VIEW = """([name, args]) =>
    bothways.call(name, JSON.parse(args)).catch(({code, message}) => ({error: {code, message}}))"""


@dataclass
class Connection:
    user: str
    surface: str
    send: Callable[[str, dict], Awaitable[dict]]
    answer: Callable[[bool], Awaitable[str]] | None = None
    """Wait for a question, accept or decline it, and return its text. None where nobody can be asked."""

    async def call(self, tool, **arguments):
        return await self.send(tool, arguments)


def _from_mcp(result):
    if not result.get("isError"):
        return result["structuredContent"]
    code, _, message = result["content"][0]["text"].partition(": ")
    return {"error": {"code": code, "message": message}}


@contextlib.asynccontextmanager
async def python_client(browser, server, user, mode):
    questions, answers = asyncio.Queue(), asyncio.Queue()

    async def elicit(_context, params):
        questions.put_nowait(params.message)
        return await answers.get()

    async def answer(accept):
        message = await questions.get()
        answers.put_nowait(ElicitResult(action="accept", content={}) if accept else ElicitResult(action="decline"))
        return message

    async def send(tool, arguments):
        result = await client.call_tool(tool, arguments)
        return _from_mcp(result.model_dump(mode="json", by_alias=True))

    auth = BearerAuth(server.token(user))
    async with Client(f"{server.url}/mcp", auth=auth, mode=mode, elicitation_callback=elicit) as client:
        assert (client.protocol_version >= "2026") == (mode == "auto")
        yield Connection(user, "mcp", send, answer if mode == "auto" else None)


@contextlib.asynccontextmanager
async def typescript_client(browser, server, user):
    pipe = asyncio.subprocess.PIPE
    env = {**os.environ, "TOKEN": server.token(user)}
    node = await asyncio.create_subprocess_exec(
        "node", SDK_CLIENT, f"{server.url}/mcp", stdin=pipe, stdout=pipe, env=env
    )

    async def send(tool, arguments):
        node.stdin.write(json.dumps({"name": tool, "arguments": arguments}).encode() + b"\n")
        result = json.loads(await node.stdout.readline())
        assert "thrown" not in result
        return _from_mcp(result)

    try:
        yield Connection(user, "mcp", send)
    finally:
        await node.communicate(b"")


async def _call_in_view(view, tool, arguments):
    return await view.evaluate(CALL_IN_VIEW, [tool, json.dumps(arguments)])


async def _answer_dialog(page, accept_label, accept):
    dialog = page.get_by_role("dialog")
    text = await dialog.inner_text()
    await dialog.get_by_role("button", name=accept_label if accept else "Decline").click()
    return text


@contextlib.asynccontextmanager
async def widget(browser, server, user):
    async with open_widget(browser, server, "list_books", user=user) as opened:
        send = partial(_call_in_view, opened.frame)
        yield Connection(user, "widget", send, partial(_answer_dialog, opened.page, "Accept"))


@contextlib.asynccontextmanager
async def page(browser, server, user):
    async with open_page(browser, server, user=user) as opened:
        yield Connection(user, "page", partial(_call_in_view, opened), partial(_answer_dialog, opened, "Confirm"))


@contextlib.asynccontextmanager
async def site_tools(browser, server, user):
    async with open_page(browser, server, user=user) as opened:
        send = partial(call_site_tool, opened)
        yield Connection(user, "site_tool", send, partial(_answer_dialog, opened, "Confirm"))


CONNECTIONS = {
    "python_2026": partial(python_client, mode="auto"),
    "python_2025": partial(python_client, mode="legacy"),
    "typescript_1x": typescript_client,
    "widget": widget,
    "page": page,
    "site_tools": site_tools,
}
