"""The change feed: hears of every commit, from this process or another, and wakes whoever watches."""

import asyncio
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial

from sqlalchemy import Connection, bindparam, func, select

from bothways.core.log import logger
from bothways.store.database import Database
from bothways.store.errors import first_line
from bothways.store.revisions import CHANNEL, EVERYONE
from bothways.store.sqlite import SqliteBackend
from bothways.store.tables import revisions
from bothways.store.urls import libpq_string

SQLITE_POLL_SECONDS = 0.04
POOLER_POLL_SECONDS = 0.1
_SINCE = select(revisions).where(revisions.c.sequence > bindparam("seen")).order_by(revisions.c.sequence)


class Feed:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._watchers: dict[str, set[Callable[[], None]]] = {}
        self._heard: dict[str, int] = {}
        self._watched = asyncio.Event()

    @contextmanager
    def watch(self, audiences: Iterable[str], wake: Callable[[], None]) -> Iterator[None]:
        """Call `wake` whenever the revision of one of these audiences, or of everyone, may have changed."""
        audiences = {*audiences, EVERYONE}
        for audience in audiences:
            self._watchers.setdefault(audience, set()).add(wake)
        self._watched.set()
        try:
            yield
        finally:
            for audience in audiences:
                self._watchers[audience].discard(wake)
                if not self._watchers[audience]:
                    del self._watchers[audience]
                    self._heard.pop(audience, None)

    async def run(self) -> None:
        loop = asyncio.get_running_loop()

        def hear(audience: str, revision: int | None, *, certain: bool = True) -> None:
            if audience in self._watchers:
                with suppress(RuntimeError):  # the loop has closed
                    loop.call_soon_threadsafe(self._hear, audience, revision, certain)

        self._database.on_change = hear
        backend = self._database.backend
        if isinstance(backend, SqliteBackend):
            await self._poll(SQLITE_POLL_SECONDS)
        elif backend.facts().behind_pooler:  # in transaction mode, it accepts LISTEN and delivers nothing
            await self._poll(POOLER_POLL_SECONDS)
        else:
            # The channel is the whole database's, so a notice may be of an app with this name in another schema.
            stop, notified = threading.Event(), partial(hear, certain=False)
            threading.Thread(target=self._listen, args=(notified, stop), name="bothways-listen", daemon=True).start()
            try:
                await asyncio.Future()
            finally:
                stop.set()

    def _hear(self, audience: str, revision: int | None, certain: bool = True) -> None:
        """A revision of None means that changes may have been missed. Only a `certain` one silences older ones."""
        if audience not in self._watchers:
            return
        if revision is None:
            self._heard.clear()
        elif revision <= self._heard.get(audience, 0):  # our own commits are heard twice
            return
        elif certain:
            self._heard[audience] = revision
        for wake in list(self._watchers[audience]):
            wake()

    async def _poll(self, interval: float) -> None:
        """Ask the database what is new, but only while someone watches."""
        seen: int | None = None

        def news(db: Connection) -> list[tuple[str, int | None]]:
            nonlocal seen
            if seen is None:
                seen = db.scalar(select(func.max(revisions.c.sequence))) or 0
                return [(EVERYONE, None)]
            rows = db.execute(_SINCE, {"seen": seen}).all()
            seen = rows[-1].sequence if rows else seen
            return [(row.audience, row.revision) for row in rows if row.app == self._database.app]

        while True:
            if not self._watchers:
                seen = None
                self._watched.clear()
                await self._watched.wait()
            try:
                for change in await self._database.run(news):
                    self._hear(*change)
            except Exception:  # `run` has logged an outage, and calls report anything else
                await asyncio.sleep(1)
            await asyncio.sleep(interval)

    def _listen(self, hear: Callable[[str, int | None], None], stop: threading.Event) -> None:
        # In a thread, since psycopg's async connection does not run on Windows' default event loop.
        import psycopg

        from bothways.store.postgresql import CONNECT_OPTIONS

        address, failing = libpq_string(self._database.url), False
        while not stop.is_set():
            try:
                with psycopg.connect(address, autocommit=True, **CONNECT_OPTIONS) as connection:  # type: ignore[arg-type]
                    connection.execute(f"LISTEN {CHANNEL}")
                    if failing:
                        logger.warning("Listening for other processes' changes again.")
                    failing = False
                    hear(EVERYONE, None)
                    while not stop.is_set():
                        for notice in connection.notifies(timeout=0.5):
                            self._notified(notice.payload, hear)
            except psycopg.Error as error:
                if not (failing or stop.is_set()):
                    logger.warning("Cannot listen for other processes' changes, and will retry: %s", first_line(error))
                failing = True
            stop.wait(0.5)

    def _notified(self, payload: str, hear: Callable[[str, int | None], None]) -> None:
        app, revision, audience = payload.split(" ", 2)
        if app == self._database.app:
            hear(audience, int(revision))
