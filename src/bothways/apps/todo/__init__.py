"""A todo list for people and their agents."""

from bothways.apps.todo.application import app
from bothways.apps.todo.toolsets import common, files, lists, tasks

for _module in common, tasks, files, lists:
    app.include(_module.toolset)

__all__ = ["app"]
