"""The ASGI application. It starts its service at lifespan, or at the first request if none is sent."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import Any

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from bothways.core.errors import SetupError
from bothways.core.log import logger
from bothways.http.server_context import ServerContext, server_context
from bothways.http.uvicorn_adapter import is_shutting_down
from bothways.service.service import Service


class Runner:
    def __init__(self, build: Callable[[], Service], site: ASGIApp | None, live: list[Service]) -> None:
        """The service is in `live` while it runs, which is how `app.changed` finds its database."""
        self.build = build
        self._live = live
        self._site = site
        self._service: Service | None = None
        self._task: asyncio.Task[None] | None = None
        self._site_state: dict[str, Any] = {}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._lifespan(scope, receive, send)
            return
        service = self._service or await self.start()
        # A site that mounts the app has run its own lifespan, and is at the root above the mount.
        root_path = scope.get("app_root_path", scope.get("root_path", ""))
        previous = server_context.set(ServerContext(self._site_state or scope.get("state", {}), root_path))
        try:
            await service.router(scope, receive, send)
        finally:
            server_context.reset(previous)

    @asynccontextmanager
    async def without_server(self) -> AsyncIterator[Service]:
        """Run the service and the wrapped site's lifespan where no ASGI server does, as on stdio."""
        events: asyncio.Queue[Message] = asyncio.Queue()
        answers: asyncio.Queue[Message] = asyncio.Queue()
        service = await self.start()
        events.put_nowait({"type": "lifespan.startup"})
        scope = {"type": "lifespan", "asgi": {"version": "3.0"}, "state": {}}
        lifespan = asyncio.create_task(self._lifespan(scope, events.get, answers.put))
        try:
            if (answer := await answers.get())["type"] == "lifespan.startup.failed":
                raise SetupError(f"The site failed to start: {answer.get('message', '')}")
            server_context.set(ServerContext(self._site_state))
            yield service
        finally:
            events.put_nowait({"type": "lifespan.shutdown"})
            await asyncio.gather(lifespan, return_exceptions=True)

    async def start(self) -> Service:
        if self._task is None or self._task.done():
            self._started: asyncio.Future[Service] = asyncio.get_running_loop().create_future()
            self._stopping = asyncio.Event()
            self._task = asyncio.create_task(self._hold())
        return await asyncio.shield(self._started)

    async def stop(self) -> None:
        if self._task:
            self._stopping.set()
            await self._task

    async def _hold(self) -> None:
        # A task of its own, since task groups must be left by the task that entered them.
        server_context.set(ServerContext(self._site_state))  # for stateful MCP sessions, which run under this task
        try:
            service = await asyncio.to_thread(self.build)
            self._live.append(service)
            try:
                async with service.running():
                    self._service = service
                    self._started.set_result(service)
                    await self._stopping.wait()
            finally:
                self._service = None
                self._live.remove(service)
        except Exception as error:
            if self._started.done():
                raise
            self._started.set_exception(error)

    async def _lifespan(self, scope: Scope, receive: Receive, send: Send) -> None:
        startup = await receive()
        try:
            await self._start_unless_interrupted()
        except Exception as error:
            if not isinstance(error, SetupError):
                logger.exception("Start-up failed")
            await send({"type": "lifespan.startup.failed", "message": str(error)})
            return
        if self._site and await self._site_lifespan(self._site, scope, startup, receive, send):
            return
        await send({"type": "lifespan.startup.complete"})
        await receive()
        await self.stop()
        await send({"type": "lifespan.shutdown.complete"})

    async def _start_unless_interrupted(self) -> None:
        # Uvicorn only notes a Ctrl-C that comes during start-up, which may be long.
        starting = asyncio.ensure_future(self.start())
        while not (await asyncio.wait([starting], timeout=0.25))[0]:
            if is_shutting_down() and self._task:
                self._task.cancel()
                starting.cancel()
                await asyncio.wait([self._task])
                raise SetupError("Interrupted while starting.")
        starting.result()

    async def _site_lifespan(self, site: ASGIApp, scope: Scope, startup: Message, receive: Receive, send: Send) -> bool:
        """Let the wrapped site run its own. False if it has none, as Django has not."""
        pending, answered = [startup], False

        async def site_receive() -> Message:
            if pending:
                return pending.pop()
            shutdown = await receive()
            await self.stop()  # before the site closes what our jobs may be using
            return shutdown

        async def site_send(message: Message) -> None:
            nonlocal answered
            if not message["type"].startswith("lifespan."):
                raise RuntimeError("This site has no lifespan.")
            answered = True
            self._site_state.update(scope.get("state", {}))
            if message["type"] == "lifespan.startup.failed":
                await self.stop()
            await send(message)

        try:
            await site(scope, site_receive, site_send)
        except Exception:
            if answered:
                raise
        return answered
