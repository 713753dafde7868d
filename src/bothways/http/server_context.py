"""What the server gives a site with each request, for the requests that route tools make in its place."""

from collections.abc import Mapping
from contextvars import ContextVar
from typing import Any, NamedTuple


class ServerContext(NamedTuple):
    state: Mapping[str, Any]
    """What the site's lifespan yielded."""
    root_path: str = ""


server_context = ContextVar("server_context", default=ServerContext({}))  # noqa: B039  # it is never changed
