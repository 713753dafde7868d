"""Running the `bothways` command as a user does."""

import os
import re
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import httpx2
import psutil

ROOT = Path(__file__).parents[2]
BOTHWAYS = (sys.executable, "-m", "bothways")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def _environment(env):
    return {**os.environ, **{name: str(value) for name, value in (env or {}).items()}}


def run_cli(*arguments, env=None, command=BOTHWAYS, **options):
    line = [*command, *map(str, arguments)]
    return subprocess.run(line, env=_environment(env), capture_output=True, text=True, timeout=120, **options)


@dataclass
class Running:
    process: subprocess.Popen
    log_file: Path
    url: str = ""

    @property
    def log(self):
        """Standard output and error so far."""
        return self.log_file.read_text("utf-8")

    def wait_until_ready(self):
        deadline = time.monotonic() + 90
        while not (found := re.search(r"listening on (http://[^\s)]+)|is at (http://\S+)$", self.log, re.M)):
            assert self.process.poll() is None, self.log
            assert time.monotonic() < deadline, self.log
            time.sleep(0.05)
        self.url = found[1] or found[2]
        assert httpx2.get(f"{self.url}/readyz", timeout=90).status_code == 200, self.log


@contextmanager
def run_server(*arguments, env=None, command=BOTHWAYS, wait=True, **options):
    """A serving command, on a free port and in a new data folder unless `arguments` or `env` say otherwise."""
    with tempfile.TemporaryDirectory() as folder, Path(folder, "log").open("w") as log:
        env = _environment({"PORT": 0, "BOTHWAYS_HOME": Path(folder, "home"), **(env or {})})
        with subprocess.Popen([*command, *map(str, arguments)], env=env, stdout=log, stderr=log, **options) as process:
            try:
                server = Running(process, Path(log.name))
                if wait:
                    server.wait_until_ready()
                yield server
            finally:
                _end(process)


def _end(process):
    if process.poll() is None:
        family = [psutil.Process(process.pid), *psutil.Process(process.pid).children(recursive=True)]
        process.terminate()
        with suppress(subprocess.TimeoutExpired):
            process.wait(30)
        for member in family:
            with suppress(psutil.NoSuchProcess):
                member.kill()
