"""The ASGI entry point with Bothways in front of the site."""

from trips.asgi import application  # sets Django up, which has to come before any model is imported
from trips.tools import tools

app = tools.wrap(application)
