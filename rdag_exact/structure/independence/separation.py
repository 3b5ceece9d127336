"""What the graph alone says about independence. `docs/mathematics/independence.md` has the proofs."""

from collections.abc import Collection, Iterable
from functools import cached_property

from rdag_exact.algebra.components import connected_components
from rdag_exact.models.coloured_graph import ColouredGraph


class Walks:
    """The d-connecting walks of a graph with undirected, directed or bidirected edges."""

    def __init__(self, model: ColouredGraph) -> None:
        self._graph, self._undirected = model.numbered, model.kind == "RCON"
        self._siblings: dict[int, dict[int, int]] = {}
        for i, j, colour in self._graph.covariances:
            self._siblings.setdefault(i, {})[j] = self._siblings.setdefault(j, {})[i] = colour

    def connected(self, sources: Iterable[int], given: Collection[int]) -> set[int]:
        """Return the ends of the walks whose colliders are all given, and whose other inner vertices are not."""
        parents, children = self._graph.incoming, self._graph.outgoing
        # The vertices that a walk reaches through an arrowhead, and through an end without one.
        seen_head, seen_tail = set[int](), set[int]()
        at_head, at_tail = set[int](), set(sources)
        while at_head or at_tail:
            seen_head |= at_head
            seen_tail |= at_tail
            plain = at_tail.difference(given)
            upwards, downwards = plain | at_head.intersection(given), plain | at_head.difference(given)
            at_tail = set().union(*map(parents.__getitem__, upwards))
            at_head = set().union(*map(children.__getitem__, downwards))
            at_head.update(*map(self._siblings.__getitem__, self._siblings.keys() & upwards))
            if self._undirected:
                at_head, at_tail = set(), at_head | at_tail
            at_head, at_tail = at_head - seen_head, at_tail - seen_tail
        return (seen_head | seen_tail).difference(given)

    @cached_property
    def doubtful_components(self) -> list[list[int]]:
        """The components in which colours might cancel walks: those with a cycle and two edges of one colour."""
        graph = self._graph
        if self._undirected or graph.edge_colour_count + graph.covariance_colour_count == len(graph.heads) + len(
            graph.covariances
        ):
            return []
        # Each edge at a vertex, as its other end and its colour.
        ends = [
            [*above.items(), *below.items(), *((j, -1 - colour) for j, colour in self._siblings.get(i, {}).items())]
            for i, (above, below) in enumerate(zip(graph.incoming, graph.outgoing, strict=True))
        ]
        components = connected_components({i: [i, *(j for j, _ in own)] for i, own in enumerate(ends)})
        colours = ((part, [colour for i in part for _, colour in ends[i]]) for part in components)
        return [sorted(part) for part, own in colours if len(own) >= 2 * len(part) and len(own) > 2 * len(set(own))]
