"""A report as plain text."""

from collections.abc import Sequence

from .cells import screen_text
from .escaping import shortened, visible
from .excerpts import LONGEST_PARAGRAPH, is_matrix, matrix_excerpt, table_excerpt
from .parts import Formula, Report, Table

# One long formula must not push every other row off the screen.
_WIDEST_COLUMN = 60


def report_text(report: Report) -> str:
    """Return the headline with its status, then the parts. Figures are left out."""
    lines = [f"{_paragraph(report.title)} [{_paragraph(report.status)}]"]
    for part in report.parts:
        if isinstance(part, str):
            lines += map(_paragraph, part.splitlines())
        elif isinstance(part, Formula):
            lines += _formula_lines(part)
        elif isinstance(part, Table):
            lines += [""] * bool(lines[-1]) + [*_table_lines(part), ""]
    return "\n".join(lines).rstrip()


def _paragraph(text: str) -> str:
    return visible(shortened(text, LONGEST_PARAGRAPH))


def _aligned(rows: Sequence[Sequence[str]], right: Sequence[bool]) -> list[str]:
    widths = [min(max(map(len, column)), _WIDEST_COLUMN) for column in zip(*rows, strict=True)]
    pads = [str.rjust if flag else str.ljust for flag in right]
    return ["  ".join(pad(cell, width) for pad, cell, width in zip(pads, row, widths, strict=True)) for row in rows]


def _table_lines(table: Table) -> list[str]:
    header, rows, right, note = table_excerpt(table)
    texts = [[screen_text(cell) for cell in row] for row in [header, *rows]]
    top, *body = _aligned(texts, right)
    lines = [_paragraph(table.caption), top, "-" * len(top), *body, note]
    return [line.rstrip() for line in lines if line]


def _formula_lines(formula: Formula) -> list[str]:
    name = screen_text(formula.name)
    if not is_matrix(formula.value):
        return [f"{name} = {screen_text(formula.value)}"]
    entries, note = matrix_excerpt(formula.value)
    texts = [[screen_text(entry) for entry in row] for row in entries]
    return [f"{name} = {note}".rstrip(), *(f"  [{row}]" for row in _aligned(texts, [True] * len(texts and texts[0])))]
