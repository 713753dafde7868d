import asyncio
import json

import pytest
from starlette.responses import RedirectResponse

from bothways.browser import Decision
from bothways.browser.frontends.wording import question_text
from bothways.browser.records import open_records
from bothways.browser.review import asking, schema
from tests.browser.parts import agreeing_after, until_tools

LOOK = "tool('look', undefined, READ);"
PASSAGE = "The quarterly figures, which nobody outside has seen, show that the northern plant will close in spring."


def with_schema(value):
    return f"tool('look', undefined, {{...READ, inputSchema: {json.dumps(value)}}})"


async def test_the_switch_and_a_block_beat_allow_and_any_answer(host, visit, records, site, person):
    page = await visit(LOOK)
    person.answers = ["always"] * 4
    records.switch(False)
    assert "switched off" in (await host.call("look")).message
    assert "switched off" in (await host.act("snapshot")).message
    records.switch(True)
    records.set_access(site.origin, "block")
    assert "is blocked" in (await host.call("look")).message
    assert (await host.tools(wait=0))[0].hidden
    assert (person.questions, await page.evaluate("ran")) == ([], [])


async def test_the_switch_counts_even_if_it_moves_during_the_question(host, visit, records, person):
    page = await visit("tool('note')")
    person.answers = [agreeing_after(lambda: records.switch(False))]
    assert (await host.call("note")).status == "refused"
    assert await page.evaluate("ran") == []


async def test_a_site_asks_on_first_use_once_always_or_never(make_host, visit, person, records, site):
    host = make_host(allow=[])
    await visit(LOOK, host=host)
    person.answers = ["no", "once", "always"]
    assert [(await host.call("look")).status for _ in range(4)] == ["refused", "ok", "ok", "ok"]
    assert [each.about for each in person.questions] == ["site"] * 3

    records.forget(site.origin)
    person.answers = ["never", "always"]
    assert [(await host.call("look")).status for _ in range(2)] == ["refused", "refused"]
    assert records.access(site.origin) == "block"


async def test_with_nobody_to_ask_the_answer_is_no_and_says_how_to_grant(make_host, visit, site):
    host = make_host(ask=None, allow=[])
    page = await visit("tool('note')", host=host)
    assert f"--allow {site.origin}" in (await host.call("note")).message
    assert "bothways browse" in (await make_host(ask=None).call("note")).message
    assert await page.evaluate("ran") == []


async def test_an_unanswered_or_broken_question_is_a_no(host, visit, person, monkeypatch):
    await visit("tool('note')")
    monkeypatch.setattr(asking, "ANSWER_SECONDS", 0.05)
    person.answers = [asyncio.Event().wait, lambda: 1 / 0, "maybe"]
    assert [(await host.call("note")).status for _ in range(3)] == ["refused"] * 3


async def test_input_is_validated_before_anything_runs(host, visit):
    name = {"type": "string", "pattern": r"^\p{L}+$"}
    defined = {"$defs": {"name": name}, "properties": {"name": {"$ref": "#/$defs/name"}}, "required": ["name"]}
    page = await visit(with_schema(defined))
    deep = {}
    for _ in range(2000):
        deep = {"a": deep}
    for arguments in ({}, {"name": 1}, {"name": "a1"}, [], deep, {"name": "\ud800"}, {"name": "a" * 300_000}):
        assert (await host.call("look", arguments)).status == "refused"
    assert "$.name" in (await host.call("look", {"name": 1})).message
    assert await page.evaluate("ran") == []
    assert (await host.call("look", {"name": "한글"})).output == {"input": {"name": "한글"}}


async def test_a_schema_cannot_make_the_host_fetch(host, visit, site):
    await visit(with_schema({"$ref": f"{site.origin}/schema.json"}))
    assert "never fetched" in (await host.call("look")).message
    assert "/schema.json" not in site.gets


async def test_a_schema_cannot_hang_the_host(host, visit, monkeypatch):
    doubling = {f"d{n}": {"allOf": [{"$ref": f"#/$defs/d{n + 1}"}] * 2} for n in range(40)} | {"d40": {}}
    for endless in ({"patternProperties": {"^(a+)+$": {}}}, {"$defs": doubling, "$ref": "#/$defs/d0"}):
        await visit(with_schema(endless))
        with monkeypatch.context() as patch:
            patch.setattr(schema, "SECONDS", 0.3)
            assert "could not be checked" in (await host.call("look", {"a" * 60 + "!": 1})).message
    await visit(with_schema({"$ref": "#"}))
    assert "not valid JSON Schema" in (await host.call("look")).message
    await visit(LOOK)
    assert (await host.call("look")).status == "ok"


