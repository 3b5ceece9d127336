"""Polynomials in real symbols over a number field, with a zero test that is a proof.

An element is a FLINT polynomial in the symbols and one more variable, which stands for a primitive element of the
field. It is zero exactly when its remainder by that element's minimal polynomial is.
"""

from collections.abc import Iterable, Sequence
from functools import reduce
from typing import Any, TypeAlias

import sympy
from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx, fmpq_poly
from sympy.polys.polyerrors import BasePolynomialError

from rdag_exact.errors import ArgumentError
from rdag_exact.errors.arguments import brief
from rdag_exact.errors.limits import FIELD_DEGREE, NESTING, OPERATIONS, STEPS, SYMBOLS, TERMS

from .numbers import to_fmpq, to_sympy
from .root_expression import AlgebraicRoot

Quotient: TypeAlias = tuple[fmpq_mpoly, fmpq_mpoly]

_JOB = "computing with symbolic data"


def gaussian_rational(value: Any) -> sympy.Expr:
    """Return a complex float with both parts as the decimals that were typed."""
    return to_sympy(to_fmpq(value.real)) + sympy.I * to_sympy(to_fmpq(value.imag))


def irrational_parts(value: sympy.Expr, depth: int = 0) -> set[sympy.Expr]:
    """Return the symbols and algebraic numbers of which a value is a rational function. Refuse any other value."""
    NESTING.check(depth, _JOB)
    if value.is_Rational or value.is_Float:
        return set()
    if value.is_Add or value.is_Mul:
        return set().union(*(irrational_parts(part, depth + 1) for part in value.args))
    if value.is_Pow and value.exp.is_Rational:
        TERMS.check(2 * value.exp.p**2, "a power in the data")
        FIELD_DEGREE.check(value.exp.q)
        parts = irrational_parts(value.base, depth + 1)
        if value.exp.is_Integer:
            return parts
    if value.is_Symbol:
        if not value.is_commutative or value.is_real is False or (value.is_complex and not value.is_real):
            raise ArgumentError(f"symbols stand for real numbers, but {value} is declared otherwise: write x + I*y")
    elif not all(root.is_real for root in value.atoms(sympy.CRootOf)):
        raise ArgumentError(f"{brief(value)} holds a CRootOf that is not real: write it as a + I*b, with a and b real")
    elif not (value.is_number and value.is_algebraic) or value.has(sympy.Float):
        raise ArgumentError(
            f"{brief(value)} is not built from symbols and algebraic numbers by +, -, * and /, "
            "so it has no sound test for zero"
        )
    return {value}


