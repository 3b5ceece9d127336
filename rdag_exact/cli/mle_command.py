"""`rdag mle`: fit a model to a data file."""

from typing import Any

import typer

import rdag_exact as rd

from .common import CertificateOption, JsonOption, ModelArgument, load_model, print_json, save_certificate
from .data_options import DataArgument, load_sample, with_data_options


@with_data_options
def command(
    model: ModelArgument,
    data: DataArgument,
    certificate: CertificateOption = None,
    as_json: JsonOption = False,
    **data_options: Any,
) -> None:
    """Decide whether the maximum likelihood estimate exists, and give every one exactly."""
    fit = rd.mle(load_model(model), load_sample(data, **data_options))
    if as_json:
        print_json(fit.to_dict())
    else:
        typer.echo(fit)
    if certificate:
        save_certificate(fit.certificate, certificate, model, data)
