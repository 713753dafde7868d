"""Running background jobs. A lease gives each to one process, and lets another resume it after a crash."""

import asyncio
import math
import secrets
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from sqlalchemy import Connection, Row, delete, select, update

from bothways.core.caller import ANONYMOUS, Caller, User
from bothways.core.errors import ToolError
from bothways.core.execution import Execution, Executor
from bothways.core.job import Job, JobKind
from bothways.core.log import logger, unexpected
from bothways.store.database import Database
from bothways.store.jobs import KEPT_DAYS, UNFINISHED
from bothways.store.tables import jobs

CONCURRENCY = 2
LEASE_SECONDS = 20.0
TIME_LIMIT = 900.0
MAX_ATTEMPTS = 3
_TICK = 0.25


class Worker:
    def __init__(self, database: Database, executor: Executor, kinds: Mapping[str, JobKind]) -> None:
        self._database = database
        self._executor = executor
        self._kinds = kinds
        self._prune_at = 0.0

    async def run(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            for _ in range(CONCURRENCY):
                tasks.create_task(self._work())

    async def _work(self) -> None:
        while True:
            try:
                await self._prune()
                # Looking is a read, so that an idle worker never takes the write lock.
                waiting = await self._database.run(lambda db: db.scalar(self._next()))
                if waiting and (row := await self._database.run(self._claim, write=True)):
                    await self._supervise(row)
                else:
                    await asyncio.sleep(_TICK)
            except Exception as error:  # the lease runs out, and the job is resumed
                if not isinstance(error, ToolError):
                    logger.exception("The job worker failed")
                await asyncio.sleep(2)

    def _next(self) -> Any:
        free = (jobs.c.app == self._database.app) & UNFINISHED & (jobs.c.lease_until < time.time())
        return select(jobs.c.id).where(free, jobs.c.name.in_(self._kinds)).order_by(jobs.c.created).limit(1)

    def _claim(self, db: Connection) -> Row[Any] | None:
        chosen = db.scalar(self._next().with_for_update(skip_locked=True))
        taken = update(jobs).where(jobs.c.id == chosen).returning(jobs)
        lease = {"lease": secrets.token_hex(8), "lease_until": time.time() + LEASE_SECONDS}
        return db.execute(taken.values(state="running", attempts=jobs.c.attempts + 1, **lease)).first()

    async def _supervise(self, row: Row[Any]) -> None:
        job = Job(row.id)
        task = asyncio.create_task(self._perform(row, job))
        shown, renewed = None, time.monotonic()
        try:
            while not task.done():
                changed = job._progress != shown
                if changed or time.monotonic() - renewed > LEASE_SECONDS / 4:
                    shown, renewed = job._progress, time.monotonic()
                    if not await self._save(row, vars(shown), announce=changed):
                        return  # the lease ran out, and another process has the job
                await asyncio.wait([task], timeout=_TICK)
            await self._save(row, vars(job._progress) | task.result(), announce=True)
        except asyncio.CancelledError:  # shutting down: hand the job back, and do not count the attempt
            with suppress(ToolError):
                await self._save(row, {"state": "queued", "lease_until": 0, "attempts": row.attempts - 1})
            raise
        finally:
            job.cancelled = True
            task.cancel()

    async def _perform(self, row: Row[Any], job: Job) -> dict[str, Any]:
        """The columns that say how the job ended."""
        if row.attempts > MAX_ATTEMPTS:
            return {
                "state": "failed",
                "error": f"The job was interrupted {MAX_ATTEMPTS} times. Start it again.",
            }
        kind, limit = self._kinds[row.name], asyncio.timeout(TIME_LIMIT)
        try:
            signature, caller = kind.signature, _caller(row)
            arguments, given = signature.parse(row.arguments), {Job: job}
            run = Execution(
                self._executor, signature.plan, arguments, caller, write=True, finish=signature.encode, provided=given
            )
            async with limit:
                outcome = await run.run(math.inf)
            return {"state": "done", "result": outcome.data}
        except ToolError as error:
            return {"state": "failed", "error": error.message}
        except BaseException:  # a job's own SystemExit or CancelledError must not end the worker
            if job.cancelled:
                raise
            late = f"The job took more than its {TIME_LIMIT:g} seconds."
            return {
                "state": "failed",
                "error": late if limit.expired() else unexpected(f"The job {row.name}").message,
            }

    async def _save(self, row: Row[Any], values: dict[str, Any], *, announce: bool = False) -> bool:
        def save(db: Connection) -> bool:
            if announce:  # first, as a tool does, so that the two cannot deadlock
                self._database.changed(row.owner)
            held = update(jobs).where(jobs.c.id == row.id, jobs.c.lease == row.lease, UNFINISHED)
            return db.execute(held.values({"lease_until": time.time() + LEASE_SECONDS} | values)).rowcount == 1

        return await self._database.run(save, write=True)

    async def _prune(self) -> None:
        if time.time() > self._prune_at:
            self._prune_at = time.time() + 3600
            old = delete(jobs).where(jobs.c.app == self._database.app, jobs.c.created < time.time() - KEPT_DAYS * 86400)
            await self._database.run(lambda db: db.execute(old).close(), write=True)


def _caller(row: Row[Any]) -> Caller:
    scopes = row.caller["scopes"]
    profile = {"email": row.caller.get("email"), "claims": row.caller.get("claims", {})}
    user = User(row.owner, row.caller["name"], None if scopes is None else frozenset(scopes), **profile)
    return Caller(ANONYMOUS if user == ANONYMOUS else user, row.caller["surface"], row.caller["base_url"])
