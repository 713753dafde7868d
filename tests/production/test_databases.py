"""Databases as people have them: behind a pooler, with options in the URL, old, or short of connections."""

import asyncio
import os
import secrets
import sqlite3
import subprocess
from contextlib import closing

import psycopg
import pytest
from mcp.server.subscriptions import ResourceUpdated
from sqlalchemy import text

from bothways import Caller, Db, SetupError, ToolError
from bothways.service import bus
from bothways.settings import Settings
from bothways.store import watchdog
from bothways.store.database import Database
from bothways.store.feed import Feed
from bothways.store.migrate import migrate
from bothways.testing import serve
from tests.framework.shelf import make_app, put, stored
from tests.framework.test_changes import revision, stream
from tests.support import eventually, run_cli
from tests.support.postgres import programs


def sql(url, statement):
    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(statement)
        return [row[0] for row in cursor] if cursor.description else None


async def assert_serves_and_syncs(url, calls):
    async with (
        serve(make_app(), database_url=url) as one,
        serve(make_app(), database_url=url) as other,
        stream(other, "first") as changes,
    ):
        assert await revision(changes) == 0

        async def write_and_read(user):
            await one.client(user, "page").call("add", name=user)
            assert await other.client(user, "page").call("items") == {"result": [user]}

        await asyncio.gather(*(write_and_read(f"user {number}") for number in range(calls)))
        for number in 1, 2:
            await one.client("first").call("add", name=str(number))
            assert await asyncio.wait_for(revision(changes), 30) == number  # sooner than a stream's own check


async def test_calls_and_live_sync_work_behind_pgbouncer_in_transaction_mode(postgres):
    with postgres.behind_pgbouncer(postgres.create_database()) as url:
        await assert_serves_and_syncs(url, 100)


async def test_a_search_path_in_the_url_keeps_live_sync_and_backups(postgres, tmp_path):
    plain = postgres.create_database()
    sql(plain, "CREATE SCHEMA app")
    url = f"{plain}?options=-c%20search_path%3Dapp"
    await assert_serves_and_syncs(url, 1)
    env = {"PATH": f"{programs()}{os.pathsep}{os.environ['PATH']}"}
    done = await asyncio.to_thread(run_cli, "backup", tmp_path / "dump", "--database", url, env=env)
    assert done.returncode == 0, done.stderr
    restored = postgres.create_database()
    subprocess.run([programs() / "pg_restore", "--no-owner", "--dbname", restored, tmp_path / "dump"], check=True)
    assert sql(restored, "SELECT count(*) FROM app.items") == [3]


async def test_two_installations_in_one_database_do_not_silence_each_others_changes(postgres):
    plain = postgres.create_database()
    sql(plain, "CREATE SCHEMA staging; CREATE SCHEMA live")
    staging_url, live_url = (f"{plain}?options=-c%20search_path%3D{name}" for name in ("staging", "live"))
    async with (
        serve(make_app(), database_url=staging_url) as staging,
        serve(make_app(), database_url=live_url) as live,
        stream(live, "first") as changes,
    ):
        assert await revision(changes) == 0
        for number in 1, 2:
            for _ in range(2):
                await staging.client("first").call("add", name="ahead")
            await live.client("first").call("add", name="behind")
            assert await asyncio.wait_for(revision(changes), 30) == number  # sooner than a stream's own check


async def test_a_listener_that_loses_its_connection_says_so_and_recovers(postgres, caplog):
    url = postgres.create_database()
    listeners = "FROM pg_stat_activity WHERE datname = current_database() AND query LIKE 'LISTEN%'"
    async with serve(make_app(), database_url=url) as server:
        await eventually(lambda: sql(url, f"SELECT pid {listeners}"))
        await server.client().call("add", name="a")
        # Its idle pooled connections go too, and no call notices.
        others = "FROM pg_stat_activity WHERE datname = current_database() AND pid != pg_backend_pid()"
        sql(url, f"SELECT pg_terminate_backend(pid, 10000) {others}")
        assert await stored(server) == ["a"]
        await eventually(lambda: "Listening for other processes' changes again" in caplog.text)
    assert "Cannot listen for other processes' changes, and will retry: " in caplog.text


