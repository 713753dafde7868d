"""Signing in with the login that the site already has."""

import inspect
from collections.abc import Sequence

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import URL
from starlette.requests import HTTPConnection, Request
from starlette.responses import Response
from starlette.routing import Route

from bothways.auth import SiteLogin
from bothways.auth.accounts import is_reserved
from bothways.auth.context import AuthContext
from bothways.auth.login import LOGIN, Login
from bothways.auth.pages import page_route, redirect
from bothways.auth.urls import own_path
from bothways.core.caller import User
from bothways.core.errors import SetupError, ToolError


class ExistingLogin(Login):
    uses_our_cookie = False

    def __init__(self, context: AuthContext, site: SiteLogin) -> None:
        super().__init__(context)
        if not callable(site.user):
            raise SetupError("SiteLogin's `user` must be a function from a request to a User or None.")
        if not site.login_url.startswith(("/", "https://", "http://")):
            raise SetupError(f"SiteLogin's `login_url` must be a path such as /login, not {site.login_url!r}.")
        self._site = site

    def routes(self) -> Sequence[Route]:
        return [page_route(self.context, LOGIN, self.page, ["GET"])]

    async def user(self, connection: HTTPConnection) -> User | None:
        ask = self._site.user
        found = ask(connection) if inspect.iscoroutinefunction(ask) else await run_in_threadpool(ask, connection)
        user = await found if inspect.isawaitable(found) else found
        if user is None:
            return None
        if not isinstance(user, User):
            raise TypeError(f"SiteLogin's `user` returned {type(user).__name__}. Return bothways.User or None.")
        if is_reserved(user.id):
            raise ToolError("forbidden", f"The user id {user.id!r} is reserved. Use another account.")
        return user

    def url(self, next_path: str) -> str:
        login, public = URL(self._site.login_url), self.context.origins.public
        # A login page on another host cannot find its way back by a path alone.
        elsewhere = login.netloc and public and login.netloc != URL(public).netloc
        return str(login.include_query_params(next=f"{public}{next_path}" if elsewhere else next_path))

    async def page(self, request: Request) -> Response:
        return redirect(self.url(own_path(request.query_params.get("next"))))
