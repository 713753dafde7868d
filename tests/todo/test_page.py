import asyncio
import json
import re
from datetime import timedelta

import pytest
from playwright.async_api import expect

from bothways.testing.browser import open_page
from tests.support import assert_accessible, call_site_tool, site_tools
from tests.todo.pages import button, titles

CALLS = re.compile("/bothways/call/")


async def test_a_person_adds_edits_completes_deletes_and_undoes_by_keyboard_alone(page, call):
    keys = page.keyboard
    await keys.press("n")
    await keys.type("Water plants\nBuy milk\n")
    await expect(titles(page)).to_have_text(["Buy milk", "Water plants"])

    for _ in "details", "add", "checkbox", "edit":
        await keys.press("Tab")
    await keys.press("Enter")
    await keys.type(" never mind")
    await keys.press("Escape")
    await expect(button(page, "Edit Buy milk")).to_be_focused()
    await keys.press("Enter")
    await keys.press("End")
    await keys.type(" today\n")
    await expect(button(page, "Edit Buy milk today")).to_be_focused()

    await keys.press("Shift+Tab")
    await keys.press("Space")
    await expect(titles(page)).to_have_text(["Water plants", "Buy milk today"])
    await expect(page.get_by_role("checkbox", name="Water plants")).to_be_focused()

    for key in "Tab", "Tab", "Enter":
        await keys.press(key)
    await expect(titles(page)).to_have_text(["Buy milk today"])
    await expect(page.get_by_role("status")).to_contain_text("Task deleted")
    await keys.press("u")
    await keys.press("Enter")
    await expect(titles(page)).to_have_text(["Water plants", "Buy milk today"])
    assert [task["completed"] for task in (await call("list_todos"))["tasks"]] == [False, True]


async def test_enter_does_not_submit_during_ime_composition(page, call):
    field = page.get_by_label("New task")
    await field.focus()
    devtools = await page.context.new_cdp_session(page)
    await devtools.send("Input.imeSetComposition", {"text": "우유", "selectionStart": 2, "selectionEnd": 2})
    await devtools.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "Enter"})
    await devtools.send("Input.insertText", {"text": "우유"})
    safari = {"type": "rawKeyDown", "key": "Enter", "windowsVirtualKeyCode": 229}
    await devtools.send("Input.dispatchKeyEvent", safari)
    await page.keyboard.type(" 사기\n")
    await expect(titles(page)).to_have_text(["우유 사기"])
    assert (await call("list_todos"))["total"] == 1


async def test_details_views_and_search_narrow_the_list(page, call):
    await call("add_todo", title="Someday")
    await button(page, "Details").click()
    await page.get_by_label("New task").fill("Send invoice")
    await page.get_by_label("Due", exact=True).fill("2027-03-09")
    await page.get_by_label("Priority").select_option("urgent")
    await page.get_by_label("List", exact=True).fill("Work")
    await page.get_by_label("Notes").fill("Für März")
    await button(page, "Add").click()
    await expect(page.get_by_role("listitem").first).to_have_text("OverdueSend invoiceFür MärzYesterdayurgentWork")

    await button(page, "Work 1").click()
    await page.get_by_label("New task").fill("Book room")
    await button(page, "Add").click()
    await expect(titles(page)).to_have_text(["Send invoice", "Book room"])
    await button(page, "Today 1").click()
    await expect(titles(page)).to_have_text(["Send invoice"])
    await button(page, "All 3").click()
    await page.get_by_role("searchbox").fill("MÄRZ")
    await expect(titles(page)).to_have_text(["Send invoice"])
    await page.get_by_role("searchbox").fill("%")
    await expect(page.get_by_text("No tasks match")).to_be_visible()


