"""The one place where numbers cross between Python, FLINT and sympy."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable, Sequence
from decimal import Decimal
from functools import cache
from numbers import Integral, Rational
from typing import TYPE_CHECKING, Any

from flint import fmpq, fmpz

from rdag_exact.errors import ArgumentError
from rdag_exact.errors.arguments import brief
from rdag_exact.errors.limits import DECIMAL_EXPONENT, NUMBER_LENGTH

if TYPE_CHECKING:
    import sympy


_DECIMAL = re.compile(r"([+-]?)(?=\.?[0-9])([0-9]*+)\.?([0-9]*+)(?:[eE]([+-]?[0-9]+))?")
_FRACTION = re.compile(r"\+?((?<!\+)-[0-9]+|[0-9]+) */ *(0*[1-9][0-9]*)")


def to_fmpq(value: Any) -> fmpq:
    """Return any exact input as a FLINT rational. A float is the shortest decimal that gives it back.

    Raises
    ------
    ArgumentError
        For anything but a finite rational number. Text is matched against a pattern, never evaluated.

    Examples
    --------
    >>> [to_fmpq(x) for x in (0.1, "-2.5e-1", "1/3")]
    [1/10, -1/4, 1/3]
    """
    if isinstance(value, str):
        return _from_text(value)
    numpy = sys.modules.get("numpy")
    if isinstance(value, bool) or (numpy and isinstance(value, numpy.bool_)):
        raise ArgumentError(f"{value} is a truth value, not a number; write it as 0 or 1 if that is meant")
    if isinstance(value, int | fmpz | fmpq):
        return fmpq(value)
    if isinstance(value, float):
        return _from_text(float.__repr__(value))
    if isinstance(value, Decimal):
        return _from_text(str(value))
    if numpy and isinstance(value, numpy.floating):
        # Unlike `str`, this does not depend on numpy's print options.
        return _from_text(numpy.format_float_scientific(value))
    # numpy counts a duration among its integers.
    if isinstance(value, Integral) and hasattr(value, "__index__"):
        return fmpq(int(value))
    if isinstance(value, Rational) and not isinstance(value, Integral):
        return fmpq(int(value.numerator), int(value.denominator))
    if getattr(value, "is_Float", False) is True:
        double = float(value)
        return _from_text(repr(double) if value._prec == 53 and 1e-300 < abs(double) < 1e300 else str(value))
    raise ArgumentError(f"{brief(value)} is not a rational number")


def _from_text(text: str) -> fmpq:
    NUMBER_LENGTH.check(len(text))
    plain = text.strip().replace("−", "-")
    if decimal := _DECIMAL.fullmatch(plain):
        sign, whole, fraction, written = decimal.groups("0")
        exponent = int(fmpz(written.removeprefix("+")))
        DECIMAL_EXPONENT.check(abs(exponent))
        return fmpz(sign.removeprefix("+") + whole + fraction) * fmpq(10) ** (exponent - len(fraction))
    if ratio := _FRACTION.fullmatch(plain):
        return fmpq(*map(fmpz, ratio.groups()))
    raise ArgumentError(f"{brief(text)} is not a finite number")


def in_pairs(combine: Callable[[fmpq, fmpq], fmpq], values: Sequence[fmpq]) -> fmpq:
    """Add or multiply some fractions as a balanced tree. One after another, they would take quadratic time."""
    half = len(values) // 2
    return combine(in_pairs(combine, values[:half]), in_pairs(combine, values[half:])) if half else values[0]


def as_sympy(value: Any) -> sympy.Expr:
    """Return a FLINT rational as a sympy number, and a sympy expression as it is."""
    return to_sympy(value) if isinstance(value, fmpq) else value


def to_sympy(value: fmpq | fmpz | int) -> sympy.Rational:
    """Return a FLINT rational as a sympy number."""
    number = value if isinstance(value, fmpq) else fmpq(value)
    return _rational_maker()(int(number.p), int(number.q))


@cache
def _rational_maker() -> Any:
    import sympy

    return sympy.Rational.from_coprime_ints
