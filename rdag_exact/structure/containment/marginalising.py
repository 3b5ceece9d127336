"""Regress each variable of one model on those before it in an order of another, as rational functions.

Σ lies in an RDAG model exactly when these regressions have the model's zeros and equalities. The one for a vertex is a
row of a Schur complement of Ψ, and involves only the later vertices that it can reach in the graph of Ψ.
"""

from collections.abc import Iterator
from typing import NamedTuple

from rdag_exact.errors.limits import Budget
from rdag_exact.models.coloured_graph import ColouredGraph
from rdag_exact.models.numbered import Numbered
from rdag_exact.parametrisations.polynomials import Elimination, Ratio, variable_ratio
from rdag_exact.parametrisations.products import concentration_product

_SCALE = -1


class Reach(NamedTuple):
    """What the regression of a vertex involves: later vertices to sum out, and earlier ones that may matter."""

    vertex: int
    hidden: list[int]
    regressors: set[int]


class Regressions:
    """Sums out the variables of ``small`` one by one, children first in the DAG ``large`` on the same vertices."""

    def __init__(self, small: ColouredGraph, large: Numbered) -> None:
        self._small, self._large, self._directed = small.numbered, large, small.directed
        self._product = concentration_product(small.numbered, directed=small.directed)
        self._budget = Budget(job="comparing the regressions of two models")
        # A vertex that is summed out with all its descendants takes its term of Ψ = Σ (1/ω) rᵀr with it.
        self._dropped: set[int] = set()
        self._children = [len(children) if small.directed else 1 for children in small.numbered.outgoing]
        self.step: dict[int, int] = {}

    def __iter__(self) -> Iterator[int]:
        """Yield each vertex at its turn. Those that also have no children left in ``small`` go first, being free."""
        waiting = [len(children) for children in self._large.outgoing]
        ready = [vertex for vertex in reversed(range(len(waiting))) if not waiting[vertex]]
        free = [vertex for vertex in ready if not self._children[vertex]]
        while free or ready:
            vertex = (free or ready).pop()
            if vertex in self.step:
                continue
            yield vertex
            self.step[vertex] = len(self.step)
            free += [childless for childless in self._drop(vertex) if not waiting[childless]]
            for parent in self._large.incoming[vertex]:
                waiting[parent] -= 1
                if not waiting[parent]:
                    (ready if self._children[parent] else free).append(parent)

    def _drop(self, vertex: int) -> list[int]:
        """Drop what has become free of descendants, and return the vertices to come that have lost their last child."""
        childless: list[int] = []
        stack = [] if self._children[vertex] else [vertex]
        while stack:
            self._dropped.add(gone := stack.pop())
            for parent in self._small.incoming[gone]:
                self._children[parent] -= 1
                if not self._children[parent]:
                    (stack if parent in self.step else childless).append(parent)
        return childless

    def reach(self, vertex: int) -> Reach:
        """Return what the regression of the vertex whose turn it is involves."""
        left, right = self._product
        found, factors, queue, work = {vertex}, set(), [vertex], 0
        for current in queue:
            work += len(left[current])
            for k in left[current]:
                if k not in factors and k not in self._dropped:
                    factors.add(k)
                    work += len(right[k])
                    for j in right[k]:
                        if j not in found:
                            found.add(j)
                            if j in self.step:
                                queue.append(j)
        if len(factors) > 1:
            self._budget.spend(2 * work // 5)
        return Reach(vertex, queue[1:], found.difference(queue))

    def is_own(self, reach: Reach) -> bool:
        """Whether the regression is the structural equation of the vertex in ``small``."""
        return self._directed and not reach.hidden and not self._children[reach.vertex]

    def solve(self, reach: Reach) -> dict[int, Ratio]:
        """Return 1/ω at the vertex and each nonzero −λ at its regressor, in the variables of Ψ."""
        vertex, left, right = reach.vertex, *self._product
        if self.is_own(reach):
            return {j: variable_ratio((x or left[vertex][vertex])[0]) for j, x in right[vertex].items()}
        hidden = sorted(reach.hidden, key=self.step.__getitem__)
        factors = [k for i in (*hidden, vertex) for k in left[i] if k not in self._dropped]
        self._budget.spend(2 * sum(len(right[k]) for k in factors))
        rows = {i: self._product.row(i, dropped=self._dropped) for i in (*hidden, vertex)}
        rows[vertex][_SCALE] = {(): 1}
        system = Elimination(rows, self._budget)
        for pivot in hidden:
            system.clear(pivot, [i for i in system.rows[pivot] if i != pivot and i in system.rows])
            del system.rows[pivot]
        row = system.rows[vertex]
        scale, diagonal = row.pop(_SCALE), row.pop(vertex)
        return {vertex: system.ratio(diagonal, scale)} | {j: system.ratio(x, diagonal) for j, x in row.items()}
