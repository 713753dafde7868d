import base64
import json
import re

from tests.browser.parts import agreeing_after

PAGE = """
    <form onsubmit="out.textContent = 'Hello ' + who.value; return false">
      <label>Name <input id=who></label><label>Key <input type=password value='hidden "words"'></label>
      <button>Greet</button>
    </form>
    <button onclick="ran.push('deleted')">Delete everything</button>
    <button id=more onclick="out.textContent = 'Shown'">Show more</button><p id=out></p>
"""


async def ref(host, label):
    return re.search(rf'"{label}".*?\[ref=(\w+)\]', (await host.act("snapshot")).output)[1]


async def test_opening_a_page_needs_the_sites_permission(make_host, site, person):
    host = make_host(allow=[])
    url = site.page("tool('look')")
    assert (await host.act("open", {"url": url})).status == "refused"
    assert url.removeprefix(site.origin) not in site.gets
    person.answers = ["always"]
    opened = (await host.act("open", {"url": url})).output
    assert opened["tools"] == ["look"]
    moved = (await host.act("open", {"url": site.page("tool('next')"), "tab": opened["tab"]})).output
    assert (moved["tab"], moved["tools"]) == (opened["tab"], ["next"])


async def test_looking_is_unasked_and_shows_no_password(host, visit, person):
    await visit(body=PAGE)
    outline = (await host.act("snapshot")).output
    assert 'button "Greet"' in outline
    assert "hidden" not in outline
    assert base64.b64decode((await host.act("screenshot")).image).startswith(b"\xff\xd8")
    assert person.questions == []


async def test_a_blocked_sites_frame_is_not_shown(host, visit, records, site):
    await visit(body=f'<iframe src="{site.page(body="Private", other=True)}"></iframe>')
    records.set_access(site.other_origin, "block")
    assert [(await host.act(name)).status for name in ("snapshot", "screenshot")] == ["refused"] * 2


async def test_a_click_is_a_write_remembered_for_that_control_alone(host, visit, person):
    page = await visit(body=PAGE)
    person.answers = ["always"]
    more = {"ref": await ref(host, "Show more")}
    assert (await host.act("click", more)).changes.text_added == ["Shown"]
    assert (await host.act("click", more)).status == "ok"
    assert (await host.act("click", {"ref": await ref(host, "Delete everything")})).status == "refused"
    assert [each.choices for each in person.questions] == [["once", "always", "no"], ["once", "no"]]
    assert await page.evaluate("ran") == []


async def test_a_control_that_changes_after_the_review_is_not_clicked(host, visit, person):
    page = await visit(body=PAGE)
    person.answers = [agreeing_after(lambda: page.evaluate("more.textContent = 'Buy now'"))]
    assert (await host.act("click", {"ref": await ref(host, "Show more")})).status == "refused"
    assert await page.inner_text("#out") == ""


async def test_a_click_in_a_frame_is_reviewed_under_the_frames_origin(host, visit, person, site):
    await visit(body=f'<iframe src="{site.page(body=PAGE, other=True)}"></iframe>')
    person.answers = ["once"]
    result = await host.act("click", {"ref": await ref(host, "Show more")})
    assert (result.status, result.origin) == ("ok", site.other_origin)


async def test_typing_fills_a_field_and_a_password_is_a_credential(host, visit, person, records):
    await visit(body=PAGE)
    person.answers = ["once", "once"]
    result = await host.act("type", {"ref": await ref(host, "Name"), "text": "세계", "submit": True})
    assert result.changes.text_added == ["Hello 세계"]
    await host.act("type", {"ref": await ref(host, "Key"), "text": "open sesame"})
    assert "credential" in person.questions[1].reason
    assert "sesame" not in json.dumps(records.history())


async def test_a_grant_covers_no_namesake_and_labels_mark_messages_and_keys(host, visit, person):
    await visit(body='<button>OK</button><button>OK</button><input title="Send a message"><input title="API key">')
    first, second, message, key = re.findall(r"(?:button|textbox).*?\[ref=(\w+)", (await host.act("snapshot")).output)
    person.answers = ["always"]
    assert [(await host.act("click", {"ref": each})).status for each in (first, second)] == ["ok", "refused"]
    await host.act("type", {"ref": message, "text": "Hello", "submit": True})
    await host.act("type", {"ref": key, "text": "Hello"})
    assert "consequential" in person.questions[2].reason
    assert "credential" in person.questions[3].reason


async def test_bad_input_to_an_action_is_refused(host, visit):
    await visit(body=PAGE)
    for action, arguments in [("click", {"ref": "e1 >> css=p"}), ("snapshot", {"tab": 999}), ("open", {"url": "x"})]:
        assert (await host.act(action, arguments)).status == "refused"
    assert "No more is kept" in (await host.act("read_result", {"id": 1, "offset": 0})).message