async def test_more_pages_load_and_stay_live(page, call):
    oldest = await call("add_todo", title="oldest")
    for batch in "ab":
        await call("add_todos", tasks=[{"title": f"{batch}{n}"} for n in range(50)])
    await expect(page.get_by_text("50 of 101")).to_be_visible()
    await button(page, "Load more").click()
    await expect(page.get_by_text("100 of 101")).to_be_visible()
    await button(page, "Load more").click()
    await expect(titles(page).last).to_have_text("oldest")
    await call("update_todo", id=oldest["changed_ids"][0], title="renamed")
    await expect(titles(page).last).to_have_text("renamed")
    await call("add_todo", title="newest")
    await expect(titles(page)).to_have_count(102)
    await expect(button(page, "Load more")).to_be_hidden()


async def test_an_edit_keeps_its_draft_and_an_agents_change_to_another_field(page, call):
    [id] = (await call("add_todo", title="Draft"))["changed_ids"]
    await button(page, "Edit Draft").click()
    await page.get_by_label("Title").fill("Final")
    await call("update_todo", id=id, due="today")
    await expect(page.get_by_label("Due", exact=True)).to_have_value("2027-03-10")
    await button(page, "Save").click()
    await expect(titles(page)).to_have_text(["Final"])
    assert (await call("list_todos"))["tasks"][0]["due"] == "2027-03-10"


async def test_an_open_edit_stays_when_its_task_leaves_the_view(page, call):
    [id] = (await call("add_todo", title="Draft", due="today"))["changed_ids"]
    await button(page, "Today 1").click()
    await button(page, "Edit Draft").click()
    await page.get_by_label("Notes").fill("A long")
    await call("complete_todo", id=id)
    await call("add_todo", title="Other", due="today")
    await expect(titles(page)).to_have_text(["Other"])
    await page.keyboard.type(" thought")
    await expect(page.get_by_label("Notes")).to_have_value("A long thought")
    await button(page, "Save").click()
    await expect(page.get_by_role("listitem")).to_have_count(1)
    assert (await call("list_todos", status="completed"))["tasks"][0]["notes"] == "A long thought"


async def test_typing_goes_on_while_an_edit_saves(page, call):
    await call("add_todo", title="One")
    held = asyncio.Queue()
    await page.route(re.compile("update_todo"), held.put_nowait, times=1)
    await button(page, "Edit One").click()
    await page.keyboard.press("End")
    await page.keyboard.type(" two\n three")
    await (await held.get()).continue_()
    await button(page, "Save").click()
    await expect(titles(page)).to_have_text(["One two three"])


async def test_clicking_delete_twice_deletes_one_task_and_keeps_undo(page, call):
    await call("add_todos", tasks=[{"title": "a"}, {"title": "b"}, {"title": "c"}])
    sent, held = [], asyncio.Queue()
    page.on("request", lambda request: sent.append(request.url))
    await page.route(re.compile("delete_todo"), held.put_nowait, times=1)
    await button(page, "Delete a").click()
    await page.mouse.down()  # again, because a slow server has shown nothing yet
    await page.mouse.up()
    await (await held.get()).continue_()
    await expect(titles(page)).to_have_text(["b", "c"])
    await page.mouse.down(click_count=2)  # a double click's second half, after a quick server has moved the rows
    await page.mouse.up(click_count=2)
    await button(page, "Undo").click()
    await expect(titles(page)).to_have_text(["a", "b", "c"])
    assert sum("delete_todo" in url for url in sent) == 1


async def test_failures_are_shown_and_lose_nothing_typed(page, call):
    await call("add_todo", title="Kept")
    field = page.get_by_label("New task")
    await field.fill("x" * 501)
    await field.press("Enter")
    await expect(page.get_by_role("alert")).to_contain_text("500")
    await expect(field).to_have_value("x" * 501)

    await expect(titles(page)).to_have_text(["Kept"])
    await page.route(CALLS, lambda route: route.abort())
    await page.get_by_role("checkbox").click()
    await expect(page.locator(".notice .failed")).to_be_visible()
    await expect(page.get_by_role("checkbox")).not_to_be_checked()
    await assert_accessible(page)


