"""`bothways backup`."""

from pathlib import Path
from typing import Annotated

import typer

from bothways.cli.common import Database, load_app
from bothways.settings import Settings
from bothways.store.backup import back_up
from bothways.store.engines import database_url

commands = typer.Typer()


@commands.command()
def backup(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The new file to write.")],
    app: Annotated[str, typer.Option(help="The app's name, or MODULE:APP.")] = "todo",
    database: Database = None,
) -> None:
    """Copy an app's database to a file, also while it is being served."""
    name = load_app(app).name if ":" in app else app
    back_up(database_url(Settings.load(database_url=database), name), file)
    print(f"Wrote {file}")
