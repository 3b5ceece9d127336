"""The rows of a delimited text file, and which character delimits them."""

import csv
import io
import re
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, islice
from typing import Any, TextIO

from rdag_exact.errors import DataError
from rdag_exact.errors.limits import DENSE_ROWS, LINE_LENGTH, VERTICES

from .layout import HEAD_ROWS, Row, body_of, find_header, is_blank
from .spelling import looks_numeric
from .table import Batch, Choices, Table

# A tie goes to the earlier: numbers may hold commas, and any text may hold spaces.
_SEPARATORS = "\t;,| "
_HEAD_CHARACTERS = 200_000
# A batch fits the processor's cache, unless its rows are so long that it would hold only a few.
_BATCH_CHARACTERS, _BATCH_CHARACTERS_PER_COLUMN = 1 << 16, 500
_EXCEL_HINT = re.compile(r'"?sep=([^\r\n])"?\s*')
_FENCE = re.compile(r"```\w*\s*")


class TextFile:
    """A text file whose first lines have been read. Rows are numbered by the line on which each starts."""

    def __init__(self, file: TextIO, name: str, choices: Choices) -> None:
        self.name, self._choices, self._separator = name, choices, choices.separator
        # The lines of a batch that was not plain, and the number of lines in those that were.
        self._put_back: deque[str] = deque()
        self._file, self._batched = file, 0
        self._head, self._rest, size = [], self._lines(choices.separator or _SEPARATORS), 0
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
        if any("1st Qu.:" in line for line in kept):
            raise DataError(f"{name} holds what R's summary() says of a table: save the observations alone")
        if not (separator := self._separator):
            separator = max(separators, key=partial(_fitness, kept, self._choices.names is None))
            _refuse_numbered_single_column(kept, separator, name)
        if separator == " ":
            _refuse_hidden_empty_column(kept, name)
        # R quotes its row names, and never a number.
        mark, last = re.escape(separator), next((line for line in reversed(kept[1:]) if not line.isspace()), "")
        quoted = re.match(rf'"[^"]*"{mark}(.*{mark})?[^"{mark}\s]+({mark}|\s*$)', last) is not None
        reader = _csv_rows(chain(self._head, self._rest), separator)
        batch = partial(self._plain_batch, reader, separator)
        return Table(name, self._rows(reader, separator), self._choices, separator, quoted, batch)

    def _lines(self, separators: str) -> Iterator[str]:
        """Yield the lines of the file, with the fence of a Markdown code block as an empty one."""
        most, most_columns, put_back = LINE_LENGTH.most, VERTICES.most, self._put_back
        while line := put_back.popleft()[: most + 1] if put_back else self._file.readline(most + 1):
            if len(line) > most:
                LINE_LENGTH.check(len(line), self.name)
            if len(line) > most_columns:
                gaps = max(re.subn(" +", "", line.strip())[1] if x == " " else line.count(x) for x in separators)
                VERTICES.check(gaps + 1, f"{self.name}, with a vertex for each column")
            yield "\n" if line[0] == "`" and _FENCE.fullmatch(line) else line

    def _rows(self, reader: Any, separator: str) -> Iterator[Row]:
        number = 1
        try:
            for cells in reader:
                if reader.line_num + self._batched > number:
                    _refuse_swallowed_rows(cells, separator, f"{self.name}, row {number}")
                yield number, cells
                number = reader.line_num + self._batched + 1
        except csv.Error as error:
            raise DataError(f"{self.name}, row {number}: {error}; is a quote left open?") from None

    def _plain_batch(self, reader: Any, separator: str, width: int) -> Batch | None:
        """Take the next lines past the reader in one step, if each is a plain row of data."""
        if self._put_back or reader.line_num < len(self._head):
            return None
        text = self._file.read(max(_BATCH_CHARACTERS, _BATCH_CHARACTERS_PER_COLUMN * width))
        text += self._file.readline(LINE_LENGTH.most + 1)
        cells, first = _plain_cells(text, separator, width), reader.line_num + self._batched + 1
        numbers, skipped = range(first, first + len(cells) // width), self._choices.skipped
        # A column without an empty cell shows that no row is blank.
        filled = cells and any(all(map(str.strip, cells[k::width])) for k in range(width))
        if filled and (not skipped or skipped.isdisjoint(numbers)):
            self._batched += len(numbers)
            return numbers, cells
        self._put_back.extend(io.StringIO(text))
        return None


def _plain_cells(text: str, separator: str, width: int) -> list[str]:
    """List the cells of all lines, if each has ``width`` of them, quotes only enclose cells, and no limit is near."""
    if not separator.isascii() or text[-1:] != "\n" or "`" in text or len(text) > min(LINE_LENGTH.most, VERTICES.most):
        return []
    marks = text.encode(errors="ignore").translate(None, bytes(range(256)).translate(None, f'{separator}"\n'.encode()))
    outline, row = marks.replace(b'""', b""), f"{separator * (width - 1)}\n".encode()
    if outline != row * (len(outline) // width):
        return []
    text = text.replace("\n", separator)
    if pairs := (len(marks) - len(outline)) // 2:
        if not pairs == text.count(f'"{separator}') == text.count(f'{separator}"') + text.startswith('"'):
            return []
        text = text.replace('"', "")
    cells = text.split(separator)
    cells.pop()
    if separator == " " and not (text.isprintable() and "\\" not in text and all(cells)):
        return []
    longest = csv.field_size_limit()
    return cells if len(text) <= longest or max(map(len, cells)) <= longest else []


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


def _refuse_swallowed_rows(cells: list[str], separator: str, place: str) -> None:
    """A stray quote joins the following rows to one cell, and they would vanish if no model used that column."""
    lines = [line.split(separator) for line in separator.join(cells).split("\n") if not is_blank([line])]
    numeric = [{k for k, cell in enumerate(line) if looks_numeric(cell)} for line in lines]
    if any(len(line) >= len(cells) and numeric[0] & found for line, found in zip(lines[1:], numeric[1:], strict=True)):
        raise DataError(f"{place}: a quote opens a cell that runs on into the next rows of data; close or remove it")
