"""The rows of the sheet of an xlsx workbook that holds the data."""

import re
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import cache, partial
from itertools import chain, islice
from typing import Any, BinaryIO
from zipfile import ZipFile

from rdag_exact.errors import DataError, RdagError
from rdag_exact.errors.arguments import brief
from rdag_exact.errors.limits import DENSE_ROWS, DOCUMENT_BYTES

from .layout import HEAD_ROWS, Row, body_of, find_header, header_names, is_blank
from .spelling import UNCALCULATED
from .table import Choices, Table

_LAST_ROW = 2**20


class Sheet:
    """A sheet whose first rows have been read, with the methods of `TextFile`."""

    def __init__(self, rows: Iterator[Row], name: str, choices: Choices) -> None:
        self.name, self._choices, first = name, choices, choices.header_row or 0
        self._rest = (row for row in rows if row[0] >= first and row[0] not in choices.skipped)
        self._head: list[Row] = []
        for row in self._rest:
            # One empty row stands for a run of them.
            self._head += [row] * bool(row[1] or (self._head and self._head[-1][1]))
            if len(self._head) == HEAD_ROWS:
                break

    def readings(self, whole: bool) -> Iterator[list[list[str]]]:
        yield [cells for _, cells in chain(self._head, islice(self._rest, 4 * DENSE_ROWS.most * whole))]

    def table(self) -> Table:
        width = max((len(cells) for _, cells in self._head), default=0)
        padded = [(number, cells and cells + [""] * (width - len(cells))) for number, cells in self._head]
        (table := Table(self.name, padded, self._choices)).add_rows(self._rest)
        return table


@contextmanager
def opened_sheet(file: BinaryIO, name: str, sheet: str | None, choices: Choices) -> Iterator[Sheet]:
    """Open the named sheet, or else the first that holds a table."""
    import openpyxl

    with ExitStack() as stack, warnings.catch_warnings():
        # openpyxl warns of the styles and extensions that it skips. None changes a value.
        warnings.filterwarnings("ignore", module="openpyxl")

        @cache
        def book(values: bool) -> Any:
            return stack.enter_context(closing(openpyxl.load_workbook(file, read_only=True, data_only=values)))

        try:
            archive = ZipFile(file)
            DOCUMENT_BYTES.check(sum(part.file_size for part in archive.infolist()), name)
            # A program that cannot calculate writes 0 for each formula, and asks the spreadsheet to do so.
            stale = re.search(rb"fullCalcOnLoad=.(1|true)", archive.read("xl/workbook.xml")) is not None
            states = {each.title: each.sheet_state for each in book(False).worksheets}
            rows = partial(_rows, book, stale)
            if sheet is None:
                shown = [title for title, state in states.items() if state == "visible"]
                sheet = _data_sheet({title: rows(title) for title in shown or states}, name)
            if sheet not in states:
                raise DataError(f"{name} has no sheet {brief(sheet)}; it has {brief(list(states))}")
            yield Sheet(rows(sheet), f"{name}, sheet {sheet!r}", choices)
        except RdagError:
            raise
        except Exception as error:
            # A damaged workbook fails anywhere in zipfile, the XML parser or openpyxl, with errors of any class.
            raise DataError(f"{name} is not a readable xlsx workbook ({type(error).__name__}: {error})") from None


def _data_sheet(sheets: dict[str, Iterator[Row]], name: str) -> str:
    tables = {}
    for title, rows in sheets.items():
        head = list(islice((row for row in rows if not is_blank(row[1])), HEAD_ROWS))
        if (body := body_of(head)).width and (header := find_header(head, body)):
            tables[title] = (body.numbers, set(header_names(header[1], body.width)) - {""})
    # A cover sheet may hold a stray number, such as a year.
    first = next((title for title, (numbers, _) in tables.items() if numbers > 1), next(iter(tables or sheets), ""))
    if len(rivals := [title for title, (_, names) in tables.items() if names & tables[first][1]]) > 1:
        raise DataError(f"{name}: the sheets {brief(rivals)} have columns of the same name; choose one with sheet=")
    return first


def _rows(book: Callable[[bool], Any], stale: bool, title: str) -> Iterator[Row]:
    def numbered(values: bool) -> Iterator[tuple[int, Any]]:
        # Some programs state too small a size, and openpyxl would stop there.
        (sheet := book(values)[title]).reset_dimensions()
        yield from enumerate(sheet.iter_rows(), 1)

    results = numbered(True)
    for number, cells in numbered(False):
        if number > _LAST_ROW:
            raise ValueError(f"a sheet has at most {_LAST_ROW:,} rows")
        values = [cell.value for cell in cells]
        if any(cell.data_type == "f" for cell in cells):
            for k, saved in enumerate(next(row for place, row in results if place == number)):
                unsaved = saved.data_type == "n" and (saved.value is None or (stale and saved.value == 0))
                values[k] = UNCALCULATED if unsaved and cells[k].data_type == "f" else saved.value
        while values and values[-1] is None:
            values.pop()
        yield number, list(map(_text, values))


def _text(value: Any) -> str:
    if isinstance(value, float):
        # With an exponent, a stored 1.234 cannot be taken for a thousand.
        return text if "e" in (text := repr(value)) else f"{text.removesuffix('.0')}{'' if value % 1 == 0 else 'e0'}"
    return "" if value is None else str(value)
