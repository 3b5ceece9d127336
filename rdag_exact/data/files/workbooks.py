"""The rows of the sheet of an xlsx workbook that holds the data."""

import warnings
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import cache, partial
from itertools import islice
from typing import Any, BinaryIO
from zipfile import ZipFile

from rdag_exact.errors import DataError, RdagError
from rdag_exact.errors.arguments import brief
from rdag_exact.errors.limits import SHEET_ROWS, WORKBOOK_BYTES

from .layout import HEAD_ROWS, body_of, find_header, header_names, is_blank
from .rows import Batch, Row, Rows


@contextmanager
def workbook_rows(file: BinaryIO, name: str, sheet: str | None) -> Iterator[Rows]:
    """Open the named sheet, or else the first that holds a table."""
    import openpyxl

    with ExitStack() as stack, warnings.catch_warnings():
        # openpyxl warns of the styles and extensions that it skips. None changes a value.
        warnings.filterwarnings("ignore", module="openpyxl")

        @cache
        def book(values: bool) -> Any:
            return stack.enter_context(closing(openpyxl.load_workbook(file, read_only=True, data_only=values)))

        with _as_workbook(name):
            WORKBOOK_BYTES.check(sum(part.file_size for part in ZipFile(file).infolist()), name)
            sheets = {each.title: each for each in book(True).worksheets}
        rows = partial(_rows, book, name)
        if sheet is None:
            shown = [title for title, each in sheets.items() if each.sheet_state == "visible"]
            sheet = _data_sheet({title: rows(title) for title in shown or sheets}, name)
        if sheet not in sheets:
            raise DataError(f"{name} has no sheet {brief(sheet)}; it has {brief(list(sheets))}")
        yield Rows(f"{name}, sheet {sheet!r}", iter([Batch(rows(sheet))]))


@contextmanager
def _as_workbook(name: str) -> Iterator[None]:
    try:
        yield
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
    if not tables:
        return next(iter(sheets), "")
    # A cover sheet may hold a stray number, such as a year.
    first = next((title for title, (numbers, _) in tables.items() if numbers > 1), next(iter(tables)))
    if len(rivals := [title for title, (_, names) in tables.items() if names & tables[first][1]]) > 1:
        raise DataError(f"{name}: the sheets {brief(rivals)} have columns of the same name; choose one with sheet=")
    return first


def _rows(book: Any, name: str, title: str) -> Iterator[Row]:
    with _as_workbook(name):
        formulas: Iterator[tuple[int, Any]] | None = None
        for number, cells in enumerate(_cells(book(True)[title]), 1):
            SHEET_ROWS.check(number, name)
            values = [cell.value for cell in cells]
            # A formula that was never calculated reads as empty, and must not pass for a missing value.
            if any(cell.value is None and cell.data_type == "n" and hasattr(cell, "row") for cell in cells):
                formulas = formulas or enumerate(_cells(book(False)[title]), 1)
                written = next(row for place, row in formulas if place == number)
                for k, (cell, formula) in enumerate(zip(cells, written, strict=True)):
                    if cell.value is None and cell.data_type == "n" and formula.data_type == "f":
                        values[k] = "a formula with no saved value"
            while values and values[-1] is None:
                values.pop()
            yield number, list(map(_text, values))


def _cells(sheet: Any) -> Any:
    # Some programs state too small a size, and openpyxl would stop there.
    sheet.reset_dimensions()
    return sheet.iter_rows()


def _text(value: Any) -> str:
    if isinstance(value, float):
        # With an exponent, a stored 1.234 cannot be taken for a thousand.
        return text if "e" in (text := repr(value)) else f"{text.removesuffix('.0')}{'' if value % 1 == 0 else 'e0'}"
    return "" if value is None else str(value)
