import uuid

import pytest

from bothways.testing import serve
from bothways.testing.browser import open_page, open_widget
from tests.behaviour.shelf import create_app
from tests.client.views import ready


@pytest.fixture(scope="module")
async def server():
    async with serve(create_app(), rate_limit=0) as running:
        yield running


@pytest.fixture
def user():
    """A new user for each test, so that tests share a server but no data."""
    return uuid.uuid4().hex


@pytest.fixture
def add_book(server, user):
    return lambda title: server.client(user, "page").call("add_book", title=title)


@pytest.fixture
async def page(browser, server, user):
    async with open_page(browser, server, user=user) as opened:
        await ready(opened)
        yield opened


@pytest.fixture
async def widget(browser, server, user):
    async with open_widget(browser, server, "list_books", user=user) as opened:
        await ready(opened.frame)
        yield opened
        assert await opened.problems() == []
