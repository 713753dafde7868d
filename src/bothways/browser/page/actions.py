"""Open, snapshot, screenshot, click and type, each prepared as a call for the same review."""

import asyncio
import base64
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from playwright.async_api import ElementHandle
from playwright.async_api import Error as PlaywrightError
from pydantic import ValidationError

from bothways import SetupError
from bothways.browser import action_inputs as inputs
from bothways.browser.models import Call, CallStopped, Kind, SiteTool, refused
from bothways.browser.origins import origin_of
from bothways.browser.outputs import Outputs
from bothways.browser.page.access import TabAccess
from bothways.browser.page.documents import FrameDocument
from bothways.browser.page.tab_call import TabCall
from bothways.browser.page.tabs import LiveTab
from bothways.browser.review.risk import consequence
from bothways.browser.review.rules import ReviewSubject
from bothways.browser.review.sensitive import REDACTED, names_secret
from bothways.browser.tasks import first_line
from bothways.browser.text import to_json, well_formed

_MOVED = "The page changed after the review, so nothing was done. Take a new snapshot."
_SECRET_FIELDS = "input:is([type=password], [autocomplete*=cc-], [autocomplete*=one-time-code])"
_DESCRIBE = """element => {
  const words = (each) => each
    ? [each.ariaLabel, each.labels?.[0]?.innerText, each.placeholder, each.title, each.alt,
       /^(submit|button)$/.test(each.type) && each.value, !each.isContentEditable && each.innerText]
        .filter(Boolean).join(". ").slice(0, 200)
    : "";
  const control = element.closest("a, button, label, [role=button], [role=link], [role=menuitem]") ?? element;
  const place = [location.pathname];
  for (let each = control; each.parentElement; each = each.parentElement) {
    place.push(each.id || [...each.parentElement.children].indexOf(each));
  }
  return {
    place: place.join("/"), tag: control.localName, label: words(control), link: String(control.href ?? ""),
    submit: words(control.form?.querySelector("button:not([type=button], [type=reset]), [type=submit]")),
    secret: element.type === "password" || /cc-|one-time-code/.test(element.autocomplete ?? ""),
  };
}"""


@dataclass(frozen=True)
class Jpeg:
    base64: str


@dataclass
class PreparedCall:
    """A call that is ready for review. `work` gets a turn in the tab; a step with no tab gets none."""

    subject: ReviewSubject
    tab: LiveTab | None
    work: Callable[..., Awaitable[Any]]


