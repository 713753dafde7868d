"""A call behaves the same however it arrives. Every test here runs once for each kind of connection."""

import asyncio

import pytest
from playwright.async_api import expect

from bothways.testing import serve
from bothways.testing.browser import open_page, open_widget
from tests.behaviour.connections import CONNECTIONS
from tests.behaviour.shelf import create_app


@pytest.fixture(scope="module")
async def server():
    async with serve(create_app(), rate_limit=0) as running:
        yield running


@pytest.fixture(scope="module", params=CONNECTIONS)
async def connection(request, browser, server):
    async with CONNECTIONS[request.param](browser, server, request.param) as connected:
        yield connected


@pytest.fixture
async def titles(server, connection):
    """Reads the user's shelf from the outside. The shelf starts empty."""
    client = server.client(connection.user, "page")
    await client.call("clear_shelf", ask=False)

    async def read():
        return [book["title"] for book in (await client.call("list_books"))["books"]]

    return read


async def test_a_write_returns_its_data_and_is_saved(connection, titles):
    added = await connection.call("add_book", title="Atlas")
    assert added == {"books": [{"id": added["books"][0]["id"], "title": "Atlas"}]}
    assert await connection.call("list_books") == added
    assert await titles() == ["Atlas"]


async def test_the_tool_knows_its_caller_and_surface(connection):
    assert await connection.call("who_am_i") == {"name": connection.user, "surface": connection.surface}


async def test_one_user_does_not_see_anothers_rows(server, connection, titles):
    await server.client("second", "page").call("add_book", title="Private")
    assert await connection.call("list_books") == {"books": []}


@pytest.mark.parametrize("text", ["한국어 🙂 é\u2028", "</script><img src=x> &a=%41+#", "long " * 2000], ids=len)
async def test_text_arrives_unchanged_and_defaults_are_filled_in(connection, text):
    echoed = await connection.call("echo", text=text, place={"row": 1})
    assert echoed == {"text": text, "place": {"row": 1, "side": "left"}}


async def test_a_bare_value_is_wrapped_and_keeps_its_type(connection):
    assert await connection.call("get_digits") == {"result": "123"}


async def test_text_and_images_leave_the_data_as_it_is(connection):
    assert await connection.call("get_cover") == {"id": "1", "title": "Atlas"}


@pytest.mark.parametrize(
    ("tool", "arguments", "field"),
    [
        ("add_book", {}, "title"),
        ("add_book", {"title": ""}, "title"),
        ("add_book", {"title": "x" * 51}, "title"),
        ("add_book", {"title": 7}, "title"),
        ("add_book", {"title": "a\0b"}, "title"),
        ("add_book", {"title": "Atlas", "colour": "red"}, "colour"),
        ("add_book", {"title": "Atlas", "caller": "second"}, "caller"),
        ("echo", {"place": {"row": "1"}}, "place.row"),
        ("echo", {"place": {"row": 1, "depth": 2}}, "place.depth"),
    ],
)
async def test_a_bad_argument_is_refused_by_name(connection, titles, tool, arguments, field):
    error = (await connection.send(tool, arguments))["error"]
    assert error["code"] == "invalid_input"
    assert field in error["message"]
    assert await titles() == []


async def test_a_tool_error_keeps_its_code_and_message_and_saves_nothing(connection, titles):
    error = {"code": "conflict", "message": "The shelf is full. Remove a book first."}
    assert await connection.call("add_and_fail", how="refuse") == {"error": error}
    assert await titles() == []


@pytest.mark.parametrize("how", ["crash", "bad_result"])
async def test_a_fault_in_the_tool_is_not_shown_and_saves_nothing(connection, titles, how):
    error = (await connection.call("add_and_fail", how=how))["error"]
    assert error["code"] == "internal"
    assert "secret" not in error["message"]
    assert await titles() == []


@pytest.mark.parametrize("accept", [True, False])
async def test_a_tool_that_asks_writes_only_on_a_yes(connection, titles, accept):
    await connection.call("add_book", title="Atlas")
    call = asyncio.create_task(connection.call("clear_shelf"))
    if connection.answer:
        assert "Remove all <b>1</b> books?" in await connection.answer(accept)
        refused = {"error": {"code": "forbidden", "message": "The person said no."}}
        assert await call == ({"books": []} if accept else refused)
    else:
        assert (await call)["error"]["code"] == "unavailable"
    assert await titles() == ([] if connection.answer and accept else ["Atlas"])


async def test_a_change_shows_on_an_open_page_and_widget(browser, server, connection, titles):
    async with (
        open_page(browser, server, user=connection.user) as page,
        open_widget(browser, server, "list_books", user=connection.user) as widget,
    ):
        for view in (page, widget.frame):
            await expect(view.get_by_role("status")).to_have_text("Ready", timeout=30_000)
        await connection.call("add_book", title="<i>Atlas</i>")
        for view in (page, widget.frame):
            await expect(view.get_by_role("listitem")).to_have_text(["<i>Atlas</i>"], timeout=30_000)
