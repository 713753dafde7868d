import socket
import subprocess
import sys

import httpx2
import mcp
import pytest

from bothways import SetupError
from bothways.cli import main
from bothways.settings import Settings
from tests.framework.wire import request_for
from tests.support import ROOT, run_server

APP = "tests.framework.shelf:app"


@pytest.fixture
def refusal(monkeypatch, capsys, tmp_path):
    """Run a command that must fail, and return the one line that it prints."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["bothways", *map(str, arguments)])
        with pytest.raises(SystemExit, match=r"^1$"):
            main()
        (line,) = capsys.readouterr().err.splitlines()
        return line

    return run


def test_a_port_in_use_gives_one_line(refusal):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"Port {port} is in use" in refusal("todo", "--port", port)


def test_a_data_folder_or_database_that_cannot_be_used_gives_one_line(refusal, monkeypatch, tmp_path):
    (tmp_path / "file").write_text("This is no database, and no folder either.")
    monkeypatch.setenv("PORT", "0")
    assert "file is not a database" in refusal("todo", "--database", "sqlite:///file")
    assert "must look like" in refusal("todo", "--database", "mysql://localhost/todo")
    assert "There is no database at" in refusal("backup", "copy", "--app", "unused")
    assert "exists already" in refusal("backup", "file")
    monkeypatch.setenv("BOTHWAYS_HOME", str(tmp_path / "file/home"))
    assert "Set BOTHWAYS_HOME" in refusal("todo")


def test_an_app_that_cannot_be_loaded_gives_one_line(refusal, monkeypatch, tmp_path):
    monkeypatch.setenv("PORT", "0")
    (tmp_path / "broken.py").write_text("\nimport not_installed\n")
    assert "line 2): ModuleNotFoundError" in refusal("serve", "broken:app")
    assert "no module 'absent'" in refusal("serve", "absent:app")
    assert "such as app:app" in refusal("serve", "app")
    assert "not a Bothways app" in refusal("serve", "json:loads")


def test_a_flag_beats_the_environment_and_a_bad_value_names_its_variable(monkeypatch):
    monkeypatch.setenv("PORT", "9000")
    assert (Settings.load(port=None).port, Settings.load(port=9001).port) == (9000, 9001)
    monkeypatch.setenv("PUBLIC_BASE_URL", "https://app.example/mcp")
    with pytest.raises(SetupError, match="PUBLIC_BASE_URL is not valid: leave out /mcp"):
        Settings.load()


def test_no_auth_warns_when_public_and_an_open_listener_does_not_delay_shutdown():
    body, headers = request_for("subscriptions/listen", {"notifications": {"toolsListChanged": True}})
    with run_server("serve", APP, "--no-auth", env={"PUBLIC_BASE_URL": "https://app.example"}, cwd=ROOT) as server:
        assert "WARNING: --no-auth on a public address" in server.log
        with httpx2.stream("POST", f"{server.url}/mcp", json=body, headers=headers, timeout=60) as stream:
            server.process.terminate()
            assert b'"result"' in stream.read()
        server.process.wait(60)
        assert "timeout graceful shutdown exceeded" not in server.log


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_an_app_is_served_on_stdio(mode, tmp_path):
    arguments = ["-m", "bothways", "serve", APP, "--stdio"]
    command = mcp.StdioServerParameters(
        command=sys.executable, args=arguments, cwd=ROOT, env={"BOTHWAYS_HOME": str(tmp_path)}
    )
    async with mcp.Client(command, mode=mode) as client:
        await client.call_tool("add", {"name": "a"})
        assert (await client.call_tool("items")).structured_content == {"result": ["a"]}


def test_the_command_line_starts_without_the_libraries_that_commands_need():
    script = "import sys, bothways.cli; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"mcp", "playwright", "pydantic", "sqlalchemy", "starlette", "uvicorn"} & set(loaded)
