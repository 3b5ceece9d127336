"""The thresholds of one vertex colour, for many edge colourings of a frame at once.

They depend only on the colour's pattern, and a few hundred uncoloured patterns recur in all frames. So the ranks of
every colouring of a small pattern are computed once and looked up.
"""

from functools import cache, lru_cache
from itertools import chain, count, groupby, permutations, product
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from rdag_exact.linear_forms.pattern import Pattern
from rdag_exact.linear_forms.reduction import Reduction
from rdag_exact.ranks.options import BUDGET
from rdag_exact.ranks.rdag.bounds import colour_bounds
from rdag_exact.search.enumeration.colourings import Bytes, Colourings, signatures
from rdag_exact.search.enumeration.frames import Frame

from .pattern_ranks import Support, rank_bounds

# Whether all are proved, and then the generic rank of M′ for n = 1, 2, ..., padded with β to a word of eight bytes.
Profile: TypeAlias = bytes
NO_EDGES = bytes([True]) + bytes(7)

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
    children = [vertex for vertex, own in enumerate(frame.colour) if own == colour]
    support, ends = normal_form(tuple([tuple(sorted(frame.shape.parents[child])) for child in children]))
    if not ends:
        return _outcomes(len(children), (NO_EDGES,))
    edges = [(parent, children[place]) for parent, place in ends]
    if len(edges) <= _MOST_TABULATED_EDGES and len(_signatures(len(edges))) <= _REUSE * len(rows) + _ALWAYS_TABULATED:
        profiles, which = _table(support)
        if len(profiles) == 1:
            return _outcomes(len(children), profiles)
        which = which[_signatures(len(edges)).searchsorted(signatures(rows.T[list(map(frame.edges.index, edges))])[0])]
    else:
        profiles, which = rank_profiles(support, rows.T[list(map(frame.edges.index, edges))].T)
    return _outcomes(len(children), profiles).take(which, axis=0)


@lru_cache(maxsize=1 << 17)
def normal_form(parents: tuple[tuple[int, ...], ...]) -> tuple[Support, tuple[tuple[int, int], ...]]:
    """Reorder children and parents so that isomorphic supports agree, with children of fewer parents first.

    Also return the edges in the support's order, as a parent and the place of its child in ``parents``.
    """
    columns = {parent: {k for k, own in enumerate(parents) if parent in own} for parent in sorted(chain(*parents))}

    def degrees(child: int) -> tuple[int, list[int]]:
        return len(parents[child]), sorted(len(columns[parent]) for parent in parents[child])

    def entries(children: tuple[int, ...]) -> list[tuple[list[bool], int]]:
        return sorted(([child not in column for child in children], parent) for parent, column in columns.items())

    ties = [list(tie) for _, tie in groupby(sorted((k for k, own in enumerate(parents) if own), key=degrees), degrees)]
    # Children with the same parents need not be tried in both orders.
    orders = [{tuple(parents[k] for k in order): order for order in permutations(tie)}.values() for tie in ties]
    children = min((tuple(chain(*each)) for each in product(*orders)), key=lambda c: [bits for bits, _ in entries(c)])
    order = [parent for _, parent in entries(children)]
    support = tuple(tuple(sorted(map(order.index, parents[child]))) for child in children)
    return support, tuple((order[place], child) for row, child in zip(support, children, strict=True) for place in row)


@cache
def _signatures(edges: int) -> NDArray[np.uint64]:
    """The signature of each partition of the edges, which is an increasing sequence."""
    return np.ascontiguousarray(signatures(Colourings((edges,)).rows().T)[0])


@lru_cache(maxsize=1024)
def _table(support: Support) -> tuple[tuple[Profile, ...], NDArray[np.integer]]:
    return rank_profiles(support, Colourings((sum(map(len, support)),)).rows())


def rank_profiles(support: Support, colourings: Bytes) -> tuple[tuple[Profile, ...], NDArray[np.integer]]:
    """Return the profiles that occur, and the place among them of each colouring's."""
    lower, upper = rank_bounds(support, colourings)
    words = np.ones((len(colourings), 8), dtype=np.uint8)
    words[:, 1:] = lower[np.minimum(np.arange(7), len(lower) - 1)].T
    for step, place in (divmod(k, len(colourings)) for k in np.flatnonzero(lower < upper).tolist()):
        words[place, 1 + step], proved = _open_rank(support, tuple(colourings[place].tolist()), step + 1)
        words[place, 0] &= proved
    found = np.unique(np.sort(packed := words.view(np.uint64).ravel()))
    which = found.searchsorted(packed)
    return tuple(word.tobytes() for word in found), which.astype(np.min_scalar_type(len(found)))


@lru_cache(maxsize=1 << 16)
def _open_rank(support: Support, colouring: tuple[int, ...], samples: int) -> tuple[int, bool]:
    colours = iter(colouring)
    columns = [{parent: next(colours) for parent in parents} for parents in support]
    rank = Reduction(Pattern(enumerate(columns)), samples, 0)
    rank.settle(BUDGET)
    return rank.lower, rank.lower == rank.upper


@lru_cache(maxsize=1 << 14)
def _outcomes(alpha: int, profiles: tuple[Profile, ...]) -> Bytes:
    return np.array([outcome(alpha, profile) for profile in profiles], dtype=np.uint8)


@cache
def outcome(alpha: int, profile: Profile) -> Outcome:
    """Return the thresholds and bounds of a vertex colour with α vertices and these ranks."""
    proved, *ranks = profile
    r, beta = ranks[0], ranks[-1]
    existence = next(n for n in count(1) if ranks[min(n, len(ranks)) - 1] < alpha * n)
    uniqueness = max(existence, ranks.index(beta) + 1)
    bounds = colour_bounds(alpha, beta, r, shift=0, compatible=True, proved=bool(proved))
    assert bounds.uniqueness
    return Outcome(existence, uniqueness, *bounds.existence, *bounds.uniqueness, not proved, r)
