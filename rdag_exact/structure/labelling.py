"""A coloured graph as igraph's BLISS takes it: with coloured nodes, plain links, and twins merged."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from math import factorial, prod
from typing import Any, Literal, TypeAlias

from rdag_exact.errors.limits import Limit
from rdag_exact.models.coloured_graph import ColouredGraph
from rdag_exact.models.colouring import Colour, is_unnamed

LABELLED_NODES = Limit(500_000, "the number of vertices, coloured edges and colours in a search for isomorphisms")
GENERATOR_ENTRIES = Limit(100_000_000, "the possible size of the generators of an automorphism group")

Colours: TypeAlias = Literal["renamed", "kept"]
Ranks: TypeAlias = dict[tuple[str, Colour], int]

PLAIN = -1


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
        import igraph

        graph = model.numbered
        self.vertex_marks = list(map(_marks("vertex", model.vertex_classes, ranks).__getitem__, graph.vertex_colour))
        self.edge_marks = list(map(_marks("edge", model.edge_classes, ranks).__getitem__, graph.edge_colour))
        edges = list(zip(graph.tails, graph.heads, self.edge_marks, strict=True))
        # BLISS takes quadratic time on vertices with the same neighbours, such as the leaves of a star.
        around: list[list[tuple[int, int, bool]]] = [[] for _ in model.vertices]
        for tail, head, mark in edges:
            around[tail].append((head, mark, model.directed))
            around[head].append((tail, mark, False))
        twins: dict[Any, list[int]] = {}
        for vertex, mark in enumerate(self.vertex_marks):
            twins.setdefault((mark, frozenset(around[vertex])), []).append(vertex)
        self._twins = list(twins.values())
        node = {members[0]: k for k, members in enumerate(self._twins)}
        kinds = [(0, len(members), PLAIN) for members in self._twins]
        links: list[tuple[int, int]] = []
        classes: dict[tuple[int, int], int] = {}

        def colour(member: int, sort: int, mark: int) -> None:
            if (sort, mark) not in classes:
                classes[sort, mark] = len(kinds)
                kinds.append((sort, 0, PLAIN if ranks is None else mark))
            links.append((classes[sort, mark], member))

        for vertex, k in node.items():
            if self.vertex_marks[vertex] != PLAIN:
                colour(k, 2, self.vertex_marks[vertex])
        for tail, head, mark in edges:
            if tail in node and head in node and mark == PLAIN:
                links.append((node[tail], node[head]))
            elif tail in node and head in node:
                kinds.append((1, 0, PLAIN))
                links += [(node[tail], len(kinds) - 1), (len(kinds) - 1, node[head])]
                colour(len(kinds) - 1, 3, mark)
        LABELLED_NODES.check(len(kinds))
        rank = {kind: k for k, kind in enumerate(sorted(set(kinds)))}
        self._colours = [rank[kind] for kind in kinds]
        self._graph = igraph.Graph(n=len(kinds), edges=links, directed=model.directed)

    def canonical_order(self) -> list[int]:
        """Return the vertices in an order that an isomorphism carries to that of the other model, up to symmetry."""
        self._graph.vs["node"] = range(self._graph.vcount())
        nodes = self._graph.permute_vertices(self._graph.canonical_permutation(color=self._colours)).vs["node"]
        return [vertex for node in nodes if node < len(self._twins) for vertex in self._twins[node]]

    def group(self) -> tuple[int, list[dict[int, int]]]:
        """Return the order of the automorphism group, and generators as ``{moved vertex: image}``."""
        order = self._count()
        GENERATOR_ENTRIES.check(min(order.bit_length(), len(self._twins)) * self._graph.vcount())
        generators = []
        for images in self._graph.automorphism_group(color=self._colours):
            moved = [(members, self._twins[images[k]]) for k, members in enumerate(self._twins) if images[k] != k]
            generators.append({vertex: image for pair in moved for vertex, image in zip(*pair, strict=True)})
        for members in self._twins:
            for cycle in (members[:2], members)[: len(members) - 1]:
                generators.append(dict(zip(cycle, cycle[1:] + cycle[:1], strict=True)))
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
