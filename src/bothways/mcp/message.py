"""A look at a JSON-RPC message before the SDK has it, since a 401 or 403 must be decided first."""

import json
from typing import Any

from pydantic_core import from_json

from bothways.core.errors import ToolError
from bothways.http.body import parse_json


class Incoming:
    def __init__(self, body: bytes | None) -> None:
        self.problem: ToolError | None = None
        self._body = body or b""
        self.readable = True
        self.message = _object(None if body is None else self._parse(body))
        self.params = _object(self.message.get("params"))
        self.method = _text(self.message.get("method"))
        self.name = _text(self.params.get("name"))
        self.id = found if isinstance(found := self.message.get("id"), str | int) else None

    @property
    def wants_progress(self) -> bool:
        return "progressToken" in _object(self.params.get("_meta"))

    def for_sdk(self) -> tuple[bytes, Any]:
        """The body, and apart from it any arguments that the SDK would answer with a bare "Parse error".

        The pipeline refuses those as it does on every surface, with the field named.
        """
        if self.readable or self.method != "tools/call":
            return self._body, None
        emptied = {**self.message, "params": {**self.params, "arguments": {}}}
        return json.dumps(emptied).encode(), self.params.get("arguments")

    def _parse(self, body: bytes) -> Any:
        try:
            return from_json(body)  # the SDK's own parser, so that both read the same message
        except ValueError:
            self.readable = False
        try:
            return parse_json(body)
        except ToolError as error:
            self.problem = error


def _object(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _text(value: Any) -> str:
    return value if isinstance(value, str) else ""
