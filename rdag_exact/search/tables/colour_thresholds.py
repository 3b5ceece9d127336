"""The thresholds of one vertex colour, for many edge colourings of a frame at once.

They depend only on the colour's pattern, and a few hundred uncoloured patterns recur in all frames. So the ranks of
every colouring of a small pattern are computed once and looked up.
"""

from functools import cache, lru_cache
from itertools import count
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from rdag_exact.models.families import pattern
from rdag_exact.ranks.rdag.augmented import generic_rank
from rdag_exact.ranks.rdag.bounds import colour_bounds
from rdag_exact.search.enumeration.colourings import Bytes, Colourings, signatures
from rdag_exact.search.enumeration.frames import Frame

from .pattern_ranks import Support, rank_bounds

# Whether all are proved, and then the generic rank of M′ for n = 1, 2, ..., padded with β to a word of eight bytes.
Profile: TypeAlias = bytes

_MOST_TABULATED_EDGES = 10
# A table is worth computing for a request that is at most this many times smaller.
_REUSE, _ALWAYS_TABULATED = 30, 1000


class Outcome(NamedTuple):
    """The eight bytes that describe a vertex colour."""

    existence: int
    uniqueness: int
    existence_lower: int
    existence_upper: int
    uniqueness_lower: int
    uniqueness_upper: int
    unproved: int
    r: int


def colour_outcomes(frame: Frame, colour: int, rows: Bytes) -> Bytes:
    """Return an `Outcome` for each colouring, or a single one that holds for all."""
    parents = frame.shape.parents
    children = [vertex for vertex, own in enumerate(frame.colour) if own == colour]
    support, edges = _normal_form(tuple((child, frozenset(parents[child])) for child in children if parents[child]))
    if not edges:
        return _outcomes(len(children), (bytes([True]) + bytes(7),))
    if len(edges) <= _MOST_TABULATED_EDGES and len(_signatures(len(edges))) <= _REUSE * len(rows) + _ALWAYS_TABULATED:
        profiles, which = _table(support)
        if len(profiles) == 1:
            return _outcomes(len(children), profiles)
        which = which[_signatures(len(edges)).searchsorted(signatures(rows.T[list(map(frame.edges.index, edges))])[0])]
    else:
        profiles, which = _profiles(support, rows.T[list(map(frame.edges.index, edges))].T)
    return _outcomes(len(children), profiles).take(which, axis=0)


@lru_cache(maxsize=1 << 15)
def _normal_form(children: tuple[tuple[int, frozenset[int]], ...]) -> tuple[Support, tuple[tuple[int, int], ...]]:
    """Reorder rows and columns so that most isomorphic patterns agree. One that does not costs only time."""
    company = {
        parent: sorted((len(parents) for _, parents in children if parent in parents), reverse=True)
        for _, parents in children
        for parent in parents
    }
    order = sorted(company, key=lambda parent: (len(company[parent]), company[parent], parent), reverse=True)
    rows = sorted((tuple(sorted(map(order.index, parents))), child) for child, parents in children)
    return tuple(row for row, _ in rows), tuple((order[place], child) for row, child in rows for place in row)


@cache
def _signatures(edges: int) -> NDArray[np.uint64]:
    """The signature of each partition of the edges, which is an increasing sequence."""
    return np.ascontiguousarray(signatures(Colourings((edges,)).rows().T)[0])


@lru_cache(maxsize=1024)
def _table(support: Support) -> tuple[tuple[Profile, ...], NDArray[np.integer]]:
    return _profiles(support, Colourings((sum(map(len, support)),)).rows())


def _profiles(support: Support, colourings: Bytes) -> tuple[tuple[Profile, ...], NDArray[np.integer]]:
    """Return the profiles that occur, and the place among them of each colouring's."""
    lower, upper = rank_bounds(support, colourings)
    words = np.ones((len(colourings), 8), dtype=np.uint8)
    words[:, 1:] = lower[np.minimum(np.arange(7), len(lower) - 1)].T
    for step, place in np.argwhere(lower < upper).tolist():
        words[place, 1 + step], proved = _open_rank(support, tuple(colourings[place].tolist()), step + 1)
        words[place, 0] &= proved
    found, which = np.unique(words.view(np.uint64).ravel(), return_inverse=True)
    return tuple(word.tobytes() for word in found), which.astype(np.min_scalar_type(len(found)))


@lru_cache(maxsize=1 << 16)
def _open_rank(support: Support, colouring: tuple[int, ...], samples: int) -> tuple[int, bool]:
    colours = iter(colouring)
    width = range(max(map(max, support)) + 1)
    rows = [[next(colours) + 1 if parent in parents else 0 for parent in width] for parents in support]
    rank = generic_rank(pattern(rows), "child", samples)
    return rank.rank_m_prime, rank.proved


@lru_cache(maxsize=1 << 14)
def _outcomes(alpha: int, profiles: tuple[Profile, ...]) -> Bytes:
    return np.array([_outcome(alpha, profile) for profile in profiles], dtype=np.uint8)


@cache
def _outcome(alpha: int, profile: Profile) -> Outcome:
    proved, *ranks = profile
    r, beta = ranks[0], ranks[-1]
    existence = next(n for n in count(1) if ranks[min(n, len(ranks)) - 1] < alpha * n)
    uniqueness = max(existence, ranks.index(beta) + 1)
    bounds = colour_bounds(alpha, beta, r, shift=0, compatible=True, proved=bool(proved))
    assert bounds.uniqueness
    return Outcome(existence, uniqueness, *bounds.existence, *bounds.uniqueness, not proved, r)
