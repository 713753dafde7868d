"""An app under a path, or under several host names."""

import asyncio
import socket
from contextlib import asynccontextmanager
from urllib.parse import urlsplit

import pytest
from playwright.async_api import expect
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Mount

from bothways import Caller, SetupError
from bothways.app import runner_for
from bothways.settings import Settings
from bothways.testing.serving import serve_on
from tests.auth.flow import PASSWORD, query_of
from tests.auth.official import official_client
from tests.auth.site import Site, open_site
from tests.auth.test_single_page_app import TOOLS, log_in, shows, single_page_app
from tests.auth.test_site_identity import Shop
from tests.behaviour.shelf import create_app
from tests.support import ROOT, call_site_tool
from tests.support.node import node22

BASE = "/apps/shop"
DISCOVER = """
for (const name of ["@modelcontextprotocol/sdk/client/auth.js", "@modelcontextprotocol/client"]) {
  const { discoverAuthorizationServerMetadata } = await import(name);
  console.log((await discoverAuthorizationServerMetadata(process.argv[1])).token_endpoint);
}"""


def proxy(app, strip="", root_path=""):
    """Passes on what is under BASE, and nothing else."""

    async def forward(scope, receive, send):
        if not f"{scope['path']}/".startswith(f"{BASE}/"):
            return await Response(status_code=404)(scope, receive, send)
        path, raw_path = scope["path"].removeprefix(strip), scope["raw_path"].removeprefix(strip.encode())
        return await app(
            {**scope, "path": path or "/", "raw_path": raw_path or b"/", "root_path": root_path}, receive, send
        )

    return forward


# What is in front of the app, and the path in PUBLIC_BASE_URL if that is set.
ARRANGEMENTS = {
    "kept": (proxy, BASE),
    "stripped": (lambda app: proxy(app, BASE), BASE),
    "root path": (lambda app: proxy(app, root_path=BASE), None),
    "mount": (lambda app: Starlette(routes=[Mount(BASE, app)]), None),
    "mount below the public URL": (lambda app: Starlette(routes=[Mount(BASE, app)]), ""),
    "mount that the public URL names": (lambda app: proxy(Starlette(routes=[Mount("/shop", app)]), "/apps"), BASE),
    "mount behind a stripping proxy": (lambda app: proxy(Starlette(routes=[Mount("/shop", app)]), "/apps"), "/apps"),
}


@asynccontextmanager
async def arranged(home, app, arrangement):
    front, path = ARRANGEMENTS[arrangement]
    with socket.create_server(("127.0.0.1", 0)) as listener:
        origin = f"http://127.0.0.1:{listener.getsockname()[1]}"
        runner = runner_for(app, Settings.isolated(home=home, public_base_url=None if path is None else origin + path))
        site = Site(origin + BASE, (await runner.start()).database)
        try:
            async with serve_on(front(runner), listener):
                yield site
        finally:
            for flow in site.flows:
                await flow.__aexit__()
            await runner.stop()


def shelf():
    app = create_app()

    @app.route("/files/{name:path}")
    def file(request: Request, caller: Caller) -> Response:
        return Response(f"{caller.base_url} {request.path_params['name']}")

    return app


@pytest.mark.parametrize("arrangement", ARRANGEMENTS)
async def test_the_official_client_signs_in_and_every_link_keeps_the_path(tmp_path, arrangement):
    async with arranged(tmp_path, shelf(), arrangement) as site:
        site.add("first")
        flow, origin = site.flow(), site.url.removesuffix(BASE)
        away = await flow.browser.get("/files/a%2Fb%20c?x=1", headers={"accept": "text/html"})
        assert urlsplit(away.headers["location"]).path == f"{BASE}/bothways/login"
        assert query_of(away.headers["location"]) == {"next": f"{BASE}/files/a%2Fb%20c?x=1"}

        async def person(url):
            login = origin + (await flow.browser.get(url)).headers["location"]
            back = await flow.browser.post(login, data={"username": "first", "password": PASSWORD})
            return (await flow.consent(origin + back.headers["location"])).headers["location"]

        async with official_client(f"{site.url}/mcp", person) as client:
            assert (await client.call_tool("list_books", {})).structured_content["books"] == []
        assert (await flow.browser.get("/files/a")).text == f"{site.url} a"
        for path in ["/", "/bothways/account", "/bothways/login", "/bothways/setup", "/nothing"]:
            html = (await flow.browser.get(path, headers={"sec-fetch-mode": "navigate"})).text
            assert html.count('="/') == html.count(f'="{BASE}/') > 0, path
        assert (await flow.browser.post("/bothways/logout")).headers["location"] == f"{BASE}/bothways/login"
        assert (await flow.log_in("first")).headers["location"] == f"{BASE}/"


