"""Gather the rows of a file into named columns of text, each cell with the row that it came from."""

from array import array
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice, pairwise
from typing import NamedTuple, TypeAlias

import numpy as np

from rdag_exact.data.statistic_names import statistic_named
from rdag_exact.errors import DataError
from rdag_exact.errors.arguments import brief
from rdag_exact.errors.limits import CELLS

from .layout import Row, body_of, find_header, first_rows, header_names, is_blank
from .spelling import Column, looks_numeric, proven_marks

Batch: TypeAlias = tuple[range, list[str]]
"""The numbers of some full rows of data, and all their cells in one list."""
Block: TypeAlias = Iterable[str]
"""Some rows, as a text for each column."""

_BLOCK_CELLS, _BLOCK_ROWS = 5_000, 50


class Choices(NamedTuple):
    """The arguments of `read_sample` that say how to read a file."""

    separator: str | None
    decimal: str | None
    header_row: int | None
    names: list[str] | None
    skipped: frozenset[int]
    drop_incomplete: bool


class Table:
    """The columns of a file, laid out by its first rows. ``notes`` say what was left out.

    ``separator`` is empty for a sheet, whose cells cannot slip sideways. ``batch(width)`` may take the next rows
    out of ``rows`` in one step.
    """

    def __init__(
        self,
        name: str,
        rows: Iterator[Row],
        choices: Choices,
        separator: str = "",
        quoted: bool = False,
        batch: Callable[[int], Batch | None] = lambda _: None,
    ) -> None:
        self.name, self.choices, self.separator = name, choices, separator
        header_row, names = choices.header_row, choices.names
        if header_row or choices.skipped:
            rows = (row for row in rows if row[0] >= (header_row or 0) and row[0] not in choices.skipped)
        if not (head := first_rows(rows, padded=not separator)):
            raise DataError(f"{name} is empty{f' from row {header_row} on' if header_row else ''}")
        if header_row and head[0][0] != header_row:
            raise DataError(f"{name}, row {header_row}: this row is empty or skipped, so it is no header")
        header = head[0] if header_row else None if names else self._found_header(head)
        self.notes = [f"the header is row {header[0]}"] if header else []
        head = [row for row in head if not header or row[0] > header[0]]
        body = body_of(head)
        self.names = names or header_names(header[1] if header else [], body.width)
        # Too few names, given by hand, are a slip and no sign of row names.
        may_have_row_names = separator and (not names or quoted) and body.width == len(self.names) + 1
        if may_have_row_names and self._has_row_names([row for _, row in head if len(row) == body.width], quoted):
            self.names = ["", *self.names]
            self.notes.append("the first column holds row names")
        if names and not separator and len(names) != body.width:
            raise DataError(f"{name} has {body.width} columns, but names= lists {len(names)}")
        self.width = width = len(self.names)
        # Only remarks may be left off the end of a row: had a number gone, it could be any of them.
        self._shortest = {"": 0, " ": width}.get(separator, min(max(body.numeric, default=0) + 1, width))
        self.row_numbers = numbers = array("q")
        texts = self._gathered(self._blocks(head, rows, batch))
        if not numbers:
            raise DataError(f"{name} has a header, {brief(self.names)}, but no rows of data below it")
        if passed := numbers[-1] + 1 - numbers[0] - len(numbers):
            self.notes.append(f"{passed:,} empty, comment or skipped line{'s' * (passed > 1)} among the data left out")
        marks = proven_marks(cells[k] for _, cells in head for k in body.numeric if k < len(cells))
        pairs = zip(self.names, texts, strict=True)
        self.columns = [Column(*pair, name, numbers, choices.decimal, marks, separator) for pair in pairs]

    def _found_header(self, head: list[Row]) -> Row:
        if header := find_header(head, body_of(head), prose_fits=self.separator == " "):
            return header
        if sum(map(bool, head[0][1])) > 1 and not any(map(looks_numeric, head[0][1])):
            # The rows below do not fit it, which is best said of the first that does not.
            return head[0]
        raise DataError(
            f"{self.name}: no row names the columns; row {head[0][0]} is {brief(head[0][1])}. "
            "Give the header's row with header_row=, or the names of the columns with names="
        )

    def _has_row_names(self, rows: list[list[str]], quoted: bool) -> bool:
        """R's write.table gives its row names no heading. A row with one cell too many is otherwise refused."""
        first = [cells[0].strip() for cells in rows if not statistic_named(cells[0])] or ["all summaries"]
        counted = all(name.isdecimal() and len(name) < 19 for name in first)
        steps = {int(after) - int(before) for before, after in pairwise(first)} if counted else {0}
        # After a comma, the digits could as well be the fraction of a decimal.
        rising = steps <= {1} and first[0] in ("0", "1") if self.separator == "," else min(steps, default=1) > 0
        plausible = len(set(first)) == len(first) and (quoted or rising or not any(map(looks_numeric, first)))
        if plausible and not (quoted and counted) and all(is_blank(cells[-1:]) for cells in rows):
            raise DataError(
                f"{self.name}: each row has an empty cell more than the header has names. Either the rows end in a "
                "separator, or the first column holds row names; list every column with names= and header_row="
            )
        return plausible

    def _blocks(self, head: list[Row], rows: Iterator[Row], batch: Callable[[int], Batch | None]) -> Iterator[Block]:
        if first := list(self._shaped(head)):
            yield map(_joined, zip(*first, strict=True))
        width, shaped = self.width, self._shaped(rows)
        while True:
            if plain := batch(width):
                numbers, cells = plain
                self.row_numbers.frombytes(np.arange(numbers.start, numbers.stop, dtype=np.int64).tobytes())
                yield (_joined(cells[k::width], unbroken=True) for k in range(width))
            elif block := list(islice(shaped, max(_BLOCK_CELLS // width, _BLOCK_ROWS))):
                yield map(_joined, zip(*block, strict=True))
            else:
                return

    def _gathered(self, blocks: Iterator[Block]) -> list[str]:
        pieces: list[list[str]] = [[] for _ in self.names]
        for block in blocks:
            CELLS.check(len(self.row_numbers) * self.width, self.name)
            for own, text in zip(pieces, block, strict=True):
                own.append(text)
        # Each column's pieces are freed as it is joined.
        pieces.reverse()
        return ["\n".join(pieces.pop()) for _ in self.names]

    def _shaped(self, rows: Iterable[Row]) -> Iterator[list[str]]:
        width, record = self.width, self.row_numbers.append
        for number, cells in rows:
            if len(cells) != width or not cells[0].strip():
                # pandas writes a missing value in a single column as "".
                if is_blank(cells) and (cells != [""] or width > 1):
                    continue
                if len(cells) != width and self.separator and cells[0].split()[:1] == ["#"]:
                    continue
                cells = self._fitted(number, cells)
            record(number)
            yield cells

    def _fitted(self, number: int, cells: list[str]) -> list[str]:
        """Bring a row to the width of the header, or refuse it if its cells may have slipped."""
        if len(cells) < self._shortest and self.choices.drop_incomplete:
            return [""] * self.width
        if len(cells) < self._shortest or (self.separator and not is_blank(cells[self.width :])):
            row_names = ". If each row starts with its name, list every column with names= and header_row="
            raise DataError(
                f"{self.name}, row {number}: {brief(cells)} has {len(cells)} cell{'s' * (len(cells) != 1)}, but there "
                f"are {self.width} columns, separated by {self.separator!r}. Mend the row or leave it out with "
                f"skip_rows=[{number}]; if the columns are wrong, give header_row= or separator="
                f"{row_names * (len(cells) == self.width + 1)}"
            )
        return cells[: self.width] + [""] * (self.width - len(cells))


def _joined(cells: Sequence[str], *, unbroken: bool = False) -> str:
    text = "\n".join(cells)
    # Spaces, line breaks and other characters that strip() removes are rare, so look before stripping.
    if (unbroken or text.count("\n") < len(cells)) and text.isascii() and " " not in text and "\t" not in text:
        return text
    return "\n".join([cell.strip().replace("\n", " ") for cell in cells])
