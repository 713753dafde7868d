"""Signing in at an OpenID Connect provider."""

from typing import Any

import jwt
from starlette.datastructures import URL, QueryParams

from bothways.auth.context import AuthContext
from bothways.auth.login.outside import LoginAttempt, OutsideLogin, provider_error
from bothways.auth.provider import Provider
from bothways.core.caller import User
from bothways.core.errors import ToolError


class OidcLogin(OutsideLogin):
    def __init__(self, context: AuthContext, provider: Provider) -> None:
        super().__init__(context, provider.url, context.settings.oidc_client_id or "")
        self._provider = provider

    async def authorization_url(self, attempt: LoginAttempt, *, switching: bool) -> URL:
        url = URL(await self._provider.endpoint("authorization_endpoint"))
        # Every provider must support `login`, and many lack `select_account`.
        prompt = {"prompt": "login"} if switching else {}
        return url.include_query_params(scope="openid profile email", nonce=attempt.nonce, **prompt)

    def check_answer(self, query: QueryParams) -> None:
        if query.get("iss", self._provider.issuer) != self._provider.issuer:
            raise ToolError("The answer came from another provider than the one that was asked.")
        super().check_answer(query)

    async def redeem(self, form: dict[str, str], attempt: LoginAttempt) -> User:
        secret = self.context.settings.oidc_client_secret
        answer = await self._provider.redeem(form, self.client_id, secret.get_secret_value() if secret else None)
        if "id_token" not in answer:
            raise self.unacceptable(f"it answered {provider_error(answer)}")
        try:
            claims = await self._provider.verify(str(answer["id_token"]))
            self._check(claims, attempt)
        except jwt.PyJWTError as error:
            raise self.unacceptable(str(error)) from None
        return self._provider.user(claims)

    def _check(self, claims: dict[str, Any], attempt: LoginAttempt) -> None:
        audience = claims.get("aud")
        for_us = self.client_id in (audience if isinstance(audience, list) else [audience])
        if not for_us or claims.get("azp", self.client_id) != self.client_id:
            raise jwt.InvalidTokenError("the ID token is for another client")
        if claims.get("nonce") != attempt.nonce:
            raise jwt.InvalidTokenError("the ID token is from another sign-in")
