from mcp import Client
from playwright.async_api import expect

from bothways.testing.browser import open_page, open_widget
from tests.support import call_site_tool, run_server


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
