"""Coloured path diagrams: linear structural equations with feedback and correlated errors."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from itertools import combinations
from math import comb
from typing import Any, Self

from rdag_exact.errors import NotApplicableError

from .coloured_graph import ColouredGraph
from .colouring import Colour, Edge, Edges, Label, Vertices
from .directed import RDAG
from .undirected import RCON


class _Covariances(RCON):
    """The bidirected edges, which are checked and numbered like undirected ones."""

    def edge_text(self, edge: Edge) -> str:
        return f"{edge[0]} <-> {edge[1]}"


class PathDiagram(ColouredGraph):
    """The model X = ΛX + ε, whose covariance is Σ = (I − Λ)⁻¹Ω(I − Λ)⁻ᵀ, with equal entries of Λ and of Ω by colour.

    ``dimension`` counts the parameters. The set of distributions may have fewer dimensions: see `identifiability`.

    Parameters
    ----------
    vertices, edges : mapping or list
        As for `RDAG`, but the edges may form cycles.
    covariances : mapping or list
        ``{(one end, other end): colour}`` for each pair of correlated errors, once. These colours are a third
        name space.

    Attributes
    ----------
    covariances, covariance_colour_keys : tuple
    covariance_colours, covariance_classes, covariance_colour_names : mapping
        Like their counterparts for the edges.

    Examples
    --------
    >>> import rdag_exact as rd
    >>> rd.PathDiagram(["x", "y", "z"], {("x", "y"): "a", ("y", "z"): "a"}, [("x", "y")])
    PathDiagram.parse('x, y, z; a: x -> y, y -> z; x <-> y')
    """

    kind = "PathDiagram"

    covariances: tuple[Edge, ...]
    covariance_colour_keys: tuple[Colour, ...]
    covariance_colours: Mapping[Edge, Colour]
    covariance_classes: Mapping[Colour, tuple[Edge, ...]]
    covariance_colour_names: Mapping[Colour, str]

    def __init__(self, vertices: Vertices, edges: Edges | None = None, covariances: Edges = ()) -> None:
        super().__init__(vertices, edges)
        pairs = _Covariances(self.vertices, covariances)
        graph = pairs.numbered
        triples = tuple(zip(graph.tails, graph.heads, graph.edge_colour, strict=True))
        vars(self).update(
            covariances=pairs.edges,
            covariance_colour_keys=pairs.edge_colour_keys,
            covariance_colours=pairs.edge_colours,
            covariance_classes=pairs.edge_classes,
            covariance_colour_names=pairs.edge_colour_names,
            numbered=replace(self.numbered, covariances=triples, covariance_colour_count=graph.edge_colour_count),
            _pairs=pairs,
        )

    @property
    def dimension(self) -> int:
        """The number of parameters, which is the number of colours."""
        return super().dimension + len(self.covariance_colour_keys)

    @cached_property
    def is_acyclic(self) -> bool:
        """Whether the directed edges form no cycle."""
        return self.numbered.cycle is None

    def uncoloured(self) -> "PathDiagram":
        """Return the usual model on the same graph, where each vertex and edge has its own colour."""
        return PathDiagram(self.vertices, self.edges, self.covariances)

    def to_rdag(self) -> RDAG:
        """Return the same model as an `RDAG`, if it has no cycle and no bidirected edge."""
        if self.covariances or not self.is_acyclic:
            raise NotApplicableError("a path diagram with a cycle or a bidirected edge is not an RDAG")
        return RDAG(self.vertex_colours, self.edge_colours)

    @cached_property
    def equivalent_rdag(self) -> RDAG | None:
        """An RDAG with the same distributions, where bidirected edges can simply be directed; otherwise ``None``.

        That is so if there is no cycle, and each component of bidirected edges is a full multivariate regression:
        complete, with the same parents for all its vertices, and nothing tied. lavaan's defaults often give this.
        """
        graph, arrows = self.numbered, dict[Edge, None]()
        blocks = [own for own in graph.error_components() if len(own) > 1]
        if graph.cycle or graph.covariance_colour_count != sum(comb(len(own), 2) for own in blocks):
            return None
        for own in blocks:
            for i in own:
                ties = [graph.vertex_classes[graph.vertex_colour[i]]]
                ties += [graph.edge_classes[colour] for colour in graph.incoming[i].values()]
                if max(map(len, ties)) > 1 or graph.incoming[i].keys() != graph.incoming[own[0]].keys():
                    return None
            arrows.update(dict.fromkeys(combinations([self.vertices[i] for i in own], 2)))
        return RDAG(self.vertex_colours, {**self.edge_colours, **arrows})

    def with_covariance(self, one: Label, other: Label, colour: Colour = None) -> Self:
        """Add a bidirected edge, or give one that is there another colour."""
        return self._with("covariance", (one, other), colour)

    def without_covariance(self, one: Label, other: Label) -> Self:
        """Remove a bidirected edge."""
        return self._without("covariance", (one, other))

    def _value(self) -> tuple[frozenset[Any], frozenset[Any]]:
        vertices, edges = super()._value()
        return vertices, edges | vars(self)["_pairs"]._value()[1]

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (dict(self.vertex_colours), dict(self.edge_colours), dict(self.covariance_colours))


def without_diagrams(model: object, purpose: str) -> object:
    """Return a path diagram that is a DAG as an RDAG, and refuse any other. ``purpose`` names the caller."""
    if not isinstance(model, PathDiagram):
        return model
    if model.covariances or not model.is_acyclic:
        raise NotApplicableError(f"{purpose} is not available for a path diagram with a cycle or a bidirected edge")
    return model.to_rdag()
