"""The score equations at random data, as polynomial systems modulo a prime with a solution for each critical point."""

import random
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import combinations_with_replacement
from typing import Any, NamedTuple

from flint import nmod_mat

from rdag_exact.algebra.solution_count import Terms
from rdag_exact.data.moments import Moments
from rdag_exact.errors.limits import Budget

from .linked.residual_forms import ReducedGroup

_RANDOM_BITS = 40


class System(NamedTuple):
    """Equations in ``size`` unknowns."""

    equations: list[Terms]
    size: int


def linked_system(group: ReducedGroup, budget: Budget) -> System:
    """Return w·Q(x) = α for each form and Σ w·∇Q(x) = 0, in the unknowns x and then w."""
    count = len(group.shared)
    gradient: list[dict[tuple[int, ...], int]] = [Counter() for _ in range(count)]
    equations: list[Terms] = []
    for w, form in enumerate(group.forms, count):
        budget.spend(10 * len(form.rows) ** 2)
        z = [*((j,) for j in form.support), ()]
        value: Counter[tuple[int, ...]] = Counter({(): -form.size})
        for left, row in zip(z, form.rows, strict=True):
            for right, entry in zip(z, map(int, row), strict=True):
                value[*sorted(left + right), w] += entry
                for j in left:
                    gradient[j][*right, w] += entry
        equations.append(value)
    return System(equations + gradient, count + len(group.forms))


def undirected_system(rows: Mapping[int, Mapping[int, int]], prime: int, rng: random.Random, budget: Budget) -> System:
    """Return KΣ = I, where K has these colours in its rows, and Σ has a random sum over the entries of each colour.

    Σ is sought in the linear span of the inverses of the K, which is small for a model with many symmetries.
    """
    place, size = {vertex: k for k, vertex in enumerate(rows)}, len(rows)
    colours = {c: k for k, c in enumerate(sorted({c for row in rows.values() for c in row.values()}))}
    pattern = [{place[j]: colours[c] for j, c in row.items()} for row in rows.values()]
    budget.spend(size**2 * max(map(len, pattern)))
    pairs = list(combinations_with_replacement(range(size), 2))
    # Each inverse, after its sums over the colours. In echelon form, the first rows give those sums any values.
    span: list[list[int]] = []
    rank = 0
    while rank == len(span):
        budget.spend((count := len(span) + 4) * len(pairs) * 10)
        span += filter(None, (_random_inverse(pattern, len(colours), pairs, prime, rng) for _ in range(count)))
        reduced, rank = nmod_mat(span, prime).rref()
    basis = [list(map(int, row[len(colours) :])) for row in reduced.tolist()[:rank]]
    sums, free = [rng.randrange(prime) for _ in colours], basis[len(colours) :]
    sigma: dict[tuple[int, int], dict[tuple[int, ...], int]] = {}
    for k, (i, j) in enumerate(pairs):
        constant = sum(weight * row[k] for weight, row in zip(sums, basis, strict=False))
        sigma[i, j] = sigma[j, i] = {(): constant} | {(u,): row[k] for u, row in enumerate(free) if row[k]}
    equations = set()
    for i, row in enumerate(pattern):
        for j in range(size):
            terms: Counter[tuple[int, ...]] = Counter({(): -int(i == j)})
            for k, colour in row.items():
                budget.spend(len(sigma[k, j]))
                terms.update({(*monomial, len(free) + colour): x for monomial, x in sigma[k, j].items()})
            equations.add(tuple(sorted((monomial, x % prime) for monomial, x in terms.items() if x % prime)))
    return System(list(map(dict, sorted(equations))), len(free) + len(colours))


def _random_inverse(
    pattern: list[dict[int, int]], count: int, pairs: list[tuple[int, int]], prime: int, rng: random.Random
) -> list[int] | None:
    values, size = [rng.randrange(prime) for _ in range(count)], len(pattern)
    matrix = nmod_mat([[values[row[j]] if j in row else 0 for j in range(size)] for row in pattern], prime)
    if not matrix.det():
        return None
    inverse, sums = [list(map(int, row)) for row in matrix.inv().tolist()], [0] * count
    for row, entries in zip(pattern, inverse, strict=True):
        for j, colour in row.items():
            sums[colour] += entries[j]
    return sums + [inverse[i][j] for i, j in pairs]


class RandomMoments(Moments):
    """A random diagonally dominant matrix of some size, whose entries are drawn when first used."""

    n = scale = 1

    def __init__(self, size: int, rng: random.Random) -> None:
        self._size, self._rng = size, rng
        self._entries: dict[tuple[int, int], int] = {}

    def products(self, left: Sequence[int], right: Sequence[int]) -> list[Any]:
        pairs = [(min(pair), max(pair)) for pair in zip(left, right, strict=True)]
        for i, j in pairs:
            if (i, j) not in self._entries:
                self._entries[i, j] = self._rng.getrandbits(_RANDOM_BITS) + ((i == j) * self._size << _RANDOM_BITS)
        return [self._entries[pair] for pair in pairs]
