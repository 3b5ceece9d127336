"""One value of a table or formula, as text or LaTeX."""

import re
from typing import Any, NamedTuple

from .escaping import latex_text, shortened, visible
from .numbers import decimal_value, is_expression, is_number, short_text, whole_text
from .parts import WithDecimal
from .rationals import fraction_maths, length_note, ratio, short_fraction

_LONGEST_CELL = 160
POWER_OF_TEN = re.compile(r"(?<=\d)e\+?(-?)0*(\d+)")


class Digits(NamedTuple):
    """A number that is already text, and is still to be set as a number. A decimal starts with its sign, = or ≈."""

    text: str


def is_maths(value: Any) -> bool:
    """Whether a value is a number or an expression, with or without its decimal."""
    return isinstance(value, Digits) or is_number(value.value if isinstance(value, WithDecimal) else value)


def exact_and_decimal(value: Any) -> tuple[Any, Digits | str]:
    """Split a value from its decimal, which is empty if it has none. The decimal takes the place of a digit count."""
    if not isinstance(value, WithDecimal):
        return value, ""
    decimal, parts = decimal_value(value.value), ratio(value.value)
    return Digits(short_fraction(*parts)) if parts else value.value, Digits(" ".join(decimal)) if decimal else ""


def cell_text(value: Any) -> str:
    """Return a value on one line, with long numbers shortened."""
    if isinstance(value, WithDecimal):
        return " ".join(filter(None, map(cell_text, exact_and_decimal(value))))
    if isinstance(value, Digits):
        return value.text
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "–" if value is None else visible(short_text(value))


def screen_text(value: Any) -> str:
    """Return a value on one line, with long text shortened too."""
    return cell_text(value) if is_maths(value) else shortened(cell_text(value), _LONGEST_CELL)


def whole_cell_text(value: Any) -> str:
    """Return a value with nothing left out."""
    return "" if value is None else whole_text(value)


def maths(value: Any) -> str:
    """Return a number or a sympy expression for LaTeX's maths mode, shortened as on a screen."""
    exact, decimal = (value.value, exact_and_decimal(value)[1]) if isinstance(value, WithDecimal) else (value, "")
    after = f" {_decimal_maths(cell_text(decimal))}" if decimal else ""
    if parts := ratio(exact):
        note = length_note(*parts)
        return fraction_maths(*parts) + (rf"\text{{{note}}}" if note and not after else after)
    if is_expression(exact):
        from .expressions import expression_latex

        return expression_latex(exact) + after
    return _decimal_maths(exact.text if isinstance(exact, Digits) else short_text(exact))


def _decimal_maths(text: str) -> str:
    text = POWER_OF_TEN.sub(r" \\times 10^{\1\2}", text)
    return text.replace("+/-", r"\pm").replace("≈", r"\approx").replace("inf", r"\infty")


def cell_latex(value: Any) -> str:
    """Return a value for LaTeX's text mode."""
    return f"${maths(value)}$" if is_maths(value) else latex_text(cell_text(value))
