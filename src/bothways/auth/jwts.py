"""Accepting an outside provider's access tokens at `/mcp`."""

from typing import Any

import jwt

from bothways.auth.accounts import is_reserved, tidy
from bothways.auth.provider import Provider
from bothways.auth.settings import AuthSettings
from bothways.core.caller import User
from bothways.core.log import logger


class ProviderTokens:
    def __init__(self, provider: Provider, settings: AuthSettings, *, site_ids: bool) -> None:
        self._provider = provider
        self._settings = settings
        self._site_ids = site_ids

    async def user(self, token: str, resource: str) -> User | None:
        try:
            claims = await self._provider.verify(token)
            if not _is_access_token(jwt.get_unverified_header(token), claims):
                raise jwt.InvalidTokenError("it is no access token")
            if not self._is_for_us(claims, resource):
                raise jwt.InvalidTokenError("it is for another audience")
            if self._site_ids and is_reserved(claims["sub"]):
                raise jwt.InvalidTokenError("its subject is a reserved id")
        except jwt.PyJWTError as error:
            logger.info("A token was refused: %s", tidy(str(error)))
            return None
        user = self._provider.user(claims)
        # Beside a site's own login, the page knows the person by the provider's plain subject.
        return user._with(id=claims["sub"] if self._site_ids else user.id, scopes=self._scopes(claims))

    def _is_for_us(self, claims: dict[str, Any], resource: str) -> bool:
        audience = claims.get("aud")
        if audience is None:
            return claims.get("token_use") == "access" and claims.get("client_id") in self._settings.jwt_client_ids
        own = [self._settings.jwt_audience] if self._settings.jwt_audience else [resource, f"{resource}/"]
        return any(each in own for each in (audience if isinstance(audience, list) else [audience]))

    def _scopes(self, claims: dict[str, Any]) -> frozenset[str]:
        granted = claims.get("scope") or claims.get("scp") or ""
        names = granted if isinstance(granted, list) else str(granted).split()
        return frozenset(str(name).removeprefix(self._settings.jwt_scope_prefix) for name in names)


def _is_access_token(header: dict[str, Any], claims: dict[str, Any]) -> bool:
    """An ID token has the same signer, and can have the same audience."""
    if claims.get("token_use", "access") != "access" or claims.get("typ") in (
        "ID",
        "Refresh",
        "Offline",
        "Logout",
    ):
        return False
    if "at_hash" in claims or "c_hash" in claims:
        return False
    return str(header.get("typ")).lower().endswith("at+jwt") or "scope" in claims or "scp" in claims
