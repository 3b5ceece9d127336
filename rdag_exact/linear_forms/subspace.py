"""Upper bounds from a subspace, found by the second Wong sequence.

Let U be a space of row combinations and W a space of column combinations, such that uᵀ M w = 0 identically for
all u in U and w in W. Then with n samples the rank is at most codim U + n·codim W.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, TypeAlias

from flint import fmpz

from rdag_exact.algebra.lifting import lift
from rdag_exact.algebra.modular import Vector, dense_kernel, matrix, pay_for_matrix, sparse_kernel
from rdag_exact.errors.limits import Budget

from .pattern import Evidence, Pattern
from .points import Point

# For each row, its (variable, column) pairs; or for each column, its (variable, row) pairs.
_Links: TypeAlias = list[list[tuple[int, int]]]


class Subspace(NamedTuple):
    """Bases of U and W, on the places of rows and of columns. The vectors of a basis end at different places."""

    left: list[Vector]
    right: list[Vector]

    def bound(self, pattern: Pattern, samples: int) -> int:
        """Return the upper bound on the rank."""
        return len(pattern.rows) - len(self.left) + samples * (len(pattern.columns) - len(self.right))

    def evidence(self, pattern: Pattern) -> Evidence:
        """Return the bases as a certificate holds them."""
        sides = ("left", self.left, pattern.rows), ("right", self.right, list(pattern.columns))
        return {
            side: [[[numbers[k], str(fmpz(x))] for k, x in sorted(vector.items())] for vector in basis]
            for side, basis, numbers in sides
        }


class WongSearch:
    """The search for a subspace whose bound equals the rank at a point."""

    def __init__(self, pattern: Pattern, budget: Budget) -> None:
        self.pattern, self.budget = pattern, budget
        self.from_rows: _Links = [[] for _ in pattern.rows]
        self.from_columns: _Links = [[] for _ in pattern.columns]
        for row, column, variable in pattern.terms():
            self.from_rows[row].append((variable, column))
            self.from_columns[column].append((variable, row))

    def tight_subspace(self, point: Point) -> Subspace | None:
        """Return the subspace over the point's prime field, or ``None`` if none meets the rank there."""
        prime, degree, span = point.prime, point.degree, point.samples * point.degree
        transposed = matrix(point.rows(), point.width, prime).transpose()
        kernel = dense_kernel(transposed, self.budget)
        rank, right = point.height - len(kernel), None
        while True:
            smaller = self._annihilator(_slices(kernel, degree), self.from_rows, len(self.from_columns), prime)
            if right is not None and len(smaller) == len(right):
                break
            right = smaller
            pay_for_matrix(point.height, point.width, prime, self.budget)
            combinations = [{i * span + s: x for i, x in vector.items()} for vector in right for s in range(span)]
            pay_for_matrix(len(combinations), point.width, prime, self.budget)
            kernel = dense_kernel(matrix(combinations, point.width, prime) * transposed, self.budget)
        found = Subspace(self._annihilator(right, self.from_columns, len(self.from_rows), prime), right)
        return found if found.bound(self.pattern, point.samples) * degree == rank else None

    def over_rationals(self, first: Subspace, point_modulo: Callable[[int], Point], primes: Iterator[int]) -> Subspace:
        """Lift a tight subspace, found modulo the first of the primes, and confirm it over the integers.

        Modulo a prime, uᵀ M w can vanish by accident, so the subspace proves nothing over Q until it is confirmed.
        """
        height, known = len(self.from_rows), [first]

        def joined(prime: int) -> list[Vector]:
            left, right = (known.pop() if known else self.tight_subspace(point_modulo(prime))) or ([], [])
            return left + [{height + k: x for k, x in vector.items()} for vector in right]

        def parted(vectors: list[Vector]) -> Subspace:
            right = [{k - height: x for k, x in vector.items()} for vector in vectors if max(vector) >= height]
            return Subspace([vector for vector in vectors if max(vector) < height], right)

        def holds(vectors: list[Vector]) -> bool:
            found = parted(vectors)
            return list(map(len, found)) == list(map(len, first)) and self._vanishes(found)

        return parted(lift(joined, holds, primes, self.budget))

    def _vanishes(self, subspace: Subspace) -> bool:
        left_at = defaultdict(list)
        for number, vector in enumerate(subspace.left):
            for row, x in vector.items():
                left_at[row].append((number, x))
        for equation in self._equations(subspace.right, self.from_columns):
            self.budget.spend(sum(len(left_at[row]) for row in equation))
            products: Vector = defaultdict(int)
            for row, y in equation.items():
                for number, x in left_at[row]:
                    products[number] += x * y
            if any(products.values()):
                return False
        return True

    def _annihilator(self, vectors: Iterable[Vector], links: _Links, size: int, prime: int) -> list[Vector]:
        return sparse_kernel(self._equations(vectors, links), size, prime, self.budget)

    def _equations(self, vectors: Iterable[Vector], links: _Links) -> Iterator[Vector]:
        """Yield, for each vector on one side and each variable, the condition that they put on the other side."""
        for vector in vectors:
            self.budget.spend(3 * sum(len(links[k]) for k in vector))
            equations: dict[int, Vector] = defaultdict(lambda: defaultdict(int))
            for k, entry in vector.items():
                for variable, other in links[k]:
                    equations[variable][other] += entry
            yield from equations.values()


def _slices(vectors: list[Vector], degree: int) -> Iterator[Vector]:
    """Yield the coordinates over the prime field of vectors whose entries are rows of length ``degree``."""
    for vector in vectors:
        for offset in range(degree):
            yield {k // degree: entry for k, entry in vector.items() if k % degree == offset}
