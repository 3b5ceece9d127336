"""The coloured graph of an RCON model, and the subgraphs to which a certificate reduces it."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import combinations_with_replacement
from typing import Any

from .monomial_matrices import general_matrix
from .reading import Allowance, Model, integer, positions, require


class Graph:
    """``rows[i][j]`` is the colour of the entry (i, j) of K, and ``entries`` lists the entries of each colour."""

    def __init__(self, rows: dict[int, dict[int, int]]) -> None:
        self.rows = rows
        entries = defaultdict(list)
        for i, row in rows.items():
            for j, colour in row.items():
                entries[colour].append((i, j))
        self.entries: dict[int, list[tuple[int, int]]] = dict(entries)

    @classmethod
    def of(cls, model: Model) -> "Graph":
        """Return a model's graph. Its vertex colours are numbered first, and its edge colours after them."""
        matrix = general_matrix(model, symmetric=True)
        return cls({i: {j: colour for j, (colour,) in row.items()} for i, row in enumerate(matrix)})

    def vertices(self, given: Any) -> list[int]:
        """Return a list of distinct vertices of the graph."""
        vertices = positions(given, 2**53)
        require(len(self.rows.keys() & vertices) == len(vertices), "a vertex is repeated, or is no longer there")
        return vertices

    def require_free(self, pairs: Iterable[tuple[int, int]]) -> None:
        """Reject unless each pair is a vertex or an edge that has a colour to itself."""
        for i, j in pairs:
            require(j in self.rows[i], f"there is no edge between {i} and {j}")
            require(len(self.entries[self.rows[i][j]]) == len({i, j}), f"the entry ({i}, {j}) shares its colour")

    def remove(self, colours: set[int]) -> None:
        """Set colours to 0. In a semidefinite matrix, a zero on the diagonal makes every colour of its row 0 too."""
        gone = [i for colour in colours for i, j in self.entries[colour] if i == j]
        for colour in colours.union(*(self.rows[i].values() for i in gone)):
            for i, j in self.entries.pop(colour):
                del self.rows[i][j]
        for i in gone:
            del self.rows[i]

    def split_off(self, side: list[int], allowance: Allowance) -> "Graph":
        """Remove a side, and return the graph on it and its neighbours.

        The neighbours must form a clique of unshared colours, and no other colour may lie in both graphs.
        """
        reach = {j for i in side for j in self.rows[i]}
        self.require_free(combinations_with_replacement(reach.difference(side), 2))
        piece = Graph({i: {j: self.rows[i][j] for j in self.rows[i].keys() & reach} for i in reach})
        allowance.spend(10 * sum(map(len, piece.rows.values())))
        require(all(len(own) == len(self.entries[c]) for c, own in piece.entries.items()), "a split divides a colour")
        self.remove({self.rows[i][i] for i in side})
        return piece

    def renumbered(self) -> "Graph":
        """Return the graph with its vertices, and its colours, numbered from 0 in their order."""
        vertex = {i: k for k, i in enumerate(sorted(self.rows))}
        colour = {c: k for k, c in enumerate(sorted(self.entries))}
        return Graph({k: {vertex[j]: colour[c] for j, c in self.rows[i].items()} for i, k in vertex.items()})


def integer_table(rows: Any, height: int, width: int) -> list[list[int]]:
    """Return a matrix of JSON integers, given as a list of rows."""
    require(len(rows) == height and all(len(row) == width for row in rows), f"expected a {height} × {width} matrix")
    return [[integer(x, -(2**53)) for x in row] for row in rows]
