"""Sign-in: accounts, login, the OAuth server and outside identity providers."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from bothways.core.caller import User

if TYPE_CHECKING:
    from bothways.http.authenticator import Authenticator
    from bothways.http.origins import Origins
    from bothways.settings import Settings
    from bothways.store.database import Database

__all__ = ["MIGRATIONS", "SiteLogin", "build_authenticator"]

MIGRATIONS = Path(__file__).parent / "migrations"


@dataclass(frozen=True, kw_only=True)
class SiteLogin:
    """Use the login that a site already has, for its pages and for OAuth."""

    user: Callable[[Any], User | Awaitable[User | None] | None]
    """Says who is signed in, given a Starlette request or WebSocket. `def` or `async def`."""
    login_url: str
    """Where to send someone who is not. The way back is added as the `next` parameter."""


def build_authenticator(
    *,
    name: str,
    title: str,
    scopes: Mapping[str, str],
    settings: "Settings",
    database: "Database",
    origins: "Origins",
    sign_in: SiteLogin | None = None,
) -> "Authenticator":
    """Assemble sign-in for one app. It runs no query."""
    # Imported here, so that an app with no accounts, and most commands, do not pay for Authlib.
    from bothways.auth.authenticator import SignInAuthenticator
    from bothways.auth.context import AuthContext
    from bothways.auth.settings import AuthSettings

    return SignInAuthenticator(AuthContext(name, title, scopes, AuthSettings.load(), database, origins), sign_in)
