"""Ranks modulo a prime, for the two kinds of matrix on which a call to FLINT alone is slow."""

from collections import defaultdict
from collections.abc import Iterable
from heapq import heapify, heappop, heappush

from .modular import Vector, matrix

# One entry changed in Python takes as long as one pivot in FLINT spends on this many entries.
_ENTRIES_A_STEP = 1000


def rank_of_bit_rows(rows: Iterable[int]) -> int:
    """Return the rank over F_2 of rows held as integers, which is far quicker than to fill a FLINT matrix."""
    pivots: dict[int, int] = {}
    find = pivots.get
    for row in rows:
        while pivot := find(row.bit_length()):
            row ^= pivot
        if row:
            pivots[row.bit_length()] = row
    return len(pivots)


def sparse_rank(vectors: list[Vector], width: int, prime: int) -> int:
    """Return the rank of sparse rows: pivot on short ones while that is cheap, and leave the rest to FLINT."""
    if min(map(len, vectors)) ** 2 * 4 * _ENTRIES_A_STEP > len(vectors) * width:
        return int(matrix(vectors, width, prime).rank())
    rows = {k: {column: x % prime for column, x in vector.items() if x % prime} for k, vector in enumerate(vectors)}
    rows_with: dict[int, set[int]] = defaultdict(set)
    for k, row in rows.items():
        for column in row:
            rows_with[column].add(k)
    queue, rank = [(len(row), k) for k, row in rows.items()], 0
    heapify(queue)
    while queue:
        length, k = heappop(queue)
        if k not in rows or len(rows[k]) != length or not length:
            continue
        column = min(rows[k], key=lambda column: len(rows_with[column]))
        if length * (len(rows_with[column]) - 1) * _ENTRIES_A_STEP > len(rows) * (width - rank):
            continue
        rank += 1
        for other in _clear_column(rows, rows_with, k, column, prime):
            heappush(queue, (len(rows[other]), other))
    place = {column: k for k, column in enumerate(column for column, holders in rows_with.items() if holders)}
    rest = [{place[column]: x for column, x in row.items()} for row in rows.values() if row]
    return rank + int(matrix(rest, len(place), prime).rank())


def _clear_column(rows: dict[int, Vector], rows_with: dict[int, set[int]], k: int, column: int, prime: int) -> set[int]:
    """Remove row k, clear the column with it, and return the rows that changed."""
    pivot_row = rows.pop(k)
    for place in pivot_row:
        rows_with[place].remove(k)
    inverse, changed = pow(pivot_row.pop(column), -1, prime), rows_with.pop(column)
    for other in changed:
        row = rows[other]
        factor = row.pop(column) * inverse % prime
        for place, x in pivot_row.items():
            if entry := (row.get(place, 0) - factor * x) % prime:
                row[place] = entry
                rows_with[place].add(other)
            else:
                del row[place]
                rows_with[place].remove(other)
    return changed
