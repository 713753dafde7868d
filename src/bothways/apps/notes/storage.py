"""Documents in the database. `state` is the truth; the other columns are derived from it, for lists."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from bothways import Db, ToolError

from .document import Document, new_id
from .passages import fold

MAX_DOCUMENTS = 1000
MAX_STATE_BYTES = 8_000_000

documents = sa.Table(
    "notes_documents",
    sa.MetaData(),
    sa.Column("owner", sa.Text, primary_key=True),
    sa.Column("id", sa.Text, primary_key=True),
    # live, trashed, or erased: an empty row that keeps another browser from uploading its copy again
    sa.Column("status", sa.Text),
    # Random, not counted: after a backup is restored, a count would repeat with other contents.
    sa.Column("version", sa.Text),
    sa.Column("updated_ms", sa.BigInteger),
    sa.Column("title", sa.Text),
    sa.Column("open_threads", sa.Integer),
    sa.Column("folded", sa.Text),
    sa.Column("state", sa.LargeBinary),
)
_c = documents.c
_LISTED = (_c.id, _c.status, _c.version, _c.updated_ms, _c.title, _c.open_threads)


@dataclass(frozen=True)
class Library:
    """One account's documents. Every query of the app goes through here, and so names the owner."""

    db: Db
    owner: str

    def row(self, id: str) -> sa.Row[*tuple[Any, ...]] | None:
        return self.db.execute(sa.select(*_LISTED, _c.state).where(self._is(id))).one_or_none()

    def rows(self) -> Sequence[sa.Row[*tuple[Any, ...]]]:
        newest_first = sa.select(*_LISTED).where(_c.owner == self.owner).order_by(_c.updated_ms.desc())
        return self.db.execute(newest_first).all()

    def search(self, words: list[str], offset: int, limit: int) -> tuple[Sequence[sa.Row[*tuple[Any, ...]]], int]:
        """A page of the live documents that hold every folded word, newest first, and how many there are."""
        holds = [_c.folded.contains(word, autoescape=True) for word in words]
        where = sa.and_(_c.owner == self.owner, _c.status == "live", *holds)
        page = sa.select(*_LISTED).where(where).order_by(_c.updated_ms.desc(), _c.id)
        return self.db.execute(page.offset(offset).limit(limit)).all(), self._count(where)

    def load(self, id: str) -> Document:
        row = self.row(id)
        if row is None or row.status == "erased":
            raise ToolError("not_found", f'No document has the id "{id}". Call search_documents for the ids.')
        if row.status == "trashed":
            raise ToolError("not_found", f'"{row.title}" is in the trash. Only the person can restore it.')
        return Document(row.state)

    def save(self, id: str, document: Document) -> str:
        """Store the document and return its new version."""
        state = document.doc.get_update()
        if len(state) > MAX_STATE_BYTES:
            raise ToolError(
                f"The document's threads and history have reached {MAX_STATE_BYTES // 1_000_000} MB. "
                "Continue in a new document."
            )
        version = new_id()
        values = {
            "status": "trashed" if document.deleted else "live",
            "version": version,
            "updated_ms": time.time_ns() // 1_000_000,
            # A paste can hold NUL, which PostgreSQL refuses in text.
            "title": document.title.replace("\0", " "),
            "folded": fold(f"{document.title}\n{document.text}").replace("\0", " "),
            "open_threads": sum(document.state(thread) == "open" for thread in document.threads()),
            "state": state,
        }
        if not self.db.execute(documents.update().where(self._is(id)).values(values)).rowcount:
            if self._count(sa.and_(_c.owner == self.owner, _c.status != "erased")) >= MAX_DOCUMENTS:
                raise ToolError(
                    f"An account holds at most {MAX_DOCUMENTS:,} documents, the trash included. "
                    "The person can make room by deleting some from the trash."
                )
            self.db.execute(documents.insert().values(owner=self.owner, id=id, **values))
        return version

    def erase(self, id: str) -> None:
        """Forget a document in the trash."""
        blank = {"status": "erased", "version": new_id(), "title": "", "folded": "", "state": b""}
        update = documents.update().where(self._is(id), _c.status != "live").values(blank)
        if not self.db.execute(update).rowcount:
            raise ToolError("conflict", "That document is not in the trash.")

    def _is(self, id: str) -> sa.ColumnElement[bool]:
        return sa.and_(_c.owner == self.owner, _c.id == id)

    def _count(self, where: sa.ColumnElement[bool]) -> int:
        return self.db.execute(sa.select(sa.func.count()).where(where)).scalar_one()
