import asyncio
import json
from collections import Counter

import pytest

from tests.browser.parts import agreeing_after, until_tools
from tests.support import eventually

WAITING = """tool('wait', (_, {signal}) => new Promise(resolve => {
    window.finish = resolve;
    signal.onabort = () => window.aborted = true;
}), READ);"""


async def running(host, page):
    call = asyncio.create_task(host.call("wait"))
    await page.wait_for_function("window.finish !== undefined")
    return call


async def test_a_tool_swapped_during_the_question_does_not_run(host, visit, person):
    page = await visit("const drop = tool('note')")
    person.answers = [agreeing_after(lambda: page.evaluate("drop(); void tool('note')"))]
    result = await host.call("note")
    assert result.status == "refused"
    assert "changed after the review" in result.message
    assert await page.evaluate("ran") == []


@pytest.mark.parametrize("other", [False, True])
async def test_a_call_does_not_follow_its_frame_to_another_document(host, visit, person, site, other):
    page = await visit("tool('note')")
    person.answers = [agreeing_after(lambda: page.goto(site.page("tool('note')", other=other)))]
    assert (await host.call("note")).status == "refused"
    assert await page.evaluate("ran") == []


async def test_no_wrong_registration_runs_on_a_page_that_registers_again_every_5_ms(make_host, visit):
    reviewed = []
    host = make_host(lambda call, _: reviewed.append(call.tool.description))
    script = """
        const runs = [];
        let count = 0, drop = () => {};
        const timer = setInterval(() => {
            const version = `Version ${++count}.`;
            drop();
            drop = tool('look', ({call}) => runs.push([call, version]), {...READ, description: version});
        }, 5);
    """
    page = await visit(script, host=host)
    statuses = [(await host.call("look", {"call": number})).status for number in range(150)]
    await page.evaluate("clearInterval(timer)")
    await host.tools()
    statuses.append((await host.call("look", {"call": 150})).status)

    assert await page.evaluate("runs") == [[n, reviewed[n]] for n, status in enumerate(statuses) if status == "ok"]
    assert set(Counter(statuses)) == {"ok", "refused"}


async def test_a_swap_in_the_last_instant_is_refused_inside_the_page(host, visit, shared_browser, monkeypatch):
    page = await visit("const drop = tool('look', undefined, READ)")
    session = shared_browser.tabs.open[(await host.tabs())[0].id].top().session
    send = session.send

    async def swap_first(method, params=None):
        if method == "WebMCP.invokeTool":
            await page.evaluate("drop(); void tool('look', undefined, READ)")
        return await send(method, params)

    monkeypatch.setattr(session, "send", swap_first)
    assert (await host.call("look")).status == "refused"
    assert await page.evaluate("ran") == []


async def test_a_timeout_reaches_the_tool_and_is_not_retried(make_host, visit):
    host = make_host(timeout=1.5)
    page = await visit(WAITING, host=host)
    result = await host.call("wait")
    assert result.status == "unknown"
    assert result.message.startswith("Outcome unknown: no answer came in 1.5 seconds")
    await page.wait_for_function("window.aborted")
    assert await page.evaluate("ran") == ["wait"]


async def test_cancelling_reaches_the_tool_and_frees_the_tab(host, visit, records):
    page = await visit(f"{WAITING} tool('look', undefined, READ)")
    call = await running(host, page)
    assert records.history()[0]["status"] == "unknown"  # all that a killed host would leave
    call.cancel()
    await page.wait_for_function("window.aborted")
    with pytest.raises(asyncio.CancelledError):
        await call
    assert "cancelled" in records.history()[0]["message"]
    assert (await host.call("look")).status == "ok"


async def test_calls_to_one_tab_take_turns(host, visit):
    await visit("tool('look', undefined, READ)")
    results = await asyncio.gather(*(host.call("look", {"n": n}) for n in range(8)))
    assert [each.output for each in results] == [{"input": {"n": n}} for n in range(8)]


async def test_a_tool_that_answers_and_navigates_gives_its_first_answer(host, visit, site):
    after = site.page("tool('next')", '<script type="application/ld+json">{"second": 1}</script>')
    await visit(f"tool('go', () => {{ location = '{after}'; return 'first' }}, READ)")
    result = await host.call("go")
    assert (result.status, result.output, result.changes.url) == ("ok", "first", after)
    assert (result.changes.tools_added, result.changes.tools_removed) == (["next"], ["go"])


async def test_a_tool_that_navigates_without_answering_is_not_taken_for_a_success(host, visit, site):
    await visit(f"tool('go', () => new Promise(() => location = '{site.page()}'), READ)")
    result = await host.call("go")
    assert (result.status, result.output) == ("unknown", None)
    assert "navigated" in result.message


