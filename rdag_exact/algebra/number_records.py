"""Exact values as JSON."""

from collections.abc import Iterable

import sympy
from flint import fmpq
from sympy.printing.str import StrPrinter

from .balls import to_algebraic
from .real_algebraic import RealAlgebraic
from .root_expression import AlgebraicRoot, polynomial_text
from .univariate import coprime_integer_pair

_DIGITS = 17
# About two seconds of work on minimal polynomials.
_MOST_WORK = 25_000_000


class NumberWriter(StrPrinter):  # type: ignore[misc]
    """Writes sympy values with nothing shortened, each `AlgebraicRoot` as ``CRootOf(minimal polynomial, index)``.

    Where those polynomials would take long for the ``values`` given, each is written as a rational function of one of
    the ``generators`` instead.
    """

    printmethod = None

    def __init__(self, values: Iterable[sympy.Expr] = ()) -> None:
        super().__init__()
        numbers = [
            to_algebraic(root)
            for x in values
            if not x.is_Rational
            for root in x.atoms(AlgebraicRoot)
            if root.has_polynomial
        ]
        slow = sum(number.work for number in set(numbers)) > _MOST_WORK
        roots = dict.fromkeys(RealAlgebraic.of_root(number.root) for number in numbers if slow)
        self._names = {root: f"theta_{k}" for k, root in enumerate(roots, 1)}
        self.generators = {name: sympy.srepr(AlgebraicRoot(root)) for root, name in self._names.items()}

    def exact(self, value: sympy.Expr) -> str | None:
        """Return text that sympy reads back as the value, or ``None`` if it is known only by its digits."""
        if not value.is_Rational and not all(root.has_polynomial for root in value.atoms(AlgebraicRoot)):
            return None
        return str(self.doprint(value))

    def record(self, value: sympy.Expr) -> dict[str, str | None]:
        """Return the value exactly and as a decimal. That is text too, as it may lie outside a float's range."""
        return {"exact": self.exact(value), "decimal": str(value.evalf(_DIGITS)) if value.is_number else None}

    def _print_Rational(self, value: sympy.Rational) -> str:
        return str(fmpq(value.p, value.q))

    _print_Integer = _print_Rational

    def _print_AlgebraicRoot(self, value: AlgebraicRoot) -> str:
        number = to_algebraic(value)
        if not self._names or not (name := self._names.get(RealAlgebraic.of_root(number.root))):
            return str(sympy.srepr(value))
        numerator, denominator = (
            polynomial_text(p, name) for p in coprime_integer_pair(number.numerator, number.denominator)
        )
        return f"(({numerator})/({denominator}))"
