"""A sample whose columns are the text of a file, converted when a model first uses them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from rdag_exact.display.parts import Report
from rdag_exact.errors import DataError

from .file_table import FileTable
from .moments import Moments
from .sample import Mean, Sample
from .spelling import Unclear, with_points

# An array pads every cell to the longest.
_WIDEST_PACKED = 64
_LEAST_PACKED = 500


@dataclass(frozen=True)
class _Column:
    table: FileTable
    position: int
    decimal: str | None

    def __len__(self) -> int:
        return len(self.table.row_numbers)

    def __getitem__(self, rows: slice) -> Any:
        table = self.table
        text = with_points(table.columns[self.position].replace("−", "-"), self.decimal, table.marks, table.separator)
        if isinstance(text, Unclear):
            row, name = table.row_numbers[text.place], table.names[self.position]
            raise DataError(f"{table.name}, row {row}, column {name!r}: {text.why}")
        return _cells(text)[rows]


def _cells(text: str) -> Any:
    """Split lines into an array of bytes without making an object of each, or else into a list."""
    if not text.isascii() or len(text) < _LEAST_PACKED:
        return text.split("\n")
    characters = np.frombuffer(f"{text}\n{' ' * _WIDEST_PACKED}".encode(), np.uint8)
    ends = np.flatnonzero(characters == ord("\n"))
    lengths = np.diff(ends, prepend=-1) - 1
    if (width := max(int(lengths.max()), 1)) > _WIDEST_PACKED:
        return text.split("\n")
    cells = sliding_window_view(characters, width)[ends - lengths]
    cells *= np.arange(width, dtype=np.uint8) < lengths.astype(np.uint8)[:, None]
    return cells.view(f"S{width}")[:, 0]


class FileSample(Sample):
    """A `Sample` that also says how its file was read."""

    def __init__(self, table: FileTable, mean: Mean, decimal: str | None, drop_incomplete: bool) -> None:
        named = [position for position, name in enumerate(table.names) if name]
        super().__init__(
            [table.names[position] for position in named],
            [_Column(table, position, decimal) for position in named],
            mean,
            drop_incomplete=drop_incomplete,
            source=table.name,
            row_numbers=table.row_numbers,
        )
        self._notes = table.notes

    def moments(self, variables: Sequence[Any]) -> Moments:
        """Return the exact sums of products of some variables. An absent one may be the fault of the reading."""
        try:
            return super().moments(variables)
        except DataError as error:
            if not (absent := set(map(str, variables)).difference(self.variables)):
                raise
            raise DataError(f"{error}. {self._advice(absent)}") from None

    def _advice(self, absent: set[str]) -> str:
        if any("\ufffd" in name for name in self.variables):
            return "The header is not UTF-8: name the file's encoding, such as encoding='cp1252'"
        if set(map(str.casefold, absent)) & set(map(str.casefold, self.variables)):
            return "Names must agree in upper and lower case"
        return "If these are not the file's columns, give header_row=, separator= or names="

    def report(self) -> Report:
        """Describe the sample as plain data."""
        report = super().report()
        notes = [f"In the file: {'; '.join(self._notes)}."] if self._notes else []
        return replace(report, parts=[*report.parts, *notes])
