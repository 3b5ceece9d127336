"""Restricted DAG models (Makam, Reichenbach and Seigal, Definition 2.1)."""

from __future__ import annotations

from rdag_exact.errors import NotApplicableError

from .coloured_graph import ColouredGraph, require_acyclic
from .colouring import Edges, Label, Vertices
from .undirected import RCON


class RDAG(ColouredGraph):
    """A Gaussian model on a coloured DAG: vertices of one colour share a variance, and edges a coefficient.

    Parameters
    ----------
    vertices : mapping or list
        ``{label: colour}``. A colour of ``None`` is a colour of its own, and so is each member of a plain list.
        Such a colour is keyed by its vertex or edge, or by `Own` if a named colour has that key.
    edges : mapping or list
        ``{(parent, child): colour}``. Edge colours and vertex colours are separate name spaces.

    Raises
    ------
    ModelError
        For a cycle, a loop, an edge to an unknown vertex, or, if ``edges`` is left out, vertices that look like edges.

    Examples
    --------
    >>> import rdag_exact as rd
    >>> rd.RDAG({1: "blue", 2: "blue", 3: "black"}, {(3, 1): "red", (3, 2): "red"})
    RDAG.parse('blue: 1, 2; black: 3; red: 3 -> 1, 3 -> 2')
    """

    kind = "RDAG"

    def __init__(self, vertices: Vertices, edges: Edges | None = None) -> None:
        super().__init__(vertices, edges)
        require_acyclic(self)

    def parents(self, vertex: Label) -> tuple[Label, ...]:
        """Return the parents of a vertex."""
        return tuple(self.vertices[other] for other in self.numbered.incoming[self.vertex_number(vertex)])

    def children(self, vertex: Label) -> tuple[Label, ...]:
        """Return the children of a vertex."""
        return tuple(self.vertices[other] for other in self.numbered.outgoing[self.vertex_number(vertex)])

    @property
    def topological_order(self) -> tuple[Label, ...]:
        """The vertices, parents before children."""
        return tuple(self.vertices[vertex] for vertex in self.numbered.order)

    def uncoloured(self) -> RDAG:
        """Return the usual DAG model on the same graph, where each vertex and edge has its own colour."""
        return RDAG(self.vertices, self.edges)

    def to_rcon(self) -> RCON:
        """Return the RCON model on the same coloured graph without directions. `equals_rcon` compares the two."""
        return RCON(self.vertex_colours, self.edge_colours)


def clash_text(model: RDAG) -> str | None:
    """Say which two edges break compatibility (Definition 2.5), or return ``None`` if none do."""
    if model.numbered.clash is None:
        return None
    first, second = (model.edges[edge] for edge in model.numbered.clash)
    return (
        f"the edges {model.edge_text(first)} and {model.edge_text(second)} share the colour "
        f"{model.edge_colours[first]}, but their children have the colours "
        f"{model.vertex_colours[first[1]]} and {model.vertex_colours[second[1]]}"
    )


def require_compatible(model: RDAG, purpose: str) -> None:
    """Refuse a colouring that is not compatible, naming two edges at fault."""
    if clash := clash_text(model):
        raise NotApplicableError(f"{purpose} needs a compatible colouring: {clash}")
