"""Which models a search covers."""

from __future__ import annotations

import sys
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypedDict

from rdag_exact.errors import ArgumentError
from rdag_exact.errors.arguments import brief, instance, one_of, whole_number
from rdag_exact.models.colouring import Label
from rdag_exact.models.directed import RDAG

from .dags import Edges
from .shapes import CRITERIA, Shape

ANY_NUMBER = range(sys.maxsize)
NUMBERS = ("edges", "vertex_colours", "edge_colours")
PROPERTIES = ("connected", "transitive", "edges_inside_colours", *CRITERIA)
SWITCHES = ("include_incompatible", "patterns")


class RestrictionKeywords(TypedDict, total=False):
    """The keywords that `all_models` describes."""

    dag: RDAG | None
    edges: int | range | None
    vertex_colours: int | range | None
    edge_colours: int | range | None
    connected: bool | None
    transitive: bool | None
    edges_inside_colours: bool | None
    equals_rcon: bool | None
    is_group: bool | None
    patterns: bool
    include_incompatible: bool


@dataclass(frozen=True)
class Restrictions:
    """The keywords, checked. A given DAG is held as its labels, children first, and its edges between their places."""

    labels: tuple[Label, ...] = ()
    dag: Edges | None = None
    edges: range = ANY_NUMBER
    vertex_colours: range = ANY_NUMBER
    edge_colours: range = ANY_NUMBER
    properties: Mapping[str, bool] = field(default_factory=dict)
    patterns: bool = False
    include_incompatible: bool = False
    # How many vertices have children. Only pattern tables ask for it.
    parents: int | None = None

    @classmethod
    def read(cls, keywords: Mapping[str, Any]) -> Restrictions:
        """Check a user's keywords."""
        for name in keywords:
            one_of("a restriction", name, ("dag", *NUMBERS, *PROPERTIES, *SWITCHES))
        given = {name: value for name, value in keywords.items() if value is not None}
        fields: dict[str, Any] = {name: number_range(name, given[name]) for name in NUMBERS if name in given}
        fields |= {name: instance(name, given[name], bool) for name in SWITCHES if name in given}
        fields["properties"] = {name: instance(name, given[name], bool) for name in PROPERTIES if name in given}
        if "dag" in given:
            dag = instance("dag", given["dag"], RDAG)
            fields["labels"] = labels = dag.topological_order[::-1]
            place = {label: k for k, label in enumerate(labels)}
            fields["dag"] = tuple(sorted((place[parent], place[child]) for parent, child in dag.edges))
        return cls(**fields)

    def vertices(self, vertices: int | None) -> int:
        """Check a user's number of vertices, which a given DAG makes optional."""
        if self.dag is not None and vertices is None:
            return len(self.labels)
        size = whole_number("vertices", vertices, 1)
        if self.dag is not None and size != len(self.labels):
            raise ArgumentError(f"vertices is {brief(size)}, but the given dag has {len(self.labels)}")
        return size

    @property
    def criteria(self) -> dict[str, bool]:
        """The properties that depend on the edge colours."""
        return {name: wanted for name, wanted in self.properties.items() if name in CRITERIA}

    @property
    def narrows(self) -> bool:
        """Whether any model is left out that `count_models` counts."""
        return self != Restrictions(include_incompatible=self.include_incompatible)

    def worth_growing(self, shape: Shape) -> bool:
        """Apply the conditions that survive the removal of a well-chosen edge."""
        wanted = self.properties.get
        return (
            (shape.transitive or not (wanted("transitive") or wanted("is_group")))
            and (shape.colliders_shielded or not wanted("equals_rcon"))
            and (shape.two_layers or not self.patterns)
            and (self.parents is None or sum(layers(shape)) <= self.parents)
        )

    def admits_graph(self, shape: Shape) -> bool:
        """Apply all the conditions on the uncoloured graph."""
        return (
            len(shape.edges) in self.edges
            and self.worth_growing(shape)
            and (self.parents is None or sum(layers(shape)) == self.parents)
            and self.properties.get("connected", shape.connected) == shape.connected
            and self.properties.get("transitive", shape.transitive) == shape.transitive
        )

    def bins(self, shape: Shape, colour: Sequence[int]) -> list[list[int]] | None:
        """Group the edges so that only those of one bin may share a colour, the largest bin first.

        Return ``None`` if the vertex colouring is ruled out.
        """
        if len(set(colour)) not in self.vertex_colours:
            return None
        inside = self.properties.get("edges_inside_colours")
        if inside is not None and inside != shape.has_edge_inside(colour):
            return None
        keys: list[Hashable] = [0 if self.include_incompatible else colour[child] for _, child in shape.edges]
        for name, criterion in CRITERIA.items():
            if self.properties.get(name):
                if (finer := criterion.keys(shape, colour)) is None:
                    return None
                keys = list(zip(keys, finer, strict=True))
        bins: dict[Hashable, list[int]] = {}
        for edge, key in enumerate(keys):
            bins.setdefault(key, []).append(edge)
        return sorted(bins.values(), key=len, reverse=True)

    def words(self) -> str:
        """Name the models covered, as a plural."""
        terms = [] if self.dag is None else [f"the given DAG with {len(self.dag)} edges"]
        for name in NUMBERS:
            if (numbers := getattr(self, name)) != ANY_NUMBER:
                terms.append(f"{name} = {numbers_text(numbers)}")
        terms += [f"{name} = {wanted}" for name, wanted in self.properties.items()]
        kind = "patterns" if self.patterns else "compatibly coloured DAGs"
        if self.include_incompatible and not self.patterns:
            kind = "DAGs with any colouring"
        return f"{kind} ({', '.join(terms)})" if terms else kind


def number_range(name: str, value: Any) -> range:
    """Return a number or a range of numbers as an increasing range."""
    if not isinstance(value, range):
        if not hasattr(value, "__index__"):
            raise ArgumentError(f"{name} must be an integer or a range, not {brief(value)}")
        value = range(whole_number(name, value), value + 1)
    if not value or min(value[0], value[-1]) < 0 or max(value[0], value[-1]) >= sys.maxsize:
        raise ArgumentError(f"{name} must hold at least one number, and only numbers from 0 to 2^63 - 2")
    increasing: range = value if value.step > 0 else value[::-1]
    return increasing


def numbers_text(numbers: range) -> str:
    """Return an increasing range in words."""
    if len(numbers) == 1:
        return str(numbers[0])
    return f"{numbers[0]} to {numbers[-1]}" + ("" if numbers.step == 1 else f" in steps of {numbers.step}")


def vertices_text(most: int, least: int | None = None) -> str:
    """Return a number of vertices, or a range of them, in words."""
    return f"{numbers_text(range(least or most, most + 1))} {'vertex' if most == 1 else 'vertices'}"


def layers(shape: Shape) -> tuple[int, ...]:
    """Return the vertex colouring of a pattern: 1 for a vertex with children, and 0 for the rest."""
    return tuple(int(bool(children)) for children in shape.children)
