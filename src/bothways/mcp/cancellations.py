"""Matches a `notifications/cancelled` to its call. With no session, they are matched by who sent both."""

import asyncio
from typing import Any

from bothways.http.body import mark_cancelled
from bothways.mcp.request import McpRequest

_Key = tuple[Any, ...]


class CallsInFlight:
    def __init__(self) -> None:
        self._calls: dict[asyncio.Future[None], _Key] = {}

    def add(self, cancelled: asyncio.Future[None], request: McpRequest, headers: dict[str, str], id: Any) -> None:
        self._calls[cancelled] = _key(request, headers, id)

    def remove(self, cancelled: asyncio.Future[None]) -> None:
        del self._calls[cancelled]

    def cancel(self, request: McpRequest, headers: dict[str, str], id: Any) -> None:
        """In doubt, nothing is cancelled."""
        key = _key(request, headers, id)
        matches = [cancelled for cancelled, each in self._calls.items() if each == key]
        if len(matches) == 1:
            mark_cancelled(matches[0])


def _key(request: McpRequest, headers: dict[str, str], id: Any) -> _Key:
    return id, request.user.id, request.address, headers.get("authorization"), headers.get("user-agent")
