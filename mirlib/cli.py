"""The `mirlib` command."""

import sys
from importlib import import_module
from io import TextIOWrapper
from typing import Annotated

import typer

from mirlib import __version__
from mirlib.commands.options import join_pairs
from mirlib.errors import InputError, RunError

# Each is the function of that name in mirlib/commands/NAME.py.
COMMANDS = ["run", "inspect", "annotate", "predict", "bridge", "cohorts", "notebooks"]

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for name in COMMANDS:
    app.command(name)(getattr(import_module(f"mirlib.commands.{name}"), name))


def _print_version(asked: bool) -> None:
    if asked:
        print(f"mirlib {__version__}")
        raise typer.Exit


@app.callback()
def about(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Find and check microRNA markers of cancer. For research only."""


def main(arguments: list[str] | None = None) -> None:
    """Run a command. Bad input ends with status 2, and any other failure with status 1."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, TextIOWrapper):  # Windows would give a file a code page without β
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")
    try:
        app(join_pairs(sys.argv[1:] if arguments is None else arguments), prog_name="mirlib")
    except (InputError, RunError, OSError) as error:
        print(f"mirlib: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
