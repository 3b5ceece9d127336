"""Plots and heat maps as SVG, through matplotlib. Like drawings, they bring their own white ground."""

import io
import warnings
from itertools import cycle
from typing import Any

from .extras import notebook_module
from .layout import label_text
from .parts import HeatMap, Plot

_SETTINGS = {
    "axes.spines.right": False,
    "axes.spines.top": False,
    "font.family": "sans-serif",
    "font.sans-serif": ["DejaVu Sans"],
    "font.size": 9,
    "legend.frameon": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "rdag_exact",
    "text.parse_math": False,
}
# The palette of Okabe and Ito, for readers with colour blindness.
_INKS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"]
_MOST_IN_LEGEND = 12
_MOST_MARKERS = 25
_MOST_TICKS = 20
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def chart_svg(chart: Plot | HeatMap) -> str:
    """Return a chart as an SVG document, the same for the same data whatever style the user has chosen."""
    with notebook_module("matplotlib.style").context(["default", _SETTINGS]), warnings.catch_warnings():
        # Text stays text in the SVG, so the browser finds the glyphs that matplotlib's font lacks.
        warnings.filterwarnings("ignore", "Glyph")
        figure = notebook_module("matplotlib.figure").Figure()
        axes = figure.add_axes((0, 0, 1, 1))
        figure.set_size_inches(_draw_plot(axes, chart) if isinstance(chart, Plot) else _draw_heat_map(axes, chart))
        file = io.StringIO()
        no_metadata = dict.fromkeys(["Creator", "Date", "Format", "Type"])
        figure.savefig(file, format="svg", bbox_inches="tight", pad_inches=0.12, metadata=no_metadata)
    text = file.getvalue()
    return text[text.index("<svg") :].replace("'DejaVu Sans'", "'DejaVu Sans', Helvetica, Arial")


def _draw_plot(axes: Any, plot: Plot) -> tuple[float, float]:
    ticker = notebook_module("matplotlib.ticker")
    # A dashed line between two points is a guide to the eye, and its ends are no data.
    data = [series for series in plot.series if series.style != "dashed" or len(series.x) > 2]
    dashes = cycle([(0, (4, 2)), (0, (9, 2, 2, 2)), (0, (2, 2)), (0, (12, 3))])
    entries = []
    for series, ink, marker in zip(plot.series, cycle(_INKS), cycle("os^Dv")):
        line = next(dashes) if series.style == "dashed" else "-" * (series.style == "line")
        few = len(series.x) <= _MOST_MARKERS
        # In grey print, only markers tell two solid curves apart.
        marked = not line or (series in data if few else line == "-" and _solid_curves(plot) > 1)
        (curve,) = axes.plot(
            series.x,
            series.y,
            color=ink,
            linestyle=line,
            linewidth=1.4,
            marker=marker * marked,
            markevery=1 if few or not line else len(series.x) // 10,
            markersize=5 if len(series.x) <= 200 or line else 2,
            zorder=2 if line else 3,
        )
        entries.append((curve, series.name))
    for (name, x), pattern in zip(plot.marks, cycle([":", "-.", (0, (7, 3))])):
        entries.append((axes.axvline(x, color="#444444", linestyle=pattern, linewidth=1.1), name))
    if plot.log_x:
        axes.set_xscale("log")
        axes.xaxis.set_major_formatter(_log_tick)
        axes.xaxis.set_minor_formatter(ticker.NullFormatter())
    elif all(float(x).is_integer() for series in data for x in series.x):
        axes.xaxis.set_major_locator(ticker.MaxNLocator("auto", integer=True, min_n_ticks=1, steps=[1, 2, 5, 10]))
    if plot.log_y:
        axes.set_yscale("log")
        axes.yaxis.set_major_formatter(_log_tick)
        low, high = axes.get_ylim()
        axes.yaxis.set_minor_formatter(ticker.NullFormatter() if high > 20 * low else _minor_log_tick)
    elif all(float(y).is_integer() for series in data for y in series.y):
        axes.yaxis.set_major_locator(ticker.MaxNLocator(6, integer=True, min_n_ticks=1, steps=[1, 2, 5, 10]))
    axes.set(xlabel=label_text(plot.x_label, 70), ylabel=label_text(plot.y_label, 50))
    axes.grid(color="#e8e8e8", linewidth=0.6)
    named = [(curve, label_text(name, 60)) for curve, name in entries if name][:_MOST_IN_LEGEND]
    if named:
        axes.legend(*zip(*named, strict=True), loc="center left", bbox_to_anchor=(1.02, 0.5), handlelength=2.6)
    return 3.8, 1.8


def _solid_curves(plot: Plot) -> int:
    return sum(series.style == "line" for series in plot.series)


def _log_tick(value: float, _position: int) -> str:
    factor, power = f"{value:.0e}".split("e")
    if abs(int(power)) < 4:
        return f"{value:g}"
    return f"{factor}×".removeprefix("1×") + "10" + str(int(power)).translate(_SUPERSCRIPTS)


def _minor_log_tick(value: float, position: int) -> str:
    return _log_tick(value, position) if f"{value:.0e}"[0] in "235" else ""


def _draw_heat_map(axes: Any, chart: HeatMap) -> tuple[float, float]:
    rows, columns = len(chart.rows), len(chart.columns)
    most = max((count for row in chart.counts for count in row), default=0)
    least = min((count for row in chart.counts for count in row if count), default=1)
    # Counts of models span many orders of magnitude. An empty cell stays white.
    scale = notebook_module("matplotlib.colors").LogNorm(least / 4, max(most, 2))
    shades = [[float(count) for count in row] for row in chart.counts]
    if rows and columns:
        axes.pcolormesh(shades, norm=scale, cmap="Blues", edgecolors="white", linewidth=1)
    if max(rows, columns) <= _MOST_TICKS:
        for i, row in enumerate(chart.counts):
            for j, count in enumerate(row):
                ink = "#999999" if not count else "white" if scale(float(count)) > 0.6 else "black"
                axes.text(j + 0.5, i + 0.5, f"{count:,}", color=ink, ha="center", va="center")
    for axis, names in ((axes.xaxis, chart.columns), (axes.yaxis, chart.rows)):
        shown = range(0, len(names), 1 + len(names) // (_MOST_TICKS + 1))
        axis.set_ticks([k + 0.5 for k in shown], [label_text(names[k]) for k in shown])
    axes.set(xlabel=label_text(chart.column_label), ylabel=label_text(chart.row_label))
    axes.invert_yaxis()
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    longest = max(len(text) for text in [f"{most:,}", *map(label_text, chart.columns)])
    width = max(0.5, 0.2 + 0.08 * longest) * min(columns, _MOST_TICKS)
    height = 0.36 * min(rows, _MOST_TICKS)
    # Each side is at least as long as its label.
    return max(width, 0.07 * len(axes.get_xlabel()), 0.5), max(height, 0.07 * len(axes.get_ylabel()), 0.36)
