"""Turns a document's schemas into ones that every host and model accepts: small, and with no references.

The site validates each request itself, so these schemas may allow more than the document does, but never less.
"""

import json
from collections.abc import Callable, Iterable
from functools import reduce
from typing import Any

from bothways.openapi.document import Document, Json

MAX_DEPTH = 8
MAX_NODES = 200
"""A schema with more parts is described less deeply, since a model reads all of it in every conversation."""

Trail = frozenset[str]
"""The references that lead to a node. Meeting one of them again is a cycle."""

_KINDS = {str: "string", bool: "boolean", int: "integer", float: "number", list: "array", dict: "object"}
_BOUNDS = ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "minLength", "maxLength")
_EXACT_FORMATS = ("date", "uuid")
_LOOSE_FORMATS = ("date-time", "time", "duration", "email", "uri", "ipv4", "ipv6", "decimal", "byte")
"""Sites take more than these formats allow, such as a time with no zone. So they are named, and not checked."""


def flatten(document: Document, node: Any, trail: Trail = frozenset()) -> tuple[Json, Trail]:
    """One level of a schema: no `$ref` or `allOf`, one `type` at most, unions as `anyOf` and null as `nullable`."""
    if not isinstance(node, dict):
        return {}, trail
    schema, parts, followed = dict(node), [], trail
    if isinstance(reference := schema.pop("$ref", None), str):
        target = document.lookup(reference)
        if reference in trail:
            return {"type": "object"} if {"properties", "allOf"} & target.keys() else {}, trail
        parts.append(flatten(document, target, trail | {reference}))
    parts += [flatten(document, each, trail) for each in schema.pop("allOf", None) or []]
    members = [*(schema.pop("anyOf", None) or []), *(schema.pop("oneOf", None) or []), *_split_types(schema)]
    others = [each for each in members if not _is_null(document.resolve(each))]
    if len(others) < len(members):
        schema["nullable"] = True
    if len(others) == 1:
        parts.append(flatten(document, others[0], trail))
    elif others:
        schema["anyOf"] = others
    followed = followed.union(*(each for _, each in parts))
    return _settle(reduce(_merge, [*(part for part, _ in parts), schema])), followed


def _split_types(schema: Json) -> list[Json]:
    """A list of types, as the members of a union."""
    return [{"type": each} for each in schema.pop("type")] if isinstance(schema.get("type"), list) else []


def _is_null(schema: Json) -> bool:
    return schema.get("type") in ("null", ["null"]) or schema.get("enum") == [None]


def _merge(first: Json, second: Json) -> Json:
    merged = first | second
    if "properties" in first and "properties" in second:
        merged["properties"] = first["properties"] | {
            name: {"allOf": [first["properties"][name], each]} if name in first["properties"] else each
            for name, each in second["properties"].items()
        }
    if required := [*required_names(first), *required_names(second)]:
        merged["required"] = list(dict.fromkeys(required))
    return merged


def _settle(schema: Json) -> Json:
    if "const" in schema:
        schema["enum"] = [schema.pop("const")]
    if None in (schema.get("enum") or []):
        schema |= {"nullable": True, "enum": [each for each in schema["enum"] if each is not None]}
    if not isinstance(schema.get("properties"), dict):
        schema.pop("properties", None)
    if schema.get("type") == "file":
        schema |= {"type": "string", "format": "binary"}
    if schema.get("type") not in _KINDS.values():
        kinds = {_KINDS[type(each)] for each in schema.get("enum") or []}
        kinds |= {kind for keyword, kind in (("properties", "object"), ("items", "array")) if keyword in schema}
        schema.pop("type", None)
        if len(kinds) == 1:
            schema["type"] = kinds.pop()
    return schema


def required_names(schema: Json) -> list[str]:
    return schema["required"] if isinstance(schema.get("required"), list) else []


def is_file(document: Document, node: Any) -> bool:
    """Whether a field of a form holds one file or several."""
    schema, trail = flatten(document, node)
    if schema.get("type") == "array":
        schema, _ = flatten(document, schema.get("items"), trail)
    return schema.get("format") == "binary" or "contentMediaType" in schema


def input_schema(document: Document, node: Any, trail: Trail = frozenset(), *, required: bool = False) -> Json:
    """The schema of one argument."""
    return _within_budget(lambda depth, count: _Inputs(document, count).convert(node, trail, depth, required))


def output_schema(document: Document, nodes: Iterable[Any]) -> Json:
    """What a reply holds, if it is one of these: names, types and descriptions, and nothing that it must satisfy."""
    union = {"anyOf": list(nodes)}
    return _within_budget(lambda depth, count: _Outputs(document, count).convert(union, frozenset(), depth))


class _OverBudget(Exception):
    pass


def _within_budget(convert: Callable[[int, Callable[[], None]], Json]) -> Json:
    left = 0

    def count() -> None:
        nonlocal left
        left -= 1
        if left < 0:
            raise _OverBudget

    for depth in range(MAX_DEPTH, 1, -1):
        left = MAX_NODES
        try:
            return convert(depth, count)
        except _OverBudget:
            continue
    return convert(1, lambda: None)


