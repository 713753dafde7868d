"""Waiting for a state that announces itself with no event."""

import asyncio
import inspect
import time

PATIENCE_SECONDS = 60


async def eventually(read, accept=bool):
    """Call `read`, which may be async, until its value is accepted, and return that value.

    `accept` is a predicate, or the value to wait for.
    """
    deadline = time.monotonic() + PATIENCE_SECONDS
    while True:
        async with asyncio.timeout(PATIENCE_SECONDS):
            value = await found if inspect.isawaitable(found := read()) else found
        if accept(value) if callable(accept) else value == accept:
            return value
        assert time.monotonic() < deadline, f"Still {value!r} after {PATIENCE_SECONDS} seconds"
        await asyncio.sleep(0.02)
