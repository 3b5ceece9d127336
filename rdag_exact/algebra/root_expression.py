"""Real algebraic numbers as sympy expressions: a rational, a square root, or an `AlgebraicRoot`."""

from __future__ import annotations

import operator
from collections.abc import Callable
from functools import partial
from numbers import Rational
from typing import Any

import sympy
from flint import arb, fmpq, fmpz_poly
from mpmath.libmp import from_man_exp
from sympy.polys.polyerrors import BasePolynomialError

from rdag_exact.errors import ArgumentError, UndecidedError
from rdag_exact.errors.arguments import brief

from .balls import sign, to_algebraic, to_ball
from .numbers import to_sympy
from .precision import working_precision
from .real_algebraic import CLOSE, RealAlgebraic, leading_bits

_X = sympy.Symbol("x")
_LARGEST_RADICAND_BITS = 256
_LARGEST_FIELD_SEARCHED = 8
_LONGEST_PRINTED_BITS = 200


class AlgebraicRoot(sympy.AtomicExpr):  # type: ignore[misc]
    """A real algebraic number that finds its minimal polynomial only when asked, as that may be very long.

    ``float(x)`` and ``x.evalf(k)`` give proved digits. A comparison is exact, or raises `UndecidedError`.
    ``x.as_crootof()`` is the same number as a sympy ``CRootOf``, and ``expression.rewrite(sympy.CRootOf)`` converts
    all those in an expression. A long one prints as ``algebraic(0.710353343550128...)``.
    """

    __slots__ = ("number",)

    is_number = is_real = is_algebraic = is_commutative = True

    # An irrational `RealAlgebraic`, or an `EnclosedReal`, which may be any algebraic number.
    number: Any

    def __new__(cls, number: Any) -> AlgebraicRoot:
        root: AlgebraicRoot = super().__new__(cls)
        root.number = number
        return root

    def __getnewargs__(self) -> tuple[Any, ...]:
        return (self.number,)

    @property
    def func(self) -> Any:
        """What rebuilds the number from its ``args``, of which an atom has none."""
        return partial(AlgebraicRoot, self.number)

    @property
    def is_in_field(self) -> bool:
        """Whether the number is held in a number field, rather than by balls."""
        return isinstance(self.number, RealAlgebraic)

    @property
    def has_polynomial(self) -> bool:
        """Whether the number is in a number field, or known equations will put it in one."""
        return self.is_in_field or self.number.is_solvable

    def _hashable_content(self) -> tuple[Any, ...]:
        # sympy sorts by this, so it must not need a proof.
        return (hash(self),)

    def __hash__(self) -> int:
        if self.has_polynomial and not self.is_in_field:
            return hash(
                leading_bits(self.number.ball(64)) or leading_bits(self.number.ball(256)) or self.number.exact()
            )
        return hash(self.number)

    def __eq__(self, other: Any) -> bool:
        if not isinstance(other, AlgebraicRoot):
            is_plain = isinstance(other, Rational) or (_is_real_algebraic(other) and not other.has(AlgebraicRoot))
            if self.is_in_field or not is_plain:
                return False
        elif self.is_in_field == other.is_in_field and ((same := self.number == other.number) or self.is_in_field):
            return bool(same)
        for bits in 64, 256, CLOSE:
            with working_precision(bits):
                if not to_ball(self).overlaps(to_ball(other)):
                    return False
        if isinstance(other, AlgebraicRoot) and self.has_polynomial and other.has_polynomial:
            return to_algebraic(self) == to_algebraic(other)
        # True would need equal hashes, and sympy's cache would then ask this of every pair that cannot be decided.
        raise UndecidedError(
            f"{self} and {other} agree to some 300 digits, which does not prove them equal: x.equals(y) seeks a proof"
        )

    def equals(self, other: Any, failing_expression: bool = False) -> Any:
        """Decide whether two numbers are equal, or raise `UndecidedError`."""
        return self._compared(other, operator.eq, lambda x: sympy.Expr.equals(self, x, failing_expression))

    def _compared(self, other: Any, holds: Callable[[int, int], bool], otherwise: Callable[[Any], Any]) -> Any:
        if isinstance(other, Rational) or _is_real_algebraic(other):
            return holds(sign(self - other), 0)
        return otherwise(other)

    def __lt__(self, other: Any) -> Any:
        return sympy.sympify(self._compared(other, operator.lt, super().__lt__))

    def __le__(self, other: Any) -> Any:
        return sympy.sympify(self._compared(other, operator.le, super().__le__))

    def __gt__(self, other: Any) -> Any:
        return sympy.sympify(self._compared(other, operator.gt, super().__gt__))

    def __ge__(self, other: Any) -> Any:
        return sympy.sympify(self._compared(other, operator.ge, super().__ge__))

    def as_crootof(self) -> sympy.Expr:
        """Return the number as a root of its minimal polynomial."""
        return sympy.CRootOf(minimal_polynomial(self), to_algebraic(self).index)

    def _eval_rewrite(self, rule: Any, args: Any, **hints: Any) -> sympy.Expr | None:
        return self.as_crootof() if rule is sympy.CRootOf else None

    def _eval_Eq(self, other: Any) -> sympy.Basic | None:
        return sympy.sympify(self.equals(other)) if _is_real_algebraic(other) else None

    def _ball(self, bits: int) -> arb:
        ball: arb = self.number.ball(bits) if self.is_in_field else self.number.accurate_ball(bits)
        return ball

    def __float__(self) -> float:
        return float(self._ball(55)) + 0.0

    def _eval_evalf(self, prec: int) -> sympy.Expr:
        return sympy.S.Zero if 0 in (ball := self._ball(prec + 8)) else to_float(ball, prec)

    def evalf(self, n: int | None = 15, *args: Any, **options: Any) -> Any:
        """Return n proved digits. A number too near 0 to have any gives a bound in sympy's way, such as 0.e-350."""
        value = super().evalf(n, *args, **options)
        return (
            to_float(abs(self._ball(4 * (n or 15))).upper(), 1) if value.is_zero and not options.get("chop") else value
        )

    n = evalf

    def _eval_is_extended_positive(self) -> bool | None:
        return None if 0 in (ball := self.number.ball(64)) else bool(ball > 0)

    def _eval_is_extended_negative(self) -> bool | None:
        return None if 0 in (ball := self.number.ball(64)) else bool(ball < 0)

    def _eval_is_rational(self) -> bool | None:
        return False if self.is_in_field else None

    def _is_short(self) -> bool:
        return self.is_in_field and self.number.size * self.number.field.degree() <= _LONGEST_PRINTED_BITS

    def _sympystr(self, printer: Any) -> str:
        return str(printer.doprint(self.as_crootof())) if self._is_short() else f"algebraic({self.evalf()!s}...)"

    def _latex(self, printer: Any) -> str:
        if self._is_short():
            return str(sympy.latex(self.as_crootof()))
        return rf"\operatorname{{algebraic}}\left({sympy.latex(self.evalf())}\ldots\right)"

    def _sympyrepr(self, printer: Any) -> str:
        if not self.has_polynomial:
            return str(self)
        number = to_algebraic(self)
        return f"CRootOf({polynomial_text(number.minimal_polynomial, 'x')}, {number.index})"


