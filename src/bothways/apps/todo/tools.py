"""The todo app's tools, views and export route."""

from typing import Annotated

from pydantic import Field
from starlette.responses import JSONResponse, Response

from bothways import App, Caller, Db, Reply, ToolError
from bothways.apps.todo import clock, reading, text, writing
from bothways.apps.todo.schemas import (
    PAGE_SIZE,
    Cursor,
    Due,
    DueFilter,
    ListName,
    NewTask,
    Notes,
    Priority,
    Stats,
    Status,
    TaskId,
    TaskPage,
    Title,
)

app = App(
    "todo",
    title="Todo",
    instructions=(
        "The user's todo list. Find a task's id with list_todos before changing it. "
        "Every result states today's date in the user's time zone: work out due dates from that."
    ),
    migrations="migrations",
    scopes={"todo:read": "See your tasks", "todo:write": "Add, change and delete your tasks"},
)
todo_view = app.view("todo", "static/todo.html", widget_file="static/todo-widget.html")
stats_view = app.view("todo-stats", "static/stats.html")

READ = ["todo:read"]
WRITE = ["todo:read", "todo:write"]  # both, since a write's result shows other tasks too


@app.tool(
    title="List tasks", read_only=True, scopes=READ, view=todo_view, invoking="Finding tasks…", invoked="Found tasks"
)
def list_todos(
    caller: Caller,
    db: Db,
    search: Annotated[str, Field(max_length=200)] = "",
    status: Status = "all",
    due: DueFilter = "any",
    list: ListName | None = None,
    priority: Priority | None = None,
    cursor: Cursor = "",
    limit: Annotated[int, Field(ge=1, le=PAGE_SIZE)] = PAGE_SIZE,
) -> Reply[TaskPage]:
    """List or search the user's tasks: open ones by due date and priority, then completed ones, latest first.

    Args:
        search: Words that must all appear in the title or notes, in any letter case.
        status: Whether to show open tasks, completed ones or both.
        due: Narrows to open tasks. "today" includes overdue ones; "upcoming" is tomorrow onwards.
        priority: Only tasks of this priority.
        limit: The most tasks to return.
    """
    if status == "completed" and due != "any":
        raise ToolError('due selects among open tasks. Leave it out when status is "completed".')
    page = reading.find(db, caller.id, reading.Filters(status, due, list, priority, search), cursor, limit)
    return Reply(page, text=text.listing(page))


@app.tool(
    title="Show task statistics",
    read_only=True,
    scopes=READ,
    view=stats_view,
    invoking="Counting tasks…",
    invoked="Counted tasks",
)
def get_todo_stats(caller: Caller, db: Db) -> Reply[Stats]:
    """Count the user's open, due, overdue and recently completed tasks, and name their lists."""
    stats = reading.stats(db, caller.id)
    return Reply(stats, text=text.summary(stats))


@app.tool(title="Add a task", scopes=WRITE, view=todo_view, invoking="Adding the task…", invoked="Added the task")
def add_todo(
    caller: Caller,
    db: Db,
    title: Title,
    notes: Notes = "",
    list: ListName = "",
    priority: Priority = "normal",
    due: Due = "",
) -> Reply[TaskPage]:
    """Add one task. Naming a list that does not exist starts it. For several tasks, use add_todos."""
    task = NewTask(title=title, notes=notes, list=list, priority=priority, due=due)
    return _changed("Added", writing.add(db, caller.id, [task]))


@app.tool(
    title="Add several tasks", scopes=WRITE, view=todo_view, invoking="Adding the tasks…", invoked="Added the tasks"
)
def add_todos(
    caller: Caller, db: Db, tasks: Annotated[list[NewTask], Field(min_length=1, max_length=PAGE_SIZE)]
) -> Reply[TaskPage]:
    """Add up to 50 tasks at once. If one is refused, none is added.

    Args:
        tasks: The new tasks. Each needs a title.
    """
    return _changed("Added", writing.add(db, caller.id, tasks))


@app.tool(
    title="Complete a task",
    scopes=WRITE,
    view=todo_view,
    idempotent=True,
    invoking="Completing the task…",
    invoked="Completed the task",
)
def complete_todo(caller: Caller, db: Db, id: TaskId) -> Reply[TaskPage]:
    """Mark a task as completed. Doing so twice is harmless, and reopen_todo undoes it."""
    return _changed("Completed", writing.complete(db, caller.id, [id]))


