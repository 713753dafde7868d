"""`/mcp`: CORS, the token and the scopes, in front of the SDK's transport."""

import asyncio
import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from mcp.server.auth.middleware.auth_context import auth_context_var
from mcp.server.auth.middleware.bearer_auth import AuthenticatedUser
from mcp.server.auth.provider import AccessToken
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp_types import INTERNAL_ERROR, INVALID_REQUEST, PARSE_ERROR
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import Message, Receive, Scope, Send

from bothways.core.caller import ANONYMOUS, User
from bothways.core.definition import Definition
from bothways.core.errors import ToolError
from bothways.http.body import mark_cancelled, replay, until_disconnect
from bothways.http.limits import client_address
from bothways.http.policy import HttpPolicy
from bothways.http.responses import PRIVATE, STATUS
from bothways.mcp import quick
from bothways.mcp.authorization import Authorization, Challenge
from bothways.mcp.descriptors import failure
from bothways.mcp.message import Incoming
from bothways.mcp.native import takes_context
from bothways.mcp.request import KEY, McpRequest
from bothways.mcp.server import McpServer
from bothways.settings import Settings

_EXPOSED = b"Mcp-Session-Id, MCP-Protocol-Version, WWW-Authenticate"


class McpEndpoint:
    def __init__(
        self, app: Definition, server: McpServer, policy: HttpPolicy, settings: Settings, *, has_sign_in: bool
    ) -> None:
        self._server = server
        self._policy = policy
        self._stateful = settings.stateful
        self._has_sign_in = has_sign_in
        self._authorization = Authorization(app, server, policy, has_sign_in=has_sign_in)
        # Host and Origin are checked before the SDK, so its own checks stay off.
        options: dict[str, Any] = {"max_request_body_size": settings.max_body_bytes}
        self._streaming = StreamableHTTPSessionManager(server.sdk, stateless=not settings.stateful, **options)
        self._plain = StreamableHTTPSessionManager(server.sdk, stateless=True, json_response=True, **options)
        self._in_flight: dict[tuple[Any, ...], list[asyncio.Future[None]]] = {}

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        async with self._streaming.run(), self._plain.run():
            yield

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        origin = request.headers.get("origin")
        # Where there are tokens, a web client on any origin may hold one, and must be able to read the 401.
        allowed = self._has_sign_in or self._policy.origins.is_trusted(request)
        if origin and allowed:
            send = _with_cors(send, origin)
        if request.method == "OPTIONS" and allowed:
            return await _preflight(request)(scope, receive, send)
        incoming = Incoming(await request.body() if request.method == "POST" else None)
        try:
            user = await self._authorization.admit(request, incoming)
            if incoming.problem:
                raise incoming.problem
            await self._forward(request, incoming, user, send)
        except ToolError as error:
            await _refusal(error, incoming)(scope, receive, send)

    async def _forward(self, request: Request, incoming: Incoming, user: User, send: Send) -> None:
        scope = request.scope
        mcp_request = scope[KEY] = McpRequest(user, self._policy.origins.base_url(request), client_address(request))
        body, mcp_request.arguments = incoming.for_sdk()
        receive = replay(body, request.receive)
        # The SDK ties a session to this, and prompts and resources read it with get_access_token().
        token = AccessToken(token="", client_id=user.id, subject=user.id, scopes=sorted(user.scopes or ()))
        scope["user"] = AuthenticatedUser(token)
        previous = auth_context_var.set(None if user is ANONYMOUS else scope["user"])
        try:
            if request.method == "GET" or incoming.method == "subscriptions/listen":
                with self._policy.limits.stream(self._policy.caller(request, user, "mcp")):
                    await self._streaming.handle_request(scope, receive, send)
            elif self._stateful:
                await self._streaming.handle_request(scope, receive, send)
            else:
                await self._stateless(request, incoming, mcp_request, receive, send)
        finally:
            auth_context_var.reset(previous)

    async def _stateless(
        self, request: Request, incoming: Incoming, mcp_request: McpRequest, receive: Receive, send: Send
    ) -> None:
        # With no session, a cancellation is matched to its call by who sent both. In doubt, nothing is cancelled.
        sender = (mcp_request.user.id, mcp_request.address, *map(request.headers.get, ("authorization", "user-agent")))
        if incoming.method == "notifications/cancelled":
            matches = self._in_flight.get((*sender, repr(incoming.params.get("requestId"))), [])
            if len(matches) == 1:
                mark_cancelled(matches[0])
        if incoming.method != "tools/call":
            return await self._plain.handle_request(request.scope, receive, send)
        key = (*sender, repr(incoming.id))
        with until_disconnect(request.receive) as mcp_request.cancelled:
            calls = self._in_flight.setdefault(key, [])
            calls.append(mcp_request.cancelled)
            try:
                await self._call(request, incoming, mcp_request, receive, send)
            finally:
                calls.remove(mcp_request.cancelled)
                if not calls:
                    del self._in_flight[key]

    async def _call(
        self, request: Request, incoming: Incoming, mcp_request: McpRequest, receive: Receive, send: Send
    ) -> None:
        tool = self._server.tools.get(incoming.name)
        if incoming.wants_progress or (tool and takes_context(tool)):
            return await self._streaming.handle_request(request.scope, receive, send)
        ordinary = incoming.readable and not self._server.has_middleware and tool and not tool.signature.is_native
        if ordinary and tool and (body := await quick.answer(self._server.sdk, tool, request, incoming, mcp_request)):
            return await Response(body, media_type="application/json")(request.scope, receive, send)
        return await self._plain.handle_request(request.scope, receive, send)


def _refusal(error: ToolError, incoming: Incoming) -> Response:
    headers = dict(PRIVATE)
    code = (
        PARSE_ERROR if error is incoming.problem else INTERNAL_ERROR if STATUS[error.code] >= 500 else INVALID_REQUEST
    )
    answer: dict[str, Any] = {"error": {"code": code, "message": str(error), "data": error.as_dict()}}
    if isinstance(error, Challenge):
        headers["www-authenticate"] = error.header
        if incoming.method == "tools/call":  # ChatGPT's in-chat sign-in reads the challenge from the result
            answer = {"result": failure(error, **{"mcp/www_authenticate": [error.header]})}
    body = json.dumps({"jsonrpc": "2.0", "id": incoming.id, **answer})
    return Response(body, STATUS[error.code], headers, "application/json")


def _preflight(request: Request) -> Response:
    methods = "POST, GET, DELETE, OPTIONS"
    headers = {
        "allow": methods,
        "access-control-allow-methods": methods,
        # Echoed, since `Mcp-Param-*` cannot be listed in advance. No cookie is ever allowed.
        "access-control-allow-headers": request.headers.get("access-control-request-headers", "content-type"),
        "access-control-max-age": "3600",
    }
    return Response(status_code=204, headers=headers)


def _with_cors(send: Send, origin: str) -> Send:
    extra = [
        (b"access-control-allow-origin", origin.encode("latin-1")),
        (b"access-control-expose-headers", _EXPOSED),
        (b"vary", b"Origin"),
    ]

    async def send_with_cors(message: Message) -> None:
        if message["type"] == "http.response.start":
            message = {**message, "headers": [*message.get("headers", []), *extra]}
        await send(message)

    return send_with_cors
