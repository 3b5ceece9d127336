"""Notice a row of totals or means below the data, which would otherwise pass for an observation.

Floats serve here: they only decide whether to ask the user.
"""

import re
from collections.abc import Iterator
from math import fsum
from typing import NamedTuple

from rdag_exact.errors import DataError

from .spelling import looks_numeric, with_points
from .table import FileTable

_TAIL = 8
_LONG = 10_000
_TOTAL = r"(?:grand |sub-?)?totals?|sum|summe|gesamt|somme|suma|totale|totaal"
_LABEL = re.compile(rf"(?:{_TOTAL})\b.*|.* total", re.IGNORECASE)
_SUBTOTAL = re.compile(r"^(?:sub-?total|.{1,60} total):?$", re.IGNORECASE | re.MULTILINE)
_MEAN = re.compile(r"(?:means?|averages?|avg|mittelwert|moyenne|media)\W*", re.IGNORECASE)


class _Cell(NamedTuple):
    """A number, as printed, and the numbers above it."""

    text: str
    above: list[float]

    def shows(self, value: float) -> bool:
        places = len(self.text.partition("e")[0].partition(".")[2])
        return abs(_float(self.text) - value) <= 0.501 * 10.0**-places + 1e-12 * abs(value)

    def is_plainly_their_sum(self) -> bool:
        """Small whole numbers add up by chance, so the sum must be large, long, or of many positive terms."""
        size, digits = abs(_float(self.text)), re.sub(r"e.*|\D", "", self.text).strip("0")
        telling = (
            size > 2 * max(map(abs, self.above)) or len(digits) > 3 or (len(self.above) > 4 and min(self.above) > 0)
        )
        return telling and sum(map(bool, self.above)) > 2 and self.shows(fsum(self.above))


def refuse_totals(table: FileTable, decimal: str | None) -> None:
    """Refuse a row that is labelled as a total or a mean, and a last row that is the sum of those above it."""
    size = len(table.row_numbers)
    tails = [_tail(column) for column in table.columns]
    for back in range(1, min(_TAIL, size - 1) + 1):
        cells = [tail[-back] for tail in tails]
        first = next((k for k, cell in enumerate(cells) if cell), 0)
        # A label that also marks other rows is a category.
        if _LABEL.fullmatch(label := cells[first]) and table.columns[first].split("\n").count(label) == 1:
            _refuse(table, size - back, f"is labelled {label!r}")
        if _MEAN.fullmatch(label) and table.columns[first].split("\n").count(label) == 1:
            numeric = [k for k, cell in enumerate(cells) if looks_numeric(cell)]
            if any(cell.shows(fsum(cell.above) / len(cell.above)) for cell in _cells(table, numeric, back, decimal)):
                _refuse(table, size - back, "holds the means of the rows above it")
    if "otal" in table.columns[0] and (found := _SUBTOTAL.search(table.columns[0])):
        _refuse(table, found.string.count("\n", 0, found.start()), f"is labelled {found[0]!r}")
    if size > 3:
        numeric = [k for k, tail in enumerate(tails) if looks_numeric(tail[-1])]
        suspects = [k for k in numeric if size < _LONG or _stands_out(tails[k])]
        sums = sum(cell.is_plainly_their_sum() for cell in _cells(table, suspects, 1, decimal))
        unlabelled = not tails[0][-1] or looks_numeric(tails[0][-1]) != looks_numeric(tails[0][-2])
        # Among very many columns, a few are sums by chance.
        if 5 * sums >= len(numeric) and sums >= (1 if unlabelled or size > 6 else 2):
            _refuse(table, size - 1, "holds the sums of the rows above it")


def _tail(column: str) -> list[str]:
    return column.rsplit("\n", _TAIL)[-_TAIL:]


def _cells(table: FileTable, positions: list[int], back: int, decimal: str | None) -> Iterator[_Cell]:
    for position in positions:
        if isinstance(text := with_points(table.columns[position], decimal, table.marks, table.separator), str):
            cells = text.split("\n")
            yield _Cell(cells[-back], [_float(cell) for cell in cells[:-back] if cell] or [0.0])


def _stands_out(tail: list[str]) -> bool:
    """The total of a long column dwarfs its neighbours, which is quicker to see than the sum."""
    *others, last = (abs(_float(cell.replace(",", "."))) for cell in tail)
    return not last or last > 5 * max(others)


def _float(cell: str) -> float:
    try:
        value = float(cell)
    except ValueError:
        return 0.0
    return value if abs(value) < 1e290 else 0.0


def _refuse(table: FileTable, place: int, why: str) -> None:
    row = table.row_numbers[place]
    raise DataError(
        f"{table.name}, row {row}: this row {why}, so it looks like a total and not an observation. "
        f"Leave it out with skip_rows=[{row}], or count it with keep_totals=True"
    )
