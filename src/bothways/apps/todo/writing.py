"""Change one owner's tasks, keeping positions, search text and counters true.

Bothways runs one user's writes one at a time, so reading a row and then writing it is safe.
"""

import secrets
from collections import Counter
from collections.abc import Sequence
from datetime import timedelta
from operator import itemgetter
from typing import Any

from sqlalchemy import bindparam, delete, insert, select, update

from bothways import Db, ToolError
from bothways.apps.todo import clock, order, reading
from bothways.apps.todo.schemas import MAX_LISTS, UNDO_DAYS, NewTask, TaskPage
from bothways.apps.todo.tables import lists, owners, tasks

Row = dict[str, Any]

# An UPDATE reserves its columns' names for its values, hence "who" and "which".
_WHO, _WHICH = bindparam("who", type_=tasks.c.owner.type), bindparam("which", type_=tasks.c.id.type)
_LOAD = select(tasks).where(tasks.c.owner == _WHO, tasks.c.id == _WHICH)
_INSERT = insert(tasks)
_UPDATE = update(tasks).where(tasks.c.owner == _WHO, tasks.c.id == _WHICH)
_TAKE_NUMBERS = (
    update(owners)
    .where(owners.c.owner == _WHO)
    .values(tasks_added=owners.c.tasks_added + bindparam("added"))
    .returning(owners.c.tasks_added, owners.c.time_zone)
)
_RECOUNT = (
    update(lists)
    .where(lists.c.owner == _WHO, lists.c.name == _WHICH)
    .values(open=lists.c.open + bindparam("opened"), completed=lists.c.completed + bindparam("closed"))
)
_DROP_EMPTY_LISTS = delete(lists).where(lists.c.owner == _WHO, lists.c.open + lists.c.completed == 0)
_shown = itemgetter(*reading.SHOWN)


def add(db: Db, owner: str, new_tasks: Sequence[NewTask]) -> TaskPage:
    last_number, zone = _take_numbers(db, owner, len(new_tasks))
    spellings: dict[str, str] = {}
    for task in new_tasks:
        if (key := reading.fold(task.list)) not in spellings:
            spellings[key] = reading.list_spelling(db, owner, task.list)
    rows = [
        _derive(
            {
                "owner": owner,
                "id": secrets.token_hex(6),
                "number": last_number - index,  # the highest sorts first, so a batch keeps its order
                "title": task.title,
                "notes": task.notes,
                "list": spellings[reading.fold(task.list)],
                "priority": task.priority,
                "due": clock.due_date(task.due, zone),
                "created_at": clock.timestamp(),
                "completed_at": None,
                "deleted_at": None,
            }
        )
        for index, task in enumerate(new_tasks)
    ]
    db.execute(_INSERT, rows)
    _recount(db, owner, before=[], after=rows)
    return reading.after_write(db, owner, [_shown(row) for row in rows])


def edit(db: Db, owner: str, id: str, changes: Row) -> TaskPage:
    row = _load(db, owner, id)
    if "due" in changes:
        changes = changes | {"due": clock.due_date(changes["due"], reading.overview(db, owner).zone)}
    if "list" in changes:
        changes = changes | {"list": reading.list_spelling(db, owner, changes["list"])}
    return _save(db, owner, [row], [row | changes])


def complete(db: Db, owner: str, ids: Sequence[str]) -> TaskPage:
    rows = [_load(db, owner, id) for id in dict.fromkeys(ids)]
    now = clock.timestamp()
    return _save(db, owner, rows, [row | {"completed_at": row["completed_at"] or now} for row in rows])


def remove(db: Db, owner: str, id: str) -> tuple[str, TaskPage]:
    """Delete a task, and erase those deleted too long ago to restore. Also returns the task's title."""
    row = _load(db, owner, id)
    expired = order.deleted_before(clock.now() - timedelta(UNDO_DAYS))
    db.execute(delete(tasks).where(tasks.c.owner == owner, tasks.c.position.between(order.DELETED, expired)))
    page = _save(db, owner, [row], [row | {"deleted_at": clock.timestamp()}])
    page["deleted_ids"] = [id]
    return row["title"], page


def restore(db: Db, owner: str, id: str) -> TaskPage:
    row = _load(db, owner, id, even_deleted=True)
    # Its list may have been emptied since, and started again in another letter case.
    list_name = reading.list_spelling(db, owner, row["list"])
    return _save(db, owner, [row], [row | {"deleted_at": None, "list": list_name}])


def set_time_zone(db: Db, owner: str, zone: str) -> TaskPage:
    if not db.execute(update(owners).where(owners.c.owner == owner).values(time_zone=zone)).rowcount:
        db.execute(insert(owners).values(owner=owner, time_zone=zone, tasks_added=0))
    return reading.after_write(db, owner, [])


def _take_numbers(db: Db, owner: str, count: int) -> tuple[int, str]:
    """Number `count` more tasks. Returns the last number and the owner's time zone."""
    taken = db.execute(_TAKE_NUMBERS, {"who": owner, "added": count}).one_or_none()
    if taken is None:
        db.execute(insert(owners).values(owner=owner, tasks_added=count))
        return count, clock.server_zone()
    return taken.tasks_added, taken.time_zone or clock.server_zone()


def _load(db: Db, owner: str, id: str, *, even_deleted: bool = False) -> Row:
    row = db.execute(_LOAD, {"who": owner, "which": id}).mappings().one_or_none()
    if row is None:
        raise ToolError("not_found", f"No task has the id {id!r}. Call list_todos for the current ids.")
    if row["deleted_at"] and not even_deleted:
        raise ToolError("not_found", f"The task {id!r} was deleted. restore_todo brings it back.")
    return dict(row)


def _derive(row: Row) -> Row:
    position = order.position(
        number=row["number"],
        priority=row["priority"],
        due=row["due"],
        completed_at=row["completed_at"],
        deleted_at=row["deleted_at"],
    )
    return row | {"position": position, "search_text": reading.fold(f"{row['title']}\n{row['notes']}")}


def _save(db: Db, owner: str, before: list[Row], after: list[Row]) -> TaskPage:
    after = [_derive(row) for row in after]
    db.execute(_UPDATE, [row | {"who": owner, "which": row["id"]} for row in after])
    _recount(db, owner, before, after)
    return reading.after_write(db, owner, [_shown(row) for row in after if not row["deleted_at"]])


def _recount(db: Db, owner: str, before: list[Row], after: list[Row]) -> None:
    change = _tally(after)
    change.subtract(_tally(before))
    started_a_list = False
    for name in {name for (name, _), difference in change.items() if difference}:
        opened, closed = change[name, False], change[name, True]
        if not db.execute(_RECOUNT, {"who": owner, "which": name, "opened": opened, "closed": closed}).rowcount:
            db.execute(insert(lists).values(owner=owner, name=name, open=opened, completed=closed))
            started_a_list = True
    if before:
        db.execute(_DROP_EMPTY_LISTS, {"who": owner})
    if started_a_list and len(reading.named_lists(db, owner)) > MAX_LISTS:
        raise ToolError("conflict", f"There can be at most {MAX_LISTS} lists. Use one that exists, or empty one.")


def _tally(rows: list[Row]) -> Counter[tuple[str, bool]]:
    return Counter((row["list"], row["completed_at"] is not None) for row in rows if not row["deleted_at"])
