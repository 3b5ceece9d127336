"""`rdag mle`: fit a model to a data file."""

from __future__ import annotations

from typing import Any

import typer

import rdag_exact as rd

from .common import CertificateOption, JsonOption, ModelArgument, exact_text, load_model, print_json, save_certificate
from .data_options import DataArgument, load_sample, with_data_options

_DIGITS = 17
# About two seconds of work on minimal polynomials.
_MOST_WORK = 2 * 10**10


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
    generators, written = _through_generators(fit)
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
        "generators": generators,
        "dependencies": [{"colour": str(s), "weights": _values(own, {})} for s, own in fit.dependencies.items()],
    }
    for name in "log_likelihood", "aic", "bic":
        record[name] = float(getattr(fit, name).evalf(_DIGITS)) if fit.exists else None
    return record


def _through_generators(fit: rd.Fit) -> tuple[dict[str, str], dict[Any, Any]]:
    """Where minimal polynomials would take long, name the root behind each critical point and write values in it."""
    values = (x for solution in fit.solutions for x in (*solution.coefficients.values(), *solution.variances.values()))
    roots = dict.fromkeys(root for x in values if not x.is_Rational for root in x.atoms(rd.AlgebraicRoot))
    if sum(root.number.work for root in roots) <= _MOST_WORK:
        return {}, {}
    import sympy

    names: dict[Any, str] = {}
    for root in roots:
        name = names.setdefault(root.generator, f"theta_{len(names) + 1}")
        roots[root] = sympy.Symbol(f"({root.quotient_text(name)})")
    return {name: generator.whole_text() for generator, name in names.items()}, roots


def _solution(fit: rd.Fit, solution: rd.Solution, written: dict[Any, Any]) -> dict[str, Any]:
    names = [
        "coefficients",
        "variances",
        *(() if fit.model.directed else ("vertex_concentrations", "edge_concentrations")),
    ]
    return {name: _values(getattr(solution, name), written) for name in names}


def _values(by_colour: dict[Any, Any], written: dict[Any, Any]) -> list[dict[str, Any]]:
    """A list, as two colours may look alike as text. A decimal is text too, as it may lie outside a float's range."""
    return [
        {
            "colour": str(colour),
            "exact": exact_text(x.xreplace(written)),
            "decimal": str(x.evalf(_DIGITS)) if x.is_number else None,
        }
        for colour, x in by_colour.items()
    ]
