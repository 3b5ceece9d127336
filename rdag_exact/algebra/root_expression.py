"""Real algebraic numbers as sympy expressions: a rational, a square root, or a root of the minimal polynomial."""

from __future__ import annotations

from typing import Any

import sympy
from flint import fmpq, fmpz_poly
from mpmath.libmp import from_man_exp
from sympy.polys.polyerrors import BasePolynomialError

from rdag_exact.errors import ArgumentError
from rdag_exact.errors.arguments import brief

from .numbers import to_sympy
from .real_algebraic import RealAlgebraic
from .real_roots import real_roots
from .univariate import coprime_integer_pair

_X = sympy.Symbol("x")
_LARGEST_RADICAND_BITS = 256
_LARGEST_FIELD_SEARCHED = 8
_LONGEST_PRINTED_BITS = 200


class AlgebraicRoot(sympy.CRootOf):  # type: ignore[misc]
    """An irrational real algebraic number: the root number ``index``, from the left, of its minimal polynomial.

    It is a sympy ``CRootOf`` that finds its polynomial only when asked, as that may have many thousands of digits.
    ``evalf`` gives any number of decimals, and ``==`` with any ``CRootOf`` is exact. A long one prints as
    ``algebraic(0.710353343550128...)``.
    """

    __slots__ = ("number",)

    is_Atom = is_real = is_irrational = is_algebraic = True
    is_imaginary = False
    args = ()

    number: RealAlgebraic

    def __new__(cls, number: RealAlgebraic) -> AlgebraicRoot:
        root: AlgebraicRoot = sympy.Expr.__new__(cls)
        root.number = number
        return root

    @property  # type: ignore[misc]
    def __class__(self) -> Any:
        # sympy.minimal_polynomial and all that builds on it test `x.__class__ is CRootOf`, and have no hook for a
        # subclass. A plain CRootOf will not do: it needs its polynomial at once, and isolates its roots slowly.
        return sympy.CRootOf

    @property
    def poly(self) -> sympy.PurePoly:
        """The minimal polynomial, over the integers."""
        return sympy.PurePoly([int(c) for c in reversed(self.number.minimal_polynomial.coeffs())], _X, domain="ZZ")

    @property
    def index(self) -> int:
        """How many real roots of the minimal polynomial are smaller."""
        return self.number.index

    def _eval_evalf(self, prec: int, **options: Any) -> sympy.Float:
        mantissa, exponent = self.number.ball(prec + 8).mid().man_exp()
        return sympy.Float._new(from_man_exp(int(mantissa), int(exponent), prec, "n"), prec)

    def _eval_is_extended_positive(self) -> bool:
        return self.number.leading_bits[1] > 0

    def _eval_is_extended_negative(self) -> bool:
        return self.number.leading_bits[1] < 0

    def _hashable_content(self) -> tuple[Any, ...]:
        return (self.number,)

    def __eq__(self, other: object) -> bool:
        # sympy.Eq relies on this too, and would call two equal roots different.
        if isinstance(other, AlgebraicRoot):
            return self.number == other.number
        if isinstance(other, sympy.CRootOf) and other.is_real:
            root = real_roots(fmpz_poly([int(c) for c in reversed(other.poly.all_coeffs())]))[other.index]
            return self.number == RealAlgebraic.of_root(root)
        return False

    __hash__ = sympy.Expr.__hash__

    def doit(self, **hints: Any) -> AlgebraicRoot:
        """Return the number, which is already evaluated."""
        return self

    def _eval_simplify(self, **options: Any) -> AlgebraicRoot:
        return self

    def _is_short(self) -> bool:
        return self.number.size * self.number.field.degree() <= _LONGEST_PRINTED_BITS

    def _sympystr(self, printer: Any) -> str:
        return str(printer._print_ComplexRootOf(self)) if self._is_short() else f"algebraic({self.evalf()}...)"

    def _pretty(self, printer: Any) -> Any:
        return printer._print_ComplexRootOf(self) if self._is_short() else printer._print(sympy.Symbol(str(self)))

    def _latex(self, printer: Any) -> str:
        if self._is_short():
            return rf"\operatorname{{CRootOf}}\left({printer._print(self.expr)}, {self.index}\right)"
        return rf"\operatorname{{algebraic}}\left({printer._print(self.evalf())}\ldots\right)"

    def _sympyrepr(self, printer: Any) -> str:
        return self.whole_text()

    def whole_text(self) -> str:
        """Return the number as ``CRootOf(polynomial, index)``, however long that is."""
        return f"CRootOf({_polynomial_text(self.number.minimal_polynomial, 'x')}, {self.index})"

    @property
    def generator(self) -> AlgebraicRoot:
        """The root of the eliminated score equations, of which each value at one critical point is a function."""
        return AlgebraicRoot(RealAlgebraic.of_root(self.number.root))

    def quotient_text(self, name: str) -> str:
        """Return the number exactly, in a ``name`` that stands for the `generator`. It needs no minimal polynomial."""
        above, below = coprime_integer_pair(self.number.above, self.number.below)
        return f"({_polynomial_text(above, name)})/({_polynomial_text(below, name)})"

    def __reduce_ex__(self, protocol: Any) -> tuple[Any, ...]:
        return AlgebraicRoot, (self.number,)


def _polynomial_text(polynomial: fmpz_poly, name: str) -> str:
    powers = ["", f"*{name}", *(f"*{name}**{k}" for k in range(2, len(polynomial)))]
    terms = [f"{c}{power}" for c, power in zip(polynomial.coeffs(), powers, strict=False) if c]
    return " + ".join(reversed(terms)).replace("+ -", "- ")


def algebraic_expression(number: RealAlgebraic) -> sympy.Expr:
    """Return a number in its plainest exact form."""
    if number.rational is not None:
        return to_sympy(number.rational)
    degree = number.field.degree()
    if degree % 2 == 0 and degree <= _LARGEST_FIELD_SEARCHED and number.minimal_polynomial.degree() == 2:
        c, b, a = number.minimal_polynomial.coeffs()
        if (radicand := b * b - 4 * a * c).bit_length() <= _LARGEST_RADICAND_BITS:
            return to_sympy(fmpq(-b, 2 * a)) + to_sympy(fmpq(2 * number.index - 1, 2 * a)) * sympy.sqrt(int(radicand))
    return AlgebraicRoot(number)


def minimal_polynomial(number: Any) -> sympy.Poly:
    """Return the minimal polynomial of an exact number of a fit, in ``x``, with coprime integer coefficients.

    It agrees with ``sympy.minimal_polynomial``, and is much quicker for an `AlgebraicRoot`.

    Parameters
    ----------
    number : sympy number
        Rational or algebraic.

    Returns
    -------
    sympy.Poly

    Examples
    --------
    >>> import rdag_exact as rd
    >>> sample = rd.Sample.from_table({"p": [1, 0], "x": [2, 1], "y": [3, 2]}, mean="zero")
    >>> slope = rd.mle(rd.RDAG.parse("a: p -> x, p -> y"), sample).coefficients["a"]
    >>> rd.minimal_polynomial(slope).as_expr(), slope.evalf(25)
    (2*x**3 - 15*x**2 + 42*x - 41, 2.181082873627752133895791)
    """
    if isinstance(number, AlgebraicRoot):
        return sympy.Poly(number.poly)
    try:
        if isinstance(number, sympy.Expr) and number.is_number:
            return sympy.minimal_polynomial(number, _X, polys=True)
    except BasePolynomialError:
        pass
    raise ArgumentError(f"number must be an algebraic sympy number, not {brief(number)}")
