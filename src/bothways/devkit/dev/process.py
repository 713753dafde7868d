"""The app's own process, which is replaced after each edit. The other end of its pipes is `child.py`."""

import asyncio
import contextlib
import json
from collections.abc import Sequence
from typing import Any

from bothways import SetupError

_START_SECONDS = 120
_STOP_SECONDS = 10


class AppProcess:
    def __init__(self, command: Sequence[str]) -> None:
        self._command = command
        self._process: asyncio.subprocess.Process | None = None
        self._turn = asyncio.Lock()

    async def restart(self, **options: Any) -> dict[str, Any]:
        """Serve the code as it is now, and return its description. Requests wait meanwhile."""
        async with self._turn:
            await self.stop()
            pipe = asyncio.subprocess.PIPE
            self._process = await asyncio.create_subprocess_exec(*self._command, stdin=pipe, stdout=pipe, limit=2**26)
            try:
                return await asyncio.wait_for(self._exchange(options), _START_SECONDS)
            except TimeoutError:
                await self.stop()
                raise SetupError(
                    f"The app did not start in {_START_SECONDS} seconds. Importing it must not run a server or a loop."
                ) from None

    async def credentials(self, user: str) -> dict[str, Any]:
        async with self._turn:
            return await self._exchange({"user": user})

    async def stop(self) -> None:
        """The child ends when its input does, which also covers this process being killed."""
        if (process := self._process) is None:
            return
        assert process.stdin
        process.stdin.close()
        try:
            await asyncio.wait_for(process.wait(), _STOP_SECONDS)
        except TimeoutError:
            process.kill()
            await process.wait()
        self._process = None

    async def _exchange(self, request: dict[str, Any]) -> dict[str, Any]:
        line = b""
        if (process := self._process) and process.stdin and process.stdout and process.returncode is None:
            with contextlib.suppress(ConnectionError):
                process.stdin.write(json.dumps(request).encode() + b"\n")
                line = await process.stdout.readline()
        if not line:
            raise SetupError("The app's process has ended. Its last output in the terminal may say why.")
        reply: dict[str, Any] = json.loads(line)
        if "error" in reply:
            raise SetupError(reply["error"])
        return reply
