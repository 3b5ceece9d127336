"""`rdag census`."""

from __future__ import annotations

from contextlib import nullcontext
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

import rdag_exact as rd

from .common import JsonOption, load_model

_Format = StrEnum("_Format", "text csv json markdown latex")


def _count_option(what: str) -> Any:
    return typer.Option(metavar="N|A-B", help=f"Only models with this many {what}.")


def _property_option(name: str, what: str) -> Any:
    return typer.Option(f"--{name}/--not-{name}", help=f"Only models that {what}, or only the others.")


def command(
    vertices: Annotated[int | None, typer.Argument(help="The number of vertices. Optional with --graph.")] = None,
    by: Annotated[
        list[str] | None, typer.Option(help="The columns to count by, between commas. Default: thresholds.")
    ] = None,
    examples: Annotated[bool, typer.Option(help="Give a model with the fewest edges for each row.")] = True,
    output_format: Annotated[_Format, typer.Option("--format", help="How to print the table.")] = _Format.text,
    as_json: JsonOption = False,
    caption: Annotated[str | None, typer.Option(help="The caption of a LaTeX table.")] = None,
    label: Annotated[str | None, typer.Option(help="The label of a LaTeX table.")] = None,
    directed: Annotated[bool | None, typer.Option("--directed/--undirected", help="RDAG or RCON models.")] = None,
    labelled: Annotated[bool, typer.Option("--labelled", help="Count every labelling of the vertices.")] = False,
    space: Annotated[str | None, typer.Option(help="Only a space of `rdag select`, such as uncoloured.")] = None,
    uncoloured_edges: Annotated[
        bool, typer.Option("--uncoloured-edges", help="Only edges of their own colour.")
    ] = False,
    dag: Annotated[str | None, typer.Option("--graph", "--dag", help="Only colourings of this model's graph.")] = None,
    edges: Annotated[str | None, _count_option("edges")] = None,
    vertex_colours: Annotated[str | None, _count_option("vertex colours")] = None,
    edge_colours: Annotated[str | None, _count_option("edge colours")] = None,
    connected: Annotated[bool | None, _property_option("connected", "are connected")] = None,
    transitive: Annotated[bool | None, _property_option("transitive", "are transitive")] = None,
    equals_rcon: Annotated[bool | None, _property_option("equals-rcon", "equal their RCON model")] = None,
    is_group: Annotated[bool | None, _property_option("group", "give a group")] = None,
    edges_inside_colours: Annotated[
        bool | None, typer.Option(help="Only models with an edge inside a vertex colour, or only the others.")
    ] = None,
    patterns: Annotated[bool, typer.Option("--patterns", help="Only one colour of children under parents.")] = False,
    include_incompatible: Annotated[
        bool, typer.Option("--include-incompatible", help="Also colourings that are not compatible.")
    ] = False,
    workers: Annotated[int | None, typer.Option(help="The most processes to use. Default: all, if it pays.")] = None,
    scheduler: Annotated[str | None, typer.Option(help="The address of a Dask scheduler to run on.")] = None,
    checkpoint: Annotated[Path | None, typer.Option(help="Keep finished shards in this folder, and resume.")] = None,
    insist: Annotated[bool, typer.Option("--insist", help="Run a job that is past the limits of size.")] = False,
    progress: Annotated[bool, typer.Option(help="Show a progress bar on a long run.")] = True,
) -> None:
    """Prove the thresholds of every model on a number of vertices, and count the models."""
    from rdag_exact.search.enumeration.restrictions import NUMBERS, PROPERTIES, SWITCHES, Restrictions
    from rdag_exact.search.tables.census_cells import COLUMNS, UNDIRECTED_COLUMNS
    from rdag_exact.search.tables.census_results import checked_columns
    from rdag_exact.search.tables.own_columns import ON_REQUEST

    given = locals()
    keywords = {name: given[name] for name in (*PROPERTIES, *SWITCHES, "space")}
    keywords |= {name: _numbers(name, given[name]) for name in NUMBERS}
    keywords["graph"] = None if dag is None else load_model(dag)
    # A misspelt column or option must not cost a whole run.
    known = (*(COLUMNS if Restrictions.read(keywords).directed else UNDIRECTED_COLUMNS), *ON_REQUEST)
    columns = checked_columns(tuple(name.strip() for names in by or () for name in names.split(",")), known)
    chosen = "json" if as_json else output_format
    options = {name: given[name] for name in ("caption", "label") if given[name] is not None}
    if options and chosen != "latex":
        raise rd.ArgumentError("--caption and --label need --format latex")
    keywords |= {name: given[name] for name in ("checkpoint", "insist", "progress")}
    keywords["columns"] = [name for name in columns if name in ON_REQUEST]
    with nullcontext() if scheduler is None else _dask_client(scheduler) as executor:
        result = rd.census(vertices, workers, executor, **keywords)
    table = result.table(*columns, examples=examples)
    typer.echo((repr(table) if chosen == "text" else getattr(table, f"to_{chosen}")(**options)).rstrip("\n"))


def _numbers(name: str, text: str | None) -> range | None:
    if text is None:
        return None
    try:
        ends = [int(end) for end in text.split("-", 1)]
    except ValueError:
        raise rd.ArgumentError(f"{name}= takes a number or a range such as 2-5, not {text!r}") from None
    return range(ends[0], ends[-1] + 1)


def _dask_client(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise rd.MissingExtraError("--scheduler needs Dask: install rdag_exact with the extra [cluster]") from None
    try:
        return Client(address, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise rd.ArgumentError(f"cannot reach a Dask scheduler at {address}: {error}") from None
