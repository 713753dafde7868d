"""Refreshes a user's views after a write through the wrapped site's own routes."""

from collections.abc import Sequence

from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from bothways.core.log import logger
from bothways.service.service import Service

_WRITES = ("POST", "PUT", "PATCH", "DELETE")


def refreshing_on_write(site: ASGIApp, live: Sequence[Service]) -> ASGIApp:
    """`live` holds the app's service while it runs."""

    async def app(scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("method") not in _WRITES:
            await site(scope, receive, send)
            return
        connection, status = HTTPConnection(dict(scope)), 500

        async def watched_send(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        # A site may commit after it has answered, as FastAPI's dependencies do, so this waits for all of its work.
        try:
            await site(scope, receive, watched_send)
        finally:
            if status < 400 and live:
                await _refresh(live[-1], connection)

    return app


async def _refresh(service: Service, connection: HTTPConnection) -> None:
    try:
        if user := await service.authenticator.session(connection):
            await service.database.run(lambda _: service.database.changed(user.id), write=True)
    except Exception:
        logger.exception("Views were not refreshed after a write through the site")
