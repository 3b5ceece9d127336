"""Linear spaces of factors a, with Ψ = aᵀa, at a random point modulo a prime."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from functools import cached_property
from math import prod
from random import Random
from typing import Any

from rdag_exact.algebra.modular import Vector, matrix, sparse_kernel
from rdag_exact.errors.limits import DENSE_ROWS, RANK_ENTRIES, Budget
from rdag_exact.models.numbered import Numbered

PRIME = 2**61 - 1

# {child: {vertex: row of M}}. A child has itself in the top row, and each parent in the row of its edge colour.
Children = dict[int, dict[int, int]]


def children_of(graph: Numbered, vertices: Iterable[int]) -> Children:
    """Return the columns of M for these vertices. Its top row has the number after the edge colours."""
    return {i: {i: graph.edge_colour_count} | graph.incoming[i] for i in vertices}


class FactorSpace:
    """The matrices that have the variable ``rows[i][j]`` at (i, j), and zeros elsewhere."""

    def __init__(self, rows: list[dict[int, Any]]) -> None:
        self.rows = rows

    @cached_property
    def components(self) -> list[list[int]]:
        """The strong components. The determinant is the product of theirs."""
        import networkx as nx

        graph = nx.DiGraph({i: list(row) for i, row in enumerate(self.rows)})
        return list(map(sorted, nx.strongly_connected_components(graph)))

    @cached_property
    def on_cycles(self) -> list[dict[int, Any]]:
        """The rows without the entries that the determinant does not depend on."""
        home = {i: k for k, own in enumerate(self.components) for i in own}
        return [{j: v for j, v in row.items() if home[i] == home[j]} for i, row in enumerate(self.rows)]

    def determinant(self, values: Mapping[Hashable, int]) -> int:
        """Return the determinant modulo the prime."""
        return int(prod(self._block(own, values).det() for own in self.components)) % PRIME

    def order_of_vanishing(self, a: Mapping[Hashable, int], b: Mapping[Hashable, int]) -> int:
        """Return the order of det(a + tb) at t = 0, for an invertible b: how often 0 is an eigenvalue of b⁻¹a."""
        singular = (own for own in self.components if not self._block(own, a).det())
        polynomials = (self._block(own, b).solve(self._block(own, a)).charpoly() for own in singular)
        return sum(next(k for k, x in enumerate(own.coeffs()) if x) for own in polynomials)

    def _block(self, own: list[int], values: Mapping[Hashable, int]) -> Any:
        DENSE_ROWS.check(len(own), "the vertices on cycles")
        place = {i: k for k, i in enumerate(own)}
        return matrix(
            [{place[j]: values[v] % PRIME for j, v in self.on_cycles[i].items()} for i in own], len(own), PRIME
        )


class Factors:
    """The factors of a diagram without its covariances. Each has a value for each edge colour, then the diagonal."""

    def __init__(self, graph: Numbered) -> None:
        self._space = FactorSpace([{i: ("diagonal", i)} | parents for i, parents in enumerate(graph.incoming)])

    def changes_determinant(self, a: Sequence[int], k: Sequence[int], children: Children) -> bool:
        """Whether adding k in the rows of these vertices does. Their edge colours must lead to no others."""
        moved = self._values([*(x + y for x, y in zip(a[:-1], k[:-1], strict=True)), a[-1]])
        moved |= {("diagonal", i): a[-1] + k[-1] for i in children}
        return self._space.determinant(moved) != self._space.determinant(self._values(a))

    def order_of_vanishing(self, a: Sequence[int], b: Sequence[int]) -> int:
        """Return the order of det(a + tb) at t = 0 modulo the prime. Over Q it is no higher."""
        return self._space.order_of_vanishing(self._values(a), self._values(b))

    def _values(self, factor: Sequence[int]) -> dict[Hashable, int]:
        diagonal: dict[Hashable, int] = {("diagonal", i): factor[-1] for i in range(len(self._space.rows))}
        return diagonal | dict(enumerate(factor[:-1]))


class RandomKernel:
    """Random samples Y, the rank of M there, and a random ``vector`` k with kY = 0."""

    def __init__(self, children: Children, n: int, rng: Random) -> None:
        rows = sorted({row for column in children.values() for row in column.values()})
        RANK_ENTRIES.check(len(rows) * len(children) * n, "the residuals of one colour")
        self.samples = {j: [rng.randrange(PRIME) for _ in range(n)] for j in sorted(set().union(*children.values()))}
        place, equations = {row: k for k, row in enumerate(rows)}, list[Vector]()
        for column in children.values():
            for s in range(n):
                equations.append(equation := dict.fromkeys(map(place.__getitem__, column.values()), 0))
                for j, row in column.items():
                    equation[place[row]] += self.samples[j][s]
        basis = [(rng.randrange(PRIME), vector) for vector in sparse_kernel(equations, len(rows), PRIME, Budget())]
        self.rank = len(rows) - len(basis)
        self.vector = {row: sum(x * vector.get(k, 0) for x, vector in basis) % PRIME for row, k in place.items()}
