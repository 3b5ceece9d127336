"""What a stability result says on screen."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rdag_exact.data.sample import MEAN_TEXT
from rdag_exact.display.parts import Formula, Part, Report, Table, WithDecimal

if TYPE_CHECKING:
    from .result import Stability

_SHOWN_VERTICES = 8
_SHOWN_COORDINATES = 8


def stability_report(result: Stability) -> Report:
    """Describe the kind, and those of its witnesses that are small."""
    fit = result.fit
    title = f"The sample is {result.kind}{', but not stable' * (result.kind == 'polystable')}"
    if fit.exists and fit.within_rounding:
        title = f"Within rounding of being unstable. For the decimals as given, {title.lower()}"
    parts: list[Part] = [f"Under A(G,c)_SL, with n = {fit.n:,} and {MEAN_TEXT[fit.mean]}."]
    if fit.conditions:
        parts.append(Table(("provided that none of these is zero",), [(each.lhs,) for each in fit.conditions]))
    small = len(fit.variables) <= _SHOWN_VERTICES
    parts += _closed(result, small) if fit.exists else _unstable(result, small)
    return Report(title, "exact", parts)


def _unstable(result: Stability, small: bool) -> list[Part]:
    fault = next(own for own in result.fit.by_colour.values() if not own.exists)
    return [
        f"There is no MLE: {fault.dependency_text()}.",
        "The destabilising family a(t) has determinant 1, and a(t)Y tends to 0 as t tends to 0.",
        *([Formula("a(t)", result.destabilising_family)] if small else ()),
    ]


def _closed(result: Stability, small: bool) -> list[Part]:
    fit, free = result.fit, len(result.fit.free_symbols)
    parts: list[Part] = [
        f"The orbit is closed. The stabiliser has dimension {free:,}, and so has the set of MLEs."
        if free
        else "The orbit is closed and the stabiliser is trivial, so the MLE exists and is unique."
    ]
    if not small:
        return [*parts, "See .minimiser, .scalar, .orbit_equation and .stabiliser."]
    values = [
        ("least ‖aY‖²", WithDecimal(result.least_squared_norm)),
        ("λ, in the MLE λaᵀa", WithDecimal(result.scalar)),
    ]
    parts.append(Table(("quantity", "value"), values))
    if free:
        parts.append(Formula("stabiliser", result.stabiliser))
    if len(fit.variables) * fit.n <= _SHOWN_COORDINATES and fit.sample.moments(fit.variables).observations():
        parts.append("In the row spaces of the augmented matrices, the orbit has the equation")
        parts.append(Formula("1", result.orbit_equation.lhs))
    if result.is_group:
        parts.append("A(G,c) is a group, and .popov_vectors verify Popov's criterion.")
    return parts
