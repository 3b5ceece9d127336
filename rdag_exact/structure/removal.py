"""Remove the vertex colours of an RCON model one at a time, each as a regression on the vertices that remain.

Removing one never blocks another, so a greedy search is complete. `docs/mathematics/structure.md` has the proof.
"""

from collections import Counter, deque
from collections.abc import Iterable

from rdag_exact.models.undirected import RCON
from rdag_exact.parametrisations.products import pattern_of

from .criteria.failures import common_pairs
from .wording import colour_of


class ColourRemoval:
    """The concentration matrix that remains, as ``rows`` of variables, and the step at which each colour went.

    A removed vertex keeps the row that it had then. Without ``inner_edges``, no edge may lie inside a colour.
    """

    def __init__(self, model: RCON, *, inner_edges: bool = False) -> None:
        self.model, self.graph, self._inner_edges = model, model.numbered, inner_edges
        self.rows = pattern_of(self.graph, symmetric=True)
        self.removed: dict[int, int] = {}
        self._sizes = [*map(len, self.graph.vertex_classes), *map(len, self.graph.edge_classes)]
        # An entry with a colour of its own has nothing to be equal to.
        self._tied = [{j for j, x in row.items() if j >= i and self._sizes[x] > 1} for i, row in enumerate(self.rows)]

    def remove(self, colours: Iterable[int]) -> dict[int, str]:
        """Remove all these colours and return nothing, or remove none and return the obstacles that stay."""
        waiting, start, obstacles = deque(colours), len(self.removed), dict[int, str]()
        while waiting:
            colour = waiting.popleft()
            if obstacle := self.obstacle(self.graph.vertex_classes[colour]):
                obstacles[colour] = obstacle
                continue
            self.removed[colour] = len(self.removed)
            for vertex, neighbour in self._edges_out(colour):
                del self.rows[neighbour][vertex]
                if obstacles.pop(self.graph.vertex_colour[neighbour], None):
                    waiting.append(self.graph.vertex_colour[neighbour])
        while obstacles and len(self.removed) > start:
            for vertex, neighbour in self._edges_out(self.removed.popitem()[0]):
                self.rows[neighbour][vertex] = self.rows[vertex][neighbour]
        return obstacles

    def _edges_out(self, colour: int) -> list[tuple[int, int]]:
        colour_at = self.graph.vertex_colour
        return [(i, j) for i in self.graph.vertex_classes[colour] for j in self.rows[i] if colour_at[j] != colour]

    def obstacle(self, members: Iterable[int]) -> str | None:
        """Say why AᵀA, for the rows A of some vertices, lacks the zeros or the equalities of the model."""
        label, colour_at = self.model.vertices, self.graph.vertex_colour
        columns: dict[int, dict[int, int]] = {}
        for k in members:
            around = self.rows[k].keys()
            for i, variable in self.rows[k].items():
                if not self._inner_edges and i != k and colour_at[i] == colour_at[k]:
                    return f"the edge {self.model.edge_text((label[k], label[i]))} lies inside it"
                if not around <= self.rows[i].keys():
                    j = next(j for j in around if j not in self.rows[i])
                    return f"{label[i]} -> {label[k]} <- {label[j]} would be an unshielded collider"
                columns.setdefault(i, {})[k] = variable
        expected: dict[int, list[int]] = {}
        agreeing: Counter[int] = Counter()
        for i, column in columns.items():
            for j in columns.keys() & self._tied[i]:
                if pairs := common_pairs(column, columns[j], len(self._sizes)):
                    agreeing[self.rows[i][j]] += expected.setdefault(self.rows[i][j], pairs) == pairs
        if faults := [variable for variable, count in agreeing.items() if count < self._sizes[variable]]:
            sort = "vertices" if min(faults) < self.graph.vertex_colour_count else "edges"
            return f"the {sort} of colour {colour_of(self.model, min(faults))} would get unequal entries of Ψ"
        return None
