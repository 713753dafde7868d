from typing import Annotated

from django.core.asgi import get_asgi_application
from django.core.exceptions import PermissionDenied, ValidationError

from bothways import App, Depends
from bothways.django import DjangoLogin, current_user, route_tools

tools = App("links", sign_in=DjangoLogin())
tools.include(route_tools(include=["* /api/groups/*", "greet"]))
site = get_asgi_application()
app = tools.wrap(site)


@tools.tool
def join_then_fail(user: Annotated[object, Depends(current_user)], how: str) -> None:
    """Write, and then fail as a view might."""
    user.groups.create(name="never saved")
    if how == "missing":
        user.groups.get(name="missing")
    raise PermissionDenied("Staff only.") if how == "denied" else ValidationError({"name": "Too short."})
