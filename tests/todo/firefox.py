"""A stock Firefox, driven over WebDriver BiDi. Playwright drives only its own patched build, or a newer Firefox."""

import asyncio
import json
import shutil
from contextlib import asynccontextmanager
from itertools import count

import pytest
from websockets.asyncio.client import connect

from tests.support import eventually

ENTER = "\ue007"


class Tab:
    def __init__(self, socket):
        self._socket = socket
        self._ids = count(1)
        self.context = None

    async def command(self, method, **params):
        await self._socket.send(json.dumps({"id": next(self._ids), "method": method, "params": params}))
        reply = json.loads(await self._socket.recv())  # nothing is subscribed to, so only replies come
        assert reply["type"] == "success", reply
        return reply["result"]

    async def open(self, url):
        await self.command("browsingContext.navigate", context=self.context, url=url, wait="complete")

    async def _find(self, selector):
        locator = {"type": "css", "value": selector}
        try:
            return (await self.command("browsingContext.locateNodes", context=self.context, locator=locator))["nodes"]
        except AssertionError:  # the tab is between two documents
            return []

    async def _element(self, selector):
        [first, *_] = await eventually(lambda: self._find(selector))
        return {"sharedId": first["sharedId"]}

    async def click(self, selector):
        origin = {"type": "element", "element": await self._element(selector)}
        move = {"type": "pointerMove", "x": 0, "y": 0, "origin": origin}
        await self._act("pointer", [move, {"type": "pointerDown", "button": 0}, {"type": "pointerUp", "button": 0}])

    async def type(self, selector, text):
        await self.click(selector)
        await self._act("key", [{"type": kind, "value": key} for key in text for kind in ("keyDown", "keyUp")])

    async def choose_file(self, selector, path):
        element = await self._element(selector)
        await self.command("input.setFiles", context=self.context, element=element, files=[str(path)])

    async def texts(self, selector):
        expression = f"JSON.stringify([...document.querySelectorAll({json.dumps(selector)})].map((e) => e.textContent))"
        target = {"context": self.context}
        evaluated = await self.command("script.evaluate", expression=expression, target=target, awaitPromise=False)
        return json.loads(evaluated["result"]["value"])

    async def _act(self, device, actions):
        source = {"type": device, "id": device, "actions": actions}
        await self.command("input.performActions", context=self.context, actions=[source])


@asynccontextmanager
async def open_firefox(profile):
    program = shutil.which("firefox-esr") or shutil.which("firefox") or pytest.skip("Firefox is not installed")
    profile.mkdir()
    (profile / "user.js").write_text('user_pref("network.dns.disabled", true);')  # so that it reaches loopback alone
    arguments = ["--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0"]
    process = await asyncio.create_subprocess_exec(program, *arguments)
    try:
        announced = profile / "WebDriverBiDiServer.json"
        address = json.loads(await eventually(lambda: announced.exists() and announced.read_text()))
        async with connect(f"ws://{address['ws_host']}:{address['ws_port']}/session", proxy=None) as socket:
            tab = Tab(socket)
            await tab.command("session.new", capabilities={})
            tab.context = (await tab.command("browsingContext.create", type="tab"))["context"]
            yield tab
    finally:
        process.terminate()
        await process.wait()
