"""`App`: where tools, views, routes and jobs are declared."""

import asyncio
import copy
import inspect
import re
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, AbstractContextManager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from types import MappingProxyType
from typing import Any, TypeVar, overload

from mcp.server.mcpserver import Context
from sqlalchemy import Connection
from starlette.requests import Request
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocket

from bothways.auth import SiteLogin, stored_user_names
from bothways.core.caller import Caller, Surface
from bothways.core.definition import AppRoute, Definition
from bothways.core.errors import SetupError
from bothways.core.job import Job, JobKind
from bothways.core.signature import Signature, type_hints
from bothways.core.tool import SURFACES, Access, Hints, Tool, read_docstring
from bothways.core.view import DisplayMode, Permission, View
from bothways.http.wsgi import as_asgi
from bothways.mcp import revision
from bothways.mcp.server import NATIVE_RESULTS, new_registry
from bothways.service.refresh import refreshing_on_write
from bothways.service.runner import Runner
from bothways.service.service import Service, ServiceOptions, open_database
from bothways.settings import Settings
from bothways.store.database import EVERYONE, Database
from bothways.store.jobs import Jobs

F = TypeVar("F", bound=Callable[..., Any])
Db = Connection
"""The call's transaction. Annotate a parameter with it, and it is filled in."""


@dataclass
class _Live:
    """What an app shares with its wrapped copies while it runs."""

    services: list[Service] = field(default_factory=list)
    database: Database | None = None
    """Opened on demand in a process that does not serve, such as a script."""


