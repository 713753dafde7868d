"""Signing in at an OpenID Connect provider. The result is a login cookie, never an OAuth code."""

import hmac
import secrets
from collections.abc import Sequence
from typing import Any
from urllib.parse import quote, unquote, urlsplit

import jwt
from authlib.oauth2.rfc7636 import create_s256_code_challenge
from sqlalchemy import Connection
from starlette.datastructures import URL
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from bothways.auth import accounts, credentials
from bothways.auth.context import AuthContext
from bothways.auth.login import LOGIN, Login
from bothways.auth.pages import next_path, page_route, redirect, render
from bothways.auth.provider import Provider
from bothways.auth.urls import own_path
from bothways.core.caller import User
from bothways.core.errors import ToolError
from bothways.core.log import logger
from bothways.http.paths import base_path

CALLBACK = f"{LOGIN}/callback"
ATTEMPT_SECONDS = 900


class Attempt:
    """One trip to the provider. All of it follows from a seed in a cookie, so nothing is stored."""

    def __init__(self, seed: str) -> None:
        self.state, self.nonce, self.verifier = (credentials.digest(f"{use} {seed}") for use in "snv")


def _cookie_for(state: str) -> str:
    """One cookie an attempt, so that two tabs can sign in at once."""
    return f"try_{credentials.digest(state)[:12]}"


class OidcLogin(Login):
    def __init__(self, context: AuthContext, provider: Provider) -> None:
        super().__init__(context)
        self._provider = provider
        self._client_id = context.settings.oidc_client_id or ""

    def routes(self) -> Sequence[Route]:
        return [
            *super().routes(),
            page_route(self.context, f"{LOGIN}/start", self._start, ["GET"]),
            page_route(self.context, CALLBACK, self._finish, ["GET"]),
        ]

    def welcome(self, base_url: str) -> str | None:
        return f"People sign in at {self._provider.issuer}, which must allow the redirect {base_url}{CALLBACK}"

    async def page(self, request: Request) -> Response:
        # Not a redirect: the provider's own login would undo signing out at once.
        return render(
            self.context, request, "provider", next=next_path(request), host=urlsplit(self._provider.url).netloc
        )

    async def _start(self, request: Request) -> Response:
        seed = secrets.token_urlsafe(32)
        attempt = Attempt(seed)
        url = URL(await self._provider.endpoint("authorization_endpoint")).include_query_params(
            response_type="code",
            client_id=self._client_id,
            redirect_uri=self.context.issuer(request) + CALLBACK,
            scope="openid profile email",
            state=attempt.state,
            nonce=attempt.nonce,
            code_challenge=create_s256_code_challenge(attempt.verifier),
            code_challenge_method="S256",
        )
        response = redirect(str(url))
        cookie = f"{seed}.{quote(next_path(request), safe='')}"
        self.context.set_cookie(request, response, cookie, ATTEMPT_SECONDS, _cookie_for(attempt.state))
        return response

    async def _finish(self, request: Request) -> Response:
        query = request.query_params
        state = query.get("state", "")
        seed, _, way_back = request.cookies.get(self.context.cookie_name(request, _cookie_for(state)), "").partition(
            "."
        )
        attempt = Attempt(seed)
        if not seed or not hmac.compare_digest(state.encode(), attempt.state.encode()):
            raise ToolError("This sign-in has expired, or began in another browser. Start again.")
        if query.get("iss", self._provider.issuer) != self._provider.issuer:
            raise ToolError("The answer came from another provider than the one that was asked.")
        if "code" not in query:
            reason = accounts.tidy(query.get("error", "no code"))
            raise ToolError("forbidden", f"The provider did not sign you in ({reason}).")
        user = await self._redeem(query["code"], attempt, self.context.issuer(request) + CALLBACK)

        def log_in(db: Connection) -> str:
            accounts.remember(self.context.database, user)
            return credentials.log_in(db, self.context.name, user.id, self.context.settings.login_seconds)

        response = redirect(own_path(unquote(way_back), base_path(request)))
        self.context.set_cookie(request, response, "", 0, _cookie_for(state))
        return await self.context.hand_over(request, response, await self.context.database.run(log_in, write=True))

    async def _redeem(self, code: str, attempt: Attempt, redirect_uri: str) -> User:
        form = {"code": code, "redirect_uri": redirect_uri, "code_verifier": attempt.verifier}
        secret = self.context.settings.oidc_client_secret
        answer = await self._provider.redeem(form, self._client_id, secret.get_secret_value() if secret else None)
        try:
            if "id_token" not in answer:
                raise jwt.InvalidTokenError(f"it answered {answer.get('error', 'with no ID token')}")
            claims = await self._provider.verify(str(answer["id_token"]))
            self._check(claims, attempt)
        except jwt.PyJWTError as error:
            logger.warning("A sign-in at %s failed: %s", self._provider.issuer, accounts.tidy(str(error)))
            message = "The provider's answer could not be accepted. The server's log says why."
            raise ToolError("forbidden", message) from None
        return self._provider.user(claims)

    def _check(self, claims: dict[str, Any], attempt: Attempt) -> None:
        audience = claims.get("aud")
        for_us = self._client_id in (audience if isinstance(audience, list) else [audience])
        if not for_us or claims.get("azp", self._client_id) != self._client_id:
            raise jwt.InvalidTokenError("the ID token is for another client")
        if claims.get("nonce") != attempt.nonce:
            raise jwt.InvalidTokenError("the ID token is from another sign-in")
