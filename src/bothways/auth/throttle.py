"""Counting attempts in the database, so that all workers share one count."""

import ipaddress
import math
import time
from dataclasses import dataclass

from sqlalchemy import case, delete, update
from starlette.requests import HTTPConnection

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
        """Count an attempt before it is made, so that attempts in parallel cannot pass the limit."""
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

    def refund(self, database: Database, subject: str) -> None:
        """Take back one attempt that proved honest."""
        own = attempts.c.key == self._key(subject)
        with database.transaction(write=True) as db:
            db.execute(update(attempts).where(own).values(tries=attempts.c.tries - 1))
            db.execute(delete(attempts).where(own, attempts.c.tries <= 0))

    def _key(self, subject: str) -> str:
        # Hashed, since people type their password into the name field.
        return digest(f"{self.name} {subject}")


def address_of(connection: HTTPConnection) -> str:
    """The caller's address. One IPv6 customer has a whole /64."""
    host = connection.client.host if connection.client else ""
    try:
        address = ipaddress.IPv6Address(host)
    except ValueError:
        return host
    return str(address.ipv4_mapped or ipaddress.IPv6Network((int(address), 64), strict=False))
