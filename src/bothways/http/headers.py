"""A request whose headers are indexed once. Starlette searches them, and raises, for each one that is absent."""

from typing import Any

from starlette.datastructures import Headers
from starlette.requests import HTTPConnection, Request
from starlette.types import Receive, Scope

_KEY = "bothways.headers"


class IndexedHeaders(Headers):
    def __init__(self, scope: Scope) -> None:
        super().__init__(scope=scope)
        self.first = {name.decode("latin-1"): value.decode("latin-1") for name, value in reversed(scope["headers"])}
        """Each header's first value, by its name in lower case."""

    def get(self, key: str, default: Any = None) -> Any:
        return self.first.get(key.lower(), default)


class IndexedConnection(HTTPConnection):
    """Made once by the router. The endpoints' `IndexedRequest`s share its index."""

    headers: IndexedHeaders = None  # type: ignore[assignment]  # an attribute in place of Starlette's property

    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        self.headers = scope[_KEY] = IndexedHeaders(scope)


class IndexedRequest(Request):
    headers: IndexedHeaders = None  # type: ignore[assignment]

    def __init__(self, scope: Scope, receive: Receive) -> None:
        super().__init__(scope, receive)
        self.headers = scope[_KEY]
