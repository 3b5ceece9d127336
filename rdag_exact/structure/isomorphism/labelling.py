"""Canonical orders and automorphisms by igraph's BLISS, after merging twins and equal components, which slow it."""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from math import factorial, prod
from typing import Any, Literal, NamedTuple, TypeAlias

from rdag_exact.errors.limits import EXACT_BITS, STEPS
from rdag_exact.models.coloured_graph import ColouredGraph
from rdag_exact.models.colouring import Colour, is_unnamed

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


Colours: TypeAlias = Literal["renamed", "kept"]
Ranks: TypeAlias = dict[tuple[str, Colour], int]


def colour_ranks(models: Iterable[ColouredGraph]) -> Ranks:
    """Number the names of the vertex and edge colours, in an order that does not depend on the graphs.

    A colour named 1 on the vertex 1 alone looks unnamed, so a key counts as a name if it is one in any of the models.
    """
    named = dict.fromkeys(
        (sort, key)
        for model in models
        for sort, classes in (("vertex", model.vertex_classes), ("edge", model.edge_classes))
        for key, members in classes.items()
        if not is_unnamed(key, members)
    )
    ordered = sorted(named, key=lambda name: (name[0], str(name[1]), type(name[1]).__name__))
    return {name: rank for rank, name in enumerate(ordered)}


def _marks(sort: str, classes: Mapping[Colour, Sequence[Any]], ranks: Ranks | None) -> list[int]:
    if ranks is None:
        return [number if len(members) > 1 else PLAIN for number, members in enumerate(classes.values())]
    return [ranks.get((sort, key), PLAIN) for key in classes]


class Labelling:
    """The search for one model. With ``ranks`` its colours are kept, and without they may be renamed.

    Attributes
    ----------
    vertex_marks, edge_marks : list
        The colour of each vertex and edge as a number, or `PLAIN` where a colour of its own says nothing.
    """

    def __init__(self, model: ColouredGraph, ranks: Ranks | None) -> None:
        graph = model.numbered
        self.vertex_marks = list(map(_marks("vertex", model.vertex_classes, ranks).__getitem__, graph.vertex_colour))
        self.edge_marks = list(map(_marks("edge", model.edge_classes, ranks).__getitem__, graph.edge_colour))
        self._directed = model.directed
        self._leaving: list[list[tuple[int, int]]] = [[] for _ in model.vertices]
        for tail, head, mark in zip(graph.tails, graph.heads, self.edge_marks, strict=True):
            self._leaving[tail].append((head, mark))
        self._families = self._equal_components()
        # Each vertex of the first component of a family, followed by its copies in the others.
        self._copies = [copies for family in self._families for copies in zip(*family, strict=True)]
        merged = self._part([copies[0] for copies in self._copies])
        self._search = Search(merged, list(map(len, self._copies)), kept=ranks is not None)

    def _part(self, vertices: list[int]) -> Marked:
        """Return whole components, with each vertex numbered by its place in the list."""
        place = {vertex: k for k, vertex in enumerate(vertices)}
        edges = [(k, place[head], mark) for vertex, k in place.items() for head, mark in self._leaving[vertex]]
        return Marked(self._directed, [self.vertex_marks[vertex] for vertex in vertices], edges)

    def _alone(self, component: list[int]) -> Search:
        return Search(self._part(component), [1] * len(component), kept=True)

    def _equal_components(self) -> list[list[list[int]]]:
        """Group the components that are isomorphic with their marks kept, listing their vertices in matching order."""
        import igraph

        links = [(tail, head) for tail, edges in enumerate(self._leaving) for head, _ in edges]
        components = list(igraph.Graph(n=len(self._leaving), edges=links).connected_components())
        sizes = Counter(map(len, components))
        families: dict[Any, list[list[int]]] = {}
        for component in components:
            if len(component) > 1 and sizes[len(component)] > 1:
                component = [component[k] for k in self._alone(component).canonical_order()]
            _, marks, edges = self._part(component)
            ends = edges if self._directed else [(min(i, j), max(i, j), mark) for i, j, mark in edges]
            families.setdefault((tuple(marks), frozenset(ends)), []).append(component)
        return list(families.values())

    def canonical_order(self) -> list[int]:
        """Return the vertices in an order that an isomorphism carries to that of the other model, up to symmetry."""
        return [vertex for k in self._search.canonical_order() for vertex in self._copies[k]]

    def group(self) -> tuple[int, list[Moves]]:
        """Return the order of the automorphism group, and generators as ``{moved vertex: image}``."""
        order, merged = self._search.group()
        generators = [
            {v: w for i, j in moves.items() for v, w in zip(self._copies[i], self._copies[j], strict=True)}
            for moves in merged
        ]
        for first, *others in self._families:
            if others:
                own_order, own = self._alone(first).group()
                order *= factorial(1 + len(others)) * own_order ** len(others)
                generators += [{first[i]: first[j] for i, j in moves.items()} for moves in own]
                generators += exchanges([first, *others])
        return order, generators
