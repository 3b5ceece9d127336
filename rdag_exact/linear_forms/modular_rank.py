"""Elimination over a finite field, for the two kinds of matrix on which a call to FLINT alone is slow."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from rdag_exact.errors.limits import RANK_ENTRIES

# One entry changed in Python takes as long as one pivot in FLINT spends on this many entries.
ENTRIES_A_STEP = 4000


def dependent_bit_rows(rows: list[int]) -> list[int]:
    """Return the places of the rows outside one basis over F_2. Integers are far quicker than a FLINT matrix."""
    pivots: dict[int, int] = {}
    find, dependent = pivots.get, []
    # Rows that end early come first, which keeps the rows short and the pivots sparse.
    for place in sorted(range(len(rows)), key=rows.__getitem__):
        row = rows[place]
        while pivot := find(row.bit_length()):
            row ^= pivot
        if row:
            pivots[row.bit_length()] = row
        else:
            dependent.append(place)
    return dependent


class SparseMatrix:
    """A sum of (row, column, element) terms. Its rank is the number of ``pivots`` plus the rank of ``rows``."""

    def __init__(self, terms: Iterable[tuple[int, int, Any]], zero: Any) -> None:
        sums: dict[int, dict[int, Any]] = defaultdict(dict)
        for row, column, element in terms:
            sums[row][column] = sums[row].get(column, zero) + element
        self.rows = {k: {column: x for column, x in row.items() if x != zero} for k, row in sums.items()}
        self.columns: dict[int, set[int]] = defaultdict(set)
        for k, entries in self.rows.items():
            for column in entries:
                self.columns[column].add(k)
        self.pivots: list[list[int]] = []
        self._zero, self._steps_left = zero, 0

    def shrink(self, entry_cost: int) -> None:
        """Pivot where that fills in least, as Markowitz does, until FLINT is quicker on what is left.

        ``entry_cost`` is what one entry there counts against `RANK_ENTRIES`.
        """
        # Arithmetic outside a small prime field is several times slower.
        most, self._steps_left = 1, RANK_ENTRIES.most // (2 if entry_cost == 1 else 8)
        while True:
            before = len(self.pivots)
            self._sweep(most)
            self.rows = {k: row for k, row in self.rows.items() if row}
            self.columns = {column: meeting for column, meeting in self.columns.items() if meeting}
            size = len(self.rows) * len(self.columns) * entry_cost
            if (len(self.pivots) - before) * 50 <= len(self.rows):
                most *= 2
                if most * ENTRIES_A_STEP > size * (1 if size <= RANK_ENTRIES.most else 16):
                    return

    def _sweep(self, most: int) -> None:
        """Take each pivot that changes at most that many entries. One of its two lines must be short."""
        rows, columns = self.rows, self.columns
        for column in list(columns):
            if (meeting := columns.get(column)) and (len(meeting) - 1) ** 2 <= most:
                self._pivot(min(meeting, key=lambda k: len(rows[k])), column, most)
        for k in list(rows):
            if (row := rows[k]) and (len(row) - 1) ** 2 <= most:
                self._pivot(k, min(row, key=lambda column: len(columns[column])), most)

    def _pivot(self, k: int, column: int, most: int) -> None:
        rows, columns, zero = self.rows, self.columns, self._zero
        steps = (len(rows[k]) - 1) * (len(columns[column]) - 1)
        if steps > min(most, self._steps_left):
            return
        self._steps_left -= steps
        self.pivots.append([k, column])
        pivot_row = rows.pop(k)
        for place in pivot_row:
            columns[place].remove(k)
        inverse = -1 / pivot_row.pop(column)
        for other in columns.pop(column):
            row = rows[other]
            factor = row.pop(column) * inverse
            for place, x in pivot_row.items():
                if place not in row:
                    row[place] = factor * x
                    columns[place].add(other)
                elif (entry := row[place] + factor * x) != zero:
                    row[place] = entry
                else:
                    del row[place]
                    columns[place].remove(other)
