"""Cut an RCON model into pieces, such that with n samples the MLE exists exactly where it does for every piece.

Vertices that meet few colours are peeled off. The rest is split along cliques whose colours are all unshared, since two
positive definite matrices that agree on such a clique extend to one.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from heapq import heappop, heappush
from itertools import combinations_with_replacement
from typing import Any, NamedTuple, TypeAlias

from rdag_exact.linear_forms.pattern import Evidence

from .subgraphs import Subgraph

# The vertices that one pass of MCS-M may visit in all. Past that it finds fewer separators, and the next pass more.
_MOST_VISITS = 40_000


class Split(NamedTuple):
    """Vertices whose neighbours form a clique, and the decomposition of the subgraph on both."""

    vertices: list[int]
    steps: "Steps"


# A vertex to peel, a split, or the piece that is left.
Steps: TypeAlias = list[int | Split | Subgraph]


def decompose(graph: Subgraph, n: int) -> Steps:
    """Return the steps that take a subgraph apart. The subgraph is used up."""
    steps: Steps = [*graph.peel(n)]
    while graph.rows:
        before = len(steps)
        for side in _sides(graph):
            side = [vertex for vertex in side if vertex in graph.rows]
            reach = {j for i in side for j in graph.rows[i]}
            if len(reach) == len(graph.rows):
                break
            if side:
                steps.append(Split(side, decompose(graph.within(reach), n)))
                steps += graph.peel(n, graph.remove([graph.rows[i][i] for i in side]))
        if len(steps) == before:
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


def _sides(graph: Subgraph) -> list[list[int]]:
    """Return sets of vertices that can be split off in turn, by Tarjan's walk along an elimination order."""
    # A shared colour c is a further node ~c, joined to its vertices, which keeps them on one side.
    neighbours = {i: row.keys() - {i} for i, row in graph.rows.items()}
    for colour, entries in graph.entries.items():
        if not graph.is_free(*entries[0]):
            neighbours[~colour] = {i for i, _ in entries}
            for i, _ in entries:
                neighbours[i].add(~colour)
    order = _elimination_order(neighbours)
    place, below, sides = {node: k for k, node in enumerate(order)}, defaultdict[int, list[int]](list), []
    for node in order:
        later, side = {other for other in neighbours.pop(node) if place[other] > place[node]}, below.pop(node, [])
        side += [node] * (node >= 0)
        if min(later, default=0) >= 0 and all(graph.is_free(*pair) for pair in combinations_with_replacement(later, 2)):
            sides.append(side)
        else:
            parent = min(later, key=place.__getitem__)
            neighbours[parent] |= later
            side, below[parent] = sorted((side, below[parent]), key=len)
            below[parent] += side
    return sides


def _elimination_order(neighbours: dict[int, set[int]]) -> list[int]:
    """Order the nodes by MCS-M, whose fill is minimal and so crosses no clique separator."""
    weight, order = dict.fromkeys(neighbours, 0), []
    queue = [(0, node) for node in sorted(neighbours)]
    while weight:
        if (node := heappop(queue)[1]) not in weight:
            continue
        order.append(node)
        del weight[node]
        # A node gains weight if a path reaches it through lighter nodes only.
        seen, paths, raised = {node}, [(-1, node)], []
        for _ in range(_MOST_VISITS // len(neighbours) + 1):
            if not paths:
                break
            heaviest, end = heappop(paths)
            for other in neighbours[end] - seen:
                seen.add(other)
                if other in weight:
                    heappush(paths, (max(heaviest, weight[other]), other))
                    raised += [other] * (weight[other] > heaviest)
        for other in raised:
            weight[other] += 1
            heappush(queue, (-weight[other], other))
    return order[::-1]
