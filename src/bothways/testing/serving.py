"""Runs uvicorn inside an event loop that has other work to do."""

import asyncio
import contextlib
import socket
from collections.abc import AsyncIterator
from typing import Any

import uvicorn
from starlette.types import ASGIApp

from bothways.core.errors import SetupError
from bothways.service.listening import uvicorn_options
from bothways.settings import Settings


@contextlib.asynccontextmanager
async def serve_on(app: ASGIApp, listener: socket.socket, **options: Any) -> AsyncIterator[None]:
    """Serve while the block lasts, then close the socket. Options are uvicorn's.

    These are uvicorn's own steps without its `serve`, which would take over the process's signals.
    """
    options = {**uvicorn_options(Settings.isolated()), "lifespan": "off", **options, "timeout_graceful_shutdown": 2}
    config = uvicorn.Config(app, **options)
    config.load()
    server = uvicorn.Server(config)
    server.lifespan = config.lifespan_class(config)
    with contextlib.suppress(SystemExit):  # how uvicorn reports a failed lifespan, once it has logged why
        await server.startup([listener])
    if not server.started:
        raise SetupError("The site failed to start. Its own error is in the output above.")
    clock = asyncio.create_task(server.main_loop())  # keeps the Date header
    try:
        yield
    finally:
        clock.cancel()
        await asyncio.shield(server.shutdown([listener]))
