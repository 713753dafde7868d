"""Connections that outlast the check made when they opened."""

import asyncio

import pytest
from mcp.server.mcpserver import Context
from starlette.websockets import WebSocket
from websockets import ConnectionClosed, connect

from bothways.http import streams
from tests.auth.site import open_site
from tests.auth.test_site_identity import Shop

VERSION = "2026-07-28"
LISTEN = {
    "jsonrpc": "2.0",
    "id": 1,
    "method": "subscriptions/listen",
    "params": {
        "notifications": {"toolsListChanged": True},
        "_meta": {"io.modelcontextprotocol/protocolVersion": VERSION, "io.modelcontextprotocol/clientCapabilities": {}},
    },
}


@pytest.mark.parametrize("quiet", [False, True], ids=["at its next message", "while quiet"])
async def test_a_blocked_users_own_websocket_is_closed(tmp_path, monkeypatch, quiet):
    monkeypatch.setattr(streams, "RECHECK_SECONDS" if quiet else "SOCKET_RECHECK_SECONDS", 0.05 if quiet else -1)
    shop, heard = Shop(), []
    app = shop.app()

    @app.route("/echo")
    async def echo(socket: WebSocket) -> None:
        await socket.accept()
        async for text in socket.iter_text():
            heard.append(text)
            await socket.send_text(text)

    async with open_site(tmp_path, app, users=()) as site, asyncio.timeout(30):
        url = f"{site.url.replace('http', 'ws')}/echo"
        async with connect(url, additional_headers={"cookie": "site=1"}, proxy=None) as socket:
            await socket.send("before")
            assert await socket.recv() == "before"
            del shop.people["1"]
            if not quiet:
                await socket.send("after")
            with pytest.raises(ConnectionClosed) as closed:
                await socket.recv()
    assert (closed.value.rcvd.code, heard) == (streams.SIGNED_OUT, ["before"])


@pytest.mark.parametrize("quiet", [False, True], ids=["at its next message", "while quiet"])
async def test_a_blocked_users_mcp_stream_ends(tmp_path, monkeypatch, caplog, quiet):
    if quiet:
        monkeypatch.setattr(streams, "RECHECK_SECONDS", 0.05)
    shop = Shop()
    app = shop.app()

    @app.tool(surfaces=["mcp"])
    async def announce(context: Context) -> dict[str, str]:
        """Say that the tools have changed."""
        await context.notify_tools_changed()
        return {}

    headers = {"authorization": "Bearer key-1", "mcp-protocol-version": VERSION, "mcp-method": LISTEN["method"]}
    headers["accept"] = "application/json, text/event-stream"
    async with open_site(tmp_path, app, users=()) as site, asyncio.timeout(30):
        flow = site.flow()
        async with flow.client.stream("POST", "/mcp", json=LISTEN, headers=headers) as response:
            events = (line async for line in response.aiter_lines() if line.startswith("data:"))
            assert "acknowledged" in await anext(events)
            await flow.mcp("key-2", "announce")
            assert "list_changed" in await anext(events)
            del shop.people["1"]
            if not quiet:
                await flow.mcp("key-2", "announce")
            assert [event async for event in events] == []
    assert not [record for record in caplog.records if record.levelname == "ERROR"]
