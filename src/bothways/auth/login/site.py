"""Signing in with the login that the site already has."""

from collections.abc import Sequence

from sqlalchemy import Connection
from starlette.datastructures import URL
from starlette.requests import HTTPConnection, Request
from starlette.responses import Response
from starlette.routing import Route

from bothways.auth import accounts, credentials
from bothways.auth.context import AuthContext
from bothways.auth.login import LOGIN, Login
from bothways.auth.pages import next_path, page_route, redirect
from bothways.auth.site_users import SiteUsers
from bothways.core.caller import User
from bothways.core.errors import SetupError, ToolError
from bothways.http.paths import site_path
from bothways.http.responses import PRIVATE

SESSION_SECONDS = 600
MAX_RECORDED = 10_000
OWN_HEADERS = "bothways-own-headers"
"""Marks a request from a page that sends the site's headers itself. Those alone say who it is."""


class ExistingLogin(Login):
    uses_our_cookie = False

    def __init__(self, context: AuthContext, users: SiteUsers) -> None:
        super().__init__(context)
        self._login_url = users.site.login_url
        if not self._login_url.startswith(("/", "https://", "http://")):
            raise SetupError(f"SiteLogin's `login_url` must be a path such as /login, not {self._login_url!r}.")
        self._users = users
        self._recorded: dict[str, str] = {}

    def routes(self) -> Sequence[Route]:
        return [
            page_route(self.context, LOGIN, self.page, ["GET"]),
            Route("/bothways/session", self._sync_session, methods=["POST"]),
        ]

    async def user(self, connection: HTTPConnection) -> User | None:
        if user := await self._users.of_request(connection):
            await self._record_name(user)
            return user
        cookie = self._session_cookie(connection)
        if not cookie or OWN_HEADERS in connection.headers:
            return None
        user = await credentials.holder(self.context.database, cookie, ["session"])
        return user and await self.current(user)

    async def current(self, user: User) -> User | None:
        return await self._users.current(user)

    def url(self, connection: HTTPConnection, next_path: str) -> str:
        login, public = URL(self._login_url), self.context.origins.configured_origin(connection)
        if not login.netloc:
            login = URL(site_path(connection, self._login_url))
        elif public and login.netloc != URL(public).netloc:
            next_path = public + next_path  # a login page on another host cannot find its way back by a path alone
        return str(login.include_query_params(next=next_path))

    async def page(self, request: Request) -> Response:
        return redirect(self.url(request, next_path(request)))

    async def _sync_session(self, request: Request) -> Response:
        """Give a single-page app's user a brief cookie, or take it away once they have signed out.

        A browser cannot add the app's headers to a WebSocket or a navigation, such as the one to the consent page.
        """
        if self.context.origins.is_cross_site(request):
            raise ToolError("forbidden", "Only this site's own pages may make this request.")
        user, old = await self._users.of_request(request), self._session_cookie(request)
        database = self.context.database

        def replace(db: Connection) -> str:
            if user is None:
                if ended := credentials.log_out(db, old, "session"):
                    database.changed(ended)  # makes open change streams check their login
                return ""
            accounts.remember(database, user)
            # Other tabs' streams were opened with the old cookie. It is never ended here, or two tabs that
            # hold different users' tokens would sign each other out in turn.
            if credentials.extend_session(db, old, user, SESSION_SECONDS):
                return old
            return credentials.start_session(db, self.context.name, user, SESSION_SECONDS)

        response = Response(status_code=204, headers=PRIVATE)
        if user or old:
            cookie = await database.run(replace, write=True)
            self.context.set_cookie(request, response, cookie, SESSION_SECONDS if cookie else 0, "session")
        return response

    def _session_cookie(self, connection: HTTPConnection) -> str:
        return connection.cookies.get(self.context.cookie_name(connection, "session"), "")

    async def _record_name(self, user: User) -> None:
        """With no `load_user` to ask, `app.user_names` needs a record of whoever has been here."""
        if self._users.site.load_user or self._recorded.get(user.id) == user.name:
            return
        database = self.context.database
        try:
            stored = await database.run(lambda db: accounts.names(db, [user.id]))
            if stored.get(user.id) != accounts.tidy(user.name):
                await database.run(lambda db: accounts.remember(database, user), write=True, patient=False)
        except ToolError:
            return  # an outage, which the database has logged, and which the request may not depend on
        if len(self._recorded) >= MAX_RECORDED:
            self._recorded.clear()
        self._recorded[user.id] = user.name
