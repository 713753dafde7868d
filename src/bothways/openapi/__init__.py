"""Tools from a site's own routes, as its OpenAPI document describes them."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from bothways.core.errors import SetupError
from bothways.core.log import logger
from bothways.http.wsgi import as_asgi
from bothways.openapi.catalog import CatalogEntry, catalog, select
from bothways.openapi.document import Document, Spec, UnsupportedRoute, load_document
from bothways.openapi.tool import MAX_REPLY_BYTES, RouteTool
from bothways.openapi.transport import InProcess, OverHttp
from bothways.toolset import Toolset

__all__ = ["route_tools"]

_CONSENT = {"read": "See your data", "write": "Add, change and delete your data"}


def route_tools(
    site: Callable[..., Any] | str,
    *,
    include: Sequence[str],
    exclude: Sequence[str] = (),
    spec: Spec | None = None,
    overrides: Mapping[str, Mapping[str, Any]] | None = None,
    max_reply_bytes: int = MAX_REPLY_BYTES,
) -> Toolset:
    """A tool for each included route. A call is a real request to the site, as the caller.

    Args:
        site: An ASGI or WSGI application, or a URL.
        include: Patterns: a tool's name, or `METHOD /path`, with `*` for anything.
        exclude: Patterns for what to leave out of those.
        spec: The OpenAPI document as a dict, file or URL. By default, `site.openapi()`.
        overrides: Options for the tools that each pattern matches: those of `@app.tool`, `hidden` and `query`.
        max_reply_bytes: A longer reply is cut before a model sees it.
    """
    transport = OverHttp(site) if isinstance(site, str) else InProcess(as_asgi(site))
    tools = _choose(load_document(site, spec), _listed(include), _listed(exclude), overrides or {})
    for tool in tools:
        if not tool.options.get("anonymous"):
            tool.options.setdefault("scopes", ["read" if tool.options.get("read_only") else "write"])
    used = {scope for tool in tools for scope in _listed(tool.options.get("scopes", ()))}
    toolset = Toolset(scopes={scope: text for scope, text in _CONSENT.items() if scope in used})
    for tool in tools:
        toolset.add_tool(handler=partial(tool.call, transport, max_reply_bytes), **tool.options)
    return toolset


def _choose(
    document: Document, include: list[str], exclude: list[str], overrides: Mapping[str, Mapping[str, Any]]
) -> list[RouteTool]:
    entries = catalog(document)
    excluded = {each.name for pattern in exclude for each in select(entries, pattern, "exclude")}
    matches = {pattern: select(entries, pattern, "include") for pattern in include}
    chosen = {each.name: each for found in matches.values() for each in found if each.name not in excluded}
    if not chosen:
        raise SetupError('No route is included. Name some, as in include=["GET /api/*"].')
    options = _options_by_name(entries, overrides)
    tools, problems = {}, {}
    for name, entry in chosen.items():
        try:
            tools[name] = RouteTool(document, entry, options.get(name, {}))
        except UnsupportedRoute as problem:
            problems[name] = f"{entry.operation} cannot be a tool: {problem}."
    for pattern, found in matches.items():
        if all(each.name in problems for each in found):
            raise SetupError(f"include: {pattern!r} gives no tool. {problems[found[0].name]}")
    for message in problems.values():
        logger.warning("%s Exclude it to end this notice.", message)
    return list(tools.values())


def _options_by_name(
    entries: Sequence[CatalogEntry], overrides: Mapping[str, Mapping[str, Any]]
) -> dict[str, dict[str, Any]]:
    """Where several patterns match a route, the later one wins."""
    options: dict[str, dict[str, Any]] = {}
    for pattern, given in overrides.items():
        if not isinstance(given, Mapping):
            raise SetupError(f'overrides: {pattern!r} needs a dict of options, such as {{"name": "list_orders"}}.')
        for entry in select(entries, pattern, "overrides"):
            options.setdefault(entry.name, {}).update(given)
    return options


def _listed(patterns: Sequence[str]) -> list[str]:
    return [patterns] if isinstance(patterns, str) else list(patterns)
