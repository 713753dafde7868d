"""A small app with one tool for each kind of behaviour, and a plain HTML view."""

from typing import Annotated, Literal

import anyio
import sqlalchemy as sa
from pydantic import BaseModel, Field

from bothways import App, Caller, Db, Image, Reply, ToolError

books = sa.table("books", sa.column("id"), sa.column("owner"), sa.column("title"))


class Book(BaseModel):
    id: str
    title: str


class Shelf(BaseModel):
    books: list[Book]


class Place(BaseModel):
    row: int
    side: Literal["left", "right"] = "left"


class Order(BaseModel):
    title: str = Field(title="Title", description="As on the cover.")
    copies: int = Field(1, title="Copies", ge=1)
    binding: Literal["paper", "cloth"] = Field("paper", title="Binding")
    gift: bool = Field(False, title="Wrap as a gift")


def _shelf(db: Db, caller: Caller) -> Shelf:
    rows = db.execute(books.select().where(books.c.owner == caller.id).order_by(books.c.id))
    return Shelf(books=[Book(id=str(row.id), title=row.title) for row in rows])


def _add(db: Db, caller: Caller, title: str) -> Shelf:
    db.execute(books.insert().values(owner=caller.id, title=title))
    return _shelf(db, caller)


def create_app(view: str = "shelf.html") -> App:
    app = App("shelf", migrations="migrations")
    shelf = app.view("shelf", view)

    @app.tool(read_only=True, untrusted=True, view=shelf)
    def list_books(caller: Caller, db: Db, containing: str = "") -> Shelf:
        """List the books."""
        return Shelf(books=[book for book in _shelf(db, caller).books if containing in book.title])

    @app.tool(view=shelf)
    def add_book(title: Annotated[str, Field(min_length=1, max_length=50)], caller: Caller, db: Db) -> Shelf:
        """Add a book."""
        return _add(db, caller, title)

    @app.tool(destructive=True, consequential=True)
    def clear_shelf(caller: Caller, db: Db, ask: bool = True) -> Shelf:
        """Remove every book."""
        removed = db.execute(books.delete().where(books.c.owner == caller.id)).rowcount
        if ask and not caller.confirm(f"Remove all <b>{removed}</b> books?"):
            raise ToolError("forbidden", "The person said no.")
        return _shelf(db, caller)

    @app.tool()
    def order_book(caller: Caller) -> Order:
        """Ask the person which book to order."""
        return caller.ask("Which book?", Order)

    @app.tool()
    def add_and_fail(how: Literal["refuse", "crash", "bad_result"], caller: Caller, db: Db) -> Shelf:
        """Write, and then fail."""
        _add(db, caller, "Never saved")
        if how == "refuse":
            raise ToolError("conflict", "The shelf is full. Remove a book first.")
        if how == "crash":
            raise RuntimeError("a secret")
        return {"books": "a secret"}

    _add_probes(app)
    return app


def _add_probes(app: App) -> None:
    """Tools that keep no data."""
    waiting: set[str] = set()

    @app.tool(read_only=True)
    def echo(text: str = "", place: Place | None = None) -> dict[str, str | Place | None]:
        """Return the arguments."""
        return {"text": text, "place": place}

    @app.tool(read_only=True)
    def who_am_i(caller: Caller) -> dict[str, str]:
        """Name the caller and the surface."""
        return {"name": caller.name, "surface": caller.surface}

    @app.tool(read_only=True)
    def get_digits() -> str:
        """Return text that looks like a number."""
        return "123"

    @app.tool(read_only=True)
    def get_cover() -> Reply[Book]:
        """Return text and an image beside the data."""
        return Reply(Book(id="1", title="Atlas"), text="A cover.", images=[Image(b"pixels", "image/png")])

    @app.tool(read_only=True, surfaces=["mcp"])
    def for_models() -> bool:
        """Answer MCP clients alone."""
        return True

    @app.tool(read_only=True, surfaces=["page", "widget"])
    def for_views() -> bool:
        """Answer views alone."""
        return True

    @app.tool(read_only=True)
    async def wait(caller: Caller) -> bool:
        """Report progress, and then wait to be cancelled."""
        waiting.add(caller.id)
        try:
            caller.progress(1, 2, "Waiting")
            await anyio.sleep(60)
        finally:
            waiting.discard(caller.id)
        return False

    @app.tool(read_only=True)
    def is_waiting(caller: Caller) -> bool:
        """Say whether the caller's `wait` is running."""
        return caller.id in waiting
