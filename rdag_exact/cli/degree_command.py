"""`rdag degree`: the ML degree of a model."""

from typing import Annotated

import typer

import rdag_exact as rd

from .common import JsonOption, ModelArgument, load_model, print_json


def command(
    model: ModelArgument,
    seed: Annotated[int, typer.Option(help="For the random data and primes.")] = 0,
    as_json: JsonOption = False,
) -> None:
    """Count the complex solutions of the score equations for generic data."""
    degree = rd.ml_degree(load_model(model), seed=seed)
    if as_json:
        print_json(degree.to_dict())
    else:
        typer.echo(degree)
