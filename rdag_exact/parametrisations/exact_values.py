"""The arithmetic of a point's exact values, which counts its work and gives its results to sympy."""

from collections.abc import Sequence
from typing import Any

import sympy
from flint import fmpq, fmpq_mat
from sympy.polys.matrices import DomainMatrix

from rdag_exact.algebra.numbers import as_sympy, to_fmpq, to_sympy
from rdag_exact.errors.limits import EXACT_BITS, Budget

from .arithmetic import Arithmetic, Pairs, SparseRows
from .enclosed_matrices import enclosed_determinant, enclosed_inverse

_LONGEST_EXPANDED = 200
_STEPS_FOR_A_TERM = 200


class Rationals(Arithmetic):
    """Rational values, in FLINT."""

    def __init__(self, values: Sequence[Any], job: str) -> None:
        self.values = list(map(to_fmpq, values))
        self._job, self._bits = job, 0

    def dot(self, pairs: Pairs) -> Any:
        if len(pairs) < 3:
            value = fmpq(super().dot(pairs))
        else:
            # A product of matrices cancels once, where a sum of fractions would cancel at each term.
            left, right = zip(*pairs, strict=True)
            value = (fmpq_mat([left]) * fmpq_mat(len(right), 1, list(right)))[0, 0]
        self._bits += 2 * value.height_bits() + 400 + 30 * len(pairs)
        EXACT_BITS.check(self._bits, self._job)
        return value

    def expression(self, value: Any) -> sympy.Expr:
        """Return a result for sympy."""
        return to_sympy(value)


class Expressions(Arithmetic):
    """Any sympy values. A placeholder stands for each that is not rational, so that sympy does not work on it."""

    def __init__(self, values: Sequence[Any], job: str, *, is_complex: bool) -> None:
        given = list(map(as_sympy, values))
        self.values = [x if x.is_Rational else sympy.Dummy() for x in given]
        self._meaning = {p: x for p, x in zip(self.values, given, strict=True) if p is not x}
        mirrors = {p: sympy.Dummy() for p, x in self._meaning.items() if is_complex and conjugate_value(x) != x}
        self._meaning |= {mirror: conjugate_value(self._meaning[p]) for p, mirror in mirrors.items()}
        self._conjugates = mirrors | {mirror: p for p, mirror in mirrors.items()}
        self._budget = Budget(job=job)

    def dot(self, pairs: Pairs) -> Any:
        terms = [(x, term) for x, y in pairs for term in sympy.Add.make_args(y)]
        self._budget.spend(_STEPS_FOR_A_TERM * len(terms))
        return sympy.Add(*(x * term for x, term in terms))

    def conjugate(self, value: Any) -> Any:
        return value.xreplace(self._conjugates) if self._conjugates else value

    def inverse(self, rows: SparseRows) -> SparseRows:
        if numbers := self._real_numbers(rows):
            return enclosed_inverse(numbers)
        adjugate, determinant = (matrix := self._matrix(rows)).inv_den()
        below = matrix.domain.to_sympy(determinant)
        return [{j: x / below for j, x in enumerate(row)} for row in adjugate.to_Matrix().tolist()]

    def determinant(self, rows: SparseRows) -> Any:
        if numbers := self._real_numbers(rows):
            return enclosed_determinant(numbers)
        return (matrix := self._matrix(rows)).domain.to_sympy(matrix.det())

    def _real_numbers(self, rows: SparseRows) -> SparseRows | None:
        values = [{j: sympy.sympify(x, strict=True).xreplace(self._meaning) for j, x in row.items()} for row in rows]
        return values if all(x.is_number and not x.has(sympy.I) for row in values for x in row.values()) else None

    def _matrix(self, rows: SparseRows) -> DomainMatrix:
        self._budget.spend(_STEPS_FOR_A_TERM * 6 ** len(rows))
        return DomainMatrix.from_Matrix(sympy.Matrix(len(rows), len(rows), lambda i, j: rows[i].get(j, 0)))

    def expression(self, value: Any) -> sympy.Expr:
        """Return a result with the values in their places."""
        if value.is_Atom and not (value := self._meaning.get(value, value)).args:
            return value
        short = sympy.count_ops(value) <= _LONGEST_EXPANDED
        value = value.xreplace(self._meaning)
        powers = value.atoms(sympy.Pow)
        if not short or not is_in_radicals(value) or any(p.exp > 8 or (p.exp < 0 and p.free_symbols) for p in powers):
            return value
        # Only a short polynomial, or a number in radicals, is plainer expanded.
        return sympy.expand(value.xreplace({p: sympy.radsimp(p) for p in powers if p.exp < 0}))


def exact_arithmetic(values: Sequence[Any], job: str, *, is_complex: bool = False) -> Rationals | Expressions:
    """Return the arithmetic for some FLINT rationals and sympy expressions. ``job`` names the result in a refusal."""
    if all(isinstance(x, fmpq | sympy.Rational) for x in values):
        return Rationals(values, job)
    return Expressions(values, job, is_complex=is_complex)


def is_in_radicals(value: sympy.Expr) -> bool:
    """Whether a value is built from fractions, symbols and i by sums, products and powers alone."""
    plain = sympy.Add | sympy.Mul | sympy.Pow | sympy.Rational | sympy.Symbol | sympy.conjugate
    return all(isinstance(x, plain) or x is sympy.I for x in sympy.preorder_traversal(value))


def conjugate_value(value: sympy.Expr) -> sympy.Expr:
    """Conjugate a value in which the data's symbols are real."""
    real = {x: sympy.Dummy(real=True) for x in value.free_symbols if not x.is_complex}
    return sympy.conjugate(value.xreplace(real)).xreplace({dummy: x for x, dummy in real.items()})
