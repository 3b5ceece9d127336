"""Sets of vertices on which Ω can become singular in almost any direction, whatever the colours tie."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from rdag_exact.errors.limits import Budget
from rdag_exact.models.numbered import Numbered


class ErrorBlock(NamedTuple):
    """Vertices of different colours, connected by bidirected edges that can take any values.

    No other edge of their colours touches the block, or has both its ends in the block's vertex colours.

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
    pairs, covered, budget = defaultdict(list), set[int](), Budget(job="this diagram")
    for i, j, colour in graph.covariances:
        pairs[colour].append((i, j))
        if i in neighbours and j in neighbours:
            neighbours[i][j] = neighbours[j][i] = colour
    for start in (i for i in neighbours if i not in covered):
        barred: set[int] = set()
        while True:
            by_colour, tree = _grown(graph, neighbours, start, barred)
            inside = set(by_colour.values())
            budget.spend(sum(len(pairs[c]) + len(neighbours[j]) + len(graph.incoming[j]) for _, j, c in tree))
            near = (
                c
                for *_, c in tree
                for pair in pairs[c]
                if not inside.isdisjoint(pair) or all(graph.vertex_colour[end] in by_colour for end in pair)
            )
            if not (clashes := {c for c, count in Counter(near).items() if count > 1}):
                break
            barred |= clashes
        covered |= inside
        # The variance of a lone vertex must vanish, and those tied to it would too.
        if tree or len(graph.vertex_classes[graph.vertex_colour[start]]) == 1:
            edges = [(j, i, t) for i in by_colour.values() for j, t in graph.incoming[i].items()]
            entries = Counter(t for *_, t in edges)
            parents = {j: (i, t) for j, i, t in edges if entries[t] == 1 and j not in inside}
            yield ErrorBlock(list(by_colour.values()), tree, parents)


def _grown(
    graph: Numbered, neighbours: dict[int, dict[int, int]], start: int, barred: set[int]
) -> tuple[dict[int, int], list[tuple[int, int, int]]]:
    """Return ``{vertex colour: vertex}`` and the tree of a search that takes each vertex colour once."""
    by_colour, reached, tree = {graph.vertex_colour[start]: start}, [start], []
    for i in reached:
        for j, colour in neighbours[i].items():
            if colour not in barred and graph.vertex_colour[j] not in by_colour:
                by_colour[graph.vertex_colour[j]] = j
                reached.append(j)
                tree.append((i, j, colour))
    return by_colour, tree
