"""A lower bound for shared variances where the orders are too many: each member pays a share of its colour's penalty.

The penalty of a vertex colour is shared out in advance, for each number K of edge colours and each bin of the
variance. The bound is then a sum over the vertices. It holds for any shares, so they are tuned freely in floats.
"""

from collections.abc import Iterator
from dataclasses import replace
from math import inf, sqrt

import numpy as np

from .dags import cheapest
from .elementary import log
from .items import least_residuals
from .parent_sets import ParentSets
from .problem import SPACES, Problem
from .rounding import Floats, Integers
from .work import FLOATS_PER_STEP, Work

# What fits in memory.
_MOST_ENTRIES, _MOST_BINS = 2**22, 2000
# A member looks for a cheaper variance this many bins from its own. All further ones count as free.
_NEAR = 32
_ROUNDS = 20
_LEAST_PENALTY = 1e-6


def price_bounds(problem: Problem, work: Work) -> Iterator[float]:
    """Yield lower bounds on all scores, the quickest first."""
    sets = ParentSets(problem)
    if (
        sets.starts[-1] > _MOST_ENTRIES
        or problem.weight < _LEAST_PENALTY
        or not (residuals := sets.residuals(work)).all()
    ):
        return
    possible = np.flatnonzero(residuals < inf)
    # Each edge pays for itself, or else a member with parents needs a colour with K ≥ 1.
    if problem.space.edges == "own":
        yield from _tuned(sets, possible, residuals[None, possible], problem.weight * sets.sizes[possible], work)
        return
    yield from _tuned(sets, possible, np.stack([np.where(sets.sizes, 2, residuals), residuals])[:, possible], 0, work)
    if len(possible) * problem.size <= _MOST_ENTRIES:
        least = least_residuals(replace(problem, space=SPACES["by_child"]), sets.as_items(possible), work)
        yield from _tuned(sets, possible, np.maximum(least.T, residuals[possible]), 0, work)


def _tuned(
    sets: ParentSets, entries: Integers, residuals: Floats, extra: Floats | float, work: Work
) -> Iterator[float]:
    """Yield the bounds from some entries' residuals: row K is for K edge colours, and the last row for any more."""
    problem, logs = sets.problem, log(residuals)
    fits, counts = problem.n * logs + extra, np.arange(len(logs))[:, None]
    penalties = problem.weight * (1 + counts.astype(np.float64))
    width = max(sqrt(problem.weight / problem.n) / 6, np.ptp(logs) / _MOST_BINS)
    bins = ((logs - logs.min()) / width).astype(int) + _NEAR
    prices = np.zeros((problem.size, len(logs), bins.max() + _NEAR + 1))
    cells = np.ravel_multi_index((sets.decoded(entries)[0], counts, bins), prices.shape)
    gaps = width * np.maximum(np.arange(_NEAR + 2) - 1, 0)
    losses, costs = problem.n * gaps**2 / (2 + gaps), np.full(sets.starts[-1], inf)
    for k in range(_ROUNDS):
        work.spend(1000 + (20 * logs.size + 6 * _NEAR * prices.size) // FLOATS_PER_STEP)
        costs[entries] = (fits + np.minimum(_cheapest_near(prices, losses), losses[-1]).take(cells)).min(0)
        table = cheapest(sets, costs, work)
        yield table.total - problem.margin
        unpriced = np.full(prices.shape, inf)
        np.minimum.at(unpriced.ravel(), cells.ravel(), (fits + table.others()[entries]).ravel())
        shares = _levelled(_cheapest_near(unpriced, losses) - table.total, penalties)
        prices += (shares - prices) * (2 / (k + 2))


def _cheapest_near(costs: Floats, losses: Floats) -> Floats:
    """Return for each bin the least sum of a near bin's cost and the loss of fit over that distance."""
    least = costs.copy()
    for k in range(1, _NEAR + 1):
        np.minimum(least[..., k:], costs[..., :-k] + losses[k], out=least[..., k:])
        np.minimum(least[..., :-k], costs[..., k:] + losses[k], out=least[..., :-k])
    return least


def _levelled(costs: Floats, penalties: Floats) -> Floats:
    """Share penalties among the vertices, on the first axis, so as to raise the cheapest of them most."""
    members = np.arange(1, len(costs) + 1)[:, None, None]
    level = ((np.sort(costs, 0).cumsum(0) + penalties) / members).min(0)
    shares = np.fmax(level - costs, 0)
    # Neither cancellation here nor rounding later may make the shares exceed the penalty.
    return np.asarray(shares * (penalties / np.maximum(shares.sum(0), penalties)) * (1 - 1e-9))
