"""The order of a permutation group by the Schreier-Sims algorithm, on arrays whose rows are permutations.

sympy has the algorithm too, but is over ten times slower at degree 200, and its work cannot be bounded.
"""

from collections.abc import Iterator
from math import prod
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from rdag_exact.errors.limits import EXACT_BITS, Budget

Permutations: TypeAlias = NDArray[np.int32]

JOB = "the order of this group"


class _Level:
    """A subgroup, with a transversal: one element for each point in the orbit of its base point."""

    def __init__(self, base: int, identity: Permutations) -> None:
        self.base, self.generators = base, list[Permutations]()
        self.elements = [identity]
        self.row = np.where(identity == base, 0, -1)
        self.inverses = identity[None]

    def extend(self, generator: Permutations) -> Permutations:
        """Add a generator. Return new elements that, with the earlier ones, generate the stabiliser of the base."""
        self.generators.append(generator)
        old, products = len(self.elements), list[Permutations]()
        for k, element in enumerate(self.elements):
            EXACT_BITS.check(32 * (len(products) + len(self.elements)) * len(element), JOB)
            for product in (g[element] for g in (self.generators if k >= old else [generator])):
                if self.row[product[self.base]] < 0:
                    self.row[product[self.base]] = len(self.elements)
                    self.elements.append(product)
                else:
                    products.append(product)
        if len(self.elements) > old:
            self.inverses = np.vstack([self.inverses, np.argsort(self.elements[old:])], dtype=np.int32)
        return np.array(products)


class _Chain:
    """A stabiliser chain: each subgroup fixes the base point of the one before."""

    def __init__(self, degree: int) -> None:
        self.levels: list[_Level] = []
        self.identity = np.arange(degree, dtype=np.int32)
        self.budget = Budget(job=JOB)

    def include(self, depth: int, elements: Permutations) -> Iterator[tuple[int, Permutations]]:
        """Grow the subgroup at this depth to hold the elements. The caller must first include what is yielded."""
        while len(elements := self._outside(depth, elements)):
            if depth == len(self.levels):
                self.levels.append(_Level(int(np.argmax(elements[0] != self.identity)), self.identity))
            level = self.levels[depth]
            products = level.extend(elements[0].copy())
            EXACT_BITS.check(32 * sum(level.inverses.size for level in self.levels), JOB)
            self.budget.spend(10 * len(products))
            yield depth + 1, _divided(products, level.inverses, level.row[products[:, level.base]])
            elements = elements[1:]

    def _outside(self, depth: int, elements: Permutations) -> Permutations:
        """Sift the elements through the chain from this depth, and return the residues other than the identity."""
        for level in self.levels[depth:]:
            rows = level.row[elements[:, level.base]]
            if len(moved := np.flatnonzero(rows > 0)):
                elements[moved] = _divided(elements[moved], level.inverses, rows[moved])
            self.budget.spend(len(moved) * len(self.identity) // 100 + 10)
        outside: Permutations = elements[(elements != self.identity).any(axis=1)]
        return outside


def _divided(elements: Permutations, inverses: Permutations, rows: NDArray[np.intp]) -> Permutations:
    quotients: Permutations = inverses.take(rows[:, None] * inverses.shape[1] + elements)
    return quotients


def generated_order(generators: list[list[int]]) -> int:
    """Return the order of the group that some permutations of 0, 1, ... generate."""
    chain = _Chain(len(generators[0]))
    # A stack in place of recursion, as the chain may be thousands deep.
    stack = [chain.include(0, np.array(generators, dtype=np.int32))]
    while stack:
        if deeper := next(stack[-1], None):
            stack.append(chain.include(*deeper))
        else:
            stack.pop()
    return prod(len(level.elements) for level in chain.levels)
