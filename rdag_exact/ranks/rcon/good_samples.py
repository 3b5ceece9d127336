"""One sample with which the MLE exists. All samples near it share that, so it has a positive probability.

The proof is a matrix CCᵀ + D with the same sum over each colour as XXᵀ, where D is constant on each colour and strictly
diagonally dominant. That matrix is positive definite, and the proof stays as sparse as the graph.
"""

from collections.abc import Callable
from itertools import count
from math import isqrt

import numpy as np

from rdag_exact.algebra.integer_matrices import Floats
from rdag_exact.errors.limits import Budget
from rdag_exact.linear_forms.pattern import Evidence

from .subgraphs import Subgraph

_ITERATIONS = 60
_LARGEST_DENSE_WORK = 30_000_000


def good_sample(graph: Subgraph, n: int, tries: int, budget: Budget) -> Evidence | None:
    """Look for such a sample on a subgraph whose vertices and colours are numbered from 0."""
    classes = _proper_colouring(graph)
    if max(classes) < n:
        return {"sample": [[int(k == s) for s in range(n)] for k in classes], "factor": [[] for _ in classes]}
    system, rng = _ColourSums(graph, n, budget), np.random.default_rng(n)
    for attempt in range(tries):
        start = rng.normal(size=(len(classes), len(system.signs)))
        if attempt:
            start *= np.where(system.signs > 0, 5, 1.5)
        else:  # keep the unit vectors that there are, so that only a few vertices have far to move
            placed = np.flatnonzero(np.array(classes) < n)
            start[placed] /= 10 + len(classes) / 10
            start[placed, np.array(classes)[placed]] += 1
        factors = system.solve(start)
        for bits in () if factors is None else range(0, 24, 3):
            if system.is_dominant(integers := np.rint(factors * 2**bits).astype(int).astype(object)):
                return {"sample": integers[:, :n].tolist(), "factor": integers[:, n:].tolist()}
    return None


def _proper_colouring(graph: Subgraph) -> list[int]:
    """With a unit vector for each class, XXᵀ agrees with the identity on the graph."""
    classes: dict[int, int] = {}
    for start in sorted(graph.rows, key=lambda vertex: -len(graph.rows[vertex])):
        for vertex in () if start in classes else graph.growing(start):
            taken = set(map(classes.get, graph.rows[vertex]))
            classes[vertex] = next(k for k in count() if k not in taken)
    return [classes[vertex] for vertex in range(len(classes))]


class _ColourSums:
    """The equations that XXᵀ − CCᵀ has the colour sums of the identity, in Y = [X, C]."""

    def __init__(self, graph: Subgraph, n: int, budget: Budget) -> None:
        entries = [(i, j, colour) for i, row in sorted(graph.rows.items()) for j, colour in row.items()]
        self.i, self.j, self.colour = np.array(entries).T
        self.sizes, self.budget = np.bincount(self.colour), budget
        self.degrees = np.bincount(self.i)
        self.row_starts = np.searchsorted(self.i, np.arange(len(graph.rows)))
        # A feasible semidefinite system with d equations has a solution of rank below √(2d).
        rank = min(isqrt(2 * len(self.sizes)), len(graph.rows), 2 * len(entries) // len(graph.rows))
        self.signs = np.array([1] * n + [-1] * rank)
        self.target = np.bincount(self.colour, self.i == self.j)

    def _far_ends(self, factors: Floats) -> Floats:
        """Return ±Y at the second vertex of each entry. Entries run along rows, which numpy adds up far quicker."""
        far: Floats = (factors * self.signs).T.take(self.j, axis=1)
        return far

    def _sums(self, factors: Floats, far: Floats) -> Floats:
        self.budget.spend(60 + far.size // 25)
        return np.bincount(self.colour, np.einsum("ke,ke->e", factors.T.repeat(self.degrees, axis=1), far))

    def _gradient(self, weights: Floats, far: Floats) -> Floats:
        return np.add.reduceat(weights[self.colour] * far, self.row_starts, axis=1).T

    def solve(self, factors: Floats) -> Floats | None:
        """Run Levenberg–Marquardt from a starting point, until D is close enough to the identity."""
        far = self._far_ends(factors)
        residual, damping, history = self._sums(factors, far) - self.target, 1.0, []
        for _ in range(_ITERATIONS):
            if np.bincount(self.i, np.abs(residual / self.sizes)[self.colour]).max() < 0.7:
                return factors
            history.append(size := np.linalg.norm(residual))
            if len(history) > 12 and size > 0.98 * history[-12]:
                break
            moved = factors - self._gradient(self._solve_normal(far, residual, damping), far) / 2
            after = self._sums(moved, moved_far := self._far_ends(moved)) - self.target
            if np.linalg.norm(after) < size:
                factors, far, residual, damping = moved, moved_far, after, max(damping / 4, 1e-9)
            else:
                damping *= 5
        return None

    def _solve_normal(self, far: Floats, residual: Floats, damping: float) -> Floats:
        """Solve (JJᵀ + damping)·x = residual, where 2J is the Jacobian."""
        colours, size = len(self.sizes), len(self.degrees)
        if (work := colours**2 * size * len(far)) > _LARGEST_DENSE_WORK:
            return _conjugate_gradients(lambda x: self._sums(self._gradient(x, far), far) + damping * x, residual)
        self.budget.spend(300 + work // 2000)
        jacobian = np.zeros((colours, size, len(far)))
        np.add.at(jacobian, (self.colour, self.i), far.T)
        flat = jacobian.reshape(colours, -1)
        return np.linalg.solve(flat @ flat.T + damping * np.eye(colours), residual)

    def is_dominant(self, integers: Floats) -> bool:
        """Check D in exact integers. Its entries are rounded the unfavourable way."""
        sums = np.zeros(len(self.sizes), dtype=object)
        np.add.at(sums, self.colour, ((integers * self.signs)[self.i] * integers[self.j]).sum(axis=1))
        own, sizes = sums[self.colour], self.sizes[self.colour].astype(object)
        return bool((np.add.reduceat(np.where(self.i == self.j, own, -abs(own)) // sizes, self.row_starts) > 0).all())


def _conjugate_gradients(times: Callable[[Floats], Floats], right: Floats) -> Floats:
    solution, residual, direction = 0 * right, right, right
    for _ in range(25):
        image, before = times(direction), residual @ residual
        step = before / (direction @ image)
        solution, residual = solution + step * direction, residual - step * image
        if residual @ residual < 1e-3 * (right @ right):
            break
        direction = residual + residual @ residual / before * direction
    return solution
