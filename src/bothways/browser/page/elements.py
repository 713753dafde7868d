"""An element that an action names: what the host sees of it, and how the review is told."""

import asyncio
from dataclasses import dataclass
from typing import Literal

from playwright.async_api import ElementHandle, Frame
from playwright.async_api import Error as PlaywrightError
from pydantic import BaseModel, ValidationError

from bothways.browser.models import refused
from bothways.browser.origins import origin_of
from bothways.browser.page.documents import FrameDocument
from bothways.browser.page.prepared import PAGE_CHANGED, ActionRequest
from bothways.browser.page.tabs import LiveTab
from bothways.browser.review.risk import judge_control
from bothways.browser.review.rules import ReviewSubject
from bothways.browser.review.sensitive import names_secret
from bothways.browser.tasks import first_line
from bothways.browser.text import shortened, to_json

_CONTROL = '"a, button, label, [role=button], [role=link], [role=menuitem]"'
# A label stands for its field, which a styled form often hides.
_FIELD = f"""element => element.matches("input, select, textarea")
  ? element : element.closest({_CONTROL})?.control ?? element"""
_FOCUSED = """() => {
  let element = document.activeElement ?? document.documentElement;
  while (element.shadowRoot?.activeElement) element = element.shadowRoot.activeElement;
  return element;
}"""
_DESCRIBE = (
    (
        """element => {
  const clean = (text) => String(text ?? "").replace(/\\s+/g, " ").trim().slice(0, 200).toWellFormed();
  const words = (each) => each
    ? [each.ariaLabel, each.labels?.[0]?.innerText, each.placeholder, each.title, each.alt,
       /^(submit|button)$/.test(each.type) && each.value, !each.isContentEditable && each.innerText]
        .filter(Boolean).join(". ").slice(0, 200).toWellFormed()
    : "";
  const control = element.closest(CONTROL) ?? element;
  const field = (FIELD)(element);
  const place = [location.pathname];
  for (let each = control; each.parentElement; each = each.parentElement) {
    place.push(each.id || [...each.parentElement.children].indexOf(each));
  }
  const input = field.localName === "input" ? field.type : "";
  const type = field.localName === "select" ? "select"
    : /^(checkbox|radio|file)$/.test(input) ? input
    : /^(checkbox|switch|radio)$/.test(field.role) ? field.role.replace("switch", "checkbox")
    : field.localName === "textarea" || field.isContentEditable || /^(?!submit|button|reset|image)./.test(input)
      ? "text" : null;
  const own = type ? field : control;
  const ownText = (label) => [...label.childNodes]
    .map((node) => node === field || node.contains(field) && field.localName !== "input" ? "" : node.textContent)
    .join(" ");
  const name = [
    own.ariaLabel, own.ariaLabelledByElements?.map((each) => each.innerText).join(" "),
    own.labels?.[0] && ownText(own.labels[0]), own.placeholder, /^(submit|button|reset)$/.test(input) && own.value,
    !/^(text|select)$/.test(type) && own !== document.body && own.innerText,
    own.title, own.alt, own.querySelector("img[alt]")?.alt, type && own.name,
  ].map((each) => clean(each || "")).find(Boolean) ?? "";
  const form = own.form instanceof HTMLFormElement ? own.form : null;
  const sends = !!form && /^(submit|image)$/.test(own.type);
  const button = sends ? own : form && [...Reflect.get(HTMLFormElement.prototype, "elements", form)]
    .find((each) => each.type === "submit");
  const link = String(control.href ?? "");
  return {
    place: place.join("/").toWellFormed(), tag: control.localName, label: words(control), link, name, type, sends,
    submit: words(button),
    action: !form ? "" : button?.hasAttribute("formaction") ? button.formAction
      : Reflect.get(HTMLFormElement.prototype, "action", form),
    secret: field.type === "password" || /cc-|one-time-code/.test(field.autocomplete ?? ""),
    multiple: !!field.multiple,
    language: clean(own.closest("[lang]")?.lang),
    is_button: own.matches("button, [role=button], [type=submit], [type=button], [type=reset], [type=image]"),
    leaves_page: /^https?:/.test(link) && link !== location.href && !link.endsWith("#")
      && !control.matches("[role=button], [onclick], [data-method], [data-turbo-method], [download]"),
    downloads: control.hasAttribute("download"),
  };
}"""
    )
    .replace("CONTROL", _CONTROL)
    .replace("FIELD", _FIELD)
)
_COVERED_BY_LABEL = """field => {
  const reachable = (element) => {
    element.scrollIntoView({ block: "nearest", behavior: "instant" });
    return [...element.getClientRects()].some(({ x, y, width, height }) =>
      element.contains(element.getRootNode().elementFromPoint(x + width / 2, y + height / 2)));
  };
  return !reachable(field) && [...(field.labels ?? [])].some(reachable);
}"""
_TAKE_FOCUS = """element => {
  while (element.isContentEditable && element.parentElement?.isContentEditable) element = element.parentElement;
  element.focus();
  return element.getRootNode().activeElement === element;
}"""
_NOUNS = {"text": "field", "select": "list", "checkbox": "checkbox", "radio": "radio button", "file": "file field"}


