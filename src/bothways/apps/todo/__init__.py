"""A todo list for a person and their agents."""

from bothways.apps.todo.tools import app

__all__ = ["app"]
