"""A LaTeX ``tabular`` that keeps within the text of a page, in pieces if it is long, and needs no package.

Widths are estimates in em, and heights in lines.
"""

import re
from collections.abc import Sequence
from itertools import groupby
from math import ceil
from typing import Any, TypeAlias

from .cells import cell_latex, cell_text, is_maths
from .parts import Table

# The text of the class article on A4 is 345 pt wide: so many em at 10 pt, and in \footnotesize.
_PAGE, _PAGE_IN_SMALL_TYPE = 34.5, 40.5
_USUAL_GAP, _TIGHT_GAP = 1.2, 0.6
_SMALL_LINE, _FRACTION_SKIP = 0.83, 0.25
_LONG_TEXT, _SHORT_TEXT, _MARGIN = 12, 3, 1
# A page of that class holds 41 lines at 12 pt. Shorter pieces leave less of a page empty, and room for a caption.
PAGE_LINES, _PIECE_LINES = 36, 17

# Some LaTeX, and its height.
Block: TypeAlias = tuple[str, float]


def tabular(table: Table, right: Sequence[bool]) -> list[Block]:
    """Return the pieces of the table, in which ``right`` says which columns are aligned to the right."""
    widths = [max((_width(row[k]) for row in table.rows), default=0) for k in range(len(right))]
    kinds = ["r" if flag else "l" for flag in right]
    if sum(map(max, widths, map(_width, table.header))) + _USUAL_GAP * len(kinds) > _PAGE:
        return _compact(table, kinds, widths)
    header, *rows = (" & ".join(map(cell_latex, row)) + r" \\" for row in [table.header, *table.rows])
    return _ruled(kinds, [header], [(row, 1) for row in rows])


def _compact(table: Table, kinds: list[str], widths: list[float], longest: float = _LONG_TEXT) -> list[Block]:
    """Wrap long text. If that is too little, stack the words of the headings, and then put the text below its row."""
    texts = [k for k in range(len(kinds)) if not any(is_maths(row[k]) for row in table.rows)]
    # The first column names the row, so it is the last to leave it.
    long = [k for k in texts if widths[k] > (longest if k else _LONG_TEXT)]
    short = [k for k in range(len(kinds)) if k not in long]
    whole = [[cell_text(heading)] for heading in table.header]
    for headings in whole, [text.split() or [""] for (text,) in whole]:
        shared = _shared_first_words(headings)
        needed = (max(widths[k], *map(_width, headings[k][bool(shared[k]) :])) for k in short)
        taken = _MARGIN + _TIGHT_GAP * len(kinds) + sum(needed)
        if has_room := taken + _LONG_TEXT * len(long) <= _PAGE_IN_SMALL_TYPE:
            break
    if taken > _PAGE_IN_SMALL_TYPE + _MARGIN and longest > _SHORT_TEXT:
        return _compact(table, kinds, widths, longest - 1)
    beside, below = (range(len(kinds)), []) if has_room or not short else (short, long)
    paragraph = rf"p{{\dimexpr(\linewidth-{taken:.1f}em)/{len(long)}\relax}}"
    note_width = min(taken, _PAGE_IN_SMALL_TYPE) - 2 * _MARGIN
    across = rf"\multicolumn{{{len(beside)}}}{{p{{{note_width:.1f}em}}}}"
    # After \raggedright, \\ would end a line of the paragraph and not the row.
    end, rows = r" \tabularnewline" if long else r" \\", []
    for row in table.rows:
        cells = " & ".join(_ragged(row[k]) if k in long else cell_latex(row[k]) for k in beside)
        notes = [f"{whole[k][0]}: {cell_text(row[k])}" for k in below if row[k] is not None]
        wrapped = [_lines(row[k], (_PAGE_IN_SMALL_TYPE - taken) / len(long)) for k in long if k in beside]
        height = max([1, *wrapped]) + sum(_lines(note, note_width) for note in notes)
        lines = [cells, *(f"{across}{{{_ragged(note)}}}" for note in notes)]
        rows.append(("\n".join(line + end for line in lines), _SMALL_LINE * height))
    header = _stacked([headings[k] for k in beside], [shared[k] for k in beside])
    columns = [paragraph if k in long else kinds[k] for k in beside]
    pieces = _ruled(columns, [" & ".join(x) + r" \\" for x in header], rows)
    start = rf"\footnotesize\setlength{{\tabcolsep}}{{{_TIGHT_GAP / 2}em}}\noindent"
    return [(f"{{{start}\n{text}}}", height) for text, height in pieces]


def _width(cell: Any) -> float:
    if is_maths(cell) and (fraction := re.fullmatch(r"\$(-?)\\frac\{(\d+)\}\{(\d+)\}\$", cell_latex(cell))):
        # One line of small digits stands above the other.
        return 0.8 * len(fraction[1]) + 0.46 * max(len(fraction[2]), len(fraction[3])) + 0.3
    return sum(
        0.34 if x in "fijlrst .,:;()" else 0.8 if x in "mw-" or x.isupper() or x > "~" else 0.53
        for x in cell_text(cell)
    )


def _lines(cell: Any, width: float) -> int:
    """Ragged lines are on average not quite full."""
    return ceil(_width(cell) / (0.85 * max(width, 1)))


def _shared_first_words(headings: list[list[str]]) -> list[str]:
    """Return for each heading the word before a comma that a neighbour also starts with, or else no text."""
    shared = []
    for word, run in groupby(words[0] if len(words) > 1 and words[0].endswith(",") else "" for words in headings):
        length = len(list(run))
        shared += [word[:-1] if length > 1 else ""] * length
    return shared


def _stacked(headings: list[list[str]], shared: list[str]) -> list[list[str]]:
    """Return rows with a word of each heading. A shared first word stands once, above its columns."""
    own = [words[bool(word) :] for words, word in zip(headings, shared, strict=True)]
    height = max(map(len, own))
    rows = [[cell_latex(words[k]) if len(words) >= -k else "" for words in own] for k in range(-height, 0)]
    spans = [rf"\multicolumn{{{len(list(run))}}}{{c}}{{{cell_latex(word)}}}" for word, run in groupby(shared)]
    return [spans, *rows] if any(shared) else rows


def _ruled(kinds: list[str], header: list[str], rows: list[Block]) -> list[Block]:
    """Return one ``tabular`` or, if no page would hold it, several with the same header."""
    strut = ""
    if any(r"\frac" in row for row, _ in rows):
        strut, rows = r"\rule{0pt}{2.8ex}", [(row + "[3pt]", height + _FRACTION_SKIP) for row, height in rows]
    most = PAGE_LINES if len(header) + sum(height for _, height in rows) <= PAGE_LINES else _PIECE_LINES
    pieces: list[Block] = [("", len(header))]
    for row, height in rows:
        if pieces[-1][0] and pieces[-1][1] + height > most:
            pieces.append(("", len(header)))
        body, total = pieces[-1]
        pieces[-1] = f"{body or strut}{row}\n", total + height
    head = "\n".join([rf"\begin{{tabular}}{{{''.join(kinds)}}}", r"\hline", *header, r"\hline"])
    return [(f"{head}\n{body}\\hline\n\\end{{tabular}}", total) for body, total in pieces]


def _ragged(cell: Any) -> str:
    return r"\raggedright " + cell_latex(cell).replace(r" \ensuremath{\to} ", r"~\ensuremath{\to}~").replace(": ", ":~")
