"""The tasks read from a file so far, and what could not be kept of them."""

import hashlib
import json
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import date

from bothways import ToolError
from bothways.apps.todo.catalog import fold
from bothways.apps.todo.schemas import MAX_LIST_NAME, MAX_NOTES, MAX_TITLE, Priority, trimmed

MAX_TASKS = 20_000
MAX_FILE_BYTES = 10_000_000
_EXAMPLES = 3


def refusal(cause: str) -> ToolError:
    return ToolError(f"{cause} Nothing was imported.")


def quoted(text: str) -> str:
    """A file's own text, short and on one line, for a message."""
    return json.dumps(text if len(text) <= 60 else f"{text[:60]}…", ensure_ascii=False)


@dataclass
class Draft:
    """A task as a file states it."""

    source: str
    """Where it stands, such as `line 4`."""
    title: str
    notes: list[str] = field(default_factory=list)
    list: str = ""
    priority: Priority = "normal"
    due: str = ""
    repeat: str = ""
    repeat_day: int | None = None
    created_at: str | None = None
    completed_at: str | None = None
    deleted_at: str | None = None
    id: str | None = None
    """In our own export, the task's id."""
    identity: tuple[str, ...] = ()
    """What tells it from the file's other tasks, and stays the same when the file is saved or imported again."""


class Batch:
    def __init__(self, today: date, zone: str) -> None:
        self.today = today
        self.zone = zone
        self.drafts: list[Draft] = []
        self._remarks: defaultdict[str, list[str]] = defaultdict(list)

    def add(self, draft: Draft) -> Draft:
        if len(self.drafts) == MAX_TASKS:
            raise refusal(f"The file has more than {MAX_TASKS:,} tasks. Split it, and import each part.")
        self.drafts.append(draft)
        return draft

    def remark(self, what: str, source: str, value: str = "") -> None:
        """Record that something was left out, changed or assumed at one place in the file."""
        self._remarks[what].append(f"{source} {quoted(value)}" if value else source)

    def remarks(self) -> list[str]:
        """One sentence for each kind of remark, with its first few places."""
        sentences = []
        for what, places in self._remarks.items():
            more = f" and {len(places) - _EXAMPLES:,} more" if len(places) > _EXAMPLES else ""
            sentences.append(f"{what}: {'; '.join(places[:_EXAMPLES])}{more}.")
        return sentences

    def finish(self) -> dict[str, Draft]:
        """The drafts, cut to our limits, by their import keys. Equal tasks are told apart by their order."""
        seen: Counter[str] = Counter()
        keyed = {}
        for draft in self.drafts:
            if self._fit(draft):
                identity = json.dumps([" ".join(fold(part).split()) for part in draft.identity])
                seen[identity] += 1
                keyed[hashlib.sha256(f"{identity}{seen[identity]}".encode()).hexdigest()[:24]] = draft
        return keyed

    def _fit(self, draft: Draft) -> bool:
        draft.title, draft.list = trimmed(draft.title), trimmed(draft.list)
        if not draft.title:
            self.remark("Tasks with no title were left out", draft.source)
            return False
        if len(draft.title) > MAX_TITLE:
            self.remark(f"Titles were cut to {MAX_TITLE} characters, and go on in the notes", draft.source)
            draft.notes.insert(0, f"…{draft.title[MAX_TITLE - 1 :]}")
            draft.title = f"{draft.title[: MAX_TITLE - 1]}…"
        if len(draft.list) > MAX_LIST_NAME:
            self.remark(f"List names were cut to {MAX_LIST_NAME} characters", draft.source)
            draft.list = draft.list[:MAX_LIST_NAME].strip()
        notes = "\n".join(filter(None, draft.notes)).replace("\0", "")
        if len(notes) > MAX_NOTES:
            self.remark(f"Notes were cut to {MAX_NOTES:,} characters", draft.source, draft.title)
        draft.notes = [notes[:MAX_NOTES]]
        return True
