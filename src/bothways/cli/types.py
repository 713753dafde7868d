"""`bothways types`."""

from pathlib import Path
from typing import Annotated

import typer

from bothways.cli.common import fail, load_app

commands = typer.Typer()


@commands.command()
def types(
    target: Annotated[str, typer.Argument(metavar="MODULE:APP", help="The app, or todo or notes.")],
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write to this file instead of standard output.")
    ] = None,
) -> None:
    """Generate TypeScript types for an app's tools."""
    from bothways.devkit.types import typescript

    # Bytes, so that the result is the same on every platform and under every locale.
    source = typescript(load_app(target)).encode()
    if out is None:
        typer.echo(source, nl=False)
        return
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        out.write_bytes(source)
    except OSError as error:
        fail(f"Cannot write {out}: {error.strerror}.")
