"""Improve the best model by small changes. This proves nothing, but a good model lets the search prune sooner."""

from collections import Counter
from collections.abc import Hashable, Iterator
from functools import cache
from graphlib import CycleError, TopologicalSorter
from itertools import combinations
from math import inf, log
from typing import TypeAlias

from .finalists import Finalists
from .problem import Problem
from .scatter import Family, elements
from .work import EXACT_STEPS, Work

# The colour of each vertex, and of each edge. An edge colour that enters two vertex colours counts as two.
Labels: TypeAlias = tuple[list[int], dict[tuple[int, int], Hashable]]


def climb(problem: Problem, finalists: Finalists, work: Work) -> None:
    """Move to the best neighbour until none is better, in a space with shared variances."""

    @cache
    def score(family: Family) -> float:
        work.spend(EXACT_STEPS + 5 * len(family.edges))
        residual, size = problem.scatter.rounded(problem.scatter.residual(family)), family.members.bit_count()
        return problem.n * size * log(residual / size) + problem.weight * (1 + len(family.colours)) if residual else inf

    best = None
    while finalists.levels and best is not finalists.levels[0]:
        best = finalists.levels[0]
        for vertices, edges in _neighbours(problem, best.models[0]):
            work.spend(20 + len(edges))
            families = _families(vertices, edges)
            if sum(map(score, families)) < finalists.ceiling and _obeys(problem, list(edges)):
                finalists.offer_dag(families, work)


def topological_order(size: int, edges: list[tuple[int, int]]) -> list[int]:
    """Return the vertices, parents first, or raise `CycleError`."""
    return list(TopologicalSorter({v: [j for j, i in edges if i == v] for v in range(size)}).static_order())


def _obeys(problem: Problem, edges: list[tuple[int, int]]) -> bool:
    try:
        topological_order(problem.size, edges)
    except CycleError:
        return False
    required = {(j, i) for i, parents in enumerate(problem.required) for j in elements(parents)}
    return required <= set(edges) and max(Counter(i for _, i in edges).values(), default=0) <= problem.max_parents


def _families(vertices: list[int], edges: dict[tuple[int, int], Hashable]) -> list[Family]:
    colours: dict[int, dict[Hashable, list[tuple[int, int]]]] = {label: {} for label in vertices}
    for edge, colour in edges.items():
        colours[vertices[edge[1]]].setdefault(colour, []).append(edge)
    return [
        Family.of(sum(1 << v for v, own in enumerate(vertices) if own == label), classes.values())
        for label, classes in colours.items()
    ]


def _neighbours(problem: Problem, model: tuple[Family, ...]) -> Iterator[Labels]:
    size, shared = problem.size, problem.space.edges == "shared"
    vertices = [next(k for k, family in enumerate(model) if family.members >> v & 1) for v in range(size)]
    labels = [[(k, c) for c in range(len(family.colours))] for k, family in enumerate(model)]
    edges: dict[tuple[int, int], Hashable] = {
        edge: (k, c) for k, family in enumerate(model) for c, colour in enumerate(family.colours) for edge in colour
    }
    for child in range(size):
        for label in range(len(model) + 1):
            yield [label if v == child else own for v, own in enumerate(vertices)], edges
        for parent in elements(problem.allowed[child]):
            others = {edge: colour for edge, colour in edges.items() if edge not in ((parent, child), (child, parent))}
            yield vertices, others
            for colour in ["new", *labels[vertices[child]] * shared]:
                yield vertices, others | {(parent, child): colour}
    for first, second in combinations(range(len(model)), 2):
        yield [first if own == second else own for own in vertices], edges
    for kept, merged in combinations([label for own in labels for label in own] * shared, 2):
        joined = [kept[0] if own == merged[0] else own for own in vertices]
        yield joined, {edge: kept if colour == merged else colour for edge, colour in edges.items()}
