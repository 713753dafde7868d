import datetime
import socket
from typing import Annotated, Literal

import pytest
from pydantic import BaseModel, Field

from bothways import App, Caller, Db, SetupError, ToolError
from bothways.testing import serve


class Line(BaseModel):
    title: str
    size: Literal["small", "large"] = "small"


class Tree(BaseModel):
    children: list["Tree"] = []


def fine() -> None:
    """Fine."""


def undescribed() -> None: ...


def untyped(name) -> None:
    """Untyped."""


def no_schema(line: socket.socket) -> None:
    """No schema."""


def no_result_schema() -> socket.socket:
    """No schema."""


def starred(*names: str) -> None:
    """Starred."""


def unresolved(name: "Missing") -> None:  # noqa: F821
    """Unresolved."""


async def blocking(db: Db) -> None:
    """Blocking."""


@pytest.mark.parametrize(
    ("function", "options", "message"),
    [
        (fine, {"name": "no spaces"}, "invalid name. Pass name="),
        (fine, {"name": "x" * 65}, "invalid name"),
        (fine, {"readonly": True}, "no option 'readonly'"),
        (fine, {"surfaces": ["web"]}, "one or more of mcp, widget, page, site_tool"),
        (fine, {"view": "cart"}, r"what app.view\(...\) returned"),
        (fine, {"read_only": True, "destructive": True}, "Drop one"),
        (fine, {"scopes": ["two words"]}, "no valid scope"),
        (undescribed, {}, "'undescribed' has no description. Give it a docstring"),
        (untyped, {}, "`name` has no type"),
        (no_schema, {}, "`line`.* has no JSON Schema"),
        (no_result_schema, {}, "its return type.* has no JSON Schema"),
        (starred, {}, "named parameter"),
        (unresolved, {}, "'Missing' is not defined"),
        (blocking, {}, "plain `def`"),
    ],
)
def test_a_mistake_in_a_tool_fails_at_once_with_its_fix(function, options, message):
    with pytest.raises(SetupError, match=message):
        App("shop").tool(**options)(function)


def test_a_duplicate_name_is_refused():
    app = App("shop")
    assert app.tool(fine) is fine
    with pytest.raises(SetupError, match="Two tools are named 'fine'"):
        app.tool(fine)


async def test_a_missing_view_file_stops_start_up():
    app = App("shop")
    app.view("cart", "static/cart.html")
    with pytest.raises(SetupError, match=r"framework.static.cart\.html.*Build the view"):
        async with serve(app):
            pass


async def test_a_tool_that_would_skip_the_pipeline_stops_start_up():
    app = App("shop")
    app.mcp.tool()(fine)
    with pytest.raises(SetupError, match=r"with @app\.tool"):
        async with serve(app):
            pass


def test_schemas_come_from_annotations_and_descriptions_from_the_docstring():
    app = App("shop")

    @app.tool
    def order(
        caller: Caller,
        lines: list[Line],
        note: Annotated[str | None, Field(max_length=5, description="Short.")] = None,
        schema: datetime.date | None = None,
    ) -> int:
        """Place an order.

        It is final.

        Args:
            lines: What to
                buy.
        """

    tool = app.tools["order"]
    assert tool.description == "Place an order.\n\nIt is final."
    line = {"title": {"type": "string"}, "size": {"type": "string", "enum": ["small", "large"], "default": "small"}}
    assert tool.input_schema == {
        "type": "object",
        "additionalProperties": False,
        "required": ["lines"],
        "properties": {
            "lines": {
                "type": "array",
                "description": "What to buy.",
                "items": {
                    "title": "Line",
                    "type": "object",
                    "required": ["title"],
                    "properties": line,
                    "additionalProperties": False,
                },
            },
            "note": {"type": "string", "maxLength": 5, "description": "Short."},
            "schema": {"type": "string", "format": "date"},
        },
    }
    assert tool.output_schema["properties"] == {"result": {"type": "integer"}}


def test_only_a_recursive_type_keeps_its_reference():
    app = App("shop")

    @app.tool
    def grow(tree: Tree) -> Tree:
        """Grow."""

    schema = app.tools["grow"].output_schema
    assert schema["type"] == "object"
    assert schema["properties"]["children"]["items"] == {"$ref": "#/$defs/Tree"}
    assert schema["$defs"]["Tree"]["properties"]["children"]["items"] == {"$ref": "#/$defs/Tree"}


def test_an_error_has_one_of_the_known_codes():
    assert ToolError("Too long.").code == "invalid_input"
    with pytest.raises(ValueError, match="is no error code"):
        ToolError("missing", "Not there.")
