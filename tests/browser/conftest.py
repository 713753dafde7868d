import asyncio
import contextlib
import itertools
import socket
from dataclasses import replace

import pytest
import uvicorn

from bothways.browser.frontends.browse import browse
from bothways.browser.frontends.connection import HostConnector
from bothways.browser.host import Host
from bothways.browser.launching import LaunchOptions, open_browser
from bothways.browser.models import Policy
from bothways.browser.records import open_records
from bothways.settings import Settings
from tests.browser.parts import Person, Site


@pytest.fixture(scope="session")
async def running_sites():
    """Sites that tests take in turn, since a page's last request can arrive after its tab has closed."""
    with contextlib.ExitStack() as stack:
        listeners = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(16)]
        sites = {port: Site(port) for port in (each.getsockname()[1] for each in listeners)}

        async def app(scope, receive, send):
            await sites[scope["server"][1]](scope, receive, send)

        server = uvicorn.Server(uvicorn.Config(app, log_config=None, lifespan="off", ws="none", interface="asgi3"))
        serving = asyncio.create_task(server.serve(listeners))
        yield itertools.cycle(sites.values())
        server.should_exit = True
        await serving


@pytest.fixture
def site(running_sites):
    site = next(running_sites)
    site.writes.clear()
    site.gets.clear()
    return site


@pytest.fixture(scope="session")
async def shared_browser(tmp_path_factory):
    async with open_browser(LaunchOptions(), Settings.load(home=tmp_path_factory.mktemp("home"))) as browser:
        yield browser


@pytest.fixture
def records(tmp_path):
    with open_records(tmp_path) as records:
        yield records


@pytest.fixture
def person():
    return Person()


@pytest.fixture
async def make_host(shared_browser, records, site, person):
    """Hosts in the shared browser, with this test's own grants and history. The test site is allowed."""

    def make(reviewer=None, ask=person, model=None, **policy):
        policy.setdefault("allow", [site.origin, site.other_origin])
        return Host(replace(shared_browser, records=records), Policy(**policy), ask, reviewer, model)

    yield make
    for page in shared_browser.tabs.context.pages[1:]:
        await page.close()


@pytest.fixture
def host(make_host):
    return make_host()


@pytest.fixture
def visit(host, site, shared_browser):
    """Open a page that runs this script, and give its Playwright page, to look at and to use as a person."""

    async def visit(script="", body="", host=host, **options):
        tab = await host.open(site.page(script, body, **options))
        return shared_browser.tabs.open[tab.id].page

    return visit


@pytest.fixture(scope="session")
async def running_browse(tmp_path_factory):
    settings = Settings.load(home=tmp_path_factory.mktemp("browse"))
    async with browse(LaunchOptions(), Policy(source="panel"), settings) as browsing:
        yield browsing, settings


@pytest.fixture
async def browsing(running_browse):
    """A running `browse`, with no tabs, grants or history."""
    browsing, _ = running_browse
    yield browsing
    for page in browsing.browser.tabs.context.pages[1:]:
        await page.close()
    records = browsing.browser.records
    records.switch(True)
    records.clear_history()
    for each in [*records.permissions()["sites"], *records.permissions()["grants"]]:
        records.forget(each["origin"])


@pytest.fixture
def connection(browsing, running_browse, site):
    """What `call` and `bridge` make while that `browse` runs."""
    policy = Policy(source="bridge", allow=[site.origin, site.other_origin])
    return HostConnector(LaunchOptions(), policy, running_browse[1], chosen=False)
