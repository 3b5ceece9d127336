"""Path diagrams: a proved local maximum beside lavaan, and identifiability beside the Jacobian in sympy."""

import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import sympy
from sympy.polys.matrices import DomainMatrix

import rdag_exact as rd

from .timing import comparison, cpu_time, duration, median_time, table

_IN_R = """suppressMessages(library(lavaan)); model <- readChar("model.lav", 1e6); data <- read.csv("data.csv")
fit <- function() sem(model, data, se = "none", test = "none", baseline = FALSE, h1 = FALSE)
invisible(fit()); cat(median(replicate(5, sum(system.time(fit())[1:2]))))"""


def ladder(rungs, *, is_cyclic):
    """A chain of variables with correlated errors, each with an instrument."""
    chain = [(f"y{k}", f"y{k + 1}") for k in range(rungs - 1)]
    edges = [(f"z{k}", f"y{k}") for k in range(rungs)] + chain + [(f"y{rungs - 1}", "y0")] * is_cyclic
    return rd.PathDiagram([f"{letter}{k}" for letter in "zy" for k in range(rungs)], edges, chain)


def _fits(sizes):
    for rungs in sizes:
        for is_cyclic in False, True:
            model = ladder(rungs, is_cyclic=is_cyclic)
            point = rd.model_point(
                model,
                variances=dict.fromkeys(model.vertices, 1),
                coefficients=dict.fromkeys(model.edges, 0.6),
                covariances=dict.fromkeys(model.covariances, 0.3),
            )
            mean, covariance = np.zeros(2 * rungs), np.array(point.covariance, float)
            rows = np.random.default_rng(1).multivariate_normal(mean, covariance, 500).round(3)
            with tempfile.TemporaryDirectory() as folder:
                np.savetxt(Path(folder, "data.csv"), rows, "%.3f", ",", header=",".join(model.vertices), comments="")
                Path(folder, "model.lav").write_text(model.to_lavaan())
                theirs = float(subprocess.check_output(["Rscript", "-e", _IN_R], cwd=folder))

            def fit(text=model.to_lavaan(), columns=dict(zip(model.vertices, rows.T, strict=True))):  # noqa: B006, B008
                return [float(x) for x in rd.mle(rd.parse_model(text), rd.Sample.from_table(columns)).best_found.values]

            yield f"{2 * rungs} variables{', with a cycle' * is_cyclic}", theirs, median_time(fit)


def _rank_in_sympy(model):
    sigma = rd.covariance(model)
    symbols = sorted(sigma.free_symbols, key=str)
    point = {x: sympy.prime(k + 5) for k, x in enumerate(symbols)}
    return (
        DomainMatrix.from_Matrix(sigma.vech(check_symmetry=False).jacobian(symbols).xreplace(point)).to_field().rank()
    )


def _dimensions():
    for rungs in 2, 3, 4:
        model = ladder(rungs, is_cyclic=True)
        theirs, rank = cpu_time(_rank_in_sympy, model)
        assert rank == rd.identifiability(model).dimension
        yield f"{2 * rungs} variables", theirs, median_time(lambda model=model: rd.identifiability(model))


def _growth(sizes):
    for rungs in sizes:
        model = ladder(rungs, is_cyclic=True)
        seconds, result = cpu_time(rd.identifiability, model)
        times = seconds, cpu_time(rd.verify, result.certificate)[0], cpu_time(rd.thresholds, model)[0]
        yield [2 * rungs, *map(duration, times)]


def tables():
    """Yield the sections of the benchmark page."""
    shape = "A chain of variables with correlated errors, each with an instrument"
    if shutil.which("Rscript"):
        yield comparison(
            "Fits of path diagrams",
            f"{shape}, from lavaan syntax and 500 observations in memory to the estimates. lavaan makes one start and "
            "computes no errors or tests. We make several starts, and prove the local maximum.",
            "lavaan",
            _fits((2, 5, 10)),
        )
    yield comparison(
        "Identifiability",
        f"{shape}, closed to a cycle. The baseline takes the rank of the symbolic Jacobian at one point, and so finds "
        "only the dimension.",
        "sympy",
        _dimensions(),
    )
    yield table(
        "Larger path diagrams",
        "The same cycle.",
        ("variables", "`identifiability`", "`verify`", "`thresholds`"),
        _growth((10, 30, 90)),
    )


if __name__ == "__main__":
    print(*tables(), sep="\n")