async def test_calls_wait_for_a_server_that_is_short_of_connections_and_then_give_them_back(postgres, monkeypatch):
    monkeypatch.setattr(watchdog, "IDLE_SECONDS", 0.5)
    admin, role, app = postgres.create_database(), f"role_{secrets.token_hex(4)}", make_app()
    sql(admin, f"CREATE ROLE {role} LOGIN CONNECTION LIMIT 6; GRANT ALL ON SCHEMA public TO {role}")

    @app.tool(read_only=True)
    def linger(db: Db) -> None:
        """Hold a connection for a moment."""
        db.execute(text("SELECT pg_sleep(0.05)"))

    # More connections than there are, as when other machines have taken the rest.
    async with serve(app, database_url=admin.replace("//test@", f"//{role}@"), database_connections=20) as server:
        await asyncio.gather(*(server.client(str(number), "page").call("linger") for number in range(60)))
        held = f"SELECT count(*) FROM pg_stat_activity WHERE usename = '{role}'"
        await eventually(lambda: sql(admin, held)[0] <= 2)


async def test_a_value_too_large_for_an_index_is_no_outage(postgres):
    async with serve(make_app(), database_url=(url := postgres.create_database())) as server:
        sql(url, "CREATE INDEX ON items (name)")
        with pytest.raises(ToolError, match=r"^invalid_input: A value is too large"):
            await server.client().call("add", name=secrets.token_hex(8000))


async def test_a_write_that_swallows_a_failed_statement_is_never_falsely_acknowledged(database_url):
    app = make_app()

    @app.tool
    def add_twice(caller: Caller, db: Db) -> None:
        """Ignore an error."""
        put(db, caller, "a")
        with pytest.raises(Exception, match="nonsense"):
            db.execute(text("SELECT nonsense"))

    async with serve(app, database_url=database_url) as server:
        (outcome,) = await asyncio.gather(server.client().call("add_twice"), return_exceptions=True)
        assert await stored(server) == ([] if isinstance(outcome, ToolError) else ["a"])


async def test_a_tool_that_commits_by_itself_is_saved_and_announced(database_url):
    app = make_app()

    @app.tool
    def add_and_commit(caller: Caller, db: Db) -> None:
        """Commit out of habit."""
        put(db, caller, "a")
        db.commit()

    async with serve(app, database_url=database_url) as server, stream(server, "first") as changes:
        assert await revision(changes) == 0
        await server.client().call("add_and_commit")
        assert (await revision(changes), await stored(server)) == (1, ["a"])


async def test_an_old_sqlite_is_refused_at_start_up(monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    with pytest.raises(SetupError, match=r"needs SQLite 3\.35 or newer"):
        async with serve(make_app()):
            pass


def test_sqlite_commits_reach_the_disk_on_macos_too(tmp_path):
    with closing(Database(Settings.isolated(home=tmp_path), "app")) as database, database.transaction(write=True) as db:
        assert [db.scalar(text(f"PRAGMA {name}")) for name in ("synchronous", "fullfsync")] == [2, 1]


async def test_events_reach_another_worker_in_order_and_leave_no_lasting_rows(database_url, monkeypatch):
    settings = Settings.isolated(database_url=database_url)
    with closing(Database(settings, "app")) as one, closing(Database(settings, "app")) as other:
        migrate(one, {})
        feed, heard = Feed(other), []
        following = asyncio.create_task(feed.run())
        sender = bus.SharedBus(one, Feed(one))
        await sender.publish(ResourceUpdated("note://before"))
        unsubscribe = bus.SharedBus(other, feed).subscribe(heard.append)
        sent = [ResourceUpdated(f"note://{name}") for name in (*range(20), 0, secrets.token_hex(8000))]
        for event in sent:
            await sender.publish(event)
        await eventually(lambda: heard, sent)
        unsubscribe()
        following.cancel()
        await asyncio.wait([following])

        monkeypatch.setattr(bus, "KEPT_SECONDS", 0)
        await sender.publish(sent[0])
        with one.transaction() as db:
            assert [db.scalar(text(f"SELECT count(*) FROM bothways_{name}")) for name in ("events", "revisions")] == [
                1,
                1,
            ]
