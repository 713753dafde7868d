"""A page's tools, through Chromium's own WebMCP."""

import pytest
from starlette.applications import Starlette
from starlette.responses import HTMLResponse
from starlette.routing import Route

from bothways.testing import serve
from bothways.testing.browser import open_page
from tests.behaviour.shelf import create_app
from tests.client.views import OUTCOME, ready
from tests.support import call_site_tool, eventually, site_tools

SERVER_TOOLS = [
    "add_and_fail",
    "add_book",
    "clear_shelf",
    "echo",
    "get_cover",
    "get_digits",
    "is_waiting",
    "list_books",
    "order_book",
    "wait",
    "who_am_i",
]


async def offers(page, names):
    await eventually(lambda: site_tools(page), names)


async def test_a_page_offers_the_tools_meant_for_it_with_their_hints(page):
    await offers(page, SERVER_TOOLS)
    hints = await page.evaluate(
        """async () => Object.fromEntries((await document.modelContext.getTools()).map(
            ({name, annotations}) => [name, Object.keys(annotations).filter((hint) => annotations[hint])]))"""
    )
    assert sorted(hints["list_books"]) == ["readOnlyHint", "untrustedContentHint"]
    assert hints["clear_shelf"] == ["consequentialHint"]
    assert hints["add_book"] == []


async def test_a_read_is_a_get_and_a_write_is_a_post(page):
    for tool, arguments, method in [("echo", {}, "GET"), ("add_book", {"title": "Atlas"}, "POST")]:
        async with page.expect_request(f"**/call/{tool}*") as request:
            await call_site_tool(page, tool, arguments)
        assert (await request.value).method == method


async def test_a_page_only_tool_is_validated_and_can_be_withdrawn(page):
    await page.evaluate(
        """() => { window.withdraw = bothways.registerSiteTool({
            name: 'double', description: 'Double a number.', readOnly: true,
            inputSchema: {type: 'object', properties: {n: {type: 'integer', default: 4}}},
            execute: ({n}) => n * 2,
        }) }"""
    )
    assert await call_site_tool(page, "double", {}) == {"result": 8}
    assert (await call_site_tool(page, "double", {"n": "2"}))["error"]["message"].startswith("n: ")
    await page.evaluate("withdraw()")
    await offers(page, SERVER_TOOLS)


async def test_a_name_used_twice_is_reported_and_the_first_tool_stays(page):
    async with page.expect_console_message() as message:
        await page.evaluate("void bothways.registerSiteTool({name: 'echo', description: 'E.', execute() {}})")
    assert "echo could not be registered" in (await message.value).text
    assert (await call_site_tool(page, "echo", {"text": "a"}))["text"] == "a"


@pytest.mark.parametrize("next_user", [None, "second"])
async def test_a_stale_tab_withdraws_its_tools_until_its_user_is_back(page, server, user, next_user):
    await offers(page, SERVER_TOOLS)
    await page.context.clear_cookies()
    if next_user:
        await page.context.add_cookies([server.cookie(next_user)])
    assert (await page.evaluate(OUTCOME, ["add_book", {"title": "Atlas"}]))["code"] == "unauthenticated"
    await offers(page, [])
    assert await page.evaluate("bothways.host.session.signedOut") is True

    await page.context.add_cookies([server.cookie(user)])
    await page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    await offers(page, SERVER_TOOLS)
    await ready(page)


async def test_an_origin_trial_token_is_put_in_the_page(browser):
    async with (
        serve(create_app(), origin_trial_token="a-token") as server,
        open_page(browser, server) as page,
    ):
        await offers(page, SERVER_TOOLS)
        assert await page.locator("meta[http-equiv=origin-trial]").get_attribute("content") == "a-token"


@pytest.fixture(scope="module")
async def site():
    """A server-rendered site that knows nothing of Bothways but one script tag."""
    html = '<html data-theme="sepia"><title>Site</title><script src="/bothways/client.js"></script>'
    routes = [
        Route("/", lambda _: HTMLResponse(html)),
        Route("/framing", lambda _: HTMLResponse('<iframe src="/"></iframe>')),
    ]
    async with serve(create_app().wrap(Starlette(routes=routes))) as running:
        yield running


async def test_one_script_tag_gives_a_site_its_tools_and_leaves_its_markup_alone(browser, site):
    async with open_page(browser, site) as page:
        await offers(page, SERVER_TOOLS)
        assert await page.evaluate("({...document.documentElement.dataset})") == {"theme": "sepia"}
        await page.evaluate(
            """void bothways.onChange(async () => {
                document.title = (await bothways.call('list_books')).books[0].title })"""
        )
        await call_site_tool(page, "add_book", {"title": "Atlas"})
        assert await page.title() == "Atlas"


async def test_a_signed_out_visitor_gets_only_the_pages_own_tools(browser, site):
    async with open_page(browser, site, user=None) as page:
        await page.evaluate("void bothways.registerSiteTool({name: 'own', description: 'O.', execute() {}})")
        await offers(page, ["own"])
        assert (await page.evaluate(OUTCOME, ["list_books", {}]))["code"] == "unauthenticated"


async def test_a_framed_site_is_still_a_page_but_offers_no_tools(browser, site):
    async with open_page(browser, site, "/framing") as page:
        assert (await page.frames[1].evaluate(OUTCOME, ["who_am_i", {}]))["surface"] == "page"
        assert await site_tools(page) == []
