import asyncio

import pytest

from bothways import SetupError
from bothways.browser.frontends.wording import counts
from bothways.browser.page import access
from tests.browser.parts import until_tools
from tests.support import eventually

FORM = '<form toolname="find" tooldescription="Find a thing." toolautosubmit><input name="q"></form>'


def frame(url, more='allow="tools"'):
    return f'<iframe src="{url}" {more}></iframe>'


async def test_a_tool_has_its_title_schema_origin_and_kind(host, visit, site):
    await visit("""
        tool("look", undefined, {...READ, title: "Look", inputSchema: {type: "object"}});
        tool("note"); tool("delete_note");
    """)
    tools = await until_tools(host, "look", "note", "delete_note")
    look = tools["look"]
    assert (look.title, look.input_schema, look.origin) == ("Look", {"type": "object"}, site.origin)
    assert [each.kind for each in tools.values()] == ["read", "write", "consequential"]
    assert counts(list(tools.values())) == "3 tools: 1 read, 2 write"


async def test_tools_come_and_go_with_registration_navigation_and_closing(host, visit, site):
    page = await visit("const drop = tool('first'); tool('second')")
    await page.evaluate("drop(); void tool('third')")
    await until_tools(host, "second", "third")
    await page.goto(site.page("tool('next')"))
    await until_tools(host, "next")
    await page.close()
    assert await host.tabs() == []


async def test_a_rejected_duplicate_leaves_the_first_tool_callable(host, visit):
    await visit("tool('look', () => 1, READ); tool('look', () => 2, READ)")
    assert (await host.call("look")).output == 1


async def test_a_call_waits_for_a_late_tool_but_not_for_ever(host, visit, monkeypatch):
    page = await visit()
    call = asyncio.create_task(host.call("late"))
    await page.evaluate("void setTimeout(() => tool('late', () => 'here', READ), 200)")
    assert (await call).output == "here"
    monkeypatch.setattr(access, "LATE_TOOL_SECONDS", 0.1)
    missing = await host.call("never")
    assert missing.status == "refused"
    assert "No tool of that name" in missing.message


async def test_each_tab_has_its_own_tools(host, site):
    first = await host.open(site.page("tool('which', () => 'first', READ)"))
    await host.open(site.page("tool('which', () => 'second', READ)"))
    assert (await host.call("which")).output == "second"
    assert (await host.call("which", tab=first.id)).output == "first"
    assert (await host.open(first.url)).id == first.id


async def test_a_closed_tab_is_not_replaced_by_another(host, visit):
    await visit("tool('look', undefined, READ)")
    await (await visit("tool('look', undefined, READ)")).close()
    assert (await host.call("look")).status == "refused"


async def test_a_tab_that_the_page_opens_is_found(host, visit, site):
    popup = site.page("tool('inner', () => 'popup', READ)")
    page = await visit()
    await page.evaluate("url => void open(url)", popup)

    async def found():
        return [tab for tab in await host.tabs() if tab.tools]

    [tab] = await eventually(found)
    assert (await host.call("inner", tab=tab.id)).output == "popup"


async def test_a_frame_whose_blank_window_is_reused_keeps_working(host, visit, site):
    page = await visit()
    add = """src => {
        const frame = Object.assign(document.createElement('iframe'), {src});
        document.body.appendChild(frame).contentWindow.a = 1;
    }"""
    await page.evaluate(add, site.page("tool('inner', () => window.a, READ)"))
    assert (await host.call("inner")).output == 1
    assert [each.source for each in await host.tools()] == ["native"]


async def test_frames_offer_tools_under_their_own_origins(make_host, visit, site, person):
    host = make_host(allow=[site.origin])
    nested = frame(site.page("tool('nested', () => 3, READ)", other=True))
    near = frame(site.page("tool('near', () => 1, READ)"))
    far = frame(site.page("tool('far', () => 2, READ)", nested, other=True))
    not_allowed = frame(site.page("tool('barred')", other=True), "")
    page = await visit(body=near + far + not_allowed, host=host)
    tools = await until_tools(host, "near", "far", "nested")
    assert (tools["near"].origin, tools["far"].origin) == (site.origin, site.other_origin)
    assert (await host.call("near")).output == 1

    assert (await host.call("far")).status == "refused"
    assert (person.questions[0].about, person.questions[0].origin) == ("site", site.other_origin)
    person.answers = ["always"]
    assert [(await host.call(name)).output for name in ("far", "nested")] == [2, 3]

    await page.evaluate("document.querySelectorAll('iframe').forEach(each => each.remove())")
    await until_tools(host)


