"""The entry point of `rdag`."""

import io
import sys
from collections.abc import Callable
from typing import Annotated

import typer

from rdag_exact import __version__
from rdag_exact.errors import RdagError

from . import (
    census_command,
    degree_command,
    equivalent_command,
    independent_command,
    mle_command,
    report_command,
    select_command,
    table_commands,
    test_command,
    thresholds_command,
    verify_command,
)
from .flags import with_flags

# The commands reach the library through `rd.`, which imports only what is used.
_COMMANDS: dict[str, Callable[..., None]] = {
    "report": report_command.command,
    "thresholds": thresholds_command.command,
    "verify": verify_command.command,
    "mle": mle_command.command,
    "degree": degree_command.command,
    "table": table_commands.table,
    "compare": table_commands.compare,
    "test": test_command.command,
    "equivalent": equivalent_command.command,
    "independent": independent_command.command,
    "select": select_command.command,
    "census": census_command.command,
}


def application() -> typer.Typer:
    """Return the command with its subcommands."""
    app = typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        callback=_options,
    )
    for name, command in _COMMANDS.items():
        app.command(name)(with_flags(command))
    return app


def _print_version(asked: bool) -> None:
    if asked:
        typer.echo(f"rdag_exact {__version__}")
        raise typer.Exit


def _options(version: Annotated[bool, typer.Option("--version", callback=_print_version)] = False) -> None:
    """Exact, proved answers about Gaussian graphical models with symmetries."""


def main(arguments: list[str] | None = None) -> None:
    """Run the command. Bad input ends it with a message and exit status 2."""
    # Reports hold Greek letters, which the default encoding of redirected output on Windows lacks.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        application()(arguments, prog_name="rdag")
    except (RdagError, OSError) as error:
        typer.echo(f"rdag: {error}", err=True)
        sys.exit(2)
