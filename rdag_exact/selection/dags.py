"""The DAGs of least cost, where each vertex pays for its set of parents.

Over all DAGs this is the recursion on subsets of Silander and Myllymäki, run from both ends.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache

import numpy as np

from .parent_sets import ParentSets
from .problem import Problem
from .rounding import Floats, Integers
from .work import FLOATS_PER_STEP, Work

_BATCH_PAIRS = 2**18


class Cheapest(ABC):
    """The least total cost of a DAG, for a table of ``costs`` laid out by `ParentSets`."""

    def __init__(self, sets: ParentSets, costs: Floats) -> None:
        self.sets, self.costs, self.size = sets, costs, sets.problem.size

    @property
    def total(self) -> float:
        """The least cost of a DAG on all vertices."""
        return float(self.on(np.array([(1 << self.size) - 1]))[0])

    @abstractmethod
    def on(self, vertices: Integers) -> Floats:
        """Return the least cost of a DAG on each set, if the set can come first in an order."""

    @abstractmethod
    def others(self) -> Floats:
        """Return for each entry the least that the other vertices cost in a DAG which uses it."""

    def entries_within(self, limit: float) -> Integers:
        """Return the entries that some DAG of cost at most ``limit`` uses."""
        return np.flatnonzero(self.costs + self.others() <= limit)


def cheapest(sets: ParentSets, costs: Floats, work: Work) -> Cheapest:
    """Solve a table, paying also for the recursion from the other end."""
    work.spend(100 * sets.problem.size + 40 * len(costs) // FLOATS_PER_STEP)
    return (_InOneOrder if sets.problem.ordered else _InAnyOrder)(sets, costs)


class _InOneOrder(Cheapest):
    @cached_property
    def _least(self) -> Floats:
        return np.minimum.reduceat(self.costs, self.sets.starts[:-1])

    def on(self, vertices: Integers) -> Floats:
        totals = np.append(0, self._least.cumsum())[np.bitwise_count(vertices)]
        return np.where(vertices & (vertices + 1), np.inf, totals)

    def others(self) -> Floats:
        return np.repeat([np.delete(self._least, v).sum() for v in range(self.size)], np.diff(self.sets.starts))


class _InAnyOrder(Cheapest):
    def on(self, vertices: Integers) -> Floats:
        return self._first[vertices]

    def others(self) -> Floats:
        return self._others

    @cached_property
    def _steps(self) -> Floats:
        """In row v and column U, the least cost of v with parents in U."""
        least = _least_over(self.costs.reshape(self.size, -1), subsets=True)
        steps = np.empty((self.size, 1 << self.size))
        for v, row in enumerate(steps):
            row.reshape(-1, 2, 1 << v)[:] = least[:, v].reshape(-1, 1, 1 << v)
        return steps

    def _sweep(self, layers: list[Integers]) -> Floats:
        """Find shortest paths from the first layer of sets. A neighbour in the next layer is still infinite."""
        best, bits = np.full(1 << self.size, np.inf), 1 << np.arange(self.size)[:, None]
        best[layers[0]] = 0
        for layer in layers[1:]:
            best[layer] = (best.take(layer ^ bits) + self._steps.take(layer, 1)).min(0)
        return best

    @cached_property
    def _first(self) -> Floats:
        return self._sweep(_layers(self.size))

    @cached_property
    def _others(self) -> Floats:
        last, around = self._sweep(_layers(self.size)[::-1]), np.empty((self.size, 1 << self.size - 1))
        del self._steps
        for v, row in enumerate(around):
            shape = -1, 2, 1 << v
            row[:] = (self._first.reshape(shape)[:, 0] + last.reshape(shape)[:, 1]).ravel()
        return _least_over(around, subsets=False).T.ravel()


@lru_cache(1)
def _layers(size: int) -> list[Integers]:
    counts = np.bitwise_count(np.arange(1 << size))
    return [np.flatnonzero(counts == count) for count in range(size + 1)]


def _least_over(table: Floats, *, subsets: bool) -> Floats:
    """Return the minimum over the subsets, or the supersets, of each column's set. The result is transposed."""
    least = table.T.copy()
    for k in range(len(least).bit_length() - 1):
        halves = least.reshape(-1, 2, len(table) << k)
        np.minimum(halves[:, 0], halves[:, 1], out=halves[:, int(subsets)])
    return least


def cheap_dags(
    table: Cheapest, entries: Integers, costs: Floats, uncoloured: Integers, limit: Callable[[], float], work: Work
) -> Iterator[list[int]]:
    """Yield the ways to choose for each vertex one of the ``entries``, without a cycle, at a cost within the limit.

    Each DAG is met once, by removing its greatest sink again and again. Of the DAGs that differ by reversing covered
    edges between ``uncoloured`` families, and so tie, at least one is yielded.
    """
    problem, (child, parents) = table.sets.problem, table.sets.decoded(entries)
    bit, possible_parents = 1 << child, np.bitwise_or.reduce(parents, initial=0)
    closure, downward = parents | bit, _reversible_downward(problem)
    # A node has the vertices left, those among them that must still get a child, its cost, and its choices.
    stack = [(np.array([(1 << problem.size) - 1]), np.zeros(1, int), np.zeros(1), np.zeros((1, 0), int))]
    step = _BATCH_PAIRS // max(len(entries), 1) + 1
    while stack and len(entries):
        left, childless, spent, chosen = stack.pop()
        if len(left) > step:
            stack.append((left[step:], childless[step:], spent[step:], chosen[step:]))
            left, childless, spent, chosen = left[:step], childless[:step], spent[:step], chosen[:step]
        if not left[0]:
            yield from (row for cost, row in zip(spent.tolist(), chosen.tolist(), strict=True) if cost <= limit())
            continue
        node, new = np.nonzero((closure & ~left[:, None]) | (bit & childless[:, None]) == 0)
        work.spend(60 + (4 * len(left) * len(entries) + 20 * len(node)) // FLOATS_PER_STEP)
        left, spent = left[node] ^ bit[new], spent[node] + costs[new]
        childless, bound = (childless[node] | (left & -bit[new])) & ~parents[new], spent + table.on(left)
        good = np.flatnonzero((bound <= limit()) & (childless & ~possible_parents == 0))
        earlier, last = chosen[node[good]], new[good, None]
        covered = (parents[earlier] == closure[last]) & uncoloured[earlier] & uncoloured[last]
        kept = np.flatnonzero(~(covered & downward[child[last], child[earlier]]).any(1))
        kept = kept[np.argsort(bound[good[kept]], kind="stable")]
        work.spend(len(good) // 3)
        if len(good := good[kept]):
            stack.append((left[good], childless[good], spent[good], np.hstack([earlier, last])[kept]))


def _reversible_downward(problem: Problem) -> Integers:
    return np.array([[v < u and problem.may_reverse(u, v) for v in range(problem.size)] for u in range(problem.size)])
