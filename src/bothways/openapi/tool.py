"""One route as a tool."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from bothways.core.caller import Caller
from bothways.core.errors import SetupError, ToolError
from bothways.core.reply import Reply
from bothways.openapi.catalog import CatalogEntry
from bothways.openapi.document import Document, Json, UnsupportedRoute
from bothways.openapi.failures import raise_for_failure
from bothways.openapi.replies import ReplyReader
from bothways.openapi.requests import RequestBuilder
from bothways.openapi.transport import MAX_READ_BYTES, InProcess, OverHttp

MAX_REPLY_BYTES = 80_000
_HINTS: dict[str, dict[str, bool]] = {
    "GET": {"read_only": True},
    "PUT": {"idempotent": True},
    "DELETE": {"destructive": True, "idempotent": True},
}


class RouteTool:
    """Raises `UnsupportedRoute` if the route cannot be one. `options` is what `add_tool` takes."""

    def __init__(self, document: Document, entry: CatalogEntry, overrides: Mapping[str, Any]) -> None:
        self.document = document
        self.operation = operation = entry.operation
        overrides = dict(overrides)
        query, hidden = overrides.pop("query", {}), overrides.pop("hidden", {})
        if not isinstance(query, Mapping):
            raise SetupError(f'{operation}: `query` maps names to descriptions, as in {{"q": "Words to look for."}}.')
        if not isinstance(hidden, Mapping):
            hidden = dict.fromkeys([hidden] if isinstance(hidden, str) else hidden)
        try:
            self._requests = RequestBuilder(document, operation, query, hidden)
            self._replies = ReplyReader(document, operation, self._requests.query_names)
        except (AttributeError, TypeError, RecursionError) as error:
            raise UnsupportedRoute(f"its part of the document is not valid OpenAPI ({error})") from None
        hints = dict(_HINTS.get(operation.method, {}))
        # An override wins over the hint that it contradicts.
        if overrides.get("read_only") or overrides.get("additive"):
            hints.pop("destructive", None)
        if any(overrides.get(each) for each in ("destructive", "additive")):
            hints.pop("read_only", None)
        self.options: Json = {
            "name": entry.name,
            "description": entry.description,
            "input_schema": self._requests.schema,
            "output_schema": self._replies.schema,
            **hints,
            **overrides,
        }

    async def call(self, site: InProcess | OverHttp, limit: int, arguments: Json, caller: Caller) -> Reply[Json]:
        request = self._requests.build(arguments, caller)
        credentials = await caller._site_headers()
        request = replace(request, headers=credentials | request.headers)
        response = await site.send(request, caller)
        try:
            raise_for_failure(request, response)
        except ToolError as error:
            if caller.signed_in and not credentials and error.code == "unauthenticated":
                message = "The site was sent no credentials for this user. Its SiteLogin needs `credentials=`."
                raise ToolError("unauthenticated", message) from None
            raise
        # The limit spares a model's context. A view has none to spare, and needs all of its data.
        return self._replies.read(response, limit if caller.surface in ("mcp", "site_tool") else MAX_READ_BYTES)
