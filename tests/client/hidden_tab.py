"""A real background tab. Playwright makes every page that it touches seem visible, so this speaks CDP itself."""

import asyncio
import contextlib
import itertools
import json
import os

from websockets.asyncio.client import connect

from bothways.browser.executable import LAUNCH_ARGS, find_browser


class Tab:
    def __init__(self, socket):
        self._socket = socket
        self._ids = itertools.count(1)
        self._session = {}
        self._events = []

    async def open(self):
        self._target = await self.send("Target.createTarget", url="about:blank", background=True)
        self._session = await self.send("Target.attachToTarget", **self._target, flatten=True)
        await self.send("Page.enable")
        await self.send("WebMCP.enable")

    async def send(self, method, **params):
        id = next(self._ids)
        await self._socket.send(json.dumps({"id": id, "method": method, "params": params, **self._session}))
        reply = await self._receive(lambda message: message.get("id") == id)
        assert "error" not in reply, reply
        return reply["result"]

    async def evaluate(self, expression):
        return (await self.send("Runtime.evaluate", expression=expression, returnByValue=True))["result"].get("value")

    async def call_site_tool(self, name, arguments):
        call = await self.send("WebMCP.invokeTool", frameId=self._target["targetId"], toolName=name, input=arguments)
        response = await self._receive(
            lambda message: (
                message.get("method") == "WebMCP.toolResponded"
                and message["params"]["invocationId"] == call["invocationId"]
            )
        )
        return response["params"]["output"]

    async def _receive(self, wanted):
        while not (found := next(filter(wanted, self._events), None)):
            self._events.append(json.loads(await self._socket.recv()))
        return found


@contextlib.asynccontextmanager
async def hidden_tab(profile):
    switches = ["--headless", "--remote-debugging-port=0", f"--user-data-dir={profile}", "--password-store=basic"]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        switches.append("--no-sandbox")
    process = await asyncio.create_subprocess_exec(
        find_browser(), *LAUNCH_ARGS, *switches, "about:blank", stderr=asyncio.subprocess.PIPE
    )
    try:
        await process.stderr.readuntil(b"DevTools listening on ")
        async with connect((await process.stderr.readline()).decode().strip(), proxy=None) as socket:
            tab = Tab(socket)
            await tab.open()
            yield tab
    finally:
        process.terminate()
        await process.communicate()