def _is_real_algebraic(value: Any) -> bool:
    """Whether `sign` takes an expression."""
    if not isinstance(value, sympy.Expr) or value.is_Rational or isinstance(value, AlgebraicRoot | sympy.CRootOf):
        return getattr(value, "is_real", None) is True
    if value.is_Pow:
        return value.exp.is_Rational and _is_real_algebraic(value.base) and bool(value.exp.is_Integer or value.is_real)
    return (value.is_Add or value.is_Mul) and all(map(_is_real_algebraic, value.args))


def to_float(ball: arb, bits: int = 53) -> sympy.Float:
    """Return the centre of a ball as a sympy decimal, which cannot underflow."""
    mantissa, exponent = ball.mid().man_exp()
    return sympy.Float(from_man_exp(int(mantissa), int(exponent), bits, "n") if mantissa else 0, precision=bits)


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

    Raises
    ------
    UndecidedError
        If the number is known only by its digits, and its degree is above about 20.

    Examples
    --------
    >>> import rdag_exact as rd
    >>> sample = rd.Sample.from_table({"p": [1, 0], "x": [2, 1], "y": [3, 2]}, mean="zero")
    >>> slope = rd.mle(rd.RDAG.parse("a: p -> x, p -> y"), sample).coefficients["a"]
    >>> rd.minimal_polynomial(slope).as_expr(), slope.evalf(25)
    (2*x**3 - 15*x**2 + 42*x - 41, 2.181082873627752133895791)
    """
    if isinstance(number, sympy.Expr) and number.is_number and number.has(AlgebraicRoot):
        return sympy.Poly([int(c) for c in reversed(to_algebraic(number).minimal_polynomial.coeffs())], _X)
    try:
        if isinstance(number, sympy.Expr) and number.is_number:
            return sympy.Poly(sympy.minimal_polynomial(number, _X, polys=True).all_coeffs(), _X)
    except BasePolynomialError:
        pass
    raise ArgumentError(f"number must be an algebraic sympy number, not {brief(number)}")