@app.tool(
    title="Complete several tasks",
    scopes=WRITE,
    view=todo_view,
    idempotent=True,
    invoking="Completing the tasks…",
    invoked="Completed the tasks",
)
def complete_todos(
    caller: Caller, db: Db, ids: Annotated[list[TaskId], Field(min_length=1, max_length=PAGE_SIZE)]
) -> Reply[TaskPage]:
    """Mark up to 50 tasks as completed. If one id is unknown, none is changed.

    Args:
        ids: The tasks' ids.
    """
    return _changed("Completed", writing.complete(db, caller.id, ids))


@app.tool(
    title="Reopen a task",
    scopes=WRITE,
    view=todo_view,
    idempotent=True,
    invoking="Reopening the task…",
    invoked="Reopened the task",
)
def reopen_todo(caller: Caller, db: Db, id: TaskId) -> Reply[TaskPage]:
    """Mark a completed task as open again."""
    return _changed("Reopened", writing.edit(db, caller.id, id, {"completed_at": None}))


@app.tool(
    title="Edit a task",
    scopes=WRITE,
    view=todo_view,
    idempotent=True,
    invoking="Saving the task…",
    invoked="Saved the task",
)
def update_todo(
    caller: Caller,
    db: Db,
    id: TaskId,
    title: Title | None = None,
    notes: Notes | None = None,
    list: ListName | None = None,
    priority: Priority | None = None,
    due: Due | None = None,
) -> Reply[TaskPage]:
    """Edit a task. Fields left out stay as they are; "" clears the notes, the list or the due date."""
    given = {"title": title, "notes": notes, "list": list, "priority": priority, "due": due}
    changes = {name: value for name, value in given.items() if value is not None}
    if not changes:
        raise ToolError(f"Give at least one of: {', '.join(given)}.")
    return _changed("Updated", writing.edit(db, caller.id, id, changes))


@app.tool(
    title="Delete a task",
    scopes=WRITE,
    view=todo_view,
    destructive=True,
    consequential=True,
    idempotent=True,
    invoking="Deleting the task…",
    invoked="Deleted the task",
)
def delete_todo(caller: Caller, db: Db, id: TaskId) -> Reply[TaskPage]:
    """Delete a task. restore_todo undoes this for 30 days. For a finished task, use complete_todo."""
    title, page = writing.remove(db, caller.id, id)
    return Reply(page, text=text.deletion(title, page))


@app.tool(
    title="Restore a task",
    scopes=WRITE,
    view=todo_view,
    idempotent=True,
    invoking="Restoring the task…",
    invoked="Restored the task",
)
def restore_todo(caller: Caller, db: Db, id: TaskId) -> Reply[TaskPage]:
    """Undo delete_todo: bring a deleted task back as it was, with the same id."""
    return _changed("Restored", writing.restore(db, caller.id, id))


@app.tool(
    title="Set the time zone",
    scopes=WRITE,
    view=todo_view,
    idempotent=True,
    invoking="Setting the zone…",
    invoked="Set the zone",
)
def set_time_zone(caller: Caller, db: Db, time_zone: Annotated[str, Field(max_length=64)]) -> Reply[TaskPage]:
    """Set the user's time zone, which decides when today ends. Due dates stay as they are.

    Args:
        time_zone: An IANA name, such as "Europe/Paris".
    """
    if time_zone not in clock.zone_names():
        raise ToolError(f'time_zone: {time_zone!r} is unknown. Give an IANA name, such as "Europe/Paris".')
    page = writing.set_time_zone(db, caller.id, time_zone)
    return Reply(page, text=text.zone_change(page))


@app.route("/export", scopes=["todo:read"])
def export(caller: Caller, db: Db) -> Response:
    headers = {"Content-Disposition": 'attachment; filename="todo.json"', "Cache-Control": "no-store"}
    return JSONResponse(reading.export(db, caller.id), headers=headers)


def _changed(verb: str, page: TaskPage) -> Reply[TaskPage]:
    return Reply(page, text=text.change(verb, page))
