from playwright.async_api import expect

from bothways.testing.browser import open_page


async def test_a_site_tool_and_the_model_share_one_list(server):
    await server.client(surface="site_tool").call("add_item", name="Apples")
    listed = await server.client(surface="mcp").call("list_items")
    assert [item["name"] for item in listed["items"]] == ["Apples"]


async def test_the_widget_follows_the_hosts_theme(show_widget):
    widget = await show_widget("add_item", {"name": "Apples"})
    assert widget.result["structuredContent"]["name"] == "Apples"
    await widget.set_context(theme="dark")
    await expect(widget.frame.locator("html")).to_have_attribute("data-theme", "dark")
    assert await widget.problems() == []


async def test_another_users_page_is_empty(browser, server, client):
    await client.call("add_item", name="Apples")
    async with open_page(browser, server, user="second", viewport={"width": 320, "height": 640}) as page:
        await expect(page.get_by_text("Nothing here yet.")).to_be_visible()
