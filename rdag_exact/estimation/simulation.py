"""Seeded samples from a model, at given or random parameters."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq

from rdag_exact.algebra.decimals import Array
from rdag_exact.algebra.numbers import to_fmpq
from rdag_exact.data.sample import Mean, Sample
from rdag_exact.errors import ArgumentError, LimitError
from rdag_exact.errors.arguments import brief, whole_number
from rdag_exact.errors.limits import SIMULATED_VALUES
from rdag_exact.models.coloured_graph import ColouredGraph
from rdag_exact.models.colouring import Colour
from rdag_exact.models.directed import RDAG
from rdag_exact.structure.orientation import directed_form

from .solution import by_colour

_GRID = 10**6
# Past this many standard deviations, a float keeps fewer than three digits of a variable's own noise.
_WIDEST_SPREAD = 2.0**42
_PARAMETERS, _NOISE = 0, 1


class ModelParameters(NamedTuple):
    """A point of a model: λ by edge colour, and ω by vertex colour."""

    coefficients: Mapping[Colour, Any]
    variances: Mapping[Colour, Any]


def random_parameters(model: ColouredGraph, *, seed: int) -> ModelParameters:
    """Draw parameters as in Section 6 of Makam, Reichenbach and Seigal, as exact multiples of 10⁻⁶.

    Each λ is uniform on [−1, −1/4] ∪ [1/4, 1], and each ω on (0, 1].

    Parameters
    ----------
    model : RDAG, InvariantModel or RCON
        For an RCON model, the parameters are those of the orientation that `mle` uses.
    seed : int

    Returns
    -------
    ModelParameters

    Examples
    --------
    >>> import rdag_exact as rd
    >>> bool(0.25 <= abs(rd.random_parameters(rd.example("0.1"), seed=1).coefficients["red"]) <= 1)
    True
    """
    directed = directed_form(model, "random_parameters")
    coefficients, variances = ([fmpq(k, _GRID) for k in part.tolist()] for part in _grid_point(directed, seed))
    return ModelParameters(
        by_colour(directed.edge_colour_keys, coefficients), by_colour(directed.vertex_colour_keys, variances)
    )


def simulate(
    model: ColouredGraph,
    n: int,
    *,
    seed: int,
    coefficients: Mapping[Colour, Any] | None = None,
    variances: Mapping[Colour, Any] | None = None,
    mean: Mean = "zero",
) -> Sample:
    """Draw n independent observations, with mean zero, from a model.

    The draws are floats. The sample holds each as the decimal that it stands for.

    Parameters
    ----------
    model : RDAG, InvariantModel or RCON
        Any colouring. For an RCON model, the parameters are those of the orientation that `mle` uses.
    n : int
    seed : int
        The same seed gives the same sample. It has no default, so that a loop cannot repeat one sample unnoticed.
    coefficients, variances : mapping, optional
        λ for each edge colour and ω for each vertex colour, such as those of a `Fit`. Either defaults to that of
        ``random_parameters(model, seed=seed)``.
    mean : "zero", "estimate" or mapping
        How a fit is to centre the sample. It does not change the draws.

    Returns
    -------
    Sample

    Examples
    --------
    >>> import rdag_exact as rd
    >>> model = rd.example("0.1")
    >>> sample = rd.simulate(model, 10_000, seed=1, coefficients={"red": 0.5}, variances={"blue": 1, "black": 4})
    >>> round(float(rd.mle(model, sample).coefficients["red"]), 1)
    0.5
    """
    directed = directed_form(model, "simulate")
    graph = directed.numbered
    SIMULATED_VALUES.check(graph.size * (n := whole_number("n", n, 1)))
    slopes, noise = (part / _GRID for part in _grid_point(directed, seed))
    if coefficients is not None:
        slopes = _floats("coefficients", coefficients, directed.edge_colour_keys)
    if variances is not None:
        noise = _floats("variances", variances, directed.vertex_colour_keys)
        if not (noise > 0).all():
            colour = directed.vertex_colour_keys[int(noise.argmin())]
            raise ArgumentError(f"variances must be positive, but that of {brief(colour)} is {noise.min():g}")
    deviations = np.sqrt(noise)[list(graph.vertex_colour)]
    # Drawn by observation, so that a smaller sample is the start of a larger one.
    values = np.multiply(_generator(seed, _NOISE).standard_normal((n, graph.size)).T, deviations[:, None], order="C")
    with np.errstate(all="ignore"):
        for vertex in graph.order:
            for parent, colour in graph.incoming[vertex].items():
                values[vertex] += slopes[colour] * values[parent]
        lost = ~(np.maximum(values.max(axis=1), -values.min(axis=1)) < _WIDEST_SPREAD * deviations)
    if lost.any():
        first = next(directed.vertices[vertex] for vertex in graph.order if lost[vertex])
        raise LimitError(
            f"at these parameters the variable {brief(first)} grows so large that floats would lose its own noise; "
            "use smaller coefficients"
        )
    return Sample.from_matrix(values, directed.vertices, mean)


def _generator(seed: int, stream: int) -> np.random.Generator:
    return np.random.default_rng(np.random.SeedSequence(whole_number("seed", seed), spawn_key=[stream]))


def _grid_point(model: RDAG, seed: int) -> tuple[Array, Array]:
    rng, count = _generator(seed, _PARAMETERS), len(model.edge_colour_keys)
    coefficients = rng.integers(_GRID // 4, _GRID, count, endpoint=True) * (2 * rng.integers(2, size=count) - 1)
    return coefficients, rng.integers(1, _GRID, len(model.vertex_colour_keys), endpoint=True)


def _floats(name: str, values: Mapping[Colour, Any], colours: Sequence[Colour]) -> Array:
    if not isinstance(values, Mapping):
        raise ArgumentError(f"{name} must map each colour to a number, not {brief(values)}")
    known = set(colours)
    if strange := [colour for colour in values if colour not in known]:
        raise ArgumentError(f"{name} names {brief(strange[0])}, but the colours are {brief(list(colours))}")
    if absent := [colour for colour in colours if colour not in values]:
        raise ArgumentError(f"{name} has no value for the colour {brief(absent[0])}")
    return np.array([_float(f"{name}[{brief(colour)}]", values[colour]) for colour in colours], float)


def _float(place: str, value: Any) -> float:
    try:
        # A fit with linked colours has algebraic numbers.
        algebraic = getattr(value, "is_number", False) is True and not value.is_Rational
        exact = None if algebraic else to_fmpq(value)
        number = float(value) if exact is None else int(exact.p) / int(exact.q)
    except (ArgumentError, OverflowError, TypeError):
        number = math.nan
    if not math.isfinite(number):
        raise ArgumentError(f"{place} must be a real number that a float can hold, not {brief(value)}")
    return number