class App:
    """An ASGI application that serves its tools and views on every surface.

    Args:
        name: Names the MCP server and the database file.
        title: What people see. By default, the name.
        instructions: What a model should know of the app as a whole.
        migrations: A folder of Alembic revisions, run at start-up.
        public: No accounts: everything is open to everyone.
        scopes: What the consent page says of each scope.
        sign_in: Use an existing site's login, in place of our accounts.
        lifespan: Entered once in each process, after the migrations.
    """

    def __init__(
        self,
        name: str,
        *,
        title: str | None = None,
        instructions: str | None = None,
        migrations: str | Path | None = None,
        public: bool = False,
        scopes: Mapping[str, str] | None = None,
        sign_in: SiteLogin | None = None,
        lifespan: Callable[[], AbstractAsyncContextManager[object]] | None = None,
    ) -> None:
        if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_-]{0,39}", name):
            raise SetupError(f"{name!r} cannot name an app. Use a letter, then up to 39 of A-Z, a-z, 0-9, _ and -.")
        if name.lower() == "bothways":
            raise SetupError(f"The name {name!r} is the framework's own. Choose another.")
        if public and sign_in:
            raise SetupError("A public app has no sign-in. Drop public=True, and mark single tools anonymous=True.")
        folder = None if migrations is None else _beside_caller(migrations)
        if folder and not folder.is_dir():
            raise SetupError(f"There is no migrations folder at {folder}. Create it, or correct the path.")
        self._definition = Definition(
            name=name,
            title=title or _in_words(name),
            instructions=instructions,
            public=public,
            migrations=folder,
            scopes=dict(scopes or {}),
            sign_in=sign_in,
            lifespan=lifespan,
        )
        self._site: ASGIApp | None = None
        self._live = _Live()
        self.name = name
        self.tools: Mapping[str, Tool] = MappingProxyType(self._definition.tools)
        self.jobs = Jobs(name, self._definition.jobs)
        self.mcp = new_registry(name)
        """The SDK's server, for `prompt()`, `resource()` and `completion()`."""

    def view(
        self,
        name: str,
        file: str | Path,
        *,
        path: str | None = None,
        anonymous: bool = False,
        connect_domains: Sequence[str] = (),
        resource_domains: Sequence[str] = (),
        frame_domains: Sequence[str] = (),
        permissions: Sequence[Permission] = (),
        display_modes: Sequence[DisplayMode] = (),
        widget_file: str | Path | None = None,
    ) -> View:
        """Declare an HTML file as a page, and as the widget of the tools that point to it."""
        if name in self._definition.views:
            raise SetupError(f"Two views are named {name!r}. Rename one.")
        anonymous = anonymous or self._definition.public
        view = View(
            name,
            _beside_caller(file),
            path,
            anonymous,
            connect_domains=_many(connect_domains),
            resource_domains=_many(resource_domains),
            frame_domains=_many(frame_domains),
            permissions=_many(permissions),
            display_modes=_many(display_modes),
            widget_file=_beside_caller(widget_file) if widget_file else None,
        )
        self._definition.views[name] = view
        return view

    @overload
    def tool(self, function: F, /) -> F: ...

    @overload
    def tool(
        self,
        *,
        name: str | None = None,
        title: str | None = None,
        read_only: bool = False,
        destructive: bool = False,
        consequential: bool = False,
        idempotent: bool = False,
        open_world: bool = False,
        untrusted: bool = False,
        scopes: Sequence[str] = (),
        anonymous: bool = False,
        view: View | None = None,
        surfaces: Sequence[Surface] = SURFACES,
        invoking: str | None = None,
        invoked: str | None = None,
    ) -> Callable[[F], F]: ...

    def tool(self, function: Any = None, **options: Any) -> Any:
        """Declare a function as a tool. Its annotations are its schemas, and its docstring its description."""
        if function is not None and not callable(function):
            raise SetupError(f"To name a tool, write @app.tool(name={function!r}).")

        def declare(function: F) -> F:
            self._add_tool(function, **options)
            return function

        return declare(function) if function else declare

    def route(
        self,
        path: str,
        *,
        methods: Sequence[str] = ("GET",),
        anonymous: bool = False,
        scopes: Sequence[str] = (),
    ) -> Callable[[F], F]:
        """Declare a route. Its parameters are filled in by type: `Request` or `WebSocket`, `Caller` and `Db`."""
        if not isinstance(path, str) or not path.startswith("/"):
            raise SetupError(
                f'A route needs a path that starts with a slash, as in @app.route("/export"), not {path!r}.'
            )

        def declare(function: F) -> F:
            label = f"Route {path!r}"
            hints = type_hints(function, label)
            injected = {name: hints.get(name, object) for name in inspect.signature(function).parameters}
            for name, kind in injected.items():
                if kind not in (Request, WebSocket, Caller, Db):
                    raise SetupError(f"{label}: annotate `{name}` as Request, WebSocket, Caller or Db.")
            if WebSocket in injected.values() and not inspect.iscoroutinefunction(function):
                raise SetupError(f"{label} takes a WebSocket, so make it `async def`.")
            _check_db(label, function, injected)
            access = self._access(anonymous, scopes)
            self._definition.routes.append(AppRoute(path, function, injected, _many(methods), access))
            return function

        return declare

    def job(self, function: F) -> F:
        """Declare a function as a background job, for `app.jobs.start`. Stored jobs refer to it by name."""
        name = function.__name__
        if name in self._definition.jobs:
            raise SetupError(f"Two jobs are named {name!r}. Rename one.")
        self._definition.jobs[name] = JobKind(function, Signature(function, f"Job {name!r}", [Job, Caller]))
        return function

    def changed(self, *user_ids: str) -> None:
        """Refresh these users' pages and widgets, or everyone's. In a tool that takes `Db`, on its commit."""
        audiences = [str(each) for each in user_ids] or [EVERYONE]
        try:
            loop = asyncio.get_running_loop()
        except RuntimeError:
            self._database.changed(*audiences)
        else:
            loop.run_in_executor(None, lambda: self._database.changed(*audiences))

    def transaction(self, *, write: bool = False) -> AbstractContextManager[Db]:
        """A transaction outside a tool. It blocks, so use it from a thread."""
        return self._database.transaction(write=write)

    def user_names(self, ids: Iterable[str]) -> dict[str, str]:
        """These users' names, by id. An unknown id is left out. It blocks, so use it from a `def` tool or a thread."""
        wanted = list(dict.fromkeys(map(str, [ids] if isinstance(ids, str) else ids)))
        if self._live.services:
            return self._live.services[-1].authenticator.user_names(wanted)
        return stored_user_names(self._database, wanted)

    @property
    def home(self) -> Path:
        """The folder for stored state."""
        return (self._live.services[-1].settings if self._live.services else Settings.load()).home

    def wrap(self, site: Callable[..., Any], *, refresh_on_write: bool = False) -> "App":
        """This app in front of an existing ASGI or WSGI site, which gets every other path and keeps its lifespan.

        With `refresh_on_write`, a successful write through the site's own routes refreshes that user's views.
        """
        wrapped, site = copy.copy(self), as_asgi(site)
        wrapped._site = refreshing_on_write(site, self._live.services) if refresh_on_write else site
        vars(wrapped).pop("_runner", None)
        return wrapped

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self._runner(scope, receive, send)

    @cached_property
    def _runner(self) -> Runner:
        return runner_for(self, None)

    @property
    def _database(self) -> Database:
        if self._live.services:
            return self._live.services[-1].database
        self._live.database = self._live.database or open_database(self._definition, Settings.load())
        return self._live.database

    def _access(self, anonymous: bool, scopes: Sequence[str]) -> Access:
        access = Access(anonymous or self._definition.public, _many(scopes))
        for scope in access.scopes:
            self._definition.scopes.setdefault(scope, scope)
        return access

    def _add_tool(
        self,
        function: Callable[..., Any],
        *,
        name: str | None = None,
        title: str | None = None,
        scopes: Sequence[str] = (),
        anonymous: bool = False,
        view: View | None = None,
        surfaces: Sequence[Surface] = SURFACES,
        invoking: str | None = None,
        invoked: str | None = None,
        **hints: bool,
    ) -> None:
        name = function.__name__ if name is None else name
        label = f"Tool {name!r}"
        if name in self.tools or name == revision.NAME:
            raise SetupError(f"Two tools are named {name!r}. Rename one, or pass name=.")
        if unknown := hints.keys() - vars(Hints()):
            raise SetupError(f"{label}: there is no option {min(unknown)!r}. The hints are {', '.join(vars(Hints()))}.")
        signature = Signature(function, label, [Caller, Db, Context], NATIVE_RESULTS)
        _check_db(label, function, signature.injected)
        if (signature.is_native or Context in signature.injected.values()) and {"page", "site_tool"} & {*surfaces}:
            raise SetupError(f'{label} uses the MCP SDK\'s own types, which pages lack. Pass surfaces=["mcp"].')
        self._definition.tools[name] = Tool(
            function=function,
            signature=signature,
            name=name,
            title=title or _in_words(name),
            description=read_docstring(function, signature.input_schema),
            hints=Hints(**hints),
            access=self._access(anonymous, scopes),
            surfaces=frozenset(surfaces),
            view=view,
            invoking=invoking,
            invoked=invoked,
        )


def runner_for(app: App, settings: Settings | None, options: ServiceOptions | None = None) -> Runner:
    """The app as an ASGI application with these settings, or with the environment's."""

    def build() -> Service:
        return Service(app._definition, app.mcp, app._site, settings or Settings.load(), options or ServiceOptions())

    return Runner(build, app._site, app._live.services)


def _check_db(label: str, function: Callable[..., Any], injected: Mapping[str, type]) -> None:
    if Db in injected.values() and inspect.iscoroutinefunction(function):
        raise SetupError(f"{label} takes Db, whose calls block. Make it a plain `def`, which runs in a thread.")


def _beside_caller(path: str | Path) -> Path:
    """A relative path starts at the file that names it, so an app runs from any working directory."""
    caller = sys._getframe(2).f_globals.get("__file__")
    return ((Path(caller).parent if caller else Path()) / path).absolute()


def _many(values: Sequence[str]) -> tuple[str, ...]:
    return (values,) if isinstance(values, str) else tuple(values)


def _in_words(name: str) -> str:
    return re.sub("[_-]+", " ", name).strip().capitalize()
