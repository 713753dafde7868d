"""Puts sign-in together, and answers the surfaces' one question: who is this?"""

from collections.abc import Sequence
from contextlib import AbstractAsyncContextManager

from starlette.requests import HTTPConnection

from bothways.auth import SiteLogin, credentials
from bothways.auth.account_page import AccountPage
from bothways.auth.context import AuthContext
from bothways.auth.jwts import ProviderTokens
from bothways.auth.login import ACCOUNT, Login
from bothways.auth.login.oidc import OidcLogin
from bothways.auth.login.password import PasswordLogin
from bothways.auth.login.site import ExistingLogin
from bothways.auth.oauth.consent import Consent
from bothways.auth.oauth.endpoints import Endpoints
from bothways.auth.oauth.metadata import AUTHORIZE, RESOURCE_METADATA, as_typed, resource_routes, server_route
from bothways.auth.pages import page_route
from bothways.auth.provider import Provider
from bothways.auth.prune import pruning
from bothways.core.caller import User
from bothways.core.errors import SetupError
from bothways.http.authenticator import Authenticator

_DESCRIPTIONS = {
    "invalid_token": "The token is not valid, has expired or was revoked.",
    "insufficient_scope": "The token lacks a scope that this call needs.",
}


class SignInAuthenticator(Authenticator):
    account_url = ACCOUNT

    def __init__(self, context: AuthContext, site: SiteLogin | None) -> None:
        super().__init__()
        settings = context.settings
        issuer = settings.jwt_issuer or settings.oidc_issuer
        provider = Provider(issuer, settings.jwt_keys_url) if issuer else None
        self._context = context
        self._login = _choose_login(context, site, provider)
        self._outside: ProviderTokens | None = None
        routes = [
            *self._login.routes(),
            page_route(context, ACCOUNT, AccountPage(context, self._login).handle),
        ]
        if provider and settings.jwt_issuer:
            self._outside = ProviderTokens(provider, settings, site_ids=site is not None)
            self.routes = [*routes, *resource_routes(context, provider.url)]
        else:
            consent = page_route(context, AUTHORIZE, Consent(context, self._login).handle)
            self.routes = [
                *routes,
                *resource_routes(context),
                server_route(context),
                consent,
                *Endpoints(context).routes(),
            ]

    async def bearer(self, connection: HTTPConnection, token: str) -> User | None:
        resource = self._context.resource(connection)
        if not token.startswith(credentials.PREFIX):
            return await self._outside.user(token, resource) if self._outside else None
        kinds: Sequence[credentials.Kind] = ("personal",) if self._outside else ("access", "personal")
        return await credentials.holder(self._context.database, token, kinds, resource)

    async def session(self, connection: HTTPConnection) -> User | None:
        return await self._login.user(connection)

    def challenge(self, connection: HTTPConnection, error: str | None, scopes: Sequence[str]) -> str:
        # A first sign-in asks for all that the app has, or the person would be asked again at the next tool.
        needed = scopes if error == "insufficient_scope" else list(self._context.scopes)
        fields = {
            "error": error,
            "error_description": _DESCRIPTIONS.get(error or ""),
            "resource_metadata": f"{self._context.issuer(connection)}{RESOURCE_METADATA}{as_typed(connection)}",
            "scope": " ".join(self._context.settings.jwt_scope_prefix + scope for scope in needed),
        }
        return "Bearer " + ", ".join(f'{name}="{value}"' for name, value in fields.items() if value)

    def login_url(self, next_path: str) -> str | None:
        return self._login.url(next_path)

    def welcome(self, base_url: str) -> str | None:
        return self._login.welcome(base_url)

    def running(self) -> AbstractAsyncContextManager[object]:
        return pruning(self._context.database)


def _choose_login(context: AuthContext, site: SiteLogin | None, provider: Provider | None) -> Login:
    if site and context.settings.oidc_issuer:
        raise SetupError("This app uses its site's own login (SiteLogin). Unset the BOTHWAYS_OIDC_ variables.")
    if site:
        return ExistingLogin(context, site)
    if provider:
        # Password accounts beside a provider's tokens would make one person two users.
        return OidcLogin(context, provider) if context.settings.oidc_issuer else Login(context)
    return PasswordLogin(context)
