"""The paper's definitions computed slowly, sharing no code with the library."""

from itertools import combinations, product

import sympy
from flint import fmpq, fmpq_mat, fmpz_mpoly_ctx

import rdag_exact as rd


def partitions(size):
    """Every partition of `size` items, as a list of class numbers."""
    lists = [[]]
    for _ in range(size):
        lists = [[*start, k] for start in lists for k in range(max(start, default=-1) + 2)]
    return lists


def all_coloured_dags(size):
    """Every coloured DAG whose parents have larger labels, compatible or not."""
    pairs = [(j, i) for i, j in combinations(range(size), 2)]
    for count in range(len(pairs) + 1):
        for edges in combinations(pairs, count):
            for vertex_colours, edge_colours in product(partitions(size), partitions(count)):
                vertices = {v: f"s{k}" for v, k in enumerate(vertex_colours)}
                yield rd.RDAG(vertices, {edge: f"t{k}" for edge, k in zip(edges, edge_colours, strict=True)})


def places(model):
    """For each colour, the (row, column) of its entries."""
    at = model.position
    diagonal = [[(at[v], at[v]) for v in members] for members in model.vertex_classes.values()]
    return diagonal + [[(at[i], at[j]) for j, i in members] for members in model.edge_classes.values()]


def filled(model, values, zero=0):
    matrix = [[zero] * len(model.vertices) for _ in model.vertices]
    for entries, value in zip(places(model), values, strict=True):
        for i, j in entries:
            matrix[i][j] = value
            if not model.directed:
                matrix[j][i] = value
    return matrix


def has_pattern(model, matrix, is_zero=lambda x: x == 0):
    expected = filled(model, [matrix[i][j] for (i, j), *_ in places(model)])
    return all(is_zero(x - y) for pair in zip(matrix, expected, strict=True) for x, y in zip(*pair, strict=True))


def times(left, right):
    return [
        [sum(x * y for x, y in zip(row, column, strict=True)) for column in zip(*right, strict=True)] for row in left
    ]


def _zero_modulo(prime):
    return lambda x: x == 0 or (prime > 0 and all(c % prime == 0 for c in x.coeffs()))


def is_rcon_by_expansion(model, prime=0):
    ring, split = fmpz_mpoly_ctx.get(("z", model.dimension)), len(model.vertex_classes)
    zero, variables = ring.constant(0), list(ring.gens())
    unipotent = filled(model, [zero + 1] * split + [-x for x in variables[split:]], zero)
    precision = filled(model, variables[:split] + [zero] * (model.dimension - split), zero)
    psi = times(times(list(zip(*unipotent, strict=True)), precision), unipotent)
    return has_pattern(model.to_rcon(), psi, _zero_modulo(prime))


def is_group_by_expansion(model, prime=0):
    ring = fmpz_mpoly_ctx.get(("z", 2 * model.dimension))
    g, h = (filled(model, ring.gens()[start::2], ring.constant(0)) for start in (0, 1))
    return has_pattern(model, times(g, h), _zero_modulo(prime))


def exact(matrix):
    return fmpq_mat([[fmpq(int(x.p), int(x.q)) for x in row] for row in sympy.Matrix(matrix).tolist()])


def to_sympy(matrix):
    return sympy.Matrix([[sympy.Rational(int(x.p), int(x.q)) for x in row] for row in matrix.tolist()])


def is_definite(matrix):
    rows = matrix.tolist()
    minors = (fmpq_mat([row[:k] for row in rows[:k]]).det() for k in range(1, len(rows) + 1))
    return matrix == matrix.transpose() and all(minor > 0 for minor in minors)


def random_concentration(rng, model):
    split, size = len(model.vertex_classes), len(model.vertices)
    slopes = [rng.randint(-(10**9), 10**9) for _ in model.edge_classes]
    diagonal = [rng.randint(size * 10**9, size * 10**10) for _ in range(split)]
    if not model.directed:
        return fmpq_mat(filled(model, diagonal + slopes))
    unipotent = fmpq_mat(filled(model, [1] * split + slopes))
    return unipotent.transpose() * fmpq_mat(filled(model, diagonal + [0] * len(slopes))) * unipotent


def contains(model, psi, vertices=None):
    """Whether a concentration matrix, with rows in the order of `vertices`, lies in the model."""
    rows = [(vertices or model.vertices).index(v) for v in model.vertices]
    psi = fmpq_mat([[psi[i, j] for j in rows] for i in rows])
    if not is_definite(psi):
        return False
    if not model.directed:
        return has_pattern(model, psi.tolist())
    sigma, order = psi.inv(), [model.position[v] for v in model.topological_order]
    fitted = [[0] * len(order) for _ in order]
    for k, i in enumerate(order):
        marginal = fmpq_mat([[sigma[a, b] for b in order[: k + 1]] for a in order[: k + 1]]).inv()
        for b, j in enumerate(order[: k + 1]):
            fitted[i][j] = marginal[k, k] if i == j else marginal[k, b] / marginal[k, k]
    return has_pattern(model, fitted)


def random_graph(rng, size, kind):
    """A model on 0 to size - 1 in a random order, anywhere from one colour to uncoloured."""
    order, density, plain = rng.sample(range(size), size), rng.random(), rng.choice([0, 0.3, 0.7, 1])

    def colour(prefix):
        return None if rng.random() < plain else f"{prefix}{rng.randrange(2)}"

    edges = {pair: colour("t") for pair in combinations(order, 2) if rng.random() < density}
    return kind({v: colour("s") for v in rng.sample(order, size)}, edges)


def smallest_around(rng, small, kind):
    """The smallest model that holds `small`, among the RCON models or the RDAG models in one random order."""
    psi, labels = random_concentration(rng, small), small.vertices
    order, vertices, edges = rng.sample(range(len(labels)), len(labels)), {}, {}
    for k, i in enumerate(order):
        if kind is rd.RDAG:
            sigma = psi.inv()
            row = fmpq_mat([[sigma[a, b] for b in order[: k + 1]] for a in order[: k + 1]]).inv().tolist()[k]
            row = [x / row[k] for x in row[:k]] + [row[k]]
        else:
            row = [psi[i, j] for j in order[: k + 1]]
        vertices[labels[i]] = f"s{row[k]}"
        edges |= {(labels[j], labels[i]): f"t{x}" for j, x in zip(order[:k], row, strict=False) if x != 0}
    short = {name: f"c{k}" for k, name in enumerate([*vertices.values(), *edges.values()])}
    return kind({v: short[c] for v, c in vertices.items()}, {e: short[c] for e, c in edges.items()})
