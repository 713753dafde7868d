"""Connecting to SQLite and PostgreSQL, and telling an outage from a bug."""

import importlib.util
import os
import sqlite3
from pathlib import Path
from typing import Any
from weakref import WeakSet

from sqlalchemy import URL, Engine, create_engine, event, exc, make_url

from bothways.core.errors import SetupError
from bothways.settings import Settings

LOCK_SECONDS = 15
_SQLITE_OUTAGES = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN)


def database_url(settings: Settings, app: str) -> URL:
    if settings.database_url is None:
        return URL.create("sqlite", database=str(settings.home / f"{app}.db"))
    expected = "DATABASE_URL must look like sqlite:///path/to/file.db or postgresql://user:password@host/name."
    try:
        url = make_url(settings.database_url)
    except (exc.ArgumentError, ValueError):
        raise SetupError(expected) from None
    if url.get_backend_name() in ("postgres", "postgresql"):
        if importlib.util.find_spec("psycopg") is None:
            raise SetupError.missing_extra("postgres")
        return url.set(drivername="postgresql+psycopg")
    if url.get_backend_name() != "sqlite" or url.database in (None, "", ":memory:"):
        raise SetupError(expected)
    return URL.create("sqlite", database=str(Path(url.database or "").expanduser().absolute()))


def create_engines(url: URL) -> tuple[Engine, Engine]:
    """A reader that cannot write, and a writer. Neither puts users' text into its exceptions."""
    if url.get_backend_name() == "sqlite":
        _create_file(Path(url.database or ""))
        return _sqlite(url, "query_only=ON"), _sqlite(url, "synchronous=FULL")
    # Two pools, so that writers who wait for a lock cannot starve sign-in and health checks.
    reader = _postgresql(url, isolation_level="REPEATABLE READ", execution_options={"postgresql_readonly": True})
    return reader, _postgresql(url)


def without_password(url: URL) -> URL:
    """libpq takes a password in the query too."""
    query = url.difference_update_query(["password", "sslpassword"]).query
    return URL.create(url.get_backend_name(), url.username, None, url.host, url.port, url.database, query)


def _postgresql(url: URL, **options: Any) -> Engine:
    return create_engine(
        url,
        hide_parameters=True,
        pool_size=5,
        max_overflow=5,
        pool_timeout=LOCK_SECONDS,
        pool_pre_ping=True,
        connect_args={"connect_timeout": 5},
        **options,
    )


def _create_file(path: Path) -> None:
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        # Closing any descriptor of a file drops the process's SQLite locks on it, so never open an old one.
        if not path.exists():
            path.touch(mode=0o600)
        if not (os.access(path, os.W_OK) and os.access(path.parent, os.W_OK)):
            raise PermissionError(0, "Permission denied")
    except OSError as error:
        raise SetupError(
            f"Cannot write to {path} ({error.strerror}). Set BOTHWAYS_HOME or DATABASE_URL to a writable place."
        ) from None


class _SqliteConnection(sqlite3.Connection):
    """Closes a transaction's cursors with it. One left half read would keep later reads on its snapshot."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._cursors: WeakSet[sqlite3.Cursor] = WeakSet()

    def cursor(self) -> sqlite3.Cursor:  # type: ignore[override]  # SQLAlchemy passes no factory
        self._cursors.add(cursor := super().cursor())
        return cursor

    def commit(self) -> None:
        self._close_cursors()
        super().commit()

    def rollback(self) -> None:
        self._close_cursors()
        super().rollback()

    def _close_cursors(self) -> None:
        for cursor in list(self._cursors):
            cursor.close()


def _sqlite(url: URL, pragma: str) -> Engine:
    # With no isolation level the driver begins nothing itself; Database says BEGIN or BEGIN IMMEDIATE.
    options = {
        "isolation_level": None,
        "timeout": LOCK_SECONDS,
        "check_same_thread": False,
        "factory": _SqliteConnection,
    }
    engine = create_engine(
        url, hide_parameters=True, pool_size=16, max_overflow=-1, pool_use_lifo=True, connect_args=options
    )

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, record: Any) -> None:
        connection.execute("PRAGMA foreign_keys=ON")
        connection.execute(f"PRAGMA {pragma}")

    return engine


def driver_error(error: BaseException) -> BaseException:
    return error.orig if isinstance(error, exc.DBAPIError) and error.orig else error


def is_outage(error: BaseException) -> bool:
    """Whether the database is down, locked or full, which waiting may cure."""
    cause = driver_error(error)
    if isinstance(cause, sqlite3.Error):
        return getattr(cause, "sqlite_errorcode", 0) & 0xFF in _SQLITE_OUTAGES
    return isinstance(error, exc.OperationalError | exc.TimeoutError) or (
        isinstance(error, exc.DBAPIError) and error.connection_invalidated
    )
