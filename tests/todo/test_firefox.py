import pytest
from mcp import Client
from mcp.client.oauth import BearerAuth

from tests.auth.flow import PASSWORD
from tests.auth.site import open_site
from tests.support import eventually
from tests.todo.firefox import ENTER, open_firefox


@pytest.mark.slow
async def test_a_person_signs_in_and_uses_the_page_in_firefox(tmp_path):
    (file := tmp_path / "Garden.csv").write_text("TYPE,CONTENT,DATE\ntask,Water,every day\n")
    async with open_site(tmp_path) as site, open_firefox(tmp_path / "profile") as tab:

        async def shows(selector, *expected):
            await eventually(lambda: tab.texts(selector), list(expected))

        await tab.open(f"{site.url}/bothways/views/todo")
        await tab.type("[autocomplete=username]", "first")
        await tab.type("[type=password]", PASSWORD + ENTER)
        await tab.type("[aria-label='New task']", f"Typed{ENTER}")
        await shows(".title", "Typed")

        async with Client(f"{site.url}/mcp", auth=BearerAuth(site.token("first", "todo:read", "todo:write"))) as agent:
            await agent.call_tool("add_todo", {"title": "From an agent"})
        await shows(".title", "From an agent", "Typed")

        await tab.click(".links > button")
        await tab.choose_file("[type=file]", file)
        await shows("dialog b", "Imported 1 task.")
        await tab.click("dialog [aria-label=Close]")
        await tab.click("[aria-label=Water]")
        await shows(".title", "Water", "From an agent", "Typed", "Water")
        await shows("time", "Tomorrow", "Today")

        await tab.click("[aria-label=Details]")
        await tab.type("[type=date]", "1")
        await tab.type("[aria-label='New task']", f"Half a date{ENTER}")
        await shows(".error", "The due date is incomplete, or there is no such day. Correct it, or clear all of it.")
