"""Tables for files and papers. No row is left out."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeAlias

from rdag_exact.errors import ArgumentError
from rdag_exact.errors.arguments import brief, instance, one_of

from .cells import cell_text, is_maths, whole_cell_text
from .escaping import latex_text, markdown_text, spreadsheet_text
from .numbers import decimal_value, is_expression, is_number
from .parts import Report, Table, WithDecimal
from .tabular import PAGE_LINES, Block, tabular

# Names of columns, perhaps each with a new heading.
Choice: TypeAlias = Sequence[str] | Mapping[str, str] | None
_NEXT_PIECE = "\n\\par\\medskip\\noindent\n"


def numeric_columns(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> list[bool]:
    """Say for each column whether it holds only numbers and blanks, and so is aligned to the right."""
    numeric = [True] * len(header)
    for row in rows:
        for column, cell in enumerate(row):
            if numeric[column] and not (cell is None or cell == "" or (is_maths(cell) and not _has_symbols(cell))):
                numeric[column] = False
    return numeric


def _has_symbols(cell: Any) -> bool:
    value = cell.value if isinstance(cell, WithDecimal) else cell
    return is_expression(value) and not getattr(value, "is_number", False)


def to_csv(table: Table) -> str:
    """Return a table as CSV, with every digit of each number and a further column for each column of decimals.

    Text that a spreadsheet would run as a formula gets an apostrophe in front.

    Examples
    --------
    >>> print(to_csv(Table(["label", "value"], [["=A1", -3]])), end="")
    label,value
    '=A1,-3
    """
    doubled = {column for row in table.rows for column, cell in enumerate(row) if isinstance(cell, WithDecimal)}
    file = io.StringIO()
    # With both characters in the terminator, the writer quotes a field that holds either.
    writer = csv.writer(file, lineterminator="\r\n")
    lines = []
    for number, row in enumerate([table.header, *table.rows]):
        fields = []
        for column, cell in enumerate(row):
            value = cell.value if isinstance(cell, WithDecimal) else cell
            fields.append(_field(value))
            if column in doubled:
                fields.append(_decimal_field(value) if number else _field(f"{value} (decimal)"))
        writer.writerow(fields)
        lines.append(file.getvalue().removesuffix("\r\n") + "\n")
        file.seek(0)
        file.truncate()
    return "".join(lines)


def _field(value: Any) -> str:
    text = whole_cell_text(value)
    # An expression such as -x holds names that users chose, so it is guarded like text.
    return text if is_number(value) and not _has_symbols(value) else spreadsheet_text(text)


def _decimal_field(value: Any) -> str:
    decimal = decimal_value(value)
    return decimal[1] if decimal else _field(value)


def to_markdown(table: Table) -> str:
    """Return a table in GitHub's Markdown, under its caption.

    Examples
    --------
    >>> print(to_markdown(Table(["label", "value"], [["a_1", 3]])), end="")
    | label | value |
    |:--|--:|
    | a\\_1 | 3 |
    """
    header, *rows = (
        f"| {' | '.join(markdown_text(cell_text(cell)) for cell in row)} |" for row in [table.header, *table.rows]
    )
    rule = "|".join("--:" if right else ":--" for right in numeric_columns(table.header, table.rows))
    caption = [markdown_text(table.caption), ""] if table.caption else []
    return "\n".join([*caption, header, f"|{rule}|", *rows, ""])


def to_latex(table: Table) -> str:
    """Return a table as a LaTeX ``tabular``, with its caption as a comment. Formulas in it need ``amsmath``."""
    caption = [f"% {latex_text(table.caption)}"] if table.caption else []
    first, *others = (text for text, _ in _pieces(table))
    return "\n".join([*caption, _NEXT_PIECE.join([r"\noindent" * bool(others) + first, *others]), ""])


def _pieces(table: Table) -> list[Block]:
    return tabular(table, numeric_columns(table.header, table.rows))


def chosen(tables: Sequence[Table], columns: Choice) -> list[str]:
    """Return the names of the columns that a user chose, or all if none."""
    known = list(dict.fromkeys(name for table in tables for name in table.header))
    if columns is None:
        return known
    if not isinstance(columns, list | tuple | Mapping) or not columns:
        raise ArgumentError(f"columns must list some of {brief(known)}, or map them to headings, not {brief(columns)}")
    return [one_of("a column", name, known) for name in columns]


def with_columns(tables: Sequence[Table], columns: Choice) -> list[Table]:
    """Return the tables that have some of the chosen columns, with only those, in the order chosen."""
    if columns is None:
        return list(tables)
    names, narrowed = chosen(tables, columns), []
    for table in tables:
        if own := [name for name in names if name in table.header]:
            places = [table.header.index(name) for name in own]
            header = (
                [instance("a heading", columns[name], str) for name in own] if isinstance(columns, Mapping) else own
            )
            narrowed.append(Table(header, [[row[k] for k in places] for row in table.rows], table.caption))
    return narrowed


def latex_float(tables: Sequence[Table], report: Report, caption: str | None, label: str | None) -> str:
    """Return a numbered table. Its caption is by default the report's title, and never hides a doubt."""
    if label is not None and not re.fullmatch(r"[A-Za-z0-9:._/+-]+", instance("label", label, str)):
        raise ArgumentError(f"label must be letters, digits and any of :._/+-, not {brief(label)}")
    words = report.title if caption is None else instance("caption", caption, str)
    words += "" if report.certain else f" ({report.status})"
    head = [rf"\caption{{{latex_text(words)}}}", *([] if label is None else [rf"\label{{{label}}}"])]
    texts, heights = zip(*(piece for table in tables for piece in _pieces(table)), strict=True)
    if sum(heights) <= PAGE_LINES:
        return "\n".join([r"\begin{table}[htbp]", r"\centering", *head, _NEXT_PIECE.join(texts), r"\end{table}", ""])
    # A float cannot break across pages. Outside one, \caption needs to be told what it numbers.
    start = r"\begin{minipage}{\linewidth}\centering\expandafter\def\csname @captype\endcsname{table}"
    first = "\n".join([start, *head, texts[0], r"\end{minipage}"])
    return "\n".join([r"\begin{center}", _NEXT_PIECE.join([first, *texts[1:]]), r"\end{center}", ""])
