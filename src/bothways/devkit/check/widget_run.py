"""Run a widget in Chromium, in a host that strips results and denies calls. This needs the `browser` extra.

The widget reaches no server, its own included.
"""

import json
from collections import Counter
from pathlib import Path
from typing import Any

import anyio
from playwright.async_api import Browser, Error, Page, Route

from bothways.devkit.check.report import Report, count, quote
from bothways.devkit.check.visit import MAX_SECONDS, closing
from bothways.testing.host.sandbox import DeclaredCsp, policy

HOST = "https://host.invalid"
VIEW = "https://view.invalid/"
HANDSHAKE_SECONDS = 10
WATCHED_SECONDS = 30
"""On the page's clock, which is run forward."""
MAX_DENIED_CALLS = 5
MIN_HEIGHT = 50
MAX_GROWTHS = 10

_MARK = "bothways-check-text"
_NOTICE_PARSING = """{
    const parse = JSON.parse;
    JSON.parse = (text, reviver) => {
        if (text === MARKED) window.__bothwaysReadText = true;
        return parse(text, reviver);
    };
}"""
_TEXT = json.dumps({"note": _MARK})


async def run_widgets(browser: Browser, documents: dict[str, str], report: Report) -> None:
    """`documents` holds each widget's HTML by its URI."""
    for uri, html in documents.items():
        context = await browser.new_context(service_workers="block")
        async with closing(context):
            try:
                with anyio.fail_after(MAX_SECONDS):
                    await _run(await context.new_page(), uri, html, report)
            except (Error, TimeoutError):
                report.not_checked.append(f"How {uri} runs: it did not finish `ui/initialize` offline, or it hung.")


async def _run(page: Page, uri: str, html: str, report: Report) -> None:
    async def serve(route: Route) -> None:
        if route.request.url == f"{HOST}/":
            await route.fulfill(path=Path(__file__).with_name("widget_host.html"))
        elif route.request.url == VIEW:
            headers = {
                "content-type": "text/html; charset=utf-8",
                "content-security-policy": policy(DeclaredCsp(), HOST),
            }
            await route.fulfill(body=html.encode(errors="replace"), headers=headers)
        else:
            await route.abort()

    await page.context.route("**/*", serve)
    await page.clock.install()
    await page.add_init_script(_NOTICE_PARSING.replace("MARKED", json.dumps(_TEXT)))
    await page.goto(HOST)
    await page.evaluate("([url, text]) => show(url, text)", [VIEW, _TEXT])
    await page.wait_for_function("() => seen.initialized", timeout=HANDSHAKE_SECONDS * 1000)
    for _ in range(WATCHED_SECONDS):
        await page.clock.run_for(1000)
        await anyio.sleep(0.03)  # messages and layout take real time
    seen = await page.evaluate("seen")
    await page.evaluate("restore()")
    view = page.frames[1]
    await view.wait_for_function("() => innerHeight === 300", polling=50)
    facts = await view.evaluate(
        """(mark) => ({
            readText: window.__bothwaysReadText || document.documentElement.textContent.includes(mark),
            fills: [...document.querySelectorAll("body *")].some((each) => each.clientHeight > 200),
        })""",
        _MARK,
    )
    _judge(seen | facts, uri, html, report)
    report.checked.append(f"{uri} in a host that strips results and denies calls")


def _judge(seen: dict[str, Any], uri: str, html: str, report: Report) -> None:
    if "structuredContent" in html and not seen["readText"] and not seen["calls"]:
        report.add("widget-structured-only", uri, "Given a result's text alone, it neither read it nor called a tool.")
    for name, times in Counter(seen["calls"]).items():
        if times > MAX_DENIED_CALLS:
            message = f"It called {quote(name)} {count(times, 'time')} in {WATCHED_SECONDS} seconds, each denied."
            report.add("widget-retries", uri, message)
    heights = seen["heights"]
    last = heights[-MAX_GROWTHS:]
    if heights and heights[-1] < MIN_HEIGHT and seen["fills"]:
        report.add("widget-height", uri, f"It fills its frame, and reports a height of {heights[-1]}.")
    elif len(last) == MAX_GROWTHS and last == sorted(set(last)):
        report.add("widget-height", uri, "It reports a greater height each time its frame grows, without end.")
