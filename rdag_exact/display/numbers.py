"""Numbers as text: shortened for a screen, or whole for a file. Python's own ``str`` refuses over 4,300 digits."""

import math
import sys
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal
from numbers import Rational
from typing import Any

from flint import arb, fmpq, fmpz

SIGNIFICANT_DIGITS = 6
_LONGEST_INTEGER = 20
_KEPT_DIGITS = 5
_CONTEXT = Context(SIGNIFICANT_DIGITS, Emin=MIN_EMIN, Emax=MAX_EMAX)


def _is_sympy(value: object) -> bool:
    """Whether a value is a sympy expression or matrix. Does not import sympy."""
    sympy = sys.modules.get("sympy")
    return sympy is not None and isinstance(value, sympy.Basic | sympy.MatrixBase)


def is_expression(value: Any) -> bool:
    """Whether a value needs sympy's printers, as it is more than a fraction or a decimal."""
    return _is_sympy(value) and not (getattr(value, "is_Rational", False) or getattr(value, "is_Float", False))


def ratio(value: Any) -> tuple[fmpz, fmpz] | None:
    """Return the numerator and denominator of an integer or a fraction, and ``None`` for anything else."""
    if isinstance(value, Rational | fmpz | fmpq) and not isinstance(value, bool):
        return fmpz(int(value.numerator)), fmpz(int(value.denominator))
    return None


def is_number(value: object) -> bool:
    """Whether a value is set as a number or a formula, rather than as words."""
    return (isinstance(value, Rational | float | Decimal | fmpz | fmpq | arb) and not isinstance(value, bool)) or (
        _is_sympy(value)
    )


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


def short_text(number: Any) -> str:
    """Return a number of any kind and size in a few dozen characters.

    Examples
    --------
    >>> from fractions import Fraction
    >>> short_text(Fraction(635, 1702)), short_text(3**20000), short_text(2 / 3)
    ('635/1702', '26613…00001 (9,543 digits)', '0.666667')
    """
    if parts := ratio(number):
        return short_fraction(*parts) + length_note(*parts)
    if isinstance(number, float | Decimal):
        return f"{number:.{SIGNIFICANT_DIGITS}g}"
    if isinstance(number, arb):
        return _ball_text(number)
    if is_expression(number):
        from .expressions import expression_text

        return expression_text(number)
    if _is_sympy(number):
        # A sympy Float may lie outside the range of a float.
        return short_text(float(number)) if 1e-300 < abs(number) < 1e300 else str(number.evalf(SIGNIFICANT_DIGITS))
    return str(number)


def whole_text(number: Any) -> str:
    """Return a number with all its digits."""
    if parts := ratio(number):
        return str(fmpq(*parts))
    if _is_sympy(number):
        from .expressions import whole_expression_text

        return whole_expression_text(number)
    return str(number)


def decimal_value(number: Any) -> tuple[str, str] | None:
    """Return "=" or "≈" and the decimal value of an exact number, or ``None`` where that would add nothing.

    Examples
    --------
    >>> from fractions import Fraction
    >>> decimal_value(Fraction(1, 4)), decimal_value(Fraction(635, 1702)), decimal_value(7)
    (('=', '0.25'), ('≈', '0.373090'), None)
    """
    if parts := ratio(number):
        return None if parts[1] == 1 and not length_note(*parts) else _rounded(*parts)
    if is_expression(number) and getattr(number, "is_number", False) and number.is_finite:
        return "≈", str(number.evalf(SIGNIFICANT_DIGITS))
    return None


def _rounded(numerator: fmpz, denominator: fmpz) -> tuple[str, str]:
    """Round correctly from a short quotient, as `Decimal` takes quadratic time to read a long integer."""
    magnitude = math.floor((numerator.bit_length() - denominator.bit_length()) * math.log10(2))
    shift = SIGNIFICANT_DIGITS + 3 - magnitude
    quotient, rest = divmod(abs(numerator) * fmpz(10) ** max(shift, 0), denominator * fmpz(10) ** max(-shift, 0))
    # A last digit of 1 stands for the remainder, so that a near tie is not taken for a tie.
    value = Decimal(f"{'-' * (numerator < 0)}{quotient}{int(rest != 0)}e{-shift - 1}")
    rounded = _CONTEXT.plus(value)
    if rounded != value:
        return "≈", f"{rounded:g}"
    plain = _CONTEXT.normalize(rounded)
    return "=", f"{plain:f}" if 0 <= plain.adjusted() < SIGNIFICANT_DIGITS else f"{plain:g}"


def _ball_text(ball: arb) -> str:
    """Show only digits that the ball vouches for, and the radius too if those are few."""
    if ball.is_exact() and ball.is_integer() and abs(ball) < 10**SIGNIFICANT_DIGITS:
        return str(ball.unique_fmpz())
    return str(ball.str(SIGNIFICANT_DIGITS, radius=ball.rel_accuracy_bits() < 4 * SIGNIFICANT_DIGITS))
