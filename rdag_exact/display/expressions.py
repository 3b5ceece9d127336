"""sympy expressions as text and LaTeX of bounded length. Imported only when there is an expression to show."""

import re
from itertools import islice
from typing import Any

import sympy
from flint import fmpq, fmpz
from sympy.printing.latex import LatexPrinter, translate
from sympy.printing.printer import Printer
from sympy.printing.str import StrPrinter

from .escaping import latex_text, maths_letters, shortened, visible
from .rationals import fraction_maths, short_fraction

_MOST_NODES = 120
_MOST_TERMS = 12
_KEPT_TERMS = 4
_LONGEST_NAME = 60
# A colour such as "proton" is no edge, so each end must close with a digit or be one letter, and spell no word.
_END = r"([A-Za-z]{0,12}?[0-9]{1,12}|[A-Za-z])"
_EDGE = re.compile(rf"lambda_(?!(?i:atom|stop)$|.*to.*to){_END}to{_END}")


class _Abridged(Printer):  # type: ignore[misc]
    """Keeps the first terms of a long sum, and leaves out whatever comes after a number of subexpressions."""

    dots: str
    term_count: str

    def __init__(self, expression: Any) -> None:
        # Sorting the terms walks the whole expression.
        small = next(islice(sympy.preorder_traversal(expression), _MOST_NODES, None), None) is None
        super().__init__({"order": None if small else "none"})
        self._budget = _MOST_NODES * (4 if small else 1)

    def _print(self, expression: Any, **options: Any) -> str:
        self._budget -= 1
        if self._budget < 0 and not getattr(expression, "is_Atom", True):
            return self.dots
        if isinstance(expression, sympy.Add) and len(expression.args) > _MOST_TERMS:
            first = super()._print(sympy.Add(*expression.args[:_KEPT_TERMS], evaluate=False))
            return f"{first} + {self.dots} {self.term_count % format(len(expression.args), ',')}"
        return str(super()._print(expression, **options))


class _ShortText(_Abridged, StrPrinter):  # type: ignore[misc]
    dots = "…"
    term_count = "[%s terms]"

    def _print_Rational(self, number: Any) -> str:
        return short_fraction(fmpz(number.p), fmpz(number.q))

    _print_Integer = _print_Rational

    def _print_Symbol(self, symbol: Any) -> str:
        return visible(shortened(symbol.name, _LONGEST_NAME))


class _ShortLatex(_Abridged, LatexPrinter):  # type: ignore[misc]
    dots = r"\ldots"
    term_count = r"\text{ [%s terms]}"

    def _print_Rational(self, number: Any) -> str:
        return fraction_maths(fmpz(number.p), fmpz(number.q))

    def _print_Symbol(self, symbol: Any, style: str = "plain") -> str:
        if edge := _EDGE.fullmatch(symbol.name):
            return rf"\lambda_{{{edge[1]} \to {edge[2]}}}"
        if len(symbol.name) <= _LONGEST_NAME and re.fullmatch(r"[^\W_]+(_[^\W_]+)*", symbol.name):
            # sympy runs subscripts together, so that sigma_1_12 would look like sigma_11_2.
            stem, *words = symbol.name.split("_")
            if len(words) > 1 and max(map(len, words)) > 1:
                return f"{translate(stem)}_{{{','.join(map(translate, words))}}}"
            return str(super()._print_Symbol(symbol, style))
        return rf"\text{{{latex_text(shortened(symbol.name, _LONGEST_NAME))}}}"


class _WholeText(StrPrinter):  # type: ignore[misc]
    def _print_Rational(self, number: Any) -> str:
        return str(fmpq(number.p, number.q))

    _print_Integer = _print_Rational


def expression_text(expression: Any) -> str:
    """Return an expression as text, with long numbers and long sums shortened."""
    return str(_ShortText(expression).doprint(expression))


def expression_latex(expression: Any) -> str:
    """Return an expression for maths mode, with long numbers and long sums shortened."""
    return maths_letters(_ShortLatex(expression).doprint(expression))


def whole_expression_text(expression: Any) -> str:
    """Return an expression with nothing left out."""
    return str(_WholeText().doprint(expression))
