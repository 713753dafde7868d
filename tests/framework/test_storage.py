import asyncio
import os
import shutil
import subprocess
import threading
from pathlib import Path

import pytest
from sqlalchemy import text

from bothways import App, Caller, Db, SetupError
from bothways.testing import serve
from tests.framework.shelf import make_app, put, stored
from tests.support import free_port, run_cli
from tests.support.postgres import programs

SECOND = """
import sqlalchemy as sa
from alembic import op

revision, down_revision = "0002", "0001"

def upgrade():
    with op.batch_alter_table("items") as items:
        items.alter_column("name", new_column_name="label")
"""


def newer_app(tmp_path, source):
    folder = shutil.copytree(Path(__file__).parent / "migrations", tmp_path / "newer")
    (folder / "0002_label.py").write_text(source)
    return App("shelf", migrations=folder)


async def test_data_is_migrated_forward_and_an_older_version_then_refuses_it(database_url, tmp_path):
    async with serve(make_app(), database_url=database_url) as server:
        await server.client().call("add", name="kept")
    newer = newer_app(tmp_path, SECOND)
    async with serve(newer, database_url=database_url):
        pass
    with pytest.raises(SetupError, match=r"newer version \(bothways_version_shelf is at 0002\) and was left untouched"):
        async with serve(make_app(), database_url=database_url):
            pass
    async with serve(newer, database_url=database_url):
        with newer.transaction() as db:
            assert db.scalars(text("SELECT label FROM items")).all() == ["kept"]


async def test_a_migration_that_fails_leaves_the_database_as_it_was(database_url, tmp_path):
    async with serve(make_app(), database_url=database_url) as server:
        await server.client().call("add", name="kept")
    with pytest.raises(SetupError, match="Cannot open or migrate"):
        async with serve(newer_app(tmp_path, f"{SECOND}    op.execute('nonsense')"), database_url=database_url):
            pass
    async with serve(make_app(), database_url=database_url.replace("postgresql:", "postgres:")) as server:
        assert await stored(server) == ["kept"]


async def test_one_users_writes_do_not_overlap(database_url):
    app = make_app()

    @app.tool
    def next_number(caller: Caller, db: Db) -> None:
        """Read, then write."""
        put(db, caller, f"{db.scalar(text('SELECT count(*) FROM items')):02}")

    async with serve(app, database_url=database_url) as server:
        await asyncio.gather(*(server.client(surface="page").call("next_number") for _ in range(30)))
        assert await stored(server) == [f"{number:02}" for number in range(30)]


async def test_a_result_left_half_read_does_not_freeze_later_calls():
    app, kept = make_app(), []

    @app.tool(read_only=True)
    def peek(db: Db) -> None:
        """Read one row of several."""
        kept.append(db.execute(text("SELECT name FROM items")))
        kept[-1].fetchone()

    async with serve(app) as server:
        for name in "abc":
            await server.client().call("add", name=name)
        await server.client().call("peek")
        await server.client().call("add", name="d")
        assert await stored(server) == ["a", "b", "c", "d"]


async def test_one_users_waiting_writes_hold_up_nobody_else(database_url):
    app, release = make_app(), threading.Event()

    @app.tool
    def hold(db: Db) -> bool:
        """Wait."""
        return release.wait(60)

    async with serve(app, database_url=database_url) as server:
        writes = asyncio.gather(*(server.client(surface="page").call("hold") for _ in range(60)))
        for _ in range(10):
            assert await stored(server, "second") == []
        release.set()
        assert await writes == [{"result": True}] * 60


async def test_a_database_that_cannot_be_reached_is_named_without_its_password():
    for url in ("test:secret@127.0.0.1:{}/test", "test@127.0.0.1:{}/test?password=secret"):
        with pytest.raises(SetupError, match=r"Cannot open .*test@127") as raised:
            async with serve(make_app(), database_url=f"postgresql://{url.format(free_port())}"):
                pass
        assert "secret" not in str(raised.value)


async def test_a_backup_made_while_serving_restores(database_url, tmp_path, request):
    file, on_sqlite = tmp_path / "backup", database_url.startswith("sqlite")
    env = {} if on_sqlite else {"PATH": f"{programs()}{os.pathsep}{os.environ['PATH']}"}
    async with serve(make_app(), database_url=database_url) as server:
        await server.client().call("add", name="before")
        done = await asyncio.to_thread(run_cli, "backup", file, "--database", database_url, env=env)
        assert done.returncode == 0, done.stderr
        await server.client().call("add", name="after")
    restored = f"sqlite:///{file}" if on_sqlite else request.getfixturevalue("postgres").create_database()
    if not on_sqlite:
        subprocess.run([programs() / "pg_restore", "--no-owner", "--dbname", restored, file], check=True)
    async with serve(make_app(), database_url=restored) as server:
        assert await stored(server) == ["before"]
