"""A consistent copy of a database that is in use."""

import os
import shutil
import sqlite3
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path

from sqlalchemy import URL

from bothways.core.errors import SetupError
from bothways.store.urls import libpq_string, without_password


def back_up(url: URL, target: Path) -> None:
    """Write a SQLite file, or a `pg_dump` archive. It has the target's name only once it is whole."""
    if target.exists():
        raise SetupError(f"{target} exists already. Name a new file.")
    try:
        with tempfile.TemporaryDirectory(dir=target.parent) as folder:
            copy = Path(folder, "backup")
            copy.touch(mode=0o600)
            (_copy_sqlite if url.get_backend_name() == "sqlite" else _dump_postgresql)(url, copy)
            copy.rename(target)
    except OSError as error:
        raise SetupError(f"Cannot write {target} ({error.strerror}).") from None


def _copy_sqlite(url: URL, copy: Path) -> None:
    source = Path(url.database or "")
    if not source.is_file():
        raise SetupError(f"There is no database at {source}. Check --app, --database and BOTHWAYS_HOME.")
    try:
        with closing(sqlite3.connect(source)) as original, closing(sqlite3.connect(copy)) as duplicate:
            original.backup(duplicate)
    except sqlite3.Error as error:
        raise SetupError(f"Cannot back up {source}: {error}.") from None


def _dump_postgresql(url: URL, copy: Path) -> None:
    program = shutil.which("pg_dump")
    if program is None:
        raise SetupError("Backing up PostgreSQL needs pg_dump. Install PostgreSQL's client programs.")
    # The password goes by the environment, since anyone on the machine can read a command line.
    public, password = libpq_string(without_password(url)), url.password or url.query.get("password")
    done = subprocess.run(
        [program, "--format=custom", "--no-owner", "--no-password", f"--file={copy}", f"--dbname={public}"],
        env={**os.environ, **({"PGPASSWORD": str(password)} if password else {})},
        capture_output=True,
        text=True,
    )
    if done.returncode:
        raise SetupError(" ".join(done.stderr.split()))
