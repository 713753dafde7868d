"""Who is behind a page's request."""

from urllib.parse import unquote

from starlette.requests import HTTPConnection

from bothways.core.caller import ANONYMOUS, User
from bothways.core.errors import ToolError
from bothways.http.door import Door


async def visitor(door: Door, connection: HTTPConnection) -> User:
    return await door.gate.session(connection) or ANONYMOUS


async def same_origin_visitor(door: Door, connection: HTTPConnection) -> User:
    """The visitor, if the request comes from one of our own pages, and that page was loaded for them."""
    if door.origins.is_cross_site(connection):
        raise ToolError(
            "forbidden",
            "Only this site's own pages may make this request. Behind a proxy, set PUBLIC_BASE_URL.",
        )
    user = await visitor(door, connection)
    expected = connection.headers.get("bothways-user")
    if expected and unquote(expected) != user.id:
        raise ToolError("unauthenticated", "This page's user has signed out. Reload the page and sign in.")
    return user
