"""A model as plain data for the renderers."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, Protocol, runtime_checkable

from rdag_exact.display.parts import Drawing, Link, Node

from .colouring import Colour, Edge, Label, is_unnamed
from .graph_value import GraphValue

# Past these sizes a picture that fits in a notebook's cell can no longer be read.
_MOST_NODES = 60
_MOST_LINKS = 200
_MOST_LISTED = 6


@runtime_checkable
class OnBlocks(Protocol):
    """What the picture of an invariant model shows."""

    blocks: Mapping[Label, tuple[Label, ...]]
    block_edges: tuple[Edge, ...]
    generators: tuple[Mapping[Label, Label], ...]
    orbits: tuple[tuple[Label, ...], ...]
    representatives: tuple[Label, ...]
    edge_colours: Mapping[Edge, Colour]


def drawing(
    model: GraphValue, marked_vertices: Iterable[Label] = (), marked_edges: Iterable[Edge] = ()
) -> Drawing | None:
    """Return the picture of a model with some vertices and edges highlighted, or ``None`` if it is too large.

    An edge may be marked by its ends in either order. An invariant model shows its blocks unless something is marked.
    """
    vertices, edges = set(marked_vertices), set(map(frozenset, marked_edges))
    if isinstance(model, OnBlocks) and not vertices and not edges:
        return _block_drawing(model) if _is_legible(model.blocks, model.block_edges) else None
    links = (*model.edges, *model.numbered.covariances)
    return _vertex_drawing(model, vertices, edges) if _is_legible(model.vertices, links) else None


def whole_drawing(model: GraphValue) -> Drawing:
    """Return the picture of a model of any size."""
    return _block_drawing(model) if isinstance(model, OnBlocks) else _vertex_drawing(model, (), ())


def _is_legible(nodes: Collection[Label], links: Collection[Any]) -> bool:
    return len(nodes) <= _MOST_NODES and len(links) <= _MOST_LINKS


def _block_drawing(model: OnBlocks) -> Drawing:
    """One node for each block. Each orbit of blocks or of edges is a colour, and what the group fixes is plain."""
    place = {block: number for number, block in enumerate(model.blocks)}
    moved = {first: orbit for first, orbit in zip(model.representatives, model.orbits, strict=True) if len(orbit) > 1}
    node_colours = {block: number for number, orbit in enumerate(moved.values()) for block in orbit}
    nodes = [
        Node(str(block), node_colours.get(block), note="" if members == (block,) else _listed(members))
        for block, members in model.blocks.items()
    ]
    by_colour: dict[Colour, list[Edge]] = {}
    for parent, child in model.block_edges:
        colour = model.edge_colours[model.blocks[parent][0], model.blocks[child][0]]
        by_colour.setdefault(colour, []).append((parent, child))
    orbits = [orbit for orbit in by_colour.values() if len(orbit) > 1]
    link_colours = {edge: number for number, orbit in enumerate(orbits) for edge in orbit}
    links = [Link(place[edge[0]], place[edge[1]], link_colours.get(edge)) for edge in model.block_edges]
    link_names = ["orbit of {} → {}".format(*orbit[0]) for orbit in orbits]
    return Drawing(nodes, links, [f"orbit of {block}" for block in moved], link_names)


def _listed(labels: Sequence[Label]) -> str:
    return ", ".join(map(str, labels if len(labels) <= _MOST_LISTED else [*labels[:2], "…", labels[-1]]))


def _vertex_drawing(model: GraphValue, vertices: Collection[Label], edges: Collection[frozenset[Label]]) -> Drawing:
    graph = model.numbered
    node_colours, node_names = _named(model.vertex_classes, model.vertex_colour_names)
    link_colours, link_names = _named(model.edge_classes, model.edge_colour_names)
    nodes = [
        Node(str(vertex), node_colours[colour], vertex in vertices)
        for vertex, colour in zip(model.vertices, graph.vertex_colour, strict=True)
    ]
    links = [
        Link(tail, head, link_colours[colour], frozenset(edge) in edges)
        for edge, tail, head, colour in zip(model.edges, graph.tails, graph.heads, graph.edge_colour, strict=True)
    ]
    colours, names = _named(getattr(model, "covariance_classes", {}), getattr(model, "covariance_colour_names", {}))
    for one, other, colour in graph.covariances:
        number = colours[colour]
        links.append(Link(one, other, None if number is None else len(link_names) + number, is_bidirected=True))
    link_names += names
    return Drawing(nodes, links, node_names, link_names, model.kind != "RCON")


def _named(
    classes: Mapping[Colour, Sequence[Any]], name_of: Mapping[Colour, str]
) -> tuple[list[int | None], list[str]]:
    """Return each colour's place among the named colours, and their names. Sorting keeps styles alike across models."""
    names = {colour: name_of[colour] for colour, members in classes.items() if not is_unnamed(colour, members)}
    ordered = sorted(names, key=lambda colour: re.sub("[0-9]+", lambda digits: digits[0].zfill(12), names[colour]))
    place = {colour: number for number, colour in enumerate(ordered)}
    return [place.get(colour) for colour in classes], [names[colour] for colour in ordered]
