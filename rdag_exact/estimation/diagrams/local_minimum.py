"""A proved strict local minimum of the deviance, to any precision.

In coordinates y with x = centre + Cy, let the Hessian exceed I/2 on a box that holds the ball ‖y‖ ≤ r, and let the
gradient at the centre be shorter than r/4. Then f is larger on the sphere than at the centre, so the box holds exactly
one critical point, a minimum. Any point of the box is within twice the length of its gradient from it.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import numpy as np
from flint import arb, arb_mat, fmpq

from rdag_exact.algebra.decimals import Array
from rdag_exact.algebra.enclosures import Enclosure, exact_midpoint
from rdag_exact.algebra.precision import working_precision
from rdag_exact.algebra.real_algebraic import RealAlgebraic
from rdag_exact.models.numbered import Numbered

from .deviance import Deviance

BITS = 192
_RADIUS_BITS = 86
_balls = np.frompyfunc(arb, 1, 1)


class _Newton:
    """Newton's method with the fixed Hessian (CCᵀ)⁻¹, at the working precision."""

    def __init__(self, graph: Numbered, covariance: Any, basis: Array) -> None:
        self.deviance, self.basis = Deviance(graph, _balls(np.array(covariance, object))), arb_mat(basis.tolist())

    def run(self, start: Any) -> Iterator[tuple[Array, arb]]:
        """Yield each point, with the length of its gradient in y."""
        point = _balls(np.array(start))
        while True:
            gradient = arb_mat([self.deviance.derivatives(point, hessian=False)[0].tolist()]) * self.basis
            yield point, sum((x.abs_upper() ** 2 for x in gradient.entries()), arb(0)).sqrt().upper()
            step = (self.basis * gradient.transpose()).entries()
            point = np.array([(x - y).mid() for x, y in zip(point, step, strict=True)], object)

    def is_convex(self, box: Array, *, expected: bool) -> bool:
        """Whether the Hessian in y, or its expectation, exceeds I/2 on the box, by Gershgorin's theorem."""
        hessian = arb_mat(self.deviance.derivatives(box, expected=expected)[1].tolist())
        rows = (self.basis.transpose() * hessian * self.basis).tolist()
        return all(2 * row[k] - sum(map(abs, row)) > 0.5 for k, row in enumerate(rows))


@dataclass(frozen=True)
class LocalMinimum(Enclosure):
    """The one critical point in the box that ``centre``, ``basis`` (C) and ``radius`` (r) give."""

    graph: Numbered
    covariance: tuple[tuple[fmpq, ...], ...]
    centre: tuple[fmpq, ...]
    basis: Array = field(compare=False)
    radius = fmpq(1, 2**_RADIUS_BITS)

    def _around(self, centre: Any, radius: arb) -> Array:
        # Twice the rounded sum of a row of |C| exceeds the exact one.
        widths = 2 * np.abs(self.basis).sum(1)
        return np.array(
            [x + arb(0, (radius * w).upper()) for x, w in zip(centre, widths.tolist(), strict=True)], object
        )

    def box(self) -> Array:
        """Return a ball for each parameter, at the working precision."""
        return self._around(self.centre, arb(self.radius))

    def has_definite_information(self) -> bool:
        """Whether the Fisher information is definite on the box."""
        with working_precision(BITS):
            return _Newton(self.graph, self.covariance, self.basis).is_convex(self.box(), expected=True)

    def enclose(self, bits: int) -> Sequence[arb]:
        with working_precision(bits + BITS):
            box = self.box()
            if bits < _RADIUS_BITS:
                return list(box)
            points = _Newton(self.graph, self.covariance, self.basis).run(self.centre)
            close = ((x, length) for x, length in points if length < arb(2) ** -(bits + 16))
            return next(list(self._around(x, 2 * length)) for x, length in close if all(map(arb.contains, box, x)))

    def confirms(self, values: Sequence[RealAlgebraic]) -> bool:
        with working_precision(2 * BITS):
            is_inside = all(ball.contains(x.ball(2 * BITS)) for ball, x in zip(self.box(), values, strict=True))
        exact = Deviance(self.graph, np.frompyfunc(RealAlgebraic.of, 1, 1)(np.array(self.covariance, object)))
        return is_inside and not any(exact.derivatives(np.array(values, object), hessian=False)[0])


def proved_minimum(graph: Numbered, covariance: Any, floats: Deviance, guess: Array) -> LocalMinimum | None:
    """Return the local minimum near a guess, if one can be proved there."""
    with suppress(np.linalg.LinAlgError, ZeroDivisionError), working_precision(BITS):
        basis = np.triu(np.linalg.inv(np.linalg.cholesky(floats.derivatives(guess)[1])).T)
        newton = _Newton(graph, covariance, basis)
        for point, length in islice(newton.run(guess), 12 if np.isfinite(basis).all() else 0):
            if 8 * length < LocalMinimum.radius:
                found = LocalMinimum(graph, covariance, tuple(map(exact_midpoint, point)), basis)
                is_definite = _has_positive_pivots(newton.deviance.matrices(box := found.box())[1])
                return found if is_definite and newton.is_convex(box, expected=False) else None
    return None


def _has_positive_pivots(matrix: Array) -> bool:
    while len(matrix) and matrix[0, 0] > 0:
        rows = np.flatnonzero([not x.is_zero() for x in matrix[1:, 0]])
        column, pivot, matrix = matrix[1:, 0][rows], matrix[0, 0], matrix[1:, 1:].copy()
        matrix[np.ix_(rows, rows)] -= np.outer(column, column / pivot)
    return not len(matrix)
