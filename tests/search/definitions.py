"""The definitions, computed slowly, and sharing nothing with the search."""

from itertools import combinations, permutations

import networkx as nx
from sympy.utilities.iterables import multiset_partitions

import rdag_exact as rd


def canonical(model):
    forms = []
    for order in permutations(model.vertices):
        vertex_names, edge_names = {}, {}
        vertices = [vertex_names.setdefault(model.vertex_colours[v], len(vertex_names)) for v in order]
        colours = [model.edge_colours.get(pair) for pair in permutations(order, 2)]
        edges = [-1 if t is None else edge_names.setdefault(t, len(edge_names)) for t in colours]
        forms.append((*vertices, *edges))
    return min(forms)


def partitions(items):
    for blocks in multiset_partitions(list(items)) if items else [[]]:
        yield {item: f"c{k}" for k, block in enumerate(blocks) for item in block}


def labelled_models(size):
    slots = [(j, i) for i, j in combinations(range(size), 2)]
    for edges in (chosen for count in range(len(slots) + 1) for chosen in combinations(slots, count)):
        for vertices in partitions(range(size)):
            for colours in partitions(edges):
                yield rd.RDAG(vertices, colours)


def compatible(model):
    return all(len({model.vertex_colours[i] for _, i in edges}) == 1 for edges in model.edge_classes.values())


def structure(model):
    graph = model.to_networkx()
    return {
        "edges": len(model.edges),
        "vertex_colours": len(model.vertex_classes),
        "edge_colours": len(model.edge_classes),
        "connected": nx.is_weakly_connected(graph),
        "transitive": nx.transitive_closure_dag(graph).number_of_edges() == len(model.edges),
        "edges_inside_colours": any(model.vertex_colours[j] == model.vertex_colours[i] for j, i in model.edges),
        "equals_rcon": bool(rd.equals_rcon(model)),
        "is_group": bool(rd.is_group(model)),
    }


def meets(found, restrictions):
    return all(
        found[name] in wanted if isinstance(wanted, range) else found[name] == wanted
        for name, wanted in restrictions.items()
    )


RESTRICTIONS = [
    {"edges": 3},
    {"edges": range(2, 7, 2), "edge_colours": range(2, 4)},
    {"vertex_colours": 2, "edge_colours": 4},
    {"connected": True, "transitive": False},
    {"connected": False},
    {"transitive": True, "edges_inside_colours": True},
    {"edges_inside_colours": False},
    {"equals_rcon": True},
    {"is_group": True},
    {"is_group": True, "equals_rcon": True},
    {"is_group": False, "equals_rcon": True},
    {"is_group": True, "equals_rcon": False, "edge_colours": 2},
]
