"""Exact elimination in positive semidefinite matrices, such as normal equations.

In such a matrix a set of independent columns has a nonsingular principal submatrix, so pivots lie on the diagonal.
"""

from __future__ import annotations

from bisect import bisect
from collections.abc import Sequence
from contextlib import suppress
from itertools import chain, repeat
from operator import mul
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias, cast

from flint import fmpq, fmpq_mat, fmpz_mat, nmod_mat

from rdag_exact.errors.limits import OPERATIONS

from .lifting import DefiniteSystem
from .modular import pivot_columns
from .refinement import refined_projection
from .univariate import word_primes

if TYPE_CHECKING:
    from .symbolic_ring import SymbolicRing


Rows: TypeAlias = Sequence[Sequence[Any]]

_QUICK_WORK = 100_000_000
_STEP_WORK = 2_000_000_000
# From these many unknowns, and bits in their denominator, refinement in floats is quicker than FLINT.
_FEWEST_REFINED, _SHORTEST_REFINED = 16, 3_500


class LeastSquares(NamedTuple):
    """Every minimiser of a squared distance, and the minimum.

    The minimisers are ``point`` plus any combination of ``directions``. ``directions[k]`` is 1 at the free unknown k,
    lists its other nonzero entries, and is 0 at every other free unknown, as ``point`` is. Values are FLINT
    rationals, or sympy expressions that are valid where none of ``nonzero`` vanishes.
    """

    point: list[Any]
    directions: dict[int, dict[int, Any]]
    minimum: Any
    nonzero: Sequence[Any] = ()


def least_squares(gram: Rows, place: str = "") -> LeastSquares:
    """Project the last vector onto the span of the others, from the integer Gram matrix of all of them."""
    size = len(gram) - 1
    if found := _unique_minimum(gram):
        return found
    pivots, free, solved = eliminated(gram, size, place)
    values, width = solved.entries(), len(free) + 1
    point = values[width - 1 :: width]
    explained = fmpq_mat(1, len(pivots), [gram[-1][k] for k in pivots]) * fmpq_mat(len(pivots), 1, point)
    directions = {}
    for j, k in enumerate(free):
        point.insert(k, fmpq(0))
        directions[k] = {pivot: -weight for pivot, weight in zip(pivots, values[j::width], strict=True) if weight}
    return LeastSquares(point, directions, gram[-1][-1] - explained[0, 0])


def _unique_minimum(gram: Rows) -> LeastSquares | None:
    """Take a short cut for independent vectors, where there is one."""
    *rows, (*right, total) = gram
    if not (size := len(rows)):
        return LeastSquares([], {}, fmpq(total))
    bits = max([row[k] for k, row in enumerate(rows)]).bit_length()
    work = _work(size, bits)
    is_long = size >= _FEWEST_REFINED and size * bits >= _SHORTEST_REFINED
    if is_long and work <= OPERATIONS.most and (found := refined_projection(gram)):
        return LeastSquares(found[0], {}, found[1])
    if work <= _QUICK_WORK:
        try:
            point: Any = fmpz_mat([row[:-1] for row in rows]).solve(fmpz_mat(size, 1, right))
        except ZeroDivisionError:
            return None
        return LeastSquares(point.entries(), {}, total - (fmpz_mat(1, size, right) * point)[0, 0])
    return None


