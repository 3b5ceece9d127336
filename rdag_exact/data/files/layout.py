"""Where the table lies in the first rows of a file: its header, and the columns that hold numbers.

Every row below the header counts as data. So a wrong choice of header gives wrong names, which no model matches,
and never loses an observation unnoticed.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeAlias
from unicodedata import normalize

from .spelling import is_missing, looks_numeric

Row: TypeAlias = tuple[int, list[str]]
"""The number of a row in its file, from 1, and its cells."""

HEAD_ROWS = 200


class Body(NamedTuple):
    """The usual shape of a row of data: its length, its numeric columns, and how many numbers such rows hold."""

    width: int
    numeric: frozenset[int]
    numbers: int


def is_blank(cells: Sequence[str]) -> bool:
    """Say whether a row holds nothing but separators and spaces."""
    return not "".join(cells).strip()


def first_rows(rows: Iterator[Row], *, padded: bool) -> list[Row]:
    """Take enough rows to show the layout, with one empty row for each run of them. Those of a sheet need padding."""
    head: list[Row] = []
    for row in rows:
        if not is_blank(row[1]) or (head and (row[1] == [""] or not is_blank(head[-1][1]))):
            head.append(row)
        if len(head) >= HEAD_ROWS or (len(head) > 24 and len(head) * len(row[1]) > 50_000):
            break
    width = max((len(cells) for _, cells in head), default=0) * padded
    return [(number, cells and cells + [""] * (width - len(cells))) for number, cells in head]


def body_of(head: Sequence[Row]) -> Body:
    """Describe the rows that hold numbers. The width is 0 if none does."""
    shapes = [(len(cells), [k for k, cell in enumerate(cells) if looks_numeric(cell)]) for _, cells in head]
    # Reversed, so that a tie goes to the data and not to a title above them.
    widths = Counter(width for width, numeric in reversed(shapes) if numeric)
    if not widths:
        return Body(0, frozenset(), 0)
    [(width, _)] = widths.most_common(1)
    counts = Counter(k for length, numeric in shapes if length == width for k in numeric)
    most = max(counts.values())
    return Body(width, frozenset(k for k, count in counts.items() if 4 * count > most), counts.total())


def find_header(head: Sequence[Row], body: Body, *, prose_fits: bool = False) -> Row | None:
    """Return the row above the data that names most of its numeric columns, or ``None`` if no row will do.

    Of equally good rows the first wins, since units lie below a header, unless an empty row parts them or
    ``prose_fits``: split at spaces, any title looks like a header.
    """
    if not body.width:
        filled = [row for row in head if not is_blank(row[1])]
        return max(filled, key=lambda row: len(_labels(row[1])), default=None)
    best, best_score, parted = None, (0, 0), False
    above = None
    for row in head:
        cells = row[1]
        if is_blank(cells):
            parted = True
        elif _is_data(cells, body):
            # Columns may be named by whole numbers: the paper's vertices are 1, 2, 3, and pandas counts from 0.
            numbers = [cell.strip() for cell in cells if looks_numeric(cell)]
            titled = best is not None and best is above and is_blank(best[1][1:]) and not looks_numeric(best[1][0])
            if best and not (titled and counts_up(numbers)):
                return best
            distinct = {number for number in numbers if re.fullmatch(r"0|[1-9][0-9]*", number)}
            return row if len(distinct) == len(numbers) else None
        elif score := _header_score(cells, body):
            wins_a_tie = (parted or prose_fits) and not any(map(looks_numeric, cells))
            if score > best_score or (score == best_score and wins_a_tie):
                best, best_score, parted = row, score, False
        above = above if is_blank(cells) else row
    return best


def header_names(cells: Sequence[str], width: int) -> list[str]:
    """Return the names in a header, without the comment mark that ``numpy.savetxt`` puts before them."""
    # macOS may store an accent apart from its letter, where a keyboard gives one character.
    names = [normalize("NFC", " ".join(cell.splitlines()).strip()) for cell in cells]
    if names[:1] == ["#"] and len(names) == width + 1 > 1:
        return names[1:]
    if names and re.fullmatch(r"# \S+", names[0]):
        names[0] = names[0][2:]
    return names


def counts_up(cells: list[str]) -> bool:
    """Say whether two or more cells count from 0 or from 1."""
    return len(cells) > 1 and any(cells == [str(k + first) for k in range(len(cells))] for first in (0, 1))


def _labels(cells: Sequence[str]) -> set[str]:
    return {cell for cell in cells if not is_missing(cell)}


def _is_data(cells: Sequence[str], body: Body) -> bool:
    numbers = sum(k < len(cells) and looks_numeric(cells[k]) for k in body.numeric)
    return 2 * numbers > len(body.numeric) and len(cells) >= body.width - 1


def _header_score(cells: Sequence[str], body: Body) -> tuple[int, int] | None:
    names = header_names(cells, body.width)
    if len(names) == body.width - 1 and len(body.numeric) > 1 and 0 in body.numeric:
        names = ["", *names]
    if not is_blank(names[body.width + 1 :]) and len(body.numeric) == body.width:
        return None
    # The first column may hold row names, which have no name themselves.
    wanted = body.numeric - {0} or body.numeric
    short = len(names) == body.width - 1
    named = sum(bool("".join(names[k - short : k + 1]).strip()) for k in wanted)
    labels = len(_labels(names[: body.width]))
    return (named, labels) if labels and 2 * named >= len(wanted) else None
