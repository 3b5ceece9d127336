"""A LaTeX ``tabular`` that keeps within the text of a page, with no package. Widths are estimates, in em."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

from .cells import cell_latex, cell_text, is_maths
from .parts import Table

# The text of the class article on A4 is 345 pt wide: so many em at 10 pt, and in \footnotesize.
_PAGE, _PAGE_IN_SMALL_TYPE = 34.5, 40.5
_USUAL_GAP, _TIGHT_GAP = 1.2, 0.6
_LONG_TEXT, _MARGIN = 12, 1


def tabular(table: Table, right: Sequence[bool]) -> list[str]:
    """Return the lines of the table, in which ``right`` says which columns are aligned to the right."""
    widths = [max((_width(row[k]) for row in table.rows), default=0) for k in range(len(right))]
    kinds = ["r" if flag else "l" for flag in right]
    if sum(map(max, widths, map(_width, table.header))) + _USUAL_GAP * len(kinds) > _PAGE:
        *lines, last = _compact(table, kinds, widths)
        return [rf"{{\footnotesize\setlength{{\tabcolsep}}{{{_TIGHT_GAP / 2}em}}\noindent", *lines, last + "}"]
    header, *rows = (" & ".join(map(cell_latex, row)) + r" \\" for row in [table.header, *table.rows])
    return _ruled(kinds, [header], rows)


def _compact(table: Table, kinds: list[str], widths: list[float]) -> list[str]:
    """Wrap long text. If that is too little, stack the words of the headings, and then put the text below its row."""
    long = [k for k, width in enumerate(widths) if width > _LONG_TEXT and not any(is_maths(x[k]) for x in table.rows)]
    short = [k for k in range(len(kinds)) if k not in long]
    whole = [[cell_text(heading)] for heading in table.header]
    for headings in whole, [text.split() or [""] for (text,) in whole]:
        shared = _shared_first_words(headings)
        needed = (max(widths[k], *map(_width, headings[k][bool(shared[k]) :])) for k in short)
        taken = _MARGIN + _TIGHT_GAP * len(kinds) + sum(needed)
        if has_room := taken + _LONG_TEXT * len(long) <= _PAGE_IN_SMALL_TYPE:
            break
    beside, below = (range(len(kinds)), []) if has_room or not short else (short, long)
    paragraph = rf"p{{\dimexpr(\linewidth-{taken:.1f}em)/{len(long)}\relax}}"
    across = rf"\multicolumn{{{len(beside)}}}{{p{{{min(taken, _PAGE_IN_SMALL_TYPE) - 2 * _MARGIN:.1f}em}}}}"
    # After \raggedright, \\ would end a line of the paragraph and not the row.
    end, rows = r" \tabularnewline" if long else r" \\", []
    for row in table.rows:
        rows.append(" & ".join(_ragged(row[k]) if k in long else cell_latex(row[k]) for k in beside) + end)
        notes = (f"{whole[k][0]}: {cell_text(row[k])}" for k in below if row[k] is not None)
        rows += [f"{across}{{{_ragged(note)}}}{end}" for note in notes]
    header = _stacked([headings[k] for k in beside], [shared[k] for k in beside])
    return _ruled(
        [paragraph if k in long else kinds[k] for k in beside], [" & ".join(x) + r" \\" for x in header], rows
    )


def _width(cell: Any) -> float:
    return sum(
        0.34 if x in "fijlrst .,:;()" else 0.8 if x in "mw-" or x.isupper() or x > "~" else 0.53
        for x in cell_text(cell)
    )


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


def _ruled(kinds: list[str], header: list[str], rows: list[str]) -> list[str]:
    if any(r"\frac" in row for row in rows):
        rows = [row + "[3pt]" for row in rows]
        rows[0] = r"\rule{0pt}{2.8ex}" + rows[0]
    body = [r"\hline", *header, r"\hline", *rows, r"\hline"]
    return [rf"\begin{{tabular}}{{{''.join(kinds)}}}", *body, r"\end{tabular}"]


def _ragged(cell: Any) -> str:
    return r"\raggedright " + cell_latex(cell).replace(r" \ensuremath{\to} ", r"~\ensuremath{\to}~").replace(": ", ":~")