def eliminated(gram: Rows, size: int, place: str = "") -> tuple[list[int], list[int], fmpq_mat]:
    """Split the first ``size`` vectors into pivots, a basis of their span, and free ones.

    The matrix has a row for each pivot. Its columns are the projections of the free vectors, then of those after
    ``size``, onto that basis.
    """
    square, others = fmpz_mat([row[:size] for row in gram[:size]]), range(size, len(gram))
    bits = max([gram[k][k] for k in range(size)], default=0).bit_length()
    if 0 < _work(size, bits) <= _QUICK_WORK:
        with suppress(ZeroDivisionError):
            return list(range(size)), [], cast(fmpq_mat, square.solve(fmpz_mat([row[size:] for row in gram[:size]])))
    for prime in word_primes():
        pivots = pivot_columns(*nmod_mat(square, prime).rref())
        free = sorted(set(range(size)) - set(pivots))
        work = _work(len(pivots), bits)
        # Further right sides share the inverse modulo the prime.
        OPERATIONS.check(work * max(len(free) // 5, 1), place)
        basis = submatrix(gram, pivots, pivots) if free else square
        # In parts and steps, so that Ctrl-C need not wait for all of the work.
        solve: Any = DefiniteSystem(basis, prime).solve if work > _STEP_WORK else basis.solve
        columns, step = [*free, *others], max(_STEP_WORK // (work + 1), 1)
        parts = (submatrix(gram, pivots, columns[start : start + step]) for start in range(0, len(columns), step))
        solutions = [x for part in parts for x in solve(part).transpose().tolist()] if pivots else [[]] * len(columns)
        if all(map(_is_in_span, repeat(gram), free, repeat(pivots), solutions)):
            break
    return pivots, free, fmpq_mat(len(columns), len(pivots), list(chain.from_iterable(solutions))).transpose()


def _work(size: int, bits: int) -> int:
    # From 16 unknowns on, FLINT lifts p-adically, which takes time quadratic in the length of long entries.
    return size**3 * bits * (1 + bits // 512 if size > 15 else 1)


def _is_in_span(gram: Rows, k: int, pivots: list[int], weights: list[fmpq]) -> bool:
    """A prime can hide a pivot. A vector lies in the span of earlier ones if its projection onto them is as long."""
    numerators, denominator = fmpq_mat(1, len(weights), weights).numer_denom()
    length = sum(map(mul, numerators.entries(), map(gram[k].__getitem__, pivots)))
    return bool(length == gram[k][k] * denominator) and not any(weights[bisect(pivots, k) :])


def submatrix(matrix: Rows, rows: Sequence[int], columns: Sequence[int]) -> fmpz_mat:
    """Return some rows and columns of an integer matrix."""
    return fmpz_mat(len(rows), len(columns), [matrix[i][j] for i in rows for j in columns])


def symbolic_elimination(gram: Rows, size: int, ring: SymbolicRing) -> tuple[list[list[Any]], list[int], list[Any]]:
    """Run fraction-free Gauss-Jordan on the first ``size`` columns. Return the rows, the pivots and their minors.

    The field's generator stays a variable, so that each division is exact; only the test for zero reduces.
    """
    rows, pivots, minors = [list(row) for row in gram], [], [ring.one]
    for k in range(size):
        top = rows[k]
        if ring.reduced(top[k]).is_zero():
            continue
        for i, row in enumerate(rows):
            if i != k:
                pairs = zip(row, top, strict=True)
                rows[i] = [(ring.times(top[k], x) - ring.times(row[k], y)) / minors[-1] for x, y in pairs]
        pivots.append(k)
        minors.append(top[k])
    return rows, pivots, minors


def symbolic_least_squares(gram: Rows, scale: Any, ring: SymbolicRing) -> LeastSquares:
    """Do as `least_squares` does for the Hermitian matrix ``gram / scale`` over a ring."""
    size = len(gram) - 1
    rows, pivots, (*_, minor) = symbolic_elimination([[ring.one * x for x in row] for row in gram], size, ring)
    point = [ring.expression(rows[k][size] * (k in pivots), minor) for k in range(size)]
    directions = {
        k: {p: ring.expression(-rows[p][k], minor) for p in pivots if ring.reduced(rows[p][k])}
        for k in range(size)
        if k not in pivots
    }
    nonzero = [factor for x in (scale, minor, rows[size][size]) for factor in ring.symbolic_factors(x)]
    return LeastSquares(point, directions, ring.expression(rows[size][size], ring.times(minor, scale)), nonzero)
