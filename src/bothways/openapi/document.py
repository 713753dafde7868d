"""Reads an OpenAPI 3.0 or 3.1 document into its operations."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar
from urllib.parse import unquote, urlsplit

import httpx2
import yaml
from pydantic_core import to_jsonable_python

from bothways.core.errors import SetupError

Json = dict[str, Any]
Spec = Mapping[str, Any] | str | Path
METHODS = ("get", "post", "put", "patch", "delete")
VARIABLE = re.compile(r"\{([^{}]+)\}")
FUNCTION = "x-bothways-function"
"""The name of an operation's function, where we know the framework. It makes a better name than the `operationId`."""
NOTE = "x-bothways-note"
"""What `bothways routes` should say beside an operation."""


class UnsupportedRoute(Exception):
    """Why a route cannot be a tool, as the end of a sentence."""


@dataclass(frozen=True)
class Operation:
    method: str
    path: str
    """With `{variables}`, and with the document's base path."""
    details: Json
    path_item: Json

    def __str__(self) -> str:
        return f"{self.method} {self.path}"


class Document:
    def __init__(self, content: Mapping[str, Any], base_path: str | None = None) -> None:
        """`base_path` goes before each path. By default, it is the path of the document's first server."""
        if "swagger" in content:
            raise SetupError("This is a Swagger 2 document. Convert it to OpenAPI 3, as with `npx swagger2openapi`.")
        if not str(content.get("openapi")).startswith("3.") or not isinstance(content.get("paths"), Mapping):
            raise SetupError("This is no OpenAPI 3 document: it needs `openapi` and `paths` at its top.")
        # Frameworks leave integer keys, decimals and lazily translated text in theirs.
        self._content: Json = to_jsonable_python(dict(content), fallback=str, inf_nan_mode="null")
        base = (self._server_path() if base_path is None else base_path).rstrip("/")
        self.paths: Json = {base + path: item for path, item in self._content["paths"].items() if path[:1] == "/"}

    def operations(self) -> Iterator[Operation]:
        for path, item in self.paths.items():
            try:
                item = self.resolve(item)
            except UnsupportedRoute as problem:
                raise SetupError(f"The path {path} cannot be read: {problem}.") from None
            for method in METHODS:
                if isinstance(item.get(method), dict):
                    yield Operation(method.upper(), path, item[method], item)

    def parameters(self, operation: Operation) -> list[Json]:
        """An operation's own parameters replace its path's."""
        listed = [*(operation.path_item.get("parameters") or []), *(operation.details.get("parameters") or [])]
        return list({(each.get("in"), each.get("name")): each for each in map(self.resolve, listed)}.values())

    def resolve(self, node: Any) -> Json:
        """Follow a node's `$ref`, keeping what stands beside it."""
        followed = set()
        while isinstance(node, dict) and isinstance(reference := node.get("$ref"), str):
            if reference in followed:
                raise UnsupportedRoute(f"{reference} refers only to itself")
            followed.add(reference)
            node = self.lookup(reference) | {key: value for key, value in node.items() if key != "$ref"}
        return node if isinstance(node, dict) else {}

    def lookup(self, reference: str) -> Json:
        if not reference.startswith("#/"):
            raise UnsupportedRoute(f"it refers to {reference} in another file. Bundle the document into one")
        node: Any = self._content
        try:
            for step in unquote(reference).split("/")[1:]:
                node = node[int(step) if isinstance(node, list) else step.replace("~1", "/").replace("~0", "~")]
        except (LookupError, ValueError, TypeError):
            raise UnsupportedRoute(f"it refers to {reference}, which the document lacks") from None
        return node if isinstance(node, dict) else {}

    def _server_path(self) -> str:
        server = (self._content.get("servers") or [{}])[0]
        defaults = {name: each.get("default", "") for name, each in (server.get("variables") or {}).items()}
        path = urlsplit(VARIABLE.sub(lambda found: str(defaults.get(found[1], "")), server.get("url", ""))).path
        return path if path.startswith("/") else ""


def load_document(site: Any, spec: Spec | None) -> Document:
    """The document that `spec` names, or else the site's own."""
    base_path = (urlsplit(site).path.rstrip("/") or None) if isinstance(site, str) else None
    if spec is not None:
        return Document(spec if isinstance(spec, Mapping) else _read(spec), base_path)
    if not callable(getattr(site, "openapi", None)):
        raise SetupError("This site has no .openapi(). Pass spec= with its OpenAPI document: a dict, a file or a URL.")
    return Document(_from_fastapi(site), "")


def _from_fastapi(site: Any) -> Json:
    """The site's document with its functions' names, and with the paths that it hides as paths with no operations."""
    cached = getattr(site, "openapi_schema", None)
    content: Json = to_jsonable_python(site.openapi(), fallback=str)
    if hasattr(site, "openapi_schema"):
        site.openapi_schema = cached  # or its /docs would lack the routes that it adds later
    if not hasattr(site, "routes"):
        return content
    from fastapi import routing

    for route in getattr(routing, "iter_route_contexts", iter)(site.routes):
        if path := getattr(route, "path_format", None):
            item = content.setdefault("paths", {}).setdefault(path, {})
            for method in getattr(route, "methods", None) or ():
                if method.lower() in item and not getattr(route, "operation_id", None):
                    item[method.lower()].setdefault(FUNCTION, route.name)
    return content


class _Yaml12Loader(yaml.SafeLoader):
    """OpenAPI asks for YAML 1.2, where `no`, `on`, `=` and `2025-01-31` are text."""

    yaml_implicit_resolvers: ClassVar[dict[Any, Any]] = {  # type: ignore[misc]  # the stubs make it an instance's
        first: [
            (tag, pattern)
            for tag, pattern in resolvers
            if not tag.endswith((":timestamp", ":value")) and not (tag.endswith(":bool") and first in "yYnNoO")
        ]
        for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }


def _read(source: str | Path) -> Json:
    try:
        if str(source).startswith(("http://", "https://")):
            data = httpx2.get(str(source), follow_redirects=True, timeout=30).raise_for_status().content
        else:
            data = Path(source).read_bytes()
    except (OSError, httpx2.HTTPError) as error:
        raise SetupError(f"Cannot read the OpenAPI document {source}: {str(error).partition(chr(10))[0]}") from None
    try:
        content = json.loads(data)
    except ValueError:
        try:
            content = yaml.load(data, _Yaml12Loader)
        except yaml.YAMLError as error:
            raise SetupError(f"{source} is no valid JSON or YAML: {' '.join(str(error).split())}") from None
    if not isinstance(content, dict):
        raise SetupError(f"{source} is no OpenAPI document. Name the JSON or YAML itself, not a page that shows it.")
    return content
