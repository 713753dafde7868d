"""Reading a request's body within its limit, and noticing a client that has gone."""

import asyncio
import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from starlette.requests import ClientDisconnect, HTTPConnection
from starlette.types import Message, Receive

from bothways.core.arguments import MAX_DEPTH
from bothways.core.errors import ToolError


class TooLarge(ToolError):
    def __init__(self, limit: int) -> None:
        super().__init__("invalid_input", f"The request is over the limit of {limit:,} bytes. Send less at a time.")


async def read_body(connection: HTTPConnection, receive: Receive, limit: int) -> bytes:
    declared = connection.headers.get("content-length", "")
    if declared.isdecimal() and int(declared) > limit:
        raise TooLarge(limit)
    body = bytearray()
    while True:
        message = await receive()
        if message["type"] == "http.disconnect":
            raise ClientDisconnect
        body += message.get("body", b"")
        if len(body) > limit:
            raise TooLarge(limit)
        if not message.get("more_body"):
            return bytes(body)


def replay(body: bytes, receive: Receive) -> Receive:
    """A `receive` that gives a body already read."""
    pending: list[Message] = [{"type": "http.request", "body": body}]

    async def again() -> Message:
        return pending.pop() if pending else await receive()

    return again


def parse_json(text: bytes | str) -> Any:
    """This parser lets a lone surrogate through, so that the pipeline can name its field."""
    try:
        return json.loads(text)
    except RecursionError:
        raise ToolError("invalid_input", f"The request is nested more than {MAX_DEPTH} levels deep.") from None
    except ValueError as error:
        raise ToolError("invalid_input", f"The request is not valid JSON: {error}.") from None


def mark_cancelled(future: asyncio.Future[None]) -> None:
    if not future.done():
        future.set_result(None)


@contextmanager
def until_disconnect(receive: Receive) -> Iterator[asyncio.Future[None]]:
    """A future that is done once the client has gone. Quick calls end before the watch costs a task."""
    loop = asyncio.get_running_loop()
    gone: asyncio.Future[None] = loop.create_future()

    async def watch() -> None:
        while (await receive())["type"] != "http.disconnect":
            pass
        mark_cancelled(gone)

    pending: list[asyncio.TimerHandle | asyncio.Task[None]] = []
    pending.append(loop.call_later(0.02, lambda: pending.append(loop.create_task(watch()))))
    try:
        yield gone
    finally:
        for each in pending:
            each.cancel()
