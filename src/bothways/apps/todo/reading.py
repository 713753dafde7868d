"""Read one owner's tasks: pages, statistics and the export.

The common statements are built once, because building one costs more than running it.
"""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from sqlalchemy import ColumnElement, bindparam, func, select

from bothways import Db
from bothways.apps.todo import clock, order
from bothways.apps.todo.schemas import (
    PAGE_SIZE,
    DayCount,
    DueFilter,
    Export,
    ListCount,
    Priority,
    Stats,
    Status,
    Task,
    TaskPage,
)
from bothways.apps.todo.tables import lists, owners, tasks

SHOWN = ("id", "title", "notes", "list", "priority", "due", "created_at", "completed_at", "position")

_OWNER = bindparam("owner", type_=tasks.c.owner.type)
_IN_SPAN = (
    tasks.c.owner == _OWNER,
    tasks.c.position > bindparam("low"),
    tasks.c.position < bindparam("high"),
)
_ROWS = select(*tasks.c[SHOWN]).where(*_IN_SPAN).order_by(tasks.c.position)
_PAGE = _ROWS.limit(bindparam("rows"))
_COUNT = select(func.count()).where(*_IN_SPAN)
_LISTS = select(lists.c.name, lists.c.open, lists.c.completed).where(lists.c.owner == _OWNER)
_OVERVIEW = select(
    select(owners.c.time_zone).where(owners.c.owner == _OWNER).scalar_subquery(),
    func.sum(lists.c.open),
    func.sum(lists.c.completed),
).where(lists.c.owner == _OWNER)


class Overview(NamedTuple):
    zone: str
    zone_set: bool
    today: date
    open_count: int
    completed_count: int


@dataclass(frozen=True)
class Filters:
    status: Status = "all"
    due: DueFilter = "any"
    list: str | None = None
    priority: Priority | None = None
    search: str = ""


def fold(text: str) -> str:
    """Text without letter case or width. SQLite's own folding stops at ASCII."""
    folded = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", text).casefold())
    return folded.replace("i\N{COMBINING DOT ABOVE}", "i")  # what Turkish's dotted capital I folds to


def overview(db: Db, owner: str) -> Overview:
    chosen, open_count, completed_count = db.execute(_OVERVIEW, {"owner": owner}).one()
    zone = chosen or clock.server_zone()
    return Overview(zone, bool(chosen), clock.today(zone), open_count or 0, completed_count or 0)


def named_lists(db: Db, owner: str) -> list[ListCount]:
    return [
        {"name": name, "open_count": open_count, "completed_count": completed_count}
        for name, open_count, completed_count in db.execute(_LISTS, {"owner": owner})
        if name
    ]


def list_spelling(db: Db, owner: str, name: str) -> str:
    """The owner's spelling of a list's name, so that "work" does not start a second "Work"."""
    if not name:
        return name
    return next((each["name"] for each in named_lists(db, owner) if fold(each["name"]) == fold(name)), name)


def find(db: Db, owner: str, filters: Filters, cursor: str, limit: int) -> TaskPage:
    about = overview(db, owner)
    low, high = order.span(filters.status, filters.due, about.today)
    conditions = _conditions(db, owner, filters)
    rows = db.execute(
        _PAGE.where(*conditions) if conditions else _PAGE,
        {"owner": owner, "low": max(low, cursor), "high": high, "rows": limit + 1},
    ).all()
    if not cursor and len(rows) <= limit:
        total = len(rows)
    elif conditions or filters.due != "any":
        total = _count(db, owner, (low, high), *conditions)
    else:
        counts = {"open": about.open_count, "completed": about.completed_count}
        total = counts.get(filters.status, about.open_count + about.completed_count)
    page = _page(about, rows[:limit], total)
    if len(rows) > limit:
        page["next_cursor"] = rows[limit - 1].position
    return page


def after_write(db: Db, owner: str, changed: Sequence[Sequence[Any]]) -> TaskPage:
    """The changed tasks (each as its SHOWN columns), then the start of the whole list."""
    about = overview(db, owner)
    changed_ids = [row[0] for row in changed]
    start = {"owner": owner, "low": order.OPEN, "high": order.DELETED, "rows": PAGE_SIZE + 1}
    others = [row for row in db.execute(_PAGE, start).all() if row[0] not in changed_ids]
    filling = others[: PAGE_SIZE - len(changed)]
    page = _page(about, [*changed, *filling], about.open_count + about.completed_count)
    page["changed_ids"] = changed_ids
    if len(others) > len(filling):
        page["next_cursor"] = filling[-1].position if filling else order.OPEN
    return page


def stats(db: Db, owner: str) -> Stats:
    about = overview(db, owner)

    def due_count(due: DueFilter) -> int:
        return _count(db, owner, order.span("open", due, about.today))

    def completed_on(day: date) -> DayCount:
        span = (_since_midnight(day + timedelta(1), about.zone), _since_midnight(day, about.zone))
        return {"date": day.isoformat(), "completed_count": _count(db, owner, span)}

    return {
        "total": about.open_count + about.completed_count,
        "open_count": about.open_count,
        "completed_count": about.completed_count,
        "today_count": due_count("today"),
        "overdue_count": due_count("overdue"),
        "upcoming_count": due_count("upcoming"),
        "lists": sorted(named_lists(db, owner), key=lambda each: fold(each["name"])),
        "last_seven_days": [completed_on(about.today - timedelta(ago)) for ago in range(6, -1, -1)],
        "today": about.today.isoformat(),
        "time_zone": about.zone,
    }


def export(db: Db, owner: str) -> Export:
    rows = db.execute(_ROWS, {"owner": owner, "low": order.OPEN, "high": order.END}).all()
    return {
        "exported_at": clock.timestamp(),
        "time_zone": overview(db, owner).zone,
        "tasks": [_task(row) for row in rows if row.position < order.DELETED],
        "deleted_tasks": [_task(row) for row in rows if row.position > order.DELETED],
    }


def _conditions(db: Db, owner: str, filters: Filters) -> list[ColumnElement[bool]]:
    conditions = [tasks.c.search_text.contains(word, autoescape=True) for word in set(fold(filters.search).split())]
    if filters.list is not None:
        conditions.append(tasks.c.list == list_spelling(db, owner, filters.list))
    if filters.priority:
        conditions.append(tasks.c.priority == filters.priority)
    return conditions


def _count(db: Db, owner: str, span: order.Span, *conditions: ColumnElement[bool]) -> int:
    statement = _COUNT.where(*conditions) if conditions else _COUNT
    return db.execute(statement, {"owner": owner, "low": span[0], "high": span[1]}).scalar_one()


def _since_midnight(day: date, zone: str) -> str:
    return order.completed_since(datetime.combine(day, time(), ZoneInfo(zone)) - timedelta(milliseconds=1))


def _page(about: Overview, rows: Sequence[Sequence[Any]], total: int) -> TaskPage:
    return {
        "tasks": [_task(row) for row in rows],
        "total": total,
        "open_count": about.open_count,
        "completed_count": about.completed_count,
        "changed_ids": [],
        "deleted_ids": [],
        "today": about.today.isoformat(),
        "time_zone": about.zone,
        "time_zone_set": about.zone_set,
    }


def _task(row: Sequence[Any]) -> Task:
    id, title, notes, list_name, priority, due, created_at, completed_at, _ = row
    task: Task = {
        "id": id,
        "title": title,
        "completed": completed_at is not None,
        "notes": notes,
        "list": list_name,
        "priority": priority,
        "created_at": created_at,
    }
    if due:
        task["due"] = due
    if completed_at:
        task["completed_at"] = completed_at
    return task
