"""Seeded samples from a model, at given or random parameters."""

import math
from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
from flint import fmpq

from rdag_exact.algebra.decimals import Array
from rdag_exact.algebra.numbers import to_fmpq
from rdag_exact.data.sample import Mean, Sample
from rdag_exact.errors import ArgumentError, LimitError, NotApplicableError
from rdag_exact.errors.arguments import brief, instance, whole_number
from rdag_exact.errors.limits import CELLS, DENSE_ROWS
from rdag_exact.models.coloured_graph import ColouredGraph
from rdag_exact.models.colouring import Colour
from rdag_exact.models.directed import RDAG
from rdag_exact.models.undirected import RCON
from rdag_exact.parametrisations.arguments import values_by_colour
from rdag_exact.parametrisations.arithmetic import SparseRows
from rdag_exact.parametrisations.kinds import Parametrisation
from rdag_exact.parametrisations.points import ModelPoint
from rdag_exact.structure.orientation import find_orientation

from .fit import Fit

_GRID = 10**6
# Past this many standard deviations, a float keeps fewer than three digits of a variable's own noise.
_WIDEST_SPREAD = 2.0**42
_PARAMETERS, _NOISE = 0, 1


def random_parameters(model: ColouredGraph, *, seed: int) -> ModelPoint:
    """Draw parameters as in Section 6 of Makam, Reichenbach and Seigal, as exact multiples of 10⁻⁶.

    Each λ is uniform on [−1, −1/4] ∪ [1/4, 1], and each ω on (0, 1].

    Parameters
    ----------
    model : RDAG, InvariantModel, RCON or PathDiagram
        For an RCON model, the parameters are those of the orientation that `mle` uses. Without one, each ρ is drawn
        as λ is, and each δ exceeds the sum of the sizes of the ρ in its rows by a draw like that of ω.
        The same rule gives the error covariances and variances of a path diagram.
    seed : int

    Examples
    --------
    >>> import rdag_exact as rd
    >>> bool(0.25 <= abs(rd.random_parameters(rd.example("0.1"), seed=1).coefficients["red"]) <= 1)
    True
    """
    graph, rng = instance("model", model, ColouredGraph).numbered, _generator(seed, _PARAMETERS)
    count = model.dimension - graph.vertex_colour_count
    others = rng.integers(_GRID // 4, _GRID, count, endpoint=True) * (2 * rng.integers(2, size=count) - 1)
    diagonal = rng.integers(1, _GRID, graph.vertex_colour_count, endpoint=True)
    rdag = model if isinstance(model, RDAG) else None
    if isinstance(model, RCON) and (verdict := find_orientation(model)):
        rdag = verdict.witness
    if rdag is None:
        sums, margins = np.zeros(graph.size, np.int64), np.zeros_like(diagonal)
        ties = [(i, j, graph.edge_colour_count + colour) for i, j, colour in graph.covariances]
        ties += zip(graph.tails, graph.heads, graph.edge_colour, strict=True) if isinstance(model, RCON) else ()
        ends, colours = np.hsplit(np.array(ties, np.intp).reshape(-1, 3), [2])
        np.add.at(sums, ends, abs(others)[colours])
        np.maximum.at(margins, list(graph.vertex_colour), sums)
        diagonal += margins
    return ModelPoint(model, [fmpq(k, _GRID) for k in [*diagonal.tolist(), *others.tolist()]], rdag)


def simulate(
    model: ColouredGraph | ModelPoint | Fit,
    n: int,
    *,
    seed: int,
    coefficients: Mapping[Colour, Any] | None = None,
    variances: Mapping[Colour, Any] | None = None,
    covariances: Mapping[Colour, Any] | None = None,
    mean: Mean = "zero",
) -> Sample:
    """Draw n independent observations, with mean zero, from a model or from one of its distributions.

    The draws are floats. The sample holds each as the decimal that it stands for.

    Parameters
    ----------
    model : RDAG, InvariantModel, RCON, PathDiagram, ModelPoint or Fit
        A model stands for the point ``random_parameters(model, seed=seed)``, and a fit for its one solution.
    n : int
    seed : int
        The same seed gives the same sample. It has no default, so that a loop cannot repeat one sample unnoticed.
    coefficients, variances, covariances : mapping, optional
        λ by edge colour, ω by vertex colour and a path diagram's error covariances, in place of those of the point.
    mean : "zero", "estimate" or mapping
        How a fit is to centre the sample. It does not change the draws.
    """
    given = model.solution("distribution to draw from") if isinstance(model, Fit) else model
    point = given if isinstance(given, ModelPoint) else random_parameters(given, seed=seed)
    form, size = point.parametrisation, len(point.variables)
    CELLS.check(size * (n := whole_number("n", n, 1)), "the simulated sample")
    named: dict[str, Any] = dict(point.named_values)
    for name, values in ("coefficients", coefficients), ("variances", variances), ("covariances", covariances):
        if values is not None and name not in named:
            raise NotApplicableError(f"this model has no {name}: pass a point from model_point in place of it")
        named |= {} if values is None else {name: values}
    floats: list[float] = []
    for name, keys in form.colours.items():
        floats += values_by_colour(name, named[name], keys, partial(_float, positive=name == "variances"))
    # Drawn by observation, so that a smaller sample is the start of a larger one.
    noise = _generator(seed, _NOISE).standard_normal((n, size)).T
    return Sample.from_matrix(from_noise(point, noise, floats), point.variables, mean)


def from_noise(point: ModelPoint, noise: Array, floats: list[float] | None = None) -> Array:
    """Turn columns of standard normal noise into draws from a point, or from other ``floats`` for its parameters."""
    form = point.parametrisation
    floats = floats or [_float(value, positive=False) for value in point.values]
    if form.model.kind == "RCON":
        return _by_cholesky(form, floats, noise)
    return (_by_solving if form.graph.covariances or form.graph.cycle else _along_edges)(form, floats, noise)


def _dense(rows: SparseRows) -> Array:
    DENSE_ROWS.check(len(rows), "simulating from a model that is not a DAG")
    matrix = np.zeros((len(rows), len(rows)))
    for i, row in enumerate(rows):
        matrix[i, list(row)] = list(row.values())
    return matrix


def _by_solving(form: Parametrisation, floats: list[float], noise: Array) -> Array:
    slopes, omega = _dense(form.coefficient_matrix(floats)), _dense(form.variance_matrix(floats))
    try:
        errors = np.linalg.cholesky(omega) @ noise
        values: Array = np.linalg.solve(np.identity(len(noise)) - slopes, errors)
    except np.linalg.LinAlgError:
        raise ArgumentError("these parameters are not in the model: Ω must be definite, and I − Λ invertible") from None
    if not (abs(values).max(axis=1) < _WIDEST_SPREAD * np.sqrt(omega.diagonal())).all():
        raise LimitError("at these parameters a variable grows so large that floats would lose its own noise")
    return values


def _along_edges(form: Parametrisation, floats: list[float], noise: Array) -> Array:
    graph, slopes = form.graph, form.coefficient_matrix(floats)
    deviations = np.sqrt(np.array(floats)[list(graph.vertex_colour)])
    values: Array = np.multiply(noise, deviations[:, None], order="C")
    with np.errstate(all="ignore"):
        for vertex in graph.order:
            for parent, slope in slopes[vertex].items():
                values[vertex] += slope * values[parent]
        lost = ~(np.maximum(values.max(axis=1), -values.min(axis=1)) < _WIDEST_SPREAD * deviations)
    if lost.any():
        first = next(form.model.vertices[vertex] for vertex in graph.order if lost[vertex])
        raise LimitError(
            f"at these parameters the variable {brief(first)} grows so large that floats would lose its own noise; "
            "use smaller coefficients"
        )
    return values


def _by_cholesky(form: Parametrisation, floats: list[float], noise: Array) -> Array:
    concentration = _dense(form.concentration(floats))
    try:
        factor = np.linalg.cholesky(concentration)
        if (factor.diagonal() ** 2 * _WIDEST_SPREAD > concentration.diagonal()).all():
            return np.linalg.solve(factor.T, noise)
    except np.linalg.LinAlgError:
        pass
    raise LimitError("this distribution is so nearly singular that floats would lose the noise of a variable")


def _generator(seed: int, stream: int) -> np.random.Generator:
    return np.random.default_rng(np.random.SeedSequence(whole_number("seed", seed), spawn_key=[stream]))


def _float(value: Any, *, positive: bool) -> float:
    try:
        irrational = getattr(value, "is_number", False) is True and not value.is_Rational
        exact = None if irrational else to_fmpq(value)
        number = float(value) if exact is None else int(exact.p) / int(exact.q)
    except (ArgumentError, OverflowError, TypeError):
        number = math.nan
    if not math.isfinite(number) or (positive and number <= 0):
        raise ArgumentError(
            f"{brief(value)} is not a {'positive' if positive else 'real'} number that a float can hold"
        )
    return number
