"""Places in a shared text that follow it through edits. web/notes/anchors.ts reads and writes the same form.

Three units meet here: Python counts code points, pycrdt counts UTF-8 bytes, and a character's Yjs id
counts UTF-16 units. pycrdt's sticky indexes mix the last two up inside a run of non-ASCII text, and are
right only where a run starts. So both directions first make a run start at the character in question.
"""

from typing import NamedTuple

from pycrdt import Assoc, Doc, StickyIndex, Text, write_var_uint
from pydantic import BaseModel, NonNegativeInt

CharacterId = tuple[NonNegativeInt, NonNegativeInt]  # Yjs client and clock


class Span(NamedTuple):
    """A range of code points."""

    start: int
    end: int


class Anchor(BaseModel):
    """A passage's first and last character. An empty one has only the character before it, if any."""

    first: CharacterId | None
    last: CharacterId | None


def byte_offset(content: str, index: int) -> int:
    return len(content[:index].encode())


def anchor_at(doc: Doc[Text], span: Span) -> Anchor:
    return Anchor(
        first=_character_id(doc, span.start) if span.end > span.start else None,
        last=_character_id(doc, span.end - 1) if span.end else None,
    )


def locate(text: Text, content: bytes, anchor: Anchor) -> Span:
    """Where the anchor is in `text`, whose UTF-8 form is `content`. Empty if its passage was deleted."""

    def index(character: CharacterId, side: Assoc) -> int:
        # BEFORE lands one byte into the character; "replace" counts that fragment as the whole of it.
        return len(content[: _offset(text, character, side)].decode(errors="replace"))

    end = index(anchor.last, Assoc.BEFORE) if anchor.last else 0
    return Span(min(index(anchor.first, Assoc.AFTER), end) if anchor.first else end, end)


def _character_id(doc: Doc[Text], index: int) -> CharacterId:
    scratch: Doc[Text] = Doc()
    text = scratch.get("text", type=Text)
    scratch.apply_update(doc.get_update())
    offset = byte_offset(str(text), index)
    text.insert(offset, "|")
    item = text.sticky_index(offset + 1, Assoc.AFTER).to_json()["item"]
    return item["client"], item["clock"]


def _offset(text: Text, character: CharacterId, side: Assoc) -> int:
    client, clock = character
    # An update with no content and one deletion of length 0: it splits the run until the transaction ends.
    split = b"".join(write_var_uint(number) for number in (0, 1, client, 1, clock, 0))
    with text.doc.transaction():
        text.doc.apply_update(split)
        position = {"item": {"client": client, "clock": clock}, "assoc": int(side)}
        return StickyIndex.from_json(position, text).get_index()
