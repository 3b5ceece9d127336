"""`rdag table` and `rdag compare`: the results of fits as tables for a paper."""

from typing import Annotated, Any, Literal

import typer

import rdag_exact as rd

from .common import JsonOption, ModelArgument, load_model
from .data_options import DataArgument, load_sample, with_data_options

FormatOption = Annotated[
    Literal["text", "csv", "json", "markdown", "latex"], typer.Option("--format", help="How to print the table.")
]


@with_data_options
def table(
    model: ModelArgument,
    data: DataArgument,
    level: Annotated[str, typer.Option(help="The confidence level of the intervals.")] = "0.95",
    output_format: FormatOption = "text",
    as_json: JsonOption = False,
    **data_options: Any,
) -> None:
    """Tabulate the estimates of a model with their standard errors and confidence intervals."""
    _print(rd.mle(load_model(model), load_sample(data, **data_options)).table(level), output_format, as_json)


@with_data_options
def compare(
    models: Annotated[list[str], typer.Argument(help="The model files.")],
    data: DataArgument,
    output_format: FormatOption = "text",
    as_json: JsonOption = False,
    **data_options: Any,
) -> None:
    """Compare models on the same data by AIC and BIC, and test those that are nested."""
    sample = load_sample(data, **data_options)
    _print(rd.compare_fits({name: rd.mle(load_model(name), sample) for name in models}), output_format, as_json)


def _print(result: Any, output_format: str, as_json: bool) -> None:
    chosen = "json" if as_json else output_format
    typer.echo((repr(result) if chosen == "text" else getattr(result, f"to_{chosen}")()).rstrip("\n"))
