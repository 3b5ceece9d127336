"""Newton's method in floats from several starts. It only proposes points, and proves nothing."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice

import numpy as np

from rdag_exact.algebra.decimals import Array

from .deviance import Deviance, or_nan

_STARTS = 12
_RANDOM_STARTS = 40
# A fit is close if f exceeds that of the saturated model by less than this for each variable.
_CLOSE = 0.02
_STEPS = 200
_SAME_VALUE = 1e-9
# Starts descend together while their Hessians have about this many entries in all, which saves calls of numpy.
_STACKED_ENTRIES = 18_000


def candidates(deviance: Deviance, half_treks: Sequence[set[int]], *, is_acyclic: bool) -> list[Array]:
    """Return the distinct points at which a descent came to rest, best first."""
    found: list[tuple[float, Array]] = []
    starts, number = _starting_slopes(deviance, half_treks), 0
    together = min(_STARTS, 1 + _STACKED_ENTRIES // (deviance.slopes.shape[1] + deviance.errors.shape[1]) ** 2)
    with np.errstate(all="ignore"):
        saturated = np.linalg.slogdet(deviance.covariance)[1] + deviance.size
        while slopes := list(islice(starts, min(together, 2) if is_acyclic and number < 2 else together)):
            number += len(slopes)
            found += _descend(deviance, _with_errors(deviance, np.array(slopes)), found[0][0] if found else np.inf)
            found.sort(key=lambda pair: pair[0])
            # Several maxima are common with a poor fit, which gets every start, and with cycles.
            excess = found[0][0] - saturated if found else np.inf
            agreed = is_acyclic and len(found) > 1 and found[1][0] < found[0][0] + _SAME_VALUE
            if excess < _SAME_VALUE or (excess < _CLOSE * deviance.size and (agreed or number >= _STARTS)):
                break
    return [x for k, (value, x) in enumerate(found) if not k or value > found[k - 1][0] + _SAME_VALUE]


def _starting_slopes(deviance: Deviance, half_treks: Sequence[set[int]]) -> Iterator[Array]:
    """Yield the slopes of instrumental variables, of least squares, and random ones in the units of the data."""
    (i, k, slope), s = deviance.slopes, deviance.covariance
    variances, by_colour = s.diagonal() + 1e-300, np.identity(deviance.count)[slope]
    # The error of a vertex is uncorrelated with each variable that no half-trek from it reaches.
    instruments = np.array([[row not in own for own in half_treks] for row in range(deviance.size)]) / variances
    is_pair = (i[:, None] == i) / variances[i]
    moments = instruments[i] * s[k]
    for weight in (1e4, 0) if moments.any() else (0,):
        normal = by_colour.T @ (is_pair * (s[k][:, k] + weight * moments @ s[k].T)) @ by_colour
        target = by_colour.T @ ((s[i, k] + weight * (moments * s[i]).sum(1)) / variances[i])
        scale = np.nan_to_num(normal.diagonal() ** -0.5, nan=0, posinf=0)
        with suppress(np.linalg.LinAlgError):
            yield scale * np.linalg.solve(
                scale * normal * scale[:, None] + 1e-12 * np.identity(len(scale)), scale * target
            )
    units, rng = _means(deviance, slope, np.sqrt(variances[i] / variances[k])), np.random.default_rng(0)
    for number in range(_RANDOM_STARTS):
        yield units * rng.standard_normal(deviance.count) * (1 + number % 10) / 4


def _means(deviance: Deviance, parameters: Array, entries: Array) -> Array:
    counts = np.bincount(parameters, minlength=deviance.count)
    return np.bincount(parameters, entries, deviance.count) / np.maximum(counts, 1)


def _with_errors(deviance: Deviance, slopes: Array) -> Array:
    """Add the mean products of the residuals as Ω, with its covariances shrunk until it is definite."""
    (c, d, error), (a, _) = deviance.errors, deviance.matrices(slopes)
    entries = (a @ deviance.covariance @ a.swapaxes(1, 2))[:, c, d]
    means = np.array([_means(deviance, error, own) for own in entries])
    is_variance = np.isin(np.arange(deviance.count), error[c == d])
    starts = np.array([slopes + np.where(is_variance, 1, share) * means for share in (1, 0.7, 0)])
    return starts[deviance.value(starts).argmin(0), range(len(slopes))]


def _descend(deviance: Deviance, points: Array, best: float) -> list[tuple[float, Array]]:
    """Return the value and the point of rest of each start that finds one, and can still beat the best value."""
    found: list[tuple[float, Array]] = []
    values = deviance.value(points)
    going = np.isfinite(values)
    for number in range(_STEPS):
        if not going.any():
            break
        points, values = points[going], values[going]
        steps, slopes, is_convex = _steps(deviance, points)
        # Rounding may hide any further descent. A saddle point is no place to rest.
        lengths, lower = _line_search(deviance, points, values, steps, slopes)
        rests = is_convex & (lengths == 0)
        found += zip(values[rests], (points - steps * (slopes < 1e-12)[:, None])[rests], strict=True)
        best = min([best, *values[rests]])
        going = (lengths > 0) & ((number <= 2) | (lower - 10 * (values - lower) <= best + 1e-6))
        points, values = points - lengths[:, None] * steps, lower
    return found


def _steps(deviance: Deviance, points: Array) -> tuple[Array, Array, Array]:
    """Return Newton's steps, the slopes of f along them, and where f is convex. Elsewhere the step is Fisher's."""
    gradients, hessians = deviance.derivatives(points)
    is_convex = np.isfinite(or_nan(np.linalg.cholesky, hessians)[:, -1, -1])
    if not is_convex.all():
        expected = deviance.derivatives(points[~is_convex], expected=True)[1]
        hessians[~is_convex] = expected + np.identity(deviance.count) * (1e-6 * expected + 1e-200)
    steps = or_nan(np.linalg.solve, hessians, gradients[..., None])[..., 0]
    return steps, (gradients * steps).sum(1), is_convex


def _line_search(deviance: Deviance, points: Array, values: Array, steps: Array, slopes: Array) -> tuple[Array, Array]:
    """Return the share of each step that Armijo's rule accepts, or 0, and the value there."""
    lengths, lower, trying = np.zeros(len(points)), values.copy(), np.flatnonzero(slopes >= 1e-12)
    for length in 0.4 ** np.arange(25):
        if not trying.size:
            break
        reached = deviance.value(points[trying] - length * steps[trying])
        accepted = reached < values[trying] - 1e-4 * length * slopes[trying]
        lengths[trying[accepted]], lower[trying[accepted]] = length, reached[accepted]
        trying = trying[~accepted]
    return lengths, lower
