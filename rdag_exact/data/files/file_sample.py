"""A sample whose columns are the text of a file, converted when a model first uses them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rdag_exact.data.moments import Moments
from rdag_exact.data.observations import Observations
from rdag_exact.data.sample import Mean, Sample
from rdag_exact.display.parts import Report
from rdag_exact.errors import DataError

from .spelling import Unclear, with_points
from .table import FileTable

# An array pads every cell to the longest.
_WIDEST_PACKED = 64
_CHARACTERS_TO_A_STEP = 1 << 17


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
    if not text.isascii() or "\0" in text:
        return text.split("\n")
    pieces, start = [], 0
    while start <= len(text):
        end = found if (found := text.find("\n", start + _CHARACTERS_TO_A_STEP)) > 0 else len(text)
        if (piece := _packed(text[start:end])) is None:
            return text.split("\n")
        pieces.append(piece)
        start = end + 1
    return np.concatenate(pieces)


def _packed(text: str) -> Any:
    characters = f"\n{text}\n{' ' * _WIDEST_PACKED}".encode()
    breaks = np.flatnonzero(np.frombuffer(characters, np.uint8) == ord("\n"))
    lengths = breaks[1:] - breaks[:-1] - 1
    if (width := max(int(lengths.max()), 1)) > _WIDEST_PACKED:
        return None
    # Item k of this view is the text after character k.
    cells = np.ndarray(len(characters) - width, f"S{width}", characters, 1, (1,))[breaks[:-1]]
    cells.view(np.uint8).reshape(-1, width)[:] *= np.tri(width + 1, width, -1, np.uint8).take(lengths, axis=0)
    return cells


class FileSample(Sample):
    """A `Sample` that also says how its file was read."""

    def __init__(self, table: FileTable, mean: Mean, decimal: str | None, drop_incomplete: bool) -> None:
        named = [position for position, name in enumerate(table.names) if name]
        names = tuple(table.names[position] for position in named)
        columns = [_Column(table, position, decimal) for position in named]
        source = Observations(names, columns, drop_incomplete, file=table.name, row_numbers=table.row_numbers)
        super().__init__(source, mean)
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
