import asyncio
import threading

import httpx2
from sqlalchemy import text
from starlette.responses import StreamingResponse

from bothways import Caller, Db
from bothways.testing import serve
from tests.framework.shelf import make_app, put, stored
from tests.framework.wire import cookie, fetch
from tests.support import eventually


async def test_a_route_that_returns_no_response_saves_nothing_and_the_log_names_the_fix(caplog):
    app = make_app()

    @app.route("/put", methods=["POST"])
    def save(caller: Caller, db: Db):
        put(db, caller, "pen")
        return {"saved": True}

    async with serve(app) as server:
        assert (await fetch("POST", f"{server.url}/put", headers=cookie(server, "first"))).status_code == 500
        assert await stored(server) == []
    assert "JSONResponse" in caplog.text


async def test_a_stream_that_reads_from_db_on_sqlite_has_the_connection_to_itself_until_it_ends():
    app, kept = make_app(), []

    @app.route("/export")
    def export(db: Db):
        def lines():
            yield from db.scalars(text("SELECT name FROM items"))

        kept.append(db)
        return StreamingResponse(lines())

    async with serve(app) as server:
        await server.client().call("add", name="pen")
        assert (await fetch("GET", f"{server.url}/export", headers=cookie(server, "first"))).text == "pen"
        assert await stored(server, "second") == []
        await eventually(lambda: kept[0].closed)


async def test_the_server_goes_on_when_a_client_leaves_a_stream_whose_query_still_runs():
    app, started, left, release, waits = make_app(), threading.Event(), asyncio.Event(), threading.Event(), []

    def wait():
        started.set()
        waits.append(release.wait(20))

    @app.route("/export")
    def export(db: Db):
        async def lines():
            yield "head"
            try:
                await asyncio.to_thread(db.execute, text("SELECT wait()"))
            finally:
                left.set()

        db.connection.driver_connection.create_function("wait", 0, wait)
        return StreamingResponse(lines())

    async with serve(app) as server, httpx2.AsyncClient(headers=cookie(server, "first")) as http:
        async with http.stream("GET", f"{server.url}/export"):
            await eventually(started.is_set)
        await left.wait()
        assert await stored(server) == []
        release.set()
        await eventually(lambda: waits, [True])
