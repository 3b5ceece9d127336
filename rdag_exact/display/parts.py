"""What a result says, as plain data. The renderers turn it into text, HTML and LaTeX.

A string is always text, never markup. Numbers stay numbers (``int``, ``float``, ``Fraction``, sympy, ``arb``),
so that each renderer can shorten and typeset them.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias


@dataclass(frozen=True)
class WithDecimal:
    """An exact number, shown with its decimal value beside it."""

    value: Any


@dataclass(frozen=True)
class Table:
    """Rows of text and numbers under a header. Long tables are cut on screen, never in an export."""

    header: Sequence[str]
    rows: Sequence[Sequence[Any]]
    caption: str = ""


@dataclass(frozen=True)
class Formula:
    """A named number, sympy expression or sympy matrix. The name is text, or a sympy symbol to be typeset."""

    name: Any
    value: Any


@dataclass(frozen=True)
class Node:
    """A vertex of a drawing. ``colour`` indexes ``Drawing.node_colours``; ``None`` is drawn plain.

    ``note`` is a second, smaller line under the label.
    """

    label: str
    colour: int | None
    marked: bool = False
    note: str = ""


@dataclass(frozen=True)
class Link:
    """An edge of a drawing, between positions in ``Drawing.nodes``. ``colour`` indexes ``Drawing.link_colours``."""

    tail: int
    head: int
    colour: int | None
    marked: bool = False
    is_bidirected: bool = False


@dataclass(frozen=True)
class Drawing:
    """A coloured graph. The names of its colours make the legend."""

    nodes: Sequence[Node]
    links: Sequence[Link]
    node_colours: Sequence[str]
    link_colours: Sequence[str]
    directed: bool = True


@dataclass(frozen=True)
class Series:
    """One curve of a plot."""

    name: str
    x: Sequence[float]
    y: Sequence[float]
    style: Literal["line", "dashed", "points"] = "line"


@dataclass(frozen=True)
class Plot:
    """Curves on shared axes. ``marks`` are named vertical lines."""

    x_label: str
    y_label: str
    series: Sequence[Series]
    marks: Sequence[tuple[str, float]] = ()
    log_x: bool = False
    log_y: bool = False


@dataclass(frozen=True)
class HeatMap:
    """Counts on a grid, with ``counts[row][column]``."""

    row_label: str
    column_label: str
    rows: Sequence[str]
    columns: Sequence[str]
    counts: Sequence[Sequence[int]]


@dataclass(frozen=True)
class Figure:
    """A picture that is computed only where it can be shown. ``build`` may return ``None`` for no picture."""

    build: Callable[[], Drawing | Plot | HeatMap | None]


Part: TypeAlias = str | Table | Formula | Figure


@dataclass(frozen=True)
class Report:
    """A headline, what it rests on, and the details.

    ``status`` is a few words such as "proved", "exact" or "not proved: error at most 2^-128". ``certain`` is false
    where the headline rests on chance or approximation.
    """

    title: str
    status: str
    parts: Sequence[Part] = ()
    certain: bool = True
