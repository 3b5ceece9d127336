"""Exact tests of whether a symmetric matrix is positive definite or semidefinite."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from flint import fmpq, fmpq_mat, fmpz, fmpz_mat, nmod_mat

from rdag_exact.errors.limits import OPERATIONS

from .integer_matrices import independent_rows
from .univariate import word_primes


def is_definite(rows: Sequence[Mapping[int, Any]], is_positive: Callable[[Any], Any] = lambda x: x > 0) -> bool:
    """Whether sparse rows over an ordered field, by default of FLINT rationals, make a positive definite matrix."""
    size = len(rows)
    if all(isinstance(x, fmpq) for row in rows for x in row.values()):
        if all(2 * row.get(i, 0) > sum(map(abs, row.values())) for i, row in enumerate(rows)):
            return True
        if 4 * sum(map(len, rows)) > size**2:
            dense = fmpq_mat([[row.get(j, 0) for j in range(size)] for row in rows])
            return semidefinite_rank(dense.numer_denom()[0].tolist()) == size
    # The pivots of an LDLᵀ decomposition. Short rows go first, to limit the fill-in.
    rest = [dict(row) for row in rows]
    for k in sorted(range(size), key=lambda i: len(rows[i])):
        if k not in rest[k] or not is_positive(pivot := rest[k].pop(k)):
            return False
        for i, entry in rest[k].items():
            rest[i].pop(k)
            factor = -entry / pivot
            rest[i].update({j: rest[i][j] + factor * x if j in rest[i] else factor * x for j, x in rest[k].items()})
    return True


def semidefinite_rank(matrix: Sequence[Sequence[Any]]) -> int | None:
    """Return the rank of a symmetric integer matrix, or ``None`` if it is not positive semidefinite."""
    if _is_clearly_definite(matrix):
        return len(matrix)
    whole, bits = fmpz_mat(matrix), max(x.bit_length() for row in matrix for x in row) + len(matrix).bit_length()
    basis = independent_rows(whole)
    # A matrix is semidefinite if a principal submatrix of its own rank is definite.
    if 0 < len(basis) < len(matrix) and _is_clearly_definite([[matrix[i][j] for j in basis] for i in basis]):
        # A larger minor is 0 if it is so modulo primes whose product exceeds Hadamard's bound.
        count = (len(basis) + 1) * bits // 60 + 1
        OPERATIONS.check(count * len(matrix) ** 2 * len(basis), "the rank of this matrix")
        if all(nmod_mat(whole, p).rank() <= len(basis) for p, _ in zip(word_primes(), range(count), strict=False)):
            return len(basis)
    OPERATIONS.check(3 * len(matrix) ** 3 * bits, "the test of this nearly singular matrix")
    # The eigenvalues are real, so none is negative exactly if the coefficients of det(x + matrix) are not.
    coefficients = (-whole).charpoly().coeffs()
    return None if min(coefficients) < 0 else len(matrix) - coefficients.count(fmpz(0))


def _is_clearly_definite(matrix: Sequence[Sequence[Any]]) -> bool:
    """Let floats guess a B that makes B M Bᵀ diagonally dominant, and confirm that in integers."""
    halves = [row[k].bit_length() // 2 for k, row in enumerate(matrix)]
    try:
        scaled = [
            [int(x) / (1 << a + b) for x, b in zip(row, halves, strict=True)]
            for row, a in zip(matrix, halves, strict=True)
        ]
        guess = np.linalg.inv(np.linalg.cholesky(scaled)).tolist()
        most = max(halves)
        basis = fmpz_mat([[round(x * 2**50) << most - b for x, b in zip(row, halves, strict=True)] for row in guess])
    except (np.linalg.LinAlgError, OverflowError, ValueError):
        return False
    product = (basis * fmpz_mat(matrix) * basis.transpose()).tolist()
    return all(2 * row[k] > sum(map(abs, row)) for k, row in enumerate(product))
