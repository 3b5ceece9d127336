"""What is known of each item: its best colourings so far, and a floor under the scores of all the others."""

from collections.abc import Callable, Iterator
from functools import partial
from math import inf
from typing import NamedTuple

import numpy as np

from rdag_exact.errors.limits import Budget

from .colouring_tree import ColouringTree
from .elementary import exp, log
from .problem import Problem
from .rounding import Floats, Integers
from .scatter import Family
from .work import Work


class Known(NamedTuple):
    """An item's colourings with an MLE that score below ``floor``, all of them, sorted by bounds on their scores."""

    floor: float = -inf
    best: float = inf
    members: int = 0
    edges: Integers = np.zeros((0, 2), int)
    scores: Floats = np.zeros(0)
    colourings: Integers = np.zeros((0, 0), int)

    @property
    def bound(self) -> float:
        """A lower bound on the score of the item's best colouring."""
        return min(self.best, self.floor)

    def families(self, cap: float) -> Iterator[tuple[float, Family]]:
        """Yield the known colourings whose bounds are within a cap."""
        for k in range(np.searchsorted(self.scores, cap, "right")):
            yield float(self.scores[k]), Family.coloured(self.members, self.edges, self.colourings[k])


class Items(dict[int, Known]):
    """The items that have been searched, by keys of the caller's choice."""

    def __init__(self, problem: Problem, work: Work, least: Callable[[Integers], Floats] | None = None) -> None:
        self._problem, self._work, self._least = problem, work, least

    def __missing__(self, key: int) -> Known:
        return _NOTHING

    def bounds(self, keys: Integers) -> Floats:
        """Return the lower bound of each item."""
        self._work.spend(len(keys) // 2)
        return np.array([self[key].bound for key in keys.tolist()])

    def search(self, keys: Integers, candidates: Integers, bounds: Floats, caps: Floats, window: float) -> None:
        """Find each item's colourings that score at most its cap, and at most ``window`` more than its best.

        No colouring is given a lower score than ``bounds``, or than an earlier search has proved. Otherwise one that
        rounding has lowered far would take the window with it, and leave out colourings within a window of that bound.
        """
        pairs = zip(map(self.__getitem__, keys.tolist()), caps.tolist(), strict=True)
        due = np.flatnonzero([known.floor < min(cap, known.best + window) for known, cap in pairs])
        bounds = bounds.copy()
        bounds[due] = np.maximum(bounds[due], [self[key].bound for key in keys[due].tolist()])
        parts = [due[part] for part in _shards(candidates[due])]
        shards = ((candidates[p], bounds[p], caps[p], self._least and self._least(candidates[p])) for p in parts)
        results = self._work.results(partial(_best_colourings, self._problem, window), shards) if parts else ()
        for part, known in zip(parts, results, strict=True):
            self.update(zip(keys[part].tolist(), known, strict=True))


_NOTHING = Known()


def least_residuals(problem: Problem, candidates: Integers, work: Work) -> Floats:
    """Return for each item and K = 0, 1, … a lower bound on its residual with at most K colours, MLE or none."""
    least = np.empty((len(candidates), int(np.bitwise_count(candidates.max(1)).max()) + 1))
    parts = list(_shards(candidates))
    results = work.results(partial(_least_residuals, problem), ((candidates[part],) for part in parts))
    for part, own in zip(parts, results, strict=True):
        least[part] = own[:, np.minimum(np.arange(least.shape[1]), own.shape[1] - 1)]
    return least


def _shards(candidates: Integers) -> Iterator[Integers]:
    """Split items into shards, which are smaller where the trees are deep."""
    edges = np.bitwise_count(np.maximum(candidates, 0)).sum(1, dtype=int)
    order = np.argsort(-edges, kind="stable")
    while len(order):
        part, order = np.split(order, [max(2048 >> int(edges[order[0]]) // 8, 16)])
        yield part


def _best_colourings(
    problem: Problem,
    window: float,
    budget: Budget,
    candidates: Integers,
    bounds: Floats,
    caps: Floats,
    least: Floats | None,
) -> list[Known]:
    tree = ColouringTree(problem, candidates, budget, least)
    sizes, penalties = (candidates >= 0).sum(1), problem.weight * np.arange(1, tree.most_colours + 2)
    weights, caps = float(problem.n) * sizes, caps.copy()

    def limit(items: Integers) -> None:
        tree.limit(items, sizes[items, None] * exp((caps[items, None] - penalties) / weights[items, None]))

    limit(np.arange(len(caps)))
    kept: dict[int, list[tuple[Integers, Floats, Integers]]] = {}
    for item, count, residual, colours in tree.leaves():
        scores = np.maximum(weights[item] * log(residual / sizes[item]) + penalties[count], bounds[item])
        scores[residual == 0] = inf
        if (better := scores + window < caps[item]).any():
            np.minimum.at(caps, item[better], scores[better] + window)
            limit(np.unique(item[better]))
        good = (scores <= caps[item]) & (scores < inf)
        budget.spend(50 + 10 * int(good.sum()))
        kept.setdefault(len(colours), []).append((item[good], scores[good], colours.T[good]))
    known = list(map(Known, caps.tolist()))
    for parts in kept.values():
        item, scores, colours = map(np.concatenate, zip(*parts, strict=True))
        order = np.lexsort((scores, item))
        order = order[(scores <= caps[item])[order]]
        items, starts = np.unique(item[order], return_index=True)
        for k, own in zip(items, np.split(order, starts[1:]), strict=False):
            best, members = float(scores[own[0]]), int(tree.members[k])
            known[k] = Known(known[k].floor, best, members, tree.edges(k), scores[own], colours[own])
    return known


def _least_residuals(problem: Problem, budget: Budget, candidates: Integers) -> Floats:
    tree = ColouringTree(problem, candidates, budget)
    # No residual exceeds 1, so 2 is a bound where the rules leave no colouring with so few colours.
    least = np.full((len(candidates), tree.most_colours + 1), 2.0)
    for item, count, residual, _ in tree.leaves():
        np.minimum.at(least[:, count], item, residual)
        items = np.unique(item)
        least[items] = np.minimum.accumulate(least[items], 1)
        # A bound of zero cannot fall any further.
        tree.limit(items, np.where(least[items] > 0, least[items], -1))
    return least
