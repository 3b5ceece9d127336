"""The matrices of linear forms whose rank we compute."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any, TypeAlias

Column: TypeAlias = dict[int, int]
Evidence: TypeAlias = dict[str, Any]


class Pattern:
    """A matrix whose entries are sums of variables, no variable twice in a column.

    ``columns[i][j] = t`` puts the variable y_j into row t of column i. With n samples, each column stands n times,
    each time in new variables. Empty and repeated columns add no rank and are dropped.
    """

    def __init__(self, columns: Iterable[tuple[int, Column]]) -> None:
        self.columns = {number: column for number, column in columns if column}
        # The rows in which each column is not zero. They tell most columns apart, and are quicker to compare.
        self.rows_of = {number: frozenset(column.values()) for number, column in self.columns.items()}
        alike = Counter(self.rows_of.values())
        first: dict[frozenset[tuple[int, int]], int] = {}
        for number in [number for number, rows in self.rows_of.items() if alike[rows] > 1]:
            if first.setdefault(frozenset(self.columns[number].items()), number) != number:
                del self.columns[number], self.rows_of[number]

    @cached_property
    def columns_of(self) -> dict[int, list[int]]:
        """The columns in which each row is not zero."""
        columns = defaultdict(list)
        for number, rows in self.rows_of.items():
            for row in rows:
                columns[row].append(number)
        return dict(columns)

    @cached_property
    def rows(self) -> list[int]:
        """The rows that are not zero, in increasing order."""
        return sorted(set().union(*self.rows_of.values()))

    @cached_property
    def variables(self) -> list[int]:
        """The variables that occur, in increasing order."""
        return sorted(set().union(*self.columns.values()))

    @cached_property
    def tallest(self) -> int:
        """The most rows that one column meets. With that many samples the rows are independent."""
        return max(map(len, self.rows_of.values()), default=0)

    @cached_property
    def size(self) -> int:
        """The number of terms with one sample."""
        return sum(map(len, self.columns.values()))

    def shape(self, samples: int, block: int = 1) -> tuple[int, int]:
        """Return the height and width with n samples, where each entry is a square of size ``block``."""
        return len(self.rows) * block, len(self.columns) * samples * block

    def terms(self) -> Iterator[tuple[int, int, int]]:
        """Yield (place of the row, place of the column, variable) for each term of each entry."""
        place = {row: k for k, row in enumerate(self.rows)}
        for i, column in enumerate(self.columns.values()):
            for variable, row in column.items():
                yield place[row], i, variable

    def part(self, numbers: Iterable[int], without_rows: set[int]) -> "Pattern":
        """Return some of the columns, with some rows struck out."""
        columns = ((number, self.columns[number]) for number in numbers)
        if not without_rows:
            return Pattern(columns)
        return Pattern((i, {j: row for j, row in column.items() if row not in without_rows}) for i, column in columns)
