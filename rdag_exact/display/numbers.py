"""Numbers as text: shortened for a screen, or whole for a file. Python's own ``str`` refuses over 4,300 digits."""

import math
import sys
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal
from typing import Any

from flint import arb, fmpq, fmpz

from .rationals import length_note, ratio, short_fraction

SIGNIFICANT_DIGITS = 6
_CONTEXT = Context(SIGNIFICANT_DIGITS, Emin=MIN_EMIN, Emax=MAX_EMAX)


def _is_sympy(value: object) -> bool:
    """Whether a value is a sympy expression or matrix. Does not import sympy."""
    sympy = sys.modules.get("sympy")
    return sympy is not None and isinstance(value, sympy.Basic | sympy.MatrixBase)


def is_expression(value: Any) -> bool:
    """Whether a value needs sympy's printers, as it is more than a fraction or a decimal."""
    return _is_sympy(value) and not (getattr(value, "is_Rational", False) or getattr(value, "is_Float", False))


def is_number(value: object) -> bool:
    """Whether a value is set as a number or a formula, rather than as words."""
    return ratio(value) is not None or isinstance(value, float | Decimal | arb) or _is_sympy(value)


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
