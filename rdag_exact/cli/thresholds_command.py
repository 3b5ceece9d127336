"""`rdag thresholds`."""

from typing import Annotated

import typer

import rdag_exact as rd

from .common import (
    CertificateOption,
    CharacteristicOption,
    JsonOption,
    MeanOption,
    ModelArgument,
    load_model,
    print_json,
    save_certificate,
)


def command(
    model: ModelArgument,
    mean: MeanOption = "zero",
    groups: Annotated[int, typer.Option(help="The number of groups, each with an estimated mean.")] = 1,
    characteristic: CharacteristicOption = 0,
    budget: Annotated[int | None, typer.Option(help="The steps that each search for evidence may take.")] = None,
    certificate: CertificateOption = None,
    as_json: JsonOption = False,
) -> None:
    """Print the proved numbers of samples with which the MLE exists and is unique."""
    options = {} if budget is None else {"budget": budget}
    result = rd.thresholds(load_model(model), mean, groups=groups, characteristic=characteristic, **options)
    if as_json:
        print_json(result.to_dict())
    else:
        typer.echo(result)
    if certificate:
        save_certificate(result.certificate, certificate, model)
