"""Starting background jobs and reading how they stand."""

import secrets
import time
from collections.abc import Callable, Mapping
from typing import Any

from pydantic_core import to_jsonable_python
from sqlalchemy import Connection, delete, func, insert, select

from bothways.core.callables import name_of
from bothways.core.caller import Caller
from bothways.core.errors import SetupError, ToolError
from bothways.core.job import JobKind, JobStatus
from bothways.store.tables import jobs

MAX_UNFINISHED = 50
MAX_KEPT = 1000
KEPT_DAYS = 30
UNFINISHED = jobs.c.state.in_(["queued", "running"])


class Jobs:
    """`app.jobs`."""

    def __init__(self, app: str, kinds: Mapping[str, JobKind]) -> None:
        self._app = app
        self._kinds = kinds

    def start(self, job: Callable[..., Any], db: Connection, caller: Caller, /, **arguments: Any) -> JobStatus:
        """Queue a job in `db`'s transaction, so that it runs only if the call succeeds."""
        name = next((name for name, kind in self._kinds.items() if kind.function == job), name_of(job))
        if name not in self._kinds:
            raise SetupError(f"{name} is not a job. Decorate it with @app.job.")
        arguments = to_jsonable_python(arguments)
        self._kinds[name].signature.parse(arguments)
        self._make_room(db, caller.id)
        scopes = None if caller.scopes is None else sorted(caller.scopes)
        row = {
            "id": secrets.token_urlsafe(16),
            "app": self._app,
            "owner": caller.id,
            "caller": {
                "name": caller.name,
                "email": caller.email,
                "claims": to_jsonable_python(dict(caller.claims), fallback=str),
                "scopes": scopes,
                "surface": caller.surface,
                "base_url": caller.base_url,
            },
            "name": name,
            "arguments": arguments,
            "state": "queued",
            "created": time.time(),
        }
        db.execute(insert(jobs).values(**row, done=0, attempts=0, lease_until=0))
        return self.get(db, caller, str(row["id"]))

    def get(self, db: Connection, caller: Caller, job_id: str) -> JobStatus:
        """A job of this caller's. Another's is `not_found`."""
        mine = select(jobs).where(jobs.c.app == self._app, jobs.c.owner == caller.id, jobs.c.id == job_id)
        row = db.execute(mine).mappings().first() if job_id.isprintable() else None
        if row is None:
            raise ToolError("not_found", f"There is no such job. Jobs are kept for {KEPT_DAYS} days.")
        return JobStatus.model_validate(dict(row))

    def _make_room(self, db: Connection, owner: str) -> None:
        mine = (jobs.c.app == self._app) & (jobs.c.owner == owner)
        if db.execute(select(func.count()).where(mine, UNFINISHED)).scalar_one() >= MAX_UNFINISHED:
            raise ToolError("rate_limited", f"{MAX_UNFINISHED} jobs are already waiting. Try again when one is done.")
        newest = select(jobs.c.id).where(mine).order_by(jobs.c.created.desc()).limit(MAX_KEPT - 1)
        db.execute(delete(jobs).where(mine, ~UNFINISHED, jobs.c.id.not_in(newest)))
