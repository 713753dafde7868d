"""The MCP Apps bridge, against the official AppBridge."""

from unittest.mock import ANY

import pytest
from playwright.async_api import expect

from bothways.testing.browser import open_page, open_widget
from tests.client.views import OUTCOME, PATIENCE, STRIP_META, ready, shows
from tests.support import eventually


@pytest.fixture(params=["page", "widget"])
async def view(request, browser, server, user):
    if request.param == "page":
        async with open_page(browser, server, user=user) as page:
            yield page
    else:
        async with open_widget(browser, server, "list_books", user=user) as widget:
            yield widget.frame


def context(widget, name):
    return lambda: widget.frame.evaluate("(name) => bothways.host.context[name]", name)


async def send(widget, **message):
    """Post a message from the host that AppBridge has no method for in the test host."""
    await widget.page.evaluate("(m) => frames[0].postMessage({jsonrpc: '2.0', ...m}, '*')", message)


async def test_the_handshake_comes_before_any_call(widget):
    methods = [message.get("method") for message in await widget.messages()]
    assert methods[1:3] == ["ui/initialize", "ui/notifications/initialized"]  # after the sandbox's own
    assert "tools/call" in methods


async def test_the_view_takes_the_hosts_theme_locale_and_styles(browser, server, user):
    given = {"theme": "dark", "locale": "ko-KR", "timeZone": "Asia/Seoul"}
    styles = {"variables": {"--font-sans": "serif"}}
    async with open_widget(
        browser, server, "list_books", user=user, host_context={**given, "styles": styles}
    ) as widget:
        root = widget.frame.locator("html")
        await expect(root).to_have_attribute("data-theme", "dark")
        await expect(root).to_have_attribute("data-surface", "widget")
        await expect(root).to_have_css("--font-sans", "serif")
        await widget.set_context(theme="light")
        await expect(root).to_have_attribute("data-theme", "light")
        assert await context(widget, "locale")() == "ko-KR"
        assert await context(widget, "timeZone")() == "Asia/Seoul"


async def test_the_frame_grows_and_shrinks_with_the_view(widget):
    frame = widget.page.locator("iframe")
    for height in (400, 120):
        await widget.frame.evaluate(
            "(h) => { document.querySelector('main').style = `height:${h}px;overflow:hidden` }", height
        )
        await expect(frame).to_have_css("height", f"{height}px", timeout=PATIENCE)


async def test_a_pushed_result_reaches_the_view_and_refreshes_it(widget):
    result = await widget.call("add_book", {"title": "Atlas"})
    await eventually(context(widget, "toolResult"), result["structuredContent"])
    assert await context(widget, "toolName")() == "add_book"
    assert await context(widget, "toolInput")() == {"title": "Atlas"}
    await shows(widget.frame, "Atlas")


async def test_an_old_result_does_not_replace_fresh_data_or_run_again(widget, add_book, server, user):
    old = await widget.call("add_book", {"title": "Atlas"})
    await add_book("Bestiary")
    await widget.reload()
    await widget.push_result(old)
    await shows(widget.frame, "Atlas", "Bestiary")
    assert len((await server.client(user, "page").call("list_books"))["books"]) == 2


async def test_a_pushed_error_keeps_its_code_where_the_host_strips_meta(widget):
    await widget.push_result({"isError": True, "content": [{"type": "text", "text": "not_found: No: none."}]})
    read = "() => [bothways.host.context.toolError?.code, bothways.host.context.toolError?.message]"
    await eventually(lambda: widget.frame.evaluate(read), ["not_found", "No: none."])
    assert await context(widget, "toolResult")() is None


async def test_partial_input_and_cancellation_reach_the_view(widget):
    await send(widget, method="ui/notifications/tool-input-partial", params={"arguments": {"title": "At"}})
    await eventually(context(widget, "toolInput"), {"title": "At"})
    await send(widget, method="ui/notifications/tool-cancelled", params={})
    await eventually(lambda: widget.frame.evaluate("bothways.host.context.toolError?.code"), "unavailable")


async def test_a_view_asks_for_a_display_mode_only_if_the_host_has_it(widget):
    ask = "(mode) => bothways.host.requestDisplayMode(mode)"
    assert await widget.frame.evaluate(ask, "fullscreen") == "fullscreen"
    await expect(widget.frame.locator("html")).to_have_attribute("data-display-mode", "fullscreen")
    await widget.set_context(availableDisplayModes=["inline", "fullscreen"])
    await eventually(context(widget, "availableDisplayModes"), ["inline", "fullscreen"])
    assert await widget.frame.evaluate(ask, "pip") == "fullscreen"
    assert len(await widget.messages("ui/request-display-mode")) == 1


async def test_view_state_comes_back_after_a_reload(widget):
    await widget.frame.evaluate("bothways.host.setViewState({tab: 'all'})")
    await widget.wait_for_message("ui/set-view-state")
    await widget.reload()
    assert await widget.frame.evaluate("bothways.host.viewState") == {"tab": "all"}


