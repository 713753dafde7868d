import asyncio
import json
import signal
import socket
from contextlib import asynccontextmanager, closing
from urllib.parse import urlsplit

import httpx2
import psutil
import pytest
from websockets import ConnectionClosed

from bothways.settings import Settings
from bothways.store.database import Database
from tests.production.calls import (
    PATIENCE,
    Writers,
    assert_hears_of_a_write,
    call,
    change_stream,
    http_client,
    next_revision,
    over_mcp,
    over_page,
)
from tests.support import ROOT, eventually, free_port, run_server
from tests.support.postgres import running_cluster


def serve_todo(**env):
    # The long tool timeout keeps it from being what ends a call here.
    env = {"BOTHWAYS_RATE_LIMIT": 0, "BOTHWAYS_TOOL_TIMEOUT": 600, **env}
    return run_server("serve", "tests.production.troubled_todo:app", "--no-auth", env=env, cwd=ROOT)


@pytest.fixture(scope="module")
def shared():
    """One process for the faults that leave it running."""
    with serve_todo() as server:
        yield server
        assert "Traceback" not in server.log


def narrow_socket(url):
    """A connection with the smallest receive buffer, so that not reading from it soon blocks the sender."""
    narrow = socket.socket()
    narrow.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1)
    narrow.connect(("127.0.0.1", urlsplit(url).port))
    return narrow


@asynccontextmanager
async def stalled_change_stream(url):
    async with change_stream(url, sock=narrow_socket(url), close_timeout=0) as stream:
        await next_revision(stream)
        stream.transport.pause_reading()
        yield stream
        stream.transport.resume_reading()


async def count_of(http, title):
    return (await call(http, "list_todos", search=title))["total"]


async def test_kill_9_during_concurrent_writes_loses_no_acknowledged_write_and_doubles_none(tmp_path):
    """On SQLite. The test of two processes behind a proxy does the same on PostgreSQL."""
    env = {"BOTHWAYS_HOME": tmp_path, "PORT": free_port()}
    async with http_client(f"http://127.0.0.1:{env['PORT']}") as http:
        writers = Writers(http)
        with serve_todo(**env) as server:
            async with writers.running():
                await writers.progress(60)
                server.process.kill()
                await eventually(lambda: writers.cut_off)
        with serve_todo(**env):
            assert await writers.write()
            assert writers.refused == {}
            await writers.assert_nothing_lost_or_doubled()


async def test_a_postgresql_crash_under_load_gives_clear_errors_and_then_everything_recovers():
    with running_cluster() as cluster, serve_todo(DATABASE_URL=cluster.url) as server:
        async with http_client(server.url) as http:
            writers = Writers(http)
            async with writers.running():
                await writers.progress()
                await asyncio.to_thread(cluster.stop, "immediate")
                await eventually(lambda: len(writers.refused) >= 12)
                assert (await http.get("/healthz")).status_code == 503
                assert (await http.get("/")).status_code == 200
                await asyncio.to_thread(cluster.start)
                await writers.progress()
            assert {error["code"] for error in writers.refused.values()} == {"unavailable"}
            assert writers.cut_off == set()
            await writers.assert_nothing_lost_or_doubled()

            # An idle stream outlasts a restart, and hears again of what another process commits.
            async with change_stream(server.url) as stream:
                before = await next_revision(stream)
                await asyncio.to_thread(cluster.stop)
                await asyncio.to_thread(cluster.start)
                with closing(Database(Settings.isolated(database_url=cluster.url), "todo")) as elsewhere:
                    for revision in before + 1, before + 2:
                        elsewhere.changed("local")
                        assert await next_revision(stream) == revision
        assert "Traceback" not in server.log


