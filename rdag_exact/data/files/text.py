"""The rows of a delimited text file, and which character delimits them."""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, islice
from typing import Any, TextIO

from rdag_exact.errors import DataError
from rdag_exact.errors.limits import DENSE_ROWS, LINE_LENGTH, VERTICES

from .layout import HEAD_ROWS, Row, body_of, find_header, is_blank
from .spelling import looks_numeric
from .table import Choices, Table

# A tie goes to the earlier: numbers may hold commas, and any text may hold spaces.
_SEPARATORS = "\t;,| "
_HEAD_CHARACTERS = 200_000
_EXCEL_HINT = re.compile(r'"?sep=([^\r\n])"?\s*')
_FENCE = re.compile(r"```\w*\s*")


class TextFile:
    """A text file whose first lines have been read. Rows are numbered by the line on which each starts."""

    def __init__(self, file: TextIO, name: str, choices: Choices) -> None:
        self.name, self._choices, self._separator = name, choices, choices.separator
        self._head, self._rest, size = [], _lines(file, name, choices.separator or _SEPARATORS), 0
        for number, line in enumerate(self._rest, 1):
            line = line.removeprefix("\ufeff") or "\n"
            if number == 1 and (hint := _EXCEL_HINT.fullmatch(line)):
                self._separator, line = self._separator or hint[1], "\n"
            self._head.append(line := "\n" if number < (choices.header_row or 0) else line)
            size += 0 if line.isspace() else min(max(len(line), _HEAD_CHARACTERS // HEAD_ROWS), 15_000)
            if size >= _HEAD_CHARACTERS:
                break

    def _kept(self, whole: bool = False) -> tuple[list[str], Iterable[str]]:
        """Return the lines that are not skipped, and the separators that they may have."""
        lines = chain(self._head, islice(self._rest, 4 * DENSE_ROWS.most * whole))
        kept = [line for number, line in enumerate(lines, 1) if number not in self._choices.skipped]
        return kept, self._separator or [x for x in _SEPARATORS if x in "\t " or any(x in line for line in kept)]

    def readings(self, whole: bool) -> Iterator[list[list[str]]]:
        """Yield the cells of the first rows, or of as many as a matrix can have, for each possible separator."""
        kept, separators = self._kept(whole)
        for separator in separators:
            with suppress(csv.Error):
                yield list(_csv_rows(kept, separator))

    def table(self) -> Table:
        """Read the whole file as a table."""
        (kept, separators), name = self._kept(), self.name
        if not (separator := self._separator):
            separator = max(separators, key=partial(_fitness, kept, self._choices.names is None))
            _refuse_numbered_single_column(kept, separator, name)
        if separator == " ":
            _refuse_hidden_empty_column(kept, name)
        # R quotes its row names, and never a number.
        mark, last = re.escape(separator), next((line for line in reversed(kept[1:]) if not line.isspace()), "")
        quoted = re.match(rf'"[^"]*"{mark}(.*{mark})?[^"{mark}\s]+({mark}|\s*$)', last) is not None
        return Table(name, _rows(chain(self._head, self._rest), separator, name), self._choices, separator, quoted)


def _lines(file: TextIO, name: str, separators: str) -> Iterator[str]:
    """Yield the lines of a file, with the fence of a Markdown code block as an empty one."""
    most, most_columns = LINE_LENGTH.most, VERTICES.most
    for line in iter(partial(file.readline, most + 1), ""):
        if len(line) > most:
            LINE_LENGTH.check(len(line), name)
        if len(line) > most_columns:
            gaps = max(re.subn(" +", "", line.strip())[1] if x == " " else line.count(x) for x in separators)
            VERTICES.check(gaps + 1, f"{name}, with a vertex for each column")
        yield "\n" if line[0] == "`" and _FENCE.fullmatch(line) else line


def _csv_rows(lines: Iterable[str], separator: str, *, strict: bool = False) -> Any:
    """Return a reader of the cells. ``" "`` stands for any run of spaces and tabs."""
    if separator == " ":
        # R's write.table escapes a quote with a backslash.
        lines = (line.strip().replace("\t", " ").replace('\\"', '""') + "\n" for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _fitness(head: list[str], headed: bool, separator: str) -> tuple[int, int, bool, int]:
    """Rank a separator: by the header it leaves, the numbers it frees, quotes that end fields, and its columns."""
    try:
        rows = list(enumerate(_csv_rows(head, separator)))
    except csv.Error:
        return 0, -1, False, False
    body = body_of(rows)
    header = find_header(rows, body, prose_fits=separator == " ")
    if not body.width:
        return 0, 0, False, header is not None and len(header[1]) > 1
    width = len(header[1]) if header else body.width
    named = headed and header is not None and width >= body.width - 1
    # Tabs that part the names in a header are seldom anything but separators.
    tabbed = separator == "\t" and 1 < width <= body.width and not (header and header[1][0].endswith((",", ";", "|")))
    rank = named + (named and tabbed)
    # Row names do not count.
    numbers = body.numbers - (width < body.width and 0 in body.numeric) * body.numbers // len(body.numeric)
    # Where a comma cuts off row names, it may as well be a decimal mark.
    fit = (width == body.width > 1) - (width < body.width and separator == ",")
    try:
        list(_csv_rows(head, separator, strict=True))
    except csv.Error:
        return rank, numbers, False, fit
    return rank, numbers, True, fit


def _refuse_numbered_single_column(head: list[str], separator: str, name: str) -> None:
    header, *values = [line for line in head if not line.isspace()] or [""]
    numbered = (all(re.fullmatch(rf"{k},\d+\s*", v) for k, v in enumerate(values, start)) for start in (0, 1))
    # R quotes its row names whenever it quotes its header.
    if separator != "," and values and not header.startswith('"') and any(numbered):
        raise DataError(
            f"{name}: {values[0].strip()!r} may be a decimal, or a row name and a value; "
            "give separator=';' for the first reading or separator=',' for the second"
        )


def _refuse_hidden_empty_column(head: list[str], name: str) -> None:
    """Row names have no heading. If each row also has an empty cell, it seems to have one value for each heading."""
    lines = [line.rstrip("\n") for line in head if not line.isspace()]
    try:
        rows = [(k, next(csv.reader([line], delimiter=" "))) for k, line in enumerate(lines)]
    except csv.Error:
        return
    filled = [(k, [cell for cell in cells if cell]) for k, cells in rows]
    if not (header := find_header(filled, body_of(filled), prose_fits=True)):
        return
    (_, names), *below = rows[header[0] :]
    if below and all(names[1:]) and all(cells[0] and len(cells) == len(header[1]) + 1 for _, cells in below):
        like_row_names = not names[0] or re.match(r'0 |"|[^\W\d].* $', lines[header[0] + 1])
        if like_row_names and all(len(cells) <= len(header[1]) for _, cells in filled[header[0] + 1 :]):
            raise DataError(
                f"{name}: the first column seems to have no name, and each row an empty cell that the spaces hide; "
                "save the table with commas or tabs, or give separator=' ' if no cell is empty"
            )


def _rows(lines: Iterable[str], separator: str, name: str) -> Iterator[Row]:
    reader, number = _csv_rows(lines, separator), 1
    try:
        for cells in reader:
            if reader.line_num > number:
                _refuse_swallowed_rows(cells, separator, f"{name}, row {number}")
            yield number, cells
            number = reader.line_num + 1
    except csv.Error as error:
        raise DataError(f"{name}, row {number}: {error}; is a quote left open?") from None


def _refuse_swallowed_rows(cells: list[str], separator: str, place: str) -> None:
    """A stray quote joins the following rows to one cell, and they would vanish if no model used that column."""
    lines = [line.split(separator) for line in separator.join(cells).split("\n") if not is_blank([line])]
    numeric = [{k for k, cell in enumerate(line) if looks_numeric(cell)} for line in lines]
    if any(len(line) >= len(cells) and numeric[0] & found for line, found in zip(lines[1:], numeric[1:], strict=True)):
        raise DataError(f"{place}: a quote opens a cell that runs on into the next rows of data; close or remove it")
