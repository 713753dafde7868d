"""Describes REST framework's views: with drf-spectacular if the site uses it, and else from their serializers.

REST framework's own generator is deprecated, needs further packages, and takes every extra action for a `create`.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from django.contrib.auth.models import AnonymousUser
from django.http import HttpRequest
from rest_framework import serializers
from rest_framework.authentication import SessionAuthentication
from rest_framework.request import Request
from rest_framework.routers import APIRootView
from rest_framework.schemas.generators import EndpointEnumerator
from rest_framework.schemas.openapi import AutoSchema
from rest_framework.settings import api_settings

from bothways.django.document import NEEDS_CREDENTIALS, UrlRoute, same_route
from bothways.openapi.document import FUNCTION, METHODS, NOTE, Json

_ACTIONS = {"get": "retrieve", "post": "create", "put": "update", "patch": "partial_update", "delete": "destroy"}
_SUMMARIES = {
    "list": "List {} records.",
    "retrieve": "Read one {}.",
    "create": "Create one {}.",
    "update": "Replace one {}.",
    "partial_update": "Change the given fields of one {}, and keep the rest.",
    "destroy": "Delete one {}.",
}
_UNTYPED = (
    serializers.Field,
    serializers.JSONField,
    serializers.ModelField,
    serializers.ReadOnlyField,
    serializers.RelatedField,
    serializers.SerializerMethodField,
)
_CONVERTERS: dict[str, Json] = {"int": {"type": "integer"}, "uuid": {"type": "string", "format": "uuid"}}
_FREE_FORM = {"type": "object", "description": "What the site expects, if anything. It does not say."}


def describe_views(routes: Sequence[UrlRoute]) -> Json:
    finder = EndpointEnumerator([])
    routes = [each for each in routes if each.view.cls is not APIRootView and "format" not in each.converters]
    if api_settings.DEFAULT_SCHEMA_CLASS.__module__.startswith("drf_spectacular"):
        return _from_spectacular(routes)
    paths: Json = {}
    for route in routes:
        if finder.should_include_endpoint(route.path, route.view):
            path = route.path if "id" in route.converters else route.path.replace("{pk}", "{id}")
            for method in map(str.lower, finder.get_allowed_methods(route.view)):
                if method in METHODS:
                    paths.setdefault(path, {}).setdefault(method, _ViewMethod(route, path, method).describe())
    return {"paths": paths}


def _from_spectacular(routes: Sequence[UrlRoute]) -> Json:
    from drf_spectacular.settings import spectacular_settings

    document: Json = spectacular_settings.DEFAULT_GENERATOR_CLASS().get_schema(request=None, public=True)
    paths: Json = {}
    for path, item in document["paths"].items():
        # Its settings may have trimmed a prefix off the paths.
        depth = path.count("/")
        splits = [(route, "/".join(route.path.split("/")[:-depth])) for route in routes]
        for route, prefix in sorted(splits, key=lambda split: len(split[1])):
            if same_route(route.path, prefix + path):
                paths[prefix + path] = {key: each | _note(route.view.cls) for key, each in item.items()}
                break
    return document | {"paths": paths}


def _note(view: Any) -> Json:
    classes = view.authentication_classes
    takes_sessions = any(isinstance(each, type) and issubclass(each, SessionAuthentication) for each in classes)
    return {} if takes_sessions or not classes else {NOTE: NEEDS_CREDENTIALS}


class _Fields(AutoSchema):  # type: ignore[misc]  # it has no types
    def map_field(self, field: Any) -> Json:
        # It calls each field that it does not know a string, even a subclass of a boolean or a dict.
        base = next(each for each in type(field).__mro__ if each.__module__.startswith("rest_framework."))
        if base in _UNTYPED:
            return {}
        if isinstance(field, serializers.BooleanField | serializers.DictField):
            return {"type": "boolean" if isinstance(field, serializers.BooleanField) else "object"}
        found: Json = super().map_field(field)
        if isinstance(field, serializers.ChoiceField) and field.allow_blank and "enum" in found:
            found["enum"] = [*found["enum"], ""]
        if isinstance(field, serializers.PrimaryKeyRelatedField | serializers.SlugRelatedField):
            return found if found.get("type") != "string" else {"type": ["string", "integer"]}
        return found


class _ViewMethod:
    def __init__(self, route: UrlRoute, path: str, method: str) -> None:
        self._route, self._path, self._method = route, path, method
        self._view = view = route.view.cls(**route.view.initkwargs)
        actions = getattr(route.view, "actions", None)
        view.args, view.kwargs, view.format_kwarg, view.action_map = (), {}, None, actions
        plain = HttpRequest()
        plain.method = method.upper()
        view.request = Request(plain)
        view.request.user = AnonymousUser()
        if actions:
            self._action = view.action = actions[method]
        elif method == "get" and hasattr(view, "list"):
            self._action = "list"
        else:
            self._action = _ACTIONS[method] if hasattr(view, _ACTIONS[method]) else method
        self._handler = getattr(view, actions[method] if actions else method)
        self._is_standard = self._action in ("list", *_ACTIONS.values())

    def describe(self) -> Json:
        fields = self._fields()
        operation = {
            FUNCTION: self._name(),
            "summary": self._summary(),
            "description": self._description(),
            "parameters": [*self._path_parameters(), *self._list_parameters()],
            "responses": {"200": {"content": {"application/json": {"schema": self._reply(fields)}}}},
            **_note(self._view),
        }
        if self._method in ("post", "put", "patch"):
            body: Json = {**fields, "required": []} if fields and self._method == "patch" else fields or _FREE_FORM
            media_types = [each.media_type for each in self._view.parser_classes]
            operation["requestBody"] = {"content": {each: {"schema": body} for each in media_types}}
        return operation

    def _name(self) -> str:
        """As drf-spectacular names them, such as `bookmark_list`, so that a view's tools sort together."""
        view = self._view
        subject = getattr(view, "basename", None) or re.sub("(API)?View(Set)?$", "", type(view).__name__)
        return f"{subject} {self._action}".replace("-", " ")

    def _summary(self) -> str:
        """A viewset's actions share its docstring, if it has one, so this tells them apart."""
        subject = getattr(self._view, "basename", None)
        return _SUMMARIES.get(self._action, "").format(re.sub("[-_]", " ", subject)) if subject else ""

    def _description(self) -> str:
        # What a view inherits from REST framework describes the base class, not this route.
        owners = (self._handler, type(self._view))
        texts = (each.__doc__ for each in owners if not each.__module__.startswith("rest_framework"))
        return re.sub(r"\n[ \t]+", "\n", next(filter(None, texts), "")).strip()

    def _fields(self) -> Json:
        """The schema of the view's serializer. An extra action has one only if it chooses one of its own."""
        view = self._view
        with suppress(Exception):  # the site's own code, which may need a real request
            chosen = view.get_serializer_class() if hasattr(view, "get_serializer_class") else view.serializer_class
            is_inherited = (
                chosen is type(view).serializer_class and "serializer_class" not in self._route.view.initkwargs
            )
            if self._is_standard or not (view.action_map and is_inherited):
                serializer = chosen(context={"request": view.request, "view": view, "format": None})
                return dict(_Fields().map_serializer(serializer))
        return {}

    def _reply(self, fields: Json) -> Json:
        if self._method == "delete" or not self._is_standard:
            return {}
        if self._action != "list":
            return fields
        paginator, listed = getattr(self._view, "paginator", None), {"type": "array", "items": fields}
        return dict(paginator.get_paginated_response_schema(listed)) if self._paginates() and paginator else listed

    def _paginates(self) -> bool:
        paginator = getattr(self._view, "paginator", None)
        return any(getattr(paginator, each, None) for each in ("page_size", "default_limit"))

    def _path_parameters(self) -> list[Json]:
        untyped = {"type": ["string", "integer"]}
        return [
            {
                "in": "path",
                "name": name if f"{{{name}}}" in self._path else "id",
                "schema": _CONVERTERS.get(kind, untyped),
            }
            for name, kind in self._route.converters.items()
        ]

    def _list_parameters(self) -> list[Json]:
        view, found = self._view, []
        is_extra_list = self._method == "get" and not self._is_standard and getattr(view, "detail", None) is False
        if self._action == "list" or (is_extra_list and {"list", "paginate_queryset"} & self._names_used()):
            for source in (
                *getattr(view, "filter_backends", ()),
                *([view.pagination_class] if self._paginates() else []),
            ):
                with suppress(Exception):  # filters are the site's own code too
                    found += _query_parameters(source(), view)
        return found

    def _names_used(self) -> set[str]:
        return set(getattr(getattr(self._handler, "__code__", None), "co_names", ()))


def _query_parameters(source: Any, view: Any) -> list[Json]:
    if not hasattr(source, "get_filterset_class"):
        return list(source.get_schema_operation_parameters(view))
    # django-filter no longer describes itself.
    queryset = view.queryset if view.queryset is not None else view.get_serializer_class().Meta.model.objects.none()
    filters = source.get_filterset_class(view, queryset).base_filters
    return [{"in": "query", "name": name, "schema": {"type": ["string", "number", "boolean"]}} for name in filters]
