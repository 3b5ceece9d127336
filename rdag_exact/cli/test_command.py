"""`rdag test`: a likelihood ratio test of two nested models on a data file."""

from typing import Annotated, Any

import typer

import rdag_exact as rd

from .common import JsonOption, load_model, print_json
from .data_options import load_sample, with_data_options


@with_data_options
def command(
    null: Annotated[str, typer.Argument(help="The file of the smaller model.")],
    files: Annotated[
        list[str],
        typer.Argument(
            metavar="[ALTERNATIVE] DATA", help="The larger model, by default the saturated one, and the data."
        ),
    ],
    digits: Annotated[int, typer.Option(help="The number of correct digits in the p-value.")] = 15,
    bootstrap: Annotated[int | None, typer.Option(help="Add a parametric bootstrap with this many replicates.")] = None,
    seed: Annotated[int, typer.Option(help="The seed of the bootstrap.")] = 0,
    as_json: JsonOption = False,
    **data_options: Any,
) -> None:
    """Test a model against a larger one, with the exact p-value wherever the null law is proved."""
    *alternatives, data = files
    if len(alternatives) > 1:
        raise rd.ArgumentError(f"give one or two models and then the data, not {1 + len(files)} files")
    small, large = load_model(null), load_model(alternatives[0]) if alternatives else None
    test = rd.lrt(small, large, load_sample(data, **data_options), digits=digits)
    estimate = None if bootstrap is None else test.bootstrap(bootstrap, seed=seed)
    if as_json:
        print_json(test.to_dict() | {"bootstrap": None if estimate is None else estimate.to_dict()})
        return
    typer.echo(test)
    if test.p_value is not None:
        typer.echo(f"p-value: {test.p_value.str(digits)}")
    if estimate is not None:
        typer.echo(estimate)
