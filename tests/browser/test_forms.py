import json

from tests.browser.parts import agreeing_after, until_tools

RESPOND = """document.forms[0].onsubmit = (event) => {
    event.preventDefault();
    ran.push('submit');
    event.respondWith(Promise.resolve(Object.fromEntries(new FormData(event.target))));
};"""


def form(attributes="toolautosubmit", fields='<input name="a"><input name="b">'):
    return f'<form toolname="save" tooldescription="Keep a note." {attributes}>{fields}<button>Go</button></form>'


async def test_a_form_is_a_tool_and_forgets_the_last_calls_values(host, visit, person):
    await visit(RESPOND, form())
    assert (await until_tools(host, "save"))["save"].source == "form"
    person.answers = ["always"]
    assert (await host.call("save", {"a": "1", "b": "café"})).output == {"a": "1", "b": "café"}
    assert (await host.call("save", {"a": "3"})).output == {"a": "3", "b": ""}


async def test_what_the_person_typed_is_kept_and_named_in_the_question(host, visit, person):
    page = await visit(RESPOND, form())
    await page.fill("[name=b]", "mine")
    person.answers = ["once"]
    assert (await host.call("save", {"a": "1"})).output == {"a": "1", "b": "mine"}
    assert "what it holds in: b" in person.questions[0].reason


async def test_a_form_that_navigates_answers_with_the_next_pages_data(host, visit, person, site):
    after = site.page(
        body='<script type="application/ld+json">{"saved": true}</script>' + form().replace("save", "next")
    )
    await visit(body=form(f'toolautosubmit method="post" action="{after}"'))
    person.answers = ["once"]
    result = await host.call("save", {"a": "1"})
    assert (result.status, result.output, result.changes.url) == ("ok", [{"saved": True}], after)
    assert (len(site.writes), result.changes.tools_added) == (1, ["next"])


async def test_a_password_field_is_a_credential_whatever_its_name(host, visit, person, records):
    await visit(body=form(fields='<input name="a" type="password">'))
    person.answers = ["once"]
    await host.call("save", {"a": "open sesame"})
    assert "credential" in person.questions[0].reason
    assert "sesame" not in json.dumps(records.history())


async def test_an_action_changed_after_the_review_is_refused(host, visit, person, site):
    page = await visit(body=form('toolautosubmit method="post" action="/first"', '<input name="action">'))
    redirect = "document.forms[0].setAttribute('action', '/second')"
    person.answers = [agreeing_after(lambda: page.evaluate(redirect))]
    assert (await host.call("save")).status == "refused"
    assert "/first" in person.questions[0].reason

    await page.evaluate("document.forms[0].onsubmit = (event) => event.target.setAttribute('action', '/third'); 0")
    person.answers = ["once"]
    assert "target changed" in (await host.call("save")).message
    assert site.writes == []


async def test_a_grant_does_not_cover_another_action(host, visit, person, site):
    page = await visit(RESPOND, form('toolautosubmit action="/first"'))
    person.answers = ["always"]
    await host.call("save")
    await page.evaluate("url => document.forms[0].action = url", site.other_origin)
    assert (await host.call("save")).status == "refused"
    assert "another site" in person.questions[1].reason


async def test_headless_a_form_without_autosubmit_is_submitted_only_on_approval(host, visit, person):
    page = await visit(RESPOND, form("", '<input name="a" type="email">'))
    assert (await host.call("save", {"a": "first@example.com"})).status == "refused"
    assert (person.questions[0].choices, await page.evaluate("ran")) == (["once", "no"], [])
    person.answers = ["once", "once"]
    assert "not submitted" in (await host.call("save", {"a": "no address"})).message
    assert (await host.call("save", {"a": "first@example.com"})).output == {"a": "first@example.com"}


async def test_in_a_visible_browser_the_person_submits_it(host, visit, person, shared_browser, monkeypatch):
    monkeypatch.setattr(shared_browser.tabs, "attended", True)
    page = await visit(RESPOND, form(""))
    person.answers = ["once"]
    call = shared_browser.tabs.background.start(host.call("save", {"a": "1"}))
    await page.wait_for_function("document.forms[0].a.value === '1'")
    assert await page.evaluate("ran") == []
    await page.click("button")
    assert (await call).output == {"a": "1", "b": ""}
