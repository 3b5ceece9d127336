"""`rdag test`: a likelihood ratio test of two nested models on a data file."""

from __future__ import annotations

from typing import Annotated, Any

import typer

import rdag_exact as rd

from .common import JsonOption, load_model, print_json
from .data_options import DataArgument, load_sample, with_data_options


@with_data_options
def command(
    null: Annotated[str, typer.Argument(help="The file of the smaller model.")],
    alternative: Annotated[str, typer.Argument(help="The file of the larger model.")],
    data: DataArgument,
    digits: Annotated[int, typer.Option(help="The number of correct digits in the p-value.")] = 15,
    bootstrap: Annotated[int | None, typer.Option(help="Add a parametric bootstrap with this many replicates.")] = None,
    seed: Annotated[int, typer.Option(help="The seed of the bootstrap.")] = 0,
    as_json: JsonOption = False,
    **data_options: Any,
) -> None:
    """Test a model against a larger one, with the exact p-value wherever the null law is proved."""
    test = rd.lrt(load_model(null), load_model(alternative), load_sample(data, **data_options), digits=digits)
    estimate = None if bootstrap is None else test.bootstrap(bootstrap, seed=seed)
    if as_json:
        print_json(_record(test, estimate))
        return
    typer.echo(test)
    if test.p_value is not None:
        typer.echo(f"p-value: {test.p_value.str(digits)}")
    if estimate is not None:
        typer.echo(estimate)


def _record(test: rd.LikelihoodRatioTest, estimate: rd.Bootstrap | None) -> dict[str, Any]:
    """Decimals are text, as they may lie outside a float's range."""
    from rdag_exact.algebra.number_records import NumberWriter

    p, approximations = test.p_value, test.approximations._asdict() if test.approximations else {}
    approximations["chi_squared"] = test.chi_squared_p_value
    counted = ("p_value", "standard_error", "exceedances", "replicates", "seed")
    return {
        "n": test.n,
        "mean": test.mean,
        "df": test.df,
        "ratio": NumberWriter().exact(test.ratio),
        "statistic": test.statistic_ball.str(test.digits, radius=False),
        "proved": test.proved,
        "reason": test.reason,
        "p_value": None if p is None else p.str(test.digits, radius=False),
        "p_value_ball": None if p is None else p.str(test.digits),
        "approximations": {name: str(value) for name, value in approximations.items()},
        "bootstrap": None if estimate is None else {name: getattr(estimate, name) for name in counted},
        "within_rounding": list(map(str, test.alternative_fit.within_rounding)),
    }
