"""The examples of docs/views.md and docs/site-tools.md."""

import runpy
import shutil

from playwright.async_api import expect

from bothways.testing import serve
from bothways.testing.browser import open_page, open_widget
from tests.client.views import PATIENCE, build_view
from tests.support import ROOT, call_site_tool

EXAMPLES = ROOT / "docs/examples"


def load(path, name="app"):
    return runpy.run_path(str(path))[name]


async def count_up(view, then):
    await view.get_by_role("button").click()
    await expect(view.get_by_role("status")).to_have_text(then, timeout=PATIENCE)


async def test_the_plain_counter_counts_as_page_and_as_widget(browser):
    async with (
        serve(load(EXAMPLES / "views/counter.py")) as server,
        open_page(browser, server) as page,
        open_widget(browser, server, "get_count") as widget,
    ):
        await count_up(page, then="1")
        await count_up(widget.frame, then="2")
        await expect(page.get_by_role("status")).to_have_text("2", timeout=PATIENCE)
        assert await widget.problems() == []


async def test_an_agent_sets_the_react_counters_step(browser, tmp_path):
    build_view(EXAMPLES / "views/react", tmp_path).rename(tmp_path / "counter.html")
    app = load(shutil.copy(EXAMPLES / "views/counter.py", tmp_path))
    async with serve(app) as server, open_page(browser, server) as page:
        assert await call_site_tool(page, "set_step", {"step": 5}) == {}
        await count_up(page, then="5")


async def test_the_first_site_tool_reads_the_title(browser):
    async with (
        serve(load(EXAMPLES / "site_tools/hours.py", "site")) as server,
        open_page(browser, server, "/page.html", user=None) as page,
    ):
        assert await call_site_tool(page, "get_page_title", {}) == {"title": "Opening hours"}
        assert await call_site_tool(page, "get_opening_hours", {}) == {"weekdays": "9:00-17:00"}
