"""Transactions, and the revisions that they raise."""

import asyncio
import secrets
import threading
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

from sqlalchemy import Connection, Row, Select, Table, bindparam, exc, func, select, text
from sqlalchemy.dialects import postgresql, sqlite

from bothways.core.errors import ToolError
from bothways.core.log import logger
from bothways.settings import Settings
from bothways.store import tables
from bothways.store.engines import LOCK_SECONDS, create_engines, database_url, driver_error, is_outage

T = TypeVar("T")
EVERYONE = "*"
CHANNEL = "bothways_changes"

_INCREMENT = text(
    "INSERT INTO bothways_revisions (app, audience, revision, sequence)"
    " VALUES (:app, :audience, 1, (SELECT coalesce(max(sequence), 0) + 1 FROM bothways_revisions))"
    " ON CONFLICT (app, audience) DO UPDATE"
    " SET revision = bothways_revisions.revision + 1, sequence = excluded.sequence RETURNING revision"
)
_READ = select(func.coalesce(func.sum(tables.revisions.c.revision), 0)).where(
    tables.revisions.c.app == bindparam("app"),
    (tables.revisions.c.audience == bindparam("user")) | (tables.revisions.c.audience == EVERYONE),
)


@dataclass
class _Write:
    db: Connection
    thread: int = field(default_factory=threading.get_ident)
    incremented: dict[str, int] = field(default_factory=dict)


class Database:
    """One app's handle on its database. Nothing connects until the first transaction."""

    handle: type = Connection

    def __init__(self, settings: Settings, app: str) -> None:
        self.app = app
        self.url = database_url(settings, app)
        self.is_sqlite = self.url.get_backend_name() == "sqlite"
        self.reader, self.writer = create_engines(self.url)
        self.on_change: Callable[[str, int], None] = lambda audience, revision: None
        # Apart from the tools' threads, so that slow tools cannot starve sign-in or health checks.
        self._threads = ThreadPoolExecutor(8, "bothways-db")
        # SQLite's own waiting is an unfair sleep-and-retry; within a process, writers queue here instead.
        self._write_lock = threading.Lock()
        self._closed = False
        self._idle: list[Connection] = []
        self._write: ContextVar[_Write | None] = ContextVar("write", default=None)

    @contextmanager
    def transaction(self, *, write: bool = False) -> Iterator[Connection]:
        """Commit on success, else roll back. An outage is `unavailable`. Within a write, this joins it."""
        if current := self._current():
            yield current.db
            return
        try:
            with self._writing() if write else self._reading() as db:
                yield db
        except Exception as error:
            if not is_outage(error):
                raise
            logger.error("The database is unavailable: %s", str(driver_error(error)).partition("\n")[0])
            raise ToolError("unavailable", "The database is unavailable or full. Try again shortly.") from error

    async def run(self, work: Callable[[Connection], T], *, write: bool = False) -> T:
        """Run `work` in a transaction, off the event loop."""

        def transact() -> T:
            with self.transaction(write=write) as db:
                return work(db)

        # Writers may wait long for their turn, so they must not take the readers' threads.
        return await asyncio.get_running_loop().run_in_executor(None if write else self._threads, transact)

    async def first(
        self, query: Select[*tuple[Any, ...]], parameters: Mapping[str, Any]
    ) -> Row[*tuple[Any, ...]] | None:
        """One row by its index, for what every request looks up.

        SQLite's readers do not wait for its writers, so there the event loop reads it itself, in less
        time than handing it to a thread would take. It never waits for a lock: then a thread does.
        """
        if self.is_sqlite:
            with suppress(exc.DBAPIError):
                return self._on_loop.execute(query, parameters).first()
        return await self.run(lambda db: db.execute(query, parameters).first())

    def changed(self, *audiences: str) -> None:
        """Raise these users' revisions, in the open write if there is one. Pages hear of it on commit."""
        with self.transaction(write=True) as db:
            current = self._current()
            assert current
            for audience in sorted(set(audiences) - current.incremented.keys()):
                revision = db.execute(_INCREMENT, {"app": self.app, "audience": audience}).scalar_one()
                current.incremented[audience] = revision
                if not self.is_sqlite:
                    db.execute(select(func.pg_notify(CHANNEL, f"{self.app} {revision} {audience}")))

    def revision(self, db: Connection, user_id: str) -> int:
        """A number that rises with each change to what this user sees."""
        return int(db.execute(_READ, {"app": self.app, "user": user_id}).scalar_one())

    def insert(self, table: Table) -> Any:
        """An INSERT that has `on_conflict_do_nothing` and `on_conflict_do_update`."""
        return (sqlite if self.is_sqlite else postgresql).insert(table)

    def secret(self, name: str) -> bytes:
        """A random key that all workers share, made on first use."""
        with self.transaction(write=True) as db:
            row = {"name": name, "value": secrets.token_hex(32)}
            db.execute(self.insert(tables.secrets).values(row).on_conflict_do_nothing())
            stored = db.execute(select(tables.secrets.c.value).where(tables.secrets.c.name == name))
            return bytes.fromhex(stored.scalar_one())

    def close(self) -> None:
        self._closed = True
        self._threads.shutdown()
        if db := vars(self).pop("_on_loop", None):
            db.close()
        while self._idle:
            self._idle.pop().close()
        self.reader.dispose()
        self.writer.dispose()

    @cached_property
    def _on_loop(self) -> Connection:
        db = self.reader.connect()
        db.detach()  # so that its setting goes with it
        db.exec_driver_sql("PRAGMA busy_timeout=0").close()
        return db

    def _current(self) -> _Write | None:
        # A task or thread that a tool starts inherits the variable, but must not use the connection.
        current = self._write.get()
        return current if current and current.thread == threading.get_ident() else None

    @contextmanager
    def _writing(self) -> Iterator[Connection]:
        if self.is_sqlite and not self._write_lock.acquire(timeout=LOCK_SECONDS):
            raise exc.TimeoutError("another write has held the lock too long")
        try:
            with self.writer.connect() as db, db.begin():
                if self.is_sqlite:
                    # Locking at once spares a writer the failure of upgrading a stale read.
                    db.connection.execute("BEGIN IMMEDIATE")
                current = _Write(db)
                token = self._write.set(current)
                try:
                    yield db
                finally:
                    self._write.reset(token)
                self._commit(db)
        finally:
            if self.is_sqlite:
                self._write_lock.release()
        for audience, revision in current.incremented.items():
            self.on_change(audience, revision)

    @contextmanager
    def _reading(self) -> Iterator[Connection]:
        # On SQLite the pool's bookkeeping costs more than a read, so readers stay checked out between uses.
        try:
            db = self._idle.pop()
        except IndexError:
            db = self.reader.connect()
        try:
            with db.begin():
                if self.is_sqlite:
                    db.connection.execute("BEGIN")
                yield db
        except BaseException:
            db.close()
            raise
        if self.is_sqlite and not (db.closed or self._closed or db.get_execution_options()):
            self._idle.append(db)
        else:
            db.close()

    def _commit(self, db: Connection) -> None:
        try:
            db.commit()
        except exc.DBAPIError as error:
            if not error.connection_invalidated:
                raise
            message = "The database went away while saving, so the outcome is unknown. Read before you retry."
            raise ToolError("unavailable", message) from error
