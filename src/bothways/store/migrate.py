"""Running Alembic migrations at start-up, safely when several processes start together."""

import sqlite3
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from alembic.operations import Operations
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import Connection, exc, text

from bothways.core.errors import SetupError, ToolError
from bothways.store.database import Database
from bothways.store.errors import first_line
from bothways.store.sqlite import SqliteBackend
from bothways.store.transaction import WAIT_SECONDS
from bothways.store.urls import without_password

_OWN = {"bothways_version": Path(__file__).parent / "migrations"}
_ADVISORY_LOCK = int.from_bytes(b"bothways")


def migrate(database: Database, folders: Mapping[str, Path]) -> None:
    """Bring the framework's tables, and each version table's folder, up to date in one transaction."""
    scripts = {
        table: ScriptDirectory(folder, version_locations=[folder]) for table, folder in {**_OWN, **folders}.items()
    }
    try:
        with database.transaction() as db:
            pending = [table for table, script in scripts.items() if _is_behind(db, table, script)]
        if database.is_sqlite:
            _use_wal(database)
        if pending:
            _upgrade_all(database, {table: scripts[table] for table in pending})
    except (ToolError, exc.DBAPIError, sqlite3.Error) as error:
        reason = first_line(error.__cause__ or error if isinstance(error, ToolError) else error)
        raise SetupError(f"Cannot open or migrate the database {without_password(database.url)}: {reason}") from None


def _is_behind(db: Connection, table: str, script: ScriptDirectory) -> bool:
    stored = set(MigrationContext.configure(db, opts={"version_table": table}).get_current_heads())
    if unknown := stored - {each.revision for each in script.walk_revisions()}:
        raise SetupError(
            f"The database is from a newer version ({table} is at {', '.join(sorted(unknown))}) "
            "and was left untouched. Upgrade the app, or restore a backup."
        )
    return stored != set(script.get_heads())


def _use_wal(database: Database) -> None:
    # Changing the journal mode ignores the busy timeout, so processes that start together retry.
    deadline = time.monotonic() + WAIT_SECONDS
    with database.backend.engine.connect() as db:
        while time.monotonic() < deadline:
            with suppress(sqlite3.OperationalError):
                db.connection.execute("PRAGMA journal_mode=WAL").fetchall()
                return
            time.sleep(0.05)
        db.connection.execute("PRAGMA journal_mode=WAL").fetchall()


def _upgrade_all(database: Database, scripts: Mapping[str, ScriptDirectory]) -> None:
    with database.backend.engine.connect() as db:
        db.detach()  # so that its settings go with it
        with db.begin():
            if isinstance(database.backend, SqliteBackend):
                # Alembic alters a SQLite table by copying and dropping it, which would cascade deletes.
                db.exec_driver_sql("PRAGMA foreign_keys=OFF")
                db.exec_driver_sql("PRAGMA busy_timeout=600000")
                db.exec_driver_sql("BEGIN IMMEDIATE")
            else:
                db.execute(text("SELECT pg_advisory_xact_lock(:key)"), {"key": _ADVISORY_LOCK})
                db.exec_driver_sql(database.backend.facts().set_search_path, execution_options={"no_parameters": True})
            for table, script in scripts.items():
                _upgrade(db, table, script)


def _upgrade(db: Connection, table: str, script: ScriptDirectory) -> None:
    # Alembic's own `upgrade` command makes the same call, but needs an env.py in every app.
    options = {
        "version_table": table,
        "script": script,
        "fn": lambda at, _: script._upgrade_revs("heads", at),
    }
    context = MigrationContext.configure(db, opts=options)
    with Operations.context(context):
        context.run_migrations()