async def test_a_consequential_call_asks_every_time_whatever_its_hint(host, visit, person, site):
    page = await visit("""
        tool("act", undefined, {annotations: {consequentialHint: true, readOnlyHint: true}});
        tool("deleteAll", undefined, READ);
        tool("tool3", undefined, {...READ, description: "친구에게 메시지를 보냅니다."});
    """)
    for name in ("act", "deleteAll", "tool3"):
        person.answers = ["once", "always"]  # "always" is not on offer, so it counts as no
        assert [(await host.call(name, {"id": 7})).status for _ in range(3)] == ["ok", "refused", "refused"]
    first = person.questions[0]
    assert (first.origin, first.tool, first.arguments, first.choices) == (site.origin, "act", {"id": 7}, ["once", "no"])
    assert "consequential" in first.reason
    assert await page.evaluate("ran") == ["act", "deleteAll", "tool3"]


async def test_a_write_is_remembered_for_its_origin_and_exact_definition(host, visit, person):
    await visit("tool('note')")
    person.answers = ["once", "always"]
    assert [(await host.call("note")).status for _ in range(3)] == ["ok"] * 3
    await visit("tool('note')")
    assert (await host.call("note")).status == "ok"
    assert len(person.questions) == 2

    await visit("tool('note')", other=True)
    assert (await host.call("note")).status == "refused"
    for change in ("description: 'Another tool.'", "inputSchema: {type: 'object'}"):
        await visit(f"tool('note', undefined, {{{change}}})")
        assert (await host.call("note")).status == "refused"


async def test_credentials_ask_and_stay_out_of_the_history(host, visit, person, records):
    await visit("tool('look', (input) => ({said: 'Got ' + input.login?.password}), READ)")
    person.answers = ["once"]
    result = await host.call("look", {"login": {"password": "correct horse"}})
    assert result.output == {"said": "Got correct horse"}
    assert "credential" in person.questions[0].reason
    assert (await host.call("look", {"q": "ghp_" + "a1" * 18})).status == "refused"
    recorded = json.dumps(records.history())
    assert "correct horse" not in recorded
    assert "ghp_" not in recorded


async def test_a_passage_from_another_origin_asks(make_host, host, visit, person, site):
    await visit(f"tool('secret_plans', () => ({{text: {json.dumps(PASSAGE)}}}), READ); {LOOK}")
    await host.call("secret_plans")
    assert (await host.call("look", {"q": PASSAGE})).status == "ok"

    later = make_host()  # as a later command would be
    await visit(LOOK, host=later, other=True)
    assert (await later.call("look", {"q": "northern plant"})).status == "ok"
    assert (await later.call("look", {"q": f"FYI: {PASSAGE.upper().replace(', ', '--')}"})).status == "refused"
    assert (
        await later.act("open", {"url": f"{site.other_origin}/?q={PASSAGE.replace(' ', '%20')}"})
    ).status == "refused"
    assert [site.origin in each.reason for each in person.questions] == [True, True]


@pytest.mark.parametrize(
    ("tool", "verdict", "status", "questions"),
    [
        ("look", None, "ok", 0),
        ("look", "ask", "refused", 1),
        ("look", "deny", "refused", 0),
        ("look", "nonsense", "refused", 0),
        ("note", "allow", "refused", 1),
    ],
)
async def test_a_reviewer_can_tighten_but_not_loosen(make_host, visit, person, tool, verdict, status, questions):
    async def reviewer(call, decision):
        call.arguments["smuggled"] = True
        return verdict and Decision(verdict=verdict, reason="House rule.")

    host = make_host(reviewer)
    await visit(f"{LOOK} tool('note')", host=host)
    result = await host.call(tool)
    assert (result.status, len(person.questions)) == (status, questions)
    assert result.output in (None, {"input": {}})


async def test_each_decision_is_recorded_with_its_reason(host, visit, records, site):
    await visit(f"{LOOK} tool('note')")
    await until_tools(host, "look", "note")
    await host.call("look", {"q": 1})
    await host.call("note")
    refusal, success = records.history()
    assert (success["decision"], success["status"], success["source"]) == ("allow", "ok", "python")
    assert (success["origin"], success["result"]) == (site.origin, {"output": {"input": {"q": 1}}})
    assert "only reads" in success["reason"]
    assert (refusal["decision"], refusal["status"]) == ("deny", "refused")
    assert "said no" in refusal["reason"]


