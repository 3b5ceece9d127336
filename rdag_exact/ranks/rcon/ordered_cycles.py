"""A lower bound on the weak threshold above the largest clique.

With n = 2, the rows of a sample put the vertices in an order, and a cycle that follows it has a semidefinite stress.
So no sample is good if every order has such a cycle. The proof splits cases on the directions of the edges.
"""

from collections.abc import Iterable
from itertools import product

from rdag_exact.errors.limits import Budget
from rdag_exact.linear_forms.pattern import Evidence

from .cliques import Neighbours, hubs

_Arc = tuple[int, int]
_Paths = dict[int, dict[int, list[int]]]


def ordered_cycles(neighbours: Neighbours, n: int, budget: Budget) -> Evidence | None:
    """Find a clique of n − 2 vertices whose common neighbours have such a cycle in every order."""
    for hub, rim in hubs(neighbours, n, budget):
        graph = {i: neighbours[i] & rim for i in sorted(rim)}
        first = max(graph, key=lambda i: len(graph[i]), default=None)
        if first is not None and (cases := _cases(graph, first, budget)):
            return {"hub": hub, "first": first, "cases": cases}
    return None


def _cases(graph: Neighbours, first: int, budget: Budget) -> list[list[int]] | None:
    """Return the tree of cases in preorder: an edge splits a case, and a cycle closes one."""
    cases, pending = [], [[(first, j) for j in sorted(graph[first])]]
    while pending:
        arcs = pending.pop()
        later, earlier = _paths(graph, arcs, budget), _paths(graph, [(j, i) for i, j in arcs], budget)
        closed = (later[i][j] for i in graph for j in sorted(graph[i]) if len(later[i].get(j, ())) > 2)
        if cycle := next(closed, None):
            cases.append(cycle)
        elif edge := _next_edge(graph, earlier, later, budget):
            cases.append(list(edge))
            pending += [*arcs, edge[::-1]], [*arcs, edge]
        else:
            return None
    return cases


def _paths(vertices: Iterable[int], arcs: list[_Arc], budget: Budget) -> _Paths:
    """Return a path from each vertex to each that it reaches, and one of several arcs if there is any."""
    heads: dict[int, list[int]] = {i: [] for i in vertices}
    for i, j in arcs:
        heads[i].append(j)
    paths = {}
    for start in heads:
        paths[start] = found = {start: [start]}
        for i in (queue := [start]):
            for j in heads[i]:
                queue += [j] * (j not in found)
                if len(found.get(j, ())) <= 2:
                    found[j] = [*found[i], j]
        budget.spend(10 * len(queue))
    return paths


def _next_edge(graph: Neighbours, earlier: _Paths, later: _Paths, budget: Budget) -> _Arc | None:
    """Return an edge without a direction: one that closes a cycle one way, or else that joins the most paths."""

    def gain(edge: _Arc) -> tuple[int, int]:
        ways = [list(product(earlier[i], later[j])) for i, j in (edge, edge[::-1])]
        budget.spend(20 + sum(map(len, ways)))
        return sum(sum(j in graph[i] for i, j in pairs) > 1 for pairs in ways), len(ways[0]) * len(ways[1])

    edges = ((i, j) for i in graph for j in sorted(graph[i]) if i < j and j not in later[i] and i not in later[j])
    return max(edges, key=gain, default=None)
