import itertools

import httpx2
import pytest

from bothways import App, Reply, SetupError
from bothways.mcp import recent
from bothways.testing import serve
from tests.framework.wire import rpc

PLAIN = "ui://widget/cart.html"


@pytest.fixture
def file(tmp_path):
    (tmp_path / "cart.html").write_text("<p>one</p>")
    return tmp_path / "cart.html"


@pytest.fixture
def app(file):
    app = App("shop", public=True)

    @app.tool(read_only=True, view=app.view("cart", file, connect_domains=["https://api.example"]))
    def get_cart() -> None:
        """Show the cart."""

    return app


async def current_uri(server):
    return (await rpc(server, "tools/list")).json()["result"]["tools"][0]["_meta"]["ui"]["resourceUri"]


async def read(server, uri, **options):
    return (await rpc(server, "resources/read", {"uri": uri}, **options)).json()["result"]["contents"][0]


async def test_the_uri_follows_the_content_and_the_plain_and_older_ones_keep_answering(server, file):
    old = await current_uri(server)
    file.write_text("<p>and two</p>")
    new = await current_uri(server)
    assert old != new
    for uri in (PLAIN, old, new):
        contents = await read(server, uri)
        assert (contents["uri"], contents["text"]) == (uri, "<p>and two</p>")
        assert contents["mimeType"] == "text/html;profile=mcp-app"
        assert contents["_meta"]["ui"]["csp"]["connectDomains"] == ["https://api.example"]


async def test_chatgpt_gets_the_public_origin_as_its_domain_and_claude_gets_none(app):
    async with serve(app, public_base_url="https://shop.example") as server:
        for options in ({"client": "openai-mcp"}, {"era": "2025-11-25", "headers": {"user-agent": "openai-mcp/1"}}):
            assert (await read(server, PLAIN, **options))["_meta"]["ui"]["domain"] == "https://shop.example"
        assert "domain" not in (await read(server, PLAIN, client="claude-ai"))["_meta"]["ui"]


async def test_the_revision_poll_is_for_widgets_alone(server):
    tools = (await rpc(server, "tools/list")).json()["result"]["tools"]
    assert {tool["name"]: tool["_meta"]["ui"]["visibility"] for tool in tools} == {
        "get_cart": ["model", "app"],
        "bothways_revision": ["app"],
        "bothways_result": ["app"],
    }


async def test_a_view_declares_frames_permissions_modes_and_a_lighter_widget(file, tmp_path):
    (tmp_path / "light.html").write_text("<script></script>")
    app = App("shop", public=True)
    view = app.view(
        "cart",
        file,
        widget_file=tmp_path / "light.html",
        frame_domains=["https://player.example"],
        permissions=["camera", "clipboard_write"],
        display_modes=["pip", "fullscreen"],
    )
    app.tool(name="get_cart", view=view)(show_nothing)
    async with serve(app) as server, httpx2.AsyncClient() as http:
        contents, page = await read(server, PLAIN), await http.get(server.url)
    ui = contents["_meta"]["ui"]
    assert ui["csp"]["frameDomains"] == ["https://player.example"]
    assert ui["permissions"] == {"camera": {}, "clipboardWrite": {}}
    assert (ui["availableDisplayModes"], ui["preferredDisplayMode"]) == (["pip", "fullscreen"], "pip")
    assert contents["_meta"]["openai/ui"]["availableDisplayModes"] == ["fullscreen"]
    assert "<p>one" not in contents["text"]
    assert "<p>one" in page.text
    assert "frame-src 'self' https://player.example;" in page.headers["content-security-policy"]


def show_nothing() -> None:
    """Show nothing."""


@pytest.mark.parametrize("option", ["frame_domains", "permissions", "display_modes"])
def test_a_wrong_declaration_is_refused(file, option):
    with pytest.raises(SetupError, match="'webcam'"):
        App("shop").view("cart", file, **{option: ["webcam"]})


async def test_a_results_data_is_kept_for_its_own_caller_within_a_bound(file, monkeypatch):
    monkeypatch.setattr(recent, "MAX_RESULTS", 2)
    app, serials = App("shop"), itertools.count()

    @app.tool(view=app.view("cart", file), anonymous=True)
    def order(item: str) -> Reply[dict[str, int]]:
        """Order an item."""
        return Reply({"serial": next(serials)}, text="Ordered.")

    async def kept(item, user="first", **options):
        client = server.client(user, "widget", **options)
        return (await client.call("bothways_result", text="Ordered.", arguments={"item": item}))["data"]

    async with serve(app) as server:
        for item in "abc":
            await server.client().call("order", item=item)
        await server.client(None).call("order", item="c")
        assert [await kept(item) for item in "abc"] == [{}, {"serial": 1}, {"serial": 2}]
        assert await kept("c", "second") == await kept("c", None) == await kept("c", scopes=[]) == {}
