"""The change feed: hears of every commit, from this process or another, and wakes whoever watches."""

import asyncio
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from sqlalchemy import Connection, bindparam, func, select

from bothways.store.database import CHANNEL, EVERYONE, Database
from bothways.store.tables import revisions

POLL_SECONDS = 0.04
EVENTS = "\x1e"
"""An audience that starts with this is a message, for whoever watches `EVENTS`."""
_SINCE = select(revisions).where(revisions.c.sequence > bindparam("seen")).order_by(revisions.c.sequence)


class Feed:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._watchers: dict[str, set[Callable[[str], None]]] = {}
        self._heard: dict[str, int] = {}
        self._watched = asyncio.Event()

    @contextmanager
    def watch(self, audience: str, wake: Callable[[str], None]) -> Iterator[None]:
        """Call `wake` whenever this audience's revision may have risen."""
        self._watchers.setdefault(audience, set()).add(wake)
        self._watched.set()
        try:
            yield
        finally:
            self._watchers[audience].discard(wake)
            if not self._watchers[audience]:
                del self._watchers[audience]
                self._heard.pop(audience, None)

    async def run(self) -> None:
        loop = asyncio.get_running_loop()

        def hear(audience: str, revision: int | None) -> None:
            if self._watchers:
                with suppress(RuntimeError):  # the loop has closed
                    loop.call_soon_threadsafe(self._hear, audience, revision)

        self._database.on_change = hear
        if self._database.is_sqlite:
            await self._poll()
        else:
            stop = threading.Event()
            threading.Thread(target=self._listen, args=(hear, stop), name="bothways-listen", daemon=True).start()
            try:
                await asyncio.Future()
            finally:
                stop.set()

    def _hear(self, audience: str, revision: int | None) -> None:
        """A revision of None means that changes may have been missed."""
        topic = EVENTS if audience.startswith(EVENTS) else audience
        if topic != EVERYONE and topic not in self._watchers:
            return
        if revision is None:
            self._heard.clear()
        elif revision > self._heard.get(audience, 0):
            self._heard[audience] = revision
        else:  # our own commits are heard twice
            return
        groups = self._watchers.values() if topic == EVERYONE else [self._watchers[topic]]
        for wake in [wake for group in groups for wake in group]:
            wake(audience)

    async def _poll(self) -> None:
        """SQLite cannot notify, so ask it what is new, but only while someone watches."""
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
            await asyncio.sleep(POLL_SECONDS)

    def _listen(self, hear: Callable[[str, int | None], None], stop: threading.Event) -> None:
        # In a thread, since psycopg's async connection does not run on Windows' default event loop.
        import psycopg

        address = self._database.url.set(drivername="postgresql").render_as_string(hide_password=False)
        alive = {
            "connect_timeout": 5,
            "keepalives_idle": 30,
            "keepalives_interval": 10,
            "keepalives_count": 3,
        }
        while not stop.is_set():
            with suppress(psycopg.Error), psycopg.connect(address, autocommit=True, **alive) as connection:  # type: ignore[arg-type]
                connection.execute(f"LISTEN {CHANNEL}")
                hear(EVERYONE, None)
                while not stop.is_set():
                    for notice in connection.notifies(timeout=0.5):
                        app, revision, audience = notice.payload.split(" ", 2)
                        if app == self._database.app:
                            hear(audience, int(revision))
            stop.wait(0.5)
