"""Gather the rows of a file into named columns of text, each cell with the row that it came from."""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice, pairwise

from rdag_exact.errors import DataError
from rdag_exact.errors.arguments import brief
from rdag_exact.errors.limits import FILE_CELLS

from .layout import HEAD_ROWS, Body, body_of, find_header, header_names, is_blank
from .rows import Batch, Choices, Row, Rows
from .spelling import looks_numeric, proven_marks

_CELLS_TO_A_STEP = 5_000
_HEAD_CELLS = 50_000


@dataclass(frozen=True)
class FileTable:
    """The columns of a file. Each is one text with a cell to a line, in a tenth of the memory of a list.

    ``marks`` are the decimal marks that the first rows prove, and ``notes`` say what was left out.
    """

    name: str
    names: list[str]
    columns: list[str]
    row_numbers: Sequence[int]
    separator: str
    marks: frozenset[str]
    notes: list[str]


def gather(source: Rows, choices: Choices) -> FileTable:
    """Find the header, and collect every row below it."""
    header_row, names = choices.header_row, choices.names
    head, rest = _head(source, choices)
    if not head:
        raise DataError(f"{source.name} is empty{f' from row {header_row} on' if header_row else ''}")
    header, notes = _header(source, head, header_row, names is not None), []
    if header:
        notes.append(f"the header is row {header[0]}")
        head = [row for row in head if row[0] > header[0]]
    body = body_of(head)
    labels = names or header_names(header[1] if header else [], body.width)
    # Too few names, given by hand, are a slip and no sign of row names.
    may_have_row_names = source.separator and (not names or source.quoted_row_names)
    if may_have_row_names and _has_row_names(source, head, body, labels):
        labels = ["", *labels]
        notes.append("the first column holds row names")
    if names and not source.separator and len(names) != body.width:
        raise DataError(f"{source.name} has {body.width} columns, but names= lists {len(names)}")
    shaper = _Shaper(source, len(labels), body, choices)
    columns = shaper.columns(chain([Batch(head)], rest))
    if not shaper.row_numbers:
        raise DataError(f"{source.name} has a header, {brief(labels)}, but no rows of data below it")
    if shaper.passed:
        notes.append(f"{shaper.passed:,} empty or comment row{'s' * (shaper.passed > 1)} among the data left out")
    marks = proven_marks(cells[k] for _, cells in head for k in body.numeric if k < len(cells))
    return FileTable(source.name, labels, columns, shaper.row_numbers, source.separator, marks, notes)


def _head(source: Rows, choices: Choices) -> tuple[list[Row], Iterator[Batch]]:
    """Take the first rows, with one empty row for each run of them, and return also the batches that are left."""
    head: list[Row] = []
    left: Iterator[Row] = iter(())
    cells = 0
    for row, left in _with_remainders(source.batches):  # noqa: B007
        if row[0] < (choices.header_row or 0) or row[0] in choices.skipped:
            continue
        if not is_blank(row[1]) or (head and (row[1] == [""] or not is_blank(head[-1][1]))):
            head.append(row)
            cells += len(row[1])
        if len(head) >= HEAD_ROWS or (cells > _HEAD_CELLS and len(head) > 10):
            break
    width = 0 if source.separator else max((len(row[1]) for row in head), default=0)
    padded = [(number, row + [""] * (width - len(row)) if row else row) for number, row in head]
    return padded, chain([Batch(left)], source.batches)


def _with_remainders(batches: Iterator[Batch]) -> Iterator[tuple[Row, Iterator[Row]]]:
    for batch in batches:
        for row in (rows := iter(batch.rows)):
            yield row, rows


def _header(source: Rows, head: list[Row], header_row: int | None, named: bool) -> Row | None:
    if header_row:
        if head[0][0] != header_row:
            raise DataError(f"{source.name}, row {header_row}: this row is empty or skipped, so it is no header")
        return head[0]
    if named:
        return None
    if header := find_header(head, body_of(head), prose_fits=source.separator == " "):
        return header
    if sum(map(bool, head[0][1])) > 1 and not any(map(looks_numeric, head[0][1])):
        # The rows below do not fit it, which is best said of the first that does not.
        return head[0]
    raise DataError(
        f"{source.name}: no row names the columns; row {head[0][0]} is {brief(head[0][1])}. "
        "Give the header's row with header_row=, or the names of the columns with names="
    )


