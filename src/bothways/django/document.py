"""One OpenAPI document for all the REST framework and Ninja routes in a project's URLconf."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from django.contrib.admindocs.views import simplify_regex
from django.urls import URLResolver, get_resolver
from pydantic_core import to_json

from bothways.core.errors import SetupError
from bothways.openapi.document import FUNCTION, METHODS, NOTE, VARIABLE, Json

NEEDS_CREDENTIALS = "takes no session, so DjangoLogin needs credentials="
_CONVERTED = re.compile(r"<(?:(\w+):)?(\w+)>")


@dataclass(frozen=True)
class UrlRoute:
    path: str
    converters: dict[str, str]
    view: Any
    name: str


def site_document() -> Json:
    routes = list(_walk(get_resolver().url_patterns))
    document: Json = {"openapi": "3.1.0", "paths": {}, "components": {}}
    parts = [_from_ninja(route) for route in routes if route.name == "api-root" and hasattr(route.view, "keywords")]
    if views := [route for route in routes if hasattr(route.view, "cls") and hasattr(route.view, "initkwargs")]:
        from bothways.django.rest_framework import describe_views

        parts.append(describe_views(views))
    if not parts:
        raise SetupError("The URLconf has no REST framework or Ninja routes. Pass spec=, or write tools by hand.")
    for number, part in enumerate(parts):
        # Each part keeps its own components, since two may use one name.
        own = json.loads(to_json(part, fallback=str).replace(b'"#/components/', b'"#/components/%d/' % number))
        document["components"][str(number)] = own.get("components", {})
        document["paths"] |= own["paths"]
    # Other views are listed with no operations, so that no path value can lead to one.
    document["paths"] = dict(sorted(({route.path: {} for route in routes} | document["paths"]).items()))
    return document


def _walk(patterns: Sequence[Any], prefix: str = "") -> Iterator[UrlRoute]:
    for each in patterns:
        pattern = prefix + str(each.pattern).removeprefix("^")
        if isinstance(each, URLResolver):
            yield from _walk(each.url_patterns, pattern)
        else:
            plain = re.sub(r"\\(\W)", r"\1", simplify_regex(pattern))
            converters = {name: kind for kind, name in _CONVERTED.findall(plain)}
            yield UrlRoute(_CONVERTED.sub(r"{\2}", plain), converters, each.callback, each.name or "")


def _from_ninja(root: UrlRoute) -> Json:
    api = root.view.keywords["api"]
    document: Json = api.get_openapi_schema(path_prefix=root.path)
    routers = [router for _, router in api._routers]
    operations = [each for router in routers for view in router.path_operations.values() for each in view.operations]
    functions = {api.get_openapi_operation_id(each): each.view_func.__name__ for each in operations}
    schemes = document["components"].get("securitySchemes", {})
    for item in document["paths"].values():
        for operation in (item[method] for method in METHODS if method in item):
            operation[FUNCTION] = functions.get(operation.get("operationId"))
            accepted = [schemes.get(name, {}) for each in operation.get("security", []) for name in each]
            if accepted and not any(each.get("in") == "cookie" for each in accepted):
                operation[NOTE] = NEEDS_CREDENTIALS
    return document


def same_route(first: str, second: str) -> bool:
    return VARIABLE.sub("{}", first) == VARIABLE.sub("{}", second)
