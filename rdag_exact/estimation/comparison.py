"""The simulations of Makam, Reichenbach and Seigal, Section 6: the RDAG MLE against the uncoloured one."""

from __future__ import annotations

import math
import statistics
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from rdag_exact.data.arrays import is_list_like
from rdag_exact.display import tables
from rdag_exact.display.displayed import Displayed
from rdag_exact.display.extras import notebook_module
from rdag_exact.display.parts import Figure, Plot, Report, Series, Table
from rdag_exact.errors import ArgumentError
from rdag_exact.errors.arguments import brief, one_of, whole_number
from rdag_exact.errors.limits import LISTED
from rdag_exact.models.directed import RDAG
from rdag_exact.models.families import random_model
from rdag_exact.parametrisations.points import ModelPoint
from rdag_exact.running.progress import progress_bar

from .estimator import mle
from .simulation import random_parameters, simulate

if TYPE_CHECKING:
    import pandas as pd


# The settings of Figures 1, 2 and 3.
_DESIGNS: dict[str, tuple[int, tuple[float, ...]]] = {
    "n": (10, (5, 10, 100, 1_000, 10_000)),
    "colours": (20, (2, 5, 10, 50, 100)),
    "density": (10, (0.1, 0.3, 0.5, 0.7, 0.9)),
}
_USUAL = {"n": 100, "colours": 5, "density": 0.5}
_AXES = {"n": "sample size", "colours": "number of edge colours", "density": "edge density"}


class Trial(NamedTuple):
    """One fit. ``distance`` is ``None`` unless the MLE exists and is unique. ``seed`` rebuilds its model and data."""

    value: float
    seed: int
    estimator: str
    exists: bool
    distance: float | None


class Summary(NamedTuple):
    """The fits of one estimator at one value: two shares of all of them, and quartiles over those that are unique."""

    value: float
    estimator: str
    no_mle: float
    not_unique: float
    lower_quartile: float | None
    median: float | None
    upper_quartile: float | None


@dataclass(frozen=True, repr=False)
class Comparison(Displayed):
    """The result of `compare_estimators`. Each fit is exact, but the table rests on random draws.

    Attributes
    ----------
    by : {"n", "colours", "density"}
    settings : dict
        What was held fixed, with the number of trials and the seed.
    rows : tuple of Summary
    trials : tuple of Trial
    """

    by: str
    settings: dict[str, Any]
    rows: tuple[Summary, ...]
    trials: tuple[Trial, ...]

    def to_csv(self) -> str:
        """Return ``rows`` as CSV. A distance that does not exist is an empty cell."""
        return tables.to_csv(self._table((self.by, *Summary._fields[1:]), ""))

    def to_pandas(self) -> pd.DataFrame:
        """Return ``rows`` as a data frame."""
        return notebook_module("pandas", "a data frame").DataFrame(self.rows).rename(columns={"value": self.by})

    def report(self) -> Report:
        """Describe the comparison as plain data."""
        header = (self.by, "estimator", "no MLE", "not unique", "lower quartile", "median distance", "upper quartile")
        parts = [
            ", ".join(f"{name} = {value}" for name, value in self.settings.items()) + ".",
            self._table(header, "–"),
            "The shares are of all trials. Distances to the true (Λ, Ω) are over the trials with a unique MLE.",
            Figure(self._plot),
        ]
        title = f"The RDAG MLE and the uncoloured MLE, by {_AXES[self.by]}"
        return Report(title, "simulated", parts, certain=False)  # type: ignore[arg-type]

    def _table(self, header: tuple[str, ...], absent: str) -> Table:
        return Table(header, [[absent if cell is None else cell for cell in row] for row in self.rows])

    def _plot(self) -> Plot | None:
        curves, log_x = [], self.by != "density"
        for name in "RDAG", "uncoloured":
            if points := sorted((r.value, r.median) for r in self.rows if r.estimator == name and r.median):
                curves.append(Series(name, *zip(*points, strict=True)))  # type: ignore[arg-type]
        return Plot(_AXES[self.by], "median distance", curves, log_x=log_x, log_y=True) if curves else None


