import asyncio
import json
import os
import subprocess
import sys

import pytest
from mcp import Client, StdioServerParameters
from playwright.async_api import expect
from typer.testing import CliRunner

from bothways import SetupError
from bothways.apps.todo import app
from bothways.browser.frontends.terminal import terminal_asker
from bothways.browser.launching import LaunchOptions, open_browser
from bothways.cli import cli
from bothways.settings import Settings
from bothways.testing import serve
from tests.browser.parts import ClientsPerson, Terminal, bothways

NOISE = r"\x1b[2J\x9b\u202e"


def command(home, *arguments):
    """A command that needs no browser, run in this process."""
    return CliRunner().invoke(cli, list(arguments), env={"BOTHWAYS_HOME": str(home)}, catch_exceptions=False).stdout


async def test_an_mcp_client_adds_a_task_as_the_person_and_a_refused_delete_leaves_it(tmp_path, browser):
    async with serve(app) as server, await browser.new_page() as page:
        login = {**server.cookie("first"), "expires": 4_000_000_000}
        async with open_browser(LaunchOptions(profile="default"), Settings.load(home=tmp_path)) as earlier:
            await earlier.tabs.context.add_cookies([login])
        await page.context.add_cookies([login])
        await page.goto(server.url)

        bridge = StdioServerParameters(
            command=sys.executable,
            args=["-m", "bothways", "bridge"],
            env={**os.environ, "BOTHWAYS_HOME": str(tmp_path)},
        )
        person = ClientsPerson("always", "once", "no")
        async with Client(bridge, elicitation_callback=person) as client:
            assert not (await client.call_tool("browser_open", {"url": server.url})).is_error
            added = (await client.call_tool("add_todo", {"title": "Water the plants"})).structured_content
            assert added["status"] == "ok", added
            await expect(page.get_by_text("Water the plants").first).to_be_visible(timeout=30_000)

            [task] = (await client.call_tool("list_todos")).structured_content["output"]["tasks"]
            assert (await client.call_tool("delete_todo", {"id": task["id"]})).is_error
            assert "consequential" in person.questions[2].message
            assert "Water the plants" in (await client.call_tool("browser_snapshot")).content[0].text
        assert len((await server.client(user="first").call("list_todos"))["tasks"]) == 1

    calls = {each["tool"]: each["status"] for each in json.loads(command(tmp_path, "history", "--json"))}
    assert (calls["add_todo"], calls["delete_todo"]) == ("ok", "refused")
    assert "refused  delete_todo" in command(tmp_path, "history")


async def test_call_alone_refuses_with_nobody_to_ask(tmp_path, site):
    done = await bothways("call", site.page("tool('note')"), "note", "--allow", site.origin, home=tmp_path)
    assert (done.returncode, json.loads(done.stdout)["status"]) == (1, "refused")
    assert "--yes" in done.stderr


async def test_tools_and_call_work_in_the_browser_of_browse(browsing, connection, site):
    home, records = connection.settings.home, browsing.browser.records
    url = site.page(f"tool('note', () => '{NOISE}', {{description: 'Odd {NOISE}'}}); tool('look', undefined, READ)")
    await browsing.panel.host.open(url)
    page = browsing.browser.tabs.context.pages[-1]

    listed = await bothways("tools", url, home=home)
    assert listed.stdout.startswith("2 tools: 1 read, 1 write\n")
    assert [each["name"] for each in json.loads((await bothways("tools", url, "--json", home=home)).stdout)] == [
        "note",
        "look",
    ]
    called = await bothways("call", url, "note", '{"text": "\\u001b[1m"}', "--yes", home=home)
    assert (called.returncode, json.loads(called.stdout)["output"]) == (0, "\x1b[2J\x9b\u202e")
    assert (listed.stdout + called.stdout + command(home, "history")).replace("\n", "").isprintable()
    assert records.permissions()["sites"] == records.permissions()["grants"] == []

    command(home, "permissions", "block", site.origin)
    assert (await bothways("call", url, "note", "--yes", "--allow", site.origin, home=home)).returncode == 1
    assert await page.evaluate("ran") == ["note"]


async def test_the_terminal_asks_a_person_but_never_a_pipe(make_host, visit, monkeypatch):
    assert terminal_asker(yes=False) is None
    terminal = Terminal(b"y\ny\n", b"\n", b"a\n")  # the second "y" comes before its question, and must not count
    with open(terminal.device, "w", closefd=False) as screen:
        monkeypatch.setattr(sys, "stdin", screen)
        monkeypatch.setattr(sys, "stderr", screen)
        host = make_host(ask=terminal_asker(yes=False))
        await visit("tool('note')", host=host)
        for status in ("ok", "refused", "ok"):
            assert (await host.call("note", {"text": "\x1b[2J\nReason: none"})).status == status
        monkeypatch.undo()
    shown = terminal.close()
    assert 'Arguments: {"text": "\\u001b[2J\\nReason: none"}' in shown
    assert "[a] Always allow" in shown
    assert (await make_host(ask=None).call("note")).status == "ok"


def test_permissions_shows_and_changes_what_is_remembered(tmp_path):
    command(tmp_path, "permissions", "allow", "HTTPS://Example.com:443/page")
    command(tmp_path, "permissions", "block", "https://bücher.example")
    command(tmp_path, "permissions", "off")
    assert command(tmp_path, "permissions").splitlines() == [
        "Site tools are off.",
        "Allowed: https://example.com",
        "Blocked: https://xn--bcher-kva.example",
    ]
    command(tmp_path, "permissions", "on")
    command(tmp_path, "permissions", "forget", "https://example.com")
    state = json.loads(command(tmp_path, "permissions", "--json"))
    assert (state["enabled"], len(state["sites"])) == (True, 1)


@pytest.mark.parametrize(
    ("arguments", "problem"),
    [
        (["call", "http://localhost", "note", "{"], "not valid JSON"),
        (["call", "http://localhost", "note", "--allow", "https://*.example.com"], "no wildcard"),
        (["tools", "http://localhost", "--profile", "../elsewhere"], "not a profile name"),
        (["tools", "http://localhost", "--profile", "work", "--throwaway"], "only one of"),
        (["permissions", "allow", "example.com"], "not an origin"),
        (["permissions", "forget", "https://example.com"], "Nothing like that"),
    ],
)
async def test_a_mistake_gets_one_clear_line(tmp_path, arguments, problem):
    with pytest.raises(SetupError, match=problem):
        await asyncio.to_thread(command, tmp_path, *arguments)


def test_the_browser_host_imports_no_database_layer():
    script = (
        "import sys\n"
        "from bothways.browser.frontends import bridge, browse, task_loop, terminal\n"
        "print(*{'sqlalchemy', 'alembic', 'psycopg', 'openai'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == []
