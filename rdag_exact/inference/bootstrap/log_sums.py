"""Bounds on the least ∑ α log Q(λ) over positive quadratics Q, for a stack of such problems, in floating point.

A local minimum is only an upper bound. The lower bound is by branch and bound: see `docs/mathematics/bootstrap.md`.
"""

from math import prod
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]

# An allowance for the relative rounding error of one well-conditioned step.
ROUNDING = 1e-15
_LEAST_PIVOT = 1e-11
_MOST_REWEIGHTINGS = 60
# The work of a box, beyond the entries of its quadratics.
_WORK_OF_A_BOX = 400
_FLOATS_AT_ONCE = 2_000_000
# A box is cut only once the errors of its chords stop falling by this factor.
_SHRINKING = 0.9


def eliminate(matrices: Array, count: int, *, singular: bool = False) -> tuple[Array, Array]:
    """Leave the Schur complements of the first rows in place. Return the pivots, and the relative rounding error.

    A pivot that is lost in rounding is skipped if the matrices may be ``singular``, and gives NaN otherwise.
    """
    diagonal = np.einsum("...ii->...i", matrices)[..., :count].copy()
    pivots = np.empty_like(diagonal)
    for k in range(count):
        pivot = matrices[..., k, k]
        pivots[..., k] = np.where(pivot > _LEAST_PIVOT * diagonal[..., k], pivot, np.inf if singular else np.nan)
        row = matrices[..., k, k + 1 :]
        matrices[..., k + 1 :, k + 1 :] -= (row / pivots[..., k, None])[..., None] * row[..., None, :]
    return pivots, ROUNDING * (diagonal / pivots).sum(axis=-1)


def least_log_sum(forms: Array, alphas: Array, tolerance: Array, work: float) -> Array:
    """Return lower and upper bounds. ``forms[b, c]`` is the matrix of Q_c in the problem b, on the vector (−λ, 1)."""
    bounds, reduced = np.full((2, len(forms)), np.nan), forms.copy()
    eliminate(reduced, forms.shape[-1] - 1, singular=True)
    least, stacked = reduced[..., -1, -1], (forms / reduced[..., -1:, -1:]).sum(axis=1)
    error = eliminate(stacked, forms.shape[-1])[1] + ROUNDING * (forms[..., -1, -1] / least) @ alphas
    usable = np.isfinite(error) & (least > _LEAST_PIVOT * forms[..., -1, -1]).all(axis=1)
    forms, least, error = forms[usable], least[usable], error[usable]
    values, best, moving = least.copy(), np.full(len(forms), np.inf), np.arange(len(forms))
    for _ in range(_MOST_REWEIGHTINGS):
        values[moving] = _at_weighted_minimum(forms, moving, alphas / values[moving])[0]
        previous, best = best, np.log(values) @ alphas
        moving = np.flatnonzero(previous - best > np.maximum(error, 1e-12))
    boxes = work / (prod(forms.shape[1:]) + _WORK_OF_A_BOX)
    lower = _branch_and_bound(forms, alphas, least, best, tolerance[usable], boxes)
    bounds[:, usable] = lower - error, best + error
    return bounds


def _at_weighted_minimum(forms: Array, problems: Array, weights: Array, *, spread: bool = False) -> Array:
    """Return each Q at the λ that minimises their weighted sum, as the first row.

    With ``spread``, two more rows u and v follow: where that sum has risen by at most r², each Q has fallen by at most
    ru, and risen by at most ru + r²v.
    """
    rows, (colours, side, _) = np.empty((3 if spread else 1, *weights.shape)), forms.shape[1:]
    for start in range(0, len(problems), step := 1 + _FLOATS_AT_ONCE // (colours * side**2)):
        own = forms[problems[part := slice(start, start + step)]].reshape(-1, colours, side**2)
        total = (weights[part, None] @ own).reshape(-1, side, side)
        vector = np.ones((len(own), side, 1))
        vector[:, :-1] = -np.linalg.solve(total[:, :-1, :-1], total[:, :-1, -1:])
        gradients = (own.reshape(-1, colours * side, side) @ vector).reshape(-1, colours, side)
        rows[0, part] = (gradients @ vector)[..., 0]
        if spread:
            inverse = np.zeros_like(total)
            inverse[:, :-1, :-1] = np.linalg.inv(total[:, :-1, :-1])
            rows[1, part] = 2 * np.sqrt(np.abs(np.einsum("bci,bci->bc", gradients @ inverse, gradients)))
            rows[2, part] = (own @ inverse.reshape(-1, side**2, 1))[..., 0]
    return rows


def _branch_and_bound(forms: Array, alphas: Array, least: Array, best: Array, tolerance: Array, boxes: float) -> Array:
    """Return lower bounds, and improve ``best``. A box is an interval for each Q, on which log lies above its chord."""
    lower: Array = np.full(len(best), np.inf)
    used = np.zeros(len(best))
    problems, low, high = np.arange(len(best)), least, np.full_like(least, np.inf)
    while len(problems):
        floor = np.log(low) @ alphas
        high = np.minimum(high, low * np.exp(np.minimum((best[problems] - floor)[:, None] / alphas, 600)))
        high = np.maximum(high, low * (1 + 1e-9))
        widths = np.log1p((high - low) / low)
        slopes = alphas * widths / (high - low)
        values, linear, quadratic = _at_weighted_minimum(forms, problems, slopes, spread=True)
        excess = alphas * np.log(values / low) - slopes * (values - low)
        np.minimum.at(best, problems, found := np.log(values) @ alphas)
        by_chords = found - excess.sum(axis=1)
        bound = np.maximum(by_chords, floor)
        used += np.bincount(problems, minlength=len(best))
        is_open = (bound < best[problems] - tolerance[problems]) & (used[problems] < boxes)
        np.minimum.at(lower, problems[~is_open], bound[~is_open])
        # Every better point lies in the ellipsoid where the chords add up to less than the best value.
        radius = np.sqrt(np.abs(best[problems] - by_chords))[:, None]
        low = np.maximum(low, values - radius * linear)
        high = np.minimum(high, values + radius * linear + radius**2 * quadratic)
        is_open &= (low <= high).all(axis=1)
        has_shrunk = np.log(high / low) ** 2 @ alphas < _SHRINKING * (widths**2 @ alphas)
        # Otherwise cut the interval whose chord is worst, at the point just found.
        whole, split = is_open & has_shrunk, is_open & ~has_shrunk
        cut, values = np.eye(len(alphas), dtype=bool)[excess[split].argmax(axis=1)], values[split]
        problems, low, high = (
            np.concatenate([problems[whole], problems[split], problems[split]]),
            np.concatenate([low[whole], low[split], np.where(cut, values, low[split])]),
            np.concatenate([high[whole], np.where(cut, values, high[split]), high[split]]),
        )
    return np.minimum(lower, best, out=lower)
