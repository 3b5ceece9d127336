"""Notice a row of totals or means below the data, which would otherwise pass for an observation."""

import re
from math import fsum

from rdag_exact.errors import DataError

from .file_table import FileTable
from .spelling import looks_numeric, with_points

_TAIL = 8
_TOTAL = r"(?:grand |sub-?)?totals?|sum|summe|gesamt|somme|suma|totale|totaal"
_LABEL = re.compile(rf"(?:{_TOTAL})\b.*|.* total", re.IGNORECASE)
_SUBTOTAL = re.compile(r"^(?:sub-?total|.{1,60} Total):?$", re.IGNORECASE | re.MULTILINE)
_MEAN = re.compile(r"(?:means?|averages?|avg|mittelwert|moyenne|media)\W*", re.IGNORECASE)


def refuse_totals(table: FileTable, decimal: str | None) -> None:
    """Refuse a row near the end that is labelled as a total, or that is the sum or the mean of the rows above it."""
    size = len(table.row_numbers)
    tails = [_tail(column) for column in table.columns]
    for back in range(1, min(_TAIL, size - 1) + 1):
        cells = [tail[-back] for tail in tails]
        first = next((k for k, cell in enumerate(cells) if cell), None)
        if first is None:
            continue
        label, column = cells[first], f"\n{table.columns[first]}\n"
        # A label that also marks other rows is a category.
        if _LABEL.fullmatch(label) and column.count(f"\n{label}\n") == 1:
            _refuse(table, size - back, f"is labelled {label!r}")
        if any(map(_MEAN.fullmatch, cells)) and any(_matches(table, back, decimal, size - back)):
            _refuse(table, size - back, "holds the means of the rows above it")
    if size > 2 and (matches := _matches(table, 1, decimal, 1)):
        # Small whole numbers add up by chance, so ask for a second sign.
        odd = any(looks_numeric(tail[-2]) != looks_numeric(tail[-1]) or (tail[-2] and not tail[-1]) for tail in tails)
        if sum(matches) >= len(matches) - 1 and (any(matches) if odd else size > 5 and sum(matches) > 1):
            _refuse(table, size - 1, "holds the sums of the rows above it")
    for column in table.columns[:1]:
        if "otal" in column and (found := _SUBTOTAL.search(column)):
            _refuse(table, column.count("\n", 0, found.start()), f"is labelled {found[0]!r}")


def _tail(column: str) -> list[str]:
    start = len(column)
    for _ in range(_TAIL):
        start = max(column.rfind("\n", 0, start), 0)
    return column[start:].split("\n")


def _matches(table: FileTable, back: int, decimal: str | None, divisor: int) -> list[bool]:
    """For each numeric cell of a row, say whether it is the sum above it over ``divisor``, as far as it is printed."""
    found = []
    for column in table.columns:
        if not looks_numeric(_tail(column)[-back]):
            continue
        # A total in a long file would be far larger than its neighbours, which is quicker to see than the sum.
        if len(table.row_numbers) > 10_000 and divisor == 1 and not _stands_out(_tail(column)):
            found.append(False)
            continue
        text = with_points(column, decimal, table.marks, table.separator)
        cells = text.split("\n") if isinstance(text, str) else [""] * back
        value, above = _float(cells[-back]), [_float(cell) for cell in cells[:-back]]
        places = len(cells[-back].partition("e")[0].partition(".")[2])
        slack = 0.51 * 10.0**-places if places or divisor > 1 else 0
        total = fsum(above) / divisor
        found.append(sum(map(bool, above)) > 1 and value != 0 and abs(total - value) <= slack + 1e-12 * abs(value))
    return found


def _stands_out(tail: list[str]) -> bool:
    *others, last = (abs(_float(cell.replace(",", "."))) for cell in tail)
    return not 0 < last <= 5 * max(others)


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
