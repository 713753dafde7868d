"""An app's own routes, with the pages' login, CSRF check and transactions."""

import asyncio
import inspect
from typing import Any

from sqlalchemy import Connection
from starlette.concurrency import run_in_threadpool
from starlette.requests import HTTPConnection, Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route, WebSocketRoute
from starlette.websockets import WebSocket

from bothways.core.caller import Caller
from bothways.core.definition import AppRoute
from bothways.http.policy import HttpPolicy
from bothways.site.pages import ViewPages
from bothways.site.session import page_user, same_origin_user
from bothways.store.database import Database


class RouteEndpoint:
    def __init__(self, route: AppRoute, policy: HttpPolicy, database: Database, pages: ViewPages) -> None:
        self._route = route
        self._policy = policy
        self._database = database
        self._pages = pages

    def as_route(self) -> BaseRoute:
        if WebSocket in self._route.injected.values():
            return WebSocketRoute(self._route.path, self._socket)
        return Route(self._route.path, self._request, methods=list(self._route.methods))

    async def _request(self, request: Request) -> Response:
        write = request.method not in ("GET", "HEAD", "OPTIONS")
        user = await (same_origin_user if write else page_user)(self._policy, request)
        if refusal := self._route.access.refusal(user):
            navigating = "text/html" in request.headers.get("accept", "") or request.url.path == "/"
            if refusal.code == "unauthenticated" and navigating and not write:
                return self._pages.sign_in(request)
            raise refusal
        caller = self._policy.caller(request, user, "page")
        if inspect.iscoroutinefunction(self._route.function):
            response: Response = await self._call(request, caller)
        else:
            response = await run_in_threadpool(self._transact, request, caller, write)
        if write and response.status_code < 400 and Connection not in self._route.injected.values():
            await asyncio.to_thread(self._database.changed, caller.id)
        for name, value in self._pages.headers().items():
            response.headers.setdefault(name, value)
        return response

    async def _socket(self, socket: WebSocket) -> None:
        user = await same_origin_user(self._policy, socket)
        if refusal := self._route.access.refusal(user):
            raise refusal
        caller = self._policy.caller(socket, user, "page")
        with self._policy.limits.stream(caller):
            await self._call(socket, caller)

    def _transact(self, request: Request, caller: Caller, write: bool) -> Any:
        if Connection not in self._route.injected.values():
            return self._call(request, caller)
        with self._database.transaction(write=write) as db:
            if write:
                self._database.changed(caller.id)
            return self._call(request, caller, db)

    def _call(self, connection: HTTPConnection, caller: Caller, db: Connection | None = None) -> Any:
        values = {Request: connection, WebSocket: connection, Caller: caller, Connection: db}
        return self._route.function(**{name: values[kind] for name, kind in self._route.injected.items()})
