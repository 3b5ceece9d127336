"""The proved best model beside causal-learn's exact search, which works in floats and knows no colours."""

from importlib.util import find_spec

import numpy as np

import rdag_exact as rd

from .timing import comparison, cpu_time, duration, table

SHAPES = ((8, 100), (11, 7466), (12, 1599))
SPACES = (
    ("compatible", 6, False),
    ("compatible", 8, False),
    ("compatible", 10, True),
    ("shared_variances", 8, False),
    ("by_child", 12, False),
    ("bpec", 12, False),
    ("equal_variances", 16, False),
    ("uncoloured", 20, False),
    ("symmetry", 10, False),
)


def simulated(size, n):
    """Rows from a random DAG with edge probability 0.3, and with error variances of 1, 4 or 9."""
    rng = np.random.default_rng(size)
    slopes = np.tril(rng.uniform(-1, 1, (size, size)) * (rng.random((size, size)) < 0.3), -1)
    errors = rng.integers(1, 4, (size, 1)) * rng.standard_normal((size, n))
    return np.linalg.solve(np.eye(size) - slopes, errors).round(3)


def proved(rows, space, within=None):
    sample = rd.Sample.from_matrix(rows, range(len(rows)), mean="estimate")
    found = rd.select_model(sample, space, within, workers=1, progress=False)
    float(found.score)
    return found


def against_causal_learn(shapes=SHAPES):
    from causallearn.search.ScoreBased.ExactSearch import bic_exact_search

    for size, n in shapes:
        rows = simulated(size, n)
        centred = rows.T - rows.mean(1)
        runs = [cpu_time(bic_exact_search, centred, None, method) for method in ("astar", "dp")]
        theirs, (matrix, _) = min(runs, key=lambda run: run[0])
        ours, found = cpu_time(proved, rows, "uncoloured")
        assert found.proved
        assert set(zip(*np.nonzero(matrix), strict=True)) in (set(model.edges) for model in found.levels[0].models)
        yield f"{size} variables, n = {n:,}", theirs, ours


def spaces(cases=SPACES):
    for space, size, ordered in cases:
        seconds, found = cpu_time(proved, simulated(size, 500), space, range(size) if ordered else None)
        yield f"`{space}`{', one order' * ordered}", size, duration(seconds), "yes" if found.proved else "no"


def tables():
    proved(simulated(3, 10), "compatible")
    data = "The data come from a random DAG with edge probability 0.3 and error variances of 1, 4 or 9"
    if find_spec("causallearn"):
        method = f"The space `uncoloured`, beside the quicker of the two methods of `bic_exact_search`. {data}."
        yield comparison("The DAG of least BIC", method, "causal-learn", against_causal_learn())
    header = ("space", "variables", "time", "proved")
    yield table("The best coloured model", f"{data}, with n = 500. The budget is the default.", header, spaces())


if __name__ == "__main__":
    print(*tables(), sep="\n")
