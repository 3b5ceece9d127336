"""Models to and from networkx."""

import networkx as nx

from rdag_exact.errors import ArgumentError, ModelError, NotApplicableError
from rdag_exact.errors.arguments import brief, instance

from ..colouring import Colour, Edge, Label, is_unnamed
from ..graph_value import GraphValue


def vertices_and_edges(
    graph: nx.Graph, colour: str, *, directed: bool
) -> tuple[dict[Label, Colour], dict[Edge, Colour]]:
    """Return the arguments of a model's constructor."""
    if not isinstance(graph, nx.Graph) or graph.is_multigraph() or graph.is_directed() != directed:
        wanted = "DiGraph" if directed else "Graph"
        raise ArgumentError(f"graph must be a networkx {wanted}, not {type(graph).__name__}")
    vertices = dict(graph.nodes(data=instance("colour", colour, str)))
    edges = {(tail, head): key for tail, head, key in graph.edges(data=colour)}
    if all(key is None for key in (*vertices.values(), *edges.values())):
        # A graph without the default attribute is uncoloured, but one without the attribute asked for is a slip.
        found = {key for *_, attributes in (*graph.nodes(data=True), *graph.edges(data=True)) for key in attributes}
        if colour == "colour" and "color" in found:
            raise ModelError("the graph has the attribute 'color' and not 'colour': pass colour='color' to use it")
        if colour != "colour" and found and colour not in found:
            raise ModelError(f"the graph has no attribute {brief(colour)}; it has {brief(sorted(map(str, found)))}")
    return vertices, edges


def networkx_graph(model: GraphValue, colour: str) -> nx.Graph:
    """Return the model as a graph whose nodes and edges hold their named colours."""
    instance("colour", colour, str)
    if model.numbered.covariances:
        raise NotApplicableError("a networkx graph has one kind of edge, so it cannot hold bidirected edges as well")
    graph = nx.Graph() if model.kind == "RCON" else nx.DiGraph()
    for vertex, key in model.vertex_colours.items():
        graph.add_nodes_from([(vertex, {} if is_unnamed(key, model.vertex_classes[key]) else {colour: key})])
    for edge, key in model.edge_colours.items():
        graph.add_edges_from([(*edge, {} if is_unnamed(key, model.edge_classes[key]) else {colour: key})])
    return graph
