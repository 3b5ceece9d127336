"""Every model of a space, listed from the definitions and scored by plain Gaussian elimination in fractions."""

from fractions import Fraction
from functools import cache
from itertools import combinations, permutations, product

import mpmath


def partitions(items):
    if not items:
        yield []
        return
    for rest in partitions(items[1:]):
        yield [[items[0]], *rest]
        for k in range(len(rest)):
            yield [*rest[:k], [items[0], *rest[k]], *rest[k + 1 :]]


def dags(size):
    found = set()
    for order in permutations(range(size)):
        pairs = list(combinations(order, 2))
        found.update(frozenset(edges) for k in range(len(pairs) + 1) for edges in combinations(pairs, k))
    return found


def pivots(matrix):
    rows = [list(map(Fraction, row)) for row in matrix]
    while rows:
        (pivot, *top), *rows = rows
        rows = [[x - (a * b / pivot if pivot else 0) for x, b in zip(row, top, strict=True)] for a, *row in rows]
        yield pivot


def key(vertex_classes, edge_classes):
    return frozenset(map(frozenset, vertex_classes)), frozenset(map(frozenset, edge_classes))


def key_of(model):
    edges = model.edge_classes.values()
    return key(model.vertex_classes.values(), edges if model.directed else ([*map(frozenset, own)] for own in edges))


def coloured_dags(scatter, space, obeys):
    """Yield each model with the logarithm of its determinant, up to a constant."""
    vertices = list(range(len(scatter)))

    @cache
    def families(members, edges):
        colourings = [[[edge] for edge in edges]]
        if space in ("compatible", "by_child", "bpec"):
            colourings = [own for own in partitions(edges) if space != "bpec" or all(len(c) > 1 for c in own)]
        found = []
        for colours in colourings:
            vectors = [*colours, [(v, v) for v in members]]
            gram = [[sum(scatter[j][k] for j, i in a for k, h in b if i == h) for b in vectors] for a in vectors]
            if residual := [*pivots(gram)][-1]:
                found.append((colours, len(members) * mpmath.log(mpmath.mpmathify(residual / len(members)))))
        return found

    choices = [[vertices]] if space == "equal_variances" else [[[v] for v in vertices]]
    choices = list(partitions(vertices)) if space in ("compatible", "shared_variances") else choices
    for edges, classes in product(filter(obeys, dags(len(scatter))), choices):
        own = [families(tuple(members), tuple(sorted(e for e in edges if e[1] in members))) for members in classes]
        for chosen in product(*own):
            yield key(classes, [c for colours, _ in chosen for c in colours]), sum(x for _, x in chosen)


def symmetric_graphs(scatter):
    size = len(scatter)
    for image in permutations(range(size)):
        orbit = {}
        for i, j in product(range(size), repeat=2):
            pair, orbit[i, j] = (i, j), set()
            while pair not in orbit[i, j]:
                orbit[i, j].add(pair)
                pair = image[pair[0]], image[pair[1]]
        mean = {pair: Fraction(sum(scatter[a][b] for a, b in own), len(own)) for pair, own in orbit.items()}
        if all(found := list(pivots([[mean[i, j] for j in range(size)] for i in range(size)]))):
            vertices = [[a for a, _ in orbit[i, i]] for i in range(size)]
            edges = [list(map(frozenset, own)) for (i, j), own in orbit.items() if i != j]
            yield key(vertices, edges), sum(mpmath.log(mpmath.mpmathify(x)) for x in found)


@mpmath.workdps(80)
def best_levels(rows, space, penalty, top, obeys=lambda edges: True):
    """Return the models of the best levels, for data of mean zero with a row for each variable."""
    n, scatter = len(rows[0]), [[sum(x * y for x, y in zip(a, b, strict=True)) for b in rows] for a in rows]
    weight = mpmath.log(n) if penalty == "bic" else mpmath.mpmathify(2 if penalty == "aic" else penalty)
    levels = {}
    for model, logarithm in symmetric_graphs(scatter) if space == "symmetry" else coloured_dags(scatter, space, obeys):
        score = n * logarithm + weight * sum(map(len, model))
        levels.setdefault(int(mpmath.nint(score * 10**60)), set()).add(model)
    return [levels[score] for score in sorted(levels)[:top]]
