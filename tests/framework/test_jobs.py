import asyncio
import threading

import pytest
from sqlalchemy import text

from bothways import App, Caller, Db, Job, JobStatus, ToolError
from bothways.testing import serve
from tests.support import eventually


def make_app(work):
    app = App("jobs")
    app.job(work)

    @app.tool
    def start(topic: str, caller: Caller, db: Db) -> JobStatus:
        """Start the job."""
        status = app.jobs.start(work, db, caller, topic=topic)
        if topic == "regret":
            raise ToolError("No.")
        return status

    @app.tool(read_only=True)
    def status(id: str, caller: Caller, db: Db) -> JobStatus:
        """Read the job."""
        return app.jobs.get(db, caller, id)

    return app


async def reaches(server, job, **wanted):
    async def check():
        status = await server.client().call("status", id=job["id"])
        return status if wanted.items() <= status.items() else None

    return await eventually(check)


async def test_a_job_shows_progress_then_its_result_to_its_owner_alone(database_url):
    release = threading.Event()

    def write(job: Job, caller: Caller, topic: str) -> str:
        job.progress(1, 2, "Reading")
        release.wait(60)
        if topic == "crash":
            raise RuntimeError("the secret")
        return f"{topic} for {caller.id}"

    async with serve(make_app(write), database_url=database_url) as server:
        job = await server.client().call("start", topic="maps")
        await reaches(server, job, state="running", done=1, total=2, message="Reading")
        release.set()
        assert (await reaches(server, job, state="done"))["result"] == {"result": "maps for first"}
        with pytest.raises(ToolError, match=r"^not_found"):
            await server.client("second").call("status", id=job["id"])
        crashed = await server.client().call("start", topic="crash")
        assert "secret" not in (await reaches(server, crashed, state="failed"))["error"]


async def test_each_job_runs_once_among_several_workers_and_not_if_its_call_failed(database_url):
    ran = []

    async def note(topic: str) -> None:
        ran.append(topic)

    options = {"database_url": database_url}
    async with serve(make_app(note), **options) as one, serve(make_app(note), **options) as other:
        with pytest.raises(ToolError):
            await one.client().call("start", topic="regret")
        for job in [await one.client().call("start", topic=str(number)) for number in range(20)]:
            await reaches(other, job, state="done")
    assert sorted(ran) == sorted(map(str, range(20)))


@pytest.mark.parametrize(("attempts", "state"), [(None, "done"), (1, "done"), (3, "failed")])
async def test_a_job_is_resumed_after_a_restart_but_not_after_three_crashes(tmp_path, attempts, state):
    release = asyncio.Event()

    async def wait(topic: str) -> None:
        await release.wait()

    app = make_app(wait)
    async with serve(app, home=tmp_path) as server:
        job = await server.client().call("start", topic="maps")
        await reaches(server, job, state="running")
    if attempts:  # what a killed process leaves behind, once its lease has run out
        idle = App("jobs")
        async with serve(idle, home=tmp_path):
            with idle.transaction(write=True) as db:
                db.execute(text("UPDATE bothways_jobs SET state = 'running', attempts = :n"), {"n": attempts})
    release.set()
    async with serve(app, home=tmp_path) as server:
        assert (await reaches(server, job, state=state))["arguments"] == {"topic": "maps"}


async def test_a_job_that_raises_no_ordinary_exception_fails_alone():
    async def odd(topic: str, caller: Caller) -> None:
        if topic == "ask":
            caller.confirm("Nobody is there.")
        if topic == "cancel":
            raise asyncio.CancelledError

    async with serve(make_app(odd)) as server:
        for topic, state in [("ask", "failed"), ("cancel", "failed"), ("cancel", "failed"), ("maps", "done")]:
            await reaches(server, await server.client().call("start", topic=topic), state=state)


async def test_one_caller_cannot_queue_without_bound():
    async def wait(topic: str) -> None:
        await asyncio.Future()

    async with serve(make_app(wait)) as server:
        for _ in range(50):
            await server.client(surface="page").call("start", topic="maps")
        with pytest.raises(ToolError, match=r"^rate_limited: 50 jobs"):
            await server.client().call("start", topic="maps")
        assert (await server.client("second").call("start", topic="maps"))["state"] == "queued"
