"""The actions of the pointer and the keyboard: click, hover and pressing a key."""

import re

from playwright.async_api import Error as PlaywrightError

from bothways.browser import action_inputs as inputs
from bothways.browser.models import CallStopped, Kind, refused
from bothways.browser.origins import origin_of
from bothways.browser.page.documents import FrameDocument
from bothways.browser.page.elements import PageElement, find_element, note_form_target
from bothways.browser.page.prepared import ActionRequest, PreparedCall
from bothways.browser.page.tab_call import TabCall
from bothways.browser.review.rules import ReviewSubject
from bothways.browser.text import shortened, to_json

_LEAVING_KEYS = {"Tab", "Shift+Tab", "Escape"}
_SCROLLING_KEYS = {"PageUp", "PageDown", "Home", "End", "ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight"}
_NAMED_KEYS = "|".join(sorted(_SCROLLING_KEYS | {"Tab", "Escape", "Enter", "Space", "Backspace", "Delete", "Insert"}))
_KEY = re.compile(rf"(?:(?:Shift|Control|Alt|Meta|ControlOrMeta)\+)*(?:{_NAMED_KEYS}|F[1-9]|F1[0-2]|[!-~])")


def element_subject(
    request: ActionRequest, top: FrameDocument, element: PageElement, what: str, kind: Kind, risk: str | None = None
) -> ReviewSubject:
    """The review's view of doing `what` to an element. A grant covers that element alone."""
    facts = element.facts
    subject = request.subject(element.document.origin, "consequential" if risk else kind, what)
    subject.consequence = risk
    subject.identity = to_json([facts.link, facts.place])
    subject.surrounding = [top.origin, *([origin_of(facts.link)] if facts.link.startswith("http") else [])]
    subject.remarks = [f"The agent wants to {what}."]
    subject.granted_as = request.tool(element.document.origin, "write", what)
    if kind != "read" and not (facts.label or facts.name):
        subject.concerns.append("The element has no label to judge it by.")
    return subject


def require_sent(call: TabCall) -> None:
    """Fail if the browser's own validation stopped the form that the action should have sent."""
    if call.invalid_fields:
        raise CallStopped("failed", f"The form was not sent. The page says: {to_json(call.invalid_fields)}")


async def click(request: ActionRequest, given: inputs.Click) -> PreparedCall:
    tab, top = request.page(given.tab)
    element = await find_element(request, tab, given.ref)
    facts, origin = element.facts, element.document.origin
    # Following a link within the site is what browser_open does unasked.
    follows = facts.leaves_page and origin_of(facts.link) == origin
    subject = element_subject(request, top, element, f"click {element}", "read" if follows else "write", element.risk)
    subject.granted_as = request.tool(origin, "write", f"click the {facts.tag[:30]} {facts.label!r}")
    if facts.link.startswith("http"):
        subject.details.append(f"The link leads to {shortened(facts.link, 300)}")
    if facts.sends:
        note_form_target(subject, element)
    if facts.type == "file":
        subject.problem = f"Clicking {element} would open a file chooser. Use browser_upload."

    async def work(call: TabCall) -> str:
        await element.require_unchanged()
        await element.require_clickable()
        await call.begin_action(element.document)
        mark = call.tabs.downloads.mark()
        call.started = True
        await element.click()
        await call.finish_action(element.document)
        if facts.downloads:
            await call.tabs.downloads.until_started(mark)
        if facts.sends:
            require_sent(call)
        return "Done."

    return PreparedCall(subject, tab, work)


async def hover(request: ActionRequest, given: inputs.Hover) -> PreparedCall:
    tab, top = request.page(given.tab)
    element = await find_element(request, tab, given.ref)

    async def work(call: TabCall) -> str:
        await element.require_unchanged()
        await call.begin_action(element.document)
        try:
            await element.handle.hover(timeout=5000)
        except PlaywrightError:
            raise refused(f"Cannot reach {element} now: it is hidden or covered.") from None
        call.started = True
        await call.finish_action(element.document, expect_rendering=True)
        return "Done."

    return PreparedCall(element_subject(request, top, element, f"hover over {element}", "read"), tab, work)


async def press_key(request: ActionRequest, given: inputs.PressKey) -> PreparedCall:
    key = "Space" if given.key == " " else given.key
    if not _KEY.fullmatch(key):
        raise refused(f"That is not a key. Use one character or one of {_NAMED_KEYS}, after any Shift+ or Control+.")
    tab, top = request.page(given.tab)
    element = await find_element(request, tab, given.ref)
    facts = element.facts
    typed = facts.type == "text" and len(key) == 1
    looks = key in _LEAVING_KEYS or (key in _SCROLLING_KEYS and facts.tag in ("body", "html"))
    presses = key.endswith("Enter") or (key == "Space" and facts.type != "text")
    sends = presses and (facts.sends or (facts.type is not None and key != "Space"))
    risk = (element.risk_of_enter if sends else element.risk) if presses else None
    what = f"press {'a key' if typed and element.is_secret else key} on {element}"
    subject = element_subject(request, top, element, what, "read" if looks else "write", risk)
    edits = facts.type == "text" and not re.match(r"(?:Shift\+)?(?:Control|Alt|Meta)|.*Insert", key)
    plain_press = key in ("Enter", "Space") and facts.tag not in ("body", "html")
    if not (looks or edits or plain_press or key in _SCROLLING_KEYS):
        subject.concerns.append("A shortcut can do anything on a page, and has no label to judge it by.")
    if typed and element.is_secret:
        subject.secret_fields = ["key"]
    if sends:
        note_form_target(subject, element)

    async def work(call: TabCall) -> str:
        await element.require_unchanged()
        if not await element.take_focus():
            raise refused(f"Cannot press a key on {element}, since it does not take the focus.")
        await call.begin_action(element.document)
        call.started = True
        await element.field.press(key, timeout=0)
        await call.finish_action(element.document)
        if sends:
            require_sent(call)
        return "Done."

    return PreparedCall(subject, tab, work)
