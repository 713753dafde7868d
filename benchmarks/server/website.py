"""The FastAPI site whose route becomes a tool, on Bothways and on FastMCP."""

from fastapi import FastAPI

from benchmarks.server.tasks import TASKS, Tasks

site = FastAPI()


@site.get("/projects/{project}/tasks", operation_id="list_tasks")
async def list_tasks(project: int, limit: int = 100) -> Tasks:
    """List a project's tasks."""
    return Tasks(tasks=TASKS.tasks[:limit])
