import re
import threading
from functools import partial

import pytest

from bothways import ToolError
from docs.examples.guide_writer import checklist
from tests.docs_site.sample import open_site
from tests.support import eventually


async def finished(site, topic):
    """The page of a new guide, once it is done or has failed, and its address."""
    url = (await site.call("generate_custom_guide", topic=topic))["url"]
    return await eventually(partial(site.html, url), lambda html: "not finished" not in html), url


async def test_the_default_guide_is_the_relevant_sections_in_reading_order(folder, database_url):
    async with open_site(folder, database_url=database_url) as site:
        html, url = await finished(site, "proxy compile")
        text = (await site.call("lookup_page", path=url))["content"]
    headings = ["Installing", "From source", "On Windows", "Behind a proxy"]
    assert re.findall("<h2>(.*?)</h2>", html) == re.findall("^## (.*)", text, re.M) == headings
    assert "assembled, not written" in html
    assert "assembled, not written" in text
    assert 'From <a href="/guide/deployment#behind-a-proxy">Deployment</a>' in html
    assert 'href="/guide/settings.toml"' in html  # a reference link that is defined in another section
    assert 'href="/guide/deployment#deployment"' in html


async def test_the_tool_answers_before_the_writer_has_finished(folder):
    release = threading.Event()

    def writer(request):
        request.progress(1, 4, "Thinking")
        assert release.wait(60)
        return f"About **{request.topic}**, from {request.sources[0].file}.<script>alert(1)</script>"

    async with open_site(folder, writer) as site:
        started = await site.call("generate_custom_guide", topic="proxy")
        assert started["status"] == "queued"
        assert "not finished" in started["message"]
        assert started["url"].startswith(f"{site.url}/_docs/guides/")
        page = partial(site.html, started["url"])
        assert "<progress value=" in await eventually(page, lambda html: "Thinking" in html)
        assert "not finished" in (await site.call("lookup_page", path=started["url"]))["content"]
        release.set()
        html = await eventually(page, lambda html: "<article>" in html)
    assert "About <strong>proxy</strong>, from guide/install.md.</p>" in html
    assert "assembled" not in html


async def test_the_writer_in_the_manual_works(folder):
    async with open_site(folder, checklist) as site:
        assert 'Read <a href="/guide/install#on-windows"' in (await finished(site, "windows"))[0]
        assert "does not cover this" in (await finished(site, "zebra"))[0]


async def test_a_writer_may_be_async_and_its_crash_shows_no_details(folder):
    async def writer(request):
        if request.topic == "crash":
            raise RuntimeError("a private detail")
        return None if request.topic == "nothing" else "Written later."

    async with open_site(folder, writer) as site:
        assert "Written later." in (await finished(site, "proxy"))[0]
        assert "returned no Markdown" in (await finished(site, "nothing"))[0]
        html, url = await finished(site, "crash")
        assert "could not be made" in html
        assert "private detail" not in html
        assert "failed" in (await site.call("lookup_page", path=url))["content"]


async def test_a_topic_that_nothing_covers_fails_and_a_blank_one_is_refused(site):
    html, _ = await finished(site, "<b>zebra</b>")
    assert "No section matches" in html
    assert "<b>zebra" not in html
    with pytest.raises(ToolError, match="invalid_input"):
        await site.call("generate_custom_guide", topic="  ")


async def test_a_guide_that_a_restart_interrupts_is_finished_afterwards(folder, tmp_path):
    began, release = threading.Event(), threading.Event()

    def stuck(request):
        began.set()
        release.wait(60)
        return "From before the restart."

    async def has_begun():
        return began.is_set()

    try:
        async with open_site(folder, stuck, home=tmp_path / "home") as site:
            path = (await site.call("generate_custom_guide", topic="proxy"))["url"].removeprefix(site.url)
            await eventually(has_begun, bool)
        async with open_site(folder, home=tmp_path / "home") as site:
            html = await eventually(partial(site.html, path), lambda html: "not finished" not in html)
    finally:
        release.set()
    assert "Forward the host header" in html
