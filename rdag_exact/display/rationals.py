"""Integers and fractions, with an ellipsis for the middle of a long one."""

from numbers import Rational
from typing import Any

from flint import fmpq, fmpz

_LONGEST_INTEGER = 20
_KEPT_DIGITS = 5


def ratio(value: Any) -> tuple[fmpz, fmpz] | None:
    """Return the numerator and denominator of an integer or a fraction, and ``None`` for anything else."""
    if isinstance(value, Rational | fmpz | fmpq) and not isinstance(value, bool):
        return fmpz(int(value.numerator)), fmpz(int(value.denominator))
    return None


def _short_digits(integer: fmpz) -> str:
    digits = abs(integer).str()
    if len(digits) > _LONGEST_INTEGER:
        digits = f"{digits[:_KEPT_DIGITS]}…{digits[-_KEPT_DIGITS:]}"
    return "-" * (integer < 0) + digits


def short_fraction(numerator: fmpz, denominator: fmpz) -> str:
    """Return a fraction or an integer, with an ellipsis for the middle of each long part."""
    return _short_digits(numerator) + (f"/{_short_digits(denominator)}" if denominator != 1 else "")


def fraction_maths(numerator: fmpz, denominator: fmpz) -> str:
    """Return the same for LaTeX's maths mode."""
    top, bottom = (_short_digits(part).replace("…", r"{\ldots}") for part in (abs(numerator), denominator))
    return "-" * (numerator < 0) + (top if denominator == 1 else rf"\frac{{{top}}}{{{bottom}}}")


def length_note(numerator: fmpz, denominator: fmpz) -> str:
    """Say how many digits a shortened number has. Empty for a number that is shown whole."""
    lengths = [len(abs(part).str()) for part in (numerator, denominator)[: 1 + (denominator != 1)]]
    return f" ({'/'.join(f'{n:,}' for n in lengths)} digits)" if max(lengths) > _LONGEST_INTEGER else ""
