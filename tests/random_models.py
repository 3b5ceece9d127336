"""Seeded small models, and the changes to them that no answer may notice."""

import copy
from itertools import combinations

import rdag_exact as rd


def random_rdag(rng, most_vertices=6, *, compatible=True):
    size, density = rng.randint(1, most_vertices), rng.random()
    vertex_colours, edge_colours = rng.randint(1, 3), rng.randint(1, 6)
    vertices = {v: f"s{rng.randrange(vertex_colours)}" for v in range(size)}
    pairs = [(j, i) for i, j in combinations(range(size), 2) if rng.random() < density]
    edges = {(j, i): f"t{rng.randrange(edge_colours)}{vertices[i] if compatible else ''}" for j, i in pairs}
    return rd.RDAG(dict(shuffled(rng, vertices.items())), dict(shuffled(rng, edges.items())))


def shuffled(rng, items):
    items = list(items)
    rng.shuffle(items)
    return items


def disguised(rng, model):
    """The same model with other labels, other colour names and another order."""
    label = {v: f"v{k}" for k, v in enumerate(shuffled(rng, model.vertices))}
    vertices = {label[v]: f"x{colour}" for v, colour in shuffled(rng, model.vertex_colours.items())}
    edges = {(label[j], label[i]): f"x{colour}" for (j, i), colour in shuffled(rng, model.edge_colours.items())}
    return type(model)(vertices, edges)


def alterations(certificate):
    """Yield copies of a certificate with one field, at any depth, removed or changed."""
    for path, value in _fields(certificate, ()):
        for other in [..., None, [], {}, "x", -1, 10**30, 1.5, *_near(value)]:
            if type(other) is type(value) and other == value:
                continue
            altered = holder = copy.deepcopy(certificate)
            for key in path[:-1]:
                holder = holder[key]
            if other is ...:
                del holder[path[-1]]
            else:
                holder[path[-1]] = other
            yield path, altered


def _fields(holder, path):
    for key, value in holder.items() if isinstance(holder, dict) else enumerate(holder):
        yield (*path, key), value
        if isinstance(value, dict | list):
            yield from _fields(value, (*path, key))


def _near(value):
    if isinstance(value, bool):
        return [not value]
    if isinstance(value, int):
        return [value - 1, value + 1, 0, 10**9]
    if isinstance(value, str):
        return ["0", "1", "2", "4", "1/0", value + "1", "-" + value]
    return [value + value[:1], value[::-1]] if isinstance(value, list) else []
