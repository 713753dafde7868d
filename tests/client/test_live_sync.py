"""A page stays fresh, whatever happens to its connection."""

import asyncio

import pytest

from bothways.testing.browser import open_page
from tests.client.views import OUTCOME, ready, shows


async def test_ten_tabs_all_follow_and_can_all_still_call(page, server, add_book):
    tabs = [page]
    for _ in range(9):
        tabs.append(await page.context.new_page())
        await tabs[-1].goto(server.url)
    await add_book("Atlas")
    for tab in tabs:
        await shows(tab, "Atlas")
    results = await asyncio.gather(*(tab.evaluate(OUTCOME, ["get_digits", {}]) for tab in tabs))
    assert results == [{"result": "123"}] * 10


async def test_a_dropped_stream_catches_up_when_it_is_back(page, add_book):
    sockets, reachable = asyncio.Queue(), True

    async def connect(socket):
        if reachable:
            socket.connect_to_server()
            sockets.put_nowait(socket)
        else:
            await socket.close()

    await page.route_web_socket("**/bothways/changes", connect)
    await page.route("**/bothways/revision", lambda route: route.abort())
    await page.reload()
    await ready(page)
    reachable = False
    await (await sockets.get()).close()
    await add_book("Missed")
    reachable = True
    await shows(page, "Missed")
    await add_book("Live")
    await shows(page, "Missed", "Live")


async def test_a_page_polls_where_websockets_are_blocked(page, add_book):
    await page.route_web_socket("**/bothways/changes", lambda socket: socket.close())
    await page.reload()
    await ready(page)
    await add_book("Atlas")
    await shows(page, "Atlas")
    await add_book("Bestiary")
    await shows(page, "Atlas", "Bestiary")


async def test_a_failed_read_keeps_its_data_and_recovers(page, add_book):
    await add_book("Atlas")
    await shows(page, "Atlas")
    await page.route("**/call/list_books*", lambda route: route.fulfill(status=502, body="<h1>Bad gateway"))
    await add_book("Bestiary")
    await ready(page, "unavailable")
    await shows(page, "Atlas")
    await page.unroute_all()
    await shows(page, "Atlas", "Bestiary")
    await ready(page)


@pytest.mark.parametrize(
    ("tool", "arguments", "tries", "titles"),
    [("add_book", {"title": "Atlas"}, 3, ["Atlas"]), ("order_book", {}, 1, [])],
    ids=["saved with its key", "not safe to repeat"],
)
async def test_a_write_whose_replies_are_all_lost_runs_once_and_still_shows(
    page, server, user, tool, arguments, tries, titles
):
    sent = []

    async def lose_reply(route):
        sent.append(await route.fetch())
        await route.abort()

    await page.route(f"**/call/{tool}", lose_reply)
    error = await page.evaluate(OUTCOME, [tool, arguments])
    assert error["code"] == "unavailable"
    assert "Check whether the change was saved" in error["message"]
    await shows(page, *titles)
    assert len(sent) == tries
    saved = await server.client(user, "page").call("list_books")
    assert [each["title"] for each in saved["books"]] == titles


async def test_a_listener_hears_of_changes_but_not_of_the_page_loading(browser, server, user, add_book):
    await add_book("Atlas")
    async with open_page(browser, server, user=user) as page:
        await page.evaluate("window.heard = 0; void bothways.onChange(() => heard++)")
        await shows(page, "Atlas")
        await page.evaluate(OUTCOME, ["add_book", {"title": "Bestiary"}])
        await shows(page, "Atlas", "Bestiary")
        assert await page.evaluate("heard") == 1
