"""Looking at a page as an agent or a screen reader does."""

import asyncio
import json

from tests.support.processes import ROOT

AXE = ROOT / "web/node_modules/axe-core/axe.min.js"


async def assert_accessible(page_or_frame):
    await page_or_frame.evaluate(AXE.read_text("utf-8"))
    violations = await page_or_frame.evaluate(
        """async () => (await axe.run({ iframes: false, preload: false })).violations.map(
            (each) => `${each.id}: ${each.nodes.map((node) => node.html.slice(0, 150)).join(" | ")}`)"""
    )
    assert violations == [], violations


async def site_tools(page):
    """The names that the page has registered with the browser's own WebMCP."""
    return sorted(await page.evaluate("async () => (await document.modelContext.getTools()).map((t) => t.name)"))


async def call_site_tool(page, name, arguments=None):
    """Invoke a site tool from outside the page, once it is registered, and return what it resolved with."""
    async with asyncio.timeout(30):
        while name not in await site_tools(page):
            await asyncio.sleep(0.02)
    cdp = await page.context.new_cdp_session(page)
    responses = asyncio.Queue()
    cdp.on("WebMCP.toolResponded", lambda event: responses.put_nowait(event))
    await cdp.send("WebMCP.enable")
    frame = (await cdp.send("Page.getFrameTree"))["frameTree"]["frame"]["id"]
    call = await cdp.send("WebMCP.invokeTool", {"frameId": frame, "toolName": name, "input": arguments or {}})
    async with asyncio.timeout(60):
        while (response := await responses.get())["invocationId"] != call["invocationId"]:
            pass
    await cdp.detach()
    assert response["status"] == "Completed", response
    # Chromium hands over a result as JSON text when its only characters beyond ASCII are Latin-1.
    return json.loads(output) if isinstance(output := response["output"], str) else output
