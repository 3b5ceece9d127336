"""Identities that bound the stresses of every sample near X from below, and their rank from above.

A *motion* is a matrix that is orthogonal to KX for all K in L, so the rank of K ↦ KX is at most pn minus the number of
independent motions. Rotations XΩ always are. More come from two sources, each with vectors that every stress kills:

- a matrix M for which all KM are symmetric, or all skew, gives the vectors MX and the motions MXΩ;
- a *side*, a set of vertices with fewer than n neighbours, can turn on its own about those neighbours.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations, combinations_with_replacement
from math import comb
from typing import Any, NamedTuple

from flint import fmpz_mat, nmod_mat

from rdag_exact.algebra.components import connected_components
from rdag_exact.algebra.integer_matrices import PRIME, integer_kernel, left_kernel
from rdag_exact.algebra.modular import Vector, pay_for_matrix
from rdag_exact.errors.limits import Budget
from rdag_exact.linear_forms.pattern import Evidence

from .stresses import Space, sparse

_MOST_CUTS_TRIED = 5_000


class Motions(NamedTuple):
    """The sources of motions. A matrix M is a sparse vector, with its entry (i, j) at ip + j."""

    sides: list[list[int]]
    symmetric: list[Vector]
    skew: list[Vector]

    def counts(self, space: Space, sample: fmpz_mat, budget: Budget) -> tuple[int, int]:
        """Return the least dimension of the stresses, and their largest rank, that hold near a sample."""
        size, n = sample.nrows(), sample.ncols()
        identity = fmpz_mat([[int(s == t) for t in range(n)] for s in range(n)])
        sources = [(sample, identity, -1)]
        for sign, matrices in (-1, self.symmetric), (1, self.skew):
            for entries in matrices:
                budget.spend(size**2)
                matrix = fmpz_mat(size, size, [entries.get(k, 0) for k in range(size**2)])
                sources.append((matrix * sample, identity, sign))
        rows, neighbours = sample.tolist(), _neighbours(space)
        for side in map(set, self.sides):
            hinge = sorted(set().union(*(neighbours[i] for i in side)) - side)
            axes = left_kernel(fmpz_mat(len(hinge), n, [x for i in hinge for x in rows[i]]).transpose(), budget)
            if axes.nrows() != n - len(hinge):  # dependent rows on a hinge void the evidence
                return 0, size
            moved = fmpz_mat([row if i in side else [0] * n for i, row in enumerate(rows)])
            sources.append((moved * axes.transpose(), axes, -1))
        killed, motions = [], []
        for vectors, axes, sign in sources:
            budget.spend(size * n**3)
            killed += (columns := vectors.transpose().tolist())
            pairs = (combinations if sign < 0 else combinations_with_replacement)(
                zip(columns, axes.tolist(), strict=True), 2
            )
            motions += [
                (fmpz_mat([u, v]).transpose() * fmpz_mat([b, [sign * x for x in a]])).entries()
                for (u, a), (v, b) in pairs
            ]
        pay_for_matrix(len(motions), size * n, PRIME, budget)
        return len(space.basis) - size * n + _rank(motions), size - _rank(killed)

    def evidence(self) -> Evidence:
        """Return the sources as a certificate holds them."""
        return {
            "sides": self.sides,
            "symmetric": list(map(sparse, self.symmetric)),
            "skew": list(map(sparse, self.skew)),
        }


def growing_motions(space: Space, n: int, budget: Budget) -> Iterator[Motions]:
    """Yield more and more sources of motions, the cheapest first."""
    yield Motions([], [], [])
    if sides := _sides(space, n, budget):
        yield Motions(sides, [], [])
    yield Motions(sides, _multipliers(space, -1, budget), _multipliers(space, 1, budget))


def _rank(rows: list[list[Any]]) -> int:
    return int(nmod_mat(fmpz_mat(rows), PRIME).rank()) if rows else 0


def _neighbours(space: Space) -> list[set[int]]:
    neighbours = [{i} for i in range(len(space.vertices))]
    for _, i, j, _ in space.terms:
        neighbours[i].add(j)
    return neighbours


def _sides(space: Space, n: int, budget: Budget) -> list[list[int]]:
    neighbours, sides = _neighbours(space), set[tuple[int, ...]]()
    if comb(len(neighbours), n - 1) > _MOST_CUTS_TRIED:
        return []
    for cut in map(set, combinations(range(len(neighbours)), n - 1)):
        budget.spend(2 * len(space.terms))
        parts = connected_components({i: near - cut for i, near in enumerate(neighbours) if i not in cut})
        sides.update(tuple(sorted(part)) for part in list(parts)[1:])
    return list(map(list, sorted(sides)))


def _multipliers(space: Space, sign: int, budget: Budget) -> list[Vector]:
    """Return a basis of the M with KM + sign·(KM)ᵀ = 0 for all K in the space."""
    size = len(space.vertices)
    budget.spend(10 * size * len(space.terms))
    equations: dict[tuple[int, int, int], Vector] = defaultdict(lambda: defaultdict(int))
    for k, i, j, x in space.terms:
        for column in range(size):  # K[i, j]·M[j, column] is a term of KM at (i, column)
            weight = (i <= column) + sign * (i >= column)
            equations[k, min(i, column), max(i, column)][j * size + column] += weight * x
    return integer_kernel(equations.values(), size**2, budget)
