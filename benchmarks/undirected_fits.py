"""The proved MLE of an RCON model beside a plain Newton method in numpy."""

import itertools
import random
from statistics import median

import numpy as np

import rdag_exact as rd

from .timing import comparison, cpu_time, duration, table

# Variables and draws.
WORKLOADS = [(6, 51), (20, 21), (50, 11), (100, 5), (200, 3), (500, 1)]


def draw(rng, size):
    pairs = rng.sample(list(itertools.combinations(range(size), 2)), min(3 * size, size * size // 4))
    model = rd.RCON({v: f"s{rng.randrange(size // 3)}" for v in range(size)}, {e: rng.randrange(size) for e in pairs})
    noise = np.random.default_rng(rng.getrandbits(32)).standard_normal
    return model, ((np.eye(size) + noise((size, size)) / size**0.5) @ noise((size, 3 * size))).round(4)


def float_fit(model, y):
    graph, size = model.numbered, len(y)
    colours = np.array([*graph.vertex_colour, *(graph.vertex_colour_count + t for t in graph.edge_colour)])
    order = colours.argsort()
    i, j = np.array([[*range(size), *graph.tails], [*range(size), *graph.heads]])[:, order]
    colours, weights = colours[order], 2 - (i == j)
    starts, s, k = colours.searchsorted(range(model.dimension)), y @ y.T / y.shape[1], np.zeros((size, size))
    theta, decrement = (starts < size) / s.diagonal().mean(), 1
    while decrement > 1e-8:
        k[i, j] = k[j, i] = theta[colours]
        sigma = np.linalg.inv(k)
        gradient = np.add.reduceat(weights * (sigma - s)[i, j], starts)
        pairs = (sigma[i][:, i] * sigma[j][:, j] + sigma[i][:, j] * sigma[j][:, i]) * np.outer(weights, weights / 2)
        step = np.linalg.solve(np.add.reduceat(np.add.reduceat(pairs, starts), starts, axis=1), gradient)
        decrement = abs(step @ gradient) ** 0.5
        theta += step / (1 + decrement * (decrement > 0.25))
    return theta


def proved_fit(model, y):
    fit = rd.mle(model, rd.Sample.from_matrix(y, model.vertices))
    return [float(x) for values in fit.parameters.values() for x in values.values()]


def against_floats(workloads):
    rng = random.Random(0)
    for size, draws in workloads:
        times = []
        for model, y in (draw(rng, size) for _ in range(draws)):
            (theirs, expected), (ours, found) = cpu_time(float_fit, model, y), cpu_time(proved_fit, model, y)
            assert np.allclose(found, expected)
            times.append((theirs, ours))
        yield f"{size} variables", *map(median, zip(*times, strict=True))


def further_results(sizes):
    for size in sizes:
        model, y = draw(random.Random(0), size)
        fits = [rd.mle(model, rd.Sample.from_matrix(y, model.vertices)) for _ in range(3)]
        digits, _ = cpu_time(lambda fit: [x.evalf(50) for x in fit.edge_concentrations.values()], fits[0])
        likelihood, _ = cpu_time(lambda fit: float(fit.log_likelihood), fits[1])
        writing, certificate = cpu_time(getattr, fits[2], "certificate")
        checking, verdict = cpu_time(rd.verify, certificate)
        assert verdict
        yield size, *map(duration, (digits, likelihood, writing, checking))


def tables():
    proved_fit(*draw(random.Random(0), 9))
    method = (
        "Random graphs on p variables with 3p edges (9 for p = 6), about p/3 vertex colours and p edge colours, and 3p"
        " observations with four decimals. The baseline is a damped Newton method in numpy, which proves nothing. Our"
        " time covers reading the data, the proof, and `float` of each concentration. Medians over several draws."
    )
    yield comparison("Fits of undirected models", method, "numpy", against_floats(WORKLOADS))
    header = "variables", "50 digits", "log-likelihood", "certificate", "verify"
    method = "For such a model, the time after the fit for each further result."
    yield table("More from an undirected fit", method, header, further_results((20, 100, 500)))
