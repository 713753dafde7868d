"""The widget in a chat host."""

from playwright.async_api import expect

from bothways.testing.browser import open_widget
from tests.notes.support import PATIENCE, Agent
from tests.support import assert_accessible


async def test_the_widget_shows_a_comment_and_the_person_answers_and_resolves_it(browser, server, user, agent):
    arguments = {"document_id": agent.id, "quote": "may slip", "text": "By how much?"}
    async with open_widget(browser, server, "add_comment", arguments, user=user) as widget:
        frame = widget.frame
        await expect(frame.get_by_role("article", name="Agent’s comment")).to_be_visible(timeout=PATIENCE)
        await expect(frame.get_by_role("heading", name="출시 계획 🚀")).to_be_visible()
        await assert_accessible(frame)
        await frame.get_by_role("button", name="Reply").click()
        await frame.get_by_label("Reply").fill("A week.")
        await agent.call("resolve_thread", thread_id=widget.result["structuredContent"]["thread"]["thread_id"])
        await agent.call("edit_document", replacement="Resolved meanwhile.")
        await expect(frame.get_by_label("Text")).to_contain_text("Resolved meanwhile.")
        await frame.get_by_role("button", name="Send").click()
        await frame.get_by_role("button", name="Resolve").click()
        await expect(frame.get_by_role("article", name="comment")).to_have_count(0, timeout=PATIENCE)
        await frame.get_by_role("button", name="Open in the editor").click()
        assert (await widget.wait_for_message("ui/open-link"))["params"]["url"] == f"{server.url}/documents/{agent.id}"
        assert await widget.problems() == []
    [thread, _] = await agent.threads("all_threads")
    assert (thread["state"], thread["messages"][1]["by"]) == ("resolved", "person")


async def test_a_search_result_opens_and_a_documents_html_stays_text(browser, server, user):
    text = "needle <img src=x onerror=alert(1)> ![a](/healthz) [b](javascript:alert(1))"
    text += "\n\n- [x] done\n- [ ] not yet\n\n![A chart](https://example.com/chart.png)"
    text += "\n\n[Skip](#the-end), [licence](./LICENSE)" + "\n\nfiller" * 40 + "\n\n## The end"
    agent = await Agent.start(server, user, text)
    async with open_widget(browser, server, "search_documents", {"query": "needle"}, user=user) as widget:
        frame = widget.frame
        await expect(frame.get_by_role("button", name="Plan")).to_be_visible(timeout=PATIENCE)
        await assert_accessible(frame)
        await frame.get_by_role("button", name="Plan").click()
        await expect(frame.get_by_label("Text")).to_contain_text("<img src=x", timeout=PATIENCE)
        await expect(frame.locator("img, a[href^=javascript]")).to_have_count(0)
        await expect(frame.get_by_role("checkbox", name="Done")).to_be_checked()
        await expect(frame.get_by_role("checkbox", name="To do")).not_to_be_checked()
        await expect(frame.get_by_role("link")).to_have_text(["Image: A chart", "Skip"])
        await assert_accessible(frame)
        await frame.get_by_role("link", name="Skip").click()
        await expect(frame.get_by_role("heading", name="The end")).to_be_in_viewport()
        await widget.call("delete_document", {"document_id": agent.id})
        await expect(frame.get_by_text("It is in the trash.")).to_be_visible(timeout=PATIENCE)
        assert await widget.problems() == []
