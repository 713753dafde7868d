"""A lock between processes that ends with its holder, however that ends."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path


@contextmanager
def try_lock(path: Path, seconds: float = 0) -> Iterator[bool]:
    """Hold the lock if it is free, and say whether it was. SQLite's locks work alike on every platform."""
    if not path.exists():
        path.touch(mode=0o600)
    with closing(sqlite3.connect(path, isolation_level=None, timeout=seconds)) as db:
        try:
            db.executescript("PRAGMA journal_mode=OFF; BEGIN EXCLUSIVE")
        except sqlite3.OperationalError:
            held = False
        else:
            held = True
        yield held
