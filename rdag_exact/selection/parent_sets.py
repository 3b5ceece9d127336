"""A table with an entry for each vertex and each set of its candidate parents."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rdag_exact.algebra.semidefinite import least_squares
from rdag_exact.errors.limits import PARENT_SETS

from .problem import Problem
from .rounding import Floats, Integers, eliminated, lowered, trusted
from .scatter import Family, elements
from .work import EXACT_STEPS, FLOATS_PER_STEP, Work

# Vertices are eliminated together while their tables are this small.
_TOGETHER = 2**16


class ParentSets:
    """The entries of a vertex begin at ``starts[vertex]``; bit k of the offset from there is its candidate k.

    Over all DAGs every other vertex is a candidate, so that the tables have one shape.
    """

    def __init__(self, problem: Problem) -> None:
        self.problem, everyone = problem, (1 << problem.size) - 1
        masks = problem.allowed if problem.ordered else [everyone ^ 1 << v for v in range(problem.size)]
        self.candidates = list(map(elements, masks))
        PARENT_SETS.check(sum(1 << len(own) for own in self.candidates), "select_model")
        self.starts = np.cumsum([0, *(1 << len(own) for own in self.candidates)])
        self._bits = np.array([[1 << v for v in own] + [0] * (problem.size - len(own)) for own in self.candidates])

    def decoded(self, entries: Integers) -> tuple[Integers, Integers]:
        """Return the vertex and the set of parents of each entry."""
        child = np.searchsorted(self.starts, entries, "right") - 1
        offsets, parents = entries - self.starts[child], np.zeros(len(entries), int)
        for k, bits in enumerate(self._bits.T):
            parents |= (offsets >> k & 1) * bits[child]
        return child, parents

    def as_items(self, entries: Integers) -> Integers:
        """Return a row for each entry, with its set of parents at its vertex and -1 at all others."""
        child, parents = self.decoded(entries)
        return np.where(np.arange(self.problem.size) == child[:, None], parents[:, None], -1)

    @cached_property
    def sizes(self) -> Integers:
        """The number of parents in each entry."""
        sizes = np.bitwise_count(np.arange(np.diff(self.starts).max()))
        return np.concatenate([sizes[: 1 << len(own)] for own in self.candidates])

    def least_without_one(self, table: NDArray[Any], entries: Integers) -> Floats:
        """Return for each entry the least value of a table at the entries that lack one of its parents."""
        offsets = entries - self.starts[np.searchsorted(self.starts, entries, "right") - 1]
        least = np.full(len(entries), np.inf)
        for k in range(int(offsets.max(initial=0)).bit_length()):
            has = np.flatnonzero(offsets >> k & 1)
            least[has] = np.minimum(least[has], table[entries[has] - (1 << k)])
        return least

    def residuals(self, work: Work) -> Floats:
        """Return lower bounds on the uncoloured residuals: 0 only if exactly so, and infinite against the rules."""
        problem, table = self.problem, np.empty(self.starts[-1])
        work.spend(100 * problem.size + 20 * len(table) // FLOATS_PER_STEP)
        own = np.split(table, self.starts[1:-1])
        for count in set(map(len, self.candidates)):
            alike = [v for v in range(problem.size) if len(self.candidates[v]) == count]
            for start in range(0, len(alike), step := max(_TOGETHER >> count, 1)):
                children = alike[start : start + step]
                for child, column in zip(children, self._eliminate_subsets(children).T, strict=True):
                    own[child][:] = column
        table[self.sizes > problem.max_parents] = np.inf
        for child, column in enumerate(own):
            for k, parent in enumerate(self.candidates[child]):
                if not problem.allowed[child] >> parent & 1:
                    column.reshape(-1, 2, 1 << k)[:, 1] = np.inf
        if not table.all():
            self._settle_zeros(table, work)
        for child, column in enumerate(own):
            for parent in elements(problem.required[child]):
                column.reshape(-1, 2, 1 << self.candidates[child].index(parent))[:, 0] = np.inf
        return table

    def _eliminate_subsets(self, children: list[int]) -> Floats:
        """Skip or eliminate each candidate in turn, which doubles the number of matrices."""
        rows = np.array([[*self.candidates[child], child] for child in children]).T
        matrices = lowered(self.problem.scatter.floats[rows[:, None], rows])
        while len(matrices) > 1:
            matrices = np.concatenate([matrices[1:, 1:], eliminated(matrices)], 2)
        return trusted(matrices[0, 0]).reshape(-1, len(children))

    def _settle_zeros(self, table: Floats, work: Work) -> None:
        """Decide the entries that floats could not bound, the smallest sets first. Most follow from a subset."""
        scatter, independent = self.problem.scatter, np.ones(len(table), bool)
        for size in np.unique(self.sizes[table == 0]):
            entries = np.flatnonzero((table == 0) & (self.sizes == size))
            work.spend(100 + 20 * len(entries) * self.problem.size // FLOATS_PER_STEP)
            # Dependent parents span no more than one of their subsets does, and supersets of an exact fit are exact.
            table[entries] = self.least_without_one(table, entries)
            independent[entries] = self.least_without_one(independent, entries) > 0
            entries = entries[(table[entries] > 0) & independent[entries]]
            work.spend(len(entries) * (EXACT_STEPS + 20 * int(size)))
            for entry, child, parents in zip(entries, *(x.tolist() for x in self.decoded(entries)), strict=True):
                solved = least_squares(scatter.gram(Family.uncoloured(child, parents)))
                table[entry], independent[entry] = scatter.rounded(solved.minimum), not solved.directions
