"""Coloured subgraphs of an RCON model. Each spans a subspace of its concentration matrices.

A subgraph holds a colour whole or not at all. It has no edge at a vertex that it lacks, because a positive
semidefinite matrix with a zero on the diagonal has a zero row there.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from heapq import heappop, heappush
from typing import TypeAlias

# {vertex: {neighbour: edge colour}}, in which a vertex is also its own neighbour, with its vertex colour.
Rows: TypeAlias = dict[int, dict[int, int]]


class Subgraph:
    """Rows of colours, and the entries (i, j) of each colour in both triangles."""

    def __init__(self, rows: Rows) -> None:
        self.rows = rows
        entries = defaultdict(list)
        for i, row in rows.items():
            for j, colour in row.items():
                entries[colour].append((i, j))
        self.entries: dict[int, list[tuple[int, int]]] = dict(entries)

    def is_free(self, i: int, j: int) -> bool:
        """Whether this vertex or edge is in the subgraph and has a colour to itself."""
        return j in self.rows[i] and len(self.entries[self.rows[i][j]]) == 1 + (i != j)

    def copy(self) -> "Subgraph":
        """Return a subgraph that can be changed on its own."""
        return Subgraph({i: dict(row) for i, row in self.rows.items()})

    def within(self, vertices: Collection[int]) -> "Subgraph":
        """Return the largest subgraph on some of these vertices."""
        given, rows, entries = set(vertices), self.rows, self.entries
        whole = {c for c in {rows[i][i] for i in given} if all(i in given for i, _ in entries[c])}
        kept = {i for i in given if rows[i][i] in whole}
        inside = {i: {j: rows[i][j] for j in sorted(rows[i].keys() & kept)} for i in sorted(kept)}
        colours = {c for row in inside.values() for c in row.values()}
        whole = {c for c in colours if all(i in kept for i, _ in entries[c])}
        return Subgraph({i: {j: c for j, c in row.items() if c in whole} for i, row in inside.items()})

    def remove(self, colours: Iterable[int]) -> set[int]:
        """Remove colours, with the edge colours at the vertices that go. Return the vertices that they met."""
        pending, met = list(colours), set()
        for colour in pending:
            for i, j in self.entries.pop(colour, ()):
                met.add(i)
                if i == j:
                    pending += self.rows.pop(i).values()
                elif i in self.rows:
                    del self.rows[i][j]
        return met

    def peel(self, n: int, vertices: Iterable[int] | None = None) -> list[int]:
        """Remove the colours at each vertex that meets at most n, and return those vertices in order.

        The row of such a vertex in KX = 0 forces those colours to be 0, for almost every X.
        """
        peeled, pending = [], list(self.rows if vertices is None else vertices)
        while pending:
            row = self.rows.get(vertex := pending.pop())
            if row and _has_at_most(n, row.values()):
                peeled.append(vertex)
                pending += self.remove(row.values())
        return peeled

    def renumbered(self) -> tuple[tuple[tuple[int, int], ...], ...]:
        """Return the rows as a hashable value, with vertices and colours numbered from 0 in their order."""
        vertex = {i: k for k, i in enumerate(sorted(self.rows))}
        colour = {c: k for k, c in enumerate(sorted(self.entries))}
        return tuple(tuple(sorted((vertex[j], colour[c]) for j, c in self.rows[i].items())) for i in vertex)

    def growing(self, start: int) -> Iterator[int]:
        """Yield the vertices joined to ``start``, each time a nearest one of those with the most earlier neighbours."""
        links, distance, seen, queue = defaultdict[int, int](int), {start: 0}, set(), [(0, 0, 0, start)]
        while queue:
            if (vertex := heappop(queue)[-1]) not in seen:
                seen.add(vertex)
                yield vertex
                for other in self.rows[vertex].keys() - seen:
                    links[other] += 1
                    distance.setdefault(other, distance[vertex] + 1)
                    heappush(queue, (-links[other], distance[other], -len(self.rows[other]), other))


def _has_at_most(n: int, colours: Iterable[int]) -> bool:
    """Stop early, so that a hub costs little each time that it loses a neighbour."""
    seen = set()
    for colour in colours:
        seen.add(colour)
        if len(seen) > n:
            return False
    return True