async def test_the_typescript_clients_find_the_metadata_below_a_mount(tmp_path):
    async with arranged(tmp_path, shelf(), "mount") as site:
        command = [node22(), "--input-type=module", "-e", DISCOVER, site.url]
        node = await asyncio.create_subprocess_exec(*command, stdout=asyncio.subprocess.PIPE, cwd=ROOT / "web")
        assert (await node.communicate())[0].decode().split() == [f"{site.url}/bothways/oauth/token"] * 2


async def test_the_metadata_is_also_where_the_standards_put_it(tmp_path):
    async with open_site(tmp_path, public_base_url="https://example.com/shop/") as site:
        get = site.flow().client.get
        assert (await get("/.well-known/oauth-authorization-server/shop")).json()[
            "issuer"
        ] == "https://example.com/shop"
        for path in ["/shop/mcp", "/shop/mcp/"]:
            described = (await get(f"/.well-known/oauth-protected-resource{path}")).json()
            assert described["resource"] == f"https://example.com{path}"
        assert [(await get(path)).status_code for path in ("/healthz", "/shop/healthz", "/shop")] == [200] * 3


async def test_a_view_has_its_tools_and_live_sync_under_a_path(tmp_path, browser):
    async with arranged(tmp_path, shelf(), "stripped") as site, await browser.new_page() as page:
        site.add("first")
        missing = []
        page.on("response", lambda each: each.status == 404 and "favicon" not in each.url and missing.append(each.url))
        await page.route("**/bothways/revision", lambda route: route.abort())
        await page.goto(site.url)
        await page.get_by_label("Name").fill("first")
        await page.get_by_label("Password", exact=True).fill(PASSWORD)
        await page.get_by_role("button", name="Sign in").click()
        await expect(page.get_by_role("status")).to_have_text("Ready")
        await call_site_tool(page, "add_book", {"title": "Atlas"})
        await site.flow().mcp(site.token("first"), "add_book", title="Bestiary")
        await expect(page.get_by_role("listitem")).to_have_text(["Atlas", "Bestiary"])
        assert await page.evaluate("bothways.pageUrl('/export')") == f"{site.url}/export"
        assert missing == []


async def test_a_wrapped_single_page_app_works_under_a_path(tmp_path, browser):
    app = single_page_app(Shop(), base=BASE)
    async with arranged(tmp_path, app, "stripped") as site, await browser.new_page() as page:
        await page.goto(f"{site.url}/bothways/account")
        assert urlsplit(page.url).path == f"{BASE}/login"
        await log_in(page, "1")
        await expect(page.get_by_role("heading", name="Your account")).to_be_visible()
        await page.get_by_role("link", name="Shop").first.click()
        await shows(page, "1 0", TOOLS)


async def test_a_site_that_mounts_the_app_keeps_its_login_above_the_mount(tmp_path):
    for arrangement, login in [("mount", "/login"), ("mount behind a stripping proxy", "/apps/login")]:
        async with arranged(tmp_path, Shop().app(), arrangement) as site:
            location = (await site.flow().browser.get("/bothways/account")).headers["location"]
            assert (urlsplit(location).path, query_of(location)) == (login, {"next": f"{BASE}/bothways/account"})


async def test_each_allowed_host_is_its_own_issuer_and_no_other_is_answered(tmp_path):
    settings = {"public_base_url": "https://one.example", "allowed_hosts": "Two.example, *.shops.example"}
    async with open_site(tmp_path, **settings) as site:
        for host, issuer in [
            ("one.example:8787", "https://one.example"),
            ("localhost", "https://one.example"),
            ("TWO.example", "https://two.example"),
            ("a.shops.example", "https://a.shops.example"),
            ("shops.example", None),
            ("two.example.net", None),
            ('a".shops.example', None),
        ]:
            answer = await site.flow().client.get("/.well-known/oauth-authorization-server", headers={"host": host})
            assert (answer.json()["issuer"] == issuer) if issuer else (answer.status_code == 421), host
        cookie = site.cookie("first")
        second = site.flow(headers={"host": "two.example", "cookie": f"__Host-{cookie['name']}={cookie['value']}"})
        code = await second.code(resource="https://two.example/mcp")
        token = (await second.exchange(code, resource=None)).json()["access_token"]
        assert (await second.mcp(token)).status_code == 200
        assert (await site.flow(headers={"host": "one.example"}).mcp(token)).status_code == 401


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ({"public_base_url": "https://example.com/a b"}, "its path may hold only"),
        ({"public_base_url": "https://example.com//shop"}, "its path may hold only"),
        ({"public_base_url": "https://example.com/shop?x"}, "expected an address"),
        ({"allowed_hosts": "https://example.com"}, "BOTHWAYS_ALLOWED_HOSTS is not valid: expected names"),
        ({"allowed_hosts": "*"}, "expected names"),
        ({"allowed_origins": "https://example.com/shop"}, "an origin with no path"),
    ],
)
def test_a_mistaken_address_says_what_was_expected(setting, message):
    with pytest.raises(SetupError, match=message):
        Settings.isolated(**setting)
