"""One shape for failures, and the headers that every page carries."""

from collections.abc import Sequence
from typing import Any

from pydantic_core import to_json
from starlette.responses import Response

from bothways.core.errors import ErrorCode, ToolError

STATUS: dict[ErrorCode, int] = {
    "invalid_input": 400,
    "unauthenticated": 401,
    "forbidden": 403,
    "not_found": 404,
    "conflict": 409,
    "rate_limited": 429,
    "internal": 500,
    "unavailable": 503,
    "timeout": 504,
}
PRIVATE = {"cache-control": "no-store", "x-content-type-options": "nosniff"}


def json_response(body: Any, status: int = 200) -> Response:
    return Response(to_json(body), status, PRIVATE, "application/json")


def error_response(error: ToolError, status: int | None = None) -> Response:
    return json_response({"error": error.as_dict()}, status or STATUS[error.code])


def page_headers(frame_ancestors: Sequence[str] = (), **sources: Sequence[str]) -> dict[str, str]:
    """A strict Content Security Policy. `script_src=[...]` adds to that directive, and so on."""
    directives = {"default_src": [], "script_src": [], "style_src": [], "img_src": ["data:"]}
    for name, extra in sources.items():
        directives[name] = [*directives.get(name, []), *extra]
    policy = [" ".join([name.replace("_", "-"), "'self'", *extra]) for name, extra in directives.items()]
    policy += ["object-src 'none'", "base-uri 'none'", f"frame-ancestors {' '.join(frame_ancestors) or _NONE}"]
    return {**PRIVATE, "content-security-policy": "; ".join(policy), "referrer-policy": "same-origin"}


_NONE = "'none'"
