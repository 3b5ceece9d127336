"""How tests and their laws are shown."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from typing import TYPE_CHECKING, Any

from flint import arb

from rdag_exact.algebra.precision import working_precision
from rdag_exact.data.sample import MEAN_TEXT
from rdag_exact.display.numbers import short_text
from rdag_exact.display.parts import Figure, Formula, Part, Plot, Report, Series, Table, WithDecimal
from rdag_exact.errors.arguments import brief
from rdag_exact.inference.laws.approximations import chi_squared_tail

if TYPE_CHECKING:
    from rdag_exact.inference.laws.box_law import BoxLaw

    from .likelihood_ratio import LikelihoodRatioTest

_MOST_FACTORS_IN_A_FORMULA = 6
_MOST_FACTORS_IN_A_PLOT = 100
_PLOT_STEPS = 72
_COARSE_STEPS = 24


def likelihood_ratio_report(test: LikelihoodRatioTest) -> Report:
    """Describe a test: the exact p-value first, and the approximations under their names."""
    parts: list[Part] = []
    if colours := test.alternative_fit.within_rounding:
        parts.append(
            f"The alternative is within rounding of having no MLE, at the vertex colours {brief(list(colours))}. "
            "The test is exact for the decimals given, which may not be the numbers meant."
        )
    freedom = f"{test.df:,} degree{'' if test.df == 1 else 's'} of freedom"
    parts.append(f"n = {test.n:,}, {MEAN_TEXT[test.mean]}; {freedom}.")
    parts.append(Formula("R = det Σ̂ / det Σ̂₀", WithDecimal(test.ratio)))
    parts.append(f"Statistic −2 log Q = −n log R ≈ {short_text(test.statistic_ball)}")
    rows: list[list[Any]] = [["asymptotic χ²", test.chi_squared_p_value.evalf(6), "approximation"]]
    if test.law is None or test.approximations is None:
        parts += [Table(("method", "p-value", "kind"), rows), test.reason]
        parts.append("For a parametric bootstrap, call .bootstrap() or give --bootstrap.")
        return Report("Likelihood ratio test", "exact ratio; no exact p-value", parts, certain=False)
    rows = [
        ["exact law", test.p_value, "rigorous ball"],
        ["saddlepoint", test.approximations.saddlepoint.evalf(6), "approximation"],
        ["Box's expansion", test.approximations.box.evalf(6), "approximation"],
        *rows,
    ]
    parts += [Table(("method", "p-value", "kind"), rows), test.reason]
    parts.append(Figure(partial(law_plot, test.law, float(test.statistic_ball))))
    return Report(f"Likelihood ratio test: p = {short_text(test.p_value)}", "exact", parts)


def law_report(law: BoxLaw) -> Report:
    """Describe a law by its moments and, where n is known, by what it means for the χ² test."""
    size = f"n = {law.n:,}" if isinstance(law.n, int) else f"any {law.n}" + (f" ≥ {law.least_n:,}" if law.df else "")
    parts: list[Part] = [f"For {size}, {MEAN_TEXT[law.mean]}; df = {law.df:,}."]
    if len(law.factors) <= _MOST_FACTORS_IN_A_FORMULA:
        parts.append(Formula("E Q^t", law.moment()))
    else:
        caption = "E R^h = G(N/2 + h)/G(N/2), where G(z) is the product of these powers of α^(−αz) Γ(αz − β/2)"
        effective = "n − 1" if law.mean == "estimate" else "n"
        parts.append(Table(("α", "β", "power"), law.factors, f"{caption} and N = {effective}."))
    if isinstance(law.n, int) and law.df:
        mean, deviation = law.mean_and_deviation()
        with working_precision(53):
            rows = [["mean", mean], ["standard deviation", deviation], ["Bartlett factor", mean / law.df]]
        if len(law.factors) <= _MOST_FACTORS_IN_A_PLOT:
            rows.append(["5% critical value", law.critical_value(digits=8)])
            rows.append(["true size of the 5% χ² test", law.chi_squared_size(digits=8)])
        parts += [Table(("quantity", "value"), rows), Figure(partial(law_plot, law, None))]
    return Report("Null law of −2 log Q", "exact", parts)


def law_plot(law: BoxLaw, observed: float | None) -> Plot | None:
    """Return the densities of the exact law and of χ², from differences of their tails."""
    if not law.df or len(law.factors) > _MOST_FACTORS_IN_A_PLOT:
        return None
    mean, deviation = map(float, law.mean_and_deviation())
    bodies = [(mean, deviation), (law.df, (2 * law.df) ** 0.5)]
    ranges = [(max(centre - 4 * spread, 0), centre + 4.5 * spread) for centre, spread in bodies]
    start, end = min(low for low, _ in ranges), max(high for _, high in ranges)
    # A statistic far outside the law would squeeze the curves to nothing.
    marks = [("observed", observed)] if observed is not None and 2 * start - end < observed < 3 * end - start else []
    reach = [start, end, *(1.04 * w if w > start else w for _, w in marks)]
    coarse = [min(reach) + (max(reach) - min(reach)) * k / _COARSE_STEPS for k in range(_COARSE_STEPS + 1)]
    tails: dict[str, Callable[[arb], arb]] = {
        f"exact, n = {law.n}": lambda w: law.tail(w, 5),
        f"χ²({law.df})": lambda w: chi_squared_tail(law.df, lambda: w, 20) if w > 0 else arb(1),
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
