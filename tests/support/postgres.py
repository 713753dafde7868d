"""A throwaway PostgreSQL cluster on loopback."""

import os
import secrets
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import psycopg
import pytest

from tests.support.processes import ROOT, free_port


def programs():
    """The folder that holds `initdb`. Debian keeps it off the PATH."""
    folders = [os.environ["PATH"], *Path("/usr/lib/postgresql").glob("*/bin"), ROOT / ".tools/postgres/bin"]
    initdb = shutil.which("initdb", path=os.pathsep.join(map(str, folders)))
    if initdb is None:
        pytest.skip("PostgreSQL's server programs are not installed")
    return Path(initdb).resolve().parent


class Cluster:
    def __init__(self, folder):
        self._folder = Path(folder)
        self._port = free_port()
        self._user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root
        if self._user:
            shutil.chown(folder, self._user)
        self._run("initdb", "--no-sync", "--auth=trust", "--username=test", "--encoding=UTF8", "--locale=C")
        self.url = f"postgresql://test@127.0.0.1:{self._port}/postgres"

    def start(self):
        options = f"-p {self._port} -h 127.0.0.1 -k ''"
        self._run("pg_ctl", "start", "--wait", "--log", self._folder / "log", "--options", options)

    def stop(self, mode="fast"):
        self._run("pg_ctl", "stop", "--wait", "--mode", mode)

    def create_database(self):
        """The URL of a new, empty database."""
        name = f"test_{secrets.token_hex(6)}"
        with psycopg.connect(self.url, autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"{self.url.rpartition('/')[0]}/{name}"

    @property
    def is_running(self):
        return (self._folder / "data/postmaster.pid").exists()

    def _run(self, program, *arguments):
        line = [programs() / program, *arguments, "--pgdata", self._folder / "data"]
        done = subprocess.run(line, user=self._user, cwd=self._folder, capture_output=True, text=True, timeout=120)
        assert done.returncode == 0, done.stdout + done.stderr


@contextmanager
def running_cluster():
    with tempfile.TemporaryDirectory(prefix="bothways-postgres-") as folder:
        cluster = Cluster(folder)
        cluster.start()
        try:
            yield cluster
        finally:
            if cluster.is_running:
                cluster.stop("immediate")


@pytest.fixture(scope="session")
def postgres():
    with running_cluster() as cluster:
        yield cluster
