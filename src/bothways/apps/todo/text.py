"""Results as text, for a model that is not shown their data."""

from datetime import date
from json.encoder import encode_basestring as quote  # a quoted title cannot pass for a line of ours

from bothways.apps.todo.schemas import UNDO_DAYS, Stats, Task, TaskPage

_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_NOTES_PER_PAGE = 10_000  # characters, shared among the tasks: hosts cut long results off


def listing(page: TaskPage) -> str:
    shown = page["tasks"]
    heading = f"Showing {len(shown)} of {_tasks(page['total'])}:" if shown else "No tasks to show."
    lines = [heading, *_lines(shown, page["today"])]
    if "next_cursor" in page:
        lines.append(f'For more, call list_todos with the same filters and cursor "{page["next_cursor"]}".')
    return "\n".join([*lines, _footer(page)])


def change(verb: str, page: TaskPage) -> str:
    changed = page["tasks"][: len(page["changed_ids"])]
    return "\n".join([f"{verb} {_tasks(len(changed))}:", *_lines(changed, page["today"]), _footer(page)])


def deletion(title: str, page: TaskPage) -> str:
    return (
        f"Deleted {quote(title)} (id {page['deleted_ids'][0]}). "
        f"restore_todo can bring it back for {UNDO_DAYS} days.\n{_footer(page)}"
    )


def zone_change(page: TaskPage) -> str:
    return f"The time zone is now {page['time_zone']}.\n{_footer(page)}"


def summary(stats: Stats) -> str:
    this_week = sum(day["completed_count"] for day in stats["last_seven_days"])
    return "\n".join(
        [
            _footer(stats),
            f"Due today or earlier: {stats['today_count']} ({stats['overdue_count']} overdue). "
            f"Due later: {stats['upcoming_count']}. Completed in the last seven days: {this_week}.",
            *(
                f"- {quote(each['name'])}: {each['open_count']} open, {each['completed_count']} completed"
                for each in stats["lists"]
            ),
        ]
    )


def _lines(tasks: list[Task], today: str) -> list[str]:
    return [_line(task, today, _NOTES_PER_PAGE // len(tasks)) for task in tasks]


def _line(task: Task, today: str, room_for_notes: int) -> str:
    line = f"- [{'x' if task['completed'] else ' '}] {quote(task['title'])} (id {task['id']}"
    if due := task.get("due"):
        line += f", due {due}, overdue" if due < today and not task["completed"] else f", due {due}"
    if task["priority"] != "normal":
        line += f", {task['priority']} priority"
    if task["list"]:
        line += f", list {quote(task['list'])}"
    if notes := task["notes"]:
        line += f", notes {quote(notes[:room_for_notes])}{' cut short' if len(notes) > room_for_notes else ''}"
    return line + ")"


def _footer(result: TaskPage | Stats) -> str:
    weekday = _WEEKDAYS[date.fromisoformat(result["today"]).weekday()]
    return (
        f"In all: {result['open_count']} open, {result['completed_count']} completed. "
        f"Today is {weekday} {result['today']} in {result['time_zone']}."
    )


def _tasks(count: int) -> str:
    return "1 task" if count == 1 else f"{count} tasks"
