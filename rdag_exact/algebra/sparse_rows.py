"""Fraction-free elimination on sparse rows of FLINT polynomials. A row is known only up to a factor."""

from collections.abc import Callable
from typing import Any


def term_count(row: dict[int, Any]) -> int:
    """Return the number of terms in all entries of a row."""
    return sum(map(len, row.values()))


def cleared(row: dict[int, Any], pivot_row: dict[int, Any], column: int, pay: Callable[[int], None]) -> dict[int, Any]:
    """Return the primitive combination of two rows that is 0 in a column, after paying for its products of terms."""
    common = pivot_row[column].gcd(row[column])
    keep, take = pivot_row[column] / common, row[column] / common
    pay(len(keep) * term_count(row) + len(take) * term_count(pivot_row))
    combined = {k: keep * row.get(k, 0) - take * pivot_row.get(k, 0) for k in row | pivot_row if k != column}
    combined = {k: value for k, value in combined.items() if not value.is_zero()}
    content = 0 * common
    for value in sorted(combined.values(), key=len):
        if (content := content.gcd(value)).is_one():
            return combined
    return {k: value / content for k, value in combined.items()}
