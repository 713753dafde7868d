"""What the adapters assume of their libraries. A failure here means that an upgrade has changed one of them."""

import asyncio
import contextvars
import inspect
import signal
import tomllib

import pytest
import sqlalchemy as sa
import uvicorn
from alembic.script import ScriptDirectory
from sse_starlette.sse import AppStatus
from starlette.requests import Request
from starlette.responses import PlainTextResponse
from uvicorn.supervisors import Multiprocess
from websockets.client import ClientProtocol
from websockets.uri import parse_uri

from bothways.http.uvicorn_adapter import is_shutting_down, run_embedded
from bothways.service.listening import listen, uvicorn_options
from bothways.settings import Settings
from bothways.store.alembic_adapter import upgrade
from tests.production.calls import http_client
from tests.support import ROOT


@pytest.mark.parametrize("package", ["alembic", "sse-starlette", "uvicorn"])
def test_an_untested_minor_release_is_not_installed(package):
    dependencies = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    (requirement,) = [each for each in dependencies if each.startswith(package)]
    assert "." in requirement.partition("<")[2]


def test_alembic_runs_the_pending_revisions_of_every_branch_in_our_transaction(tmp_path):
    def add(name, parent):
        source = f"from alembic import op\nrevision, down_revision = {name!r}, {parent!r}\n"
        (tmp_path / f"{name}.py").write_text(f"{source}def upgrade(): op.execute('CREATE TABLE {name} (x int)')\n")
        return ScriptDirectory(tmp_path, version_locations=[tmp_path])

    with sa.create_engine("sqlite://", poolclass=sa.NullPool).connect() as db:
        db.exec_driver_sql("BEGIN")
        upgrade(db, "versions", add("root", None))
        add("one", "root")
        upgrade(db, "versions", add("other", "root"))
        assert sa.inspect(db).get_table_names() == ["one", "other", "root", "versions"]
        db.rollback()
        assert sa.inspect(db).get_table_names() == []


def test_uvicorns_signal_is_seen_through_sse_starlette_and_without_it(monkeypatch):
    monkeypatch.setattr(AppStatus, "should_exit", False)
    server = uvicorn.Server(uvicorn.Config(PlainTextResponse(), log_config=None))
    with server.capture_signals():
        assert not is_shutting_down()
        server.should_exit = True
        assert is_shutting_down(), "uvicorn's signal handler is no longer a method of its server"
    assert not is_shutting_down()
    server.handle_exit(signal.SIGTERM, None)
    assert is_shutting_down(), "sse-starlette no longer patches uvicorn's signal handler"


def test_uvicorns_supervisor_takes_a_config_and_sockets():
    assert inspect.signature(Multiprocess).parameters.keys() - {"target"} == {"config", "sockets"}


async def test_uvicorn_serves_in_our_loop_and_leaves_the_signals_alone():
    handler, listener = signal.getsignal(signal.SIGTERM), listen("127.0.0.1", 0)
    options = uvicorn_options(Settings.isolated()) | {"lifespan": "off"}
    async with (
        run_embedded(uvicorn.Config(PlainTextResponse("served"), **options), listener),
        http_client(f"http://127.0.0.1:{listener.getsockname()[1]}") as http,
    ):
        assert (await http.get("/")).text == "served"
        assert signal.getsignal(signal.SIGTERM) is handler
    assert listener.fileno() == -1


async def test_only_a_head_that_announces_a_body_waits_for_it():
    proceed = asyncio.Event()

    async def app(scope, receive, send):
        await receive()
        headers = [] if scope["path"] == "/stream" else [(b"content-length", b"4")]
        await send({"type": "http.response.start", "status": 200, "headers": headers})
        await proceed.wait()
        if scope["path"] == "/broken":
            raise RuntimeError("The app fails after its head.")
        await send({"type": "http.response.body", "body": b"bo", "more_body": True})
        await send({"type": "http.response.body", "body": b"dy"})

    async def start(line, header=""):
        reader, writer = await asyncio.open_connection(*listener.getsockname())
        writer.write(f"{line} HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n{header}\r\n".encode())
        writers.append(writer)
        return reader

    listener, writers = listen("127.0.0.1", 0), []
    options = uvicorn_options(Settings.isolated()) | {"lifespan": "off"}
    async with run_embedded(uvicorn.Config(app, **options), listener), asyncio.timeout(30):
        whole, broken = await start("GET /"), await start("GET /broken")
        continued = await start("POST /", "Expect: 100-continue\r\nContent-Length: 1\r\n")
        assert await continued.readuntil(b"\r\n\r\n") == b"HTTP/1.1 100 Continue\r\n\r\n"
        writers[-1].write(b"x")
        for line in ("GET /stream", "HEAD /"):
            assert await (await start(line)).readline() == b"HTTP/1.1 200 OK\r\n"
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(whole.read(1), 0.1)
        proceed.set()
        for reader, body in ((whole, b"body"), (continued, b"body"), (broken, b"")):
            reply = await reader.read()
            assert reply.startswith(b"HTTP/1.1 200 OK\r\n")
            assert reply.partition(b"\r\n\r\n")[2] == body
        for writer in writers:
            writer.close()


@pytest.mark.parametrize("pipelined", [False, True])
async def test_a_request_does_not_see_the_context_variables_of_the_last_one_on_its_connection(pipelined):
    tenant, seen = contextvars.ContextVar("tenant", default=None), []

    async def app(scope, receive, send):
        seen.append(tenant.get())
        tenant.set("first")
        await Request(scope, receive).body()
        await PlainTextResponse("done")(scope, receive, send)

    size = 300_000  # enough for uvicorn to pause reading, which the request's task then resumes
    request = b"POST / HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n%b"
    sent = [request % (0, b"") * 2, b""] if pipelined else [request % (size, b"x" * size)] * 2
    listener, options = listen("127.0.0.1", 0), uvicorn_options(Settings.isolated()) | {"lifespan": "off"}
    async with run_embedded(uvicorn.Config(app, **options), listener), asyncio.timeout(30):
        reader, writer = await asyncio.open_connection(*listener.getsockname())
        for data in sent:
            writer.write(data)
            await reader.readuntil(b"done")
        writer.close()
    assert seen == [None, None]


async def test_shutdown_passes_over_a_websocket_that_its_client_is_closing():
    left = asyncio.Event()

    async def app(scope, receive, send):
        await receive()
        await send({"type": "websocket.accept"})
        await send({"type": "websocket.send", "bytes": bytes(20_000_000)})  # unread, so that closing takes time
        await receive()
        left.set()

    client = ClientProtocol(parse_uri("ws://localhost/"))
    client.send_request(client.connect())
    listener, options = listen("127.0.0.1", 0), uvicorn_options(Settings.isolated()) | {"lifespan": "off"}
    async with run_embedded(uvicorn.Config(app, **options), listener):
        reader, writer = await asyncio.open_connection(*listener.getsockname())
        writer.writelines(client.data_to_send())
        client.receive_data(await reader.readuntil(b"\r\n\r\n"))
        client.send_close()
        writer.writelines(client.data_to_send())
        await left.wait()
        asyncio.get_running_loop().call_later(0.1, writer.transport.abort)
    assert listener.fileno() == -1
