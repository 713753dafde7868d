"""`bothways dev URL`: anyone's server."""

import socket
from urllib.parse import urlsplit

import pytest

from bothways import SetupError
from bothways.devkit.dev.host import dev_host
from bothways.devkit.dev.remote import UrlTarget
from bothways.model import Model
from bothways.testing import serve
from tests.auth.flow import PASSWORD
from tests.auth.site import open_site
from tests.devkit.driver import expect, open_host
from tests.devkit.official import official_server
from tests.devkit.workshop.app import app
from tests.support.model import calls, scripted_model


async def test_the_official_react_example_renders_and_calls_its_server(browser):
    async with (
        official_server("server-basic-react") as server,
        dev_host(UrlTarget(server), 0) as url,
        open_host(browser, url) as host,
    ):
        await host.call("get-time")
        await expect(host.result.locator("pre").first).to_contain_text("Z")
        first = await host.result.locator("pre").first.inner_text()
        await expect(host.widget.locator("body")).to_contain_text(first)

        await host.widget.get_by_role("button", name="Get Server Time").click()
        await expect(host.widget.locator("body")).not_to_contain_text(first)
        await expect(host.region("Messages")).to_contain_text("host → widget tools/call get-time result")
        await host.widget.get_by_role("button", name="Send Message").click()
        await expect(host.region("Widget")).to_contain_text("This is message text.")


async def test_the_official_budget_example_renders_its_data(browser):
    async with (
        official_server("server-budget-allocator") as server,
        dev_host(UrlTarget(server), 0) as url,
        open_host(browser, url) as host,
    ):
        await host.call("get-budget-data")
        await expect(host.widget.locator("body")).to_contain_text("Allocated: $100,000")
        await expect(host.widget.get_by_role("slider")).to_have_count(5)


async def test_a_model_calls_anothers_server_only_when_the_developer_allows_it(browser):
    with scripted_model(calls("greet"), "You said no.") as scripted:
        async with (
            serve(app) as server,
            dev_host(UrlTarget(f"{server.url}/mcp"), 0, Model("scripted", scripted.url)) as url,
            open_host(browser, url) as host,
        ):
            await host.page.get_by_label("Message", exact=True).fill("Greet me")
            await host.page.keyboard.press("Enter")
            await host.page.get_by_role("button", name="Deny").click()
            await expect(host.region("Chat")).to_contain_text("You said no.")
            await expect(host.result).to_contain_text("Nothing has been called yet.")


async def test_each_user_signs_in_with_oauth_when_the_server_asks(browser, tmp_path):
    async with (
        open_site(tmp_path, app, users=["first"]) as site,
        dev_host(UrlTarget(f"{site.url}/mcp"), 0) as url,
        open_host(browser, url) as host,
    ):
        await host.call("echo", text="private")
        async with host.page.context.expect_page() as opened:
            await host.page.get_by_role("link", name="Sign in").click()
        tab = await opened.value
        await tab.get_by_label("Name").fill("first")
        await tab.get_by_label("Password").fill(PASSWORD)
        await tab.get_by_role("button", name="Sign in").click()
        await tab.get_by_role("button", name="Allow").click()
        await expect(tab.locator("body")).to_contain_text("You are signed in.")
        await tab.goto(tab.url.replace("state=", "state=other"))
        await expect(tab.locator("body")).to_contain_text("not started here")
        await tab.close()

        await expect(host.page.get_by_role("link", name="Sign in")).to_have_count(0)
        await host.call("greet")
        await expect(host.widget.locator("#greeting")).to_have_text("Hello, first")

        await host.become("second")
        await expect(host.result).to_contain_text("Nothing has been called yet.")
        await host.call("echo", text="private")
        await expect(host.page.get_by_role("link", name="Sign in")).to_be_visible()


async def test_a_server_that_wants_a_token_even_to_list_tools_offers_sign_in_at_once(browser, tmp_path):
    async with (
        open_site(tmp_path, users=[]) as site,
        dev_host(UrlTarget(f"{site.url}/mcp"), 0) as url,
        open_host(browser, url) as host,
    ):
        link = host.model.get_by_role("link", name="Sign in")
        assert (await link.get_attribute("href")).startswith(site.url)


async def test_a_url_with_no_mcp_server_is_explained():
    async def refusal(url, port=0):
        with pytest.raises(SetupError) as raised:
            async with dev_host(UrlTarget(url), port):
                pass
        assert "\n" not in str(raised.value)
        return str(raised.value)

    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        assert "Check that it is running" in await refusal(f"http://127.0.0.1:{silent.getsockname()[1]}/mcp")
    assert "No MCP server answered" in await refusal("http://")
    async with serve(app) as server:
        assert "usually ends in /mcp" in await refusal(server.url)
        assert "is in use" in await refusal(f"{server.url}/mcp", urlsplit(server.url).port)
