"""Spaces in which each vertex has its own variance, so that the score is a sum over the vertices."""

from functools import cache
from math import inf

import numpy as np

from .dags import Cheapest, cheap_dags, cheapest
from .elementary import log
from .items import Items
from .parent_sets import ParentSets
from .rounding import Floats, Integers
from .rounds import Bounds
from .scatter import Family


class Uncoloured(Bounds):
    """Every entry of the table is one family, so the first bounds are final."""

    def start(self) -> float:
        self.sets = sets = ParentSets(self.problem)
        residuals = sets.residuals(self.work)
        costs = self.problem.n * log(residuals) + self.problem.weight * (sets.sizes + 1.0)
        costs[residuals == 0] = inf
        self.table = cheapest(sets, costs, self.work)
        return self.table.total

    def tighten(self, target: float, window: float) -> float:
        return self.table.total

    def offer(self, limit: float) -> None:
        offer_uncoloured(self, self.table, limit)


def offer_uncoloured(bounds: Bounds, table: Cheapest, limit: float, constant: float = 0.0) -> None:
    """Offer the DAGs with uncoloured edges whose cost, plus a constant, is within the limit."""
    finalists, problem, entries = bounds.finalists, bounds.problem, table.entries_within(limit - constant)
    bounds.work.spend(10 * len(entries))
    child, parents = table.sets.decoded(entries)
    family = cache(lambda k: Family.uncoloured(int(child[k]), int(parents[k])))

    def most() -> float:
        return min(limit, finalists.ceiling) - constant

    for chosen in cheap_dags(table, entries, table.costs[entries], np.ones(len(entries), bool), most, bounds.work):
        families = list(map(family, chosen))
        if problem.space.variances == "equal":
            families = [Family.of((1 << problem.size) - 1, (colour for own in families for colour in own.colours))]
        finalists.offer_dag(families, bounds.work)


class ColouredByChild(Bounds):
    """An entry starts at its uncoloured fit, paying for one edge colour, and is coloured only as far as it matters."""

    # The subsets of a set of parents cap its search so well that small steps would only repeat it.
    first_step = inf

    def start(self) -> float:
        problem = self.problem
        self.sets, self.items = ParentSets(problem), Items(problem, self.work)
        sizes = self.sets.sizes
        costs = problem.n * log(self.sets.residuals(self.work)) + problem.weight * (1.0 + (sizes > 0))
        if problem.space.edges == "paired":
            costs[sizes == 1] = inf
        # Where the uncoloured fit is exact it bounds nothing.
        unbounded = np.flatnonzero(costs == -inf)
        self._search(costs, unbounded, np.full(len(unbounded), inf), 0)
        return self.table.total

    def tighten(self, target: float, window: float) -> float:
        sets, costs = self.sets, self.table.costs
        least = np.empty(len(costs))
        for size in range(sets.sizes.max() + 1):
            entries = np.flatnonzero(sets.sizes == size)
            # Parents that cost more than some of them alone, by over the window, are in no model to be listed.
            fewer = sets.least_without_one(least, entries)
            caps = np.minimum(min(target, self.finalists.ceiling) - self.table.others()[entries], fewer + window)
            if (due := (costs[entries] <= caps) & (costs[entries] < inf)).any():
                self._search(costs, entries[due], caps[due], window)
                self._offer_best_found()
            least[entries] = np.minimum(fewer, costs[entries])
        return self.table.total

    def _search(self, costs: Floats, entries: Integers, caps: Floats, window: float) -> None:
        self.work.spend(30 * len(entries))
        self.items.search(entries, self.sets.as_items(entries), costs[entries], caps, window)
        costs[entries] = np.maximum(costs[entries], self.items.bounds(entries))
        self.table = cheapest(self.sets, costs, self.work)

    def offer(self, limit: float) -> None:
        self._offer(self.table, limit)

    def _offer_best_found(self) -> None:
        """Put the colourings found so far together, for a search that may be cut short."""
        found = {entry: known.best for entry, known in self.items.items()}
        costs = np.full(len(self.table.costs), inf)
        costs[list(found)] = list(found.values())
        table = cheapest(self.sets, costs, self.work)
        if table.total < self.finalists.best - 1:
            self._offer(table, table.total + self.problem.margin)

    def _offer(self, table: Cheapest, limit: float) -> None:
        finalists, within = self.finalists, table.entries_within(limit)
        found = [
            (entry, cost, family)
            for entry, others in zip(within.tolist(), table.others()[within].tolist(), strict=True)
            for cost, family in self.items[entry].families(limit - others)
        ]
        self.work.spend(40 * len(found))
        entries, costs = np.array([entry for entry, _, _ in found], int), np.array([cost for _, cost, _ in found])
        uncoloured = np.array([len(family.colours) == len(family.edges) for *_, family in found], bool)
        for chosen in cheap_dags(table, entries, costs, uncoloured, lambda: min(limit, finalists.ceiling), self.work):
            finalists.offer_dag((found[k][2] for k in chosen), self.work)
