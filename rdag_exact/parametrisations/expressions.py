"""From monomials and FLINT polynomials to sympy expressions and matrices."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cmp_to_key, lru_cache
from itertools import groupby
from typing import Any

import sympy
from flint import fmpz_mpoly
from sympy.polys.domains import EXRAW
from sympy.polys.matrices import DomainMatrix

from rdag_exact.algebra.enclosures import may_be_zero, undecided_matrix
from rdag_exact.algebra.numbers import as_sympy
from rdag_exact.errors.limits import MATRIX_ROWS
from rdag_exact.models.coloured_graph import ColouredGraph

from .arithmetic import Entry, SparseRows
from .names import colour_symbols, in_order
from .polynomials import Powers, Ratio, terms_of
from .products import Monomial

# An ImmutableMatrix stores its zeros too.
_MOST_DENSE_ENTRIES = 4_000_000
_SHORT_BITS = 1_000
_CANONICAL = cmp_to_key(sympy.Basic.compare)


class Converter:
    """Writes polynomials in numbered variables as expanded sympy expressions.

    Parameters
    ----------
    variables : sequence
        What each variable stands for: a symbol, its negative or its reciprocal, each symbol once.
    """

    def __init__(self, variables: Sequence[sympy.Expr]) -> None:
        self._variables = variables
        self._written: dict[frozenset[tuple[Monomial, int]], sympy.Expr] = {}

    def of_terms(self, terms: Mapping[Monomial, int]) -> sympy.Expr:
        """Convert ``{monomial: coefficient}``."""
        if (key := frozenset(terms.items())) not in self._written:
            self._written[key] = self.of_powers((_powers_of(monomial), count) for monomial, count in terms.items())
        return self._written[key]

    def of_polynomial(self, polynomial: fmpz_mpoly) -> sympy.Expr:
        """Convert a FLINT polynomial whose k-th generator is the k-th variable."""
        return self.of_powers(terms_of(polynomial))

    def of_ratio(self, ratio: Ratio) -> sympy.Expr:
        """Convert a rational function."""
        return self.of_powers(ratio.numerator) / self.of_powers(ratio.denominator)

    def of_powers(self, terms: Iterable[tuple[Powers, int]]) -> sympy.Expr:
        """Convert distinct terms, each as its powers and its coefficient."""
        # sympy's constructors would look for like terms, of which there are none, and sort by slow comparisons.
        # So the factors are ranked once, in sympy's own order, and the terms are sorted by those ranks.
        listed = [term for term in terms if term[1]]
        used = {(k, e): _power(self._variables[k], e) for k, e in set().union(*(powers for powers, _ in listed))}
        if negative := {power for power, (sign, _) in used.items() if sign < 0}:
            listed = [(powers, count * (-1) ** len(negative.intersection(powers))) for powers, count in listed]
        numbers = sorted(map(sympy.Integer, {count for _, count in listed} - {1}), key=_CANONICAL)
        ranked = sorted(used, key=lambda power: _CANONICAL(used[power][1]))
        factors = [*numbers, *(used[power][1] for power in ranked)]
        rank = {power: k for k, power in enumerate(ranked, len(numbers))}.__getitem__
        leading: dict[int, list[int]] = {1: []} | {int(number): [k] for k, number in enumerate(numbers)}
        keys = sorted([leading[count] + sorted(map(rank, powers)) for powers, count in listed])
        keys.sort(key=len)
        alone = [factors[key[0]] if key else sympy.S.One for key in keys if len(key) < 2]
        monomials = [sympy.Mul(*map(factors.__getitem__, key), evaluate=False) for key in keys[len(alone) :]]
        return sympy.Add(*(sympy.Add.make_args(sympy.Add(*alone)) if alone else ()), *monomials, evaluate=False)


@lru_cache(maxsize=1 << 14)
def _power(variable: sympy.Expr, exponent: int) -> tuple[int, sympy.Expr]:
    sign, factor = (variable**exponent).as_coeff_Mul()
    return int(sign), factor


def _powers_of(monomial: Monomial) -> Powers:
    return tuple((variable, len(list(run))) for variable, run in groupby(monomial))


def concentration_variables(model: ColouredGraph) -> list[sympy.Expr]:
    """Return what the variables of `concentration_product` stand for: 1/ω and −λ, or δ and ρ."""
    symbols = colour_symbols(model)
    if not model.directed:
        return in_order(symbols)
    return [*(1 / omega for omega in symbols.vertices.values()), *(-slope for slope in symbols.edges.values())]


def sparse_matrix(rows: int, columns: int, entries: Mapping[Entry, Any]) -> sympy.ImmutableMatrix:
    """Return a sympy matrix from its nonzero sympy entries. A very large one is an ``ImmutableSparseMatrix``."""
    MATRIX_ROWS.check(rows)
    nonzero = {entry: x for entry, x in entries.items() if x is not sympy.S.Zero}
    if any(map(may_be_zero, nonzero.values())):
        return undecided_matrix(rows, columns, nonzero)
    if rows * columns > _MOST_DENSE_ENTRIES:
        return sympy.ImmutableSparseMatrix.from_dok(rows, columns, nonzero)
    if any(isinstance(x, sympy.Rational) and x.q.bit_length() > _SHORT_BITS for x in nonzero.values()):
        # In its field of fractions, sympy would reduce each entry again on the way in and on the way out.
        raw = {entry: sympy.sympify(x, strict=True) for entry, x in nonzero.items()}
        return DomainMatrix.from_dok(raw, (rows, columns), EXRAW).to_Matrix().as_immutable()
    return sympy.ImmutableMatrix.from_dok(rows, columns, nonzero)


def square_matrix(rows: SparseRows, convert: Callable[[Any], Any] = as_sympy) -> sympy.ImmutableMatrix:
    """Return a sympy matrix from sparse rows. An entry that is the same object as its mirror is converted once."""
    entries: dict[Entry, Any] = {}
    for i, row in enumerate(rows):
        for j, x in row.items():
            entries[i, j] = entries[j, i] if j < i and rows[j].get(i) is x else convert(x)
    return sparse_matrix(len(rows), len(rows), entries)
