"""How long a write takes to show in a real browser, from before the call is sent."""

import asyncio
import math
import os
import random
import time

from playwright.async_api import async_playwright

from benchmarks.server.processes import CORES, pin
from benchmarks.server.rows import Size, Verdict
from bothways.apps.todo import app
from bothways.browser.executable import LAUNCH_ARGS, find_browser
from bothways.testing import serve
from bothways.testing.browser import open_page, open_widget

WATCH = """title => {
  window.shown = new Promise(resolve => new MutationObserver((_, observer) => {
    if (!document.body.textContent.includes(title)) return;
    observer.disconnect();
    resolve(Date.now());
  }).observe(document.body, { childList: true, characterData: true, subtree: true }));
}"""


async def live(size: Size):
    """A write over MCP, until it shows elsewhere"""
    # The browser and the server are several processes and threads here, so they get every core.
    pin(os.getpid(), CORES)
    async with async_playwright() as playwright, serve(app) as server:
        browser = await playwright.chromium.launch(executable_path=find_browser(), args=LAUNCH_ARGS)
        async with browser, open_page(browser, server, "/", user="first") as page:
            on_page = await _delays(server.client(user="first"), page, max(2, 40 // size.divisor), 0.1)
            await page.close()
            async with open_widget(browser, server, "list_todos", {}, user="second") as widget:
                on_widget = await _delays(server.client(user="second"), widget.frame, max(1, 8 // size.divisor), 2)
    pin(os.getpid(), CORES[:1])
    for name, delays in (("Page", on_page), ("Widget", on_widget)):
        print(f"  {name}: {len(delays)} writes, {delays[0]:.0f} to {delays[-1]:.0f} ms")
    yield Verdict("A write on another page, p95", on_page[math.ceil(len(on_page) * 0.95) - 1], "under", 100, "ms")
    yield Verdict("A write on an active widget, slowest", on_widget[-1] / 1000, "under", 3, "s")


async def _delays(client, frame, times: int, longest_pause: float) -> list[float]:
    """Sorted milliseconds. The first write only shows that the view has loaded."""
    delays, pauses = [], random.Random(0)
    for number in range(times + 1):
        title = f"Task {number} of the benchmark"
        await frame.evaluate(WATCH, title)
        # A widget polls, so the writes fall at every point of its cycle.
        await asyncio.sleep(pauses.uniform(0, longest_pause))
        start = time.time() * 1000
        await client.call("add_todo", title=title)
        delays.append(await asyncio.wait_for(frame.evaluate("window.shown"), 60) - start)
    return sorted(delays[1:])
