"""A marked graph as igraph's BLISS takes it: with coloured nodes, plain links, and twins merged."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from math import factorial, prod
from typing import Any, NamedTuple, TypeAlias

from rdag_exact.errors.limits import EXACT_BITS, STEPS

PLAIN = -1

Moves: TypeAlias = dict[int, int]


class Marked(NamedTuple):
    """A graph with a mark on each vertex and on each (tail, head, mark). A mark is `PLAIN` or stands for a colour."""

    directed: bool
    marks: Sequence[int]
    edges: Sequence[tuple[int, int, int]]


def exchanges(rows: Sequence[Sequence[int]]) -> Iterator[Moves]:
    """Yield generators of all the permutations of some rows of vertices."""
    for cycle in (rows[:2], rows)[: len(rows) - 1]:
        yield {v: w for pair in zip(cycle, [*cycle[1:], cycle[0]], strict=True) for v, w in zip(*pair, strict=True)}


class Search:
    """The search on one graph. Unless its marks are ``kept`` they may be renamed; ``weights`` are always kept."""

    def __init__(self, graph: Marked, weights: Sequence[int], *, kept: bool) -> None:
        import igraph

        # BLISS takes quadratic time on vertices with the same neighbours, such as the leaves of a star.
        around: list[list[tuple[int, int, bool]]] = [[] for _ in graph.marks]
        for tail, head, mark in graph.edges:
            around[tail].append((head, mark, graph.directed))
            around[head].append((tail, mark, False))
        twins: dict[Any, list[int]] = {}
        for vertex, mark in enumerate(graph.marks):
            twins.setdefault((mark, weights[vertex], frozenset(around[vertex])), []).append(vertex)
        self._twins = list(twins.values())
        node = {members[0]: k for k, members in enumerate(self._twins)}
        kinds = [(0, len(members), weights[members[0]]) for members in self._twins]
        links: list[tuple[int, int]] = []
        classes: dict[tuple[int, int], int] = {}

        def colour(member: int, sort: int, mark: int) -> None:
            if (sort, mark) not in classes:
                classes[sort, mark] = len(kinds)
                kinds.append((sort, 0, mark if kept else PLAIN))
            links.append((classes[sort, mark], member))

        for vertex, k in node.items():
            if graph.marks[vertex] != PLAIN:
                colour(k, 2, graph.marks[vertex])
        for tail, head, mark in graph.edges:
            if tail in node and head in node and mark == PLAIN:
                links.append((node[tail], node[head]))
            elif tail in node and head in node:
                kinds.append((1, 0, PLAIN))
                links += [(node[tail], len(kinds) - 1), (len(kinds) - 1, node[head])]
                colour(len(kinds) - 1, 3, mark)
        STEPS.check(40 * len(kinds), f"a search for isomorphisms among {len(kinds):,} vertices, edges and colours")
        rank = {kind: k for k, kind in enumerate(sorted(set(kinds)))}
        self._colours = [rank[kind] for kind in kinds]
        self._graph = igraph.Graph(n=len(kinds), edges=links, directed=graph.directed)

    def canonical_order(self) -> list[int]:
        """Return the vertices in an order that an isomorphism carries to that of the other graph, up to symmetry."""
        self._graph.vs["node"] = range(self._graph.vcount())
        nodes = self._graph.permute_vertices(self._graph.canonical_permutation(color=self._colours)).vs["node"]
        return [vertex for node in nodes if node < len(self._twins) for vertex in self._twins[node]]

    def group(self) -> tuple[int, list[Moves]]:
        """Return the order of the automorphism group, and generators as ``{moved vertex: image}``."""
        order = self._count()
        most_generators = min(order.bit_length(), len(self._twins))
        EXACT_BITS.check(32 * most_generators * self._graph.vcount(), "the generators of the automorphism group")
        generators = []
        for images in self._graph.automorphism_group(color=self._colours):
            moved = [(members, self._twins[images[k]]) for k, members in enumerate(self._twins) if images[k] != k]
            generators.append({vertex: image for pair in moved for vertex, image in zip(*pair, strict=True)})
        for members in self._twins:
            generators += exchanges([[vertex] for vertex in members])
        return order * prod(factorial(len(members)) for members in self._twins), generators

    def _count(self) -> int:
        with suppress(ValueError):
            return int(self._graph.count_automorphisms(color=self._colours))
        # igraph passes the count through text, of which Python by default converts only 4,300 digits.
        most_digits = sys.get_int_max_str_digits()
        try:
            sys.set_int_max_str_digits(0)
            return int(self._graph.count_automorphisms(color=self._colours))
        finally:
            sys.set_int_max_str_digits(most_digits)
