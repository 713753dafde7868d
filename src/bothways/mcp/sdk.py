"""Every use of the MCP SDK's private or provisional API. Tests fail if an upgrade changes one."""

from typing import Any

from mcp.server import MCPServer, Server
from mcp.server._otel import OpenTelemetryMiddleware
from mcp_types.methods import validate_client_request
from pydantic import ValidationError

__all__ = ["OpenTelemetryMiddleware", "is_valid_call", "request_handler", "server_stamp"]


def request_handler(server: MCPServer, method: str) -> Any:
    """What an `MCPServer` would answer a method with: an entry with `params_type` and `handler`, or None."""
    return server._lowlevel_server.get_request_handler(method)


def is_valid_call(version: str, params: dict[str, Any]) -> bool:
    """Whether the SDK would take these as the params of a `tools/call`."""
    try:
        validate_client_request("tools/call", version, params)
    except ValidationError:
        return False
    return True


def server_stamp(server: Server[Any]) -> dict[str, Any]:
    """The `serverInfo` that each result carries from protocol 2026-07-28 on."""
    return server.server_info_stamp
