"""Three approximations to the tail of the statistic. None has an error bound."""

from collections.abc import Sequence
from typing import NamedTuple

import sympy
from flint import arb, ctx, fmpq, fmpq_poly

from rdag_exact.algebra.accuracy import Real, accurate
from rdag_exact.algebra.precision import working_precision
from rdag_exact.algebra.quantiles import chi_squared_tail, increasing_root
from rdag_exact.errors.limits import WORKING_BITS

from .gamma_ratio import GammaFactor, GammaRatio, degrees_of_freedom


class Approximations(NamedTuple):
    """Approximate p-values, as sympy decimals.

    Attributes
    ----------
    chi_squared : Float
        From the asymptotic χ² law.
    box : Float
        From Box's expansion to second order. It can leave [0, 1], and is NaN where Box's factor is not positive.
    saddlepoint : Float
        From the formula of Lugannani and Rice.
    """

    chi_squared: sympy.Float
    box: sympy.Float
    saddlepoint: sympy.Float


def box_shift(factors: Sequence[GammaFactor]) -> fmpq:
    """Return the m for which (N − 2m)(−log R) is χ² up to terms of order 1/N²."""
    second = fmpq_poly.bernoulli_poly(2)
    return sum((p * second(fmpq(-b, 2)) / a for a, b, p in factors), fmpq()) / degrees_of_freedom(factors)


def box_tail(factors: Sequence[GammaFactor], effective_size: int, x: Real) -> arb | None:
    """Return Box's expansion of P(−log R > x), or ``None`` where it is not defined."""
    shift, df, third = box_shift(factors), degrees_of_freedom(factors), fmpq_poly.bernoulli_poly(3)
    size = effective_size - 2 * shift
    if size <= 0:
        return None
    weight = -2 * sum((p * third(a * shift - fmpq(b, 2)) / a**2 for a, b, p in factors), fmpq()) / (3 * size**2)
    near, far = (chi_squared_tail(degrees, lambda: size * x(), 100) for degrees in (df, df + 4))
    with working_precision(100):
        return near + weight * (far - near)


def saddlepoint_tail(ratio: GammaRatio, point: Real) -> arb:
    """Return Lugannani and Rice's approximation to P(−log R > x)."""
    x = accurate(point, 16)
    with working_precision(64):
        guard = ratio.guard_bits(ratio.variation / x) + int(1.45 * float((x + 2).log()))
    WORKING_BITS.check(200 + guard, "the saddlepoint approximation")
    with working_precision(200 + guard):
        x, origin = accurate(point, ctx.prec), arb(ratio.origin)
        s = increasing_root(lambda t: x + ratio.log_derivative(t.exp(), 1), -x.log(), arb(1), 160).exp()
        exponent = (x - ratio.rate()) * (origin - s) + (ratio.gammas(origin) / ratio.gammas(s)).log()
        curvature = ratio.log_derivative(s, 2)
        # At the mean the formula is a difference of infinities, and this is its limit.
        if not exponent > 1e-34:
            return 0.5 + ratio.log_derivative(s, 3) / (6 * (2 * arb.pi() * curvature**3).sqrt())
        root = (2 * exponent).sqrt() * (1 if s < origin else -1)
        density = (-exponent).exp() / (2 * arb.pi()).sqrt()
        return (root / arb(2).sqrt()).erfc() / 2 + density * (1 / ((origin - s) * curvature.sqrt()) - 1 / root)
