import json

import pytest
from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed, InvalidStatus

from bothways import Db, ToolError
from bothways.testing import serve
from tests.framework.shelf import make_app
from tests.framework.wire import cookie, fetch


def stream(server, user, **headers):
    url = f"{server.url.replace('http', 'ws')}/bothways/changes"
    return connect(url, additional_headers=(cookie(server, user) if user else {}) | headers)


async def revision(socket):
    return json.loads(await socket.recv())["revision"]


async def polled(server, user):
    return (await fetch("GET", f"{server.url}/bothways/revision", headers=cookie(server, user))).json()["revision"]


async def test_a_write_on_one_worker_reaches_that_users_stream_on_another(database_url):
    app = make_app()
    async with (
        serve(app, database_url=database_url) as one,
        serve(make_app(), database_url=database_url) as other,
        stream(other, "first") as first,
        stream(other, "second") as second,
    ):
        assert (await revision(first), await revision(second)) == (0, 0)
        await one.client("first").call("add", name="a")
        assert (await revision(first), await polled(other, "second")) == (1, 0)
        app.changed()
        assert (await revision(first), await revision(second)) == (2, 1)


async def test_changed_inside_a_tool_stands_or_falls_with_it(database_url):
    app = make_app()

    @app.tool
    def share(fail: bool, db: Db) -> None:
        """Change what another user sees."""
        app.changed("second")
        if fail:
            raise ToolError("No.")

    async with serve(app, database_url=database_url) as server:
        with pytest.raises(ToolError):
            await server.client().call("share", fail=True)
        assert (await polled(server, "first"), await polled(server, "second")) == (0, 0)
        await server.client().call("share", fail=False)
        assert (await polled(server, "first"), await polled(server, "second")) == (1, 1)


async def test_streams_are_refused_to_other_origins_strangers_and_past_the_limits():
    async with serve(make_app(), max_streams=2, max_streams_per_caller=1) as server:
        with pytest.raises(InvalidStatus):
            await stream(server, "first", origin="https://elsewhere.example")

        async def closing_code(user):
            async with stream(server, user) as socket:
                with pytest.raises(ConnectionClosed) as closed:
                    await socket.recv()
                return closed.value.rcvd.code

        assert await closing_code(None) == 4401
        async with stream(server, "first") as first:
            await first.recv()
            assert await closing_code("first") == 1013
            async with stream(server, "second") as second:
                await second.recv()
                assert await closing_code("third") == 1013
