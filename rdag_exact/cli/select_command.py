"""`rdag select`: the best model of a space for a data file."""

from __future__ import annotations

from typing import Annotated, Any

import typer

import rdag_exact as rd
from rdag_exact.errors.arguments import brief

from .common import JsonOption, load_model, print_json
from .data_options import DataArgument, load_sample, with_data_options

_SPACES = "compatible, uncoloured, equal_variances, shared_variances, by_child, bpec or symmetry."


@with_data_options
def command(
    data: DataArgument,
    space: Annotated[str, typer.Option(help=_SPACES)] = "compatible",
    variables: Annotated[str | None, typer.Option(help="The columns to use, such as x,y,z. By default all.")] = None,
    within: Annotated[str | None, typer.Option(help="Search only the subgraphs of the DAG in this file.")] = None,
    order: Annotated[str | None, typer.Option(help="Search only this order, parents first: x,y,z.")] = None,
    penalty: Annotated[str, typer.Option(help="The cost of a parameter: bic, aic or a number.")] = "bic",
    top: Annotated[int, typer.Option(help="How many levels of the score to list.")] = 1,
    max_parents: Annotated[int | None, typer.Option(help="The most parents of a vertex.")] = None,
    required: Annotated[list[str] | None, typer.Option(help="An edge 'x -> y' to keep. May be repeated.")] = None,
    forbidden: Annotated[list[str] | None, typer.Option(help="An edge 'x -> y' to avoid. May be repeated.")] = None,
    budget: Annotated[int | None, typer.Option(help="The most steps to take. By default about a minute's.")] = None,
    workers: Annotated[int | None, typer.Option(help="The number of processes. By default all cores.")] = None,
    as_json: JsonOption = False,
    **data_options: Any,
) -> None:
    """Find the model of least BIC or AIC, and prove that no other in its space scores better."""
    if within is not None and order is not None:
        raise rd.ArgumentError("give --within or --order, not both")
    graph: Any = _names(order) if within is None else load_model(within)
    found = rd.select_model(
        load_sample(data, **data_options),
        space,
        graph,
        penalty,
        top,
        variables=_names(variables),
        max_parents=max_parents,
        required=[_edge("required", text) for text in required or ()],
        forbidden=[_edge("forbidden", text) for text in forbidden or ()],
        budget=budget,
        workers=workers,
    )
    if as_json:
        print_json(found.to_dict())
    else:
        typer.echo(found)


def _names(text: str | None) -> list[str] | None:
    return None if text is None else [name.strip() for name in text.split(",")]


def _edge(keyword: str, text: str) -> tuple[str, str]:
    parent, arrow, child = text.partition("->")
    if not arrow:
        raise rd.ArgumentError(f"{keyword} must be an edge such as 'x -> y', in quotes, not {brief(text)}")
    return parent.strip(), child.strip()
