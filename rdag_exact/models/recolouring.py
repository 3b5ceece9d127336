"""Models that differ only in their edge colours, for searches, which build millions."""

from typing import TypeVar

from .colouring import Colour
from .directed import RDAG
from .numbered import Numbered
from .undirected import RCON

Model = TypeVar("Model", bound=RDAG | RCON)


def recoloured(model: Model, numbers: tuple[int, ...], keys: tuple[Colour, ...]) -> Model:
    """Return a plain RDAG or RCON with other edge colours, numbered in order of first use. Nothing is checked again."""
    graph, copy = model.numbered, object.__new__(type(model))
    vars(copy).update(
        vertices=model.vertices,
        edges=model.edges,
        vertex_colour_keys=model.vertex_colour_keys,
        edge_colour_keys=keys,
        numbered=Numbered(graph.vertex_colour, graph.tails, graph.heads, numbers, graph.vertex_colour_count, len(keys)),
    )
    return copy
