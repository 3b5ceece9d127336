"""`read_sample` and `read_covariance`: a sample from a text file or a workbook."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, Literal

from rdag_exact.data.arrays import is_list_like
from rdag_exact.data.cells import within_memory
from rdag_exact.data.observations import Observations
from rdag_exact.data.sample import Mean, Sample
from rdag_exact.data.scatter import checked_scatter
from rdag_exact.errors import ArgumentError, DataError
from rdag_exact.errors.arguments import brief, instance, one_of, whole_number
from rdag_exact.errors.limits import DATA_FILE_BYTES
from rdag_exact.running.text_files import ZIP, open_text

from .covariances import FileMatrix, find_matrix, holds_matrix, is_triangle, rows_name_columns
from .summaries import refuse_summaries
from .table import Choices, Table
from .text import TextFile
from .workbooks import Sheet, opened_sheet


def read_sample(
    path: str | os.PathLike[str],
    mean: Mean = "estimate",
    *,
    drop_incomplete: bool = False,
    missing: Iterable[object] = (),
    groups: str | None = None,
    literal: bool = False,
    separator: str | None = None,
    decimal: str | None = None,
    header_row: int | None = None,
    names: Iterable[object] | None = None,
    skip_rows: Iterable[int] = (),
    keep_totals: bool = False,
    sheet: str | None = None,
    encoding: str | None = None,
) -> Sample:
    """Read a table with one row for each observation, as R, pandas or a spreadsheet saves it.

    The file is an xlsx workbook, or text whose fields are separated by commas, semicolons, tabs, bars or spaces.
    Numbers are read exactly. Where a file can be read in two ways, a `DataError` names the option that decides.
    A missing or unreadable value is reported, with its row and column, by the first model that uses the column.

    Parameters
    ----------
    path : str or path
    mean, drop_incomplete, missing, groups, literal
        As for `Sample.from_table`.
    separator : str, optional
        One character. ``" "`` stands for any run of spaces and tabs.
    decimal : "." or ",", optional
        The decimal mark. The other mark may then separate thousands.
    header_row : int, optional
        The row that names the columns. Rows count from 1, as in an editor or a spreadsheet.
    names : list, optional
        The names of the columns of a file without a header. With ``header_row``, they replace that row.
    skip_rows : list of int
        Rows to leave out, such as units or totals.
    keep_totals : bool
        Count rows that look like totals, other summaries or a covariance matrix as observations.
    sheet : str, optional
        The sheet of a workbook. By default, the first that holds a table.
    encoding : str, optional
        By default UTF-8, UTF-16 or UTF-32.
    """
    choices = _choices(separator, decimal, header_row, names, skip_rows, drop_incomplete)
    instance("keep_totals", keep_totals, bool)
    with _opened(path, choices, sheet, encoding) as file:
        table = file.table() if keep_totals else _observations(file, choices)
        named = [column for column in table.columns if column.name]
        source = Observations(tuple(column.name for column in named), named, drop_incomplete, missing, groups)
    source.file, source.row_numbers, source.notes = file.name, table.row_numbers, table.notes
    return Sample(source, mean, literal)


def read_covariance(
    path: str | os.PathLike[str],
    n: int | None = None,
    *,
    divisor: Literal["n", "n-1"] | int | None = None,
    mean: Literal["estimate", "zero"] = "estimate",
    literal: bool = False,
    separator: str | None = None,
    decimal: str | None = None,
    names: Iterable[object] | None = None,
    skip_rows: Iterable[int] = (),
    sheet: str | None = None,
    encoding: str | None = None,
) -> Sample:
    """Read a square or triangular covariance or correlation matrix, as R, pandas, Tetrad, SPSS or SAS saves it.

    Correlations are scaled by a row of standard deviations, if the file has one.

    Parameters
    ----------
    path : str or path
    n : int, optional
        The number of observations. The file may give it instead, on a line above the names or in a row labelled N.
    divisor, mean, literal
        As for `Sample.from_covariance`.
    separator, decimal, names, skip_rows, sheet, encoding
        As for `read_sample`.
    """
    choices = _choices(separator, decimal, None, names, skip_rows, False)
    with _opened(path, choices, sheet, encoding) as file:
        name, found = file.name, _matrix(file.readings(whole=True), choices)
    if not found or found.surplus:
        raise DataError(
            f"{name} does not hold one square or triangular matrix, below the names of its variables: with its "
            "diagonal, a number in each entry, and no other columns. Give absent names with names=, label a row of "
            "standard deviations SD, and leave out other rows with skip_rows="
        )
    counts = (re.fullmatch(r"(\d{1,18})([.,]0*)?(e0)?", text) for text in found.beside["count"])
    stated = sorted({int(count[1]) for count in counts if count})
    if len(stated) != 1 if n is None else len(stated) == 1 and stated != [n]:
        sizes = f"gives the number of observations as {brief(stated)[1:-1]}" if stated else "does not give n"
        raise DataError(f"{name} {sizes}" + (": state it with n=" if n is None else f", not {brief(n)}"))
    entries = found.entries(name, decimal, len(found.names))
    unused = ["variances or standard errors"] * ("spread" in found.beside)
    unused += [f"a row labelled {brief(label)}" for label in found.beside.get("unknown", [])]
    if unused and "deviation" not in found.beside and all(x[k] == 1 for k, x in enumerate(entries)):
        raise DataError(
            f"{name} has correlations with {unused[0]}, but only standard deviations, labelled SD, can scale them. "
            "Give those, or leave the row out with skip_rows= to fit the standardised variables"
        )
    source = checked_scatter(entries, min(stated) if n is None else n, divisor, found.names, literal, found.rounding())
    source.file = name
    return Sample(source, one_of("mean", mean, ("estimate", "zero")), literal)


def _choices(separator: Any, decimal: Any, header_row: Any, names: Any, skip_rows: Any, drop: bool) -> Choices:
    if separator is not None and (not isinstance(separator, str) or len(separator) != 1 or separator in '"\r\n'):
        raise ArgumentError(f"separator must be one character other than a quote or a line end, not {brief(separator)}")
    if names is not None and not (is_list_like(names) and (names := list(map(str, names)))):
        raise ArgumentError(f"names must list the name of each column, not {brief(names)}")
    if not isinstance(skip_rows, Iterable):
        raise ArgumentError(f"skip_rows must list the numbers of rows, such as [2], not {brief(skip_rows)}")
    decimal = None if decimal is None else one_of("decimal", decimal, (".", ","))
    header_row = None if header_row is None else whole_number("header_row", header_row, 1)
    skipped = frozenset(whole_number("each of skip_rows", row, 1) for row in skip_rows)
    return Choices(separator, decimal, header_row, names, skipped, drop)


@contextmanager
def _opened(path: Any, choices: Choices, sheet: str | None, encoding: str | None) -> Iterator[TextFile | Sheet]:
    instance("sheet", "" if sheet is None else sheet, str)
    (text, binary), name = open_text(path, DATA_FILE_BYTES, DataError, encoding), os.fsdecode(path)
    with text, within_memory(name):
        if binary == ZIP:
            with opened_sheet(text.buffer, name, sheet, choices) as found:
                yield found
        elif binary:
            raise DataError(f"{name} is {binary}: save it as CSV or xlsx, or load it and use Sample.from_table")
        elif sheet is not None:
            raise ArgumentError(f"{name} is a text file, so it has no sheet {brief(sheet)}")
        else:
            try:
                yield TextFile(text, name, choices)
            except UnicodeError as error:
                raise DataError(f"{name} is not in the encoding {text.encoding}: {error}") from None


def _observations(file: TextFile | Sheet, choices: Choices) -> Table:
    """Return the table of a file, unless it holds a matrix or summaries."""
    found = _matrix(readings := list(file.readings(whole=False)), choices)
    table = None if (found and found.is_plain()) or any(map(is_triangle, readings)) else file.table()
    if not table or rows_name_columns(table.columns) or holds_matrix(table.columns):
        raise DataError(
            f"{file.name} seems to hold a covariance or correlation matrix: read it with read_covariance, or "
            "--covariance in a command. If its rows are observations after all, pass keep_totals=True"
        )
    refuse_summaries(table.columns)
    return table


def _matrix(readings: Iterable[list[list[str]]], choices: Choices) -> FileMatrix | None:
    return next(filter(None, (find_matrix(rows, choices.names) for rows in readings)), None)
