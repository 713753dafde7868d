"""What a view asks of its page: questions, theme, state, links and files."""

import asyncio

import pytest
from playwright.async_api import expect

from tests.client.views import OUTCOME, ready, shows
from tests.support import assert_accessible


async def test_a_form_is_checked_and_its_answers_keep_their_types(page):
    violations = []
    page.on("console", lambda message: violations.append(message.text))
    call = asyncio.create_task(page.evaluate(OUTCOME, ["order_book", {}]))
    dialog = page.get_by_role("dialog", name="Which book?")
    await expect(dialog.get_by_label("Title")).to_be_focused()
    await page.keyboard.press("Enter")
    await expect(dialog).to_be_visible()
    await expect(dialog).to_have_css("border-radius", "12px")
    assert violations == []
    await assert_accessible(page)
    await dialog.get_by_label("Title").fill("123")
    await dialog.get_by_label("Binding").select_option(label="cloth")
    await dialog.get_by_label("Wrap as a gift").check()
    await dialog.get_by_label("Copies").fill("3")
    await page.keyboard.press("Enter")
    assert await call == {"title": "123", "copies": 3, "binding": "cloth", "gift": True}
    await expect(page.locator("dialog")).to_have_count(0)


@pytest.mark.parametrize("key", ["Enter", "Escape"])
async def test_a_stray_key_does_not_confirm(page, add_book, key):
    await add_book("Atlas")
    call = asyncio.create_task(page.evaluate(OUTCOME, ["clear_shelf", {}]))
    await expect(page.get_by_role("dialog")).to_be_visible()
    await page.keyboard.press(key)
    assert (await call)["code"] == "forbidden"
    await shows(page, "Atlas")


async def test_cancelling_a_call_closes_its_question(page):
    await page.evaluate(
        """() => {
            window.stopper = new AbortController();
            window.outcome = bothways.call('clear_shelf', {}, {signal: stopper.signal}).catch((e) => e.name);
        }"""
    )
    await expect(page.get_by_role("dialog")).to_be_visible()
    assert await page.evaluate("stopper.abort(), outcome") == "AbortError"
    await expect(page.locator("dialog")).to_have_count(0)


async def test_a_page_follows_the_systems_theme(page):
    root = page.locator("html")
    await expect(root).to_have_attribute("data-surface", "page")
    for scheme in ("dark", "light"):
        await page.emulate_media(color_scheme=scheme)
        await expect(root).to_have_attribute("data-theme", scheme)


async def test_view_state_survives_a_reload_but_not_a_change_of_user(page, server):
    await page.evaluate("bothways.host.setViewState({tab: 'all'})")
    await page.reload()
    assert await page.evaluate("bothways.host.viewState") == {"tab": "all"}
    await page.context.add_cookies([server.cookie("second")])
    await page.reload()
    assert await page.evaluate("bothways.host.viewState") == {}


async def test_a_page_opens_links_and_saves_files_but_has_no_chat(page, server):
    async with page.context.expect_page() as opening:
        assert await page.evaluate("bothways.host.openLink('/?opened')") is True
    opened = await opening.value
    await ready(opened)
    assert await opened.evaluate("[location.href, opener]") == [f"{server.url}/?opened", None]
    async with page.expect_download() as saving:
        await page.evaluate("bothways.host.download('books.txt', 'text/plain', 'Atlas é')")
    download = await saving.value
    assert (download.suggested_filename, (await download.path()).read_bytes()) == (
        "books.txt",
        "Atlas é".encode(),
    )
    assert await page.evaluate("bothways.host.sendMessage('Hi')") is False
    assert await page.evaluate("bothways.host.openLink('javascript:alert(1)')") is False


async def test_a_page_works_unchanged_without_webmcp(page):
    problems = []
    page.on("console", lambda message: problems.append(message.text))
    page.on("pageerror", problems.append)
    await page.add_init_script("delete Document.prototype.modelContext")
    await page.reload()
    assert await page.evaluate("'modelContext' in document") is False
    await page.evaluate("bothways.registerSiteTool({name: 'a', description: 'A.', execute() {}})()")
    await page.evaluate(OUTCOME, ["add_book", {"title": "Atlas"}])
    await shows(page, "Atlas")
    assert problems == []
