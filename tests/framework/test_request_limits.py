import asyncio
from urllib.parse import urlsplit

import pytest
from starlette.requests import Request
from starlette.responses import JSONResponse

from bothways import App, ToolError
from bothways.testing import serve
from tests.framework.test_changes import stream
from tests.framework.wire import fetch


def make_app():
    app = App("limits")

    async def size(request: Request):
        return JSONResponse(len(await request.body()))

    app.route("/usual", methods=["POST"])(size)
    app.route("/upload", methods=["POST"], max_body_bytes=5000)(size)

    @app.route("/stuck", timeout=0.1)
    async def stuck():
        await asyncio.Future()

    def length(text: str) -> int:
        """Count."""
        return len(text)

    app.tool(length, read_only=True)
    app.tool(length, name="long", read_only=True, max_body_bytes=5000)
    app.tool(length, name="short", read_only=True, max_body_bytes=500)
    return app


async def test_a_route_or_a_tool_has_its_own_body_limit():
    async with serve(make_app(), no_auth=True, max_body_bytes=1000) as server:
        for path, size, status in [("usual", 1001, 413), ("upload", 5000, 200), ("upload", 5001, 413)]:
            assert (await fetch("POST", f"{server.url}/{path}", content=b"x" * size)).status_code == status
        for client in (server.client(), server.client(surface="page")):
            assert await client.call("long", text="x" * 4000) == {"result": 4000}
            for tool, size, limit in [("length", 4000, "1,000"), ("long", 5000, "5,000"), ("short", 500, "500")]:
                with pytest.raises(ToolError, match=f"limit of {limit} bytes"):
                    await client.call(tool, text="x" * size)


async def test_a_route_has_a_time_limit_and_a_rate_limit_apart_from_the_tools():
    async with serve(make_app(), no_auth=True, rate_limit=1) as server:
        assert [(await fetch("GET", f"{server.url}/stuck")).status_code for _ in range(2)] == [504, 429]
        assert await server.client().call("length", text="x") == {"result": 1}


@pytest.mark.parametrize("path", ["/mcp", "/bothways/call/length", "/upload"])
@pytest.mark.parametrize("trickles", [False, True])
async def test_a_body_that_stalls_or_trickles_is_given_up(path, trickles, monkeypatch):
    monkeypatch.setattr("bothways.http.body.STALL_SECONDS", 0.2)
    async with serve(make_app(), no_auth=True) as server:
        reader, writer = await asyncio.open_connection("127.0.0.1", urlsplit(server.url).port)
        writer.write(f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: 4000\r\n\r\n{{".encode())
        answer = asyncio.ensure_future(reader.readuntil(b"}}"))
        while trickles and not (await asyncio.wait([answer], timeout=0.05))[0]:
            writer.write(b" ")
        assert (await answer).startswith(b"HTTP/1.1 408")
        assert b"connection: close" in answer.result()
        writer.transport.abort()


async def test_a_quick_start_buys_a_body_no_time_to_trickle(monkeypatch):
    monkeypatch.setattr("bothways.http.body.STALL_SECONDS", 0.5)
    monkeypatch.setattr("bothways.http.body.SLOWEST_BYTES_A_SECOND", 1000)
    async with serve(make_app(), no_auth=True) as server:
        reader, writer = await asyncio.open_connection("127.0.0.1", urlsplit(server.url).port)
        writer.write(b"POST /usual HTTP/1.1\r\nHost: localhost\r\nContent-Length: 200500\r\n\r\n" + b" " * 200_000)
        answer = asyncio.ensure_future(reader.readline())
        while not (await asyncio.wait([answer], timeout=0.05))[0]:
            writer.write(b" ")
        assert (await answer).startswith(b"HTTP/1.1 408")
        writer.transport.abort()


@pytest.mark.parametrize("sent", [b"", b"GET /hea", b"GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\nGET /hea"])
async def test_a_connection_without_a_whole_request_is_closed_and_a_slow_answer_or_a_stream_is_not(sent, monkeypatch):
    app, closed = make_app(), asyncio.Event()

    @app.route("/slow")
    async def slow():
        await closed.wait()
        return JSONResponse("answered")

    monkeypatch.setattr("bothways.http.uvicorn_adapter.HEADER_SECONDS", 1)
    async with serve(app, no_auth=True) as server, stream(server, None) as changes:
        port = urlsplit(server.url).port
        answer, asking = await asyncio.open_connection("127.0.0.1", port)
        asking.write(b"GET /slow HTTP/1.1\r\nHost: localhost\r\n\r\n")
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        writer.write(sent)
        ended = asyncio.ensure_future(reader.read())
        while not (await asyncio.wait([ended], timeout=0.1))[0]:
            writer.write(b"l" if sent else b"")
        await asyncio.gather(ended, return_exceptions=True)  # a reset, if a byte was on its way
        closed.set()
        assert (await answer.readline()).startswith(b"HTTP/1.1 200")
        await (await changes.ping())
        for each in asking, writer:
            each.transport.abort()