def compare_estimators(
    by: Literal["n", "colours", "density"] = "n",
    values: Iterable[float] | None = None,
    *,
    vertices: int | None = None,
    n: int | None = None,
    colours: int | None = None,
    density: float | None = None,
    trials: int = 50,
    seed: int = 0,
    progress: bool = True,
) -> Comparison:
    """Compare the RDAG MLE with the uncoloured MLE on random models, as in Section 6 of the paper.

    Each trial draws a model with `families.random_model` and a sample with `simulate`, and makes both fits exactly.

    Parameters
    ----------
    by : {"n", "colours", "density"}
        What varies: the sample size, the number of edge colours, or the probability of an edge.
    values : list, optional
        The values that it takes.
    vertices, n, colours, density : optional
        What is held fixed: by default 10 vertices (20 if the colours vary), n = 100, 5 colours and density 0.5.
    trials : int
        The number of random models at each value.
    seed : int
    progress : bool
        Whether a long run shows a progress bar.
    """
    size, usual_values = _DESIGNS[one_of("by", by, _DESIGNS)]
    given = {"n": n, "colours": colours, "density": density}
    if given.pop(by) is not None:
        raise ArgumentError(f"{by} is what varies, so list it in values")
    if values is not None and not (is_list_like(values) and (values := list(islice(values, LISTED.most + 1)))):
        raise ArgumentError(f"values must be a list of numbers, not {brief(values)}")
    fixed = {"vertices": size if vertices is None else vertices}
    fixed |= {name: _USUAL[name] if value is None else value for name, value in given.items()}  # type: ignore[misc]
    designs: list[dict[str, Any]] = [fixed | {by: value} for value in values or usual_values]
    LISTED.check(len(designs) * (trials := whole_number("trials", trials, 1)), "the trials")
    # Trial k has one seed at every value, which makes the differences between values less noisy.
    first_seed = whole_number("seed", seed) * LISTED.default
    for design in designs:
        whole_number("n", design["n"], 1)
        _model(design, first_seed)
    rows, fits = [], []
    with progress_bar(len(designs) * trials, "Simulating", "trials", shown=progress) as advance:
        for design in designs:
            own: list[Trial] = []
            for k in range(trials):
                own += _trial(design, design[by], first_seed + k)
                advance(1)
            rows += [_summary(own[::2]), _summary(own[1::2])]
            fits += own
    return Comparison(by, fixed | {"trials": trials, "seed": seed}, tuple(rows), tuple(fits))


def _model(design: dict[str, Any], seed: int) -> RDAG:
    size, colours = (whole_number(name, design[name], 1) for name in ("vertices", "colours"))
    return random_model(size, design["density"], colours, seed=seed)


def _trial(design: dict[str, Any], value: float, seed: int) -> Iterator[Trial]:
    model = _model(design, seed)
    truth, sample = _entries(random_parameters(model, seed=seed)), simulate(model, design["n"], seed=seed)
    for name, fitted in ("RDAG", model), ("uncoloured", model.uncoloured()):
        fit = mle(fitted, sample)
        yield Trial(value, seed, name, fit.exists, math.dist(_entries(fit.solution()), truth) if fit.unique else None)


def _entries(point: ModelPoint) -> list[float]:
    """Return the coefficient of each edge, and the variance of each vertex."""
    graph, values = point.model.numbered, [int(x.p) / int(x.q) for x in point.values]
    return [values[graph.vertex_colour_count + t] for t in graph.edge_colour] + [values[s] for s in graph.vertex_colour]


def _summary(fits: list[Trial]) -> Summary:
    distances = [fit.distance for fit in fits if fit.distance is not None]
    existing = sum(fit.exists for fit in fits)
    quartiles: list[Any] = distances * 3 or [None] * 3
    if len(distances) > 1:
        quartiles = statistics.quantiles(distances, method="inclusive")
    shares = (len(fits) - existing) / len(fits), (existing - len(distances)) / len(fits)
    return Summary(fits[0].value, fits[0].estimator, *shares, *quartiles)
