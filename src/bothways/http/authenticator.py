"""The seam between the surfaces, which ask who is calling, and sign-in, which knows."""

from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager, nullcontext

from starlette.requests import HTTPConnection
from starlette.routing import BaseRoute

from bothways.core.caller import User


class Authenticator:
    """Says who is behind a request. This base has no sign-in: everyone is `everyone`."""

    routes: Sequence[BaseRoute] = ()
    """Served behind the Host check and the body limit. CSRF and CORS are each route's own matter."""

    account_path: str | None = None

    def __init__(self, everyone: User | None = None) -> None:
        self.everyone = everyone

    async def bearer(self, connection: HTTPConnection, token: str) -> User | None:
        """The user behind a token sent to `/mcp`, or None if it is not valid."""
        return None

    async def session(self, connection: HTTPConnection) -> User | None:
        """The user behind a page's cookies. Change streams ask again at each change, and once a minute."""
        return self.everyone

    def user_names(self, ids: Sequence[str]) -> dict[str, str]:
        """The names of those who are known. It may block."""
        return {self.everyone.id: self.everyone.name} if self.everyone and self.everyone.id in ids else {}

    def challenge(self, connection: HTTPConnection, error: str | None, scopes: Sequence[str]) -> str:
        """The `WWW-Authenticate` value. `error` is None, `invalid_token` or `insufficient_scope`."""
        return f'Bearer error="{error}"' if error else "Bearer"

    def login_url(self, connection: HTTPConnection, next_path: str) -> str | None:
        """Where a signed-out person is sent. None if there is nowhere."""
        return None

    def welcome(self, base_url: str) -> str | None:
        """What the operator should be told at start-up. Called once, not once a worker."""
        return None

    def running(self) -> AbstractAsyncContextManager[object]:
        """Entered for as long as the process serves, after the migrations."""
        return nullcontext()
