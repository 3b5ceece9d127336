"""A report as HTML for a notebook.

It sets no colour of text or ground, so that it follows the theme, and it loses no meaning where styles are stripped.
Numbers are plain text, which every viewer shows and anyone can copy. Only expressions are left to MathJax.
"""

from base64 import b64encode
from html import escape
from itertools import groupby
from typing import Any

from rdag_exact.errors import LimitError, MissingExtraError

from .cells import POWER_OF_TEN, exact_and_decimal, is_maths, screen_text
from .escaping import for_mathjax, html_text, shortened
from .excerpts import LONGEST_PARAGRAPH, is_matrix, table_excerpt
from .figures import picture_name, picture_svg
from .latex import formula_maths
from .numbers import is_expression
from .parts import Figure, Formula, Part, Report, Table, WithDecimal

_BLOCK = "margin:0 0 0.5em 0"
# Matrices in a row stand side by side where there is room.
_MATRIX = "white-space:nowrap;margin-right:2em"
_BADGE = "margin-left:0.6em;padding:1px 7px;border:1px solid {};border-radius:4px;font-size:90%"


def report_html(report: Report) -> str:
    """Return the headline with a badge for its status, then the parts."""
    sign, ink = ("✓", "#2e9e4f") if report.certain else ("⚠", "#e8830c")
    badge = f'<span style="{_BADGE.format(ink)}">{sign}&nbsp;{_paragraph(report.status)}</span>'
    blocks = [f"<b>{_paragraph(report.title)}</b> {badge}"]
    for matrices, parts in groupby(report.parts, lambda part: isinstance(part, Formula) and is_matrix(part.value)):
        shown = map(_part, parts)
        blocks += [" ".join(f'<span style="{_MATRIX}">{matrix}</span>' for matrix in shown)] if matrices else shown
    return "\n".join(f'<div style="{_BLOCK}">{block}</div>' for block in blocks if block)


def _part(part: Part) -> str:
    if isinstance(part, str):
        return "<br>".join(map(_paragraph, part.splitlines()))
    if isinstance(part, Formula):
        return f"{_value(part.name)} = {_value(part.value)}"
    return _table(part) if isinstance(part, Table) else _figure(part)


def _paragraph(text: str) -> str:
    return html_text(shortened(text, LONGEST_PARAGRAPH))


def _value(value: Any) -> str:
    if isinstance(value, WithDecimal):
        return " ".join(map(_value, exact_and_decimal(value))).strip()
    if is_expression(value):
        return rf"$\displaystyle {escape(for_mathjax(formula_maths(value)))}$"
    text = html_text(screen_text(value))
    if is_maths(value):
        text = POWER_OF_TEN.sub(r"×10<sup>\1\2</sup>", text).replace("+/-", "±").replace("-", "−")
    return text


def _table(table: Table) -> str:
    header, rows, right, note = table_excerpt(table)
    sides = ["right" if flag else "left" for flag in right]

    def line(tag: str, cells: list[Any]) -> str:
        tags = (
            f'<{tag} style="{_cell_style(c, side)}">{_value(c)}</{tag}>' for c, side in zip(cells, sides, strict=True)
        )
        return f"<tr>{''.join(tags)}</tr>"

    top = line("th", header).replace("_", "_<wbr>")
    body = "\n".join(line("td", row) for row in rows)
    caption = f"<i>{_paragraph(table.caption)}</i>" if table.caption else ""
    grid = f'<table style="margin:0.2em 0"><thead>{top}</thead><tbody>\n{body}\n</tbody></table>'
    return caption + grid + note


def _cell_style(cell: Any, side: str) -> str:
    return f"padding:0.35em 0.8em;text-align:{side}" + ";white-space:nowrap" * is_maths(cell)


def _figure(figure: Figure) -> str:
    """An image with its data in the address survives where an inline ``svg`` element is stripped."""
    try:
        picture = figure.build()
        if picture is None:
            return ""
        data = b64encode(picture_svg(picture).encode()).decode()
    except (LimitError, MissingExtraError) as error:
        return f"<i>({html_text(str(error))})</i>"
    name = escape(picture_name(picture))
    return (
        f'<img alt="{name}" style="max-width:100%;margin:0;border-radius:6px" src="data:image/svg+xml;base64,{data}">'
    )
