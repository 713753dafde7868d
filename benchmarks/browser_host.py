"""A reviewed and recorded call against Playwright's unreviewed one. Exits 1 if it takes over twice as long.

Usage: python benchmarks/browser_host.py [CALLS]
"""

import asyncio
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from playwright.async_api import async_playwright

from bothways.browser import launch
from bothways.browser.executable import LAUNCH_ARGS, find_browser

WARM_UP = 30
ARGUMENTS = {"text": "Hello"}
PAGE = b"""<!doctype html><title>Echo</title><h1>Echo</h1><script>
const inputSchema = { type: "object", properties: { text: { type: "string" } }, required: ["text"] };
for (const [name, readOnlyHint] of [["read", true], ["write", false]]) {
  const tool = { name, description: "Echo.", inputSchema, annotations: { readOnlyHint } };
  document.modelContext.registerTool({ ...tool, execute: (input) => input });
}
</script>"""


async def respond(reader, writer):
    await reader.read(65536)
    writer.write(b"HTTP/1.0 200 OK\r\ncontent-type: text/html\r\n\r\n" + PAGE)
    writer.close()


async def always(_question):
    return "always"


async def measure(url, home, calls):
    # Two browsers, so that nothing of the host slows the baseline. They take turns, so that load hits both alike.
    async with async_playwright() as playwright, launch(ask=always, home=home) as host:
        browser = await playwright.chromium.launch(executable_path=find_browser(), args=LAUNCH_ARGS)
        page = await browser.new_page()
        await page.goto(url)
        await host.open(url)

        async def reviewed(name):
            return (await host.call(name, ARGUMENTS)).output

        contenders = {
            "page.webmcp.call_tool": lambda: page.webmcp.call_tool("read", ARGUMENTS),
            "reviewed read": lambda: reviewed("read"),
            "reviewed write": lambda: reviewed("write"),
        }
        times = defaultdict(list)
        for _ in range(WARM_UP + calls):
            for name, call in contenders.items():
                start = time.perf_counter()
                output = await call()
                times[name].append((time.perf_counter() - start) * 1000)
                assert output == ARGUMENTS, output
        await browser.close()
    return {name: statistics.median(each[WARM_UP:]) for name, each in times.items()}


async def main(calls):
    async with await asyncio.start_server(respond, "127.0.0.1", 0) as server:
        with tempfile.TemporaryDirectory() as home:
            medians = await measure(f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/", Path(home), calls)
    baseline = medians["page.webmcp.call_tool"]
    for name, median in medians.items():
        print(f"{name:<22} {median:6.2f} ms  {median / baseline:.2f}×  (median of {calls})")
    return max(medians.values()) <= 2 * baseline


if __name__ == "__main__":
    sys.exit(0 if asyncio.run(main(int(sys.argv[1]) if sys.argv[1:] else 300)) else 1)
