"""Which models a search covers."""

from __future__ import annotations

import sys
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, TypedDict

from rdag_exact.errors import ArgumentError
from rdag_exact.errors.arguments import brief, instance, one_of, whole_number
from rdag_exact.models.colouring import Label
from rdag_exact.models.directed import RDAG
from rdag_exact.models.undirected import RCON
from rdag_exact.running.parcels import Parcel
from rdag_exact.search.user_functions import checked_function, function_name

from .dags import Edges, oriented
from .shapes import CRITERIA, Shape

ANY_NUMBER = range(sys.maxsize)
NUMBERS = ("edges", "vertex_colours", "edge_colours")
PROPERTIES = ("connected", "transitive", "edges_inside_colours", *CRITERIA)
SWITCHES = ("include_incompatible", "patterns", "directed", "labelled", "uncoloured_edges")
_ONLY_DIRECTED = ("dag", "transitive", *CRITERIA, "include_incompatible", "patterns")


class Space(NamedTuple):
    """A space of `select_model`, as conditions on a colouring. ``cyclic`` is about complete undirected graphs."""

    uncoloured_vertices: bool = False
    one_vertex_colour: bool = False
    uncoloured_edges: bool = False
    no_single_edge: bool = False
    cyclic: bool = False


SPACES = {
    "compatible": Space(),
    "uncoloured": Space(uncoloured_vertices=True, uncoloured_edges=True),
    "equal_variances": Space(one_vertex_colour=True, uncoloured_edges=True),
    "shared_variances": Space(uncoloured_edges=True),
    "by_child": Space(uncoloured_vertices=True),
    "bpec": Space(uncoloured_vertices=True, no_single_edge=True),
    "symmetry": Space(cyclic=True),
}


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
    directed: bool
    labelled: bool
    graph: RDAG | RCON | None
    space: str | None
    uncoloured_edges: bool
    where: Callable[[Any], Any] | None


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
    directed: bool = True
    labelled: bool = False
    space: str = "compatible"
    uncoloured_edges: bool = False
    # A predicate is held so that a shard can take it to another process, and by its name for results.
    where: Parcel | None = field(default=None, compare=False)
    where_name: str = ""
    # Whether one labelled graph may stand for all its copies, because nothing looks at the labels.
    weighted: bool = field(default=False, compare=False)

    @classmethod
    def read(cls, keywords: Mapping[str, Any]) -> Restrictions:
        """Check a user's keywords."""
        for name in keywords:
            one_of("a restriction", name, RestrictionKeywords.__annotations__)
        given = {name: value for name, value in keywords.items() if value is not None}
        fields: dict[str, Any] = {name: number_range(name, given[name]) for name in NUMBERS if name in given}
        fields |= {name: instance(name, given[name], bool) for name in SWITCHES if name in given}
        fields["properties"] = {name: instance(name, given[name], bool) for name in PROPERTIES if name in given}
        if "where" in given:
            where = checked_function("where", given["where"])
            fields |= {"where": Parcel(where), "where_name": function_name(where, "a predicate")}
        if "dag" in given and "graph" in given:
            raise ArgumentError("give dag or graph, not both")
        if "dag" in given or "graph" in given:
            graph = instance("dag", given["dag"], RDAG) if "dag" in given else given["graph"]
            fields |= _graph_fields(graph, fields.get("directed"))
        if given.get("space") == "symmetry":
            about_edges = given.keys() & {"graph", "edges", "edge_colours"} or fields.get("uncoloured_edges")
            if fields.setdefault("directed", False) or about_edges:
                raise ArgumentError("the space 'symmetry' fixes the edges and their colours, and is undirected")
        checked = cls(**fields, space=one_of("space", given.get("space", "compatible"), SPACES))
        if not checked.directed:
            for name in _ONLY_DIRECTED:
                if name in given and (given[name] or name not in SWITCHES):
                    raise ArgumentError(f"{name}= is about DAGs, so it cannot restrict undirected models")
            one_of("the space of undirected models", checked.space, ("compatible", "uncoloured", "symmetry"))
        if checked.space != "compatible" and (checked.patterns or checked.include_incompatible):
            raise ArgumentError(
                f"the space {checked.space!r} cannot be combined with patterns=True or include_incompatible=True"
            )
        return checked

    def identity(self) -> tuple[Any, ...]:
        """Return what a checkpoint depends on and `words` does not say."""
        return (self.dag, self.labels, self.where.task) if self.where else (self.dag, self.labels)

    def for_counting(self) -> Restrictions:
        """Return the same restrictions for a job that does not look at labels."""
        return replace(self, weighted=self.where is None)

    @property
    def rules(self) -> Space:
        """The conditions of ``space`` and of ``uncoloured_edges``."""
        return SPACES[self.space]._replace(uncoloured_edges=True) if self.uncoloured_edges else SPACES[self.space]

    @property
    def any_colouring(self) -> bool:
        """Whether edges may share a colour whatever the colours of their ends."""
        return self.include_incompatible or not self.directed

    def vertex_colours_on(self, size: int) -> range:
        """Return the numbers of vertex colours that a model of this size may have."""
        only = size if self.rules.uncoloured_vertices else int(self.rules.one_vertex_colour)
        return range(only, only + (only in self.vertex_colours)) if only else self.vertex_colours

    def vertices(self, vertices: int | None) -> int:
        """Check a user's number of vertices, which a given DAG makes optional."""
        if self.dag is not None and vertices is None:
            return len(self.labels)
        size = whole_number("vertices", vertices, 1)
        if self.dag is not None and size != len(self.labels):
            raise ArgumentError(f"vertices is {brief(size)}, but the given graph has {len(self.labels)}")
        return size

    @property
    def criteria(self) -> dict[str, bool]:
        """The properties that depend on the edge colours."""
        return {name: wanted for name, wanted in self.properties.items() if name in CRITERIA}

    @property
    def narrows(self) -> bool:
        """Whether any model is left out that Burnside's lemma counts."""
        return self != Restrictions(
            include_incompatible=self.include_incompatible, directed=self.directed, labelled=self.labelled
        )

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
        if len(set(colour)) not in self.vertex_colours_on(len(colour)):
            return None
        inside = self.properties.get("edges_inside_colours")
        if inside is not None and inside != shape.has_edge_inside(colour):
            return None
        keys: list[Hashable] = [0 if self.any_colouring else colour[child] for _, child in shape.edges]
        # The colourings of a cyclic space are not filtered but built, by `Frame.rows`.
        if self.rules.uncoloured_edges or self.rules.cyclic:
            keys = list(shape.edges)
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
        terms = (
            [] if self.dag is None else [f"the given {'DAG' if self.directed else 'graph'} with {len(self.dag)} edges"]
        )
        for name in NUMBERS:
            if (numbers := getattr(self, name)) != ANY_NUMBER:
                terms.append(f"{name} = {numbers_text(numbers)}")
        terms += [f"{name} = {wanted}" for name, wanted in self.properties.items()]
        terms += [f"space = {self.space}"] * (self.space not in ("compatible", "uncoloured"))
        terms += ["uncoloured_edges = True"] * self.uncoloured_edges
        terms += [f"where = {self.where_name}"] * bool(self.where_name)
        kind = "compatibly coloured DAGs" if self.directed else "coloured undirected graphs"
        if self.patterns or self.include_incompatible:
            kind = "patterns" if self.patterns else "DAGs with any colouring"
        elif self.space == "uncoloured":
            kind = "uncoloured DAGs" if self.directed else "uncoloured undirected graphs"
        kind = f"labelled {kind}" if self.labelled else kind
        return f"{kind} ({', '.join(terms)})" if terms else kind


def _graph_fields(graph: Any, directed: bool | None) -> dict[str, Any]:
    if not isinstance(graph, RDAG | RCON):
        raise ArgumentError(f"graph must be an RDAG or an RCON, not {type(graph).__name__}")
    if directed not in (None, graph.directed):
        raise ArgumentError(f"directed={directed} does not fit the given graph, which is an {graph.kind}")
    labels = graph.topological_order[::-1] if isinstance(graph, RDAG) else graph.vertices
    place = {label: k for k, label in enumerate(labels)}
    edges = tuple(sorted(oriented(place[tail], place[head], graph.directed) for tail, head in graph.edges))
    return {"labels": labels, "dag": edges, "directed": graph.directed}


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
