"""What the graph alone says about independence. `docs/mathematics/independence.md` has the proofs."""

from collections.abc import Collection, Iterable

from rdag_exact.algebra.components import connected_components
from rdag_exact.models.coloured_graph import ColouredGraph


class Walks:
    """The d-connecting walks of a graph with undirected, directed or bidirected edges."""

    def __init__(self, model: ColouredGraph) -> None:
        graph, self._undirected = model.numbered, model.kind == "RCON"
        # Each edge at a vertex: its other end, whether it has an arrowhead here and there, and its colour.
        self._ends: list[list[tuple[int, bool, bool, int]]] = [[] for _ in model.vertices]
        for tail, head, colour in zip(graph.tails, graph.heads, graph.edge_colour, strict=True):
            self._ends[tail].append((head, False, not self._undirected, colour))
            self._ends[head].append((tail, not self._undirected, False, colour))
        for i, j, colour in graph.covariances:
            self._ends[i].append((j, True, True, -1 - colour))
            self._ends[j].append((i, True, True, -1 - colour))

    def connected(self, sources: Iterable[int], given: Collection[int]) -> set[int]:
        """Return the ends of the walks whose colliders are all given, and whose other inner vertices are not."""
        queue = [(vertex, False) for vertex in sources]
        seen = set(queue)
        for vertex, arrived_at_head in queue:
            is_given = vertex in given
            for other, head_here, head_there, _ in self._ends[vertex]:
                if (arrived_at_head and head_here) == is_given and (other, head_there) not in seen:
                    seen.add((other, head_there))
                    queue.append((other, head_there))
        return {vertex for vertex, _ in seen if vertex not in given}

    def doubtful_components(self) -> list[list[int]]:
        """Return the components in which colours might cancel walks: those with a cycle and two edges of one colour."""
        if self._undirected:
            return []
        components = connected_components({i: [i, *(end[0] for end in ends)] for i, ends in enumerate(self._ends)})
        colours = ((part, [end[3] for i in part for end in self._ends[i]]) for part in components)
        return [sorted(part) for part, ends in colours if len(ends) >= 2 * len(part) and len(ends) > 2 * len(set(ends))]
