"""One value of a table or formula, as text or LaTeX."""

import re
from typing import Any

from flint import fmpz

from .escaping import latex_text, shortened, visible
from .numbers import decimal_value, is_number, is_sympy, length_note, ratio, short_digits, short_text, whole_text
from .parts import WithDecimal

LONGEST_CELL = 160


def words(value: Any) -> str:
    """Return a value that is no number: text, a truth value, a missing value, or a label of any type."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "–" if value is None else str(value)


def cell_text(value: Any) -> str:
    """Return a value on one line, with long numbers shortened."""
    if isinstance(value, WithDecimal):
        return " ".join([cell_text(value.value), *(decimal_value(value.value) or ())])
    return short_text(value) if is_number(value) else visible(words(value))


def screen_text(value: Any) -> str:
    """Return a value on one line, with long text shortened too."""
    return shortened(cell_text(value), LONGEST_CELL) if isinstance(value, str | tuple) else cell_text(value)


def whole_cell_text(value: Any) -> str:
    """Return a value with nothing left out."""
    return whole_text(value) if is_number(value) else "" if value is None else str(value)


def maths(value: Any) -> str:
    """Return a number or a sympy expression for LaTeX's maths mode, shortened as on a screen."""
    if isinstance(value, WithDecimal):
        decimal = decimal_value(value.value)
        return maths(value.value) + (f" {decimal_maths(' '.join(decimal))}" if decimal else "")
    if parts := ratio(value):
        note = length_note(*parts)
        return fraction_maths(*parts) + (rf"\text{{{note}}}" if note else "")
    if is_sympy(value):
        from .expressions import expression_latex

        return expression_latex(value)
    return decimal_maths(short_text(value))


def fraction_maths(numerator: fmpz, denominator: fmpz) -> str:
    """Return a fraction for maths mode, with an ellipsis for the middle of a long numerator or denominator."""
    top, bottom = (short_digits(part).replace("…", r"{\ldots}") for part in (abs(numerator), denominator))
    return "-" * (numerator < 0) + (top if denominator == 1 else rf"\frac{{{top}}}{{{bottom}}}")


def decimal_maths(text: str) -> str:
    """Return a decimal or a ball for maths mode, with powers of ten written out."""
    text = re.sub(r"e\+?(-?)0*(\d+)", r" \\times 10^{\1\2}", text)
    return text.replace("+/-", r"\pm").replace("≈", r"\approx").replace("inf", r"\infty")


def is_maths(value: Any) -> bool:
    """Whether a value is a number or an expression, with or without its decimal."""
    return is_number(value.value if isinstance(value, WithDecimal) else value)


def cell_latex(value: Any) -> str:
    """Return a value for LaTeX's text mode."""
    return f"${maths(value)}$" if is_maths(value) else latex_text(cell_text(value))
