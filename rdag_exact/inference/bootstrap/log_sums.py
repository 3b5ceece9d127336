"""Bounds on the least ∑ α log Q(λ) over positive quadratics Q, for a stack of such problems, in floating point.

A local minimum is only an upper bound. The lower bound is from convexity or from branch and bound, as
`docs/mathematics/bootstrap.md` explains.
"""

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
        values[moving] = _at_weighted_minimum(forms, moving, alphas / values[moving])
        previous, best = best, np.log(values) @ alphas
        moving = np.flatnonzero(previous - best > np.maximum(error, 1e-12))
    # Where every better point has each Q below twice its minimum, the function is convex on those points.
    doubtful = best - np.log(least) @ alphas >= alphas.min() * np.log(2)
    doubtful[moving] = True
    boxes = work / (forms[0].size + _WORK_OF_A_BOX) if len(forms) else 0
    lower = _branch_and_bound(forms, alphas, least, best, np.flatnonzero(doubtful), tolerance[usable], boxes)
    bounds[:, usable] = lower - error, best + error
    return bounds


def _at_weighted_minimum(forms: Array, problems: Array, weights: Array) -> Array:
    """Return each Q at the λ that minimises their weighted sum."""
    values, (colours, side, _) = np.empty_like(weights), forms.shape[1:]
    for start in range(0, len(problems), step := 1 + _FLOATS_AT_ONCE // (colours * side**2)):
        own = forms[problems[part := slice(start, start + step)]].reshape(-1, colours, side**2)
        total = (weights[part, None] @ own).reshape(-1, side, side)
        vector = np.ones((len(own), side, 1))
        vector[:, :-1] = -np.linalg.solve(total[:, :-1, :-1], total[:, :-1, -1:])
        values[part] = (own @ (vector * vector.mT).reshape(-1, side**2, 1))[..., 0]
    return values


def _branch_and_bound(
    forms: Array, alphas: Array, least: Array, best: Array, problems: Array, tolerance: Array, boxes: float
) -> Array:
    """Return lower bounds, and improve ``best``. A box is an interval for each Q, on which log lies above its chord."""
    lower: Array = np.full(len(best), np.inf)
    used = np.zeros(len(best))
    low, high = least[problems], np.full_like(least[problems], np.inf)
    while len(problems):
        floor = np.log(low) @ alphas
        high = np.minimum(high, low * np.exp(np.minimum((best[problems] - floor)[:, None] / alphas, 600)))
        high = np.maximum(high, low * (1 + 1e-9))
        slopes = alphas * np.log1p((high - low) / low) / (high - low)
        values = _at_weighted_minimum(forms, problems, slopes)
        excess = alphas * np.log(values / low) - slopes * (values - low)
        np.minimum.at(best, problems, found := np.log(values) @ alphas)
        bound = np.maximum(found - excess.sum(axis=1), floor)
        used += np.bincount(problems, minlength=len(best))
        split = (bound < best[problems] - tolerance[problems]) & (used[problems] < boxes)
        np.minimum.at(lower, problems[~split], bound[~split])
        # Cut the interval whose chord is worst, at the point just found.
        cut = np.eye(len(alphas), dtype=bool)[excess[split].argmax(axis=1)]
        problems, low, high, values = problems[split], low[split], high[split], values[split]
        low, high = (
            np.concatenate([low, np.where(cut, values, low)]),
            np.concatenate([np.where(cut, values, high), high]),
        )
        problems = np.tile(problems, 2)
    return np.minimum(lower, best, out=lower)
