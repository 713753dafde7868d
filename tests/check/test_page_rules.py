import pytest
from starlette.responses import HTMLResponse

from bothways.devkit.check import CheckOptions, Report, check_url
from bothways.devkit.check.visit import check_page
from tests.check.fake_server import TOKEN
from tests.check.faults import FORM, HOME, PAGE_FAULTS, SOUND, script


async def check(browser, html, url=HOME, **response):
    """The browser is handed each response, so no request leaves it."""
    report = Report()
    async with await browser.new_context() as context:
        await context.route("**", lambda route: route.fulfill(body=SOUND, content_type="text/html"))
        await context.route(
            url, lambda route: route.fulfill(body=html, content_type="text/html; charset=utf-8", **response)
        )
        await check_page(context, url, report, asked_for=True)
    return report


@pytest.mark.parametrize(("rules", "html", "how"), PAGE_FAULTS, ids=[max(rules) for rules, *_ in PAGE_FAULTS])
async def test_a_fault_raises_its_rule_and_no_other(browser, rules, html, how):
    assert {finding.rule for finding in (await check(browser, html, **how)).findings} == rules


async def test_a_page_at_the_limit_has_no_findings(browser):
    report = await check(browser, script("for (let i = 0; i < 100; i++) add(`tool_${i}`)"))
    assert report.findings == []
    assert report.checked == [f"100 site tools at {HOME}"]


async def test_a_page_that_freezes_is_given_up_on(browser, monkeypatch):
    monkeypatch.setattr("bothways.devkit.check.visit.MAX_SECONDS", 2)
    [finding] = (await check(browser, "<script>onload = () => setTimeout(() => { for (;;); })</script>")).findings
    assert (finding.rule, finding.message) == ("site-page", "It did not load: it was still busy after 2 seconds.")


async def test_a_page_with_no_endpoint_is_checked_and_is_sent_no_post(browser, fake):
    fake.paths |= {"/cart": HTMLResponse(SOUND), "/search": HTMLResponse(FORM), "/mcp": HTMLResponse("", 404)}
    report = await check_url(f"{fake.url}/cart", CheckOptions(pages=["/search"], browser=browser))
    assert [finding.place for finding in report.findings] == ["form search"]
    assert report.checked == [f"1 site tool at {fake.url}/cart", f"1 site tool at {fake.url}/search"]
    assert report.not_checked[0].startswith("MCP: there is no endpoint")
    assert {path for method, path, _ in fake.requests if method == "POST"} == {"/mcp"}


async def test_the_front_page_of_an_endpoint_need_not_have_site_tools(browser, fake):
    fake.paths["/"] = HTMLResponse("<p>Welcome</p>")
    report = await check_url(f"{fake.url}/mcp", CheckOptions(token=TOKEN, browser=browser))
    assert report.findings == []
    assert "has none" in report.not_checked[0]