async def test_the_page_shows_that_it_is_loading_then_a_failure_then_recovers(page):
    released = asyncio.Event()

    async def refuse(route):
        await released.wait()
        await route.fulfill(status=500, json={"error": {"code": "internal", "message": "It broke."}})

    await page.route(re.compile("list_todos"), refuse)
    await page.reload()
    await expect(page.get_by_label("Loading tasks")).to_be_visible()
    await assert_accessible(page)

    released.set()
    await expect(page.get_by_role("alert")).to_contain_text("It broke.")
    await assert_accessible(page)
    await page.unroute_all(behavior="wait")
    await button(page, "Try again").click()
    await expect(page.get_by_text("No tasks yet")).to_be_visible()
    await assert_accessible(page)


@pytest.mark.parametrize(("scheme", "width"), [("light", 1000), ("dark", 320)])
async def test_markup_stays_text_and_every_part_is_accessible_and_fits(page, call, scheme, width):
    await page.emulate_media(color_scheme=scheme)
    await page.set_viewport_size({"width": width, "height": 700})
    markup = '<img src=x onerror="document.title=1"></script>'
    added = await call(
        "add_todos",
        tasks=[
            {"title": markup, "notes": markup, "list": markup, "due": "2020-01-01", "priority": "urgent"},
            {"title": "W" * 500, "notes": "W" * 2000, "list": "W" * 60, "priority": "high"},
            {"title": "Done"},
        ],
    )
    await call("complete_todo", id=added["changed_ids"][2])
    await expect(page.get_by_role("checkbox", name="Done")).to_be_checked()
    await expect(titles(page).first).to_have_text(markup)
    await expect(page.locator("img")).to_have_count(0)
    await button(page, "Details").click()
    await button(page, "Edit Done").click()
    await assert_accessible(page)
    assert await page.evaluate("document.documentElement.scrollWidth") <= width

    await page.get_by_role("link", name="Statistics").click()
    await expect(page.locator("dd")).to_have_text(["2", "1", "1", "1"])
    await assert_accessible(page)
    assert await page.evaluate("document.documentElement.scrollWidth") <= width


async def test_the_first_visit_stores_the_time_zone_and_later_ones_only_offer_theirs(browser, server, call):
    async with (
        open_page(browser, server, timezone_id="Pacific/Kiritimati", locale="en-GB") as home,
    ):
        await expect(home.get_by_text("Thursday 11 March")).to_be_visible()
    async with open_page(browser, server, timezone_id="Europe/Paris", locale="en-GB") as away:
        await expect(away.get_by_text("Dates follow Pacific/Kiritimati.")).to_be_visible()
        await button(away, "Use Europe/Paris").click()
        await expect(away.get_by_text("Wednesday 10 March")).to_be_visible()
    assert (await call("list_todos"))["time_zone"] == "Europe/Paris"


async def test_a_page_left_open_moves_on_at_midnight(page, call, calendar):
    await call("add_todo", title="Later", due="tomorrow")
    await page.clock.install(time=calendar.moment)
    await page.reload()
    await expect(page.locator("time")).to_have_text("Tomorrow")
    calendar.moment += timedelta(days=1)
    await page.clock.fast_forward("24:00:00")
    await expect(page.locator("time")).to_have_text("Today")


async def test_the_export_link_downloads_json(page, call):
    await call("add_todo", title="Keep me")
    async with page.expect_download() as started:
        await page.get_by_role("link", name="Export").click()
    download = await started.value
    assert download.suggested_filename == "todo.json"
    assert json.loads((await download.path()).read_bytes())["tasks"][0]["title"] == "Keep me"


async def test_site_tools_resolve_once_the_page_shows_their_effect(page):
    assert len(await site_tools(page)) == 19
    added = await call_site_tool(page, "add_todo", {"title": "From an agent"})
    assert await titles(page).all_text_contents() == ["From an agent"]
    await call_site_tool(page, "complete_todo", {"id": added["tasks"][0]["id"]})
    assert await page.get_by_role("checkbox").is_checked()
    assert (await call_site_tool(page, "add_todo", {"title": " "}))["error"]["code"] == "invalid_input"