async def test_a_frame_that_moves_between_sites_keeps_no_old_tools(host, visit, site):
    page = await visit(body=frame("about:blank", 'allow="tools *"'))
    for name, other in [("one", True), ("two", False), ("three", True), ("four", True)]:
        url = site.page(f"tool('{name}', () => location.origin, READ)", other=other)
        await page.evaluate("url => document.querySelector('iframe').src = url", url)
        tool = (await until_tools(host, name))[name]
        assert (await host.call(name)).output == tool.origin == (site.other_origin if other else site.origin)


async def test_a_name_that_two_frames_share_needs_an_origin(host, visit, site):
    script = "tool('same', () => location.origin, READ)"
    await visit(body=frame(site.page(script)) + frame(site.page(script, other=True)))

    async def both():
        return len(await host.tools(wait=0)) == 2

    await eventually(both)
    assert "Several frames" in (await host.call("same")).message
    assert (await host.call("same", origin=site.other_origin)).output == site.other_origin


async def test_a_sandboxed_frame_does_not_borrow_its_sites_permission(host, visit, site, monkeypatch):
    monkeypatch.setattr(access, "LATE_TOOL_SECONDS", 0.5)
    await visit(body=frame(site.page("tool('boxed', undefined, READ)"), 'sandbox="allow-scripts" allow="tools *"'))
    assert (await host.call("boxed")).status == "refused"


async def test_a_page_that_forbids_tools_has_none(host, visit):
    await visit("tool('look')", headers={"permissions-policy": "tools=()"})
    assert await host.tools(wait=0) == []


async def test_a_definition_past_the_limit_is_hidden_and_refused(host, visit):
    await visit("tool('huge', undefined, {...READ, description: 'x '.repeat(60000)})")
    assert "100,000" in (await until_tools(host, "huge"))["huge"].hidden
    assert (await host.call("huge")).status == "refused"


async def test_a_deeply_nested_schema_does_not_break_the_host(host, visit):
    await visit("""
        for (const levels of [100, 290, 2000]) {
            let inputSchema = {};
            for (let n = 0; n < levels; n++) inputSchema = {not: inputSchema};
            tool('deep' + levels, undefined, {inputSchema});
        }
        tool('look', undefined, READ);
    """)
    assert (await host.call("look")).status == "ok"
    assert (await host.call("deep100")).status == "refused"


async def test_compat_shows_what_chatgpt_would_see_and_why_not_the_rest(make_host, visit, site):
    host = make_host(compat="chatgpt")
    await visit("tool('top', undefined, READ)", FORM + frame(site.page("tool('inner', undefined, READ)")), host)
    tools = await until_tools(host, "top", "find", "inner")
    assert tools["top"].hidden is None
    assert "forms" in tools["find"].hidden
    assert "top frame" in tools["inner"].hidden
    assert (await host.call("inner")).message == tools["inner"].hidden


@pytest.mark.parametrize(
    ("script", "limit"),
    [
        ("for (let i = 0; i < 100; i++) tool('t' + i)", "100 tools"),
        ("tool('long', undefined, {description: '가'.repeat(22000)})", "65,536 bytes"),
        ("setInterval(() => tool('again')(), 30)", "10 changes"),
    ],
)
async def test_compat_hides_everything_past_chatgpts_limits(make_host, visit, script, limit):
    host = make_host(compat="chatgpt")
    await visit(f"tool('first'); {script}", host=host)

    async def reason():
        return (await host.tools(wait=0))[0].hidden

    assert limit in await eventually(reason)


async def test_other_schemes_open_only_when_allowed(make_host, tmp_path):
    file = tmp_path / "page.html"
    file.write_text("<p>Local</p>")
    for url in (file.as_uri(), "chrome://version", "javascript:1", "data:text/html,hi"):
        with pytest.raises(SetupError, match="Only http and https"):
            await make_host().open(url)
        assert (await make_host().act("open", {"url": url})).status == "refused"
    allowing = make_host(schemes=["file"], allow=["file://"])
    assert (await allowing.act("open", {"url": file.as_uri()})).status == "ok"
    assert "Local" in (await allowing.act("snapshot")).output
    assert await make_host().tabs() == []
