"""Authlib's authorization server, made for one request and one transaction."""

from collections.abc import Mapping
from typing import Any

from authlib.oauth2.rfc6749 import AuthorizationServer, InvalidRequestError, OAuth2Payload, OAuth2Request
from authlib.oauth2.rfc9207 import IssuerParameter
from sqlalchemy import Connection
from starlette.datastructures import QueryParams
from starlette.requests import Request
from starlette.responses import Response

from bothways.auth.context import AuthContext
from bothways.auth.oauth import clients
from bothways.auth.oauth.clients import OAuthClient
from bothways.auth.oauth.grants import CodeGrant, GrantStore, RefreshGrant, Revocation, S256Only
from bothways.auth.pages import redirect
from bothways.http.responses import json_response


class _Payload(OAuth2Payload):
    def __init__(self, fields: QueryParams) -> None:
        self._fields = fields

    @property
    def data(self) -> Mapping[str, str]:
        return self._fields

    @property
    def datalist(self) -> Mapping[str, list[str]]:
        return {name: self._fields.getlist(name) for name in self._fields}


class _Request(OAuth2Request[OAuthClient, Any]):
    def __init__(self, request: Request, fields: QueryParams, store: GrantStore) -> None:
        # Authlib reads the URL only to demand https. That is settled by PUBLIC_BASE_URL.
        super().__init__(request.method, "https://localhost/", headers=request.headers)
        self.payload = _Payload(fields)
        self.store = store

    @property
    def form(self) -> Mapping[str, str]:
        return self.payload.data


class _Issuer(IssuerParameter):
    def __init__(self, issuer: str) -> None:
        self._issuer = issuer

    def get_issuer(self) -> str:
        return self._issuer


class OAuthServer(AuthorizationServer[OAuthClient, Any, Response]):
    def __init__(self, context: AuthContext, db: Connection, request: Request, fields: QueryParams) -> None:
        super().__init__()
        self._db = db
        self._request = _Request(request, fields, GrantStore(context, db, context.issuer(request)))
        self.register_grant(CodeGrant, [S256Only()])
        self.register_grant(RefreshGrant)
        self.register_endpoint(Revocation)
        self.register_extension(_Issuer(context.issuer(request)))

    def answer_token_request(self) -> Response:
        repeated = [name for name, values in self._request.payload.datalist.items() if len(values) > 1]
        if set(repeated) - {"resource"}:
            return self.handle_error_response(None, InvalidRequestError("A parameter is repeated."))
        if not self._request.payload.grant_type:
            return self.handle_error_response(None, InvalidRequestError("Missing 'grant_type' in the form."))
        return self.create_token_response()

    def create_oauth2_request(self, request: Any) -> OAuth2Request[OAuthClient, Any]:
        return self._request

    def query_client(self, client_id: str) -> OAuthClient | None:
        return clients.find(self._db, client_id)

    def save_token(self, token: dict[str, Any], request: OAuth2Request[OAuthClient, Any]) -> None:
        """The grants store each token as they make it."""

    def send_signal(self, name: str, *args: Any, **kwargs: Any) -> None:
        """Nothing listens."""

    def handle_response(
        self, status: int | None, body: dict[str, Any] | str | None, headers: list[tuple[str, str]]
    ) -> Response:
        if location := dict(headers).get("Location"):
            return redirect(location)
        response = json_response(body, status or 200)
        response.headers.update(dict(headers))
        return response
