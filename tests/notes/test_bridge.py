"""The whole way: `bothways notes`, the person's own browser, and an MCP client on `bothways bridge`."""

import os
import sys

import anyio
import pytest
from mcp import Client, StdioServerParameters
from mcp.types import ElicitResult
from playwright.async_api import async_playwright, expect

from bothways.browser.executable import LAUNCH_ARGS, find_browser
from tests.notes.support import PLAN, Editor
from tests.support import free_port, run_server


async def leave_a_comment(client):
    async def call(name, **arguments):
        result = await client.call_tool("browser_call_tool", {"name": name, "arguments": arguments})
        assert not result.is_error, result.content
        return result.structured_content["output"]

    id = (await call("get_open_document"))["document"]["document_id"]
    [found] = (await call("search_documents", query="slip"))["documents"]
    section = found["matches"][0]["section"]
    last_sentence = (await call("read_document", document_id=id, section=section))["text"].split("\n")[2][-18:]
    await call("add_comment", document_id=id, section=section, quote=last_sentence, text="Is that firm?")


@pytest.mark.slow
async def test_an_agent_finds_a_section_and_comments_on_it_while_the_person_types(tmp_path):
    port, typed, asked, commented = free_port(), [" first"], [], anyio.Event()

    async def keep_typing(page):
        while not commented.is_set():
            typed.append(" 글😀" if len(typed) % 2 else " word")
            await page.keyboard.type(typed[-1], delay=100)

    async def allow(context, question):
        asked.append(question.message)
        return ElicitResult(action="accept", content={"answer": "once"})

    with run_server("notes", "--no-auth") as server:
        bridge = ["-m", "bothways", "bridge", "--attach", f"http://127.0.0.1:{port}", "--allow", server.url]
        command = StdioServerParameters(command=sys.executable, args=bridge, env=dict(os.environ))
        async with (
            async_playwright() as playwright,
            await playwright.chromium.launch_persistent_context(
                tmp_path, executable_path=find_browser(), args=[*LAUNCH_ARGS, f"--remote-debugging-port={port}"]
            ) as context,
            Client(command, elicitation_callback=allow) as client,
        ):
            await client.list_tools()  # attaches, so that the host sees the page load
            editor = Editor(context.pages[0])
            await editor.page.goto(server.url)
            await editor.bring("Plan.md", PLAN.encode())
            await editor.shows("Second notes.")
            await editor.saved()
            await editor.select("필요합니다.", collapse="end")
            # The host spares only an autosave that it has seen between calls, and typing has an address of its own.
            async with editor.page.expect_response("**/append_changes"):
                await editor.page.keyboard.insert_text(typed[0])
            await editor.saved()
            async with anyio.create_task_group() as group:
                group.start_soon(keep_typing, editor.page)
                await leave_a_comment(client)
                commented.set()

            assert ["add_comment" in each for each in asked] == [True], asked
            await editor.marked("We ship on Monday.")
            await expect(editor.page.get_by_role("article", name="Agent’s comment")).to_contain_text("Is that firm?")
            await expect(editor.area).to_be_focused()
            assert await editor.text() == PLAN.replace("필요합니다.", "필요합니다." + "".join(typed))
