"""The FastAPI site's route as a tool on Bothways."""

from benchmarks.server.website import site
from bothways import App
from bothways.openapi import route_tools

tools = App("tasks")
tools.include(route_tools(site, include=["list_tasks"]))
app = tools.wrap(site)
