"""A tool: one declaration that every surface is derived from."""

import inspect
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, get_args

import docstring_parser

from bothways.core.caller import ANONYMOUS, Surface, User
from bothways.core.errors import SetupError, ToolError
from bothways.core.schema import Schema
from bothways.core.signature import Signature
from bothways.core.view import View

SURFACES: tuple[Surface, ...] = get_args(Surface)
_NAME = re.compile(r"[A-Za-z0-9_-]{1,64}")  # what MCP, WebMCP, ChatGPT and Claude all accept
_SCOPE = re.compile(r"[!#-\[\]-~]+")  # RFC 6749


@dataclass(frozen=True)
class Hints:
    read_only: bool = False
    destructive: bool = False
    consequential: bool = False
    idempotent: bool = False
    open_world: bool = False
    untrusted: bool = False


@dataclass(frozen=True)
class Access:
    """Who may use a tool or a route."""

    anonymous: bool = False
    scopes: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        for scope in self.scopes:
            if not _SCOPE.fullmatch(scope):
                raise SetupError(f"{scope!r} is no valid scope. Use ASCII with no spaces or quotes, as in 'cart:read'.")
        if self.anonymous and self.scopes:
            raise SetupError(f"Anonymous callers have no scopes. Drop {list(self.scopes)}, or require sign-in.")

    def refusal(self, user: User) -> ToolError | None:
        if user is ANONYMOUS and not self.anonymous:
            return ToolError("unauthenticated", "Nobody is signed in. Ask the user to sign in, then try again.")
        if user.scopes is not None and not user.scopes.issuperset(self.scopes):
            needed = " ".join(self.scopes)
            return ToolError("forbidden", f"This needs the scopes: {needed}. Ask the user to grant them.")
        return None


@dataclass(frozen=True, kw_only=True)
class Tool:
    function: Callable[..., Any]
    signature: Signature
    name: str
    title: str
    description: str
    hints: Hints
    access: Access
    surfaces: frozenset[Surface]
    view: View | None = None
    invoking: str | None = None
    invoked: str | None = None

    def __post_init__(self) -> None:
        problems = {
            "has an invalid name. Pass name= with 1 to 64 of A-Z, a-z, 0-9, _ and -": not _NAME.fullmatch(self.name),
            "has no description. Give it a docstring that tells a model when to use it": not self.description,
            "is both read_only and destructive. Drop one": self.hints.read_only and self.hints.destructive,
            f"needs surfaces= to be a list of one or more of {', '.join(SURFACES)}": (
                not self.surfaces or not self.surfaces.issubset(SURFACES)
            ),
            "needs view= to be what app.view(...) returned": not isinstance(self.view, View | None),
            "has an invoking or invoked text over ChatGPT's 64 characters. Shorten it": (
                max(len(self.invoking or ""), len(self.invoked or "")) > 64
            ),
        }
        for problem, found in problems.items():
            if found:
                raise SetupError(f"Tool {self.name!r} {problem}.")

    @property
    def input_schema(self) -> Schema:
        return self.signature.input_schema

    @property
    def output_schema(self) -> Schema | None:
        return self.signature.output_schema


def read_docstring(function: Callable[..., Any], input_schema: Schema) -> str:
    """Return the description, and move each entry of an `Args:` section into the schema."""
    text = inspect.getdoc(function) or ""
    parsed = docstring_parser.parse(text)
    for parameter in parsed.params:
        if parameter.description and (field := input_schema["properties"].get(parameter.arg_name)) is not None:
            field["description"] = " ".join(parameter.description.split())
    return ((parsed.description or "") if parsed.params else text).strip()
