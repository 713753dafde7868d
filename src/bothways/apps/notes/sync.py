"""The editor's own tools: they exchange Yjs updates. The database is the only state, so any worker serves."""

from base64 import b64decode, b64encode
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from bothways import Caller, Db, ToolError

from .document import Document
from .models import view_threads
from .site import READ, WRITE, app
from .storage import Library

Id = Annotated[str, Field(pattern=r"^[0-9a-f]{12}$")]


class Version(BaseModel):
    id: str
    status: Literal["live", "trashed", "erased"]
    version: str
    updated_ms: int
    title: str


class Versions(BaseModel):
    documents: list[Version]


class Exchange(BaseModel):
    """What the browser lacks and what the server has, in base64. The version is empty if it has nothing."""

    update: str
    vector: str
    version: str


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except BaseException as error:
        # pycrdt reports some damage as a Rust panic, which is no Exception and cannot be imported.
        if isinstance(error, ValueError) or type(error).__name__ == "PanicException":
            raise ToolError("That is not a change to a notes document. Nothing was saved.") from None
        raise


def _stored(library: Library, id: str) -> tuple[Document, str]:
    row = library.row(id)
    if row and row.status == "erased":
        raise ToolError("not_found", "That document was deleted from the trash.")
    return (Document(row.state), row.version) if row else (Document(), "")


def _exchange(document: Document, vector: str, version: str) -> Exchange:
    with _refusing_damage():
        update = document.doc.get_update(b64decode(vector, validate=True))
    return Exchange(
        update=b64encode(update).decode(),
        vector=b64encode(document.doc.get_state()).decode(),
        version=version,
    )


@app.tool(title="List versions", read_only=True, scopes=[READ], surfaces=["page"])
def list_versions(caller: Caller, db: Db) -> Versions:
    """Every document's version, from which the editor sees what it has to fetch."""
    rows = Library(db, caller.id).rows()
    return Versions(documents=[Version.model_validate(row, from_attributes=True) for row in rows])


@app.tool(title="Fetch changes", read_only=True, scopes=[READ], surfaces=["page"])
def pull_changes(caller: Caller, db: Db, id: Id, vector: str) -> Exchange:
    """The changes that a copy with this state vector lacks."""
    document, version = _stored(Library(db, caller.id), id)
    return _exchange(document, vector, version)


@app.tool(title="Send changes", idempotent=True, scopes=[WRITE], surfaces=["page"])
def push_changes(caller: Caller, db: Db, id: Id, update: str, vector: str) -> Exchange:
    """Merge an update, creating the document if it is new, and return the changes that the sender lacks."""
    library = Library(db, caller.id)
    document, version = _stored(library, id)
    before = document.doc.get_update()
    with _refusing_damage():
        document.doc.apply_update(b64decode(update, validate=True))
        view_threads(document)  # what the other tools could not read must never be stored
    if document.doc.get_update() != before:
        version = library.save(id, document)
    return _exchange(document, vector, version)


@app.tool(title="Delete forever", destructive=True, idempotent=True, scopes=[WRITE], surfaces=["page"])
def erase_document(caller: Caller, db: Db, id: Id) -> Versions:
    """Remove a document from the trash, for good."""
    Library(db, caller.id).erase(id)
    return list_versions(caller, db)
