"""A model as plain data for the renderers."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from rdag_exact.display.parts import Drawing, Link, Node

from .colouring import Colour, Edge, Label, is_unnamed

if TYPE_CHECKING:
    from .coloured_graph import ColouredGraph

_MOST_VERTICES = 60
_MOST_EDGES = 150


def drawing(
    model: ColouredGraph, marked_vertices: Iterable[Label] = (), marked_edges: Iterable[Edge] = ()
) -> Drawing | None:
    """Return the picture of a model with some vertices and edges highlighted, or ``None`` if it is too large."""
    if len(model.vertices) > _MOST_VERTICES or len(model.edges) > _MOST_EDGES:
        return None
    return whole_drawing(model, marked_vertices, marked_edges)


def whole_drawing(
    model: ColouredGraph, marked_vertices: Iterable[Label] = (), marked_edges: Iterable[Edge] = ()
) -> Drawing:
    """Return the picture of a model of any size. An edge may be marked by its ends in either order."""
    graph = model.numbered
    node_colours, node_names = _named(model.vertex_classes)
    link_colours, link_names = _named(model.edge_classes)
    vertices, edges = set(marked_vertices), set(map(frozenset, marked_edges))
    nodes = [
        Node(str(vertex), node_colours[colour], vertex in vertices)
        for vertex, colour in zip(model.vertices, graph.vertex_colour, strict=True)
    ]
    links = [
        Link(tail, head, link_colours[colour], frozenset(edge) in edges)
        for edge, tail, head, colour in zip(model.edges, graph.tails, graph.heads, graph.edge_colour, strict=True)
    ]
    return Drawing(nodes, links, node_names, link_names, model.directed)


def _named(classes: Mapping[Colour, Sequence[Any]]) -> tuple[list[int | None], list[str]]:
    """Return each colour's place among the named colours, and their names."""
    places: list[int | None] = []
    names: list[str] = []
    for colour, members in classes.items():
        places.append(None if is_unnamed(colour, members) else len(names))
        if places[-1] is not None:
            names.append(str(colour))
    return places, names
