"""A throwaway PostgreSQL cluster on loopback."""

import os
import secrets
import shutil
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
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
    def __init__(self, folder, options=""):
        self._options = options
        self._folder = Path(folder)
        self._port = free_port()
        self._user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root
        if self._user:
            shutil.chown(folder, self._user)
        self._run("initdb", "--no-sync", "--auth=trust", "--username=test", "--encoding=UTF8", "--locale=C")
        self.url = f"postgresql://test@127.0.0.1:{self._port}/postgres"

    def start(self):
        options = f"-p {self._port} -h 127.0.0.1 -k '' {self._options}"
        self._run("pg_ctl", "start", "--wait", "--log", self._folder / "log", "--options", options)

    def stop(self, mode="fast"):
        self._run("pg_ctl", "stop", "--wait", "--mode", mode)

    def create_database(self):
        """The URL of a new, empty database."""
        name = f"test_{secrets.token_hex(6)}"
        with psycopg.connect(self.url, autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"{self.url.rpartition('/')[0]}/{name}"

    @contextmanager
    def frozen(self):
        """Suspend the cluster's processes, so that connections stay open and nothing answers."""
        leader = psutil.Process(int((self._folder / "data/postmaster.pid").read_text().split()[0]))
        leader.suspend()
        family = [leader, *leader.children()]
        try:
            for member in family:
                with suppress(psutil.NoSuchProcess):
                    member.suspend()
            yield
        finally:
            for member in family:
                with suppress(psutil.NoSuchProcess):
                    member.resume()

    @contextmanager
    def behind_pgbouncer(self, url):
        """The same database's URL through PgBouncer, in transaction mode with few server connections."""
        folders = [os.environ["PATH"], "/usr/sbin", ROOT / ".tools/pgbouncer/bin"]
        program = shutil.which("pgbouncer", path=os.pathsep.join(map(str, folders)))
        if program is None:
            pytest.skip("PgBouncer is not installed")
        port, config = free_port(), self._folder / "pgbouncer.ini"
        config.write_text(
            f"[databases]\n* = host=127.0.0.1 port={self._port} user=test\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\nauth_type = any\n"
            "pool_mode = transaction\ndefault_pool_size = 5\nserver_round_robin = 1\n"
        )
        with subprocess.Popen([program, "--quiet", config], user=self._user, cwd=self._folder) as process:
            try:
                pooled = url.replace(f":{self._port}/", f":{port}/")
                while True:
                    assert process.poll() is None, "PgBouncer did not start"
                    with suppress(psycopg.OperationalError), psycopg.connect(pooled):
                        break
                    time.sleep(0.05)
                yield pooled
            finally:
                process.kill()

    @property
    def log(self):
        return (self._folder / "log").read_text()

    @property
    def is_running(self):
        return (self._folder / "data/postmaster.pid").exists()

    def _run(self, program, *arguments):
        line = [programs() / program, *arguments, "--pgdata", self._folder / "data"]
        done = subprocess.run(line, user=self._user, cwd=self._folder, capture_output=True, text=True, timeout=120)
        assert done.returncode == 0, done.stdout + done.stderr


@contextmanager
def running_cluster(options=""):
    with tempfile.TemporaryDirectory(prefix="bothways-postgres-") as folder:
        cluster = Cluster(folder, options)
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
