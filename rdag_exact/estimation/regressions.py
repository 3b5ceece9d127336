"""What the estimator finds for one vertex colour, and for one linked group of them. Colours are numbers here."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from flint import fmpq

from rdag_exact.algebra.numbers import in_pairs
from rdag_exact.models.numbered import Numbered

Directions = dict[int, dict[int, Any]]


class Regression(NamedTuple):
    """The projection of the top row of one augmented matrix onto the others.

    ``point`` and ``directions`` are as in `LeastSquares`, by edge colour. ``residual`` is the squared distance.
    """

    point: dict[int, Any]
    directions: Directions
    residual: Any
    nonzero: Sequence[Any]


class GroupPoint(NamedTuple):
    """A real critical point of the likelihood of a linked group, with the free coefficients at 0."""

    point: Mapping[int, Any]
    variances: Mapping[int, Any]
    is_maximum: bool


class SolvedGroup(NamedTuple):
    """All real critical points of a linked group. The likelihood is constant along ``directions``."""

    colours: list[int]
    points: list[GroupPoint]
    directions: Directions


def is_within_rounding(graph: Numbered, colour: int, regression: Regression, errors: Sequence[fmpq]) -> bool:
    """Whether errors of these norms, one for each variable, could account for a colour's whole residual."""
    # The short approximations keep the sums below cheap.
    sizes = {t: _shortened(abs(value)) for t, value in regression.point.items()}
    bounds = [
        errors[child] + sum(sizes[t] * errors[parent] for parent, t in graph.incoming[child].items())
        for child in graph.vertex_classes[colour]
    ]
    return bool(0 < regression.residual <= in_pairs(fmpq.__add__, [bound**2 for bound in bounds]))


def _shortened(value: fmpq) -> fmpq:
    unit = fmpq(2) ** (value.p.bit_length() - value.q.bit_length() - 20)
    return (value.p * unit.q // (value.q * unit.p)) * unit
