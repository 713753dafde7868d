"""One React component, built from the shipped package, as a page and as a widget."""

import asyncio
import re
from functools import partial

import pytest
from playwright.async_api import expect

from bothways.testing import serve
from bothways.testing.browser import open_widget
from tests.behaviour.shelf import create_app
from tests.client.hidden_tab import hidden_tab
from tests.client.views import REACT_VIEW, build_view, ready, shows
from tests.support import call_site_tool, eventually, site_tools

# Reads the screen in the very task in which the tool resolves.
RECORD_SCREEN = """
    window.registered = [];
    const registerTool = document.modelContext.registerTool.bind(document.modelContext);
    document.modelContext.registerTool = (tool, options) => {
        registered.push(tool.name);
        const execute = async (...args) => {
            const result = await tool.execute(...args);
            window.screenAtResolve = [...document.querySelectorAll("li")].map((row) => row.textContent);
            return result;
        };
        return registerTool({...tool, execute}, options);
    };
"""


@pytest.fixture(scope="module")
async def server(tmp_path_factory):
    view = build_view(REACT_VIEW, tmp_path_factory.mktemp("view"))
    async with serve(create_app(str(view)), rate_limit=0) as running:
        yield running


async def assert_tools_resolve_after_the_screen(page, call):
    for title in ("Atlas", "Bestiary"):
        await call("add_book", {"title": title})
    assert await page.evaluate("screenAtResolve") == ["Atlas", "Bestiary"]
    assert await call("set_filter", {"text": "Best"}) == {"previous": ""}
    assert await page.evaluate("screenAtResolve") == ["Bestiary"]


async def test_the_same_component_adds_and_filters_as_page_and_as_widget(browser, server, page, user):
    async with open_widget(browser, server, "list_books", user=user, host_context={"theme": "dark"}) as widget:
        for view, heading, title in [
            (page, "page light", "Atlas"),
            (widget.frame, "widget dark", "Bestiary"),
        ]:
            await expect(view.get_by_role("heading")).to_have_text(heading)
            await view.get_by_role("button", name="Add").click()
            await ready(view, "invalid_input")
            await view.get_by_label("Filter").fill(title)
            await view.get_by_role("button", name="Add").click()
            await shows(view, title)
        await widget.reload()
        await page.reload()
        await shows(page, "Atlas")
        await shows(widget.frame, "Bestiary")
        assert await widget.problems() == []


async def test_a_site_tool_resolves_only_after_a_slow_refetch_is_on_screen(page):
    async def slowly(route):
        await asyncio.sleep(0.2)
        await route.continue_()

    await page.add_init_script(RECORD_SCREEN)
    await page.route(re.compile("/call/list_books"), slowly)
    await page.reload()
    await assert_tools_resolve_after_the_screen(page, partial(call_site_tool, page))
    await page.unroute_all(behavior="wait")


async def test_a_site_tool_resolves_after_the_screen_in_a_hidden_tab(server, user, tmp_path):
    async with hidden_tab(tmp_path) as tab:
        await tab.send("Network.setCookie", **server.cookie(user))
        await tab.send("Page.addScriptToEvaluateOnNewDocument", source=RECORD_SCREEN)
        await tab.send("Page.navigate", url=server.url)
        await eventually(lambda: tab.evaluate("window.registered?.includes('set_filter')"), True)
        assert await tab.evaluate("document.visibilityState") == "hidden"
        await assert_tools_resolve_after_the_screen(tab, tab.call_site_tool)


async def test_rendering_again_registers_nothing_again(page, add_book):
    await page.add_init_script(RECORD_SCREEN)
    await page.reload()
    await page.get_by_label("Filter").press_sequentially("Atlas")
    await add_book("Atlas")
    await shows(page, "Atlas")
    assert await call_site_tool(page, "set_filter", {"text": ""}) == {"previous": "Atlas"}
    assert sorted(await page.evaluate("registered")) == await site_tools(page)
