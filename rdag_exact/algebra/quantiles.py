"""Quantiles as balls: found by approximation, then proved by the probabilities on either side."""

from collections.abc import Callable
from typing import TypeAlias

from flint import acb, arb, ctx, fmpq

from rdag_exact.errors.limits import WORKING_BITS

from .accuracy import Real, accurate
from .precision import working_precision

# (point, bits, upper) gives the upper or the lower tail at an exact positive point, with that relative accuracy.
Tails: TypeAlias = Callable[[arb, int, bool], arb]


def chi_squared_tail(df: int, point: Real, bits: int = 56, upper: bool = True) -> arb:
    """Return a tail of the χ² law at a positive point."""

    def tail() -> arb:
        shape, half = arb(fmpq(df, 2)), point() / 2
        if df > 30_000 and shape < 2 * half < 3 * shape:
            return _integrated_tail(shape, half, upper)
        if not upper and half < shape:
            return _summed_lower_tail(shape, half)
        found: arb = half.gamma_upper(shape, regularized=1)
        return found if upper else 1 - found

    return accurate(tail, bits)


def _summed_lower_tail(shape: arb, point: arb) -> arb:
    """Return the lower tail of a gamma law below its mean. FLINT's own can take minutes from a shape of 150 on."""
    term = total = arb(1)
    negligible, divisor = arb(2) ** -ctx.prec, shape
    while term > negligible:
        term *= point / (divisor := divisor + 1)
        total += term
    # The ratios of the terms fall, so the rest lies below a geometric series.
    total += arb(0).union(term * point / (divisor - point))
    tail: arb = total * (shape * point.log() - point - (shape + 1).lgamma()).exp()
    return tail


def _integrated_tail(shape: arb, point: arb, upper: bool) -> arb:
    """Return a tail of a gamma law near its centre, where FLINT's series are slow for a large shape."""

    def density(v: acb, _: bool = False) -> acb:
        """That of v = log(X/point), over its value at 0. ₁F₁ gives exp(v) − 1 − v without cancellation."""
        return ((shape - point) * v - point * v * v / 2 * v.hypgeom_1f1(1, 3)).exp()

    beyond = point.mid() > shape
    end = (1 if beyond else -1) * (2 * ctx.prec / shape).sqrt()
    # The density is log-concave, so past the end it lies below an exponential.
    rest = density(acb(end)).real / abs(shape - point * end.exp())
    tail: arb = abs(acb.integral(density, 0, end).real) + arb(0).union(rest)
    tail *= (shape * point.log() - point - shape.lgamma()).exp()
    return tail if beyond == upper else 1 - tail


def increasing_root(function: Callable[[arb], arb], start: arb, stride: arb, bits: int) -> arb:
    """Return, without proof, a point within about 2^-bits of the zero of an increasing function."""
    old, at_old = start.mid(), function(start.mid()).mid()
    stride = -stride if at_old > 0 else stride
    while (at_new := function(new := (old + stride).mid()).mid()) * at_old > 0:
        old, at_old, stride = new, at_new, 2 * stride
    # False position, with Anderson and Björck's rule for an end that does not move.
    while at_new != 0:
        shift = at_new * (new - old) / (at_new - at_old)
        point = (new - shift).mid()
        if not abs(shift) > arb(2) ** -bits:
            return point
        value = function(point).mid()
        if value * at_new < 0:
            old, at_old = new, at_new
        else:
            at_old *= shrink if (shrink := (1 - value / at_new).mid()) > 0 else 0.5
        new, at_new = point, value
    return new


def upper_quantile(tails: Tails, level: fmpq, mean: arb, deviation: arb, bits: int) -> arb:
    """Return a ball, of this relative accuracy, around the point whose upper tail is ``level``, with 0 < level < 1."""
    upper = level <= fmpq(1, 2)
    smaller = level if upper else 1 - level

    def straightened(tail: arb) -> arb:
        """Return log(−log(upper tail)), which is nearly linear in the logarithm of the point at both ends."""
        return (-(tail.log() if upper else (-tail).log1p())).log()

    def excess(log_point: arb) -> arb:
        point = log_point.exp().mid()
        if (tail := tails(point, working, upper)) < 0.75:
            return straightened(tail) - straightened(arb(smaller))
        other = tails(point, working, not upper)
        return (-((-other).log1p() if upper else other.log())).log() - straightened(arb(smaller))

    working = bits + 12
    while True:
        WORKING_BITS.check(working, "a quantile")
        with working_precision(working + 40):
            centre = increasing_root(excess, mean.log(), 2 * deviation / mean, working - 4).exp().mid()
            low, high = ((centre * (1 + sign * arb(2) ** -(bits + 2))).mid() for sign in (-1, 1))
            below, above = tails(low, working, upper), tails(high, working, upper)
            if (below > smaller > above) if upper else (below < smaller < above):
                return low.union(high)
        working *= 2
