"""The second origin that widgets run on, under the CSP that each one declares."""

import re
from pathlib import Path

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic.alias_generators import to_camel
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.routing import Route

PAGE = Path(__file__).parent.parent / "static" / "sandbox.html"
# Keywords, bare wildcards and separators would let a declaration rewrite the policy.
SOURCE = re.compile(r"((https?|wss?)://)?((\*\.)?[\w-]+(\.[\w-]+)*)(:(\d+|\*))?(/[\w./%~@-]*)?", re.ASCII)


class DeclaredCsp(BaseModel):
    """A widget resource's `_meta.ui.csp`."""

    model_config = ConfigDict(alias_generator=to_camel)

    connect_domains: list[str] = []
    resource_domains: list[str] = []
    frame_domains: list[str] = []
    base_uri_domains: list[str] = []


def policy(declared: DeclaredCsp, host_origin: str) -> str:
    """The policy of the MCP Apps specification: inline code, and nothing outside that was not declared."""
    resources = _sources(declared.resource_domains)
    directives = {
        "default-src": [],
        "script-src": ["'unsafe-inline'", *resources],
        "style-src": ["'unsafe-inline'", *resources],
        "img-src": ["data:", *resources],
        "font-src": ["data:", *resources],
        "media-src": ["data:", *resources],
        "connect-src": _sources(declared.connect_domains),
        "frame-src": _sources(declared.frame_domains),
        "base-uri": _sources(declared.base_uri_domains),
        "frame-ancestors": [host_origin, "'self'"],
    }
    return "; ".join(" ".join([name, *(sources or ["'none'"])]) for name, sources in directives.items())


def _sources(domains: list[str]) -> list[str]:
    return [domain for domain in domains if SOURCE.fullmatch(domain)]


def sandbox_app(host_origin: str) -> Starlette:
    page = PAGE.read_bytes()

    async def sandbox(request: Request) -> Response:
        try:
            declared = DeclaredCsp.model_validate_json(request.query_params.get("csp", "{}"))
        except ValidationError:
            return PlainTextResponse("The widget's _meta.ui.csp must hold lists of origins.", 400)
        return HTMLResponse(page, headers={"Content-Security-Policy": policy(declared, host_origin)})

    return Starlette(routes=[Route("/sandbox", sandbox)])
