"""A table with an entry for each vertex and each set of its candidate parents."""

from functools import cached_property

import numpy as np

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
        chosen = (entries - self.starts[child])[:, None] >> np.arange(self.problem.size) & 1
        return child, (chosen * self._bits[child]).sum(1)

    @cached_property
    def sizes(self) -> Integers:
        """The number of parents in each entry."""
        sizes = np.bitwise_count(np.arange(np.diff(self.starts).max()))
        return np.concatenate([sizes[: 1 << len(own)] for own in self.candidates])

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
            if not column.all():
                self._settle_zeros(child, column, work)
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

    def _settle_zeros(self, child: int, column: Floats, work: Work) -> None:
        """Decide the sets that floats could not bound, the smallest first. Most follow from a subset."""
        scatter, candidates = self.problem.scatter, self.candidates[child]
        doubtful, dependent = np.flatnonzero(column == 0), np.zeros(len(column), bool)
        sizes = np.bitwise_count(doubtful)
        for size in np.unique(sizes):
            sets = doubtful[sizes == size]
            work.spend(100 + 10 * len(sets) * len(candidates) // FLOATS_PER_STEP)
            least = np.full(len(sets), np.inf)
            for k in range(len(candidates)):
                has = np.flatnonzero(sets >> k & 1)
                least[has] = np.minimum(least[has], column[sets[has] ^ 1 << k])
                dependent[sets[has]] |= dependent[sets[has] ^ 1 << k]
            # Dependent parents span no more than one of their subsets does.
            column[sets] = least
            for chosen in sets[(least > 0) & ~dependent[sets]].tolist():
                work.spend(EXACT_STEPS)
                parents = sum(1 << candidates[k] for k in elements(chosen))
                solved = least_squares(scatter.gram(Family.uncoloured(child, parents)))
                column[chosen], dependent[chosen] = scatter.rounded(solved.minimum), bool(solved.directions)
