"""Exact numbers as balls, to any accuracy."""

from collections.abc import Callable
from math import ceil, log2
from typing import Any, TypeAlias

import mpmath
import sympy
from flint import arb

from rdag_exact.algebra.balls import to_ball
from rdag_exact.algebra.numbers import to_fmpq
from rdag_exact.algebra.precision import working_precision
from rdag_exact.errors import ArgumentError
from rdag_exact.errors.arguments import brief, whole_number
from rdag_exact.errors.limits import DIGITS, WORKING_BITS

# A real number: each call encloses it at the working precision.
Real: TypeAlias = Callable[[], arb]


class Recomputed:
    """A dataclass that pickles only its fields, since balls do not pickle. What it caches is computed again."""

    def __getstate__(self) -> dict[str, Any]:
        return {name: vars(self)[name] for name in vars(type(self))["__dataclass_fields__"]}


def bits_for(digits: int) -> int:
    """Return the relative accuracy, in bits, that gives this many digits."""
    DIGITS.check(whole_number("digits", digits, 1))
    return ceil(digits * log2(10)) + 3


def accurate(number: Real, bits: int) -> arb:
    """Return a ball with this relative accuracy. The number must not be a zero that only cancellation shows."""
    extra = 16
    while True:
        WORKING_BITS.check(extra)
        with working_precision(bits + extra):
            if (ball := number()).rel_accuracy_bits() >= bits:
                return ball
        extra *= 4


def as_real(name: str, value: Any) -> Real:
    """Read a rational number, the centre of a ball, or a sympy expression of rationals, powers and logarithms."""
    if isinstance(value, arb):
        if not value.is_finite():
            raise ArgumentError(f"{name} must be finite, not {brief(value)}")
        return value.mid
    if isinstance(value, sympy.Basic) and not value.is_Number:
        if not _enclosure(name, value).is_finite() and value.is_real is not True:
            raise ArgumentError(f"{name} must be a real number, not {brief(value)}")
        return lambda: _enclosure(name, value)
    try:
        rational = to_fmpq(value)
    except ArgumentError as error:
        raise ArgumentError(f"{name}: {error}") from None
    return lambda: arb(rational)


def _enclosure(name: str, value: sympy.Basic) -> arb:
    try:
        return to_ball(value)
    except ArgumentError as error:
        raise ArgumentError(f"{name}: {error}") from None


def as_float(ball: arb) -> sympy.Float:
    """Return the centre of a ball as a sympy decimal, which claims no rigour and cannot underflow."""
    mantissa, exponent = ball.mid().man_exp()
    return sympy.Float(mpmath.mpf((int(mantissa), int(exponent)), prec=53), 15)
