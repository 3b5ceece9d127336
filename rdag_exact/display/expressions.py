"""sympy expressions as text and LaTeX of bounded length. Imported only when there is an expression to show."""

import re
from typing import Any

import sympy
from flint import fmpq, fmpz
from sympy.printing.latex import LatexPrinter
from sympy.printing.str import StrPrinter

from .escaping import shortened, visible
from .numbers import SIGNIFICANT_DIGITS, short_digits

_MOST_NODES = 200
_MOST_TERMS = 8
_LONGEST_NAME = 40
_GREEK = {"λ": r"\lambda", "ω": r"\omega", "σ": r"\sigma"}


class _WholeText(StrPrinter):  # type: ignore[misc]
    def _print_Rational(self, number: Any) -> str:
        return str(fmpq(number.p, number.q))

    _print_Integer = _print_Rational


def _fits(expression: Any) -> bool:
    return all(count < _MOST_NODES for count, _ in enumerate(sympy.preorder_traversal(expression)))


def whole_expression_text(expression: Any) -> str:
    return str(_WholeText().doprint(expression))


def expression_text(expression: Any) -> str:
    return shortened(whole_expression_text(expression), 200)


def expression_latex(expression: Any) -> str:
    return str(sympy.latex(expression))