async def test_requests_reach_the_host_in_the_protocols_shape(widget):
    text = [{"type": "text", "text": "Hi"}]
    file = {"uri": "file:///a%20b.txt", "mimeType": "text/plain", "text": "Hi"}
    for expression, method, params in [
        ("openLink('https://example.com/')", "ui/open-link", {"url": "https://example.com/"}),
        ("sendMessage('Hi')", "ui/message", {"role": "user", "content": text}),
        (
            "setModelContext('Hi', {id: 1})",
            "ui/update-model-context",
            {"content": text, "structuredContent": {"id": 1}},
        ),
        (
            "download('a b.txt', 'text/plain', 'Hi')",
            "ui/download-file",
            {"contents": [{"type": "resource", "resource": file}]},
        ),
    ]:
        assert await widget.frame.evaluate(f"bothways.host.{expression}") is True
        assert (await widget.wait_for_message(method))["params"] == params
    for link in ("javascript:alert(1)", "/relative"):
        assert await widget.frame.evaluate("(link) => bothways.host.openLink(link)", link) is False


async def test_teardown_waits_for_the_views_last_work(widget, server, user):
    await widget.frame.evaluate("void bothways.host.onTeardown(() => bothways.call('add_book', {title: 'Last'}))")
    await widget.teardown()
    assert (await server.client(user, "page").call("list_books"))["books"][0]["title"] == "Last"


async def test_the_view_answers_a_ping_and_refuses_an_unknown_request(widget):
    await send(widget, id="a", method="ping")
    await send(widget, id="b", method="constructor")

    async def replies():
        answers = [message for message in await widget.messages() if "method" not in message]
        return {each["id"]: each.get("result", each.get("error", {}).get("code")) for each in answers}

    await eventually(replies, {"a": {}, "b": -32601})


async def test_messages_from_anyone_but_the_parent_are_ignored(widget):
    message = {
        "jsonrpc": "2.0",
        "method": "ui/notifications/host-context-changed",
        "params": {"locale": "xx"},
    }
    await widget.frame.evaluate("window.seen = 0; addEventListener('message', (e) => { seen += !!e.data.marked })")
    await widget.frame.evaluate("(m) => postMessage({...m, marked: true}, '*')", message)
    await widget.page.evaluate("(m) => frames[0].frames[0].postMessage({...m, marked: true}, '*')", message)
    await widget.frame.wait_for_function("() => seen === 2")
    assert await context(widget, "locale")() != "xx"
    await send(widget, **message)
    await eventually(context(widget, "locale"), "xx")


async def test_a_view_cannot_call_a_tool_kept_from_it(view):
    assert await view.evaluate(OUTCOME, ["for_views", {}]) == {"result": True}
    assert "code" in await view.evaluate(OUTCOME, ["for_models", {}])


async def test_a_write_used_as_a_query_is_refused_and_never_runs(view, server, user):
    watch = """async () => {
        let last;
        const watcher = bothways.watch('add_book', {title: 'Again'}, (state) => { last = state });
        await watcher.refetch();
        await watcher.refetch();
        return last.error.message;
    }"""
    assert "not read-only" in await view.evaluate(watch)
    assert (await server.client(user, "page").call("list_books"))["books"] == []


async def test_a_write_is_a_change_and_a_read_is_none_where_the_host_strips_meta(widget):
    await widget.page.add_init_script(STRIP_META)
    await widget.reload()
    count = """async () => {
        let changes = 0;
        bothways.onChange(() => changes++);
        await bothways.call('list_books');
        const afterRead = changes;
        await bothways.call('add_book', {title: 'Atlas'});
        return [afterRead, changes > 0];
    }"""
    assert await widget.frame.evaluate(count) == [0, True]


async def test_a_view_gets_progress_and_can_cancel(view, server, user):
    start = """() => new Promise((onProgress) => {
        window.stopper = new AbortController();
        window.outcome = bothways.call('wait', {}, {signal: stopper.signal, onProgress}).catch((e) => e.name);
    })"""
    assert await view.evaluate(start) == {"done": 1, "total": 2, "message": "Waiting"}
    client = server.client(user, "page")
    assert await client.call("is_waiting") == {"result": True}
    assert await view.evaluate("stopper.abort(), outcome") == "AbortError"
    await eventually(lambda: client.call("is_waiting"), {"result": False})
    await ready(view)


LOSE_FIRST_REPLY = """addEventListener('message', ({data}) => {
    if (window.lost || data.result?._meta?.['bothways/tool'] !== 'add_book') return;
    window.lost = true;
    delete data.result;
    data.error = {code: -32000, message: FAILURE};
})"""


@pytest.mark.parametrize(
    ("failure", "strips_meta", "sent"),
    [("The connection closed", False, 2), ("The connection closed", True, 1), ("The user declined", False, 1)],
)
async def test_a_write_whose_reply_is_lost_is_sent_again_only_if_it_cannot_run_twice(
    widget, server, user, failure, strips_meta, sent
):
    await widget.page.add_init_script(LOSE_FIRST_REPLY.replace("FAILURE", repr(failure)))
    if strips_meta:
        await widget.page.add_init_script("addEventListener('message', ({data}) => delete data.params?._meta)")
    await widget.reload()
    outcome = await widget.frame.evaluate(OUTCOME, ["add_book", {"title": "Atlas"}])
    saved = await server.client(user, "page").call("list_books")
    assert [each["title"] for each in saved["books"]] == ["Atlas"]
    assert outcome == (saved if sent == 2 else {"code": "unavailable", "message": ANY})
    assert [each["params"]["name"] for each in await widget.messages("tools/call")].count("add_book") == sent
