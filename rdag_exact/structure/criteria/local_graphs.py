"""The small graphs that Theorem 3.4 and Proposition B.2 of Makam, Reichenbach and Seigal compare."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from rdag_exact.display.displayed import Displayed
from rdag_exact.display.parts import Drawing, Figure, Link, Node, Report, Table
from rdag_exact.errors import ArgumentError
from rdag_exact.models.colouring import Colour, Label
from rdag_exact.models.directed import RDAG
from rdag_exact.parametrisations.arguments import require_directed

_MOST_DRAWN = 40


@dataclass(frozen=True, eq=False, repr=False)
class LocalGraph(Displayed):
    """A coloured graph cut from a model, with the model's colours.

    ``vertices`` is ``{label: colour}``. An edge is (parent, child, colour), and two may join the same vertices.
    """

    name: str
    vertices: dict[Label, Colour]
    edges: tuple[tuple[Label, Label, Colour], ...]

    def _identity(self) -> tuple[Any, ...]:
        return frozenset(self.edges), self.name, self.vertices

    def _drawing(self) -> Drawing | None:
        if len(self.vertices) > _MOST_DRAWN:
            return None
        labels, node_colours = list(self.vertices), list(dict.fromkeys(self.vertices.values()))
        link_colours = list(dict.fromkeys(colour for _, _, colour in self.edges))
        nodes = [Node(str(label), node_colours.index(colour)) for label, colour in self.vertices.items()]
        links = [Link(labels.index(j), labels.index(i), link_colours.index(colour)) for j, i, colour in self.edges]
        return Drawing(nodes, links, list(map(str, node_colours)), list(map(str, link_colours)))

    def report(self) -> Report:
        """Describe the graph as plain data."""
        vertices = Table(("vertex", "colour"), [(str(v), str(colour)) for v, colour in self.vertices.items()])
        edges = Table(("edge", "colour"), [(f"{j} -> {i}", str(colour)) for j, i, colour in self.edges])
        return Report(
            self.name, "exact", [Figure(self._drawing), vertices, edges if self.edges else "It has no edges."]
        )


def vertex_graph(model: RDAG, vertex: Label) -> LocalGraph:
    """Return G_i: a vertex with the edges to its children. Theorem 3.4(b) compares these.

    Parameters
    ----------
    model : RDAG
    vertex : a vertex

    Examples
    --------
    >>> import rdag_exact as rd
    >>> rd.vertex_graph(rd.example("0.1"), 3).edges
    ((3, 1, 'red'), (3, 2, 'red'))
    """
    children = require_directed(model, "vertex_graph").children(vertex)
    return _local(model, f"G_{vertex}", [vertex, *children], [(vertex, k, (vertex, k)) for k in children])


def edge_graph(model: RDAG, parent: Label, child: Label) -> LocalGraph:
    """Return G_(j→i): the child i, with two edges to each common child k of i and j, in the colours of i → k and j → k.

    Theorem 3.4(c) compares these.

    Parameters
    ----------
    model : RDAG
    parent, child : the ends j and i of an edge

    Examples
    --------
    >>> import rdag_exact as rd
    >>> rd.edge_graph(rd.families.complete(3, "lags"), 3, 2).edges
    ((2, 1, 'lag1'), (2, 1, 'lag2'))
    """
    model = require_directed(model, "edge_graph")
    if model.vertex_number(child) not in model.numbered.outgoing[model.vertex_number(parent)]:
        raise ArgumentError(f"the model has no edge {model.edge_text((parent, child))}")
    common = [k for k in model.children(child) if (parent, k) in model.edge_colours]
    edges = [(child, k, (source, k)) for k in common for source in (child, parent)]
    return _local(model, f"G_({parent}→{child})", [child, *common], edges)


def butterfly_graph(model: RDAG, parent: Label, child: Label) -> LocalGraph:
    """Return the paths of two edges from one vertex to another, joined or not. Proposition B.2 compares these.

    Parameters
    ----------
    model : RDAG
    parent, child : vertices

    Examples
    --------
    >>> import rdag_exact as rd
    >>> rd.butterfly_graph(rd.example("diamond"), 4, 1).edges
    ((4, 2, 'red'), (2, 1, 'green'), (4, 3, 'red'), (3, 1, 'green'))
    """
    model = require_directed(model, "butterfly_graph")
    below = set(model.children(parent))
    middle = [k for k in model.parents(child) if k in below]
    edges = [(*edge, edge) for k in middle for edge in ((parent, k), (k, child))]
    return _local(model, f"The butterfly graph from {parent} to {child}", [parent, *middle, child], edges)


def _local(model: RDAG, name: str, vertices: Iterable[Label], edges: Iterable[tuple[Any, ...]]) -> LocalGraph:
    """Each edge is its two ends and the model's edge whose colour it takes."""
    coloured = tuple((j, i, model.edge_colours[edge]) for j, i, edge in edges)
    return LocalGraph(name, {vertex: model.vertex_colours[vertex] for vertex in vertices}, coloured)
