"""One shape for failures, and the headers that every page carries."""

import base64
import hashlib
from collections.abc import Sequence
from html import escape
from typing import Any

from pydantic_core import to_json
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response

from bothways.core.errors import ErrorCode, ToolError
from bothways.http.paths import path_and_query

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
TURBO_RELOAD = '<meta name="turbo-visit-control" content="reload">'
"""Makes Turbo load a page as a document of its own.

A login form that is sent by a script swaps the next page into the site's document. There our page has the site's
styles and none of its own headers, and the consent form's redirect to a client is a fetch that CORS refuses.
"""


def as_refusal(error: BaseException) -> ToolError | None:
    """What a 4xx `HTTPException` stands for. A FastAPI site's dependencies refuse a caller with one."""
    if not isinstance(error, HTTPException) or not 400 <= error.status_code < 500:
        return None
    code = next((code for code, status in STATUS.items() if status == error.status_code), "invalid_input")
    return ToolError(code, str(error.detail))


def json_response(body: Any, status: int = 200) -> Response:
    return Response(to_json(body), status, PRIVATE, "application/json")


def error_response(error: ToolError, status: int | None = None) -> Response:
    return json_response({"error": error.as_dict()}, status or STATUS[error.code])


def csp_hash(code: str) -> str:
    """The source that allows exactly this inline script or style."""
    return f"'sha256-{base64.b64encode(hashlib.sha256(code.encode()).digest()).decode()}'"


def page_headers(frame_ancestors: Sequence[str] = (), **sources: Sequence[str]) -> dict[str, str]:
    """A strict Content Security Policy. `script_src=[...]` adds to that directive, and so on."""
    directives = {"default_src": [], "script_src": [], "style_src": [], "img_src": ["data:"]}
    for name, extra in sources.items():
        directives[name] = list(dict.fromkeys([*directives.get(name, []), *extra]))
    policy = [" ".join([name.replace("_", "-"), "'self'", *extra]) for name, extra in directives.items()]
    policy += [
        "object-src 'none'",
        "base-uri 'none'",
        " ".join(["frame-ancestors", *(frame_ancestors or ["'none'"])]),
    ]
    return {**PRIVATE, "content-security-policy": "; ".join(policy), "referrer-policy": "same-origin"}


def htmx_reload(request: Request) -> dict[str, str]:
    """The header that does for htmx what `TURBO_RELOAD` does for Turbo."""
    is_swap = request.method == "GET" and "hx-request" in request.headers
    return {"hx-redirect": path_and_query(request)} if is_swap else {}


def notice_page(title: str, body: str, status: int = 200, *, head: str = "", base: str = "") -> Response:
    """A plain page. `title` is text; `body` and `head` are HTML. `base` is the path that the app is under."""
    html = (
        '<!doctype html><html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f'<title>{escape(title)}</title><link rel="icon" href="data:,">'
        f'<link rel="stylesheet" href="{base}/bothways/theme.css">{head}</head>'
        f'<body><main class="narrow"><h1>{escape(title)}</h1>{body}</main></body></html>'
    )
    return HTMLResponse(html, status, page_headers())
