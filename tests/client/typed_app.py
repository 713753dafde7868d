"""Tools with awkward types. web/client/type-tests checks what `bothways types` makes of them."""

import datetime
import enum
from typing import Any, Literal

from pydantic import BaseModel, Field

from bothways import App, File

app = App("typed")


class Priority(enum.Enum):
    LOW = "low"
    HIGH = 'say "high"'


class Task(BaseModel):
    title: str = Field(description="Ends a comment: */ and\ngoes on.")
    priority: Priority = Priority.LOW
    due: datetime.date | None = None
    css_class: str = Field("", alias="css-class")


class Tree(BaseModel):
    name: str
    children: list["Tree"]


class Session(BaseModel):
    """Has the name of one of the client's own types."""

    minutes: float


class Cat(BaseModel):
    kind: Literal["cat"]


class Dog(BaseModel):
    kind: Literal["dog"]
    tricks: dict[str, int]


class Everything(BaseModel):
    pets: list[Cat | Dog]
    pair: tuple[str, int]
    anything: Any
    session: Session
    tree: Tree


@app.tool(read_only=True)
def list_tasks(search: str | None = None, limit: int = 10) -> list[Task]:
    """List tasks."""
    return []


@app.tool()
def save_task(task: Task) -> Task:
    """Save a task."""
    return task


@app.tool(read_only=True)
def get_tree(root: str) -> Tree:
    """Get a tree."""
    return Tree(name=root, children=[])


@app.tool(name="get-everything", read_only=True)
def get_everything() -> Everything:
    """Get one of each kind."""
    raise NotImplementedError


@app.tool
def attach(receipts: list[File]) -> None:
    """Attach files."""


@app.tool(surfaces=["mcp"])
def for_models() -> None:
    """Stay out of views."""