class _Converter:
    def __init__(self, document: Document, count: Callable[[], None]) -> None:
        self._document = document
        self._count = count

    def _fields(self, schema: Json, trail: Trail, without: str) -> Json:
        fields = schema.get("properties", {})
        return {name: each for name, each in fields.items() if not flatten(self._document, each, trail)[0].get(without)}


class _Inputs(_Converter):
    def convert(self, node: Any, trail: Trail, depth: int, required: bool) -> Json:
        self._count()
        schema, trail = flatten(self._document, node, trail)
        result = _constraints(schema)
        if schema.get("type") == "array":
            deeper = depth > 0 and "prefixItems" not in schema
            result["items"] = self.convert(schema.get("items"), trail, depth - 1, True) if deeper else {}
        elif depth > 0 and schema.get("type") == "object":
            result |= self._members(schema, trail, depth - 1)
        if depth > 0 and "anyOf" in schema and "type" not in schema:
            members = [self.convert(each, trail, depth - 1, False) for each in schema["anyOf"]]
            result["anyOf"] = list({json.dumps(each): each for each in members}.values())
        if required and schema.get("nullable"):
            # Some models refuse the type "null". Where leaving the value out cannot stand for it, no type is named.
            kind = result.pop("type", "value")
            result.pop("anyOf", None)
            result |= {"enum": [*result["enum"], None]} if "enum" in result else {}
            result["description"] = f"{result.get('description', '')} JSON {kind} or null.".strip()
        return result

    def _members(self, schema: Json, trail: Trail, depth: int) -> Json:
        fields, result = self._fields(schema, trail, "readOnly"), Json()
        required = [name for name in required_names(schema) if name in fields]
        if fields:
            result["properties"] = {
                name: self.convert(each, trail, depth, name in required) for name, each in fields.items()
            }
        if required:
            result["required"] = required
        if isinstance(rest := schema.get("additionalProperties"), dict) and rest:
            result["additionalProperties"] = self.convert(rest, trail, depth, True)
        return result


def _constraints(schema: Json) -> Json:
    result = {key: schema[key] for key in ("type", "enum") if schema.get(key)}
    for key in (*_BOUNDS, "minItems", "maxItems"):
        if type(schema.get(key)) in (int, float):
            result[key] = schema[key]
    for flag, bound in (("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")):  # as 3.0 writes them
        if schema.get(flag) is True and bound in result:
            result[flag] = result.pop(bound)
    if schema.get("format") in _EXACT_FORMATS:
        result["format"] = schema["format"]
    if schema.get("default") is not None:
        result["default"] = schema["default"]
    words = [str(schema.get("description") or "").strip()]
    if schema.get("format") in _LOOSE_FORMATS:
        words.append(f"Format: {schema['format']}.")
    # A pattern is in the site's own dialect, which neither we nor a host may be able to run.
    if 0 < len(pattern := str(schema.get("pattern") or "")) <= 100:
        words.append(f"Matches {pattern}")
    if description := " ".join(filter(None, words)):
        result["description"] = description
    return result


class _Outputs(_Converter):
    def convert(self, node: Any, trail: Trail, depth: int) -> Json:
        self._count()
        schema, trail = flatten(self._document, node, trail)
        result: Json = {"type": [schema["type"]]} if "type" in schema else {}
        if depth > 0 and "anyOf" in schema and "properties" not in schema:
            result = reduce(_either, (self.convert(each, trail, depth - 1) for each in schema["anyOf"]))
        elif schema.get("type") == "array":
            deeper = depth > 0 and "prefixItems" not in schema
            result["items"] = self.convert(schema.get("items"), trail, depth - 1) if deeper else {}
        elif depth > 0 and (fields := self._fields(schema, trail, "writeOnly")):
            result["properties"] = {name: self.convert(each, trail, depth - 1) for name, each in fields.items()}
        if kinds := types_of(result):
            kinds = list(dict.fromkeys([*kinds, *(["null"] if schema.get("nullable") else [])]))
            result["type"] = kinds if len(kinds) > 1 else kinds[0]
        if description := str(schema.get("description") or "").strip():
            result["description"] = description
        return result


def types_of(schema: Json) -> list[str]:
    kind = schema.get("type", [])
    return [kind] if isinstance(kind, str) else list(kind)


def _either(first: Json, second: Json) -> Json:
    """An output schema that allows what either allows."""
    if "type" not in first or "type" not in second:
        return {}
    kinds = list(dict.fromkeys([*types_of(first), *types_of(second)]))
    result: Json = {"type": kinds if len(kinds) > 1 else kinds[0]}
    if items := [each["items"] for each in (first, second) if "items" in each]:
        result["items"] = reduce(_either, items)
    ours, theirs = first.get("properties", {}), second.get("properties", {})
    if fields := ours | {name: _either(ours[name], each) if name in ours else each for name, each in theirs.items()}:
        result["properties"] = fields
    return result
