"""One document as a Yjs document. web/notes/document.ts is the browser's side of the same layout.

`text` is the Markdown. The maps hold strings: `meta` (title, and deleted: who did it), and `threads`,
`messages` and `states` as JSON or a word by id. They are separate so that a reply, a resolve and a moved
anchor made on different machines all survive the merge.
"""

import secrets
from collections.abc import Iterator
from datetime import UTC, datetime
from os.path import commonprefix
from typing import Any, Literal

from pycrdt import Doc, Map, Text
from pydantic import AwareDatetime, BaseModel, TypeAdapter

from bothways import ToolError

from .anchors import Anchor, Span, anchor_at, byte_offset, locate

MAX_LENGTH = 200_000  # UTF-16 units, as the editor counts. In Korean and base64 that is 800 kB, one request.
MAX_TITLE = 200

Author = Literal["person", "agent"]
Kind = Literal["comment", "suggestion", "edit"]
State = Literal["open", "resolved", "accepted", "rejected", "kept", "undone"]
_STATE: TypeAdapter[State] = TypeAdapter(State)


class Thread(BaseModel):
    kind: Kind
    by: Author
    at: AwareDatetime
    anchor: Anchor
    quote: str  # the passage when the thread began; for an edit, what it replaced
    replacement: str | None = None
    unique: bool  # the passage occurred once, so it can be found again after a cut and paste

    @property
    def passage(self) -> str:
        """What the anchor held when it was set."""
        return (self.replacement or "") if self.kind == "edit" else self.quote


class Message(BaseModel):
    thread: str
    by: Author
    at: AwareDatetime
    text: str


def new_id() -> str:
    return secrets.token_hex(6)


def check_length(text: str) -> None:
    length = len(text.encode("utf-16-le")) // 2
    if length > MAX_LENGTH:
        raise ToolError(
            f"The document would have {length:,} characters; the limit is {MAX_LENGTH:,}. "
            "Put the rest in another document."
        )


class Document:
    def __init__(self, state: bytes | None = None) -> None:
        # Yjs puts the lower client first when two insert at one place, and browsers' ids have 32 bits.
        # So text added here goes after a word that the person is still typing, not into it.
        self.doc: Doc[Any] = Doc(client_id=2**32 + secrets.randbits(48))
        self._text: Text = self.doc.get("text", type=Text)
        self._meta: Map[str] = self.doc.get("meta", type=Map)
        self._threads: Map[str] = self.doc.get("threads", type=Map)
        self._messages: Map[str] = self.doc.get("messages", type=Map)
        self._states: Map[str] = self.doc.get("states", type=Map)
        if state:
            self.doc.apply_update(state)

    @classmethod
    def create(cls, title: str, text: str) -> "Document":
        check_length(text)
        document = cls()
        document._meta["title"] = title
        document._text.insert(0, text)
        return document

    @property
    def text(self) -> str:
        return str(self._text)

    @property
    def title(self) -> str:
        return str(self._meta.get("title") or "").strip()[:MAX_TITLE] or "Untitled"

    @property
    def deleted(self) -> bool:
        return "deleted" in self._meta

    def delete(self, by: Author) -> None:
        self._meta["deleted"] = by

    def threads(self) -> dict[str, Thread]:
        return {id: Thread.model_validate_json(value) for id, value in self._threads.items()}

    def messages(self) -> list[Message]:
        found = [Message.model_validate_json(value) for value in self._messages.values()]
        return sorted(found, key=lambda message: message.at)

    def state(self, thread_id: str) -> State:
        return _STATE.validate_python(self._states.get(thread_id) or "open")

    def set_state(self, thread_id: str, state: State) -> None:
        self._states[thread_id] = state

    def located_threads(self) -> Iterator[tuple[str, Thread, Span]]:
        text = self.text
        encoded = text.encode()
        for id, thread in self.threads().items():
            span, passage = locate(self._text, encoded, thread.anchor), thread.passage
            # Cut and paste, or delete and undo, bring the words back as new characters.
            if thread.unique and text[span.start : span.end] != passage and text.count(passage) == 1:
                found = Span(text.index(passage), text.index(passage) + len(passage))
                # While some of the passage is still in place, the same words elsewhere are another passage.
                if span.start == span.end or (found.start <= span.end and span.start <= found.end):
                    span = found
            yield id, thread, span

    def add_thread(self, kind: Kind, by: Author, span: Span, quote: str, replacement: str | None = None) -> str:
        text, id = self.text, new_id()
        passage = text[span.start : span.end]
        thread = Thread(
            kind=kind,
            by=by,
            at=datetime.now(UTC),
            anchor=anchor_at(self.doc, span),
            quote=quote,
            replacement=replacement,
            unique=bool(passage) and text.count(passage) == 1,
        )
        self._threads[id] = thread.model_dump_json()
        return id

    def add_message(self, thread_id: str, by: Author, text: str) -> None:
        message = Message(thread=thread_id, by=by, at=datetime.now(UTC), text=text)
        self._messages[new_id()] = message.model_dump_json()

    def replace(self, span: Span, replacement: str) -> Span:
        """Replace a passage, touching only what differs. Threads on the old words move to the new ones."""
        text = self.text
        check_length(text[: span.start] + replacement + text[span.end :])
        (start, end), inserted = _difference(text, span, replacement)
        before = list(self.located_threads())
        offset = byte_offset(text, start)
        # Inserting first keeps the new text on the near side of whatever is being typed after the old.
        self._text.insert(offset, inserted)
        offset += len(inserted.encode())
        del self._text[offset : offset + len(text[start:end].encode())]
        growth = len(inserted) - (end - start)
        for id, thread, old in before:
            if start <= old.start < end or start < old.end <= end:
                moved = Span(min(old.start, start), max(old.end, end) + growth)
                if old.start == old.end:  # it has no words, and undoing a deletion must not take any away
                    edge = moved.start if old.start == start else moved.end
                    moved = Span(edge, edge)
                thread.anchor = anchor_at(self.doc, moved)
                self._threads[id] = thread.model_dump_json()
        return Span(span.start, span.start + len(replacement))


def _difference(text: str, span: Span, replacement: str) -> tuple[Span, str]:
    """The same replacement without the beginning and the end that stay as they are."""
    old = text[span.start : span.end]
    head = len(commonprefix([old, replacement]))  # noqa: RUF071  # these are not paths
    tail = len(commonprefix([old[head:][::-1], replacement[head:][::-1]]))  # noqa: RUF071
    return Span(span.start + head, span.end - tail), replacement[head : len(replacement) - tail]
