from datetime import UTC, datetime, timedelta

import pytest
from playwright.async_api import expect

from bothways.apps.todo import app, clock
from bothways.testing import serve
from bothways.testing.browser import open_page


class Calendar:
    """Stands in for the server's clock. It starts on a Wednesday, and each reading is a little later."""

    def __init__(self):
        self.moment = datetime(2027, 3, 10, 12, tzinfo=UTC)

    def now(self):
        self.moment += timedelta(milliseconds=1)
        return self.moment


@pytest.fixture
def calendar(monkeypatch):
    calendar = Calendar()
    monkeypatch.setattr(clock, "now", calendar.now)
    monkeypatch.setattr(clock, "server_zone", lambda: "UTC")
    return calendar


@pytest.fixture
async def server(calendar):
    async with serve(app) as server:
        yield server


@pytest.fixture
async def stored_server(calendar, database_url):
    """The app on each kind of database."""
    async with serve(app, database_url=database_url) as server:
        yield server


@pytest.fixture
def call(server):
    return server.client(user="first").call


@pytest.fixture
def other(server):
    return server.client(user="second").call


@pytest.fixture
async def page(browser, server):
    async with open_page(browser, server, timezone_id="UTC", locale="en-GB") as page:
        await expect(page.get_by_text("No tasks yet")).to_be_visible()
        yield page
