"""Uncoloured graphs up to isomorphism. Vertices are 0, 1, ..., and every edge runs from a larger to a smaller one.

An undirected graph is held as that DAG too, but with the automorphisms of the undirected graph.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import combinations, permutations
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Edges: TypeAlias = tuple[tuple[int, int], ...]

# What an edge from a smaller to a larger vertex adds to a code, so that only topological orders give small codes.
_UPHILL = 1 << 40
# Nearly complete graphs are reached sooner by removing edges than by adding them.
_MOST_REMOVED = 3


@dataclass(frozen=True, eq=False)
class Dag:
    """Edges as (parent, child), and the automorphisms as rows, the identity first. It stands for ``copies`` graphs."""

    size: int
    edges: Edges
    automorphisms: NDArray[np.uint8] = field(repr=False)
    copies: int = field(default=1, repr=False)


def _slots(size: int) -> Edges:
    return tuple((parent, child) for child, parent in combinations(range(size), 2))


@cache
def _relabellings(size: int, directed: bool) -> tuple[NDArray[np.uint8], NDArray[np.int64]]:
    """Return every permutation, and what each adds to the code of a graph for the edge ``parent * size + child``.

    A code has a bit for each edge, and the least code is the canonical form. On so few vertices this is as quick as
    a library's canonical form, and it cannot change with a library's version, which would void checkpoints.
    """
    images = np.array(list(permutations(range(size))), dtype=np.uint8)
    bit = np.full((size, size), _UPHILL)
    for place, slot in enumerate(_slots(size)):
        bit[slot] = bit[slot if directed else slot[::-1]] = 1 << place
    return images, np.ascontiguousarray(bit[images.T[:, None], images.T[None, :]].reshape(size * size, -1))


def _codes(size: int, edges: Edges, directed: bool) -> NDArray[np.int64]:
    codes: NDArray[np.int64] = _relabellings(size, directed)[1][[j * size + i for j, i in edges]].sum(axis=0)
    return codes


def with_automorphisms(size: int, edges: Edges, directed: bool) -> Dag:
    """Return a graph with its automorphisms."""
    codes = _codes(size, edges, directed)
    return Dag(size, edges, _relabellings(size, directed)[0][codes == codes[0]])


def oriented(tail: int, head: int, directed: bool) -> tuple[int, int]:
    """Return an edge as it is held."""
    return (tail, head) if directed or tail > head else (head, tail)


def labellings(dag: Dag, directed: bool) -> Iterator[Dag]:
    """Yield each labelled copy of a graph, itself first. They have no automorphisms, and edges in any direction."""
    copies = (
        tuple(sorted(oriented(image[j], image[i], directed) for j, i in dag.edges))
        for image in permutations(range(dag.size))
    )
    return (Dag(dag.size, edges, dag.automorphisms[:1]) for edges in dict.fromkeys(copies))


def _edges(size: int, code: int) -> Edges:
    return tuple(slot for place, slot in enumerate(_slots(size)) if code >> place & 1)


def _neighbours(size: int, edges: Edges, changed: Edges, sign: int, directed: bool) -> list[int]:
    """Return the canonical codes of the DAGs with one of the ``changed`` edges added (1) or removed (-1)."""
    codes = _codes(size, edges, directed)
    table, rows = _relabellings(size, directed)[1], [j * size + i for j, i in changed]
    if not directed:
        # Every order counts, and one row at a time stays in the processor's cache.
        return [int((np.add if sign > 0 else np.subtract)(codes, table[row]).min()) for row in rows]
    # Removing an edge can mend an order in which it alone runs uphill.
    orders = np.flatnonzero(codes < (2 if sign < 0 else 1) * _UPHILL)
    change = table[np.ix_(np.array(rows), orders)]
    return [code for code in (codes[orders] + sign * change).min(axis=1).tolist() if code < _UPHILL]


def all_dags(size: int, edge_counts: range, worth_growing: Callable[[Edges], bool], directed: bool) -> Iterator[Dag]:
    """Yield each DAG once, by number of edges and then by code.

    Only graphs that pass ``worth_growing`` are yielded and given further edges. So each graph that passes must have
    an edge without which it still does. Graphs with fewer edges than ``edge_counts`` allows may be left out.
    """
    slots, level = len(_slots(size)), {0}
    if slots - edge_counts[0] <= _MOST_REMOVED:
        level = {(1 << slots) - 1} if edge_counts[0] <= slots else set()
        for _ in range(slots - edge_counts[0]):
            denser = [_edges(size, code) for code in level]
            level = {code for edges in denser for code in _neighbours(size, edges, edges, -1, directed)}
    possible = tuple(permutations(range(size), 2)) if directed else _slots(size)
    while level:
        graphs, level = filter(worth_growing, map(partial(_edges, size), sorted(level))), set()
        for edges in graphs:
            yield with_automorphisms(size, edges, directed)
            if len(edges) < min(edge_counts[-1], slots):
                absent = tuple(edge for edge in possible if edge not in edges)
                level.update(_neighbours(size, edges, absent, 1, directed))
