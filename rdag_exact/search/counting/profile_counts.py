"""How many colourings of the edges into one vertex colour have each sequence of generic ranks.

The proofs are in docs/mathematics/searches.md.
"""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import accumulate, chain, combinations, product
from typing import NamedTuple, TypeAlias

import numpy as np

from rdag_exact.search.enumeration.colourings import Bytes, Colourings, fixed_partitions
from rdag_exact.search.tables.colour_thresholds import NO_EDGES, Profile, normal_form, rank_profiles
from rdag_exact.search.tables.pattern_ranks import Support

Colouring: TypeAlias = tuple[int, ...]
# For each profile, the number of colourings that have it, and one of them.
Counts: TypeAlias = dict[Profile, tuple[int, Colouring]]

_ROWS_AT_ONCE = 100_000
# A reduction visits each set of edges, at the cost of many colourings. With few colours, listing those is quicker.
_ALWAYS_REDUCED, _SUBSET_COST = 10, 200


class Reduction(NamedTuple):
    """What is left of a support without the colour of an edge that is its child's only one.

    ``ways`` choices of that colour class leave it. For one of them, ``kept`` has the old place of each edge left.
    """

    support: Support
    ways: int
    kept: tuple[int, ...]


class ProfileCounts:
    """The counts for every support, each computed once.

    They are complete only for the colourings with at most ``most_colours`` colours, and with at most ``most_merges``
    fewer colours than edges.
    """

    def __init__(self, most_colours: int, most_merges: int) -> None:
        self._most_colours, self._most_merges = most_colours, most_merges
        self._known: dict[tuple[Support, tuple[int, ...]], Counts] = {((), ()): {NO_EDGES: (1, ())}}

    def of(self, support: Support, symmetry: tuple[int, ...] = ()) -> Counts:
        """Count the colourings of a support, or those that a permutation of its edges fixes."""
        if (support, symmetry) not in self._known:
            if symmetry:
                counts = summed(tallied(support, rows) for rows in self._fixed(symmetry))
            elif self._is_reduced(support):
                counts = summed(self._lifted(each, edge_count(support)) for each in self._reductions(support))
            else:
                counts = summed(tallied(support, part.rows()) for part in self.parts(support))
            self._known[support, symmetry] = counts
        return self._known[support, symmetry]

    def parts(self, support: Support) -> Iterator[Colourings]:
        """Yield the colourings of a support that the counts cover."""
        return self._colourings(edge_count(support)).split(_ROWS_AT_ONCE)

    def irreducible(self, supports: Iterable[Support], least_edges: int) -> list[Support]:
        """Return the supports with so many edges whose colourings must be visited to count those of the given ones."""
        seen, waiting = set(), list(supports)
        while waiting:
            if (support := waiting.pop()) not in seen and edge_count(support) >= least_edges:
                seen.add(support)
                if self._is_reduced(support):
                    waiting += [each.support for each in self._reductions(support, least_edges)]
        return sorted((support for support in seen if not self._is_reduced(support)), key=lambda s: (edge_count(s), s))

    def add(self, support: Support, counts: Counts) -> None:
        """Take in the counts for a part of a support that was visited elsewhere. All its parts must be added."""
        self._known[support, ()] = summed([self._known.get((support, ()), {}), counts])

    def _colourings(self, edges: int) -> Colourings:
        return Colourings((edges,), range(edges - self._most_merges, self._most_colours + 1))

    def _fixed(self, symmetry: tuple[int, ...]) -> Iterator[Bytes]:
        return fixed_partitions(symmetry, self._most_colours, self._most_merges)

    def _is_reduced(self, support: Support) -> bool:
        """Whether a child has one parent, and removing it pays. The normal form puts such a child first."""
        edges = edge_count(support)
        return len(support[0]) == 1 and (
            edges <= _ALWAYS_REDUCED or self._colourings(edges).size > _SUBSET_COST << edges
        )

    def _reductions(self, support: Support, least_edges: int = 0) -> Iterable[Reduction]:
        """The first child has one parent. Choose the other edges of that edge's colour in every way."""
        least_edges = max(least_edges, edge_count(support) - 1 - self._most_merges)
        starts = list(accumulate(map(len, support), initial=0))
        found: dict[Support, Reduction] = {}
        for left in product(*map(_subsets, support[1:])):
            if sum(map(len, left)) >= least_edges:
                smaller, edges = normal_form(left)
                if smaller not in found:
                    kept = tuple(starts[child + 1] + support[child + 1].index(parent) for parent, child in edges)
                    found[smaller] = Reduction(smaller, 0, kept)
                found[smaller] = Reduction(smaller, found[smaller].ways + 1, found[smaller].kept)
        return found.values()

    def _lifted(self, reduction: Reduction, edges: int) -> Counts:
        """The removed colour adds one to every rank."""
        counts = {}
        for profile, (count, example) in self.of(reduction.support).items():
            colours = dict(zip(reduction.kept, example, strict=True))
            colouring = tuple(colours.get(edge, -1) + 1 for edge in range(edges))
            counts[bytes([profile[0], *(rank + 1 for rank in profile[1:])])] = count * reduction.ways, colouring
        return counts


def edge_count(support: Support) -> int:
    """Return the number of edges."""
    return sum(map(len, support))


def tallied(support: Support, colourings: Bytes) -> Counts:
    """Count the given colourings."""
    profiles, which = rank_profiles(support, colourings)
    counts = np.bincount(which).tolist()
    return {p: (counts[k], tuple(colourings[np.argmax(which == k)].tolist())) for k, p in enumerate(profiles)}


@lru_cache(maxsize=256)
def _subsets(items: tuple[int, ...]) -> tuple[tuple[int, ...], ...]:
    return tuple(chain.from_iterable(combinations(items, size) for size in range(len(items) + 1)))


def summed(parts: Iterable[Counts]) -> Counts:
    """Add up counts, and keep the first example of each profile."""
    total: Counts = {}
    for counts in parts:
        for profile, (count, example) in counts.items():
            before, example = total.get(profile, (0, example))
            total[profile] = before + count, example
    return total
