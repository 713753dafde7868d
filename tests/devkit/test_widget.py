"""`open_widget`, and how strict its host is."""

from pathlib import Path

import pytest
from playwright.async_api import Error
from starlette.responses import PlainTextResponse

from bothways import App
from bothways.testing import serve
from bothways.testing.browser import open_widget
from bothways.testing.host.sandbox import DeclaredCsp, policy
from tests.devkit.driver import expect
from tests.devkit.workshop import app as workshop


@pytest.fixture
def app():
    return workshop.app


async def test_a_test_can_play_the_hosts_part(show_widget):
    widget = await show_widget("greet", user="second", host_context={"locale": "fr-FR"})
    assert widget.result["structuredContent"] == {"greeting": "Hello, second"}
    await widget.set_context(theme="dark")
    await expect(widget.frame.locator("#context")).to_have_text("widget dark fr-FR inline")

    await widget.push_result({"content": [], "structuredContent": {"greeting": "Stored"}})
    await widget.frame.wait_for_function("() => bothways.host.context.toolResult?.greeting === 'Stored'")

    await widget.frame.evaluate("bothways.host.setViewState({ open: 1 })")
    await widget.wait_for_message("ui/set-view-state")
    await widget.reload()
    await expect(widget.frame.locator("#context")).to_have_text("widget dark fr-FR inline")
    assert await widget.frame.evaluate("bothways.host.viewState") == {"open": 1}

    await widget.teardown()
    assert [each["params"]["content"][0]["text"] for each in await widget.messages("ui/message")] == ["Goodbye"] * 2
    assert await widget.problems() == []
    with pytest.raises(RuntimeError, match="torn down"):
        _ = widget.frame


async def test_a_widget_cannot_reach_its_host_or_the_models_own_tools(show_widget):
    widget = await show_widget("greet")
    with pytest.raises(Error, match="SecurityError"):
        await widget.frame.evaluate("top.document.title")
    with pytest.raises(Error, match="not visible to widgets"):
        await widget.frame.evaluate("bothways.call('for_the_model', {})")
    await widget.frame.evaluate("setTimeout(() => { throw new Error('Broken view') })")
    await widget.page.wait_for_function("() => host.problems.length")
    assert await widget.problems() == ["Uncaught Error: Broken view"]


async def test_only_declared_origins_can_be_reached(browser):
    outside = App("outside", public=True)

    @outside.route("/data")
    def data():
        return PlainTextResponse("reached", headers={"access-control-allow-origin": "*"})

    async with serve(outside) as declared, serve(outside) as undeclared:
        app = App("strict")
        view = app.view("bench", Path(workshop.__file__).with_name("view.html"), connect_domains=[declared.url])
        app.tool(read_only=True, view=view)(workshop.greet)
        async with serve(app) as server, open_widget(browser, server, "greet") as widget:
            fetch = "(url) => fetch(url + '/data').then((reply) => reply.text(), () => 'blocked')"
            assert await widget.frame.evaluate(fetch, declared.url) == "reached"
            assert await widget.frame.evaluate(fetch, undeclared.url) == "blocked"
            await widget.frame.evaluate("(url) => { new Image().src = url + '/data' }", declared.url)
            await widget.page.wait_for_function("() => host.problems.length === 2")
            assert await widget.problems() == [
                f"The widget's CSP blocked {undeclared.url}/data (connect-src).",
                f"The widget's CSP blocked {declared.url}/data (img-src).",
            ]


async def test_an_override_ends_with_its_server(app):
    async with serve(app):
        app.dependency_overrides[workshop.greet] = dict
    assert app.dependency_overrides == {}


async def test_an_unknown_host_is_refused_with_the_known_ones(show_widget):
    with pytest.raises(ValueError, match="claude-desktop"):
        await show_widget("greet", host="Claude Desktop")


async def test_a_tool_without_a_widget_is_named(show_widget):
    with pytest.raises(Error, match="echo has no widget"):
        await show_widget("echo")


@pytest.mark.parametrize("domain", ["*", "'unsafe-eval'", "https:", "https://a.example; script-src *", "a b", "a\n"])
def test_a_declaration_cannot_rewrite_the_policy(domain):
    declared = DeclaredCsp(resourceDomains=["https://*.example.com", domain])
    assert policy(declared, "http://host") == policy(
        DeclaredCsp(resourceDomains=["https://*.example.com"]), "http://host"
    )
    assert "script-src 'unsafe-inline' https://*.example.com;" in policy(declared, "http://host")
