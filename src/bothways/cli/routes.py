"""`bothways routes`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bothways.cli.common import fail, load_object

if TYPE_CHECKING:
    from bothways.openapi.listing import RouteRow

commands = typer.Typer()


@commands.command()
def routes(
    target: Annotated[
        str,
        typer.Argument(
            metavar="TARGET",
            help="MODULE:APP of a FastAPI, Django or Bothways app, or an OpenAPI document's file or URL.",
        ),
    ],
) -> None:
    """List a site's routes, each with the tool that it would become, or why it cannot be one."""
    rows = _rows(target)
    width = min(60, max((len(row.route) for row in rows), default=0))
    for row in rows:
        line = f"{row.route:<{width}}  {row.verdict}"
        # The document is someone else's text, and must not steer the terminal.
        typer.echo("".join(each if each.isprintable() else "?" for each in line))
    tools = sum(row.is_tool for row in rows)
    typer.echo(f"\nRoutes: {len(rows)}. Tools: {tools}. An argument marked ? is optional.")


def _rows(target: str) -> list["RouteRow"]:
    from bothways import App
    from bothways.openapi.document import Document, load_document
    from bothways.openapi.listing import included_routes, possible_routes

    if ":" not in target or "://" in target or Path(target).is_file():
        return possible_routes(load_document(None, target))
    site = load_object(target)
    if isinstance(site, App):
        return included_routes(site.tools.values()) or fail(f"{target} includes no route_tools. Name the site itself.")
    if hasattr(site, "openapi") or not _django_is_set_up():
        if not hasattr(site, "openapi"):
            fail(f"{target} has no .openapi(). Name its OpenAPI document's file or URL instead.")
        return possible_routes(load_document(site, None))
    from bothways.django.document import site_document

    return possible_routes(Document(site_document()))


def _django_is_set_up() -> bool:
    return "django.apps" in sys.modules and bool(sys.modules["django.apps"].apps.ready)
