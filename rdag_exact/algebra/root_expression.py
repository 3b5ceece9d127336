"""Real algebraic numbers as sympy expressions: a rational, a square root, or an `AlgebraicRoot`."""

from __future__ import annotations

from functools import partial
from typing import Any

import mpmath
import sympy
from flint import arb, fmpq, fmpz_poly
from sympy.polys.polyerrors import BasePolynomialError

from rdag_exact.errors import ArgumentError
from rdag_exact.errors.arguments import brief

from .balls import sign, to_algebraic
from .numbers import to_sympy
from .real_algebraic import RealAlgebraic

_X = sympy.Symbol("x")
_LARGEST_RADICAND_BITS = 256
_LARGEST_FIELD_SEARCHED = 8
_LONGEST_PRINTED_BITS = 200


class AlgebraicRoot(sympy.AtomicExpr):  # type: ignore[misc]
    """A real algebraic number that finds its minimal polynomial only when asked, as that may be very long.

    ``float(x)`` and ``x.evalf(k)`` give proved digits, and comparisons of two such numbers are exact.
    ``x.as_crootof()`` is the same number as a sympy ``CRootOf``, and ``expression.rewrite(sympy.CRootOf)`` converts
    all those in an expression. A long one prints as ``algebraic(0.710353343550128...)``.
    """

    __slots__ = ("number",)

    is_number = is_real = is_algebraic = is_commutative = True

    number: RealAlgebraic

    def __new__(cls, number: RealAlgebraic) -> AlgebraicRoot:
        root: AlgebraicRoot = super().__new__(cls)
        root.number = number
        return root

    def __getnewargs__(self) -> tuple[Any, ...]:
        return (self.number,)

    @property
    def func(self) -> Any:
        """What rebuilds the number from its ``args``, of which an atom has none."""
        return partial(AlgebraicRoot, self.number)

    def _hashable_content(self) -> tuple[Any, ...]:
        return (self.number,)

    def as_crootof(self) -> sympy.Expr:
        """Return the number as a root of its minimal polynomial."""
        return sympy.CRootOf(minimal_polynomial(self), self.number.index)

    def _eval_rewrite(self, rule: Any, args: Any, **hints: Any) -> sympy.Expr | None:
        return self.as_crootof() if rule is sympy.CRootOf else None

    def _eval_Eq(self, other: Any) -> sympy.Basic | None:
        is_decided = other.is_number and other.is_real and other.is_algebraic
        return sympy.sympify(sign(self - other) == 0) if is_decided else None

    def _eval_evalf(self, prec: int) -> sympy.Float:
        return to_float(self.number.ball(prec + 8), prec)

    def _eval_is_extended_positive(self) -> bool:
        return self.number.leading_bits[1] > 0

    def _eval_is_extended_negative(self) -> bool:
        return self.number.leading_bits[1] < 0

    def _eval_is_rational(self) -> bool:
        return False

    def _is_short(self) -> bool:
        return self.number.size * self.number.field.degree() <= _LONGEST_PRINTED_BITS

    def _sympystr(self, printer: Any) -> str:
        return str(printer.doprint(self.as_crootof())) if self._is_short() else f"algebraic({self.evalf()}...)"

    def _latex(self, printer: Any) -> str:
        if self._is_short():
            return str(sympy.latex(self.as_crootof()))
        return rf"\operatorname{{algebraic}}\left({sympy.latex(self.evalf())}\ldots\right)"

    def _sympyrepr(self, printer: Any) -> str:
        return f"CRootOf({polynomial_text(self.number.minimal_polynomial, 'x')}, {self.number.index})"


def to_float(ball: arb, bits: int = 53) -> sympy.Float:
    """Return the centre of a ball as a sympy decimal, which cannot underflow."""
    mantissa, exponent = ball.mid().man_exp()
    return sympy.Float(mpmath.mpf((int(mantissa), int(exponent)), prec=bits), precision=bits)


def polynomial_text(polynomial: fmpz_poly, name: str) -> str:
    """Write a polynomial as sympy reads it, however long its coefficients are."""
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

    Unlike ``sympy.minimal_polynomial``, it takes an `AlgebraicRoot` and expressions in them.

    Parameters
    ----------
    number : sympy number
        Rational or algebraic.

    Returns
    -------
    sympy.Poly
    """
    if isinstance(number, sympy.Expr) and number.is_number and number.has(AlgebraicRoot):
        return sympy.Poly([int(c) for c in reversed(to_algebraic(number).minimal_polynomial.coeffs())], _X)
    try:
        if isinstance(number, sympy.Expr) and number.is_number:
            return sympy.Poly(sympy.minimal_polynomial(number, _X, polys=True).all_coeffs(), _X)
    except BasePolynomialError:
        pass
    raise ArgumentError(f"number must be an algebraic sympy number, not {brief(number)}")
