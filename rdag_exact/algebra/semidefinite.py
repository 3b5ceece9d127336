"""Exact elimination in positive semidefinite matrices, such as normal equations.

In such a matrix a set of independent columns has a nonsingular principal submatrix, so pivots lie on the diagonal.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np
from flint import fmpq, fmpq_mat, fmpz_mat, nmod_mat

from rdag_exact.errors.limits import Limit

if TYPE_CHECKING:
    from .symbolic_ring import SymbolicRing

SOLVE_WORK = Limit(100_000_000_000, "the work of one exact solve (unknowns cubed times bits in an entry)")
DEFINITE_WORK = Limit(100_000_000, "the work of checking a nearly singular matrix (size cubed times bits in an entry)")

Rows: TypeAlias = Sequence[Sequence[Any]]

_PRIME = 2**61 - 1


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
    if size == 0 or (size == 1 and gram[0][0]):
        point = [fmpq(gram[0][1], gram[0][0])] if size else []
        return LeastSquares(point, {}, gram[-1][-1] - (point[0] * gram[0][1] if size else fmpq(0)))
    pivots, free, solved = eliminated(gram, size, place)
    point = [fmpq(0)] * size
    directions: dict[int, dict[int, Any]] = {k: {} for k in free}
    for pivot, (*weights, value) in zip(pivots, solved.tolist(), strict=True):
        point[pivot] = value
        for k, weight in zip(free, weights, strict=True):
            if weight:
                directions[k][pivot] = -weight
    explained = fmpq_mat(1, size, gram[-1][:size]) * fmpq_mat(size, 1, point)
    return LeastSquares(point, directions, gram[-1][-1] - explained[0, 0])


def eliminated(gram: Rows, size: int, place: str = "") -> tuple[list[int], list[int], fmpq_mat]:
    """Split the first ``size`` vectors into pivots, a basis of their span, and free ones.

    The matrix has a row for each pivot. Its columns are the projections of the free vectors, then of those after
    ``size``, onto that basis.
    """
    square = fmpz_mat([row[:size] for row in gram[:size]]) if size else fmpz_mat(0, 0)
    prime = _PRIME
    while True:
        pivots = _pivots(nmod_mat(square, prime))
        free = sorted(set(range(size)) - set(pivots))
        SOLVE_WORK.check(len(pivots) ** 3 * max((gram[k][k].bit_length() for k in pivots), default=0), place)
        right = submatrix(gram, pivots, [*free, *range(size, len(gram))])
        left = submatrix(gram, pivots, pivots) if free else square
        solved = fmpq_mat(left).solve(fmpq_mat(right)) if pivots else fmpq_mat(right)
        # A prime can hide a pivot. A free vector lies in the span exactly when its projection keeps its length.
        if all(
            sum((gram[k][p] * solved[i, j] for i, p in enumerate(pivots)), fmpq(0)) == gram[k][k]
            and not any(solved[i, j] for i, p in enumerate(pivots) if p > k)
            for j, k in enumerate(free)
        ):
            return pivots, free, solved
        prime = _prime_below(prime)


def _pivots(matrix: nmod_mat) -> list[int]:
    """Return the first independent columns. If the matrix is symmetric, their principal minor is not zero."""
    echelon, rank = matrix.rref()
    pivots, column = [], 0
    for row in range(rank):
        while rank < matrix.ncols() and not int(echelon[row, column]):
            column += 1
        pivots.append(column)
        column += 1
    return pivots


def _prime_below(number: int) -> int:
    return next(k for k in range(number - 2, 0, -2) if fmpq(k).p.is_prime())


def submatrix(matrix: Rows, rows: Sequence[int], columns: Sequence[int]) -> fmpz_mat:
    """Return some rows and columns of an integer matrix."""
    return fmpz_mat(len(rows), len(columns), [matrix[i][j] for i in rows for j in columns])


def semidefinite_rank(matrix: Rows) -> int | None:
    """Return the rank of a symmetric integer matrix, or ``None`` if it is not positive semidefinite."""
    if _clearly_definite(matrix):
        return len(matrix)
    DEFINITE_WORK.check(len(matrix) ** 3 * max(x.bit_length() for row in matrix for x in row) // 100)
    rows, previous, rank = [[fmpq(x).p for x in row] for row in matrix], 1, 0
    while rows:
        (pivot, *top), *rest = rows
        if pivot < 0 or (pivot == 0 and any(top)):
            return None
        rows = [row[1:] for row in rest]
        if pivot:
            rows = [[(pivot * x - a * b) // previous for x, b in zip(row, top, strict=True)] for a, *row in rest]
            previous, rank = pivot, rank + 1
    return rank


def _clearly_definite(matrix: Rows) -> bool:
    """Let floats guess a B that makes B M Bᵀ diagonally dominant, and confirm that in integers."""
    halves = [row[k].bit_length() // 2 for k, row in enumerate(matrix)]
    try:
        scaled = [
            [x / (1 << a + b) for x, b in zip(row, halves, strict=True)] for row, a in zip(matrix, halves, strict=True)
        ]
        guess = np.linalg.inv(np.linalg.cholesky(scaled)).tolist()
        most = max(halves)
        basis = fmpz_mat([[round(x * 2**50) << most - b for x, b in zip(row, halves, strict=True)] for row in guess])
    except (np.linalg.LinAlgError, OverflowError, ValueError):
        return False
    product = (basis * fmpz_mat(matrix) * basis.transpose()).tolist()
    return all(2 * row[k] > sum(map(abs, row)) for k, row in enumerate(product))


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