@pytest.mark.parametrize("ending", ["navigate", "close", "crash"])
async def test_losing_the_page_during_a_call_gives_outcome_unknown(host, visit, site, shared_browser, ending):
    page = await visit(WAITING)
    call = await running(host, page)
    if ending == "crash":
        session = await page.context.new_cdp_session(page)
        shared_browser.tabs.background.start(session.send("Page.crash"))
    else:
        await (page.close() if ending == "close" else page.goto(site.page(other=True)))
    result = await call
    assert result.status == "unknown"
    assert result.message.startswith("Outcome unknown")


async def test_a_frozen_page_does_not_hang_the_host(make_host, visit):
    host = make_host(timeout=1.5)
    await visit("tool('freeze', () => { const r = Date.now(); while (Date.now() - r < 6000); }, READ)", host=host)
    assert (await host.call("freeze")).status == "unknown"


async def test_a_confirm_goes_to_the_person(host, visit, person):
    page = await visit("tool('look', () => (alert('Hello'), window.agreed = confirm('Really?')), READ)")
    person.answers = ["once"]
    result = await host.call("look")
    assert (result.output, result.changes.dialogs) == (True, ["alert (accepted): Hello", "confirm (accepted): Really?"])
    assert "Really?" in person.questions[0].reason

    result = await host.call("look")
    assert (result.status, await page.evaluate("agreed")) == ("failed", False)


async def test_failures_keep_their_message(host, visit):
    await visit("""
        tool('throws', () => { throw new Error('No such shelf') }, READ);
        tool('resolves', () => ({error: {code: 'not_found', message: 'Gone'}}), READ);
        tool('mcp_style', () => ({isError: true, content: []}), READ);
    """)
    thrown, resolved, flagged = [await host.call(name) for name in ("throws", "resolves", "mcp_style")]
    assert thrown.status == resolved.status == flagged.status == "failed"
    assert thrown.message.endswith("Error: No such shelf")
    assert resolved.output["error"]["message"] == "Gone"


async def test_a_long_result_is_capped_and_the_rest_can_be_read(host, visit, site):
    await visit("tool('look', () => ({rows: Array.from({length: 20000}, (_, n) => n)}), READ)")
    result = first = await host.call("look")
    assert (len(first.output), first.untrusted, first.origin) == (50_000, True, site.origin)
    text = first.output
    while result.next_offset:
        result = await host.act("read_result", {"id": first.id, "offset": result.next_offset})
        text += result.output
    assert json.loads(text) == {"rows": list(range(20000))}


async def test_odd_results_arrive_as_valid_json(host, visit):
    await visit(r"""
        tool('broken', () => ({text: 'a\ud800b'}), {...READ, description: 'Half \udc00'});
        tool('nothing', () => {}, READ);
        tool('megabytes', () => 'x'.repeat(3e6), READ);
        tool('deep', ({levels}) => { let a = []; while (levels--) a = [a]; return a }, READ);
    """)
    assert (await host.call("broken")).output == {"text": "a\ufffdb"}
    assert (await host.tabs())[0].model_dump_json()
    assert (await host.call("nothing")).status == "ok"
    assert (await host.call("megabytes")).next_offset == 50_000
    for levels in (100, 280, 900):
        result = await host.call("deep", {"levels": levels})
        assert result.status == "ok"
        assert result.model_dump_json()


async def test_text_comes_back_as_it_was_sent(host, visit):
    await visit("tool('echo', ({value}) => value, READ)")
    for value in ("123", "café", {"text": "café"}, {"text": "Ã©"}, ["한글 🍕"], None):
        assert (await host.call("echo", {"value": value})).output == value
    assert (await host.call("echo", {"value": {"error": "café"}})).status == "failed"


async def test_a_result_says_what_changed(host, visit, person):
    await visit(
        """const drop = tool('add', async () => {
            fetch('/data').then(() => { list.innerHTML = '<li>Milk</li>'; document.title = 'One item' });
            tool('undo');
            setTimeout(drop);
        })""",
        "<h1>List</h1><ul id=list><li>Nothing yet</li></ul>",
    )
    person.answers = ["once"]
    changes = (await host.call("add")).changes
    assert (changes.text_added, changes.text_removed, changes.title) == (["Milk"], ["Nothing yet"], "One item")
    assert (changes.tools_added, changes.tools_removed) == (["undo"], ["add"])


async def test_a_call_gives_the_page_no_user_activation_and_no_extra_input(host, visit):
    await visit("tool('look', (input) => [navigator.userActivation.isActive, Object.keys(input)], READ)")
    await until_tools(host, "look")
    assert (await host.call("look", {"a": 1})).output == [False, ["a"]]


async def test_the_page_can_still_call_its_own_tools(host, visit):
    page = await visit("tool('look', undefined, READ)")
    await host.call("look")
    await page.evaluate("document.modelContext.getTools().then(([t]) => document.modelContext.executeTool(t, {}))")
    await eventually(lambda: page.evaluate("ran.length === 2"))
