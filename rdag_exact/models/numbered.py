"""A coloured graph on the numbers 0, 1, ..., which is what the algorithms work on."""

from dataclasses import dataclass
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from operator import gt, lt

from rdag_exact.algebra.components import connected_components

from .colouring import classes_of


@dataclass(frozen=True)
class Numbered:
    """Vertices, edges and colours by position. Edge ``k`` runs from ``tails[k]``, the parent, to ``heads[k]``.

    Colours are numbered in order of first use. An undirected edge has its earlier vertex as its tail.
    ``covariances`` holds (earlier vertex, later vertex, colour) for each bidirected edge of a path diagram.
    """

    vertex_colour: tuple[int, ...]
    tails: tuple[int, ...]
    heads: tuple[int, ...]
    edge_colour: tuple[int, ...]
    vertex_colour_count: int
    edge_colour_count: int
    covariances: tuple[tuple[int, int, int], ...] = ()
    covariance_colour_count: int = 0

    @property
    def size(self) -> int:
        """The number of vertices."""
        return len(self.vertex_colour)

    @cached_property
    def vertex_classes(self) -> tuple[tuple[int, ...], ...]:
        """The vertices of each vertex colour."""
        return classes_of(self.vertex_colour, range(self.size), self.vertex_colour_count)

    @cached_property
    def edge_classes(self) -> tuple[tuple[int, ...], ...]:
        """The edges of each edge colour."""
        return classes_of(self.edge_colour, range(len(self.tails)), self.edge_colour_count)

    @cached_property
    def incoming(self) -> tuple[dict[int, int], ...]:
        """For each vertex, ``{parent: edge colour}``. Shared between callers: read only."""
        return self._neighbours(self.heads, self.tails)

    @cached_property
    def outgoing(self) -> tuple[dict[int, int], ...]:
        """For each vertex, ``{child: edge colour}``. Shared between callers: read only."""
        return self._neighbours(self.tails, self.heads)

    def _neighbours(self, here: tuple[int, ...], there: tuple[int, ...]) -> tuple[dict[int, int], ...]:
        neighbours: list[dict[int, int]] = [{} for _ in self.vertex_colour]
        for vertex, other, colour in zip(here, there, self.edge_colour, strict=True):
            neighbours[vertex][other] = colour
        return tuple(neighbours)

    @cached_property
    def order(self) -> tuple[int, ...]:
        """The vertices, parents before children. Raises ``graphlib.CycleError`` if there is no such order."""
        # Most graphs are listed in one of the two directions, which is ten times quicker to confirm than to sort.
        if all(map(lt, self.tails, self.heads)):
            return tuple(range(self.size))
        if all(map(gt, self.tails, self.heads)):
            return tuple(reversed(range(self.size)))
        return tuple(TopologicalSorter(dict(enumerate(self.incoming))).static_order())

    @cached_property
    def cycle(self) -> list[int] | None:
        """A directed cycle, with its first vertex again at the end; ``None`` if there is none."""
        try:
            self.order  # noqa: B018
        except CycleError as error:
            return list(error.args[1])
        return None

    @cached_property
    def strong_components(self) -> list[list[int]]:
        """The sets of vertices that share cycles, and each other vertex alone. Parents come before children."""
        import networkx as nx

        condensed = nx.condensation(nx.DiGraph(dict(enumerate(map(list, self.outgoing)))))
        return [sorted(condensed.nodes[k]["members"]) for k in nx.topological_sort(condensed)]

    def error_components(self) -> list[list[int]]:
        """Return the vertices of each connected component of the bidirected edges, in increasing order."""
        pairs: dict[int, list[tuple[int, int]]] = {vertex: [] for vertex in range(self.size)}
        for i, j, _ in self.covariances:
            for end in i, j:
                pairs[end].append((i, j))
        return list(map(sorted, connected_components(pairs)))

    @cached_property
    def clash(self) -> tuple[int, int] | None:
        """Two edges of one colour whose children differ in colour; ``None`` if the colouring is compatible."""
        if self.edge_colour_count == len(self.heads):
            return None
        if len({self.vertex_colour[child] for child in set(self.heads)}) == 1:
            return None
        for first, *others in self.edge_classes:
            colour = self.vertex_colour[self.heads[first]]
            for other in others:
                if self.vertex_colour[self.heads[other]] != colour:
                    return first, other
        return None

    @cached_property
    def linked_groups(self) -> tuple[tuple[int, ...], ...]:
        """The groups of two or more vertex colours that shared edge colours connect, all in increasing order."""
        return () if self.clash is None else tuple(tuple(own) for own in self.colour_components() if len(own) > 1)

    def colour_components(self) -> list[list[int]]:
        """Return the linked groups, and each other vertex colour alone."""
        classes = enumerate(self.vertex_classes)
        colours = {s: {t for child in members for t in self.incoming[child].values()} for s, members in classes}
        return list(map(sorted, connected_components(colours)))
