"""A route's path, query and body fields as one flat set of arguments, and those arguments as a request."""

import json
import re
import secrets
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal
from urllib.parse import quote, urlencode

from bothways.core.errors import SetupError, ToolError
from bothways.openapi.document import Document, Json, Operation, UnsupportedRoute
from bothways.openapi.paths import PathTemplate
from bothways.openapi.schemas import flatten, input_schema, is_file, required_names

FORM, MULTIPART = "application/x-www-form-urlencoded", "multipart/form-data"
_SEPARATORS = {"spaceDelimited": " ", "pipeDelimited": "|"}


@dataclass(frozen=True)
class SiteRequest:
    method: str
    path: str
    """Percent-encoded."""
    query: str
    headers: dict[str, str]
    body: bytes


@dataclass(frozen=True)
class _Argument:
    place: Literal["path", "query", "body", "whole body", "nulls"]
    key: str
    """What the site calls it."""
    schema: Json
    required: bool
    nullable: bool = False
    style: Json = field(default_factory=dict)


def is_json(media_type: str) -> bool:
    return bool(re.fullmatch(r"[\w.-]+/([\w.+-]+\+)?json|\*/\*", media_type.partition(";")[0].strip().lower()))


class RequestBuilder:
    """`query` adds parameters that the document lacks, and `hidden` takes arguments away from the model."""

    def __init__(
        self, document: Document, operation: Operation, query: Mapping[str, str | Json], hidden: Mapping[str, Any]
    ) -> None:
        self._document = document
        self._operation = operation
        self._path = PathTemplate(document, operation.path)
        self._media_type = ""
        self._always_has_body = False
        self._arguments: dict[str, _Argument] = {}
        for argument in (*self._parameters(query), *self._body()):
            self._add(argument)
        self._check_hidden(hidden)
        self._fixed = {name: value for name, value in hidden.items() if value is not None}
        shown = {name: each for name, each in self._arguments.items() if name not in hidden}
        self._offer_nulls(shown)
        self.schema: Json = {
            "type": "object",
            "properties": {name: each.schema for name, each in shown.items()},
            "required": [name for name, each in shown.items() if each.required],
            "additionalProperties": False,
        }
        self.query_names = [name for name, each in shown.items() if each.place == "query"]

    def build(self, arguments: Mapping[str, Any], caller: object) -> SiteRequest:
        """Only what was given is sent: the site fills in its own defaults."""
        fixed = {name: value(caller) if callable(value) else value for name, value in self._fixed.items()}
        path: dict[str, str] = {}
        query: list[tuple[str, str]] = []
        fields: Json = {}
        whole = []
        for name, value in {**arguments, **fixed}.items():
            argument = self._arguments[name]
            if argument.place == "path":
                path[argument.key] = ",".join(map(_text, value if isinstance(value, list) else [value]))
            elif argument.place == "query":
                query += self._query_pairs(name, value)
            elif argument.place == "body":
                fields[argument.key] = value
            elif argument.place == "whole body":
                whole.append(value)
            else:
                fields |= self._nulls(name, arguments)
        bodies = whole or ([fields] if fields or self._always_has_body else [])
        headers, body = self._encode(bodies[0]) if bodies else ({}, b"")
        return SiteRequest(
            self._operation.method, self._path.fill(path), urlencode(query, quote_via=quote), headers, body
        )

    def _parameters(self, added: Mapping[str, str | Json]) -> Iterator[_Argument]:
        declared = {(each.get("in"), each.get("name")): each for each in self._document.parameters(self._operation)}
        for name, schema in added.items():
            described = {"type": "string", "description": schema} if isinstance(schema, str) else schema
            declared["query", name] = {"schema": described}
        for name in dict.fromkeys(self._path.variables):
            parameter = declared.get(("path", name), {"schema": {"type": "string"}})
            if parameter.get("style", "simple") != "simple":
                raise UnsupportedRoute(f"its path has a value in the {parameter['style']} style")
            yield _Argument("path", name, self._parameter_schema(parameter), required=True)
        for (place, key), parameter in declared.items():
            if place == "query" and key:
                schema = self._parameter_schema(parameter)
                yield _Argument("query", key, schema, bool(parameter.get("required")), style=parameter)

    def _parameter_schema(self, parameter: Json) -> Json:
        holder = next(iter((parameter.get("content") or {}).values()), parameter)
        beside = {"description": parameter["description"]} if parameter.get("description") else {}
        return input_schema(self._document, {"allOf": [holder.get("schema")], **beside})

    def _body(self) -> Iterator[_Argument]:
        body = self._document.resolve(self._operation.details.get("requestBody"))
        if not (content := body.get("content")):
            return
        self._media_type = _choose_media_type(content)
        node = (content[self._media_type] or {}).get("schema")
        schema, trail = flatten(self._document, node)
        if self._media_type.startswith("text/") and not is_json(self._media_type):
            yield _Argument("whole body", "body", {"type": "string"}, bool(body.get("required")))
            return
        if not schema.get("properties") or "anyOf" in schema or isinstance(schema.get("additionalProperties"), dict):
            whole = input_schema(self._document, node) | ({} if is_json(self._media_type) else {"type": "object"})
            yield _Argument("whole body", "body", whole, bool(body.get("required")))
            return
        # Many documents forget `required` on a body, so only one that may be null is taken as optional.
        self._always_has_body = bool(body.get("required")) or not schema.get("nullable")
        for key, each in schema["properties"].items():
            found, _ = flatten(self._document, each, trail)
            required = self._always_has_body and key in required_names(schema)
            if self._media_type.startswith(MULTIPART) and is_file(self._document, each):
                if required:
                    raise UnsupportedRoute(f"it takes a file upload (`{key}`)")
            elif not found.get("readOnly"):
                converted = input_schema(self._document, each, trail, required=required)
                if self._operation.method == "PATCH":
                    converted.pop("default", None)  # what is left out stays as it is
                yield _Argument("body", key, converted, required, nullable=bool(found.get("nullable")))

    def _add(self, argument: _Argument) -> str:
        """The first to use a name keeps it: the path, then the query, then the body."""
        plain = re.sub(r"[^A-Za-z0-9_.-]+", "_", argument.key)
        plain = plain if plain == argument.key else plain.strip("_") or "value"
        place = "request" if argument.place == "whole body" else argument.place
        choices = (plain[:64], f"{place}_{plain}"[:64], f"{f'{place}_{plain}'[:58]}_{len(self._arguments)}")
        name = next(each for each in choices if each not in self._arguments)
        self._arguments[name] = argument
        return name

    def _check_hidden(self, hidden: Mapping[str, Any]) -> None:
        for name, value in hidden.items():
            if name not in self._arguments:
                known = ", ".join(self._arguments) or "none"
                raise SetupError(f"{self._operation} has no argument {name!r} to hide. Its arguments are: {known}.")
            if value is None and self._arguments[name].required:
                raise SetupError(f"{self._operation} needs {name!r}. Give it a value, as in hidden={{{name!r}: ...}}.")

    def _offer_nulls(self, shown: dict[str, _Argument]) -> None:
        """Arguments are never null, since some models refuse that. An update names the fields to clear instead."""
        clearable = [name for name, each in shown.items() if each.nullable and not each.required]
        if clearable and self._operation.method in ("PUT", "PATCH") and is_json(self._media_type):
            items = {"type": "string", "enum": clearable}
            schema = {"type": "array", "items": items, "description": "Fields to clear, by sending null for them."}
            name = self._add(_Argument("nulls", "set_null", schema, required=False))
            shown[name] = self._arguments[name]

    def _nulls(self, name: str, arguments: Mapping[str, Any]) -> Json:
        if both := [each for each in arguments[name] if each in arguments]:
            raise ToolError("invalid_input", f"{both[0]}: It has a value and is also in {name}. Choose one.")
        return {self._arguments[each].key: None for each in arguments[name]}

    def _query_pairs(self, name: str, value: Any) -> list[tuple[str, str]]:
        key, style = self._arguments[name].key, self._arguments[name].style
        kind = style.get("style", "form")
        if "content" in style:
            return [(key, json.dumps(value))]
        if kind == "deepObject":
            return list(_bracketed(key, value))
        if value in (None, [], {}):
            return []
        if not style.get("explode", kind == "form") and isinstance(value, list | dict):
            parts = [part for pair in value.items() for part in pair] if isinstance(value, dict) else value
            return [(key, _SEPARATORS.get(kind, ",").join(map(_text, parts)))]
        pairs = _pairs(value if isinstance(value, dict) else {key: value})
        # An object's members become parameters of their own, and must not stand in for hidden ones.
        taken = {each.key for each in self._arguments.values() if each.place == "query"} - {key}
        if clash := taken.intersection(dict(pairs)):
            raise ToolError("invalid_input", f"{name}: It cannot hold {min(clash)!r}.")
        return pairs

    def _encode(self, value: Any) -> tuple[dict[str, str], bytes]:
        media_type = self._media_type
        if is_json(media_type):
            media_type, text = "application/json" if "*" in media_type else media_type, json.dumps(value)
        elif media_type.startswith(FORM):
            text = urlencode(_pairs(value))
        elif media_type.startswith(MULTIPART):
            boundary = secrets.token_hex(16)
            media_type = f"{MULTIPART}; boundary={boundary}"
            heading = f'--{boundary}\r\nContent-Disposition: form-data; name="{{}}"\r\n\r\n'
            parts = (f"{heading.format(quote(key, '[] '))}{each}\r\n" for key, each in _pairs(value))
            text = f"{''.join(parts)}--{boundary}--\r\n"
        else:
            media_type, text = f"{media_type.partition(';')[0].replace('*', 'plain')}; charset=utf-8", value
        return {"content-type": media_type}, text.encode()


def _choose_media_type(content: Json) -> str:
    for found in (
        *(each for each in content if each == "application/json"),
        *filter(is_json, content),
        *(each for prefix in (FORM, MULTIPART, "text/") for each in content if each.startswith(prefix)),
    ):
        return str(found)
    raise UnsupportedRoute(f"its body is {' or '.join(content)}, not JSON, a form or text")


def _text(value: Any) -> str:
    return json.dumps(value) if value is None or isinstance(value, bool | list | dict) else str(value)


def _pairs(fields: Json) -> list[tuple[str, str]]:
    listed = ((key, value if isinstance(value, list) else [value]) for key, value in fields.items())
    return [(key, _text(each)) for key, values in listed for each in values if each is not None]


def _bracketed(key: str, value: Any) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict | list):
        for name, each in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _bracketed(f"{key}[{name}]", each)
    elif value is not None:
        yield key, _text(value)