def _has_row_names(source: Rows, head: list[Row], body: Body, labels: list[str]) -> bool:
    """R's write.table gives its row names no heading. A row with one cell too many is otherwise refused."""
    long = [cells for _, cells in head if len(cells) == body.width]
    if body.width != len(labels) + 1:
        return False
    first = [cells[0].strip() for cells in long]
    if len(set(first)) < len(first):
        return False
    counted = all(name.isdecimal() and len(name) < 19 for name in first)
    steps = {int(after) - int(before) for before, after in pairwise(first)} if counted else {0}
    # After a comma, the digits could as well be the fraction of a decimal.
    rising = steps <= {1} and first[0] in ("0", "1") if source.separator == "," else min(steps, default=1) > 0
    plausible = source.quoted_row_names or rising or not any(map(looks_numeric, first))
    if all(is_blank(cells[-1:]) for cells in long):
        if source.quoted_row_names and counted:
            return True
        if plausible:
            raise DataError(
                f"{source.name}: each row has an empty cell more than the header has names. Either the rows end in a "
                "separator, or the first column holds row names; list every column with names= and header_row="
            )
        return False
    return plausible


class _Shaper:
    """Brings each row to the width of the header, or refuses one whose cells may have slipped."""

    def __init__(self, source: Rows, width: int, body: Body, choices: Choices) -> None:
        self.source, self.width, self.choices = source, width, choices
        # Only remarks may be left off the end of a row: had a number gone, it could be any of them.
        self.shortest = {"": 0, " ": width}.get(source.separator, min(max(body.numeric, default=0) + 1, width))
        self.row_numbers, self.passed, self._waiting = array("q"), 0, 0

    def columns(self, batches: Iterable[Batch]) -> list[str]:
        pieces: list[list[str]] = [[] for _ in range(self.width)]
        for batch in batches:
            for texts in self._whole(batch) or self._row_by_row(batch.rows):
                FILE_CELLS.check(len(self.row_numbers) * self.width, self.source.name)
                for column, text in zip(pieces, texts, strict=True):
                    column.append(text)
        # Each column's pieces are freed as it is joined.
        pieces.reverse()
        return ["\n".join(pieces.pop()) for _ in range(self.width)]

    def _whole(self, batch: Batch) -> list[list[str]]:
        """Take a plain batch in one step, unless it may hold a row that is not data."""
        numbers, cells, width = batch.numbers, batch.cells, self.width
        if not cells or len(cells) != len(numbers) * width:
            return []
        if self.choices.skipped and not self.choices.skipped.isdisjoint(numbers):
            return []
        texts = [_joined(cells[k::width]) for k in range(width)]
        if all("\n\n" in f"\n{text}\n" for text in texts):
            return []
        self.passed, self._waiting = self.passed + self._waiting, 0
        self.row_numbers.extend(numbers)
        return [texts]

    def _row_by_row(self, rows: Iterable[Row]) -> Iterator[list[str]]:
        shaped = self._shaped(rows)
        while block := list(islice(shaped, max(_CELLS_TO_A_STEP // self.width, 50))):
            yield list(map(_joined, zip(*block, strict=True)))

    def _shaped(self, rows: Iterable[Row]) -> Iterator[list[str]]:
        width, record, skipped = self.width, self.row_numbers.append, self.choices.skipped
        for number, cells in rows:
            if number in skipped:
                continue
            if len(cells) != width or not cells[0].strip():
                # pandas writes a missing value in a single column as "".
                if (is_blank(cells) and (cells != [""] or width > 1)) or self._is_comment(cells):
                    self._waiting += 1
                    continue
                cells = self._fitted(number, cells)
            if self._waiting:
                self.passed, self._waiting = self.passed + self._waiting, 0
            record(number)
            yield cells

    def _is_comment(self, cells: list[str]) -> bool:
        return len(cells) != self.width and bool(self.source.separator) and cells[0].split()[:1] == ["#"]

    def _fitted(self, number: int, cells: list[str]) -> list[str]:
        if len(cells) < self.shortest and self.choices.drop_incomplete:
            return [""] * self.width
        if len(cells) < self.shortest or (self.source.separator and not is_blank(cells[self.width :])):
            row_names = ". If each row starts with its name, list every column with names= and header_row="
            raise DataError(
                f"{self.source.name}, row {number}: {brief(cells)} has {len(cells)} "
                f"cell{'s' * (len(cells) != 1)}, but there are {self.width} columns, separated by "
                f"{self.source.separator!r}. Mend the row or leave it out with skip_rows=; "
                f"if the columns are wrong, give header_row= or separator={row_names * (len(cells) == self.width + 1)}"
            )
        return cells[: self.width] + [""] * (self.width - len(cells))


def _joined(cells: Sequence[str]) -> str:
    text = "\n".join(cells)
    # Spaces, line breaks and other characters that strip() removes are rare, so look before stripping.
    if text.count("\n") >= len(cells):
        return "\n".join([cell.strip().replace("\n", " ") for cell in cells])
    return text if text.isascii() and " " not in text and "\t" not in text else "\n".join(map(str.strip, cells))
