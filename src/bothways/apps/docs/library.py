"""The folder, its index and its catalog as one thing, for the tools and the pages to read."""

import hashlib
import os
import sqlite3
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from urllib.parse import quote

from bothways import SetupError, ToolError
from bothways.apps.docs.catalog import Catalog, Page
from bothways.apps.docs.document import Document
from bothways.apps.docs.folder import Folder
from bothways.apps.docs.index import FORMAT, Index
from bothways.apps.docs.search import Hit, search
from bothways.apps.docs.words import parse_query, snippet

MAX_QUERY_LENGTH = 300


@dataclass(frozen=True)
class Found:
    page: Page
    hit: Hit
    snippet: str

    @property
    def route(self) -> str:
        return f"{self.page.route}#{quote(self.hit.anchor)}" if self.hit.anchor else self.page.route


class Library:
    index: Index  # once opened

    def __init__(self, directory: Path) -> None:
        self.folder = Folder(directory)
        self.id = hashlib.sha256(os.fsencode(self.folder.root)).hexdigest()[:10]
        self._latest: tuple[int, Catalog] | None = None

    def open(self, home: Path) -> None:
        path = home / "docs-index" / f"{self.id}-{FORMAT}.sqlite3"
        self._latest = None
        try:
            self.index = Index(path, self.folder)
        except (OSError, sqlite3.Error) as error:
            raise SetupError(
                f"The search index {path} cannot be used ({error}). If it exists, delete it: it is rebuilt."
            ) from None

    def catalog(self) -> Catalog:
        with self.index.transaction() as db:
            return self._catalog(db)

    def _catalog(self, db: sqlite3.Connection) -> Catalog:
        (generation,) = db.execute("SELECT generation FROM state").fetchone()  # any worker may raise it
        latest = self._latest
        if latest is None or latest[0] != generation:
            rows = db.execute("SELECT source, title, description, position FROM pages")
            catalog = Catalog((Page(*row) for row in rows), self.folder.root.name, partial(_links_of, db))
            self._latest = latest = generation, catalog
        return latest[1]

    def markdown(self, page: Page) -> str:
        with self.index.transaction() as db:
            row = db.execute("SELECT markdown FROM pages WHERE source = ?", [page.source]).fetchone()
        if row is None:
            raise ToolError("not_found", f"{page.source} has just been removed. Call search_docs.")
        return str(row[0])

    def document(self, page: Page) -> Document:
        return Document(self.markdown(page))

    def search(self, query: str, limit: int) -> list[Found]:
        words = parse_query(query)
        with self.index.transaction() as db:  # one snapshot, so that every hit's page is in the catalog
            pages, hits = self._catalog(db).by_source, search(db, words, limit)
        return [Found(pages[hit.source], hit, snippet(hit.text, words)) for hit in hits]


def _links_of(db: sqlite3.Connection, source: str) -> list[str]:
    return [row[0] for row in db.execute("SELECT target FROM links WHERE source = ? ORDER BY rowid", [source])]
