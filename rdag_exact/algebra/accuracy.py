"""Exact numbers as balls, to any accuracy."""

from collections.abc import Callable
from functools import partial
from math import ceil, log2
from typing import Any, TypeAlias

import sympy
from flint import arb

from rdag_exact.errors import ArgumentError
from rdag_exact.errors.arguments import brief, whole_number
from rdag_exact.errors.limits import DIGITS, WORKING_BITS

from .balls import to_ball
from .numbers import to_fmpq
from .precision import working_precision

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
        WORKING_BITS.check(extra, "telling a number from zero")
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
    is_expression = isinstance(value, sympy.Basic) and not value.is_Number
    try:
        number = partial(to_ball, value if is_expression else to_fmpq(value))
        with working_precision(64):
            if not number().is_finite() and value.is_real is not True:
                raise ArgumentError(f"{brief(value)} is not a real number")
    except ArgumentError as error:
        raise ArgumentError(f"{name}: {error}") from None
    return number
