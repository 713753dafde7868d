"""Counting attempts in the database, so that all workers share one count."""

import math
import time
from dataclasses import dataclass

from sqlalchemy import Connection, case, select

from bothways.auth.credentials import digest
from bothways.auth.tables import attempts
from bothways.core.errors import ToolError
from bothways.store.database import Database


class Throttled(ToolError):
    def __init__(self, seconds: float) -> None:
        minutes = math.ceil(seconds / 60)
        wait = "a minute" if minutes <= 1 else f"{minutes} minutes"
        super().__init__("rate_limited", f"Too many attempts. Try again in {wait}.")
        self.headers = {"retry-after": str(math.ceil(seconds))}


@dataclass(frozen=True)
class Limit:
    name: str
    tries: int
    seconds: int

    def spend(self, database: Database, subject: str) -> None:
        """Count an attempt, and refuse it if it is one too many."""
        now = time.time()
        lapsed = attempts.c.expires <= now
        counted = (
            database.insert(attempts)
            .values(key=self._key(subject), tries=1, expires=now + self.seconds)
            .on_conflict_do_update(
                index_elements=["key"],
                set_={
                    "tries": case((lapsed, 1), else_=attempts.c.tries + 1),
                    "expires": case((lapsed, now + self.seconds), else_=attempts.c.expires),
                },
            )
            .returning(attempts.c.tries, attempts.c.expires)
        )
        with database.transaction(write=True) as db:
            tries, expires = db.execute(counted).one()
            if tries > self.tries:
                raise Throttled(expires - now)

    def check(self, db: Connection, subject: str) -> None:
        """Refuse if there are no tries left. It counts nothing."""
        now = time.time()
        used_up = select(attempts.c.expires).where(
            attempts.c.key == self._key(subject), attempts.c.tries >= self.tries, attempts.c.expires > now
        )
        if expires := db.scalar(used_up):
            raise Throttled(expires - now)

    def _key(self, subject: str) -> str:
        # Hashed, since people type their password into the name field.
        return digest(f"{self.name} {subject}")
