"""`bothways migration`."""

from pathlib import Path
from typing import Annotated

import typer

from bothways.cli.common import fail, load_app, load_object, require_extra

commands = typer.Typer()


@commands.command()
def migration(
    target: Annotated[str, typer.Argument(metavar="MODULE:APP", help="The app.")],
    message: Annotated[str, typer.Argument(help="What changed, for the file's name.")] = "Change the tables",
    tables: Annotated[
        str | None,
        typer.Option(metavar="MODULE:NAME", help="A MetaData or ORM base. By default, the project's only one."),
    ] = None,
    drop: Annotated[bool, typer.Option("--drop", help="Allow it to delete tables and columns.")] = False,
    scratch: Annotated[
        str | None,
        typer.Option(metavar="URL", help="An empty PostgreSQL database to compare in, for tables that need one."),
    ] = None,
    check: Annotated[bool, typer.Option("--check", help="Write nothing, and exit 1 if one is needed.")] = False,
) -> None:
    """Write a migration from the app's changed tables. The app's database is not opened."""
    import sqlalchemy as sa

    from bothways.devkit.migration import find_metadata, metadata_of, next_migration
    from bothways.settings import Settings
    from bothways.store.urls import database_url

    app = load_app(target)
    if (folder := app._definition.migrations) is None:
        fail('The app has no migrations folder. Create one, and pass App(..., migrations="migrations").')
    metadata = metadata_of(load_object(tables)) if tables else find_metadata(Path.cwd())
    if metadata is None:
        fail(f"{tables} is no MetaData, Table or ORM class.")
    url = sa.URL.create("sqlite")
    if scratch:
        # SQLite would commit each change of a table, and the file may be one that matters.
        if not scratch.startswith("postgres"):
            fail("--scratch takes a postgresql:// URL. Without it, SQLite in memory is used.")
        require_extra("postgres")
        url = database_url(Settings.isolated(database_url=scratch), app.name)
    found = next_migration(folder, metadata, message, url, drop=drop)
    if found is None:
        typer.echo("The migrations already give these tables.")
        return
    if check:
        fail(f"The tables have changed. Run: bothways migration {target}")
    try:
        with found.path.open("x", encoding="utf-8", newline="\n") as file:
            file.write(found.source)
    except OSError as error:
        fail(f"Cannot write {found.path}: {error.strerror}.")
    typer.echo(f"Wrote {found.path}. Read it: it runs when the app next starts.")
