"""The `bothways` command. Argument parsing and printing only."""

import importlib
import importlib.util
import sys

import typer

from bothways import SetupError

cli = typer.Typer(
    help="Let people and AI agents use the same web app.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for name in ("serve", "accounts", "backup", "browser", "new", "dev", "check", "types"):
    if importlib.util.find_spec(f"bothways.cli.{name}"):
        cli.add_typer(importlib.import_module(f"bothways.cli.{name}").commands)


def main() -> None:
    try:
        cli(prog_name="bothways")
    except SetupError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(1)
