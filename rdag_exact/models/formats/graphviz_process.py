"""A script that parses DOT from standard input and prints the graph as JSON. Its arguments name the attributes.

Graphviz runs in a process of its own because it exits when memory runs out, and because it reports only on standard
error that it has split a name in two or given up half-way.
"""

import json
import sys
from typing import Any

if __name__ == "__main__":
    import pygraphviz

    graph = pygraphviz.AGraph(string=sys.stdin.buffer.read().decode())
    # The text has been decoded already, whatever `charset` it states.
    graph.encoding = "utf-8"
    colours = graph.graph_attr.get("colours") or ""

    def chosen(attributes: Any) -> dict[str, str]:
        return {name: value for name in [*sys.argv[1:], colours] if name and (value := attributes.get(name))}

    found = {
        "directed": graph.is_directed(),
        "colours": colours,
        "symmetry": graph.graph_attr.get("symmetry") or "",
        "node_defaults": chosen(graph.node_attr),
        "edge_defaults": chosen(graph.edge_attr),
        "nodes": {node: chosen(node.attr) for node in graph.nodes()},
        "edges": [(*edge, chosen(edge.attr)) for edge in graph.edges()],
    }
    json.dump(found, sys.stdout)
