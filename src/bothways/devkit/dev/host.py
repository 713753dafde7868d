"""Serves the dev host's page for one target."""

import contextlib
from collections.abc import AsyncIterator, Sequence
from functools import partial
from pathlib import Path
from typing import Protocol

from starlette.routing import BaseRoute, WebSocketRoute
from starlette.websockets import WebSocket

from bothways.devkit.dev import chat
from bothways.devkit.dev.status import DevStatus
from bothways.model import Model
from bothways.testing.host.origins import reserve, serve_host

_PAGE = Path(__file__).parents[1] / "static" / "dev.html"


class DevTarget(Protocol):
    def running(self, origin: str, status: DevStatus) -> contextlib.AbstractAsyncContextManager[Sequence[BaseRoute]]:
        """Get ready for a host at `origin`, or raise SetupError. Yields any further routes that it needs."""

    async def relay(self, socket: WebSocket, user: str) -> None:
        """Accept the socket, and carry its MCP requests as `user`. An empty name is signed out."""


@contextlib.asynccontextmanager
async def dev_host(target: DevTarget, port: int, model: Model | None = None) -> AsyncIterator[str]:
    """Yield the host's URL once the target is ready."""

    async def relay(socket: WebSocket) -> None:
        await target.relay(socket, socket.query_params.get("user", ""))

    with reserve(port) as origins:
        status = DevStatus(origins.sandbox, model.name if model else None)
        sockets = [WebSocketRoute("/status", status.stream), WebSocketRoute("/relay", relay)]
        if model:
            sockets.append(WebSocketRoute("/chat", partial(chat.answer, model)))
        async with target.running(origins.host, status) as routes, serve_host(origins, _PAGE, [*sockets, *routes]):
            yield origins.host
