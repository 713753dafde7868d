"""The todo app, with tools that let a test cause trouble at a chosen moment. Only a subprocess imports it."""

import resource
import time
from pathlib import Path

from bothways import Caller, Db
from bothways.apps.todo import app, writing
from bothways.apps.todo.schemas import NewTask


@app.tool()
def add_then_wait(title: str, release_file: str, caller: Caller, db: Db) -> None:
    """Write, then keep the transaction open until the file exists or the call is cancelled."""
    writing.add(db, caller.id, [NewTask(title=title)])
    print(f"waiting with {title}", flush=True)
    deadline = time.monotonic() + 90
    while not (caller.cancelled or Path(release_file).exists() or time.monotonic() > deadline):
        time.sleep(0.01)


@app.tool()
def add_with_much_progress(title: str, caller: Caller, db: Db) -> None:
    """Write, and report 200 MB of progress, far more than sockets can buffer."""
    writing.add(db, caller.id, [NewTask(title=title)])
    for step in range(1000):
        caller.progress(step, 1000, str(step).ljust(200_000, "."))
        time.sleep(0.001)


@app.tool(read_only=True)
def limit_file_size(size: int | None = None) -> None:
    """Make writing past this size fail in this process, as on a full disk. No size lifts the limit."""
    _, hard = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size or hard, hard))


@app.tool(timeout=1)
def add_then_hang(caller: Caller, db: Db) -> None:
    """Write, and ignore the caller's giving up."""
    writing.add(db, caller.id, [NewTask(title="hung")])
    time.sleep(600)
