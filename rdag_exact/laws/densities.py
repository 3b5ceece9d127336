"""The plot of a null law beside its asymptotic χ² law."""

from collections.abc import Callable
from itertools import pairwise

from flint import arb

from rdag_exact.algebra.quantiles import chi_squared_tail
from rdag_exact.display.parts import Plot, Series

_PLOT_STEPS = 72
_COARSE_STEPS = 24


def density_plot(
    title: str, exact: Callable[[arb], arb], df: int, mean: float, deviation: float, observed: float | None
) -> Plot:
    """Return the densities of a law with the ``exact`` tail and of χ², from differences of their tails."""
    bodies = [(mean, deviation), (df, (2 * df) ** 0.5)]
    ranges = [(max(centre - 4 * spread, 0), centre + 4.5 * spread) for centre, spread in bodies]
    start, end = min(low for low, _ in ranges), max(high for _, high in ranges)
    # A statistic far outside the law would squeeze the curves to nothing.
    marks = [("observed", observed)] if observed is not None and 2 * start - end < observed < 3 * end - start else []
    reach = [start, end, *(1.04 * w if w > start else w for _, w in marks)]
    coarse = [min(reach) + (max(reach) - min(reach)) * k / _COARSE_STEPS for k in range(_COARSE_STEPS + 1)]
    tails: dict[str, Callable[[arb], arb]] = {
        title: exact,
        f"χ²({df})": lambda w: chi_squared_tail(df, lambda: w, 20) if w > 0 else arb(1),
    }
    series: list[Series] = []
    for (name, tail), (low, high) in zip(tails.items(), ranges, strict=True):
        grid = [low + (high - low) * k / _PLOT_STEPS for k in range(_PLOT_STEPS + 1)]
        # Past its body, a curve goes on in longer steps to the edges of the plot.
        grid += [w for w in coarse if not 2 * low - grid[1] <= w <= 2 * high - grid[-2]]
        steps = list(pairwise((w, float(tail(arb(w)))) for w in sorted(grid)))
        x, y = [(a + b) / 2 for (a, _), (b, _) in steps], [max(p - q, 0) / (b - a) for (a, p), (b, q) in steps]
        series.append(Series(name, x, y, "dashed" if series else "line"))
    return Plot("−2 log Q", "density", series, marks)
