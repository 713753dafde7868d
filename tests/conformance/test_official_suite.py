"""The official conformance suite against a fixture app, and MCP Inspector against the todo app."""

import json
import os
from pathlib import Path

import anyio
import pytest
import yaml

from bothways.apps import todo
from bothways.testing import serve
from tests.conformance import fixture_app
from tests.support.node import node22

PACKAGES = Path(__file__).parents[2] / "web" / "node_modules" / "@modelcontextprotocol"

# Without a session, a 2025 server cannot send the client a request.
NEED_A_SESSION = {
    "tools-call-sampling",
    "tools-call-elicitation",
    "elicitation-sep1034-defaults",
    "elicitation-sep1330-enums",
}


def failures(results: Path, scenario: str) -> list[str]:
    [path] = results.glob(f"server-{scenario}-20??-*/checks.json")
    checks = json.loads(path.read_text(encoding="utf-8"))
    assert checks, f"{scenario} ran no check"
    return [f"{each['id']}: {each.get('errorMessage')}" for each in checks if each["status"] == "FAILURE"]


# The suite asks for logging and sampling, which the SDK deprecates.
@pytest.mark.filterwarnings("ignore::mcp.shared.exceptions.MCPDeprecationWarning")
@pytest.mark.parametrize(
    ("revision", "stateful", "total", "out_of_reach"),
    [
        pytest.param("2026-07-28", False, 37, set(), id="2026"),
        pytest.param("2025-11-25", True, 30, set(), id="2025-stateful"),
        pytest.param("2025-11-25", False, 30, NEED_A_SESSION, id="2025-stateless"),
    ],
)
async def test_the_fixture_app_passes_the_required_scenarios(tmp_path, revision, stateful, total, out_of_reach):
    suite = PACKAGES / "conformance"
    required = yaml.safe_load((suite / "requirements" / f"{revision}.yaml").read_bytes())["server"]
    async with serve(fixture_app.app, stateful=stateful) as server:
        options = ["--url", f"{server.url}/mcp", "--requirements", revision, "--output-dir", tmp_path]
        run = await anyio.run_process([node22(), suite / "dist" / "index.js", "server", *options], check=False)

    failed = {scenario: found for scenario in required if (found := failures(tmp_path, scenario))}
    assert len(required) == total
    assert failed.keys() == out_of_reach, json.dumps(failed, indent=2)
    assert run.returncode == (1 if out_of_reach else 0), run.stdout.decode()


async def test_the_inspector_lists_and_calls_the_todo_tools(tmp_path):
    async def inspect(*arguments):
        launcher = PACKAGES / "inspector" / "clients" / "launcher" / "build" / "index.js"
        target = [f"{server.url}/mcp", "--transport", "http"]
        header = ["--header", f"Authorization: Bearer {server.token('first')}"]
        env = os.environ | {"HOME": str(tmp_path), "USERPROFILE": str(tmp_path)}
        command = [node22(), launcher, "--cli", *target, *header, "--method", *arguments]
        run = await anyio.run_process(command, env=env, check=False)
        assert run.returncode == 0, run.stderr.decode()
        return json.loads(run.stdout)

    async with serve(todo.app) as server:
        listing = await inspect("tools/list")
        added = await inspect("tools/call", "--tool-name", "add_todo", "--tool-arg", "title=Buy milk")
        stored = await server.client(user="first").call("list_todos")

    assert {"list_todos", "add_todo", "complete_todo"} <= {tool["name"] for tool in listing["tools"]}
    assert [task["title"] for task in stored["tasks"]] == ["Buy milk"]
    assert added["structuredContent"]["tasks"] == stored["tasks"]
