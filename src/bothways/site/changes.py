"""The change stream, and the poll that stands in for it.

It is a WebSocket because that takes none of a browser's six HTTP/1.1 connections, and servers close it at shutdown.
"""

import asyncio
from contextlib import suppress
from typing import Any

from starlette.requests import HTTPConnection, Request
from starlette.responses import Response
from starlette.websockets import WebSocket, WebSocketDisconnect

from bothways.core.caller import ANONYMOUS, User
from bothways.core.errors import ToolError
from bothways.core.tool import Access
from bothways.http.policy import HttpPolicy
from bothways.http.responses import json_response
from bothways.site.session import same_origin_user
from bothways.store.database import Database
from bothways.store.feed import Feed

SIGNED_OUT, TRY_LATER = 4401, 1013
RECHECK_SECONDS = 60  # a login can also end with no write, by expiring
SEND_SECONDS = 30


class ChangeStream:
    def __init__(self, policy: HttpPolicy, database: Database, feed: Feed, access: Access) -> None:
        self._policy = policy
        self._database = database
        self._feed = feed
        self._access = access

    async def poll(self, request: Request) -> Response:
        return json_response(await self._state(await self._user(request)))

    async def stream(self, socket: WebSocket) -> None:
        if self._policy.origins.is_cross_site(socket):
            return await socket.close()
        await socket.accept()
        with suppress(WebSocketDisconnect, TimeoutError, RuntimeError):  # gone, stalled, or already closed
            try:
                user = await self._user(socket)
                with self._policy.limits.stream(self._policy.caller(socket, user, "page")):
                    await self._follow(socket, user)
            except ToolError as error:
                await socket.close(SIGNED_OUT if error.code == "unauthenticated" else TRY_LATER, error.message)

    async def _follow(self, socket: WebSocket, user: User) -> None:
        # Only the newest revision matters, so a stalled reader has no queue to fill.
        woken, sent = asyncio.Event(), None
        closed = asyncio.create_task(_closed(socket))
        closed.add_done_callback(lambda _: woken.set())
        try:
            with self._feed.watch(user.id, lambda _: woken.set()):
                while not closed.done():
                    woken.clear()
                    state = await self._state(user)
                    if sent is not None and (await self._user(socket)).id != user.id:
                        raise ToolError("unauthenticated", "Signed out.")
                    if state != sent:
                        await asyncio.wait_for(socket.send_json(sent := state), SEND_SECONDS)
                    with suppress(TimeoutError):
                        async with asyncio.timeout(RECHECK_SECONDS):
                            await woken.wait()
        finally:
            closed.cancel()

    async def _user(self, connection: HTTPConnection) -> User:
        user = await same_origin_user(self._policy, connection)
        if refusal := self._access.refusal(user):
            raise refusal
        return user

    async def _state(self, user: User) -> dict[str, Any]:
        revision = await self._database.run(lambda db: self._database.revision(db, user.id))
        return {"revision": revision, "user": None if user is ANONYMOUS else user.id}


async def _closed(socket: WebSocket) -> None:
    while (await socket.receive())["type"] != "websocket.disconnect":
        pass
