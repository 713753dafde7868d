"""The in-memory tool on Bothways."""

from benchmarks.server.tasks import list_tasks
from bothways import App

app = App("tasks")
app.tool(read_only=True)(list_tasks)
