"""Fits with shared slopes and free variances beside semopy, the share of them that is proved, and ML degrees."""

from importlib.util import find_spec
from statistics import median

import numpy as np
import pandas as pd

import rdag_exact as rd

from .timing import comparison, cpu_time, duration, median_time, table


def random_linked(rng, size, density, colours):
    """A DAG with free variances and a colouring that is not compatible."""
    while True:
        children, parents = np.nonzero(np.tril(rng.random((size, size)) < density, -1))
        edges = {(f"v{i}", f"v{j}"): f"a{rng.integers(colours)}" for i, j in zip(parents, children, strict=True)}
        if not rd.is_compatible(model := rd.RDAG([f"v{k}" for k in range(size)], edges)):
            return model


def outcomes(variances, shared, *, common):
    edges = {(f"p{j}" if common else f"p{s}_{j}", f"y{s}"): f"a{j}" for s in range(variances) for j in range(shared)}
    return rd.RDAG(dict.fromkeys(v for edge in edges for v in edge), edges)


def lags(times, order):
    edges = {(f"x{t - k}", f"x{t}"): f"a{k}" for t in range(times) for k in range(1, min(t, order) + 1)}
    return rd.RDAG([f"x{t}" for t in range(times)], edges)


def against_semopy():
    import semopy

    rng = np.random.default_rng(0)
    for name, model in [
        ("2 outcomes, 1 slope", outcomes(2, 1, common=False)),
        ("4 outcomes, 3 slopes", outcomes(4, 3, common=True)),
        ("2 lags on 9 times", lags(9, 2)),
        ("random, 20 vertices", random_linked(rng, 20, 0.2, 6)),
        ("random, 50 vertices", random_linked(rng, 50, 0.1, 15)),
    ]:
        slopes = dict.fromkeys(model.edge_colour_keys, 0.3)
        sample = rd.simulate(model, 300, seed=0, coefficients=slopes, variances=dict.fromkeys(model.vertices, 1))
        frame = pd.DataFrame(np.array(sample.matrix().T, float).round(3), columns=sample.variables)
        lines = [f"{child} ~ {colour}*{parent}" for (parent, child), colour in model.edge_colours.items()]
        # semopy would let the errors of the last vertices covary.
        sinks = sorted({child for _, child in model.edges} - {parent for parent, _ in model.edges})
        theirs = "\n".join(lines + [f"{v} ~~ 0*{w}" for k, v in enumerate(sinks) for w in sinks[:k]])

        def local(text=theirs, frame=frame):
            return semopy.Model(text).fit(frame).x

        def proved(text=model.to_text(), frame=frame):  # noqa: B008
            return [float(x) for x in rd.mle(rd.RDAG.parse(text), rd.Sample.from_table(frame)).coefficients.values()]

        assert all(np.abs(local() - x).min() < 0.01 for x in proved())
        yield name, median_time(local, 11), median_time(proved, 11)


def summary(problems):
    timed = [cpu_time(rd.mle, model, sample) for model, sample in problems]
    seconds = [own for own, _ in timed]
    return f"{sum(fit.proved for _, fit in timed)} of {len(timed)}", duration(median(seconds)), duration(max(seconds))


def well_fitting(draws=100):
    rng = np.random.default_rng(0)
    for size in 6, 10, 20, 50:
        shapes = [(rng.choice([0.1, 0.3, 0.5]), rng.choice([2, size // 2, size, 3 * size])) for _ in range(draws)]
        models = [random_linked(rng, size, *shape) for shape in shapes]
        yield size, *summary((model, rd.simulate(model, 5 * size, seed=k)) for k, model in enumerate(models))


def badly_fitting(draws=20):
    rng = np.random.default_rng(0)

    def sample_for(model, variances, shared):
        parents = rng.normal(size=(shared, 30))
        noise = rng.choice([0.1, 0.3, 1]) * rng.normal(size=(variances, 30))
        rows = np.vstack([parents, rng.normal(size=(variances, shared)) @ parents + noise]).round(3)
        return model, rd.Sample.from_matrix(
            rows, [f"p{j}" for j in range(shared)] + [f"y{s}" for s in range(variances)]
        )

    for shape in (4, 3), (6, 4), (6, 12), (8, 4):
        yield *shape, *summary(sample_for(outcomes(*shape, common=True), *shape) for _ in range(draws))


def degrees():
    cycles = {f"cycle on {p} vertices": rd.RCON(range(p), [(k, (k + 1) % p) for k in range(p)]) for p in (5, 6, 7)}
    linked = {f"4 outcomes, {k} slopes, separate parents": outcomes(4, k, common=False) for k in (3, 4, 5)}
    for name, model in (cycles | linked).items():
        seconds, degree = cpu_time(rd.ml_degree, model)
        yield name, int(degree), duration(seconds)


def tables():
    if find_spec("semopy"):
        yield comparison(
            "Shared slopes with free variances",
            "From the model's text and a data frame of 300 observations to the slopes. semopy finds one local optimum.",
            "semopy",
            against_semopy(),
        )
    yield table(
        "Linked fits to data from the model",
        "Random DAGs with free variances, edge densities from 0.1 to 0.5, and five observations for each vertex.",
        ("vertices", "proved", "median", "slowest"),
        well_fitting(),
    )
    yield table(
        "Linked fits to data that fit badly",
        "Each outcome has slopes of its own on the same parents, in 30 observations.",
        ("variances", "shared slopes", "proved", "median", "slowest"),
        badly_fitting(),
    )
    yield table("ML degrees", "Two counts modulo a prime.", ("model", "degree", "`ml_degree`"), degrees())
