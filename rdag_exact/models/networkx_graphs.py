"""Models to and from networkx."""

import networkx as nx

from rdag_exact.errors import ArgumentError, ModelError

from .coloured_graph import ColouredGraph
from .colouring import Colour, Edge, Label, is_unnamed


def vertices_and_edges(
    graph: nx.Graph, colour: str, *, directed: bool
) -> tuple[dict[Label, Colour], dict[Edge, Colour]]:
    """Return the arguments of a model's constructor."""
    if not isinstance(graph, nx.Graph) or graph.is_multigraph() or graph.is_directed() != directed:
        wanted = "DiGraph" if directed else "Graph"
        raise ArgumentError(f"graph must be a networkx {wanted}, not {type(graph).__name__}")
    vertices, edges = _coloured(graph, colour)
    if colour == "colour" and _is_blank(vertices, edges) and not _is_blank(*_coloured(graph, "color")):
        raise ModelError("the graph has the attribute 'color' and not 'colour': pass colour='color' to use it")
    return vertices, edges


def _coloured(graph: nx.Graph, colour: str) -> tuple[dict[Label, Colour], dict[Edge, Colour]]:
    return dict(graph.nodes(data=colour)), {(tail, head): key for tail, head, key in graph.edges(data=colour)}


def _is_blank(vertices: dict[Label, Colour], edges: dict[Edge, Colour]) -> bool:
    return all(key is None for key in (*vertices.values(), *edges.values()))


def networkx_graph(model: ColouredGraph, colour: str) -> nx.Graph:
    """Return the model as a graph whose nodes and edges hold their named colours."""
    graph = nx.DiGraph() if model.directed else nx.Graph()
    for vertex, key in model.vertex_colours.items():
        graph.add_nodes_from([(vertex, {} if is_unnamed(key, model.vertex_classes[key]) else {colour: key})])
    for edge, key in model.edge_colours.items():
        graph.add_edges_from([(*edge, {} if is_unnamed(key, model.edge_classes[key]) else {colour: key})])
    return graph
