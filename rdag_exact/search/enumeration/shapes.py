"""What the graph and its vertex colours already decide, before any edge has a colour.

The criteria behind `equals_rcon` and `is_group` give the verdicts. The conditions here are only necessary: they
rule out most colourings unseen.
"""

from collections.abc import Callable, Hashable, Sequence
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

from rdag_exact.algebra.components import connected_components
from rdag_exact.models.numbered import Numbered
from rdag_exact.structure.criteria.failures import group_failure, rcon_failure

from .dags import Edges


class Shape:
    """A DAG with the properties that searches ask about."""

    def __init__(self, size: int, edges: Edges) -> None:
        self.edges = edges
        self.parents: list[set[int]] = [set() for _ in range(size)]
        self.children: list[set[int]] = [set() for _ in range(size)]
        for parent, child in edges:
            self.parents[child].add(parent)
            self.children[parent].add(child)
        self.transitive = all(self.parents[parent] <= self.parents[child] for parent, child in edges)
        self.two_layers = not any(self.parents[parent] for parent, _ in edges)
        self.colliders_shielded = all(
            one in self.parents[other] or other in self.parents[one]
            for parents in self.parents
            for one, other in combinations(parents, 2)
        )
        families = {child: {child, *parents} for child, parents in enumerate(self.parents)}
        self.connected = len(next(connected_components(families))) == size

    def has_edge_inside(self, colour: Sequence[int]) -> bool:
        """Whether an edge joins two vertices of one colour."""
        return any(colour[parent] == colour[child] for parent, child in self.edges)


shape_of = lru_cache(maxsize=64)(Shape)


def _colours(vertices: set[int], colour: Sequence[int]) -> tuple[int, ...]:
    return tuple(sorted([colour[vertex] for vertex in vertices]))


def _rcon_keys(shape: Shape, colour: Sequence[int]) -> list[Hashable] | None:
    """Theorem 3.4, with each edge colour replaced by the colour of its children."""
    if not shape.colliders_shielded:
        return None
    below = {(own, _colours(children, colour)) for own, children in zip(colour, shape.children, strict=True)}
    if len(below) > len(set(colour)):
        return None
    return [(colour[i], _colours(shape.children[j] & shape.children[i], colour)) for j, i in shape.edges]


def _group_keys(shape: Shape, colour: Sequence[int]) -> list[Hashable] | None:
    """Proposition B.2, with only the vertex colours of each butterfly."""
    if not shape.transitive:
        return None
    return [(colour[i], colour[j], _colours(shape.children[j] & shape.parents[i], colour)) for j, i in shape.edges]


class Criterion(NamedTuple):
    """A property of models. ``keys`` gives ``None`` if it must fail, or keys that edges of one colour must share."""

    keys: Callable[[Shape, Sequence[int]], list[Hashable] | None]
    failure: Callable[[Numbered], object]


CRITERIA = {"equals_rcon": Criterion(_rcon_keys, rcon_failure), "is_group": Criterion(_group_keys, group_failure)}
