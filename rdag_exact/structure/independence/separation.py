"""What the graph alone says about independence. `docs/mathematics/independence.md` has the proofs."""

from collections import Counter
from collections.abc import Collection, Iterable
from functools import cached_property

from rdag_exact.algebra.components import connected_components
from rdag_exact.errors.limits import STEPS
from rdag_exact.linear_forms.modular_rank import dependent_bit_rows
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
        """The components in which colours might cancel walks."""
        graph = self._graph
        edges = [*zip(graph.tails, graph.heads, graph.edge_colour, strict=True)]
        edges += [(i, j, graph.edge_colour_count + colour) for i, j, colour in graph.covariances]
        if self._undirected or graph.edge_colour_count + graph.covariance_colour_count == len(edges):
            return []
        components = connected_components({k: edge[:2] for k, edge in enumerate(edges)})
        parts = ([edges[k] for k in own] for own in components)
        doubtful = (part for part in parts if self._may_have_both_signs(part) and _may_have_even_cycles(part))
        return [sorted({i for edge in part for i in edge[:2]}) for part in doubtful]

    def _may_have_both_signs(self, edges: list[tuple[int, int, int]]) -> bool:
        """Whether a component has a bidirected edge, or a vertex colour on a parent and on another that is a child."""
        parents, children = ({edge[end] for edge in edges} for end in (0, 1))
        colour = self._graph.vertex_colour
        sizes = Counter(colour[i] for i in parents | children)
        mixed = {colour[i] for i in parents} & {colour[i] for i in children}
        return not parents.isdisjoint(self._siblings) or any(sizes[s] > 1 for s in mixed)


def _may_have_even_cycles(edges: list[tuple[int, int, int]]) -> bool:
    """Whether some edges of a component meet each vertex, and have each colour, an even number of times."""
    vertex = {i: k for k, i in enumerate({i for edge in edges for i in edge[:2]})}
    colour = {t: k for k, t in enumerate({t for *_, t in edges}, len(vertex))}
    if len(edges) < len(vertex) or len(edges) == len(colour):
        return False
    rows = (1 << vertex[i] | 1 << vertex[j] | 1 << colour[t] for i, j, t in edges)
    return len(edges) ** 2 > STEPS.most or bool(dependent_bit_rows(list(rows)))