class Actions:
    def __init__(self, access: TabAccess, outputs: Outputs, name: inputs.Action, arguments: dict[str, Any]) -> None:
        self._access = access
        self._outputs = outputs
        self._name = name
        self._arguments = arguments

    async def prepare(self) -> PreparedCall:
        try:
            given = inputs.INPUTS[self._name].model_validate(self._arguments)
        except ValidationError as error:
            first = error.errors()[0]
            raise refused(f"The input is not valid at {'.'.join(map(str, first['loc']))}: {first['msg']}") from None
        match given:
            case inputs.Open():
                return self._open(given)
            case inputs.ReadResult():
                return PreparedCall(self._subject(self._outputs.get(given.id).origin), None, partial(self._read, given))
            case inputs.Click() | inputs.Type():
                return await self._interaction(given)
            case inputs.InTab():
                return self._look(given)
        raise AssertionError(given)

    def _subject(self, origin: str, kind: Kind = "read", description: str = "") -> ReviewSubject:
        description = description or inputs.INPUTS[self._name].__doc__ or ""
        name = f"browser_{self._name}"
        tool = SiteTool(name=name, description=description, origin=origin, kind=kind, source="browser")
        return ReviewSubject(Call(tool=tool, arguments=self._arguments))

    def _open(self, given: inputs.Open) -> PreparedCall:
        url = self._access.checked_url(given.url)
        subject = self._subject(origin_of(url))
        if given.tab is None:
            return PreparedCall(subject, None, partial(self._go, url))
        tab = self._access.tab(given.tab)
        subject.surrounding = [origin_of(tab.page.url)]
        return PreparedCall(subject, tab, partial(self._go, url))

    async def _go(self, url: str, tab_call: TabCall | None = None) -> dict[str, Any]:
        try:
            if tab_call:
                tab_call.started = True
                await tab_call.tab.go(url)
                self._access.current = tab_call.tab
            live = tab_call.tab if tab_call else await self._access.open(url)
        except SetupError as error:
            raise CallStopped("failed", str(error)) from None
        if not self._access.reaches(live.page.url):
            raise CallStopped("failed", "The page led to an address that cannot be used.")
        tab = self._access.describe(live)
        return {"tab": tab.id, "url": tab.url, "tools": [each.name for each in tab.tools if not each.hidden]}

    async def _read(self, given: inputs.ReadResult) -> Any:
        return self._outputs.part(given.id, given.offset)

    def _top(self, tab: LiveTab) -> FrameDocument:
        top = tab.top()
        if top is None or not self._access.reaches(top.origin):
            raise refused("The tab shows no page that can be used.")
        return top

    def _look(self, given: inputs.InTab) -> PreparedCall:
        tab = self._access.tab(given.tab)
        top = self._top(tab)
        subject = self._subject(top.origin)
        subject.surrounding = [each.origin for each in tab.documents()]

        async def look(tab_call: TabCall) -> Any:
            seen = await (_snapshot(tab) if isinstance(given, inputs.Snapshot) else _screenshot(tab))
            if top.gone.done():
                raise refused(_MOVED)
            subject.surrounding = [each.origin for each in tab.documents()]
            tab_call.review.require_open()
            return seen

        return PreparedCall(subject, tab, look)

    async def _interaction(self, given: inputs.Click | inputs.Type) -> PreparedCall:
        tab = self._access.tab(given.tab)
        top = self._top(tab)
        try:
            async with asyncio.timeout(10):
                element = await tab.page.locator(f"aria-ref={given.ref}").element_handle(timeout=3000)
                seen = await element.evaluate(_DESCRIBE)
                document = await self._document_of(tab, element)
        except (PlaywrightError, TimeoutError):
            raise refused(f"The page has no element {given.ref} now. Take a new snapshot.") from None
        typing = isinstance(given, inputs.Type)
        label = well_formed(str(seen["label"]))[:200]
        pressed = well_formed(str(seen["submit"]))[:200] if isinstance(given, inputs.Type) and given.submit else ""
        words = consequence("", pressed, label if not typing or self._arguments.get("submit") else "")
        what = f"{'type in' if typing else 'click'} the {well_formed(str(seen['tag']))[:30]} {label!r}"
        what += " and press Enter" if isinstance(given, inputs.Type) and given.submit else ""
        subject = self._subject(document.origin, "consequential" if words else "write", what)
        subject.consequence = words and f'the control says "{words}"'
        subject.identity = to_json([seen["link"], seen["place"]])
        link = str(seen["link"])
        subject.surrounding = [top.origin, *([origin_of(link)] if link.startswith("http") else [])]
        subject.remarks = [f"The agent wants to {what}."]
        subject.secret_fields = ["text"] if seen["secret"] or names_secret(label) else []
        if not label:
            subject.concerns.append("The element has no label to judge it by.")
        return PreparedCall(subject, tab, partial(_interact, document, element, seen, given))

    async def _document_of(self, tab: LiveTab, element: ElementHandle) -> FrameDocument:
        """The element's document, whose origin is the one to review under."""
        frame = await element.owner_frame()
        while frame and frame.url.startswith("about:"):
            frame = frame.parent_frame
        if frame and self._access.reaches(frame.url):
            for document in tab.documents():
                if document.origin == origin_of(frame.url):
                    return document
        raise refused("The element is in a frame that has no origin that could be allowed.")


async def _snapshot(tab: LiveTab) -> str:
    outline = await tab.page.aria_snapshot(mode="ai")
    # The outline shows what fields hold, passwords included.
    for frame in tab.page.frames:
        for secret in await frame.locator(_SECRET_FIELDS).evaluate_all("all => all.map(e => e.value)"):
            for spelling in _spellings(secret):
                outline = outline.replace(spelling, REDACTED)
    return outline


def _spellings(value: str) -> list[str]:
    """The ways that an outline may write a value, longest first."""
    plain = {value, " ".join(value.split())} - {""}
    escaped = {to_json(each)[1:-1] for each in plain} | {each.replace("'", "''") for each in plain}
    return sorted(plain | escaped, key=len, reverse=True)


async def _screenshot(tab: LiveTab) -> Jpeg:
    return Jpeg(base64.b64encode(await tab.page.screenshot(type="jpeg", scale="css")).decode())


async def _interact(
    document: FrameDocument, element: ElementHandle, seen: Any, given: inputs.Click | inputs.Type, tab_call: TabCall
) -> str:
    # The handle is to the very element that was reviewed, and dies with its document.
    if document.gone.done() or await element.evaluate(_DESCRIBE) != seen:
        raise refused(_MOVED)
    try:
        await element.wait_for_element_state("editable" if isinstance(given, inputs.Type) else "enabled", timeout=3000)
        if isinstance(given, inputs.Click):
            await element.click(trial=True, timeout=5000)
    except PlaywrightError as error:
        raise refused(f"The element cannot be used now: {first_line(error)}") from None
    await tab_call.watch_requests(hold_writes=False)
    await document.script("begin", None)
    tab_call.started = True
    if isinstance(given, inputs.Click):
        await element.click(timeout=0)
    else:
        await (element.select_option(given.text) if seen["tag"] == "select" else element.fill(given.text))
        if given.submit:
            await element.press("Enter", timeout=0)
    await tab_call.finish(document)
    return "Done."
