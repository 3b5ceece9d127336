"""The entry point of `rdag`."""

import sys
from importlib import import_module
from importlib.util import find_spec

import typer

from rdag_exact.errors import RdagError

# Each is a module here with a function `command`. They reach the library through `rd.`, which imports lazily.
_COMMANDS = ("report", "thresholds", "verify", "mle", "test", "census")


def application() -> typer.Typer:
    """Return the command with its subcommands."""
    app = typer.Typer(
        help="Exact, proved answers about Gaussian graphical models with symmetries.",
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    for name in _COMMANDS:
        if find_spec(f"{__package__}.{name}_command"):
            app.command(name)(import_module(f"{__package__}.{name}_command").command)
    return app


def main(arguments: list[str] | None = None) -> None:
    """Run the command. Bad input ends it with a message and exit status 2."""
    try:
        application()(arguments, prog_name="rdag")
    except (RdagError, OSError) as error:
        typer.echo(f"rdag: {error}", err=True)
        sys.exit(2)
