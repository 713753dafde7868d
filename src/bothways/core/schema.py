"""JSON Schemas that every host accepts, and validation errors that a model can act on."""

from typing import Any

from pydantic import BaseModel, TypeAdapter, ValidationError
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaMode, JsonSchemaValue
from pydantic_core import core_schema

Schema = dict[str, Any]
_MAPS = {"properties", "patternProperties", "dependentSchemas", "$defs"}
_DATA = {"default", "const", "enum", "examples", "discriminator"}


class _Generator(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def default_schema(self, schema: core_schema.WithDefaultSchema) -> JsonSchemaValue:
        inner = schema["schema"]
        if self.mode == "validation" and inner["type"] == "nullable" and schema.get("default", ...) is None:
            # Some models reject nullable schemas. Leaving the field out says the same.
            return self.generate_inner({**inner["schema"], **_metadata(inner)})
        return super().default_schema(schema)

    def _named_required_fields_schema(self, named_required_fields: Any) -> JsonSchemaValue:
        schema = super()._named_required_fields_schema(named_required_fields)
        # Unknown fields are refused at every depth.
        return {**schema, "additionalProperties": False} if self.mode == "validation" else schema

    def field_is_required(self, field: Any, total: bool) -> bool:
        if self.mode == "serialization" and field["type"] != "typed-dict-field":
            return field.get("serialization_exclude_if") is None  # a default is sent like any other value
        return super().field_is_required(field, total)


def _metadata(outer: Any) -> dict[str, Any]:
    return {"metadata": {**outer["schema"].get("metadata", {}), **outer.get("metadata", {})}}


def json_schema(adapter: TypeAdapter[Any], mode: JsonSchemaMode) -> Schema:
    """A type's schema with its `$defs` inlined, as WebMCP has no `$ref`. Only recursive types keep theirs."""
    schema = adapter.json_schema(mode=mode, schema_generator=_Generator)
    definitions: dict[str, Schema] = schema.pop("$defs", {})
    recursive: list[str] = []

    def inline(node: Any, trail: tuple[str, ...]) -> Any:
        if isinstance(node, list):
            return [inline(each, trail) for each in node]
        if not isinstance(node, dict):
            return node
        name = node.get("$ref", "").removeprefix("#/$defs/")
        if name in trail:
            recursive.append(name)
        elif name in definitions:
            siblings = {key: value for key, value in node.items() if key != "$ref"}
            return inline({**definitions[name], **siblings}, (*trail, name))
        return {key: member(key, value, trail) for key, value in node.items() if key != "discriminator"}

    def member(key: str, value: Any, trail: tuple[str, ...]) -> Any:
        if key in _MAPS:
            return {name: inline(each, trail) for name, each in value.items()}
        return value if key in _DATA else inline(value, trail)

    result: Schema = inline(schema, ())
    for name in recursive:  # grows while it is read
        if name not in result.setdefault("$defs", {}):
            result["$defs"][name] = inline(definitions[name], (name,))
    return result


def form_schema(form: type[BaseModel]) -> Schema:
    """The schema of a question's form. MCP allows only flat ones."""
    schema = json_schema(TypeAdapter(form), "validation")
    for name, field in schema["properties"].items():
        choices = field.get("type") == "array" and "enum" in field.get("items", {})
        if not choices and field.get("type") not in ("string", "number", "integer", "boolean"):
            raise TypeError(f"{form.__name__}.{name}: a form holds only text, numbers, booleans and choices.")
    return {"type": "object", "properties": schema["properties"], "required": schema.get("required", [])}


def field_path(location: tuple[int | str, ...]) -> str:
    """`("tasks", 0, "title")` as `tasks[0].title`."""
    parts = (f"[{part}]" if isinstance(part, int) else f".{part[:60]}" for part in location)
    return "".join(parts).removeprefix(".")


def describe_errors(error: ValidationError) -> str:
    """Name each bad field, without repeating its value."""
    problems = []
    for each in error.errors(include_input=False, include_url=False)[:10]:
        unknown = each["type"] in ("extra_forbidden", "unexpected_keyword_argument")
        text = "Unknown field" if unknown else each["msg"].removeprefix("Value error, ").rstrip(".")[:300]
        problems.append(f"{field_path(each['loc']) or 'arguments'}: {text}.")
    return " ".join(problems)
