import pytest

from bothways import ToolError


@pytest.mark.parametrize("surface", ["mcp", "widget", "page", "site_tool"])
async def test_an_added_item_is_listed(server, surface):
    client = server.client(surface=surface)
    added = await client.call("add_item", name="Apples", quantity=3)
    assert await client.call("list_items") == {"items": [added]}


async def test_each_user_has_a_list_of_their_own(server):
    await server.client(user="first").call("add_item", name="Apples")
    assert await server.client(user="second").call("list_items") == {"items": []}


async def test_a_blank_name_is_refused(client):
    with pytest.raises(ToolError, match="invalid_input"):
        await client.call("add_item", name="  ")
