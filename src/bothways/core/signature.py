"""A typed function's inputs and output, as schemas and as checks. Tools and jobs share it."""

import inspect
from collections.abc import Callable, Collection
from itertools import islice
from types import NoneType, UnionType
from typing import Annotated, Any, Union, get_args, get_origin, get_type_hints

from jsonschema import Draft202012Validator
from pydantic import Field, PydanticUserError, TypeAdapter, ValidationError
from pydantic.fields import FieldInfo
from pydantic_core import to_json
from typing_extensions import TypedDict

from bothways.core.arguments import check_json
from bothways.core.errors import SetupError, ToolError
from bothways.core.reply import Outcome, Reply
from bothways.core.schema import Schema, describe_errors, field_path, json_schema


def type_hints(function: Callable[..., Any], label: str) -> dict[str, Any]:
    try:
        return get_type_hints(function, include_extras=True)
    except NameError as error:
        raise SetupError(f"{label}: {error}. Define or import that type at the top of the module.") from None


def _members(annotation: Any) -> tuple[Any, ...]:
    return get_args(annotation) if get_origin(annotation) in (Union, UnionType) else (annotation,)


def _record(name: str, fields: dict[str, Any]) -> TypeAdapter[Any]:
    return TypeAdapter(TypedDict(name, fields))  # type: ignore[operator]  # made at run time


class Signature:
    """`injectable` types are filled in by the framework, and `native` results are passed through."""

    def __init__(
        self,
        function: Callable[..., Any],
        label: str,
        injectable: Collection[type],
        native: tuple[type, ...] = (),
    ) -> None:
        self._label = label
        self._native = native
        if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
            raise SetupError(f"{label} yields. Return one result, and report progress with `progress()`.")
        hints = type_hints(function, label)
        self.is_async = inspect.iscoroutinefunction(function)
        self.injected: dict[str, type] = {}
        fields = {}
        for name, parameter in inspect.signature(function).parameters.items():
            kind: Any = get_origin(hints.get(name)) or hints.get(name)
            if kind in injectable:
                self.injected[name] = kind
            else:
                fields[name] = self._field(parameter, hints)
        self._input = _record("Arguments", fields)
        self.input_schema = json_schema(self._input, "validation")
        del self.input_schema["title"]
        self._read_output(hints.get("return", Any))

    def parse(self, arguments: Any) -> dict[str, Any]:
        """Validate JSON arguments. Nothing is coerced, and nothing is dropped."""
        if not isinstance(arguments, dict):
            raise ToolError("invalid_input", "arguments: Expected a JSON object.")
        known = self.input_schema["properties"]
        if unknown := list(islice((name for name in arguments if name not in known), 10)):
            named = " ".join(f"{field_path((check_json(name),))}: Unknown field." for name in unknown)
            raise ToolError("invalid_input", f"{named} The arguments are: {', '.join(known) or 'none'}.")
        try:
            return self._validate(check_json(arguments))
        except ValidationError as error:
            raise ToolError("invalid_input", describe_errors(error)) from None

    def _validate(self, arguments: dict[str, Any]) -> dict[str, Any]:
        text = to_json(arguments)
        try:
            return dict(self._input.validate_json(text, strict=True, extra="forbid"))
        except ValidationError as error:
            breaches = Draft202012Validator(self.input_schema).iter_errors(arguments)
            # Listing every error of a large input would hold the event loop for seconds.
            if error.error_count() > 100 and (first := next(breaches, None)):
                place = field_path(tuple(first.absolute_path)) or "arguments"
                raise ToolError(
                    "invalid_input", f"{place}: Not valid, the first of {error.error_count()} problems."
                ) from None
            # After a "before" validator, strict Pydantic wants Python's date or tuple, which JSON cannot
            # send. So where it objects to types alone, the schema that the caller was given decides.
            types_alone = all(each["type"].endswith(("_type", "is_instance_of")) for each in error.errors())
            if not types_alone or next(breaches, None):
                raise
        return dict(self._input.validate_json(text, extra="forbid"))

    def encode(self, result: Any) -> Outcome:
        """Check a result against the annotation. What is no JSON object is sent as `{"result": ...}`."""
        if self.is_native and isinstance(result, self._native):
            return Outcome(b"{}", native=result)
        data, text, images = (
            (result.data, result.text, result.images) if isinstance(result, Reply) else (result, None, ())
        )
        body = self._output.dump_json(self._output.validate_python(data), by_alias=True, warnings="error")
        if body == b"null" and not self._wrapped:
            body = b"{}"
        elif self._wrapped or not body.startswith(b"{"):
            body = b'{"result":%b}' % body
        if text is None and isinstance(data, str):
            text = data
        return Outcome(body, text and text.encode().decode(), [image.as_dict() for image in images])

    def _field(self, parameter: inspect.Parameter, hints: dict[str, Any]) -> Any:
        name, default = parameter.name, parameter.default
        if parameter.kind not in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
            raise SetupError(f"{self._label}: arguments come by name, so make `{parameter}` a named parameter.")
        if name not in hints:
            raise SetupError(f"{self._label}: `{name}` has no type. Annotate it, as in `{name}: str`.")
        self._describe(hints[name], "validation", f"the type of `{name}`")
        if default is parameter.empty:
            return hints[name]
        return Annotated[hints[name], default if isinstance(default, FieldInfo) else Field(default=default)]

    def _read_output(self, annotation: Any) -> None:
        self.is_native = any(each in self._native for each in _members(annotation))
        if self.is_native or annotation is Reply:
            annotation = Any
        elif get_origin(annotation) is Reply:
            annotation = get_args(annotation)[0]
        self._output, schema = self._describe(annotation, "serialization", "its return type")
        self._wrapped = annotation not in (Any, None, NoneType) and schema.get("type") != "object"
        self.output_schema: Schema | None = schema
        if self._wrapped:
            self.output_schema = json_schema(_record("Result", {"result": annotation}), "serialization")
        elif annotation in (None, NoneType):
            self.output_schema = {"type": "object", "properties": {}}
        elif annotation is Any:
            self.output_schema = None

    def _describe(self, annotation: Any, mode: Any, what: str) -> tuple[TypeAdapter[Any], Schema]:
        try:
            adapter: TypeAdapter[Any] = TypeAdapter(annotation)
            return adapter, json_schema(adapter, mode)
        except PydanticUserError as error:
            fix = "Use JSON types, dates, a Pydantic model or a dataclass."
            if error.code == "typed-dict-version":
                fix = "Before Python 3.12, import TypedDict from typing_extensions."
            raise SetupError(f"{self._label}: {what}, {annotation!r}, has no JSON Schema. {fix}") from None
