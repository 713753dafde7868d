"""The commonest request, a stateless `tools/call` that needs no stream, handed straight to the SDK's server.

The SDK's transport would build a session's streams and tasks for it, parse it again, and copy its data three
times. Its checks and its dispatch still run here. A request that any of them refuses goes through the
transport after all, so that every refusal is the SDK's own.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import anyio
from mcp import MCPError
from mcp.server import Server
from mcp.server.connection import Connection
from mcp.server.runner import ServerRunner
from mcp.server.streamable_http import check_accept_headers
from mcp.shared.exceptions import NoBackChannelError
from mcp.shared.inbound import (
    InboundLadderRejection,
    classify_inbound_request,
    find_duplicated_routing_header,
    validate_mcp_param_headers,
)
from mcp.shared.message import ServerMessageMetadata
from mcp.shared.transport_context import TransportContext
from mcp_types import JSONRPCRequest, RequestId
from mcp_types.version import HANDSHAKE_PROTOCOL_VERSIONS
from pydantic import ValidationError
from pydantic_core import to_json
from starlette.requests import Request

from bothways.core.tool import Tool
from bothways.mcp.message import Incoming
from bothways.mcp.request import McpRequest


@dataclass
class _Exchange:
    """One request and its one reply, with no channel for anything else."""

    request_id: RequestId
    message_metadata: ServerMessageMetadata
    transport: TransportContext
    can_send_request: bool = False

    @cached_property
    def cancel_requested(self) -> anyio.Event:
        return anyio.Event()

    async def send_raw_request(self, method: str, params: Any, opts: Any = None) -> dict[str, Any]:
        raise NoBackChannelError(method)

    async def notify(self, method: str, params: Any, opts: Any = None) -> None:
        pass

    async def progress(self, progress: float, total: float | None = None, message: str | None = None) -> None:
        pass


async def answer(
    server: Server[Any], tool: Tool, request: Request, incoming: Incoming, mcp_request: McpRequest
) -> bytes | None:
    """The JSON-RPC reply. None if the request is for the transport, in which case the tool has not run."""
    try:
        message = JSONRPCRequest.model_validate(incoming.message)
        connection = _connection(tool, request, incoming)
        if connection is None:
            return None
        transport = TransportContext(kind="streamable-http", can_send_request=False, headers=request.headers)
        exchange = _Exchange(message.id, ServerMessageMetadata(request_context=request), transport)
        mcp_request.takes_encoded = True
        result = await ServerRunner(server, connection, {}).on_request(exchange, message.method, message.params)
    except (MCPError, ValidationError):
        if mcp_request.reached_pipeline:
            raise
        mcp_request.takes_encoded = False
        return None
    data = b',"structuredContent":%b' % mcp_request.encoded if mcp_request.encoded else b""
    return b'{"jsonrpc":"2.0","id":%b,"result":%b%b}}' % (to_json(message.id), to_json(result)[:-1], data)


def _connection(tool: Tool, request: Request, incoming: Incoming) -> Connection | None:
    headers = request.headers
    is_json = headers.get("content-type", "").partition(";")[0] == "application/json"
    if not (is_json and check_accept_headers(request)[0]) or find_duplicated_routing_header(headers.items()):
        return None
    if (version := headers.get("mcp-protocol-version")) in HANDSHAKE_PROTOCOL_VERSIONS:
        return Connection.from_envelope(version, None, None)
    route = classify_inbound_request(incoming.message, headers=headers) if version else None
    arguments = incoming.params.get("arguments") or {}
    if route is None or isinstance(route, InboundLadderRejection) or not isinstance(arguments, dict):
        return None
    mirrored = arguments or any(name.startswith(b"mcp-param-") for name, _ in headers.raw)
    if mirrored and validate_mcp_param_headers(tool.input_schema, arguments, headers):
        return None
    return Connection.from_envelope(route.protocol_version, route.client_info, route.client_capabilities)
