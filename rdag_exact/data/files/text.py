"""The rows of a delimited text file, and which character delimits them."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from functools import cache, partial
from itertools import chain
from typing import TextIO

from rdag_exact.errors import DataError
from rdag_exact.errors.limits import LINE_LENGTH

from .layout import HEAD_ROWS, body_of, find_header, is_blank
from .rows import Batch, Choices, Row, Rows
from .spelling import looks_numeric

# A tie goes to the earlier: numbers may hold commas, and any text may hold spaces.
_SEPARATORS = "\t;,| "
_HEAD_CHARACTERS = 200_000
# A batch fits the processor's cache, unless the rows are so long that it would hold only a few.
_BATCH_CHARACTERS, _BATCH_ROWS = 1 << 16, 50
_EXCEL_HINT = re.compile(r'"?sep=([^\r\n])"?\s*')
_FENCE = re.compile(r"```\w*\s*")


def text_rows(file: TextIO, name: str, separator: str | None, choices: Choices) -> Rows:
    """Split a file into rows, numbered by the line on which each starts."""
    head, size = [], 0
    for number, line in enumerate(_lines(file, name), 1):
        line = line.removeprefix("\ufeff") or "\n"
        if number == 1 and (hint := _EXCEL_HINT.fullmatch(line)):
            separator, line = separator or hint[1], "\n"
        above = number < (choices.header_row or 0)
        head.append("\n" if above else line)
        size += 0 if above or line.isspace() else min(max(len(line), _HEAD_CHARACTERS // HEAD_ROWS), 20_000)
        if size >= _HEAD_CHARACTERS:
            break
    kept = [line for number, line in enumerate(head, 1) if number not in choices.skipped]
    if separator is None:
        present = [mark for mark in _SEPARATORS if mark in "\t " or any(mark in line for line in kept)]
        separator = max(present, key=partial(_fitness, kept, choices.names is None))
        _refuse_numbered_single_column(kept, separator, name)
    if separator == " ":
        _refuse_hidden_empty_column(kept, name)
    # R quotes its row names, and never a number.
    mark = re.escape(separator)
    last = next((line for line in reversed(kept[1:]) if not line.isspace()), "")
    quoted = re.match(rf'"[^"]*"{mark}(.*{mark})?[^"{mark}\s]+({mark}|\s*$)', last) is not None
    return Rows(name, _batches(head, file, separator, name), separator, quoted_row_names=quoted)


def _lines(file: TextIO, name: str) -> Iterator[str]:
    for line in iter(partial(file.readline, LINE_LENGTH.most + 1), ""):
        if len(line) > LINE_LENGTH.most:
            LINE_LENGTH.check(len(line), name)
        yield "\n" if line[0] == "`" and _FENCE.fullmatch(line) else line


def _prepared(lines: Iterable[str], separator: str) -> Iterable[str]:
    if separator != " ":
        return lines
    # R's write.table escapes a quote with a backslash.
    return (line.strip().replace("\t", " ").replace('\\"', '""') + "\n" for line in lines)


def _fitness(head: list[str], headed: bool, separator: str) -> tuple[int, int, bool, int]:
    """Rank a separator: by the header it leaves, the numbers it frees, quotes that end fields, and its columns."""
    read = partial(csv.reader, delimiter=separator, skipinitialspace=True)
    try:
        rows = list(enumerate(read(_prepared(head, separator))))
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
        list(read(_prepared(head, separator), strict=True))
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
    """pandas and R leave row names unnamed, and may leave a missing value empty. Between spaces, the two cancel."""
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


def _batches(head: list[str], file: TextIO, separator: str, name: str) -> Iterator[Batch]:
    size = max(_BATCH_CHARACTERS, min(_BATCH_ROWS * max(map(len, head), default=0), 100 * _BATCH_CHARACTERS))
    rows, number = _split(head, _lines(file, name), 1, separator, name)
    yield Batch(rows)
    while text := file.read(size):
        rest = file.readline(LINE_LENGTH.most + 1)
        LINE_LENGTH.check(len(text.rpartition("\n")[2]) + len(rest), name)
        text += rest
        if plain := _plain_cells(text, separator):
            count, cells = plain
            yield Batch(_rows_alone(text, number, separator, name), range(number, number := number + count), cells)
        else:
            rows, number = _split(list(_lines(io.StringIO(text), name)), _lines(file, name), number, separator, name)
            yield Batch(rows)


def _plain_cells(text: str, separator: str) -> tuple[int, list[str]] | None:
    """Count the lines and list their cells, if each has as many as the first, and quotes only enclose whole cells."""
    if not separator.isascii() or not text.endswith("\n") or "`" in text:
        return None
    marks = text.encode().translate(None, _all_but(separator))
    outline = marks.replace(b'""', b"")
    first = outline[: outline.index(b"\n") + 1]
    if b'"' in first or outline != first * (count := len(outline) // len(first)):
        return None
    text = text.replace("\n", separator)
    if pairs := (len(marks) - len(outline)) // 2:
        if not pairs == text.count(f'"{separator}') == text.count(f'{separator}"') + text.startswith('"'):
            return None
        text = text.replace('"', "")
    cells = text.split(separator)
    cells.pop()
    if separator == " " and not (text.isascii() and text.isprintable() and "\\" not in text and all(cells)):
        return None
    return count, cells


@cache
def _all_but(separator: str) -> bytes:
    return bytes(range(256)).translate(None, f'{separator}"\n'.encode())


def _rows_alone(text: str, first: int, separator: str, name: str) -> Iterator[Row]:
    yield from _split(list(io.StringIO(text)), (), first, separator, name)[0]


def _split(lines: list[str], further: Iterable[str], first: int, separator: str, name: str) -> tuple[list[Row], int]:
    """Return the rows that start in these lines, and the number of the next. The last may run on into further lines."""
    reader = csv.reader(_prepared(chain(lines, further), separator), delimiter=separator, skipinitialspace=True)
    rows, number, end = [], first, first + len(lines)
    try:
        for cells in reader:
            following = first + reader.line_num
            if following > number + 1:
                _refuse_swallowed_rows(cells, separator, f"{name}, row {number}")
            rows.append((number, cells))
            if (number := following) >= end:
                break
    except csv.Error as error:
        raise DataError(f"{name}, row {number}: {error}; is a quote left open?") from None
    return rows, number


def _refuse_swallowed_rows(cells: list[str], separator: str, place: str) -> None:
    """A stray quote joins the following rows to one cell, and they would vanish if no model used that column."""
    lines = [line.split(separator) for line in separator.join(cells).split("\n") if not is_blank([line])]
    if len(lines) < 2:
        return
    numeric = [{k for k, cell in enumerate(line) if looks_numeric(cell)} for line in lines]
    if any(len(line) >= len(cells) and numeric[0] & found for line, found in zip(lines[1:], numeric[1:], strict=True)):
        raise DataError(f"{place}: a quote opens a cell that runs on into the next rows of data; close or remove it")
