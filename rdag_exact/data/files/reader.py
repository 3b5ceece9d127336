"""`read_sample`: a sample from a text file or a workbook."""

from __future__ import annotations

import io
import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from rdag_exact.data.arrays import is_list_like
from rdag_exact.data.sample import Mean, Sample
from rdag_exact.errors import ArgumentError, DataError
from rdag_exact.errors.arguments import brief, instance, one_of, whole_number
from rdag_exact.errors.limits import DATA_FILE_BYTES

from .file_sample import FileSample
from .rows import Choices, Rows
from .table import gather
from .text import text_rows
from .totals import refuse_totals
from .workbooks import workbook_rows

_OTHER_FORMATS = {
    b"\xd0\xcf\x11\xe0": "an xls workbook, or a workbook with a password",
    b"\x1f\x8b": "a gzip archive, or a file saved by R's saveRDS or save",
    b"PAR1": "a Parquet file",
    b"%PDF": "a PDF file",
    b"\x93NUM": "a numpy array",
}


def read_sample(
    path: str | os.PathLike[str],
    mean: Mean = "estimate",
    *,
    drop_incomplete: bool = False,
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
    Numbers are read exactly. A column is converted when a model first uses it, so the others may hold anything.
    Where a file can be read in two ways, the error names the option that decides.

    Parameters
    ----------
    path : str or path
    mean : "estimate", "zero" or mapping
        Subtract the sample mean, nothing, or the known mean of each variable.
    drop_incomplete : bool
        Leave out the rows that lack a value which the model uses. Otherwise such a row is an error.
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
        Count a row that looks like a total as an observation. Otherwise such a row is an error.
    sheet : str, optional
        The sheet of a workbook. By default, the first that holds a table.
    encoding : str, optional
        By default UTF-8, UTF-16 or UTF-32.

    Returns
    -------
    Sample

    Raises
    ------
    DataError
        With the row, for a file that is no table. A missing or unreadable value is reported, with its row and
        column, by the first function that uses the column.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> import rdag_exact as rd
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "weights.csv")
    ...     _ = path.write_text("name;before;after\\nA;70,5;69\\nB;81;80,25\\n")
    ...     sample = rd.read_sample(path, mean="zero")
    >>> sample.matrix(["before", "after"]).tolist()
    [[141/2, 81], [69, 321/4]]
    """
    if not isinstance(path, str | os.PathLike):
        raise ArgumentError(f"path must name a file, not {brief(path)}; for data in memory, use Sample.from_table")
    if separator is not None and (not isinstance(separator, str) or len(separator) != 1 or separator in '"\r\n'):
        raise ArgumentError(f"separator must be one character other than a quote or a line end, not {brief(separator)}")
    if decimal is not None:
        one_of("decimal", decimal, (".", ","))
    if header_row is not None:
        header_row = whole_number("header_row", header_row, 1)
    if names is not None and not (is_list_like(names) and (names := list(names))):
        raise ArgumentError(f"names must list the name of each column, not {brief(names)}")
    if not isinstance(skip_rows, Iterable):
        raise ArgumentError(f"skip_rows must list the numbers of rows, such as [2], not {brief(skip_rows)}")
    skipped = frozenset(whole_number("each of skip_rows", row, 1) for row in skip_rows)
    for name, text in ("sheet", sheet), ("encoding", encoding):
        instance(name, "" if text is None else text, str)

    choices = Choices(header_row, None if names is None else list(map(str, names)), skipped, drop_incomplete)
    with _opened(path, choices, separator, sheet, encoding) as rows:
        table = gather(rows, choices)
    if not instance("keep_totals", keep_totals, bool):
        refuse_totals(table, decimal)
    return FileSample(table, mean, decimal, drop_incomplete)


@contextmanager
def _opened(
    path: str | os.PathLike[str], choices: Choices, separator: str | None, sheet: str | None, encoding: str | None
) -> Iterator[Rows]:
    name = os.fsdecode(path)
    try:
        file = Path(name).expanduser().open("rb")
    except (OSError, ValueError, RuntimeError) as error:
        raise DataError(f"cannot read {brief(name)}: {getattr(error, 'strerror', None) or error}") from None
    with file:
        DATA_FILE_BYTES.check(os.fstat(file.fileno()).st_size, name)
        start = file.peek(4)[:4]
        if start == b"PK\x03\x04":
            with workbook_rows(file, name, sheet) as rows:
                yield rows
            return
        for signature, what in _OTHER_FORMATS.items():
            if start.startswith(signature):
                raise DataError(f"{name} is {what}: save it as CSV or xlsx, or load it and use Sample.from_table")
        if sheet is not None:
            raise ArgumentError(f"{name} is a text file, so it has no sheet {brief(sheet)}")
        try:
            # Digits are the same in every 8-bit encoding, so a byte that is not UTF-8 can only spoil a word.
            text = io.TextIOWrapper(file, encoding or json.detect_encoding(start), errors="replace")
        except (LookupError, ValueError):
            raise ArgumentError(f"{brief(encoding)} is not the name of a text encoding") from None
        with text:
            try:
                yield text_rows(text, name, separator, choices)
            except UnicodeError as error:
                raise DataError(f"{name} is not in the encoding {text.encoding}: {error}") from None
