"""Runs uvicorn inside an event loop that has other work to do."""

import contextlib
import socket
from collections.abc import AsyncIterator
from typing import Any

import uvicorn
from starlette.types import ASGIApp

from bothways.http.uvicorn_adapter import run_embedded
from bothways.service.listening import uvicorn_options
from bothways.settings import Settings


@contextlib.asynccontextmanager
async def serve_on(app: ASGIApp, listener: socket.socket, **options: Any) -> AsyncIterator[None]:
    """Serve while the block lasts, then close the socket. Options are uvicorn's."""
    options = {**uvicorn_options(Settings.isolated()), "lifespan": "off", **options, "timeout_graceful_shutdown": 2}
    async with run_embedded(uvicorn.Config(app, **options), listener):
        yield
