"""The 20 tasks that every server returns from memory."""

from pydantic import BaseModel


class Task(BaseModel):
    id: str
    title: str
    completed: bool
    due: str


class Tasks(BaseModel):
    tasks: list[Task]


TASKS = Tasks(
    tasks=[
        Task(id=f"task-{n}", title=f"Water the plants on floor {n}", completed=n % 3 == 0, due="2027-01-15")
        for n in range(20)
    ]
)


async def list_tasks() -> Tasks:
    """List the tasks."""
    return TASKS
