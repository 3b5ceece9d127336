"""`rdag equivalent`: the coloured DAGs with the same distributions."""

import typer

import rdag_exact as rd

from .common import CertificateOption, JsonOption, ModelArgument, load_model, print_json, save_certificate


def command(model: ModelArgument, certificate: CertificateOption = None, as_json: JsonOption = False) -> None:
    """List every coloured DAG with the same distributions as a model."""
    members = rd.equivalent_models(load_model(model))
    if certificate:
        save_certificate(members.certificate, certificate, model)
    if as_json:
        print_json(members.to_dict())
    else:
        typer.echo(members)
