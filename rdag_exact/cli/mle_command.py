"""`rdag mle`: fit a model to a data file."""

from __future__ import annotations

from typing import Any

import typer

import rdag_exact as rd

from .common import CertificateOption, JsonOption, ModelArgument, load_model, print_json, save_certificate
from .data_options import DataArgument, load_sample, with_data_options

_DIGITS = 17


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
        print_json(_record(fit))
    else:
        typer.echo(fit)
    if certificate:
        save_certificate(fit.certificate, certificate, model, data)


def _record(fit: rd.Fit) -> dict[str, Any]:
    from rdag_exact.algebra.number_records import NumberWriter

    written = NumberWriter(x for s in fit.solutions for x in (*s.coefficients.values(), *s.variances.values()))
    record: dict[str, Any] = {
        "exists": fit.exists,
        "unique": fit.unique,
        "proved": fit.proved,
        "within_rounding": list(map(str, fit.within_rounding)),
        "n": fit.n,
        "mean": fit.mean,
        "variables": list(map(str, fit.variables)),
        "free_symbols": list(map(str, fit.free_symbols)),
        "solutions": [_solution(fit, solution, written) for solution in fit.solutions],
        "generators": written.generators,
        "dependencies": [{"colour": str(s), "weights": _values(own, written)} for s, own in fit.dependencies.items()],
    }
    for name in "log_likelihood", "aic", "bic":
        record[name] = float(getattr(fit, name).evalf(_DIGITS)) if fit.exists else None
    return record


def _solution(fit: rd.Fit, solution: rd.Solution, written: Any) -> dict[str, Any]:
    names = [
        "coefficients",
        "variances",
        *(() if fit.model.directed else ("vertex_concentrations", "edge_concentrations")),
    ]
    return {name: _values(getattr(solution, name), written) for name in names}


def _values(by_colour: dict[Any, Any], written: Any) -> list[dict[str, Any]]:
    """A list, as two colours may look alike as text."""
    return [{"colour": str(colour), **written.record(x)} for colour, x in by_colour.items()]
