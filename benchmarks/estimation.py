"""The exact MLE beside floating-point least squares."""

from statistics import median

import numpy as np

import rdag_exact as rd

from .timing import comparison, cpu_time

# Vertices, edge density, edge colours, observations, draws.
WORKLOADS = [
    (10, 0.5, 5, 100, 101),
    (10, 0.5, 5, 10_000, 21),
    (20, 0.5, 100, 100, 21),
    (100, 0.1, 20, 1_000, 7),
    (1_000, 0.01, 50, 200, 3),
]


def one_vertex_colour(rng, size, density, colours):
    parents, children = np.nonzero(np.tril(rng.random((size, size)) < density, -1))
    edges = zip(parents.tolist(), children.tolist(), strict=True)
    return rd.RDAG(dict.fromkeys(range(size), "all"), {edge: int(rng.integers(colours)) for edge in edges})


def float_fit(model, y):
    graph = model.numbered
    design = np.zeros((graph.edge_colour_count, *y.shape))
    for parent, child, colour in zip(graph.tails, graph.heads, graph.edge_colour, strict=True):
        design[colour, child] += y[parent]
    return np.linalg.lstsq(design.reshape(len(design), -1).T, y.ravel())[0]


def exact_fit(model, y):
    return rd.mle(model, rd.Sample.from_matrix(y, model.vertices)).coefficients


def against_floats(digits):
    rng = np.random.default_rng(0)
    for size, density, colours, n, draws in WORKLOADS:
        times = []
        for _ in range(draws):
            model, y = one_vertex_colour(rng, size, density, colours), rng.standard_normal((size, n))
            y = y.round(digits) if digits else y
            (theirs, expected), (ours, found) = cpu_time(float_fit, model, y), cpu_time(exact_fit, model, y)
            assert np.allclose(list(map(float, found.values())), expected)
            times.append((theirs, ours))
        name = f"{size:,} vertices, {colours} edge colours, n = {n:,}"
        yield name, *map(median, zip(*times, strict=True))


def tables():
    method = (
        "Random DAGs with one vertex colour, and normal data {}. The baseline is Algorithm 1 on LAPACK least squares. "
        "The exact fit includes reading the array. Median CPU time on one thread."
    )
    yield comparison("The MLE", method.format("with four decimals"), "floating point", against_floats(4))
    yield comparison(
        "The MLE of long decimals", method.format("at full precision"), "floating point", against_floats(0)
    )
