"""Runs a WSGI site, such as Flask's, where an ASGI one is expected."""

import asyncio
import inspect
import threading
from collections.abc import Callable, Iterator
from typing import Any

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from bothways.core.errors import SetupError

THREADS = 40
_DISCONNECTED = "bothways.disconnected"


def as_asgi(site: Callable[..., Any]) -> ASGIApp:
    """An ASGI application as it is, or a WSGI one adapted. They are told apart by how many arguments they take."""
    if callable(site):
        if inspect.iscoroutinefunction(site) or inspect.iscoroutinefunction(type(site).__call__):
            return site
        if _takes(site, 2):
            return WsgiAdapter(site)
        if _takes(site, 3):
            return site
    raise SetupError(f"{site!r} is no ASGI or WSGI application. If it is a function that makes one, call it.")


def _takes(function: Callable[..., Any], count: int) -> bool:
    try:
        inspect.signature(function, follow_wrapped=False).bind(*[None] * count)
    except TypeError:
        return False
    return True


class WsgiAdapter:
    """a2wsgi, plus what sites expect of a server: chunked uploads, and event streams that end with their reader."""

    def __init__(self, site: Callable[..., Any]) -> None:
        from a2wsgi import WSGIMiddleware

        self._site = site
        self._threaded: Any = WSGIMiddleware(self._respond, workers=THREADS)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._threaded(scope, receive, send)
            return
        disconnected = threading.Event()
        watchers = []

        async def watch() -> None:
            while (await receive())["type"] != "http.disconnect":
                pass
            disconnected.set()

        async def watched_send(message: Message) -> None:
            if Headers(raw=message.get("headers", [])).get("content-type", "").startswith("text/event-stream"):
                watchers.append(asyncio.create_task(watch()))
            await send(message)

        # WSGI reads `X_Remote_User` as `X-Remote-User`, which would slip past a proxy that strips the latter.
        headers = [(name, value) for name, value in scope["headers"] if b"_" not in name]
        try:
            await self._threaded({**scope, "headers": headers, _DISCONNECTED: disconnected}, receive, watched_send)
        finally:
            for watcher in watchers:
                watcher.cancel()

    def _respond(self, environ: Any, start_response: Any) -> Iterator[bytes]:
        if "CONTENT_LENGTH" not in environ:
            environ["wsgi.input_terminated"] = True
        chunks = self._site(environ, start_response)
        try:
            for chunk in chunks:
                if environ["asgi.scope"][_DISCONNECTED].is_set():
                    return
                yield chunk
        finally:
            if hasattr(chunks, "close"):
                chunks.close()
