"""Cut an RCON model into pieces, such that with n samples the MLE exists exactly where it does for every piece.

Vertices that meet few colours are peeled off. The rest is split along cliques whose colours are all unshared, since two
positive definite matrices that agree on such a clique extend to one.
"""

from collections.abc import Callable, Iterator
from heapq import heappop, heappush
from itertools import combinations_with_replacement, islice
from typing import Any, NamedTuple, TypeAlias

from rdag_exact.algebra.components import connected_components
from rdag_exact.linear_forms.pattern import Evidence

from .subgraphs import Subgraph

# The edges that one pass of MCS-M may follow in search of fill. Past that it may leave separators to the next pass.
_MOST_VISITS = 150_000
_ALWAYS_REPEATED = 300  # vertices up to which passes go on for as long as they split anything


class Split(NamedTuple):
    """Vertices whose neighbours form a clique, and the decomposition of the subgraph on both."""

    vertices: list[int]
    steps: "Steps"


# A vertex to peel, a split, or the piece that is left.
Steps: TypeAlias = list[int | Split | Subgraph]


def decompose(graph: Subgraph, n: int, *, peel: bool = True) -> Steps:
    """Return the steps that take a subgraph apart, along cliques of up to n vertices. The subgraph is used up."""
    most_colours = n if peel else 0
    steps: Steps = [*graph.peel(most_colours)]
    while graph.rows:
        before = len(graph.rows)
        for side in _sides(graph, n):
            side = [vertex for vertex in side if vertex in graph.rows]
            reach = {j for i in side for j in graph.rows[i]}
            if len(reach) == len(graph.rows):
                break
            if side:
                steps.append(Split(side, decompose(graph.within(reach), n, peel=peel)))
                steps += graph.peel(most_colours, graph.remove([graph.rows[i][i] for i in side]))
        # Passes that each take little off a large graph would need quadratic time.
        if before - len(graph.rows) <= before // 10 * (before > _ALWAYS_REPEATED):
            return [*steps, graph]
    return steps


def pieces(steps: Steps) -> Iterator[Subgraph]:
    """Yield the pieces of a decomposition."""
    for step in steps:
        if isinstance(step, Split):
            yield from pieces(step.steps)
        elif isinstance(step, Subgraph):
            yield step


def evidence(steps: Steps, proof_of: Callable[[Subgraph], Evidence | None]) -> list[Any] | None:
    """Return the steps as a certificate holds them, or ``None`` if a piece has no proof."""
    written: list[Any] = []
    for step in steps:
        if isinstance(step, Split):
            inner = evidence(step.steps, proof_of)
            written.append(inner and {"split": step.vertices, "steps": inner})
        else:
            written.append(proof_of(step) if isinstance(step, Subgraph) else step)
        if written[-1] is None:
            return None
    return written


def _sides(graph: Subgraph, n: int) -> list[list[int]]:
    """Return sets of vertices that can be split off in turn, by Tarjan's walk along an elimination order."""
    # Only free vertices can lie in a separator. So each connected set of other vertices and of shared colours ~c is
    # contracted to one node, which has a negative number.
    free = {i for i in graph.rows if graph.is_free(i, i)}
    shared = {~c: {i for i, _ in entries} for c, entries in graph.entries.items() if not graph.is_free(*entries[0])}
    ends = shared | {i: set(row) for i, row in graph.rows.items() if i not in free}
    neighbours, inside = {i: {j for j in graph.rows[i] if j in free and j != i} for i in free}, {i: [i] for i in free}
    for k, part in enumerate(connected_components({key: near - free for key, near in ends.items()})):
        neighbours[~k] = free & set().union(*(ends[key] for key in part))
        inside[~k] = [key for key in part if key >= 0]
        for i in neighbours[~k]:
            neighbours[i].add(~k)
    order = _elimination_order(neighbours)
    place, sides = {node: k for k, node in enumerate(order)}, []
    # For each place in the order, the later neighbours with fill, and the vertices eliminated into it.
    later = [{place[other] for other in neighbours[node] if place[other] > k} for k, node in enumerate(order)]
    below = [inside[node] for node in order]
    for k in range(len(order)):
        above, later[k] = later[k], set()
        clique = [order[other] for other in islice(above, n + 1)]
        pairs = combinations_with_replacement(clique, 2)
        if len(clique) <= n and free.issuperset(clique) and all(graph.is_free(*pair) for pair in pairs):
            sides.append(below[k])
        else:
            above.remove(parent := min(above))
            later[parent] = _joined(set.update, later[parent], above)
            below[parent] = _joined(list.extend, below[parent], below[k])
    return sides


def _joined(add: Callable[[Any, Any], None], first: Any, second: Any) -> Any:
    """Add the smaller collection to the larger, which keeps a long chain of them from taking quadratic time."""
    smaller, larger = sorted((first, second), key=len)
    add(larger, smaller)
    return larger


def _elimination_order(neighbours: dict[int, set[int]]) -> list[int]:
    """Order the nodes by MCS-M, whose fill is minimal and so crosses no clique separator."""
    weight, order = dict.fromkeys(neighbours, 0), []
    # Of equally heavy nodes the first to be raised wins, so a long graph is swept from one end and paths stay short.
    queue = [(0, 0, node) for node in sorted(neighbours)]
    while weight:
        if (node := heappop(queue)[-1]) not in weight:
            continue
        order.append(node)
        del weight[node]
        # A node gains weight if a path reaches it through lighter nodes only.
        seen, paths, raised = {node}, [(-1, node)], []
        visits_left = _MOST_VISITS // len(neighbours) + len(neighbours[node])
        while paths and (visits_left := visits_left - len(neighbours[paths[0][1]])) >= 0:
            heaviest, end = heappop(paths)
            for other in neighbours[end] - seen:
                seen.add(other)
                if other in weight:
                    heappush(paths, (max(heaviest, weight[other]), other))
                    raised += [other] * (weight[other] > heaviest)
        for other in raised:
            weight[other] += 1
            heappush(queue, (-weight[other], len(order), other))
    return order[::-1]
