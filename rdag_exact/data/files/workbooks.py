"""The rows of the sheet of an xlsx workbook that holds the data."""

import re
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import cache, partial
from itertools import islice
from typing import Any, BinaryIO, NamedTuple
from zipfile import ZipFile

from rdag_exact.errors import DataError, RdagError
from rdag_exact.errors.arguments import brief
from rdag_exact.errors.limits import DENSE_ROWS, DOCUMENT_BYTES

from .layout import HEAD_ROWS, Row, body_of, find_header, first_rows, header_names
from .spelling import UNCALCULATED
from .table import Choices, Table

_LAST_ROW = 2**20


class Sheet(NamedTuple):
    """A sheet, with the methods of `TextFile`. ``rows()`` reads it from the top."""

    name: str
    rows: Callable[[], Iterator[Row]]
    choices: Choices

    def readings(self, whole: bool) -> Iterator[list[list[str]]]:
        rows = islice(self.rows(), 4 * DENSE_ROWS.most if whole else HEAD_ROWS)
        yield [cells for number, cells in rows if number not in self.choices.skipped]

    def table(self) -> Table:
        return Table(self.name, self.rows(), self.choices)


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
            stale = (
                re.search(rb"fullCalcOnLoad=.(1|true)|calcOnSave=.(0|false)", archive.read("xl/workbook.xml"))
                is not None
            )
            states = {each.title: each.sheet_state for each in book(False).worksheets}
            rows = partial(_rows, book, stale)
            if sheet is None:
                shown = [title for title, state in states.items() if state == "visible"]
                sheet = _data_sheet({title: rows(title) for title in shown or states}, name)
            if sheet not in states:
                raise DataError(f"{name} has no sheet {brief(sheet)}; it has {brief(list(states))}")
            yield Sheet(f"{name}, sheet {sheet!r}", partial(rows, sheet), choices)
        except (RdagError, MemoryError):
            raise
        except Exception as error:
            # A damaged workbook fails anywhere in zipfile, the XML parser or openpyxl, with errors of any class.
            raise DataError(f"{name} is not a readable xlsx workbook ({type(error).__name__}: {error})") from None


def _data_sheet(sheets: dict[str, Iterator[Row]], name: str) -> str:
    tables = {}
    for title, rows in sheets.items():
        if (body := body_of(head := first_rows(rows, padded=False))).width and (header := find_header(head, body)):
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

    from openpyxl.utils import range_boundaries

    results = numbered(True)
    # Only the first cell of an array formula holds it. These are the ranges of those that were never calculated.
    arrays: list[tuple[int, int, int, int]] = []
    for number, cells in numbered(False):
        if number > _LAST_ROW:
            raise ValueError(f"a sheet has at most {_LAST_ROW:,} rows")
        values = [cell.value for cell in cells]
        if any(cell.data_type == "f" for cell in cells):
            for k, saved in enumerate(next(row for place, row in results if place == number)):
                unsaved = saved.data_type == "n" and (saved.value is None or (stale and saved.value == 0))
                values[k] = UNCALCULATED if unsaved and cells[k].data_type == "f" else saved.value
                if values[k] == UNCALCULATED and hasattr(cells[k].value, "ref"):
                    arrays.append(range_boundaries(cells[k].value.ref))
        arrays = [own for own in arrays if own[3] >= number]
        for left, _, right, _ in arrays:
            values[left - 1 : right] = [UNCALCULATED] * len(values[left - 1 : right])
        while values and values[-1] is None:
            values.pop()
        yield number, list(map(_text, values))


def _text(value: Any) -> str:
    if isinstance(value, float):
        # With an exponent, a stored 1.234 cannot be taken for a thousand.
        return text if "e" in (text := repr(value)) else f"{text.removesuffix('.0')}{'' if value % 1 == 0 else 'e0'}"
    return "" if value is None else str(value)
