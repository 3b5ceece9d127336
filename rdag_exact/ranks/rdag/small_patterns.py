"""The thresholds of small models, which searches ask for by the million, without writing down their evidence.

Equal patterns share one answer. A child with at most n colours adds exactly those to the rank ρ(n) of M′. On the
rest, the rank at a point over F_2 is a lower bound in characteristic 0, and the size of the matrix an upper bound.
Where those differ, the rank engine decides.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import count
from operator import itemgetter
from random import Random
from typing import TypeAlias

from rdag_exact.linear_forms.pattern import Pattern
from rdag_exact.linear_forms.reduction import Reduction
from rdag_exact.models.numbered import Numbered

from ..options import BUDGET
from .colour_proofs import DEFERRED, ColourProof

# The parents of each child.
Support: TypeAlias = tuple[tuple[int, ...], ...]

_MOST_VERTICES, _MOST_EDGES = 12, 28
# For each point and sample, the parents that have the value 1. Which they are affects the time, never a result.
_RANDOM = Random(0)
_POINTS = [[_RANDOM.getrandbits(_MOST_VERTICES) for _ in range(_MOST_VERTICES)] for _ in range(16)]


def small_colour_proofs(graph: Numbered) -> tuple[ColourProof, ...] | None:
    """Return the thresholds of each vertex colour in characteristic 0, if the model is small and compatible."""
    if len(graph.tails) > _MOST_EDGES or len(graph.vertex_colour) > _MOST_VERTICES:
        return None
    proofs, colours = [], 0
    for support, colours_of in _supports(graph.vertex_colour, graph.tails, graph.heads):
        if (proof := _colour_proof(support, colours_of(graph.edge_colour))) is None:
            return None
        proofs.append(proof)
        colours += proof.beta
    # An edge colour that enters two vertex colours has been counted twice.
    return tuple(proofs) if colours == graph.edge_colour_count else None


@lru_cache(maxsize=64)
def _supports(
    vertex_colour: tuple[int, ...], tails: tuple[int, ...], heads: tuple[int, ...]
) -> Sequence[tuple[Support, Callable[[tuple[int, ...]], tuple[int, ...]]]]:
    """Return each vertex colour's support, and a function that picks the colours of its edges in that order."""
    incoming: list[list[int]] = [[] for _ in vertex_colour]
    for edge, child in enumerate(heads):
        incoming[child].append(edge)
    classes: dict[int, list[list[int]]] = {}
    for colour, edges in zip(vertex_colour, incoming, strict=True):
        classes.setdefault(colour, []).append(edges)
    supports = []
    for children in classes.values():
        children.sort(key=len)
        names: dict[int, int] = {}
        support = tuple([tuple([names.setdefault(tails[edge], len(names)) for edge in edges]) for edges in children])
        edges = [edge for edges in children for edge in edges]
        # With a single index, itemgetter returns no tuple.
        pick = (
            itemgetter(*edges) if len(edges) > 1 else itemgetter(slice(edges[0], edges[0] + 1) if edges else slice(0))
        )
        supports.append((support, pick))
    return supports


@lru_cache(maxsize=1 << 16)
def _colour_proof(support: Support, colours: tuple[int, ...]) -> ColourProof | None:
    alpha, beta, remaining = len(support), len(set(colours)), iter(colours)
    if alpha == 1 or beta == 0:
        return ColourProof(alpha, beta, beta + 1, beta + 1, True, None)
    # A column maps each parent to the bit of its edge's colour.
    columns = [{parent: 1 << next(remaining) for parent in parents} for parents in support if parents]
    existence = 0
    for samples in count(1):
        if (rank := _rank(columns, samples)) is None:
            break
        existence = existence or (samples if rank < alpha * samples else 0)
        if rank == beta:
            return ColourProof(alpha, beta, existence or samples + 1, samples + (not existence), True, DEFERRED)
    return None


def _rank(columns: Sequence[dict[int, int]], samples: int) -> int | None:
    """Return ρ(n), or ``None`` if it is not proved."""
    struck, left = 0, [(sum(set(column.values())), column) for column in columns]
    while few := [rows for rows, _ in left if (rows & ~struck).bit_count() <= samples]:
        for rows in few:
            struck |= rows
        left = [(rows, column) for rows, column in left if rows & ~struck]
    if len(left) < 2:
        return struck.bit_count() + samples * len(left)
    met, distinct = 0, []
    for rows, column in left:
        met |= rows
        if (rest := {parent: bit for parent, bit in column.items() if not bit & struck}) not in distinct:
            distinct.append(rest)
    upper = min((met & ~struck).bit_count(), samples * len(distinct))
    if len(distinct) == 1 or any(_rank_over_f2(distinct, point[:samples]) == upper for point in _POINTS):
        return struck.bit_count() + upper
    reduction = Reduction(Pattern(enumerate(distinct)), samples, 0)
    reduction.settle(BUDGET)
    return struck.bit_count() + reduction.lower if reduction.lower == reduction.upper else None


def _rank_over_f2(columns: Sequence[dict[int, int]], point: Sequence[int]) -> int:
    basis: list[int] = []
    for ones in point:
        for column in columns:
            vector = 0
            for parent, bit in column.items():
                if ones >> parent & 1:
                    vector ^= bit
            for pivot in basis:
                if vector ^ pivot < vector:
                    vector ^= pivot
            if vector:
                basis.append(vector)
    return len(basis)
