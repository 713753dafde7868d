"""Databases that the first release wrote open whole. `released/` holds their dumps, and what their clients held."""

import json
import sqlite3
import time
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import psycopg
import pytest

from bothways import App, Caller, Db, JobStatus
from bothways.apps import notes, todo
from bothways.testing import serve
from tests.auth.flow import Flow
from tests.support import eventually, free_port

FOLDER = Path(__file__).parent / "released"


@pytest.fixture
def released(database_url):
    """Load the dump, as if it had been written today by a server on a port that is free now."""
    kind, port = database_url.partition(":")[0], free_port()
    facts = json.loads((FOLDER / "facts.json").read_text("utf-8"))[kind]
    script = (FOLDER / f"{kind}.sql").read_text("utf-8").replace(f"127.0.0.1:{facts['port']}", f"127.0.0.1:{port}")
    schema, now = "public." if kind == "postgresql" else "", f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%S}.000Z"
    script += f"""
        UPDATE {schema}todo_tasks SET deleted_at = '{now}' WHERE deleted_at IS NOT NULL;
        UPDATE {schema}bothways_jobs SET created = {time.time()};
        UPDATE {schema}bothways_clients SET used = {time.time()};
    """
    if kind == "sqlite":
        with closing(sqlite3.connect(database_url.removeprefix("sqlite:///"))) as connection:
            connection.executescript(script)
    else:
        with psycopg.connect(database_url, autocommit=True) as connection:
            connection.execute(script)
    return facts | {"port": port}


async def call(flow, token, tool, **arguments):
    result = (await flow.mcp(token, tool, **arguments)).json()["result"]
    assert not result.get("isError"), result
    return result["structuredContent"]


async def test_accounts_logins_tokens_and_tasks_are_whole(database_url, released):
    options = {"database_url": database_url, "port": released["port"], "real_sign_in": True}
    async with serve(todo.app, **options) as server, Flow(server.url) as flow:
        token = released["access_token"]
        page = await call(flow, token, "list_todos")
        for task, before in zip(page["tasks"], released["tasks"], strict=True):
            assert before.items() <= task.items()
        assert (page["open_count"], page["time_zone"]) == (2, "Europe/Paris")
        assert (await call(flow, token, "list_todos", list="Home"))["total"] == 1
        assert (await call(flow, token, "list_todos", search="CAFÉ"))["total"] == 1
        others = await call(flow, released["tokens"]["todo"], "list_todos")
        assert [task["title"] for task in others["tasks"]] == ["Second's own"]

        flow.browser.cookies.update(released["cookies"])
        assert (await flow.browser.get("/bothways/revision")).json()["revision"] >= released["revision"]
        flow.browser.cookies.clear()
        assert (await flow.log_in("second")).status_code == 303

        flow.client_id = released["client_id"]
        token = (await flow.refresh(released["refresh_token"])).json()["access_token"]
        await call(flow, token, "restore_todo", id=released["deleted_task"])
        await call(flow, token, "add_todo", title="New")
        assert (await call(flow, token, "list_todos"))["open_count"] == 4


async def test_documents_and_their_threads_are_whole(database_url, released):
    async with serve(notes.app, database_url=database_url, real_sign_in=True) as server, Flow(server.url) as flow:
        token, document = released["tokens"]["notes"], {"document_id": released["document"]}
        read = await call(flow, token, "read_document", **document)
        assert (read["title"], read["text"]) == ("Trip", "# Plan\n\nLeave on Friday.\n\nPack the tent ⛺.\n")
        comment, suggestion = (await call(flow, token, "read_document", part="open_threads", **document))["threads"]
        assert (comment["quote"], comment["messages"][0]["text"]) == ("Friday", "Is Saturday better?")
        assert (suggestion["quote"], suggestion["replacement"]) == ("the tent", "two tents")
        assert (await call(flow, token, "search_documents", query="tent"))["total"] == 1
        await call(flow, token, "edit_document", quote="Leave", replacement="Set off", **document)
        assert "Set off on Friday." in (await call(flow, token, "read_document", **document))["text"]


async def test_a_queued_job_runs(database_url, released):
    app = App("words")

    @app.job
    def count(text: str) -> int:
        return len(text.split())

    @app.tool(read_only=True)
    def status(caller: Caller, db: Db) -> JobStatus:
        """Read the job."""
        return app.jobs.get(db, caller, released["job"])

    async with serve(app, database_url=database_url) as server:
        done = await eventually(lambda: server.client().call("status"), lambda job: job["state"] == "done")
        assert done["result"] == {"result": 3}
