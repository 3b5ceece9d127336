"""The part of a long table or a large matrix that fits on a screen."""

from typing import Any, NamedTuple

from .cells import exact_and_decimal
from .parts import Table, WithDecimal
from .tables import numeric_columns

_MOST_ROWS = 40
_MOST_COLUMNS = 16
_MOST_MATRIX_SIDE = 10
LONGEST_PARAGRAPH = 2000


def _kept(size: int, most: int) -> list[int | None]:
    """Return the first and last positions, with ``None`` for those between."""
    if size <= most:
        return list(range(size))
    return [*range(most // 2), None, *range(size - most // 5, size)]


class TableExcerpt(NamedTuple):
    """A table as shown. ``right`` gives each column's alignment, and ``note`` the true size if there are gaps."""

    header: list[str]
    rows: list[list[Any]]
    right: list[bool]
    note: str


def table_excerpt(table: Table) -> TableExcerpt:
    """Return the start and end of a table. Decimal values get a column of their own, so that they line up."""
    rows, columns = _kept(len(table.rows), _MOST_ROWS), _kept(len(table.header), _MOST_COLUMNS)
    header = ["…" if column is None else table.header[column] for column in columns]
    body = [
        None if row is None else ["…" if column is None else table.rows[row][column] for column in columns]
        for row in rows
    ]
    shown = [row for row in body if row]
    right = numeric_columns(header, shown)
    for column in reversed(range(len(header))):
        if any(isinstance(row[column], WithDecimal) for row in shown):
            header.insert(column + 1, "")
            right.insert(column + 1, False)
            for row in shown:
                row[column : column + 1] = exact_and_decimal(row[column])
    sizes = [f"{len(table.rows):,} rows"] * (None in rows) + [f"{len(table.header):,} columns"] * (None in columns)
    note = f"({' and '.join(sizes)} in all)" if sizes else ""
    return TableExcerpt(header, [row or ["⋮"] * len(header) for row in body], right, note)


def matrix_excerpt(matrix: Any) -> tuple[list[list[Any]], str]:
    """Return a sympy matrix's entries with dots for the gaps, and a note of the true size if there are gaps."""
    rows, columns = _kept(matrix.rows, _MOST_MATRIX_SIDE), _kept(matrix.cols, _MOST_MATRIX_SIDE)
    entries = [
        [("⋱" if j is None else "⋮") if i is None else "⋯" if j is None else matrix[i, j] for j in columns]
        for i in rows
    ]
    return entries, f"({matrix.rows:,} × {matrix.cols:,})" if None in rows + columns or not all(matrix.shape) else ""


def is_matrix(value: object) -> bool:
    """Whether a value is a sympy matrix."""
    return bool(getattr(value, "is_Matrix", False))
