"""What the HTTP endpoint has learnt about a request, for the SDK's handlers."""

import asyncio
from dataclasses import dataclass
from typing import Any

from mcp.server.context import ServerRequestContext

from bothways.core.caller import LOCAL, User

RequestContext = ServerRequestContext[Any, Any]
KEY = "bothways.request"


@dataclass(slots=True)
class McpRequest:
    user: User
    base_url: str = ""
    address: str = ""
    cancelled: asyncio.Future[None] | None = None
    arguments: Any = None
    """Set when the SDK could not carry the call's arguments."""
    reached_pipeline: bool = False
    takes_encoded: bool = False
    """Whether the endpoint adds `structuredContent` itself, from `encoded`."""
    encoded: bytes | None = None


def mcp_request_of(ctx: RequestContext) -> McpRequest:
    """On stdio there is no request, and whoever started the process is the one local user."""
    return McpRequest(LOCAL) if ctx.request is None else ctx.request.scope[KEY]
