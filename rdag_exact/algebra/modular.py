"""Linear algebra modulo a prime, on sparse vectors."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

from flint import fmpz_mod_ctx, fmpz_mod_mat, nmod_mat

from rdag_exact.errors.limits import RANK_ENTRIES, Budget, OverBudget, rank_entries

from .components import connected_components

Vector: TypeAlias = dict[int, int]
Matrix: TypeAlias = Any  # nmod_mat, or fmpz_mod_mat for a prime past a machine word


def matrix(rows: Sequence[Vector], width: int, prime: int) -> Matrix:
    """Return a FLINT matrix, filled only where it is not zero."""
    result: Matrix
    if prime < 2**64:
        result = nmod_mat(len(rows), width, prime)
    else:
        result = fmpz_mod_mat(len(rows), width, fmpz_mod_ctx(prime))
    for i, row in enumerate(rows):
        for j, entry in row.items():
            result[i, j] = entry
    return result


def pay_for_matrix(height: int, width: int, prime: int, budget: Budget) -> None:
    """Give up on a matrix that the budget cannot pay for, or that FLINT would not leave for many seconds."""
    if rank_entries(height, width, prime, packed=False) > RANK_ENTRIES.most:
        raise OverBudget
    budget.spend_on_matrix(height, width)


def pivot_columns(reduced: Matrix, rank: int) -> list[int]:
    """Return the leading positions of a matrix in echelon form."""
    pivots, column = [], 0
    for row in range(rank):
        while reduced[row, column] == 0:
            column += 1
        pivots.append(column)
    return pivots


def dense_kernel(system: Matrix, budget: Budget) -> list[Vector]:
    """Return the one basis of {x : system·x = 0} in which each vector ends in a 1 where the others are 0."""
    reduced, rank = system.rref()
    pivots = pivot_columns(reduced, rank)
    budget.spend(rank * (system.ncols() - rank))
    return [
        {pivot: int(-entry) for row, pivot in enumerate(pivots) if (entry := reduced[row, free])} | {free: 1}
        for free in sorted(set(range(system.ncols())).difference(pivots))
    ]


def sparse_kernel(equations: Iterable[Vector], size: int, prime: int, budget: Budget) -> list[Vector]:
    """Return the same basis as `dense_kernel`, solving each connected block of equations on its own."""
    remaining, zeros = _without_forced_zeros(equations, prime)
    basis = [{free: 1} for free in set(range(size)).difference(zeros, *remaining)]
    for block in connected_components(dict(enumerate(remaining))):
        unknowns = sorted(set().union(*(remaining[k] for k in block)))
        place = {unknown: k for k, unknown in enumerate(unknowns)}
        rows = [{place[unknown]: entry for unknown, entry in remaining[k].items()} for k in block]
        solutions = _tall_kernel(rows, len(unknowns), prime, budget)
        basis += [{unknowns[k]: entry for k, entry in vector.items()} for vector in solutions]
    return sorted(basis, key=max)


def _without_forced_zeros(equations: Iterable[Vector], prime: int) -> tuple[list[Vector], set[int]]:
    """Solve each equation with one unknown, and those that this leaves with one."""
    rows = [{unknown: entry % prime for unknown, entry in row.items() if entry % prime} for row in equations]
    rows_with = defaultdict(list)
    for row in rows:
        for unknown in row:
            rows_with[unknown].append(row)
    zeros = set()
    short = [row for row in rows if len(row) == 1]
    while short:
        for unknown in list(short.pop()):
            zeros.add(unknown)
            for row in rows_with[unknown]:
                del row[unknown]
                if len(row) == 1:
                    short.append(row)
    return list({frozenset(row.items()): row for row in rows if row}.values()), zeros


def _tall_kernel(rows: list[Vector], width: int, prime: int, budget: Budget) -> list[Vector]:
    """Solve about twice as many equations as unknowns, then add those that the solutions violate."""
    taken: list[Vector] = []
    while True:
        stride = -(-len(rows) // (2 * width))
        taken += rows[::stride]
        pay_for_matrix(len(taken), width, prime, budget)
        basis = dense_kernel(matrix(taken, width, prime), budget)
        if stride == 1 or not basis:
            return basis
        budget.spend(sum(map(len, rows)) * len(basis) // 2)
        rows = [row for row in rows if any(sum(x * v.get(k, 0) for k, x in row.items()) % prime for v in basis)]
        if not rows:
            return basis
