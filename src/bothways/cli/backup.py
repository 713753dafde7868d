"""`bothways backup`."""

from pathlib import Path
from typing import Annotated

import typer

from bothways.cli.common import Database, app_name, load_settings

commands = typer.Typer()


@commands.command()
def backup(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The new file to write.")],
    app: Annotated[str, typer.Option(help="The app's name, or MODULE:APP.")] = "todo",
    database: Database = None,
) -> None:
    """Copy an app's database to a file, also while it is being served."""
    from bothways.store.backup import back_up
    from bothways.store.urls import database_url

    back_up(database_url(load_settings(database_url=database), app_name(app)), file)
    print(f"Wrote {file}")
