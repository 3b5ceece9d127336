"""The bootstrap beside a loop in numpy that finds one local optimum for each replicate."""

from collections.abc import Iterator

import numpy as np

import rdag_exact as rd

from .timing import comparison, cpu_time, duration, table

H = rd.hypotheses
REPLICATES = 999


def shared_slopes(outcomes: int) -> rd.RDAG:
    return rd.RDAG.parse("; ".join(f"{x}: " + ", ".join(f"{x} -> y{k}" for k in range(outcomes)) for x in "ab"))


def numpy_loop(outcomes: int, n: int) -> list[float]:
    """Reweighted least squares against separate regressions."""
    rng, statistics = np.random.default_rng(0), []
    for _ in range(REPLICATES):
        x, y = rng.standard_normal((n, 2)), rng.standard_normal((n, outcomes))
        own, free, *_ = np.linalg.lstsq(x, y)
        sums, previous = free, np.inf
        while abs(previous - (value := np.log(sums).sum())) > 1e-9:
            previous, sums = value, ((y - x @ (own @ (1 / sums) / (1 / sums).sum())[:, None]) ** 2).sum(axis=0)
        statistics.append(n * np.log(sums / free).sum())
    return statistics


def seconds(null: rd.RDAG | rd.RCON, alternative: rd.RDAG | None, n: int) -> float:
    test = rd.lrt(null, alternative, rd.simulate(null, n, seed=1))
    assert test.statistic_ball > 0
    return cpu_time(test.bootstrap, REPLICATES)[0]


def tables() -> Iterator[str]:
    timings = (
        (
            f"{k} outcomes, n = {n:,}",
            cpu_time(numpy_loop, k, n)[0],
            seconds(shared_slopes(k), shared_slopes(k).uncoloured(), n),
        )
        for k, n in [(3, 30), (6, 30), (6, 1_000), (20, 200)]
    )
    method = "999 replicates of the test of two shared slopes. The loop stops at a local optimum."
    yield comparison("A bootstrap with linked variances", method, "numpy", timings)
    models = {
        "an autoregression on 20 times": rd.families.chain(20),
        "30 exchangeable variables": H.exchangeable(range(30)),
        "an undirected cycle on 30": rd.RCON(range(30), [(i, (i + 1) % 30) for i in range(30)]),
    }
    rows = ((name, duration(seconds(model, None, 100))) for name, model in models.items())
    yield table("Other bootstraps", "999 replicates against the saturated model, with n = 100.", ("null", "time"), rows)


if __name__ == "__main__":
    print(*tables(), sep="\n")
