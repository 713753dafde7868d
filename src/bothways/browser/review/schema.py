"""Validates input in a process that can be killed.

A schema can take for ever in many ways (patterns, references, nested unions), and a thread cannot be stopped.
"""

import asyncio
import contextlib
import json
import sys
from asyncio.subprocess import DEVNULL, PIPE, Process
from pathlib import Path
from typing import Any

SECONDS = 2.0


class SchemaChecker:
    def __init__(self) -> None:
        self._lock = asyncio.Lock()
        self._worker: Process | None = None
        self._ready = False

    async def start(self) -> Process:
        """Start the worker, if need be, without waiting for its imports."""
        if self._worker is None or self._worker.returncode is not None:
            script = Path(__file__).with_name("schema_worker.py")
            self._ready = False
            self._worker = await asyncio.create_subprocess_exec(
                sys.executable, "-P", script, stdin=PIPE, stdout=PIPE, stderr=DEVNULL
            )
        return self._worker

    async def problem(self, schema: dict[str, Any], arguments: dict[str, Any]) -> str | None:
        """Why the arguments cannot be passed, or None if they fit."""
        async with self._lock:
            try:
                return await self._exchange(json.dumps([schema, arguments]).encode() + b"\n")
            except (TimeoutError, ValueError, OSError):
                await self.close()
                return f"The input could not be checked against the tool's schema in {SECONDS:g} seconds."
            except asyncio.CancelledError:
                await self.close()  # or its late answer would be taken for the next call's
                raise

    async def _exchange(self, request: bytes) -> str | None:
        worker = await self.start()
        assert worker.stdin is not None
        assert worker.stdout is not None
        if not self._ready:
            await worker.stdout.readline()
            self._ready = True
        async with asyncio.timeout(SECONDS):
            worker.stdin.write(request)
            answer: str | None = json.loads(await worker.stdout.readline())
        return answer

    async def close(self) -> None:
        worker, self._worker = self._worker, None
        if worker:
            with contextlib.suppress(ProcessLookupError):
                worker.kill()
            await worker.communicate(b"")
