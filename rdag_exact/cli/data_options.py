"""The data argument and the reader's options, for each subcommand that takes a sample.

A subcommand lists none of the options itself::

    @with_data_options
    def command(model: ModelArgument, data: DataArgument, **data_options: Any) -> None:
        sample = load_sample(data, **data_options)
"""

from __future__ import annotations

import re
from collections.abc import Callable
from inspect import Parameter, signature
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypeVar

import typer

import rdag_exact as rd
from rdag_exact.errors.arguments import brief

if TYPE_CHECKING:
    from rdag_exact.data.sample import Sample

Command = TypeVar("Command", bound=Callable[..., None])

_FRETS = "example:frets"

DataArgument = Annotated[
    str, typer.Argument(help=f"A CSV, TSV, space-separated or xlsx file, one row an observation, or {_FRETS}.")
]


def load_sample(
    data: str,
    *,
    mean: Annotated[str, typer.Option(help="estimate, zero, or known means such as x=1.5,y=0.")] = "estimate",
    drop_incomplete: Annotated[
        bool, typer.Option("--drop-incomplete", help="Leave out rows that lack a value which the model uses.")
    ] = False,
    missing: Annotated[list[str] | None, typer.Option(help="A code for a missing value. May be repeated.")] = None,
    groups: Annotated[str | None, typer.Option(help="A column that labels groups, each with its own means.")] = None,
    literal: Annotated[
        bool, typer.Option("--literal", help="Fit even if columns are dependent up to the rounding of floats.")
    ] = False,
    covariance: Annotated[
        bool, typer.Option("--covariance", help="The file holds a covariance or correlation matrix.")
    ] = False,
    n: Annotated[int | None, typer.Option("--n", help="With --covariance: the number of observations.")] = None,
    divisor: Annotated[str | None, typer.Option(help="With --covariance: n or n-1.")] = None,
    separator: Annotated[str | None, typer.Option(help="What separates fields: a character, tab or space.")] = None,
    decimal: Annotated[str | None, typer.Option(help="The decimal mark: . or ,")] = None,
    header_row: Annotated[int | None, typer.Option(help="The row that names the columns, counted from 1.")] = None,
    names: Annotated[str | None, typer.Option(help="Column names for a file without a header: x,y,z.")] = None,
    skip_row: Annotated[list[int] | None, typer.Option(help="A row to leave out. May be repeated.")] = None,
    keep_totals: Annotated[
        bool, typer.Option("--keep-totals", help="Count rows that look like summaries as observations.")
    ] = False,
    sheet: Annotated[str | None, typer.Option(help="The sheet of a workbook, by name.")] = None,
    encoding: Annotated[str | None, typer.Option(help="The encoding of a text file, such as cp1252.")] = None,
) -> Sample:
    """Return the `Sample` that the data argument and the options describe."""
    if data == _FRETS:
        return rd.frets_heads(_mean(mean))
    shared: dict[str, Any] = {
        "mean": _mean(mean),
        "literal": literal,
        "separator": {"tab": "\t", "\\t": "\t", "space": " "}.get(separator or "", separator),
        "decimal": decimal,
        "names": None if names is None else [name.strip() for name in names.split(",")],
        "skip_rows": skip_row or (),
        "sheet": sheet,
        "encoding": encoding,
    }
    rows: dict[str, Any] = {"drop_incomplete": drop_incomplete, "header_row": header_row, "keep_totals": keep_totals}
    rows |= {"missing": missing or (), "groups": groups}
    if unused := [name for name, value in (rows if covariance else {"n": n, "divisor": divisor}).items() if value]:
        raise rd.ArgumentError(f"{unused[0]}= has no meaning {'with' if covariance else 'without'} --covariance")
    if covariance:
        stated: Any = int(divisor) if divisor and re.fullmatch("[0-9]{1,18}", divisor) else divisor
        return rd.read_covariance(data, n, divisor=stated, **shared)
    return rd.read_sample(data, **shared, **rows)


def with_data_options(command: Command) -> Command:
    """Show typer the options of `load_sample` in place of the command's ``**data_options``."""
    own = signature(command, eval_str=True)
    kept = [p for p in own.parameters.values() if p.kind is not Parameter.VAR_KEYWORD]
    # The return type is left unresolved: importing it would load numpy for every subcommand.
    options = signature(load_sample, eval_str=True, locals={"Sample": object}).parameters.values()
    added = [p for p in options if p.kind is Parameter.KEYWORD_ONLY]
    vars(command)["__signature__"] = own.replace(parameters=[*kept, *added])
    return command


def _mean(text: str) -> Literal["estimate", "zero"] | dict[str, str]:
    if text == "estimate":
        return "estimate"
    if text == "zero":
        return "zero"
    pairs = [item.rpartition("=") for item in text.split(",")]
    means = {name.strip(): value.strip() for name, _, value in pairs}
    if "" in means or len(means) < len(pairs):
        raise rd.ArgumentError(
            f"--mean must be estimate, zero, or one mean for each variable, such as x=1.5,y=0, not {brief(text)}"
        )
    return means
