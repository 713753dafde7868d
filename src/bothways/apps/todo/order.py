"""A task's position: a string of digits that sorts it among its owner's tasks.

Open tasks come first (by due date, then priority, then newest), then completed ones (latest first), then
deleted ones. So a page, a status and a due-date filter are each one range of one index, and a cursor is just
a position. Digits alone sort the same under every database collation.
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
        group = deleted_before(datetime.fromisoformat(deleted_at))
    elif completed_at:
        group = completed_since(datetime.fromisoformat(completed_at))
    else:
        group = (OPEN + due.replace("-", "") if due else _UNDATED) + str(_URGENT_FIRST.index(priority))
    return f"{group}{10**10 - number:010}"


def span(status: Status, due: DueFilter, today: date) -> Span:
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


def deleted_before(moment: datetime) -> str:
    """Deleted tasks below this position were deleted before `moment`."""
    return f"{DELETED}{_milliseconds(moment):014}"


def _milliseconds(moment: datetime) -> int:
    return round(moment.timestamp() * 1000)
