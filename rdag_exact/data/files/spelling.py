"""How a file spells its numbers: decimal commas and marks between thousands."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from rdag_exact.data.cells import MISSING_TEXT

_NUMERIC = re.compile(r"\s*+[-+−]?(?=[.,]?\d)[\d.,'’\u00a0\u2009\u202f]++(?<!,)(?:[eE][-+]?\d++|/\d++)?\s*")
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
_PLAIN = b"0123456789+-eE\nNAna"


class Unclear(NamedTuple):
    """A cell whose value depends on a decimal mark that the file does not settle."""

    place: int
    why: str


def is_missing(cell: str) -> bool:
    """Say whether a cell is empty, or holds a usual sign for a missing value."""
    return cell.strip().lower() in MISSING_TEXT


def looks_numeric(cell: str) -> bool:
    """Say whether a cell is a number under some convention."""
    return _NUMERIC.fullmatch(cell) is not None


def proven_marks(cells: Iterable[str]) -> frozenset[str]:
    """Return the decimal marks for which some cell can be read in no other way."""
    text = "\n".join(map(str.strip, cells))
    return frozenset(mark for mark, proof in _PROOF.items() if proof.search(text))


def with_points(text: str, decimal: str | None, elsewhere: frozenset[str], separator: str) -> str | Unclear:
    """Rewrite a column, one cell to a line, with decimal points and no marks between thousands.

    ``elsewhere`` holds the marks that the rest of the file proves. Cells that are no numbers stay no numbers.
    """
    mark = decimal or _decimal_mark(text, elsewhere, separator)
    if isinstance(mark, Unclear):
        return mark
    strange = text.encode().translate(None, _PLAIN + mark.encode())
    if not strange and (mark == "." or "\n,\n" not in f"\n{text}\n"):
        return text.replace(mark, ".")
    if not strange.isascii() or set(strange) & set(b"'.,"):
        text = _GROUPED[mark].sub(lambda cell: re.sub(rf"[^-−0-9{mark}]", "", cell[0]), text)
    if _OTHER[mark] in text and (stray := _MARKED[_OTHER[mark]].search(text)):
        return _unclear(stray, f"does not fit the decimal mark {mark!r} of its column")
    return _MARKED[mark].sub(lambda cell: cell[0].replace(",", "."), text) if mark == "," else text


def _decimal_mark(text: str, elsewhere: frozenset[str], separator: str) -> str | Unclear:
    present = [mark for mark in _OTHER if mark in text]
    # The usual case needs no search: single points, and nothing that speaks against them.
    unopposed = present == ["."] and separator != ";" and elsewhere != {","}
    if unopposed and b".." not in text.encode().translate(None, b"0123456789"):
        return "."
    # The first cell that proves a mark decides, so that an error points at the odd one out.
    if present and (proof := _ANY_PROOF.search(text)):
        return "." if _PROOF["."].match(proof[0]) else ","
    for mark in present:
        if doubtful := _DOUBTFUL[mark].search(text):
            usual = "," if separator == ";" else "."
            agreed = (elsewhere or {usual}) == {mark} or (mark == usual == "." and mark in elsewhere)
            # A spreadsheet writes commas between fields beside decimal points, and semicolons beside decimal commas.
            thousands = separator in (",", ";") and elsewhere == {usual} != {mark}
            if (agreed or thousands) and not _DOUBTFUL[_OTHER[mark]].search(text):
                return mark if agreed else usual
            return _unclear(doubtful, "may be a decimal or count thousands; give the decimal mark with decimal=")
    return "."


def _unclear(cell: re.Match[str], why: str) -> Unclear:
    return Unclear(cell.string.count("\n", 0, cell.start()), f"{cell[0][:40]!r} {why}")
