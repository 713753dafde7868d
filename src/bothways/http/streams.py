"""Ends a long-lived connection once its caller is signed out, revoked or blocked."""

import asyncio
import time
from collections.abc import Awaitable, Callable

import anyio
from starlette.requests import HTTPConnection
from starlette.types import Message, Receive, Send

from bothways.core.caller import Caller, User
from bothways.core.errors import ToolError
from bothways.http.policy import HttpPolicy

Serve = Callable[[Receive, Send], Awaitable[None]]
SIGNED_OUT, TRY_LATER = 4401, 1013
RECHECK_SECONDS = 60  # a login can also end with no message, by expiring
SOCKET_RECHECK_SECONDS = 1
"""A WebSocket's messages can be many, so a check covers this long. An event stream's are each checked."""
_CARRY_DATA = ("http.response.body", "websocket.send", "websocket.receive")


async def serve_stream(
    policy: HttpPolicy, caller: Caller, serve: Serve, connection: HTTPConnection, receive: Receive, send: Send
) -> None:
    """Run `serve` within the limits on streams, for as long as the cookie or token that opened it holds."""
    with policy.limits.stream(caller):
        if not caller.signed_in or policy.authenticator.everyone:
            return await serve(receive, send)

        async def identify() -> User | None:
            if caller.surface != "mcp":
                return await policy.authenticator.session(connection)
            token = connection.headers.get("authorization", "").partition(" ")[2]
            return await policy.authenticator.bearer(connection, token.strip())

        return await _GuardedStream(caller, identify, connection, receive, send).run(serve)


class _GuardedStream:
    def __init__(
        self,
        caller: Caller,
        identify: Callable[[], Awaitable[User | None]],
        connection: HTTPConnection,
        receive: Receive,
        send: Send,
    ) -> None:
        self._caller = caller
        self._identify = identify
        self._receive = receive
        self._send = send
        self._is_socket = connection.scope["type"] == "websocket"
        self._checked = time.monotonic()
        self._is_open = False
        self._close_code: int | None = None
        self._running = anyio.CancelScope()

    async def run(self, serve: Serve) -> None:
        watchdog = asyncio.create_task(self._watch())
        try:
            with self._running:
                await serve(self._checked_receive, self._checked_send)
        finally:
            watchdog.cancel()
        if self._close_code and self._is_open:
            last = {"type": "websocket.close", "code": self._close_code}
            await self._send(last if self._is_socket else {"type": "http.response.body"})

    async def _checked_receive(self) -> Message:
        message = await self._receive()
        if message["type"].endswith(".disconnect"):
            self._is_open = False
        await self._admit(message)
        return message

    async def _checked_send(self, message: Message) -> None:
        await self._admit(message)
        await self._send(message)
        kind = message["type"]
        self._is_open = message.get("more_body", False) if kind == "http.response.body" else kind != "websocket.close"

    async def _admit(self, message: Message) -> None:
        if message["type"] not in _CARRY_DATA:
            return
        if not self._is_socket or time.monotonic() > self._checked + SOCKET_RECHECK_SECONDS:
            await self._check()
        if self._close_code:
            await anyio.sleep_forever()  # until the cancellation arrives

    async def _watch(self) -> None:
        while not self._close_code:
            await asyncio.sleep(RECHECK_SECONDS)
            await self._check()

    async def _check(self) -> None:
        started = time.monotonic()
        try:
            user = await self._identify()
            code = None if user and user.id == self._caller.id and self._keeps_scopes(user) else SIGNED_OUT
        except ToolError:
            code = TRY_LATER
        if code:
            self._close_code = code
            self._running.cancel()
        else:
            self._checked = started

    def _keeps_scopes(self, user: User) -> bool:
        held = self._caller.scopes
        return user.scopes is None or (held is not None and set(held) <= set(user.scopes))
