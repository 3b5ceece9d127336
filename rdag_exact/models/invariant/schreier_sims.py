"""The order of a permutation group by the Schreier-Sims algorithm, on arrays whose rows are permutations.

sympy has the algorithm too, but is over ten times slower at degree 200, and its work cannot be bounded.
"""

from math import prod
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from rdag_exact.errors.limits import EXACT_BITS, Budget

Permutations: TypeAlias = NDArray[np.int32]

JOB = "the order of this group"


class _Level:
    """A subgroup, with a transversal: one element for each point in the orbit of its base point."""

    def __init__(self, base: int, identity: Permutations, budget: Budget) -> None:
        self.base, self.generators, self.budget = base, list[Permutations](), budget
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
        return self.divided(np.array(products))

    def divided(self, elements: Permutations) -> Permutations:
        """Divide in place each element that keeps the base in its orbit by the transversal's, so that it fixes it."""
        rows = self.row[elements[:, self.base]]
        moved = np.flatnonzero(rows > 0)
        self.budget.spend(len(moved) * len(self.row) // 100 + 10)
        elements[moved] = self.inverses.take(rows[moved, None] * len(self.row) + elements[moved])
        return elements


def generated_order(generators: list[list[int]]) -> int:
    """Return the order of the group that some permutations of 0, 1, ... generate."""
    identity, budget = np.arange(len(generators[0]), dtype=np.int32), Budget(job=JOB)
    chain: list[_Level] = []
    # Elements that the subgroup at a depth of the stabiliser chain must hold. The deepest are settled first.
    stack = [(0, np.array(generators, dtype=np.int32))]
    while stack:
        depth, elements = stack.pop()
        for level in chain[depth:]:
            level.divided(elements)
        if len(elements := elements[(elements != identity).any(axis=1)]):
            if depth == len(chain):
                chain.append(_Level(int(np.argmax(elements[0] != identity)), identity, budget))
            stack += [(depth, elements[1:]), (depth + 1, chain[depth].extend(elements[0].copy()))]
            budget.spend(10 * len(stack[-1][1]))
            EXACT_BITS.check(32 * sum(level.inverses.size for level in chain), JOB)
    return prod(len(level.elements) for level in chain)
