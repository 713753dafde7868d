"""Revisions: the counters that tell a view when to fetch again.

An audience is a user's id, a topic, or everyone. Each has one row, however many people are in it.
"""

import zlib
from collections.abc import Collection

from sqlalchemy import Connection, bindparam, func, select, text

from bothways.store.tables import revisions

EVERYONE = "*"
EVENTS = "\x1e"
"""The audience that hears of new rows in the events table."""
CHANNEL = "bothways_changes"

_INCREMENT = text(
    "INSERT INTO bothways_revisions (app, audience, revision, sequence)"
    " VALUES (:app, :audience, 1, (SELECT coalesce(max(sequence), 0) + 1 FROM bothways_revisions))"
    " ON CONFLICT (app, audience) DO UPDATE"
    " SET revision = bothways_revisions.revision + 1, sequence = excluded.sequence RETURNING revision"
)
_INCREMENT_AND_NOTIFY = text(
    f"WITH changed AS ({_INCREMENT.text})"
    f" SELECT revision, pg_notify('{CHANNEL}', :app || ' ' || revision || ' ' || :audience) FROM changed"
)
# The last lock that a write takes, and held only through its commit. So revisions cannot deadlock, and sequence
# numbers are in the order of commits, which polling relies on. NOTIFY holds a lock of the same reach anyway.
_LOCK = text(f"SELECT pg_advisory_xact_lock({int.from_bytes(b'revision')})")
_SUM = select(func.coalesce(func.sum(revisions.c.revision), 0)).where(revisions.c.app == bindparam("app"))
_OWN = _SUM.where((revisions.c.audience == bindparam("user")) | (revisions.c.audience == EVERYONE))
_SEVERAL = _SUM.where(revisions.c.audience.in_(bindparam("audiences", expanding=True)))


def increment(db: Connection, app: str, audiences: Collection[str]) -> dict[str, int]:
    """Increment these audiences' revisions, and return the new ones. Nothing that may wait for a lock may follow."""
    statement = _INCREMENT
    if db.dialect.name == "postgresql":
        db.execute(_LOCK).close()
        statement = _INCREMENT_AND_NOTIFY
    return {each: db.execute(statement, {"app": app, "audience": each}).scalar_one() for each in audiences}


def read(db: Connection, app: str, user_id: str, topics: Collection[str]) -> int:
    """A number that changes whenever what this user sees does. `topics` are audiences."""
    if not topics:
        return int(db.execute(_OWN, {"app": app, "user": user_id}).scalar_one())
    total = db.execute(_SEVERAL, {"app": app, "audiences": [user_id, EVERYONE, *topics]}).scalar_one()
    # Leaving a topic lowers the sum, perhaps by just what other changes have added. So the set of topics is part of
    # the number, which stays below JavaScript's 2**53.
    membership = zlib.crc32("\0".join(sorted(topics)).encode()) % (2**24 - 1) + 1
    return (membership << 28) + int(total)
