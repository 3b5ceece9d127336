"""Independence beside networkx, and equivalence classes beside a search of all orders in numpy."""

import random
from collections.abc import Iterator
from functools import partial
from itertools import permutations

import networkx as nx
import numpy as np

import rdag_exact as rd

from .timing import comparison, median_time


def random_dag(size: int, seed: int = 0) -> rd.RDAG:
    rng = random.Random(seed)
    return rd.RDAG(range(size), [(j, i) for i in range(size) for j in rng.sample(range(i), min(i, rng.randint(1, 2)))])


def separation_timings() -> Iterator[tuple[str, float, float]]:
    for size in 10, 100, 2_000:
        model, rng = random_dag(size), random.Random(1)
        graph, queries = model.to_networkx(), [rng.sample(range(size), 5) for _ in range(20)]

        def ask(question, about, queries=queries):
            return [bool(question(about, {a}, {b}, set(given))) for a, b, *given in queries]

        theirs, ours = partial(ask, nx.is_d_separator, graph), partial(ask, rd.is_independent, model)
        assert theirs() == ours()
        yield f"20 statements, {size:,} vertices", median_time(theirs), median_time(ours)


def size_by_all_orders(model: rd.RDAG) -> int:
    """Count the distinct patterns of Cholesky factors with as many values as the model has colours."""
    psi, found = np.array(rd.random_parameters(model, seed=0).concentration, dtype=float), set()
    for order in permutations(range(len(psi))):
        factor = np.linalg.cholesky(psi[np.ix_(order, order)])
        slopes = np.tril(factor / factor.diagonal(), -1).round(9)
        if len(set(factor.diagonal().round(9))) + len(set(slopes[slopes != 0])) == model.dimension:
            found.add(frozenset((order[i], order[j]) for i, j in zip(*slopes.nonzero(), strict=True)))
    return len(found)


def class_timings() -> Iterator[tuple[str, float, float]]:
    models = {
        "two copies of a path on 3": rd.RDAG.parse("A: 1, 4; B: 2, 5; C: 3, 6; a: 1 -> 2, 4 -> 5; b: 2 -> 3, 5 -> 6"),
        "a path on 8": rd.RDAG(range(8), [(i, i + 1) for i in range(7)]),
        "a random DAG on 8": random_dag(8),
    }
    for name, model in models.items():
        assert size_by_all_orders(model) == len(rd.equivalent_models(model))
        theirs = median_time(partial(size_by_all_orders, model), 1)
        yield name, theirs, median_time(partial(rd.equivalent_models, model))


def tables() -> Iterator[str]:
    method = "`is_independent` beside `is_d_separator`, on sparse DAGs without colours, where the two agree."
    yield comparison("Conditional independence", method, "networkx", separation_timings())
    method = "`equivalent_models`, proved, beside a Cholesky decomposition in floats for each order of the vertices."
    yield comparison("Equivalence classes", method, "numpy", class_timings())


if __name__ == "__main__":
    print(*tables(), sep="\n")
