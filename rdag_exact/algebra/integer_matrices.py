"""Kernels of integer matrices, and the way from such matrices to floats and back."""

from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

import numpy as np
from flint import fmpz, fmpz_mat, nmod_mat
from numpy.typing import NDArray

from rdag_exact.errors.limits import Budget

from .lifting import lift
from .modular import Vector, pivot_columns, sparse_kernel
from .univariate import word_primes

Floats: TypeAlias = NDArray[Any]

PRIME = next(word_primes())


def from_rows(rows: Sequence[Sequence[Any]], width: int) -> fmpz_mat:
    """Return a matrix of this width, which may have no row."""
    return fmpz_mat(rows) if len(rows) and width else fmpz_mat(len(rows), width)


def primitive(entries: Sequence[Any]) -> list[fmpz]:
    """Return integers divided by their greatest common divisor."""
    divisor = fmpz(0)
    for entry in entries:
        if (divisor := divisor.gcd(entry)) == 1:
            break
    return [entry // (divisor or fmpz(1)) for entry in entries]


def bits(matrix: fmpz_mat) -> int:
    """Return the length of the longest entry."""
    return int(max(map(fmpz.bit_length, matrix.entries()), default=0))


def independent_rows(matrix: fmpz_mat) -> list[int]:
    """Return the first rows that are independent modulo a large prime. They are independent, and almost always span."""
    return pivot_columns(*nmod_mat(matrix.transpose(), PRIME).rref())


def left_kernel(matrix: fmpz_mat, budget: Budget) -> fmpz_mat:
    """Return a basis of the combinations of the rows that are zero, one in each row."""
    height, width = matrix.nrows(), matrix.ncols()
    rank = min(height, width)
    budget.spend(height * width * (1 + rank**2 * bits(matrix) // 50_000))
    columns, nullity = matrix.transpose().nullspace()
    return from_rows([primitive(row) for row in columns.transpose().tolist()[:nullity]], height)


def integer_kernel(equations: Iterable[Vector], size: int, budget: Budget) -> list[Vector]:
    """Return a basis of the solutions of sparse equations. It is quick where the solutions have short entries."""
    rows = list(equations)

    def holds(basis: list[Vector]) -> bool:
        budget.spend(len(basis) * sum(map(len, rows)) // 4)
        return not any(sum(x * vector.get(k, 0) for k, x in row.items()) for vector in basis for row in rows)

    return lift(lambda prime: sparse_kernel(rows, size, prime, budget), holds, word_primes(), budget)


def scaled_floats(entries: Sequence[Any]) -> tuple[Floats, int]:
    """Return integers of any length as floats below 1 in size, and the power of two by which they were divided."""
    length = max((entry.bit_length() for entry in entries), default=0)
    shift = max(length - 64, 0)
    return np.array([int(entry) >> shift for entry in entries], dtype=float) / 2.0 ** (length - shift), length


def rounded(matrix: Floats, length: int) -> fmpz_mat:
    """Return a positive multiple of a matrix, rounded to integers of at most this many bits."""
    scaled = np.rint(matrix * (2.0**length / (np.abs(matrix).max(initial=0) or 1)))
    return from_rows([list(map(int, row)) for row in scaled.tolist()], matrix.shape[1])
