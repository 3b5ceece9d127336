"""A proved strict local minimum of the deviance, to any precision.

In coordinates y with x = centre + Cy, let the Hessian exceed I/2 on a box that holds the ball ‖y‖ ≤ r, and let the
gradient at the centre be shorter than r/4. Then f is larger on the sphere than at the centre, so the box holds exactly
one critical point, a minimum. Any point of the box is within twice the length of its gradient from it.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from flint import arb, fmpq

from rdag_exact.algebra.decimals import Array
from rdag_exact.algebra.enclosures import Enclosure
from rdag_exact.algebra.precision import working_precision
from rdag_exact.algebra.real_algebraic import RealAlgebraic
from rdag_exact.models.numbered import Numbered

from .deviance import Deviance, product

BITS = 256
_balls = np.frompyfunc(arb, 1, 1)
_midpoints = np.frompyfunc(arb.mid, 1, 1)


def exact_midpoint(ball: arb) -> fmpq:
    """Return the midpoint of a ball."""
    mantissa, exponent = ball.mid().man_exp()
    return mantissa * fmpq(2) ** int(exponent)


@dataclass(frozen=True)
class LocalMinimum(Enclosure):
    """The one critical point in the box that ``centre``, ``basis`` (C) and ``radius`` (r) give, if `is_proved`."""

    graph: Numbered
    covariance: tuple[tuple[fmpq, ...], ...]
    centre: tuple[fmpq, ...]
    basis: Array = field(compare=False)
    radius: fmpq = field(compare=False)

    def _deviance(self) -> Deviance:
        return Deviance(self.graph, _balls(np.array(self.covariance, object)))

    def _around(self, centre: Array, radius: arb) -> Array:
        widths = np.abs(_balls(self.basis)).sum(1) * radius
        return np.array([x + arb(0, width.upper()) for x, width in zip(centre, widths, strict=True)], object)

    def box(self) -> Array:
        """Return a ball for each parameter, at the working precision."""
        return self._around(_balls(np.array(self.centre, object)), arb(self.radius))

    def newton_step(self, point: Array) -> tuple[arb, Array]:
        """Return the length of the gradient in y, and the next point of Newton's method with the fixed Hessian."""
        basis = _balls(self.basis)
        gradient = product(self._deviance().derivatives(point, hessian=False)[0][None], basis)
        length = sum((x.abs_upper() ** 2 for x in gradient[0]), arb(0)).sqrt().upper()
        return length, _midpoints(point - product(basis, gradient.T)[:, 0])

    def is_proved(self) -> bool:
        """Whether the box lies in the model and holds one critical point, a minimum."""
        with working_precision(BITS):
            length, _ = self.newton_step(_balls(np.array(self.centre, object)))
            omega = self._deviance().matrices(self.box())[1]
            return bool(4 * length < self.radius) and _has_positive_pivots(omega) and self.is_convex(expected=False)

    def is_convex(self, *, expected: bool) -> bool:
        """Whether the Hessian in y, or its expectation, exceeds I/2 on the box, by Gershgorin's theorem."""
        with working_precision(BITS):
            basis = _balls(self.basis)
            hessian = product(basis.T, self._deviance().derivatives(self.box(), expected=expected)[1], basis)
            return all(row[k] - sum(map(abs, np.delete(row, k))) > 0.5 for k, row in enumerate(hessian))

    def enclose(self, bits: int) -> Sequence[arb]:
        with working_precision(max(bits + 128, BITS)):
            point, box = _balls(np.array(self.centre, object)), self.box()
            while True:
                length, following = self.newton_step(point)
                if length < arb(2) ** -(bits + 16) and all(map(arb.contains, box, point)):
                    return list(self._around(point, 2 * length))
                point = following

    def confirms(self, values: Sequence[RealAlgebraic]) -> bool:
        with working_precision(2 * BITS):
            is_inside = all(ball.contains(x.ball(2 * BITS)) for ball, x in zip(self.box(), values, strict=True))
        exact = Deviance(self.graph, np.frompyfunc(RealAlgebraic.of, 1, 1)(np.array(self.covariance, object)))
        return is_inside and not any(exact.derivatives(np.array(values, object), hessian=False)[0])


def proved_minimum(graph: Numbered, covariance: Any, floats: Deviance, guess: Array) -> LocalMinimum | None:
    """Return the local minimum near a guess, if one can be proved there."""
    try:
        basis = np.linalg.inv(np.linalg.cholesky(floats.derivatives(guess)[1])).T
        if not np.isfinite(basis).all():
            return None
        rough = LocalMinimum(graph, covariance, (), np.triu(basis), fmpq(0))
        with working_precision(BITS):
            point = _balls(guess)
            for _ in range(12):
                length, point = rough.newton_step(point)
                if length < 2.0**-90:
                    found = LocalMinimum(
                        graph, covariance, tuple(map(exact_midpoint, point)), rough.basis, fmpq(1, 2**86)
                    )
                    return found if found.is_proved() else None
    except (np.linalg.LinAlgError, ZeroDivisionError):
        pass
    return None


def _has_positive_pivots(matrix: Array) -> bool:
    while len(matrix) and matrix[0, 0] > 0:
        rows = np.flatnonzero([not x.is_zero() for x in matrix[1:, 0]])
        column, pivot, matrix = matrix[1:, 0][rows], matrix[0, 0], matrix[1:, 1:].copy()
        matrix[np.ix_(rows, rows)] -= np.outer(column, column / pivot)
    return not len(matrix)
