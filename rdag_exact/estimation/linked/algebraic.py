"""List the real critical points of a small linked group as algebraic numbers, and compare them exactly."""

from __future__ import annotations

from functools import reduce
from math import gcd
from operator import mul

from flint import arb

from rdag_exact.algebra.precision import working_precision
from rdag_exact.algebra.real_algebraic import RealAlgebraic, polynomial_work
from rdag_exact.algebra.real_roots import RealRoot, real_roots
from rdag_exact.errors.limits import OPERATIONS

from .critical_systems import CriticalPoints, critical_points
from .residual_forms import ReducedGroup, affine_value


class Candidate:
    """A real critical point, with its values in the order of the group."""

    def __init__(self, group: ReducedGroup, points: CriticalPoints, root: RealRoot) -> None:
        self.group, self.root, unit = group, root, points.z[-1]
        self.coefficients = [RealAlgebraic(root, affine_value(own, points.z), unit) for _, own in group.coefficients]
        square, pairs = unit * unit, zip(points.residuals, group.factors, strict=True)
        self.variances = [RealAlgebraic(root, residual * factor, square) for residual, factor in pairs]

    def log_determinant(self, bits: int) -> arb:
        """Enclose Σ α log ω."""
        with working_precision(bits):
            pairs = zip(self.variances, self.group.forms, strict=True)
            return sum((form.size * x.ball(bits).log() for x, form in pairs), arb(0))

    def determinant_root(self) -> RealAlgebraic:
        """Return a fixed root of the product of the variances, exactly."""
        common = gcd(*(form.size for form in self.group.forms))
        powers = [(x, form.size // common) for x, form in zip(self.variances, self.group.forms, strict=True)]
        degree, size = self.root.polynomial.degree(), sum(x.size * power for x, power in powers)
        # Several minimal polynomials may follow.
        OPERATIONS.check(100 * polynomial_work(degree, degree, size), f"{self.group.name} may have a tie")
        numerator = reduce(mul, (x.numerator**power for x, power in powers))
        denominator = reduce(mul, (x.denominator**power for x, power in powers))
        return RealAlgebraic(self.root, numerator, denominator)


def real_critical_points(group: ReducedGroup) -> list[Candidate]:
    """Return them in increasing order of their coefficients."""
    found = [Candidate(group, points, root) for points in critical_points(group) for root in real_roots(points.field)]
    return sorted(found, key=lambda candidate: candidate.coefficients)


def maxima(candidates: list[Candidate]) -> list[Candidate]:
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
