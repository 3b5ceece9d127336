"""Spaces in which any vertices may share a variance.

Within one order of the vertices the vertex colours are independent, so the best model is a cheapest partition of the
vertices. Colours interleave in an order, so every order has its own bound. An item is a vertex colour with the
predecessors of each member, and serves all the orders that agree on those.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from math import factorial, inf
from typing import Any, NamedTuple

import numpy as np

from .elementary import exp, log
from .finalists import Finalists
from .items import Items, least_residuals
from .problem import Problem
from .rounding import Floats, Integers
from .rounds import Bounds
from .scatter import Family, elements
from .work import FLOATS_PER_STEP, Work

# What fits in memory: the orders of 10 vertices, and for one order the subsets of 20.
_MOST_VERTICES, _MOST_IN_ONE_ORDER = 10, 20
_TABLE_ENTRIES = 2**20


def is_in_reach(size: int, ordered: bool, work: Work) -> bool:
    """Whether the first bounds fit in memory and in the budget."""
    if size > (_MOST_IN_ONE_ORDER if ordered else _MOST_VERTICES):
        return False
    floats: int = (1 if ordered else factorial(size)) * (3**size + size * 2**size)
    return floats // FLOATS_PER_STEP < work.left


class _Table(NamedTuple):
    """For some orders, in columns: a bound for each vertex colour in ``sets``, and the items still in question."""

    orders: Integers
    sets: Integers
    costs: Floats
    row: Integers
    column: Integers
    key: Integers


class SharedVariances(Bounds):
    """Bounds for all orders of the vertices, or for one."""

    def __init__(self, problem: Problem, finalists: Finalists, work: Work, order: Sequence[int] | None = None) -> None:
        super().__init__(problem, finalists, work)
        self._order = range(problem.size) if problem.ordered else order
        self._everyone = (1 << problem.size) - 1

    def start(self) -> float:
        problem, size = self.problem, self.problem.size
        before, required = _predecessors(size, self._order), np.array(problem.required, np.int32)
        self._before = before[(before & required == required).all(1)]
        self._allowed = np.array(problem.allowed, np.int32)
        self._parent_sets = [np.unique(self._before[:, v] & self._allowed[v]) for v in range(size)]
        singles = [np.where(np.arange(size) == v, own[:, None], -1) for v, own in enumerate(self._parent_sets)]
        least = least_residuals(problem, np.concatenate(singles), self.work)
        self._least = np.split(least, np.cumsum([len(own) for own in singles])[:-1])
        self.items = Items(problem, self.work, self._members_least)

        self._sets, self._bounds = np.arange(1, self._everyone + 1), np.full(len(self._before), -inf)
        ceiling, useful = self.finalists.ceiling, np.zeros(len(self._sets), bool)
        outsiders = 1.0 - (self._sets[:, None] >> np.arange(size) & 1)
        for orders in self._batches(inf):
            costs = self._first_costs(orders)
            # Unlike variances rule out most sets, even if the other vertices pay no penalty. NaN rules out none.
            fits = problem.n * log(self._members_least(self._before[orders] & self._allowed)[:, :, -1])
            kept = ~(costs + outsiders @ fits.T > ceiling).all(1)
            sets, costs = self._sets[kept], costs[kept]
            best = self._partitions(sets, costs)
            self._bounds[orders] = best[-1]
            useful[kept] |= (costs + best[self._everyone ^ sets] <= ceiling).any(1)
        # A model with any other vertex colour is in none of the wanted levels.
        self._sets = self._sets[useful]
        return float(self._bounds.min())

    def _members_least(self, candidates: Integers) -> Floats:
        """Return, for each row, member and K, a lower bound on the member's residual with at most K colours."""
        least = np.zeros((*candidates.shape, self._least[0].shape[1]))
        for v, (sets, own) in enumerate(zip(self._parent_sets, self._least, strict=True)):
            least[:, v] = own[np.searchsorted(sets, candidates[:, v])] * (candidates[:, v, None] >= 0)
        return least

    def _batches(self, limit: float) -> Iterator[Integers]:
        """Yield the orders whose bounds are within a limit, the most promising first."""
        orders = np.flatnonzero(self._bounds <= limit)
        orders = orders[np.argsort(self._bounds[orders], kind="stable")]
        step = max(_TABLE_ENTRIES >> self.problem.size, 1)
        return (orders[start : start + step] for start in range(0, len(orders), step))

    def _first_costs(self, orders: Integers) -> Floats:
        """Bound each vertex colour by letting each member choose the values of the K edge colours for itself."""
        problem = self.problem
        least = self._members_least(self._before[orders] & self._allowed).T.copy()
        members = (self._sets[:, None] >> np.arange(problem.size) & 1).astype(float)
        sizes = members.sum(1, keepdims=True)
        self.work.spend(200 + len(members) * len(orders) * (len(least) + 4) // FLOATS_PER_STEP)
        # The penalty enters as a factor, which saves logarithms. Cutting it down against overflow only lowers a bound.
        costs, terms = np.full((2, len(members), len(orders)), inf)
        counts = np.arange(len(least))[:, None, None]
        factors = exp(np.minimum(problem.weight * counts / (problem.n * sizes), 300)) / sizes
        for factor, own in zip(factors, least, strict=True):
            np.minimum(costs, np.matmul(members * factor, own, out=terms), out=costs)
        costs = problem.n * sizes * log(costs) + problem.weight
        if problem.space.edges == "own":
            # Each member pays for its edges, and fits no better than with a variance of its own.
            alone = (problem.n * log(least) + problem.weight * counts).min(0)
            # An item has one window for all its orders, so an outsider's exact fit must not change its bound.
            exact = alone == -inf
            apart = members @ np.where(exact, 0, alone) + problem.weight
            np.maximum(costs, apart, out=costs, where=members @ exact == 0)
        # Where the members have exact fits this bounds nothing.
        row, column = np.divmod(np.flatnonzero(costs == -inf), len(orders))
        keys = self._keys(self._sets[row], orders[column])
        self._search(keys, self._sets[row], orders[column], costs[row, column], np.full(len(row), inf), 0)
        costs[row, column] = self.items.bounds(keys)
        return np.asarray(costs)

    def _partitions(self, sets: Integers, costs: Floats) -> Floats:
        """Return, for each set of vertices and each column, the least cost of a partition into some of ``sets``."""
        size, width = self.problem.size, costs.shape[1]
        best = np.full((self._everyone + 1, width), inf)
        best[0] = 0
        cube, lowest = best.reshape((2,) * size + (width,)), sets & -sets
        touched = (1 << size - np.bitwise_count(sets | (lowest - 1)).astype(int)).sum()
        self.work.spend(20 + 5 * len(sets) + int(touched) * (width + 8) // FLOATS_PER_STEP)
        # The part with the least vertex is chosen last.
        for row in np.argsort(lowest, kind="stable")[::-1].tolist():
            with_part, without = _slices(size, int(sets[row]))
            np.minimum(cube[with_part], cube[without] + costs[row], out=cube[with_part])
        return best

    def _keys(self, sets: Integers, orders: Integers) -> Integers:
        """Number items by saying of each vertex whether it is a member, and how many members precede it."""
        if self._order is not None:
            return sets
        keys = np.zeros(len(sets), int)
        for v in range(self.problem.size):
            keys = (
                keys * (2 * self.problem.size) + 2 * np.bitwise_count(self._before[orders, v] & sets) + (sets >> v & 1)
            )
        return keys

    def _search(
        self, keys: Integers, sets: Integers, orders: Integers, bounds: Floats, caps: Floats, window: float
    ) -> None:
        """Search each of some items once, up to the greatest of its caps."""
        by_cap = np.argsort(-caps, kind="stable")
        first = by_cap[np.unique(keys[by_cap], return_index=True)[1]]
        is_member = sets[first, None] >> np.arange(self.problem.size) & 1
        candidates = np.where(is_member, self._before[orders[first]] & self._allowed, -1).astype(int)
        self.items.search(keys[first], candidates, bounds[first], caps[first], window)

    def _table(self, orders: Integers, limit: float) -> _Table:
        costs = self._first_costs(orders)
        row, column = np.nonzero(costs + self._partitions(self._sets, costs)[self._everyone ^ self._sets] <= limit)
        self.work.spend(len(row) // 2)
        table = _Table(orders, self._sets, costs, row, column, self._keys(self._sets[row], orders[column]))
        self._update(table, np.arange(len(row)))
        return table

    def _update(self, table: _Table, entries: Integers) -> None:
        keys, which = np.unique(table.key[entries], return_inverse=True)
        cells = table.row[entries], table.column[entries]
        table.costs[cells] = np.maximum(table.costs[cells], self.items.bounds(keys)[which])

    def _others(self, table: _Table, entries: Integers) -> Floats:
        """Return for some entries the least cost of the other vertices, with only the sets and orders of those."""
        rows, (columns, which) = np.unique(table.row[entries]), np.unique(table.column[entries], return_inverse=True)
        best = self._partitions(table.sets[rows], table.costs[np.ix_(rows, columns)])
        return np.asarray(best[self._everyone ^ table.sets[table.row[entries]], which])

    def tighten(self, target: float, window: float) -> float:
        for orders in self._batches(target):
            table = self._table(orders, target)
            entries, sets = np.arange(len(table.row)), table.sets[table.row]
            # Small vertex colours are quick to search, and their bounds lower the caps of the large ones.
            for size in np.unique(sizes := np.bitwise_count(sets)):
                if (sizes[entries] == size).any():
                    caps = target - self._others(table, entries)
                    alive = table.costs[table.row[entries], table.column[entries]] <= caps
                    entries, caps = entries[alive], caps[alive]
                    now = entries[due := sizes[entries] == size]
                    bounds = table.costs[table.row[now], table.column[now]]
                    self._search(table.key[now], sets[now], orders[table.column[now]], bounds, caps[due], window)
                    self._update(table, now)
            self._bounds[orders] = np.maximum(self._bounds[orders], self._partitions(table.sets, table.costs)[-1])
        return float(self._bounds.min())

    def offer(self, limit: float) -> None:
        for orders in self._batches(limit):
            table = self._table(orders, limit)
            best = self._partitions(table.sets, table.costs)
            caps = np.full(len(keys := np.unique(table.key)), -inf)
            others = best[self._everyone ^ table.sets[table.row], table.column]
            np.maximum.at(caps, np.searchsorted(keys, table.key), limit - others)
            self.work.spend(10 * len(keys))
            pairs = zip(keys.tolist(), caps.tolist(), strict=True)
            found = {family: cost for key, cap in pairs for cost, family in self.items[key].families(cap)}
            choices: dict[int, list[tuple[float, Family, Integers]]] = {}
            for family, cost in sorted(found.items(), key=lambda pair: pair[1]):
                parents = np.zeros(self.problem.size, int)
                for parent, child in family.edges:
                    parents[child] |= 1 << parent
                fits = (self._before[orders] & parents == parents).all(1)
                self.work.spend(20 + len(orders) // 20)
                choices.setdefault(family.members, []).append((cost, family, fits))
            self._combine(choices, best, limit, np.arange(len(orders)), self._everyone, 0.0, ())

    def _combine(
        self,
        choices: dict[int, list[tuple[float, Family, Integers]]],
        best: Floats,
        limit: float,
        columns: Integers,
        left: int,
        spent: float,
        chosen: tuple[Family, ...],
    ) -> None:
        """Choose the family of the least vertex left. ``columns`` are the orders that fit all those chosen."""
        if not left:
            self.finalists.offer_dag(chosen, self.work)
        for members, own in choices.items():
            if members & left == members and members & left & -left:
                others = best[left ^ members, columns]
                for cost, family, fits in own:
                    self.work.spend(10 + len(columns) // 100)
                    cheap = spent + cost + others <= min(limit, self.finalists.ceiling)
                    if not cheap.any():
                        break
                    if len(still := columns[cheap & fits[columns]]):
                        self._combine(choices, best, limit, still, left ^ members, spent + cost, (*chosen, family))


def _predecessors(size: int, order: Sequence[int] | None) -> Integers:
    """Return the set of predecessors of each vertex, in a row for one order or for each."""
    if order is not None:
        return np.array([[sum(1 << u for u in order[: order.index(v)]) for v in range(size)]], np.int32)
    before = np.zeros((1, size), np.int32)
    for v in range(1, size):
        places, before = np.bitwise_count(before[:, :v]), np.tile(before, (v + 1, 1, 1))
        for place, own in enumerate(before):
            own[:, v] = (places < place) @ (1 << np.arange(v))
            own[:, :v] |= (places >= place) << v
        before = before.reshape(-1, size)
    return before


@lru_cache(2**14)
def _slices(size: int, part: int) -> tuple[Any, Any]:
    """Index, in a cube, the sets that hold a part and no vertex below it, and the same sets without the part."""
    lowest = elements(part)[0]
    free = [0 if v < lowest else slice(None) for v in range(size)]
    with_part, without = (tuple(x if part >> v & 1 else free[v] for v in reversed(range(size))) for x in (1, 0))
    return with_part, without
