"""Sets of vertices on which Ω can become singular in almost any direction, whatever the colours tie."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from rdag_exact.errors.limits import Budget
from rdag_exact.models.numbered import Numbered


class ErrorBlock(NamedTuple):
    """Vertices of different colours, connected by bidirected edges that nothing is tied to.

    Attributes
    ----------
    tree : list
        (vertex, vertex, colour) for the edges of a spanning tree.
    parents : dict
        ``{parent: (child, colour)}`` for one edge from each outer vertex, of a colour that enters the block only once.
    """

    vertices: list[int]
    tree: list[tuple[int, int, int]]
    parents: dict[int, tuple[int, int]]

    @property
    def family(self) -> list[int]:
        """The vertices and then their parents. A relation among their data makes the likelihood unbounded."""
        return [*self.vertices, *self.parents]


def error_blocks(graph: Numbered, among: Iterable[int]) -> Iterator[ErrorBlock]:
    """Grow a block from each vertex that is in none yet. Without colours, the blocks are the components of Ω."""
    neighbours: dict[int, dict[int, int]] = {i: {} for i in among}
    uses, covered, budget = Counter(colour for *_, colour in graph.covariances), set[int](), Budget(job="this diagram")
    for i, j, colour in graph.covariances:
        if uses[colour] == 1 and i in neighbours and j in neighbours:
            neighbours[i][j] = neighbours[j][i] = colour
    for start in (i for i in neighbours if i not in covered):
        vertices, tree, colours = [start], [], {graph.vertex_colour[start]}
        for i in vertices:
            if i in covered:
                budget.spend(len(neighbours[i]) + len(graph.incoming[i]))
            for j, colour in neighbours[i].items():
                if graph.vertex_colour[j] not in colours:
                    colours.add(graph.vertex_colour[j])
                    vertices.append(j)
                    tree.append((i, j, colour))
        covered.update(inside := set(vertices))
        # The variance of a lone vertex must vanish, and those tied to it would too.
        if tree or len(graph.vertex_classes[graph.vertex_colour[start]]) == 1:
            edges = [(j, i, t) for i in vertices for j, t in graph.incoming[i].items()]
            entries = Counter(t for *_, t in edges)
            yield ErrorBlock(vertices, tree, {j: (i, t) for j, i, t in edges if entries[t] == 1 and j not in inside})