async def test_a_full_disk_refuses_writes_clearly_keeps_reads_and_recovers(tmp_path):
    with serve_todo(BOTHWAYS_HOME=tmp_path) as server:
        async with http_client(server.url) as http:
            writers = Writers(http)
            await call(http, "limit_file_size", size=500_000)
            async with writers.running():
                await eventually(lambda: len(writers.refused) >= 12)
            assert writers.acknowledged
            assert {error["code"] for error in writers.refused.values()} == {"unavailable"}
            assert all("full" in error["message"] for error in writers.refused.values())
            await writers.assert_nothing_lost_or_doubled()

            await call(http, "limit_file_size")
            assert await writers.write()
            await writers.assert_nothing_lost_or_doubled()
        assert "Traceback" not in server.log


async def test_a_stalled_change_stream_holds_up_nobody_and_then_catches_up(shared):
    async with (
        http_client(shared.url) as http,
        stalled_change_stream(shared.url) as stalled,
        change_stream(shared.url) as healthy,
    ):
        for _ in range(100):
            await assert_hears_of_a_write(healthy, http)
        stalled.transport.resume_reading()
        await assert_hears_of_a_write(stalled, http)


async def test_a_stalled_reader_of_progress_holds_neither_the_database_nor_memory(shared):
    process = psutil.Process(shared.process.pid)
    before = process.memory_info().rss
    request = {"json": {"arguments": {"title": "chatty"}}, "headers": {"accept": "application/x-ndjson"}}
    async with (
        http_client(shared.url) as http,
        http.stream("POST", "/bothways/call/add_with_much_progress", **request) as unread,
    ):
        await eventually(lambda: count_of(http, "chatty"))
        await call(http, "add_todo", title="Not blocked")
        assert process.memory_info().rss - before < 50_000_000
        lines = [json.loads(line) async for line in unread.aiter_lines()]
    assert "progress" in lines[0]
    assert "data" in lines[-1]


@pytest.mark.parametrize("send", [over_page, over_mcp])
async def test_a_client_gone_mid_call_leaves_no_partial_write_and_no_lock(shared, send, tmp_path):
    title, release = f"abandoned_{send.__name__}", tmp_path / "release"
    async with http_client(shared.url) as http:
        calling = asyncio.create_task(send(http, "add_then_wait", {"title": title, "release_file": str(release)}))
        await eventually(lambda: f"waiting with {title}" in shared.log)
        calling.cancel()
        await call(http, "add_todo", title="The lock is free")
        assert await count_of(http, title) == 0


@pytest.mark.parametrize("path", ["/mcp", "/bothways/call/add_todo"])
async def test_a_client_gone_mid_request_is_no_error(shared, path):
    async def half_a_body():
        yield b'{"arguments": {"title": "halfway"}}'
        raise ConnectionAbortedError

    headers = {"content-type": "application/json", "content-length": "1000"}
    async with http_client(shared.url) as http:
        with pytest.raises((ConnectionAbortedError, httpx2.TransportError)):
            await http.post(path, content=half_a_body(), headers=headers)
        assert await count_of(http, "halfway") == 0
    assert "Traceback" not in shared.log


async def test_shutdown_closes_open_streams_and_lets_a_call_under_way_finish(tmp_path):
    release = tmp_path / "release"
    with serve_todo(BOTHWAYS_HOME=tmp_path) as server:
        async with (
            http_client(server.url) as http,
            change_stream(server.url) as stream,
            stalled_change_stream(server.url),
        ):
            await next_revision(stream)
            calling = asyncio.create_task(call(http, "add_then_wait", title="last", release_file=str(release)))
            await eventually(lambda: "waiting with last" in server.log)
            server.process.terminate()
            with pytest.raises(ConnectionClosed) as closed:
                await next_revision(stream)
            assert closed.value.rcvd.code == 1012  # "service restart"
            release.touch()
            await calling
            assert await asyncio.to_thread(server.process.wait, PATIENCE) in (0, -signal.SIGTERM)
        # Uvicorn logs an error if it had to wait out its limit for a connection.
        assert "ERROR" not in server.log
    with serve_todo(BOTHWAYS_HOME=tmp_path) as server:
        async with http_client(server.url) as http:
            assert await count_of(http, "last") == 1
