"""`Depends`, and the markers with which other frameworks say that a parameter is not the caller's to set."""

import inspect
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass, is_dataclass
from enum import Enum
from typing import Annotated, Any, get_args, get_origin, get_type_hints

from pydantic import BaseModel
from pydantic.dataclasses import is_pydantic_dataclass, rebuild_dataclass

from bothways.core.errors import SetupError

_FRAMEWORKS = {
    *("fastapi", "fastmcp", "mcp", "uncalled_for", "docket", "fast_depends", "faststream", "litestar", "ninja"),
    *("dependency_injector", "dishka", "injector", "lagom", "svcs", "that_depends", "wireup"),
    *("taskiq_dependencies", "langchain_core", "langgraph"),
}
_MARKER_NAME = re.compile(r"_?(Inject\w*|Autowire\w*|Provide|Dependency|Resolve|Security|\w*Depends)")
_ARGUMENT_NAMES = {"Query", "Path", "Body", "Form"}  # FastAPI's ways to describe what a caller does set


@dataclass(frozen=True)
class Depends:
    """Fills in a parameter with what a function returns or yields: `team: Annotated[Team, Depends(current_team)]`.

    Args:
        dependency: Its own parameters are filled in too. By default, the parameter's class.
        use_cache: Whether it runs once in a call, however many parameters ask for it.
    """

    dependency: Callable[..., Any] | None = None
    _: KW_ONLY
    use_cache: bool = True


def unalias(annotation: Any) -> Any:
    """The type behind a `type X = ...` statement."""
    while type(annotation).__name__ == "TypeAliasType":
        annotation = annotation.__value__
    return annotation


def bare_type(annotation: Any) -> Any:
    """The type without its `Annotated` metadata."""
    annotation = unalias(annotation)
    return bare_type(annotation.__origin__) if get_origin(annotation) is Annotated else annotation


def dependency_of(parameter: inspect.Parameter, label: str) -> Depends | None:
    """The parameter's dependency, if it has one. A marker that cannot be filled in is refused, never ignored."""
    markers = _markers(parameter.annotation, parameter.default)
    if not markers:
        return None
    name, marker = parameter.name, markers[-1]
    for each in markers:
        if not _is_depends(each):
            kind = each if inspect.isclass(each) else type(each)
            raise SetupError(
                f"{label}: `{name}` is marked with {kind.__module__}.{kind.__name__}, which Bothways cannot fill in. "
                f"Write `{name}: Annotated[..., Depends(function)]` with Depends from bothways or fastapi, where the "
                "function takes Caller, Db or other dependencies."
            )
    if getattr(marker, "scopes", None):
        raise SetupError(f"{label}: the scopes of `{name}`'s Security would not be checked. Pass scopes= to the tool.")
    return Depends(marker.dependency or bare_type(parameter.annotation), use_cache=marker.use_cache)


def refuse_marked_fields(annotation: Any, label: str, seen: dict[int, Any]) -> None:
    """A caller sets every field of an argument, at any depth, so a marker there would be ignored."""
    annotation = bare_type(annotation)
    if id(annotation) in seen:
        return
    seen[id(annotation)] = annotation  # kept, so that its id is not used again
    behind = [getattr(annotation, name, None) for name in ("__supertype__", "__bound__")]  # NewType and TypeVar
    for each in (get_origin(annotation), *get_args(annotation), *behind):
        refuse_marked_fields(each, label, seen)
    for name, kind, default in fields_of(annotation):
        if _markers(kind, default):
            raise SetupError(
                f"{label}: {annotation.__name__}.{name} is marked to be filled in, but the caller would set it. "
                f"Make it a parameter of the function, or take the whole class with `Depends({annotation.__name__})`."
            )
        refuse_marked_fields(kind, label, seen)


def fields_of(record: Any) -> list[tuple[str, Any, Any]]:
    """The name, annotation and default of each field of a model, dataclass, `TypedDict` or named tuple."""
    if not inspect.isclass(record):
        return []
    if issubclass(record, BaseModel) and record is not BaseModel:  # a field may name a class defined after it
        record.model_rebuild(raise_errors=False)
    elif is_pydantic_dataclass(record):
        rebuild_dataclass(record, raise_errors=False)
    if fields := getattr(record, "__pydantic_fields__", None):
        return [(each.alias or name, each.rebuild_annotation(), each.default) for name, each in fields.items()]
    defaults = getattr(record, "_field_defaults", {})
    if is_dataclass(record):
        defaults = {name: each.default for name, each in record.__dataclass_fields__.items()}
    elif not issubclass(record, dict | tuple):
        return []
    with suppress(NameError):
        return [(name, hint, defaults.get(name)) for name, hint in get_type_hints(record, include_extras=True).items()]
    return []


def _markers(annotation: Any, default: Any) -> list[Any]:
    """A default of the declared class is data, whatever that class is called."""
    declared = bare_type(annotation)
    is_data = type(default) in map(bare_type, (declared, *get_args(declared))) and not _is_depends(default)
    return [each for each in (*_metadata(annotation, set()), None if is_data else default) if _is_marker(each)]


def _metadata(annotation: Any, seen: set[int]) -> Iterator[Any]:
    """Every piece of `Annotated` metadata, also inside a union or an alias."""
    if id(annotation) in seen:  # an alias may refer to itself
        return
    seen.add(id(annotation))
    annotation = unalias(annotation)
    if get_origin(annotation) is Annotated:
        yield from _metadata(annotation.__origin__, seen)
        yield from annotation.__metadata__
    elif origin := get_origin(annotation):
        for each in (origin, *get_args(annotation)):
            yield from _metadata(each, seen)


def _is_depends(value: Any) -> bool:
    """Whether it is our `Depends` or FastAPI's."""
    return isinstance(value, Depends) or any(
        (each.__module__, each.__name__) == ("fastapi.params", "Depends") for each in type(value).__mro__
    )


def _is_marker(value: Any) -> bool:
    kind = value if inspect.isclass(value) else type(value)
    if kind.__module__ == "fastapi.params" and kind.__name__ in _ARGUMENT_NAMES:
        return False
    if isinstance(value, str | int | Enum | BaseModel):  # a default such as `Security.HIGH` is data
        return False
    return any(
        each.__module__.partition(".")[0] in _FRAMEWORKS or _MARKER_NAME.fullmatch(each.__name__)
        for each in kind.__mro__
    )
