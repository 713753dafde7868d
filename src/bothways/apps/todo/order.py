"""A task's position: a string of digits that sorts it among all others.

Open tasks come first (by due date, then priority, then newest), then completed ones, then deleted ones (both
latest first). So a page, a status and a due-date filter are each one range of one index, and a cursor is just
a position. Digits alone sort the same under every database collation.

A task's number is about the microsecond at which it was added, so "newest" holds across owners.
"""

from datetime import date, datetime
from typing import get_args

from bothways.apps.todo.schemas import DueFilter, Priority, Status

OPEN, COMPLETED, DELETED, END = "0", "1", "2", "3"
_UNDATED = OPEN + "99999999"
_URGENT_FIRST = get_args(Priority)[::-1]

Span = tuple[str, str]
"""The positions above the first string and below the second."""


def position(*, number: int, priority: str, due: str | None, completed_at: str | None, deleted_at: str | None) -> str:
    if deleted_at:
        group = deleted_since(datetime.fromisoformat(deleted_at))
    elif completed_at:
        group = completed_since(datetime.fromisoformat(completed_at))
    else:
        group = (OPEN + due.replace("-", "") if due else _UNDATED) + str(_URGENT_FIRST.index(priority))
    return f"{group}{10**16 - number:016}"


def span(status: Status, due: DueFilter, today: date) -> Span:
    if status == "deleted":
        return DELETED, END
    if due == "any":
        return (COMPLETED if status == "completed" else OPEN, COMPLETED if status == "open" else DELETED)
    start_of_today = f"{OPEN}{today:%Y%m%d}"
    end_of_today = start_of_today + "9"  # past every priority's digit
    return {
        "overdue": (OPEN, start_of_today),
        "today": (OPEN, end_of_today),
        "upcoming": (end_of_today, _UNDATED),
        "undated": (_UNDATED, COMPLETED),
    }[due]


def completed_since(moment: datetime) -> str:
    """Completed tasks below this position were completed after `moment`."""
    return f"{COMPLETED}{10**14 - _milliseconds(moment):014}"


def deleted_since(moment: datetime) -> str:
    """Deleted tasks below this position were deleted after `moment`."""
    return f"{DELETED}{10**14 - _milliseconds(moment):014}"


def number_at(moment: datetime) -> int:
    return _milliseconds(moment) * 1000


def _milliseconds(moment: datetime) -> int:
    return round(moment.timestamp() * 1000)
