"""Fixtures for an app's own tests. Enable them in `conftest.py`, and name the app:

pytest_plugins = ["bothways.testing.plugin"]

@pytest.fixture
def app():
    return shop.app
"""

import contextlib
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import TYPE_CHECKING

import pytest

from bothways import App, SetupError
from bothways.browser.executable import LAUNCH_ARGS, find_browser
from bothways.testing import Client, Server, serve
from bothways.testing.browser import Widget, open_page, open_widget

if TYPE_CHECKING:
    from playwright.async_api import Browser, Page


@pytest.fixture(scope="session")
def anyio_backend() -> str:
    return "asyncio"


@pytest.fixture(scope="session")
async def browser(anyio_backend: str) -> AsyncIterator["Browser"]:
    """A headless Chrome, Chromium or Edge with WebMCP on, shared by all tests."""
    try:
        executable = _find_browser()
    except SetupError as error:
        raise pytest.fail.Exception(str(error), pytrace=False) from None
    from playwright.async_api import async_playwright

    async with (
        async_playwright() as playwright,
        await playwright.chromium.launch(executable_path=executable, args=LAUNCH_ARGS) as launched,
    ):
        yield launched


def _find_browser() -> str:
    try:
        import playwright  # noqa: F401
    except ImportError:
        raise SetupError.missing_extra("browser") from None
    return find_browser()


@pytest.fixture
async def server(app: App) -> AsyncIterator[Server]:
    """The `app` fixture, served on a loopback port with an empty database."""
    async with serve(app) as running:
        yield running


@pytest.fixture
def client(server: Server) -> Client:
    """Calls tools over MCP as the user "first"."""
    return server.client()


@pytest.fixture
async def page(browser: "Browser", server: Server) -> AsyncIterator["Page"]:
    """The app's home page, signed in as "first"."""
    async with open_page(browser, server) as opened:
        yield opened


@pytest.fixture
async def show_widget(browser: "Browser", server: Server) -> AsyncIterator[Callable[..., Awaitable[Widget]]]:
    """`await show_widget(tool, arguments, ...)` is `open_widget`, closed when the test ends."""
    async with contextlib.AsyncExitStack() as stack:
        yield lambda *args, **options: stack.enter_async_context(open_widget(browser, server, *args, **options))
