"""Each server as a process of its own, on loopback and on a core apart from the load."""

import os
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

import psutil

from bothways.auth import accounts, credentials
from bothways.settings import Settings
from bothways.store.database import Database

ROOT = Path(__file__).parents[2]
FASTMCP = "fastmcp==4.2.10"
_PING = b'{"id":1,"params":{"arguments":{}}}'
# macOS cannot pin a process.
CORES = psutil.Process().cpu_affinity() if hasattr(psutil.Process, "cpu_affinity") else []


def pin(pid: int, cores: list[int]) -> None:
    if cores:
        psutil.Process(pid).cpu_affinity(cores)


@dataclass
class Server:
    port: int
    pid: int
    env: dict[str, str]

    def memory(self) -> int:
        return psutil.Process(self.pid).memory_info().rss

    def tokens(self, count: int) -> list[str]:
        """Make todo accounts, and return a bearer token for each."""
        database = Database(
            Settings.isolated(home=self.env["BOTHWAYS_HOME"], database_url=self.env.get("DATABASE_URL")), "todo"
        )
        with closing(database):
            users = [accounts.create(database, f"user{number}", "no password") for number in range(count)]
            with database.transaction(write=True) as db:
                return [credentials.personal_token(db, "todo", user.id, "", ())[1] for user in users]


def bothways(*arguments: str, database_url: str | None = None):
    return _running(
        [sys.executable, "-m", "bothways", *arguments], {"DATABASE_URL": database_url} if database_url else {}
    )


def peer(name: str):
    python = _fastmcp_python() if name.startswith("fastmcp") else sys.executable
    factory = f"benchmarks.server.peers:{name}"
    quiet = ["--no-access-log", "--no-server-header", "--no-proxy-headers"]
    return _running([python, "-m", "uvicorn", "--factory", factory, "--log-level", "warning", *quiet], {})


def _fastmcp_python() -> str:
    """FastMCP gets an environment of its own, with our uvicorn and FastAPI, so that it cannot move our pins."""
    folder = ROOT / ".tools" / "fastmcp"
    python = str(folder / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python"))
    uv = [sys.executable, "-m", "uv", "--quiet"]
    subprocess.run([*uv, "venv", "--allow-existing", "--python", sys.executable, folder], check=True)
    packages = [FASTMCP, f"uvicorn[standard]=={version('uvicorn')}", f"fastapi=={version('fastapi')}"]
    subprocess.run([*uv, "pip", "install", "--python", python, *packages], check=True)
    return python


@contextmanager
def _running(command: list[str], settings: dict[str, str]):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as home, Path(home, "server.log").open("w+") as log:
        ours = ("BOTHWAYS_", "DATABASE_URL", "PUBLIC_BASE_URL")
        env = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
        env |= {
            **settings,
            "BOTHWAYS_HOME": home,
            "BOTHWAYS_RATE_LIMIT": "0",
            "BOTHWAYS_MAX_STREAMS_PER_CALLER": "10000",
            "FASTMCP_CHECK_FOR_UPDATES": "off",
        }
        command = [*command, "--host", "127.0.0.1", "--port", str(port)]
        with subprocess.Popen(command, cwd=ROOT, env=env, stdout=log, stderr=log) as process:
            try:
                pin(process.pid, CORES[-1:])
                if not _listens(process, port):
                    raise RuntimeError(f"{' '.join(command)} did not start:\n{Path(log.name).read_text()}")
                yield Server(port, process.pid, env)
            finally:
                process.kill()


def _listens(process: subprocess.Popen, port: int) -> bool:
    deadline = time.monotonic() + 120
    while process.poll() is None and time.monotonic() < deadline:
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)) as connection:
            connection.sendall(
                b"POST /mcp HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n%b" % (len(_PING), _PING)
            )
            connection.recv(1)  # the port opens before the migrations have run
            return True
        time.sleep(0.05)
    return False
