"""The pages and their full-text index, in an SQLite file that is derived from the folder and safe to delete.

Several workers share the file. Each may update it, and skips what another has already done.
"""

import sqlite3
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from queue import Empty, SimpleQueue

from bothways.apps.docs.addresses import join_link, title_from_name
from bothways.apps.docs.document import Document
from bothways.apps.docs.folder import Folder, UnreadableError
from bothways.apps.docs.front_matter import split_front_matter
from bothways.apps.docs.words import spellings, terms

FORMAT = 1  # part of the file's name; raise it when the tables or the terms change
_WAIT = 120  # seconds, for another worker's batch
_SCHEMA = """
PRAGMA journal_mode = WAL;
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS state AS SELECT 0 AS generation;
CREATE TABLE IF NOT EXISTS files (source TEXT PRIMARY KEY, stamp TEXT NOT NULL, warning TEXT);
CREATE TABLE IF NOT EXISTS pages (
    source TEXT PRIMARY KEY, title TEXT, description TEXT, position REAL, markdown TEXT);
CREATE TABLE IF NOT EXISTS links (source TEXT, target TEXT, PRIMARY KEY (source, target));
CREATE INDEX IF NOT EXISTS links_by_target ON links (target);
CREATE TABLE IF NOT EXISTS sections (
    id INTEGER PRIMARY KEY, source TEXT, position INTEGER, heading TEXT, anchor TEXT, text TEXT);
CREATE INDEX IF NOT EXISTS sections_by_source ON sections (source);
CREATE VIRTUAL TABLE IF NOT EXISTS terms
    USING fts5(title, heading, parents, recurring, body, spellings, tokenize = ascii);
COMMIT;
"""


class Index:
    def __init__(self, path: Path, folder: Folder) -> None:
        self._path = path
        self._folder = folder
        self._idle: SimpleQueue[sqlite3.Connection] = SimpleQueue()
        path.parent.mkdir(parents=True, exist_ok=True)
        self._create()

    def _create(self) -> None:
        deadline = time.monotonic() + _WAIT
        while True:
            try:
                with self._connection() as db:
                    db.executescript(_SCHEMA)
                return
            except sqlite3.OperationalError as error:
                # SQLite does not wait for the lock that the switch to WAL needs, and workers start together.
                if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                    raise
                time.sleep(0.05)

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        try:
            db = self._idle.get_nowait()
        except Empty:
            db = sqlite3.connect(self._path, timeout=_WAIT, isolation_level=None, check_same_thread=False)
        try:
            with db:
                yield db
        except BaseException:
            db.close()
            raise
        self._idle.put(db)

    @contextmanager
    def transaction(self, *, write: bool = False) -> Iterator[sqlite3.Connection]:
        with self._connection() as db:
            if write:
                db.execute("PRAGMA synchronous = NORMAL")
            db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            yield db

    def close(self) -> None:
        while not self._idle.empty():
            self._idle.get().close()

    def outdated(self) -> dict[str, str | None]:
        """The files that differ from the index, each with its new stamp, or None if it is gone."""
        with self.transaction() as db:
            stored = dict(db.execute("SELECT source, stamp FROM files"))
        found = self._folder.stamps()
        return {name: found.get(name) for name in sorted(stored | found) if stored.get(name) != found.get(name)}

    def update(self, files: Iterable[tuple[str, str | None]]) -> None:
        with self.transaction(write=True) as db:
            for source, stamp in files:
                (stored,) = db.execute("SELECT max(stamp) FROM files WHERE source = ?", [source]).fetchone()
                if stored == stamp:
                    continue
                _remove(db, source)
                if stamp is not None:
                    db.execute("INSERT INTO files VALUES (?, ?, ?)", [source, stamp, self._add(db, source)])
                db.execute("UPDATE state SET generation = generation + 1")

    def _add(self, db: sqlite3.Connection, source: str) -> str | None:
        """Store one page. Returns a warning if it has a fault."""
        try:
            matter, markdown = split_front_matter(self._folder.read(source))
            document = Document(markdown)
            links = document.links()
        except UnreadableError as error:
            return f"Skipped {source!r}: {error}"
        except RecursionError:
            return f"Skipped {source!r}: it is nested too deeply."
        except Exception as error:  # whatever a parser trips over, one file must not stop the site
            return f"Skipped {source!r}: it cannot be parsed ({error!r})."
        if matter.draft:
            return None
        title = matter.title or document.title or title_from_name(source)
        db.execute(
            "INSERT INTO pages VALUES (?, ?, ?, ?, ?)", [source, title, matter.description, matter.order, markdown]
        )
        targets = dict.fromkeys(link.target for href in links if (link := join_link(source, href)))
        db.executemany("INSERT INTO links VALUES (?, ?)", [(source, target) for target in targets])
        _add_sections(db, source, title, matter.description, document)
        return matter.problem and f"In {source!r}, {matter.problem}"

    def warnings(self) -> set[str]:
        with self.transaction() as db:
            return {row[0] for row in db.execute("SELECT warning FROM files WHERE warning IS NOT NULL")}

    def is_linked(self, source: str) -> bool:
        with self.transaction() as db:
            return db.execute("SELECT 1 FROM links WHERE target = ?", [source]).fetchone() is not None


def _remove(db: sqlite3.Connection, source: str) -> None:
    db.execute("DELETE FROM terms WHERE rowid IN (SELECT id FROM sections WHERE source = ?)", [source])
    for table in ("sections", "links", "pages", "files"):
        db.execute(f"DELETE FROM {table} WHERE source = ?", [source])


def _add_sections(db: sqlite3.Connection, source: str, title: str, description: str, document: Document) -> None:
    above = {0: title}  # the headings that the current section stands under, by level
    for position, section in enumerate(document.sections):
        above = {level: heading for level, heading in above.items() if level < max(section.level, 1)}
        text = section.text if position else f"{description} {section.text}".strip()
        is_top = position == 0 and section.level <= 1
        row = db.execute(
            "INSERT INTO sections VALUES (NULL, ?, ?, ?, ?, ?)",
            [source, position, section.heading or title, "" if is_top else section.anchor, text],
        )
        body = terms(text)
        columns = (
            [] if position else [*terms(title), *spellings(title)],
            [*terms(section.heading), *spellings(section.heading)],
            terms(" ".join(dict.fromkeys(above.values()))),
            [term for term, count in Counter(body).items() if count > 2],
            body,
            spellings(text),
        )
        db.execute(
            "INSERT INTO terms (rowid, title, heading, parents, recurring, body, spellings)"
            " VALUES (?, ?, ?, ?, ?, ?, ?)",
            [row.lastrowid, *map(" ".join, columns)],
        )
        if section.level:
            above[section.level] = section.heading
