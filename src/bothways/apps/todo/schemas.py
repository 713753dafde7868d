"""What the tools take and return. A field with no value is left out: some models reject nullable schemas."""

import unicodedata
from datetime import date
from typing import Annotated, Literal, NotRequired

from pydantic import AfterValidator, BaseModel, Field
from typing_extensions import TypedDict

PAGE_SIZE = 50
MAX_LISTS = 100
UNDO_DAYS = 30


def _trimmed(text: str) -> str:
    """The text without space around it, or "" if nothing in it can be seen."""
    visible = any(unicodedata.category(character) not in ("Zs", "Zl", "Zp", "Cc", "Cf") for character in text)
    return text.strip() if visible else ""


def _not_blank(title: str) -> str:
    if trimmed := _trimmed(title):
        return trimmed
    raise ValueError("A title cannot be blank")


def _day(text: str) -> str:
    if text in ("", "today", "tomorrow"):
        return text
    try:
        # The round trip refuses ISO 8601's other spellings, such as 2027-W01-1.
        if date.fromisoformat(text).isoformat() == text:
            return text
    except ValueError:
        pass
    raise ValueError('Give a real date as YYYY-MM-DD, or "today" or "tomorrow"')


def _cursor(text: str) -> str:
    if text and not (text.isascii() and text.isdigit() and text[0] in "01"):
        raise ValueError("Pass the next_cursor of an earlier result unchanged, or leave it out")
    return text


Priority = Literal["low", "normal", "high", "urgent"]
Status = Literal["all", "open", "completed"]
DueFilter = Literal["any", "today", "overdue", "upcoming", "undated"]

TaskId = Annotated[str, Field(max_length=64, description="A task's id, from list_todos or another result.")]
Title = Annotated[str, Field(min_length=1, max_length=500, description="What to do."), AfterValidator(_not_blank)]
Notes = Annotated[str, Field(max_length=2000, description="Details, as plain text.")]
ListName = Annotated[
    str,
    Field(max_length=60, description='A list\'s name, such as "Work", in any letter case. "" is no list.'),
    AfterValidator(_trimmed),
]
Due = Annotated[
    str,
    Field(description='YYYY-MM-DD, "today" or "tomorrow", in the user\'s time zone. "" is no due date.'),
    AfterValidator(_day),
]
Cursor = Annotated[
    str,
    Field(max_length=64, description="The next_cursor of the last page. Keep the filters the same."),
    AfterValidator(_cursor),
]


class NewTask(BaseModel):
    title: Title
    notes: Notes = ""
    list: ListName = ""
    priority: Priority = "normal"
    due: Due = ""


class Task(TypedDict):
    id: str
    title: str
    completed: bool
    notes: str
    list: str
    priority: Priority
    due: NotRequired[str]
    created_at: str
    completed_at: NotRequired[str]


class TaskPage(TypedDict):
    tasks: list[Task]
    total: Annotated[int, Field(description="The tasks that match, on all pages.")]
    open_count: Annotated[int, Field(description="All open tasks, whatever the filters.")]
    completed_count: Annotated[int, Field(description="All completed tasks, whatever the filters.")]
    next_cursor: NotRequired[Annotated[str, Field(description="Present if list_todos has more.")]]
    changed_ids: Annotated[list[str], Field(description="The tasks that this call wrote. They come first.")]
    deleted_ids: list[str]
    today: str
    time_zone: str
    time_zone_set: Annotated[bool, Field(description="False while the server's zone stands in.")]


class ListCount(TypedDict):
    name: str
    open_count: int
    completed_count: int


class DayCount(TypedDict):
    date: str
    completed_count: int


class Stats(TypedDict):
    total: int
    open_count: int
    completed_count: int
    today_count: Annotated[int, Field(description="Open tasks due today or overdue.")]
    overdue_count: int
    upcoming_count: int
    lists: list[ListCount]
    last_seven_days: list[DayCount]
    today: str
    time_zone: str


class Export(TypedDict):
    exported_at: str
    time_zone: str
    tasks: list[Task]
    deleted_tasks: list[Task]
