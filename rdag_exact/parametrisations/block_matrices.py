"""Products and block inverses of sparse matrices over any ring."""

from collections.abc import Sequence
from typing import Any

from .arithmetic import Arithmetic, SparseRows


def product(arithmetic: Arithmetic, first: SparseRows, *others: SparseRows) -> SparseRows:
    """Multiply matrices. The first need not be square."""
    for factor in others:
        rows: list[dict[int, list[tuple[Any, Any]]]] = [{} for _ in first]
        for row, terms in zip(first, rows, strict=True):
            for k, x in row.items():
                for j, y in factor[k].items():
                    terms.setdefault(j, []).append((x, y))
        first = [{j: arithmetic.dot(pairs) for j, pairs in terms.items()} for terms in rows]
    return first


def block_inverse(arithmetic: Arithmetic, rows: SparseRows, blocks: Sequence[Sequence[int]]) -> SparseRows:
    """Invert a matrix that is block lower triangular for these blocks, in this order, by substitution."""
    inverse: SparseRows = [{} for _ in rows]
    for block in blocks:
        inside = set(block)
        known = product(arithmetic, [{j: -x for j, x in rows[i].items() if j not in inside} for i in block], inverse)
        own = arithmetic.inverse(submatrix(rows, block)) if len(block) > 1 else [{0: 1 / rows[block[0]][block[0]]}]
        solved = product(arithmetic, own, [row | {i: 1} for i, row in zip(block, known, strict=True)])
        for i, row in zip(block, solved, strict=True):
            inverse[i] = row
    return inverse


def submatrix(rows: SparseRows, kept: Sequence[int]) -> SparseRows:
    """Return a principal submatrix."""
    place = {i: k for k, i in enumerate(kept)}
    return [{place[j]: x for j, x in rows[i].items() if j in place} for i in kept]


def transposed(rows: SparseRows) -> SparseRows:
    """Return the transpose."""
    columns: SparseRows = [{} for _ in rows]
    for i, row in enumerate(rows):
        for j, x in row.items():
            columns[j][i] = x
    return columns
