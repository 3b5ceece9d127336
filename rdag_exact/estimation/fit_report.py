"""What a fit says on screen."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import TYPE_CHECKING, Any

from rdag_exact.data.sample import MEAN_TEXT
from rdag_exact.display.numbers import short_text
from rdag_exact.display.parts import Formula, Part, Report, Table

if TYPE_CHECKING:
    from .fit import Fit

_NAMED = 4


def fit_report(fit: Fit) -> Report:
    """Describe a fit as plain data."""
    title = _title(fit)
    parts: list[Part] = []
    if fit.exists and fit.within_rounding:
        title = f"Within rounding of having no MLE. For the decimals as given, {title[0].lower()}{title[1:]}"
        parts.append(
            f"The residual of vertex colour {_some(fit.within_rounding)} is no larger than the rounding of the floats. "
            "If the data were centred in floating point, pass them as they were, with mean='estimate'."
        )
    dropped = f" ({fit.sample.n - fit.n:,} incomplete left out)" if fit.n < fit.sample.n else ""
    parts.append(f"n = {fit.n:,}{dropped}, {MEAN_TEXT[fit.mean]}{', complex data' if fit.is_complex else ''}.")
    if fit.conditions:
        parts.append("This holds for real values of the symbols at which none of the following is zero.")
        parts.append(Table(("expression",), [(condition.lhs,) for condition in fit.conditions]))
    parts += _estimates(fit) if fit.exists else [unbounded_text(fit)]
    if not fit.exists or fit.free_symbols:
        rows = [(str(x.colour), x.alpha, x.beta, x.rank, x.verdict) for x in fit.by_colour.values()]
        # Long tables are cut on screen, so the colours at fault come first.
        rows.sort(key=lambda row: (row[-1] != "unbounded", row[-1] == "unique"))
        parts.append(Table(("vertex colour", "α", "β", "rank of M′", "verdict"), rows))
    return Report(title, "exact", parts)


def _title(fit: Fit) -> str:
    if not fit.exists:
        return "No MLE: the likelihood is unbounded"
    count, free = short_text(fit.solution_count), len(fit.free_symbols)
    if free:
        families = "an affine family" if fit.solution_count == 1 else f"{count} affine families"
        return f"The MLE is not unique: {families} of dimension {free:,}"
    return "The MLE exists and is unique" if fit.unique else f"The MLE is not unique: there are {count} global maxima"


def _estimates(fit: Fit) -> list[Part]:
    parts: list[Part] = []
    shown = fit.solutions if 1 < fit.solution_count <= _NAMED else [fit.first_solution]
    for number, solution in enumerate(shown, 1):
        parts += [f"Solution {number} of {short_text(fit.solution_count)}:"] * (fit.solution_count > 1)
        parts += solution.tables()
    if fit.free_symbols:
        parts.append(f"Every value of {_some(fit.free_symbols)} gives an MLE.")
    parts += shown[0].criteria()
    if others := fit.critical_point_count - fit.solution_count:
        parts.append(Formula("other real critical points", others))
    elif fit.rdag.numbered.clash:
        parts.append("The likelihood has no other real critical point.")
    return parts


def unbounded_text(fit: Fit) -> str:
    """Name the colours that make the likelihood unbounded, each with its linear dependency."""
    faults = [own for own in fit.by_colour.values() if not own.exists]
    reasons = "; ".join(own.dependency_text() for own in faults[:_NAMED])
    more = f"; and likewise for {len(faults) - _NAMED:,} more colours" if len(faults) > _NAMED else ""
    return f"The likelihood grows without bound as a variance tends to 0: {reasons}{more}."


def _some(items: Sequence[Any]) -> str:
    named: Iterable[str] = map(str, islice(items, _NAMED))
    return ", ".join(named) + (f" and {len(items) - _NAMED:,} more" if len(items) > _NAMED else "")
