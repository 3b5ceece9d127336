"""A column of a file, and how it spells its numbers: decimal commas and marks between thousands."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NoReturn

import numpy as np

from rdag_exact.algebra.decimals import Array, split_lines
from rdag_exact.data.cells import MISSING_TEXT
from rdag_exact.errors import DataError
from rdag_exact.errors.arguments import brief

UNCALCULATED = "a formula that was never calculated"
_NUMERIC = re.compile(r"\s*+[-+−]?(?=[.,]?\d)[\d.,'’\u00a0\u2009\u202f]++(?<!,)(?:[eE][-+]?\d++|/\d++)?\s*")
_DECIMAL = re.compile(r"[-+]?(?=\.?[0-9])[0-9]*+\.?([0-9]*+)(?:[eE]([-+]?[0-9]{1,2}))?")
_OTHER = {".": ",", ",": "."}


def _cells(pattern: str) -> re.Pattern[str]:
    """Match whole cells, in a text that has one cell to a line."""
    return re.compile(rf"^[-+−]?(?:{pattern})$", re.MULTILINE)


def _grouped(mark: str, least: int = 1) -> str:
    thousands = rf"[{_OTHER[mark]}'’\u00a0\u2009\u202f]"
    return rf"[1-9][0-9]{{0,2}}(?:{thousands}[0-9]{{3}}){{{least},}}"


# One mark and three digits, as in 1.234, may be a decimal or a thousand.
_DOUBTFUL = {mark: _cells(rf"[1-9][0-9]{{0,2}}[{mark}][0-9]{{3}}") for mark in _OTHER}
_GROUPED = {mark: _cells(rf"{_grouped(mark)}(?:[{mark}][0-9]*)?") for mark in _OTHER}
_PROOF = {
    mark: _cells(
        rf"(?![1-9][0-9]{{0,2}}[{mark}][0-9]{{3}}$)[0-9]*+[{mark}][0-9]++(?:[eE][-+]?[0-9]+)?"
        rf"|{_grouped(mark)}[{mark}][0-9]*"
        rf"|[1-9][0-9]{{0,2}}(?:[{other}][0-9]{{3}}){{2,}}"
    )
    for mark, other in _OTHER.items()
}
_ANY_PROOF = re.compile("|".join(proof.pattern for proof in _PROOF.values()), re.MULTILINE)
_MARKED = {mark: _cells(rf"(?=[{mark}]?[0-9])[0-9]*+[{mark}][0-9]*+(?:[eE][-+]?[0-9]+)?") for mark in _OTHER}
_DIGITS = b"0123456789"
_PLAIN = _DIGITS + b"+-eE\nNAna"


def is_missing(cell: str) -> bool:
    """Say whether a cell is empty, or holds a usual sign for a missing value."""
    return cell.strip().lower() in MISSING_TEXT


def looks_numeric(cell: str) -> bool:
    """Say whether a cell is a number under some convention."""
    return _NUMERIC.fullmatch(cell) is not None


def last_digit(cell: str) -> float:
    """Return the value of the last digit of a number with a decimal point, or NaN for other text."""
    found = _DECIMAL.fullmatch(cell)
    return 10.0 ** (int(found[2] or 0) - len(found[1])) if found else np.nan


def floats(cells: list[str]) -> Array:
    """Return the values of cells roughly, with NaN for all that is no number."""
    with suppress(ValueError):
        if not np.isinf(values := np.array(cells, float)).any():
            return values
    return np.array([cell if _DECIMAL.fullmatch(cell) else "nan" for cell in cells], float)


def proven_marks(cells: Iterable[str]) -> frozenset[str]:
    """Return the decimal marks for which some cell can be read in no other way."""
    text = "\n".join(map(str.strip, cells))
    return frozenset(mark for mark, proof in _PROOF.items() if proof.search(text))


@dataclass(frozen=True)
class Column:
    """A column as one text with a cell to a line, in a tenth of the memory of a list. ``column[:]`` gives the cells.

    ``decimal`` is the user's choice of decimal mark, and ``marks`` are those that the file's first rows prove.
    """

    name: str
    text: str
    file: str
    row_numbers: Sequence[int]
    decimal: str | None
    marks: frozenset[str]
    separator: str

    def __len__(self) -> int:
        return len(self.row_numbers)

    def __getitem__(self, rows: slice) -> Any:
        if formula := UNCALCULATED in self.text and re.search(UNCALCULATED, self.text):
            self._refuse(formula, "has no value; open the workbook in a spreadsheet and save it")
        return split_lines(self.with_points(self.text))[rows]

    def rough_cells(self, text: str | None = None) -> list[str]:
        """Return the cells of the column, or of a part of its text, with decimal points unless those are in doubt."""
        text = self.text if text is None else text
        with suppress(DataError):
            text = self.with_points(text)
        return text.split("\n")

    def with_points(self, text: str) -> str:
        """Rewrite cells with decimal points and no marks between thousands. Those that are no numbers stay so."""
        text = text.replace("−", "-")
        mark = self.decimal or self._decimal_mark(text)
        strange = text.encode().translate(None, _PLAIN + mark.encode())
        if not strange and (mark == "." or "\n,\n" not in f"\n{text}\n"):
            return text.replace(mark, ".")
        if not strange.isascii() or set(strange) & set(b"'.,"):
            text = _GROUPED[mark].sub(lambda cell: re.sub(rf"[^-−0-9{mark}]", "", cell[0]), text)
        if _OTHER[mark] in text and (stray := _MARKED[_OTHER[mark]].search(text)):
            self._refuse(stray, f"does not fit the decimal mark {mark!r} of its column")
        return _MARKED[mark].sub(lambda cell: cell[0].replace(",", "."), text) if mark == "," else text

    def _decimal_mark(self, text: str) -> str:
        present, usual = [mark for mark in _OTHER if mark in text], "," if self.separator == ";" else "."
        # The usual case needs no search: single points, and nothing that speaks against them.
        if present == [usual] == ["."] and self.marks != {","} and b".." not in text.encode().translate(None, _DIGITS):
            return "."
        # The first cell that proves a mark decides, so that an error points at the odd one out.
        if present and (proof := _ANY_PROOF.search(text)):
            return "." if _PROOF["."].match(proof[0]) else ","
        for mark in present:
            if doubtful := _DOUBTFUL[mark].search(text):
                agreed = (self.marks or {usual}) == {mark} or (mark == usual == "." and mark in self.marks)
                # A spreadsheet writes commas between fields beside decimal points, and semicolons beside commas.
                thousands = self.separator in (",", ";") and self.marks == {usual} != {mark}
                if (agreed or thousands) and not _DOUBTFUL[_OTHER[mark]].search(text):
                    return mark if agreed else usual
                self._refuse(doubtful, "may be a decimal or count thousands; give the decimal mark with decimal=")
        return "."

    def _refuse(self, cell: re.Match[str], why: str) -> NoReturn:
        place = cell.string.count("\n", 0, cell.start())
        where = f", row {self.row_numbers[place]}, column {brief(self.name)}" if self.row_numbers else ""
        raise DataError(f"{self.file}{where}: {brief(cell[0])} {why}")
