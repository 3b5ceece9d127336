"""Newton's method in floats from several starts. It only proposes points, and proves nothing."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

import numpy as np

from rdag_exact.algebra.decimals import Array

from .deviance import Deviance

_STARTS = 12
_STARTS_IF_NONE_RESTS = 40
_STEPS = 200
_SAME_VALUE = 1e-9


def candidates(deviance: Deviance, half_treks: Sequence[set[int]], *, is_acyclic: bool) -> list[Array]:
    """Return the distinct points at which a descent came to rest, best first."""
    found: list[tuple[float, Array]] = []
    with np.errstate(all="ignore"):
        saturated = np.linalg.slogdet(deviance.covariance)[1] + deviance.size
        for number, slopes in enumerate(_starting_slopes(deviance, half_treks), 1):
            with suppress(np.linalg.LinAlgError):
                found += _descend(deviance, _with_errors(deviance, slopes), found[0][0] if found else np.inf)
            found.sort(key=lambda pair: pair[0])
            # Several maxima are common with cycles and rare without, where two starts that agree end the search.
            agreed = is_acyclic and len(found) > 1 and found[1][0] < found[0][0] + _SAME_VALUE
            if agreed or (found and (number >= _STARTS or found[0][0] < saturated + _SAME_VALUE)):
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
    for number in range(_STARTS_IF_NONE_RESTS):
        yield units * rng.standard_normal(deviance.count) * (1 + number % 10) / 4


def _means(deviance: Deviance, parameters: Array, entries: Array) -> Array:
    counts = np.bincount(parameters, minlength=deviance.count)
    return np.bincount(parameters, entries, deviance.count) / np.maximum(counts, 1)


def _with_errors(deviance: Deviance, slopes: Array) -> Array:
    """Add the mean products of the residuals as Ω, with its covariances shrunk until it is definite."""
    (c, d, error), (a, _) = deviance.errors, deviance.matrices(slopes)
    entries = (a @ deviance.covariance @ a.T)[c, d]
    starts = (slopes + _means(deviance, error, np.where(c == d, 1, share) * entries) for share in (1, 0.7, 0))
    return min(starts, key=deviance.value)


def _descend(deviance: Deviance, values: Array, best: float) -> list[tuple[float, Array]]:
    """Return the value and the point of rest, or nothing. Away from a minimum the steps are Fisher's scoring."""
    value = deviance.value(values)
    for number in range(_STEPS if np.isfinite(value) else 0):
        gradient, hessian = deviance.derivatives(values)
        try:
            np.linalg.cholesky(hessian)
            rest = [(value, values)]
        except np.linalg.LinAlgError:
            # A start can be a saddle point, which is no place to rest.
            rest = []
            hessian = deviance.derivatives(values, expected=True)[1]
            hessian += np.diag(1e-6 * hessian.diagonal() + 1e-200)
        step = np.linalg.solve(hessian, gradient)
        if (slope := gradient @ step) < 1e-12:
            return [(value, values - step)] if rest else []
        for length in 0.4 ** np.arange(25):
            if (lower := deviance.value(values - length * step)) < value - 1e-4 * length * slope:
                break
        else:
            # Rounding hides any further descent.
            return rest
        if number > 2 and lower - 10 * (value - lower) > best + 1e-6:
            break
        value, values = lower, values - length * step
    return []
