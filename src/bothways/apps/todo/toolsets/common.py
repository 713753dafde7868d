"""The views and scopes that the other toolsets share."""

from pathlib import Path

from bothways import Toolset

READ = ["todo:read"]
WRITE = ["todo:read", "todo:write"]  # both, since a write's result shows other tasks too

_STATIC = Path(__file__).parents[1] / "static"

toolset = Toolset()
todo_view = toolset.view("todo", _STATIC / "todo.html", widget_file=_STATIC / "todo-widget.html")
stats_view = toolset.view("todo-stats", _STATIC / "stats.html")
toolset.view("todo-join", _STATIC / "join.html", path="/join")
