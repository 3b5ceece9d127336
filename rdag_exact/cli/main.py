"""The entry point of `rdag`."""

import io
import sys
from collections.abc import Callable

import typer

from rdag_exact.errors import RdagError

from . import census_command, mle_command, report_command, test_command, thresholds_command, verify_command

# The commands reach the library through `rd.`, which imports only what is used.
_COMMANDS: dict[str, Callable[..., None]] = {
    "report": report_command.command,
    "thresholds": thresholds_command.command,
    "verify": verify_command.command,
    "mle": mle_command.command,
    "test": test_command.command,
    "census": census_command.command,
}


def application() -> typer.Typer:
    """Return the command with its subcommands."""
    app = typer.Typer(
        help="Exact, proved answers about Gaussian graphical models with symmetries.",
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    for name, command in _COMMANDS.items():
        app.command(name)(command)
    return app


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
