"""Lower bounds from subgraphs without shared colours: cliques, and cycles joined to a clique."""

from collections.abc import Iterator
from contextlib import suppress
from typing import TypeAlias

from rdag_exact.errors.limits import Budget, OverBudget
from rdag_exact.linear_forms.pattern import Evidence

from .subgraphs import Subgraph

Neighbours: TypeAlias = dict[int, set[int]]


def free_neighbours(graph: Subgraph) -> Neighbours:
    """Return the graph of the vertices and edges that have a colour to themselves."""
    free = {i for i in graph.rows if graph.is_free(i, i)}
    return {i: {j for j in graph.rows[i] if j != i and j in free and graph.is_free(i, j)} for i in sorted(free)}


def large_clique(neighbours: Neighbours, budget: Budget) -> list[int]:
    """Return a largest clique, or the best that the budget finds. With k vertices, k − 1 samples are never enough."""
    best: list[int] = []
    with suppress(OverBudget):
        for clique in _cliques(neighbours, best, budget):
            best[:] = clique
    return sorted(best)


def wheel(neighbours: Neighbours, n: int, budget: Budget) -> Evidence | None:
    """Find a cycle that is joined to a clique of n − 2 vertices. Then n samples are not always enough."""
    for hub, rim in hubs(neighbours, n, budget):
        if cycle := _cycle(neighbours, rim):
            return {"cycle": cycle[(first := cycle.index(min(cycle))) :] + cycle[:first], "hub": hub}
    return None


def hubs(neighbours: Neighbours, n: int, budget: Budget) -> Iterator[tuple[list[int], set[int]]]:
    """Yield each clique of n − 2 vertices, with their common neighbours."""
    if n == 2:
        yield [], set(neighbours)
    for hub in _cliques(neighbours, [0] * (n - 3), budget) if n > 2 else ():
        budget.spend(5 * sum(len(neighbours[vertex]) for vertex in hub))
        yield hub, set.intersection(*(neighbours[vertex] for vertex in hub))


def _cliques(neighbours: Neighbours, to_beat: list[int], budget: Budget) -> Iterator[list[int]]:
    """Yield the cliques with one vertex more than ``to_beat``, which the caller may lengthen, by branch and bound."""

    def by_degree(vertices: set[int]) -> list[int]:
        return sorted(vertices, key=lambda vertex: (len(neighbours[vertex]), vertex))

    clique: list[int] = []
    stack = [(by_degree(set(neighbours)), set(neighbours))]
    while stack:
        untried, candidates = stack[-1]
        if not untried or not len(clique) <= len(to_beat) < len(clique) + len(untried):
            stack.pop()
            del clique[-1:]
            continue
        clique.append(untried.pop())
        candidates.remove(clique[-1])
        if len(clique) > len(to_beat):
            yield list(clique)
        common = candidates & neighbours[clique[-1]]
        budget.spend(20 + 5 * len(common))
        stack.append((by_degree(common), common))


def _cycle(neighbours: Neighbours, vertices: set[int]) -> list[int]:
    """Return the first cycle among the vertices that a breadth-first search closes, or nothing."""
    parent: dict[int, int] = {}
    for root in sorted(vertices):
        queue = [] if root in parent else [root]
        parent.setdefault(root, root)
        for vertex in queue:
            for other in sorted(neighbours[vertex] & vertices):
                if other not in parent:
                    parent[other] = vertex
                    queue.append(other)
                elif other != parent[vertex]:
                    left, right = [vertex], [other]
                    for path in left, right:
                        while path[-1] != root:
                            path.append(parent[path[-1]])
                    shared = len(set(left) & set(right))
                    return left[: len(left) - shared + 1] + right[: len(right) - shared][::-1]
    return []
