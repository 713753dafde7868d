import re

from mcp import Client
from playwright.async_api import expect

from bothways.testing.browser import open_page, open_widget
from tests.support import assert_accessible, call_site_tool, run_server
from tests.todo.calls import refusal
from tests.todo.pages import button, titles


async def test_all_four_surfaces_share_one_list_that_survives_a_restart(browser, tmp_path):
    home = {"BOTHWAYS_HOME": tmp_path}
    with run_server("todo", "--no-auth", env=home) as server:
        async with (
            open_page(browser, server, user=None) as page,
            open_widget(browser, server, "list_todos", user=None) as widget,
            Client(f"{server.url}/mcp") as client,
        ):
            await page.get_by_label("New task").fill("From a person")
            await page.get_by_label("New task").press("Enter")
            await expect(page.locator(".title")).to_have_text(["From a person"])

            [task] = (await client.call_tool("list_todos")).structured_content["tasks"]
            await client.call_tool("complete_todo", {"id": task["id"]})
            for view in page, widget.frame:
                await expect(view.get_by_role("checkbox", name="From a person")).to_be_checked()

            await call_site_tool(page, "add_todo", {"title": "From an agent"})
            for view in page, widget.frame:
                await expect(view.locator(".title")).to_have_text(["From an agent", "From a person"])

    with run_server("todo", "--no-auth", env=home) as server:
        async with open_page(browser, server, user=None) as page:
            await expect(page.locator(".title")).to_have_text(["From an agent", "From a person"])
            await expect(page.get_by_role("checkbox", name="From a person")).to_be_checked()


async def test_a_person_imports_a_file_and_shares_a_list_which_both_then_see_change(browser, server, page, other):
    await button(page, "Import").click()
    content = b"TYPE,CONTENT,DATE\ntask,Bins,every monday\ntask,Paint,04/05/2027\n"
    await page.get_by_label("File to import").set_input_files({"name": "Home.csv", "mimeType": "", "buffer": content})
    await expect(page.get_by_role("alert")).to_have_text(re.compile(r"line 3 .* month first\. Nothing was imported\.$"))
    await button(page, "Day comes first").click()
    await expect(page.get_by_role("dialog")).to_contain_text("Imported 2 tasks.")
    await assert_accessible(page)
    await page.keyboard.press("Escape")
    await expect(button(page, "Import")).to_be_focused()

    await button(page, "Home 2").click()
    await button(page, "Share").click()
    await button(page, "Create a link").click()
    link = await page.get_by_label("Invitation link").input_value()
    async with open_page(browser, server, link.removeprefix(server.url), user="second", timezone_id="UTC") as guest:
        await expect(guest.get_by_text("first invites you")).to_be_visible()
        await assert_accessible(guest)
        await button(guest, "Join the list").click()
        await expect(guest.get_by_role("heading", name="Home")).to_be_visible()
        await expect(button(page, "Remove second")).to_be_visible()
        await assert_accessible(page)
        await button(page, "Close").click()

        async with open_widget(browser, server, "list_todos", user="second") as widget:
            await page.get_by_role("checkbox", name="Bins").click()
            for view in page, guest, widget.frame:
                await expect(titles(view)).to_have_text(["Bins", "Paint", "Bins"])
            await expect(page.locator("time")).to_have_text(["22 Mar", "4 May", "Monday"])
            await button(page, "Undo").click()
            await button(widget.frame, "Delete Paint").click()
            for view in page, guest, widget.frame:
                await expect(titles(view)).to_have_text(["Bins"])

            await button(page, "Share").click()
            await button(page, "Remove second").click()
            await button(page, "Yes, remove second").click()
            for view in guest, widget.frame:
                await expect(titles(view)).to_have_count(0)
            await expect(guest.locator(".notice")).to_contain_text("Home is no longer shared with you")
        await guest.goto(link)
        await expect(guest.get_by_role("heading")).to_have_text("This link does not work")
    assert (await refusal(other("list_members", list="Home"))).code == "not_found"