class SymbolicRing:
    """The ring that holds some sympy values and their complex conjugates."""

    def __init__(self, values: Iterable[sympy.Expr]) -> None:
        parts = sorted(set().union(*map(irrational_parts, values)), key=sympy.default_sort_key)
        self.symbols = [part for part in parts if part.is_Symbol]
        SYMBOLS.check(len(self.symbols))
        self._conjugates = {part: part if part.is_Symbol else _conjugate(part) for part in parts}
        numbers = [x for pair in self._conjugates.items() for x in pair if not x.is_Symbol]
        # The conjugate of I is -I: a sign need not cost a step in building the field.
        numbers = list(dict.fromkeys(x.as_coeff_Mul()[1] for x in numbers))
        self._minimal, self._powers, images = _number_field(numbers)
        self._context = fmpq_mpoly_ctx.get(("x", len(self.symbols) + 1), "lex")
        self.one = self._context.constant(1)
        self._modulus = self._lifted(self._minimal)
        self._images = dict(zip(self.symbols, self._context.gens()[1:], strict=True))
        self._images.update(zip(numbers, map(self._lifted, images), strict=True))

    def _lifted(self, number: fmpq_poly) -> fmpq_mpoly:
        return self._context.from_dict({(k, *[0] * len(self.symbols)): c for k, c in enumerate(number.coeffs())})

    def reduced(self, element: fmpq_mpoly) -> fmpq_mpoly:
        """Return the normal form of an element, which is zero only if the element is."""
        return element % self._modulus

    @staticmethod
    def times(left: fmpq_mpoly, right: fmpq_mpoly) -> fmpq_mpoly:
        """Multiply, unless that would keep FLINT busy for long."""
        OPERATIONS.check(2_000 * len(left) * len(right), _JOB)
        return left * right

    def cleared(self, values: Sequence[sympy.Expr], *, conjugate: bool = False) -> tuple[list[fmpq_mpoly], fmpq_mpoly]:
        """Return some values, or their conjugates, as numerators over one denominator."""
        quotients = [self._quotient(value, conjugate) for value in values]
        common = self.one
        for _, denominator in quotients:
            common = self.times(common, denominator / denominator.gcd(common))
        return [
            self.reduced(self.times(numerator, common / denominator)) for numerator, denominator in quotients
        ], self.reduced(common)

    def _quotient(self, value: sympy.Expr, conjugate: bool) -> Quotient:
        if value.is_Number:
            return self.one * to_fmpq(value), self.one
        if value in self._conjugates:
            factor, part = (self._conjugates[value] if conjugate else value).as_coeff_Mul()
            return self._images[part] * to_fmpq(factor), self.one
        if not value.is_Pow:
            parts = [self._quotient(part, conjugate) for part in value.args]
            return reduce(self._sum if value.is_Add else self._product, parts)
        numerator, denominator = self._quotient(value.base, conjugate)
        if value.exp < 0 and numerator.is_zero():
            raise ArgumentError(f"{brief(value)} divides by zero")
        return reduce(
            self._product,
            [(numerator, denominator) if value.exp > 0 else (denominator, numerator)] * abs(int(value.exp)),
        )

    def _product(self, left: Quotient, right: Quotient) -> Quotient:
        return self.reduced(self.times(left[0], right[0])), self.reduced(self.times(left[1], right[1]))

    def _sum(self, left: Quotient, right: Quotient) -> Quotient:
        numerator = self.times(left[0], right[1]) + self.times(left[1], right[0])
        return self.reduced(numerator), self.reduced(self.times(left[1], right[1]))

    def expression(self, numerator: fmpq_mpoly, denominator: fmpq_mpoly | None = None) -> sympy.Expr:
        """Return an element, or a quotient of two, for sympy."""
        numerator, denominator = self.reduced(numerator), self.reduced(self.one if denominator is None else denominator)
        common = numerator.gcd(denominator)
        numerator, denominator = numerator / common, denominator / common
        if not any(denominator.degrees()[1:]):
            number = fmpq_poly(
                [denominator[(k, *[0] * len(self.symbols))] for k in range(denominator.degrees()[0] + 1)]
            )
            return self._expanded(self.reduced(numerator * self._lifted(number.xgcd(self._minimal)[1])))
        unit = reduce(fmpq.gcd, denominator.coeffs(), fmpq(0)) * (1 if denominator.leading_coefficient() > 0 else -1)
        return self._expanded(numerator / unit) / self._expanded(denominator / unit)

    def _expanded(self, element: fmpq_mpoly) -> sympy.Expr:
        # sympy builds a term some 400 times more slowly than Python passes through a short loop.
        STEPS.check(400 * len(element), _JOB)
        terms = []
        for (power, *exponents), coefficient in element.terms():
            monomial = [symbol ** int(k) for symbol, k in zip(self.symbols, exponents, strict=True) if k]
            terms += [sympy.Mul(to_sympy(coefficient), x, *monomial) for x in sympy.Add.make_args(self._powers[power])]
        return sympy.Add(*terms)

    def symbolic_factors(self, element: fmpq_mpoly) -> list[sympy.Expr]:
        """Return factors with symbols in them: the element is zero exactly where one of them is."""
        factors = self.reduced(element).factor_squarefree()[1]
        return [self._expanded(factor) for factor, _ in factors if any(factor.degrees()[1:])]


def _conjugate(number: sympy.Expr) -> sympy.Expr:
    mirrored = sympy.conjugate(number)
    return sympy.expand_complex(mirrored) if mirrored.has(sympy.conjugate) else mirrored


def _number_field(numbers: list[sympy.Expr]) -> tuple[fmpq_poly, list[sympy.Expr], list[fmpq_poly]]:
    """Return a primitive element's minimal polynomial and powers, and each number as a polynomial in it."""
    minimal, element, images = fmpq_poly([0, 1]), sympy.S.Zero, []
    try:
        # One number at a time, so that a field past the limit is refused before sympy builds it.
        known = [number.rewrite(sympy.CRootOf) if number.has(AlgebraicRoot) else number for number in numbers]
        for count, number in enumerate(known, 1):
            FIELD_DEGREE.check(minimal.degree() * sympy.minimal_polynomial(number, polys=True).degree())
            polynomial, weights, images = sympy.primitive_element(known[:count], ex=True, polys=True)
            minimal = _polynomial(polynomial.all_coeffs())
            element = sympy.Add(*(weight * x for weight, x in zip(weights, numbers, strict=False)))
    except (BasePolynomialError, NotImplementedError):
        raise ArgumentError(f"no minimal polynomial was found for {brief(number)}") from None
    powers = [sympy.S.One]
    while len(powers) < minimal.degree():
        powers.append(sympy.expand(powers[-1] * element))
    return minimal, powers, list(map(_polynomial, images))


def _polynomial(descending: Sequence[Any]) -> fmpq_poly:
    return fmpq_poly([fmpq(int(c.numerator), int(c.denominator)) for c in reversed(descending)])
