"""A dev target that is a URL: anyone's MCP server, with OAuth if it asks for it."""

import asyncio
import contextlib
import secrets
from collections.abc import AsyncIterator, Sequence

from mcp.client.oauth import AuthorizationRequiredError, InMemoryOAuthStore, OAuthApp, OAuthError
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import BaseRoute, Route
from starlette.websockets import WebSocket

from bothways import SetupError
from bothways.devkit.dev.status import DevStatus
from bothways.testing.host.relay import Relay, connect, root_cause

_CALLBACK = "/oauth/{issuer_hash}/callback"
_PROBE_SECONDS = 20


class UrlTarget:
    """Each user name has a sign-in of its own. Tokens are kept in memory, and never reach the page."""

    def __init__(self, url: str) -> None:
        self._url = url
        self._session = secrets.token_urlsafe()
        self._users_by_state: dict[str, str] = {}

    @contextlib.asynccontextmanager
    async def running(self, origin: str, status: DevStatus) -> AsyncIterator[Sequence[BaseRoute]]:
        self._status = status
        self._oauth = OAuthApp("Bothways dev host", store=InMemoryOAuthStore(), redirect_uri=origin + _CALLBACK)
        status.update(name=await self._probe())
        yield [Route(_CALLBACK, self._finish_sign_in)]

    async def relay(self, socket: WebSocket, user: str) -> None:
        async def start_sign_in(error: AuthorizationRequiredError) -> str:
            request = await error.start_authorization(session_id=self._session)
            self._users_by_state[request.state] = user
            return request.url

        await socket.accept()
        auth = self._oauth.auth(self._url, user_id=user) if user else None
        await Relay(socket, self._url, auth, start_sign_in).run()

    async def _probe(self) -> str:
        """The server's name, or its URL if it tells only those who have signed in."""
        try:
            auth = self._oauth.auth(self._url, user_id="probe")
            async with asyncio.timeout(_PROBE_SECONDS), connect(self._url, auth) as client:
                info = client.server_info
                return (info.title or info.name) if info else self._url
        except Exception as error:
            cause = root_cause(error)
            if isinstance(cause, AuthorizationRequiredError):
                return self._url
            reason = " ".join(str(cause).split())[:200].rstrip(".") or type(cause).__name__
            raise SetupError(
                f"No MCP server answered at {self._url} ({reason!r}). "
                "Check that it is running, and give its full address, which usually ends in /mcp."
            ) from None

    async def _finish_sign_in(self, request: Request) -> Response:
        user = self._users_by_state.get(request.query_params.get("state", ""))
        if user is None:
            return PlainTextResponse("This sign-in was not started here. Start again from the dev host.", 400)
        try:
            await self._oauth.finish_authorization(str(request.url), user_id=user, session_id=self._session)
        except OAuthError as error:
            return PlainTextResponse(f"Sign-in failed: {error}. Start again from the dev host.", 400)
        finally:
            self._status.renew()  # with the token, or else with a fresh link
        return PlainTextResponse("You are signed in. Close this tab and go back to the dev host.")
