"""Fit the linked groups of a colouring that is not compatible: list the real critical points, and compare them."""

from collections.abc import Mapping
from functools import reduce
from math import gcd
from operator import mul
from typing import Any, NamedTuple

from flint import arb, fmpq_poly

from rdag_exact.algebra.precision import working_precision
from rdag_exact.algebra.real_algebraic import RealAlgebraic, polynomial_work
from rdag_exact.algebra.real_roots import RealRoot, real_roots
from rdag_exact.algebra.root_expression import algebraic_expression
from rdag_exact.errors.limits import OPERATIONS
from rdag_exact.estimation.regressions import Directions

from .critical_systems import CriticalPoints, critical_points
from .residual_forms import ReducedGroup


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


class _Candidate:
    """A real critical point."""

    def __init__(self, group: ReducedGroup, points: CriticalPoints, root: RealRoot, divisor: int) -> None:
        self.group, self.root = group, root
        unit, zero = points.z[-1], fmpq_poly([])
        self.coefficients = {
            t: RealAlgebraic(root, sum((z * x for z, x in zip(points.z, weights, strict=True) if x), zero), unit)
            for t, weights in sorted(group.weights.items())
        }
        square = unit * unit
        self.variances = [
            RealAlgebraic(root, residual / (divisor * size), square)
            for residual, size in zip(points.residuals, group.sizes, strict=True)
        ]

    def log_determinant(self, bits: int) -> arb:
        with working_precision(bits):
            return sum(
                size * x.ball(bits).log() for x, size in zip(self.variances, self.group.sizes, strict=True)
            ) + arb(0)

    def determinant_root(self) -> RealAlgebraic:
        """Return a fixed root of the product of the variances, exactly."""
        common = gcd(*self.group.sizes)
        powers = [(x, size // common) for x, size in zip(self.variances, self.group.sizes, strict=True)]
        degree, size = self.root.polynomial.degree(), sum(x.size * power for x, power in powers)
        # Several minimal polynomials may follow.
        OPERATIONS.check(100 * polynomial_work(degree, degree, size), f"{self.group.name} may have a tie")
        numerator = reduce(mul, (x.numerator**power for x, power in powers))
        denominator = reduce(mul, (x.denominator**power for x, power in powers))
        return RealAlgebraic(self.root, numerator, denominator)


def solved_group(group: ReducedGroup, divisor: int) -> SolvedGroup:
    """Solve a group whose forms come from ``divisor`` times the sample covariance."""
    candidates = [
        _Candidate(group, points, root, divisor)
        for points in critical_points(group, real=True)
        for root in real_roots(points.field)
    ]
    candidates.sort(key=lambda candidate: list(candidate.coefficients.values()))
    best = _least_determinants(candidates)
    points = [
        GroupPoint(
            {t: algebraic_expression(x) for t, x in candidate.coefficients.items()},
            dict(zip(group.colours, map(algebraic_expression, candidate.variances), strict=True)),
            candidate in best,
        )
        for candidate in candidates
    ]
    return SolvedGroup(group.colours, points, group.directions)


def _least_determinants(candidates: list[_Candidate]) -> list[_Candidate]:
    """Balls remove the candidates that are certainly worse. Only exact algebra declares a tie."""
    for bits in 64, 1024:
        if len(candidates) > 1:
            balls = [candidate.log_determinant(bits) for candidate in candidates]
            candidates = [c for c, own in zip(candidates, balls, strict=True) if not any(x < own for x in balls)]
    if len(candidates) == 1:
        return candidates
    determinants = [candidate.determinant_root() for candidate in candidates]
    least = min(determinants)
    return [candidate for candidate, own in zip(candidates, determinants, strict=True) if own == least]