class ElementFacts(BaseModel):
    """The page can lie about all of these. `place`, `tag`, `label` and `link` go into stored grants as they are."""

    place: str
    tag: str
    label: str
    """Every text that names the control."""
    link: str
    name: str
    """The one text that a person would call it by."""
    type: Literal["text", "select", "checkbox", "radio", "file"] | None
    sends: bool
    """Whether it is a form's submit button."""
    submit: str
    action: str
    """The label of its form's submit button, and that form's target."""
    secret: bool
    multiple: bool
    language: str
    is_button: bool
    leaves_page: bool
    """Whether it is a link that seems to do nothing but lead to its address."""
    downloads: bool


@dataclass(frozen=True)
class PageElement:
    """The handles are to the very element that is reviewed, and die with its document."""

    handle: ElementHandle
    field: ElementHandle
    """The field that it labels, or else the element itself."""
    document: FrameDocument
    facts: ElementFacts

    def __str__(self) -> str:
        facts = self.facts
        if facts.tag in ("body", "html"):
            return "the page"
        noun = _NOUNS.get(facts.type or "") or ("button" if facts.is_button else "link" if facts.link else "element")
        return f"the {noun} {to_json(shortened(facts.name, 80))}" if facts.name else f"an unnamed {noun}"

    @property
    def is_secret(self) -> bool:
        return self.facts.secret or (self.facts.type == "text" and names_secret(self.facts.label))

    @property
    def risk(self) -> str | None:
        """Why pressing it is consequential, if it is."""
        return judge_control(f"{self.facts.name}\n{self.facts.label}", self.facts.language)

    @property
    def risk_of_enter(self) -> str | None:
        return judge_control(self.facts.submit, self.facts.language) or self.risk

    async def require_unchanged(self) -> None:
        if self.document.gone.done() or await _facts(self.handle) != self.facts:
            raise refused(PAGE_CHANGED)

    async def still_means_the_same(self) -> bool:
        """A weaker check, for the middle of a form, where earlier fields may have moved it."""
        now = await _facts(self.handle)
        kept = {"name", "type", "link", "action", "secret"}
        connected = await self.field.evaluate("each => each.isConnected")
        return bool(connected) and now.model_dump(include=kept) == self.facts.model_dump(include=kept)

    async def require_clickable(self) -> None:
        try:
            await self.field.wait_for_element_state("enabled", timeout=3000)
            if not await self._covered_by_label():
                await self.handle.click(trial=True, timeout=5000)
        except PlaywrightError as error:
            why = "it is hidden, disabled or covered" if "Timeout" in error.message else first_line(error)
            raise refused(f"Cannot use {self} now: {why}.") from None

    async def take_focus(self) -> bool:
        """Whether it could. Keys and text go to whatever has the focus, so that must be the reviewed element."""
        return bool(await self.field.evaluate(_TAKE_FOCUS))

    async def click(self) -> None:
        if await self._covered_by_label():
            # Not the label itself, whose middle may be a link: "I accept the terms".
            await self.field.evaluate("each => each.click()")
        else:
            await self.handle.click(timeout=0)

    async def _covered_by_label(self) -> bool:
        """Whether a person could reach this box only through its label."""
        return self.facts.type in ("checkbox", "radio") and bool(await self.field.evaluate(_COVERED_BY_LABEL))


async def find_element(request: ActionRequest, tab: LiveTab, ref: str | None) -> PageElement:
    """The element with this ref or, with none, the one that has the focus."""
    try:
        async with asyncio.timeout(20):
            if ref:
                handle = await tab.page.locator(f"aria-ref={ref}").element_handle(timeout=3000)
            else:
                handle = await _focused(tab.page.main_frame)
            facts = await _facts(handle)
            field = (await handle.evaluate_handle(_FIELD)).as_element() if facts.type else None
            return PageElement(handle, field or handle, await _document_of(request, tab, handle), facts)
    except (PlaywrightError, TimeoutError):
        raise refused(f"The page has no element {ref or 'in focus'} now. Take a new snapshot.") from None


def note_form_target(subject: ReviewSubject, element: PageElement) -> None:
    """Tell the review where the element's form goes, since the action sends it."""
    action = element.facts.action
    if action.startswith("http") and origin_of(action) != element.document.origin:
        subject.surrounding.append(origin_of(action))
        subject.concerns.append(f"The form sends its values to another site, {origin_of(action)}.")


async def _facts(handle: ElementHandle) -> ElementFacts:
    try:
        return ElementFacts.model_validate(await handle.evaluate(_DESCRIBE))
    except ValidationError:
        raise refused("The element could not be read, so it could not be reviewed.") from None


async def _focused(frame: Frame) -> ElementHandle:
    element = (await frame.evaluate_handle(_FOCUSED)).as_element()
    if element is None:
        raise refused("No element has the focus. Name one by its ref.")
    inner = await element.content_frame()
    return await _focused(inner) if inner else element


async def _document_of(request: ActionRequest, tab: LiveTab, element: ElementHandle) -> FrameDocument:
    """The element's document, whose origin is the one to review under."""
    frame = await element.owner_frame()
    while frame and frame.url.startswith("about:"):
        frame = frame.parent_frame
    if frame and request.access.reaches(frame.url):
        for document in tab.documents():
            if document.origin == origin_of(frame.url):
                return document
    raise refused("The element is in a frame that has no origin that could be allowed.")
