"""What the dev host's page is told about its target. The page's side is `web/dev/ui/status.ts`."""

import asyncio
import contextlib
import secrets
from dataclasses import asdict
from typing import Any

from starlette.websockets import WebSocket, WebSocketDisconnect

from bothways.testing.host.modes import HOST_MODES


class DevStatus:
    def __init__(self, sandbox: str, model: str | None) -> None:
        self._values: dict[str, Any] = {
            "name": "",
            "sandbox": sandbox,
            "hosts": {name: asdict(mode) for name, mode in HOST_MODES.items()},
            "model": model,
            "site": None,
            "busy": None,
            "problems": {},
        }
        self._changed = asyncio.Event()
        self.renew()

    def update(self, **changes: Any) -> None:
        self._values = {**self._values, **changes}
        self._changed.set()
        self._changed = asyncio.Event()

    def renew(self, **changes: Any) -> None:
        """Have the page connect again, and load its frames again."""
        self.update(generation=secrets.token_hex(4), **changes)

    def set_problem(self, source: str, problem: str | None) -> None:
        problems = {**self._values["problems"], source: problem}
        self.update(problems={key: text for key, text in problems.items() if text})

    async def stream(self, socket: WebSocket) -> None:
        await socket.accept()
        sender = asyncio.create_task(self._send_changes(socket))
        try:
            await socket.receive()  # the page sends nothing, so this is its disconnect
        finally:
            sender.cancel()

    async def _send_changes(self, socket: WebSocket) -> None:
        with contextlib.suppress(WebSocketDisconnect):
            while True:
                changed = self._changed
                await socket.send_json(self._values)
                await changed.wait()
