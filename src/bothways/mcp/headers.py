"""Reads a request's headers leniently, where a client's habit can mean only one thing."""

from dataclasses import dataclass
from functools import lru_cache

from starlette.types import Scope

_BOTH = "application/json, text/event-stream"


@dataclass(slots=True)
class McpHeaders:
    values: dict[str, str]
    """A repeated header's values are joined, as HTTP has it."""
    takes_stream: bool

    def for_sdk(self, scope: Scope) -> Scope:
        """The request with the headers that the SDK insists on. We choose between JSON and a stream ourselves."""
        values = self.values | {"accept": _BOTH} if scope["method"] == "POST" else self.values
        return {**scope, "headers": [(name.encode("latin-1"), each.encode("latin-1")) for name, each in values.items()]}


def read_headers(scope: Scope) -> McpHeaders:
    sent = scope["headers"]
    values = {name.decode("latin-1"): value.decode("latin-1") for name, value in sent}
    if len(values) < len(sent):
        for name in values:
            key = name.encode("latin-1")
            values[name] = ", ".join(dict.fromkeys(value.decode("latin-1") for each, value in sent if each == key))
    if "," in (version := values.get("mcp-protocol-version", "")):  # set by both the client's library and its caller
        values["mcp-protocol-version"] = ", ".join(dict.fromkeys(each.strip() for each in version.split(",")))
    if (kind := values.get("content-type")) != "application/json" and _is_json(kind):
        values["content-type"] = "application/json"
    return McpHeaders(values, _takes_stream(values.get("accept", "")))


def _is_json(content_type: str | None) -> bool:
    """A browser's form cannot leave the type out, and any other request from a page carries its Origin."""
    return not content_type or content_type.replace(",", ";").partition(";")[0].strip().lower() == "application/json"


@lru_cache(maxsize=64)
def _takes_stream(accept: str) -> bool:
    return any(each in accept.lower() for each in ("text/event-stream", "text/*", "*/*"))
