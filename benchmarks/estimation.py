"""The exact MLE beside floating-point least squares, and beside semopy where the colouring is not compatible."""

from importlib.util import find_spec
from statistics import median

import numpy as np
import pandas as pd

import rdag_exact as rd

from .timing import comparison, cpu_time, duration, median_time, table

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


def against_semopy():
    import semopy

    heads = rd.frets_heads("zero")
    frame = pd.DataFrame(np.array(heads.matrix().T, float), columns=heads.variables)

    def local(text):
        model = semopy.Model(text)
        return model.fit(frame).x

    def exact(text):
        return float(rd.mle(rd.RDAG.parse(text), rd.Sample.from_table(frame)).coefficients["a"])

    for name, theirs, ours in [
        ("one slope, two variances", "b1 ~ a*l1\nb2 ~ a*l2\nb1 ~~ 0*b2", "a: l1 -> b1, l2 -> b2"),
        ("one slope, three variances", "b1 ~ a*l1\nl2 ~ a*b1\nb2 ~ a*l2", "a: l1 -> b1, b1 -> l2, l2 -> b2"),
    ]:
        assert np.abs(local(theirs) - exact(ours)).min() < 5e-3
        yield name, median_time(lambda text=theirs: local(text), 21), median_time(lambda text=ours: exact(text), 21)


def linked_groups():
    rng = np.random.default_rng(0)
    for variances, shared in (10, 1), (100, 1), (2, 10), (2, 50), (3, 2), (5, 2), (3, 3):
        edges = {(f"p{s}_{j}", s): j for s in range(variances) for j in range(shared)}
        model = rd.RDAG(dict.fromkeys(v for edge in edges for v in edge), edges)
        y = rng.normal(0, 10, (len(model.vertices), 300)).round(2)
        counting, degree = cpu_time(rd.ml_degree, model)
        yield variances, shared, int(degree), duration(cpu_time(exact_fit, model, y)[0]), duration(counting)


def tables():
    method = (
        "Random DAGs with one vertex colour, and normal data {}. The baseline is Algorithm 1 on LAPACK least squares. "
        "The exact fit includes reading the array. Median CPU time on one thread."
    )
    yield comparison("The MLE", method.format("with four decimals"), "floating point", against_floats(4))
    yield comparison(
        "The MLE of long decimals", method.format("at full precision"), "floating point", against_floats(0)
    )
    if find_spec("semopy"):
        yield comparison(
            "A shared slope with free variances",
            "Frets' heads, from the model's text and a data frame to the slope. semopy finds one local optimum.",
            "semopy",
            against_semopy(),
        )
    yield table(
        "Linked groups of colours",
        "Each child has its own variance and its own parents. The fit is to 300 observations with two decimals.",
        ("variances", "shared coefficients", "ML degree", "`mle`", "`ml_degree`"),
        linked_groups(),
    )
