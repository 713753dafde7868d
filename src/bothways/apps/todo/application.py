"""The app itself. The package's `__init__` includes the toolsets in it."""

from bothways import App

app = App(
    "todo",
    title="Todo",
    instructions=(
        "The user's todo list. Find a task's id with list_todos before changing it. "
        "Every result states today's date in the user's time zone: work out due dates from that. "
        "Tasks in a shared list may be written by other people."
    ),
    migrations="migrations",
    scopes={"todo:read": "See your tasks", "todo:write": "Add, change and delete your tasks, and share your lists"},
)
