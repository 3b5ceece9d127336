"""The certificate of a fit with linked colours, which `docs/certificates/linked.md` specifies."""

from collections.abc import Mapping, Sequence
from math import floor, log10
from typing import Any

from flint import fmpq

from rdag_exact.estimation.least_squares import LeastSquares
from rdag_exact.estimation.regression_certificate import data_record
from rdag_exact.proofs.certificate import Certificate, certificate

from .groups import GroupFit
from .residual_forms import ONE, affine_value, form_value

_DIGITS = 20


def linked_certificate(fit: LeastSquares, groups: Sequence[GroupFit]) -> Certificate | None:
    """Certify the one MLE, or its one family. A tie, or a maximum that only algebra proves, has no certificate."""
    graph, zero = fit.rdag.numbered, fmpq(0)
    coefficients = {t: _interval(x, zero) for t, x in fit.base_point.items()}
    variances = {
        s: _interval(own.residual / (fit.likelihood.n * len(graph.vertex_classes[s])), zero)
        for s, own in enumerate(fit.regressions)
    }
    evidence = []
    for own in groups:
        group, z, errors = own.group, [fmpq(1)], [zero]
        if group.forms:
            if (own.listed and len(own.best) > 1) or not (minimum := own.proved_minimum()):
                return None
            z, errors = [*minimum.centre, fmpq(1)], [*(minimum.distance * unit for unit in minimum.units), zero]
            for s, form, factor in zip(group.colours, group.forms, group.factors, strict=True):
                value = form_value(form, z) * factor
                variances[s] = _interval(value, 3 * len(form.support) * minimum.distance * value)
            centre = _sparse(dict(zip(group.shared, (-x for x in minimum.centre), strict=True)))
            evidence.append({"centre": centre, "bits": minimum.bits, **(minimum.proof or {})})
        for t, function in group.coefficients:
            error = sum((errors[j] * abs(fmpq(weight)) for j, weight in function if j != ONE), zero)
            coefficients[t] = _interval(affine_value(function, z), error)
    claim = {
        "linked_mle": "family" if fit.directions else "unique",
        "data": data_record(fit.moments, graph.size),
        "coefficients": [coefficients[t] for t in range(graph.edge_colour_count)],
        "variances": list(variances.values()),
        "directions": [[[free, "1"], *_sparse(others)] for free, others in fit.directions.items()],
    }
    return certificate(fit.rdag, claim, {"groups": evidence})


def _sparse(vector: Mapping[int, fmpq]) -> list[list[Any]]:
    return [[colour, str(value)] for colour, value in sorted(vector.items())]


def _interval(value: fmpq, error: fmpq) -> list[str]:
    """Round outwards to short decimal fractions, unless the value is exact."""
    if not error:
        return [str(value)] * 2
    size = max(abs(value), error)
    unit = fmpq(10) ** (floor((size.p.bit_length() - size.q.bit_length()) * log10(2)) - _DIGITS)
    return [str(((value - error) / unit).floor() * unit), str(((value + error) / unit).ceil() * unit)]
