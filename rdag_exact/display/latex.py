"""A report as LaTeX for a document that loads ``amsmath``."""

from typing import Any

from rdag_exact.errors import NotApplicableError

from .cells import cell_latex, is_maths, maths
from .escaping import latex_text, maths_letters
from .excerpts import is_matrix, matrix_excerpt
from .parts import Formula, Report, Table
from .tables import Choice, latex_float, to_latex, with_columns


def report_latex(report: Report) -> str:
    """Return the headline with its status, then the parts as paragraphs. Figures are left out."""
    paragraphs = [rf"\textbf{{{latex_text(report.title)}}} ({latex_text(report.status)})"]
    for part in report.parts:
        if isinstance(part, str):
            paragraphs += map(latex_text, part.splitlines())
        elif isinstance(part, Formula):
            paragraphs.append(f"{_value(part.name)} $=$ {_value(part.value)}")
        elif isinstance(part, Table):
            caption = rf"{latex_text(part.caption)}\\[2pt]" + "\n" if part.caption else ""
            paragraphs.append(caption + to_latex(Table(part.header, part.rows)).rstrip())
    return "\n\n\\medskip".join(rf"\noindent {paragraph}" for paragraph in paragraphs) + "\n"


def tables_latex(report: Report, caption: str | None, label: str | None, columns: Choice) -> str:
    """Return only the tables of a report, as one numbered table of a paper."""
    if not (tables := [part for part in report.parts if isinstance(part, Table)]):
        raise NotApplicableError("this result has no table, so it takes no caption, label or columns")
    return latex_float(with_columns(tables, columns), report, caption, label)


def _value(value: Any) -> str:
    return rf"$\displaystyle {formula_maths(value)}$" if is_maths(value) else cell_latex(value)


def formula_maths(value: Any) -> str:
    """Return a number, an expression or a matrix for maths mode, shortened as on a screen."""
    if not is_matrix(value):
        return maths(value)
    entries, note = matrix_excerpt(value)
    rows = [" & ".join(maths_letters(x) if isinstance(x, str) else maths(x) for x in row) for row in entries]
    row_break = r" \\[3pt] " if any(r"\frac" in row for row in rows) else r" \\ "
    size = r"\quad " + note.replace("×", r"\times").replace(",", "{,}") if note else ""
    return rf"\begin{{pmatrix}} {row_break.join(rows)} \end{{pmatrix}}{size}"
