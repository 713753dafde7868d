from contextlib import asynccontextmanager

import httpx2
from starlette.applications import Starlette
from starlette.responses import PlainTextResponse
from starlette.routing import Route

from bothways.testing import serve
from tests.framework.shelf import make_app, stored
from tests.framework.wire import fetch


async def test_the_site_keeps_its_paths_its_hosts_and_its_lifespan():
    events = []

    @asynccontextmanager
    async def lifespan(site):
        events.append("start")
        yield {"greeting": "hello"}
        events.append("stop")

    async def anything(request):
        return PlainTextResponse(f"{request.state.greeting} {request.url.path}")

    site = Starlette(routes=[Route("/{rest:path}", anything)], lifespan=lifespan)
    async with serve(make_app().wrap(site)) as server:
        for path in ("/", "/cart"):
            assert (await fetch("GET", server.url + path, headers={"host": "site.example"})).text == f"hello {path}"
        assert await stored(server) == []
    assert events == ["start", "stop"]


async def test_a_site_that_knows_no_lifespan_is_no_trap():
    async def site(scope, receive, send):
        if scope["type"] != "http":
            raise ValueError("Only HTTP.")
        await PlainTextResponse("site")(scope, receive, send)

    async with serve(make_app().wrap(site)) as server:
        assert (await fetch("GET", server.url)).text == "site"
        assert await stored(server) == []


async def test_an_app_that_is_sent_no_lifespan_starts_at_its_first_request(monkeypatch, tmp_path):
    monkeypatch.setenv("BOTHWAYS_HOME", str(tmp_path))
    app = make_app(public=True)
    async with httpx2.AsyncClient(transport=httpx2.ASGITransport(app), base_url="http://localhost") as http:
        assert (await http.get("/bothways/call/items")).json() == {"data": {"result": []}}
    await app._runner.stop()