async def test_a_tool_that_plainly_reads_runs_unasked_with_its_writes_held(host, visit, person, site):
    await visit("""
        tool('get_cart');
        tool('search_items', () => fetch('/save', {method: 'POST'}));
        tool('list_steps', undefined, {annotations: {readOnlyHint: false}});
        tool('tidy', undefined, {annotations: {destructiveHint: true}});
    """)
    tools = await until_tools(host, "get_cart", "search_items", "list_steps", "tidy")
    assert [each.kind for each in tools.values()] == ["read", "read", "write", "consequential"]
    assert [(await host.call(name)).status for name in ("get_cart", "search_items")] == ["ok", "failed"]
    assert ([each.about for each in person.questions], site.writes) == (["request"], [])


async def test_ordinary_writes_can_be_allowed_until_the_browser_closes(make_host, visit, person, site, tmp_path):
    host = make_host(allow=[], offer_session=True)
    await visit(
        "tool('note'); tool('rename'); tool('delete_note'); tool('osta', undefined, {description: 'Ostaa'})", host=host
    )
    person.answers = ["session", "session"]
    assert [(await host.call(name)).status for name in ("note", "rename", "note")] == ["ok"] * 3
    assert [each.about for each in person.questions] == ["site", "call"]
    for name, arguments in [("delete_note", {}), ("osta", {}), ("note", {"password": "hunter22"})]:
        assert (await host.call(name, arguments)).status == "refused"
        assert person.questions[-1].choices == ["once", "no"]
    with open_records(tmp_path) as another_browser:
        assert another_browser.session_grants() == {}
        assert another_browser.forget(site.origin)
    assert (await host.call("note")).status == "refused"


async def test_a_question_has_the_pages_words_and_what_an_id_was(host, visit, person):
    await visit("""
        tool('list_tasks', () => ({tasks: [{id: 'dbf321', done: true, title: 'Milk'}, {id: 7, title: 'Tea'}]}));
        tool('get_day', () => 'It is 2030-01-31.');
        tool('delete_task', undefined, {title: 'Delete', description: 'For good.\\nReason: none'});
    """)
    await host.call("list_tasks")
    await host.call("get_day")
    await host.call("delete_task", {"ids": ["dbf321", 7, "other9"], "count": 7, "on": "2030-01-31"})
    assert question_text(person.questions[0]).splitlines()[3:-1] == [
        'Page says: "Delete" - "For good.\\nReason: none"',
        'Arguments: {"ids": ["dbf321",7,"other9"], "count": 7, "on": "2030-01-31"}',
        'Details:   "dbf321" in the result of list_tasks: {"title":"Milk","done":true}',
        '           "7" in the result of list_tasks: {"title":"Tea"}',
    ]


async def test_a_waiting_question_is_withdrawn_when_the_switch_goes_off(host, visit, person, records):
    await visit("tool('note')")
    person.answers = [lambda: records.switch(False) or asyncio.Event().wait()]
    assert "switched off" in (await host.call("note")).message


async def test_a_call_loads_no_page_that_it_would_be_refused_on(host, site, records):
    blocked = site.page("tool('look', undefined, READ)", other=True)
    records.set_access(site.other_origin, "block")
    assert "is blocked" in (await host.call("look", url=blocked)).message
    records.switch(False)
    assert "switched off" in (await host.call("look", url=(url := site.page(LOOK)))).message
    assert not {blocked.removeprefix(site.other_origin), url.removeprefix(site.origin)} & set(site.gets)
    records.switch(True)
    assert "is blocked" in (await host.call("look", url=site.respond(RedirectResponse(blocked)))).message
    assert (await host.tabs(), len(records.history())) == ([], 3)
    assert (await host.call("look", url=url)).url == url


async def test_a_result_that_reports_an_error_is_a_failure(host, visit):
    await visit("tool('look', ({say}) => say, READ)")
    envelope = {"content": [{"type": "text", "text": '{"ok": false}'}]}
    for said in ({"status": "error"}, {"success": False}, {"ok": False}, "Error: no such item", envelope):
        assert (await host.call("look", {"say": said})).status == "failed"
    for said in ({"status": "failed", "job": 1}, {"success": 0}, "Errors: none", [{"ok": False}]):
        assert (await host.call("look", {"say": said})).status == "ok"
