"""What ChatGPT's browser would see. These rules are as others report them; ChatGPT itself was not tried."""

from bothways.browser.page.documents import Document, Registration
from bothways.browser.text import to_json

MAX_TOOLS = 100
MAX_BYTES = 65_536
MAX_CHANGES = 10


def hidden_from_chatgpt(document: Document) -> dict[Registration, str]:
    """Why ChatGPT would not see each tool that it would not."""
    everything = document.tools().values()
    hidden = {each: reason for each in everything if (reason := _unsupported(each))}
    seen = [each for each in everything if each not in hidden]
    if limit := _limit_passed(document, seen):
        hidden |= dict.fromkeys(seen, f"ChatGPT is reported to switch off all of a page's tools past {limit}.")
    return hidden


def _unsupported(registration: Registration) -> str | None:
    if not registration.document.top:
        return "ChatGPT sees only the top frame's tools."
    if registration.is_form:
        return "ChatGPT does not see declarative forms."
    if registration.polyfill and registration.document.legacy_polyfill:
        return "ChatGPT offers document.modelContext, and this page uses navigator.modelContext."
    return None


def _limit_passed(document: Document, seen: list[Registration]) -> str | None:
    descriptors = [each.tool.model_dump(include={"name", "title", "description", "input_schema"}) for each in seen]
    if len(seen) > MAX_TOOLS:
        return f"{MAX_TOOLS} tools"
    if len(to_json(descriptors).encode()) > MAX_BYTES:
        return f"{MAX_BYTES:,} bytes of definitions"
    if document.changes > MAX_CHANGES:
        return f"{MAX_CHANGES} changes of the tool set in one page load"
    return None
