"""Newton's method in floats from several starts. It only proposes points, and proves nothing."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from rdag_exact.algebra.decimals import Array

from .deviance import Deviance

_STARTS = 24
_STEPS = 100
_SAME_VALUE = 1e-9


def candidates(deviance: Deviance, *, is_acyclic: bool) -> list[Array]:
    """Return the distinct points at which a descent came to rest, best first."""
    found: list[tuple[float, Array]] = []
    with np.errstate(all="ignore"):
        saturated = np.linalg.slogdet(deviance.covariance)[1] + deviance.size
        for start in _starts(deviance):
            with suppress(np.linalg.LinAlgError):
                found += _descend(deviance, start)
            found.sort(key=lambda pair: pair[0])
            # Several maxima are common with cycles and rare without, where three starts that agree end the search.
            agreed = is_acyclic and len(found) >= 3 and found[2][0] < found[0][0] + _SAME_VALUE
            if agreed or (found and found[0][0] < saturated + _SAME_VALUE):
                break
    return [x for k, (value, x) in enumerate(found) if not k or value > found[k - 1][0] + _SAME_VALUE]


def _starts(deviance: Deviance) -> Iterator[Array]:
    """Yield uncorrelated errors with no slopes, then with random slopes of growing size in the units of the data."""
    (i, k, slope), (c, d, error), s = deviance.slopes, deviance.errors, deviance.covariance
    rng, spreads = np.random.default_rng(0), np.sqrt(s.diagonal())

    def means(parameters: Array, entries: Array) -> Array:
        counts = np.bincount(parameters, minlength=deviance.count)
        return np.bincount(parameters, entries, deviance.count) / np.maximum(counts, 1)

    units = np.nan_to_num(means(slope, spreads[i] / spreads[k]), nan=1, posinf=1)
    for number in range(_STARTS):
        values = units * rng.standard_normal(deviance.count) * min(number / 4, 2)
        a, _ = deviance.matrices(values)
        yield values + means(error, np.where(c == d, ((a @ s) * a).sum(1)[c], 0))


def _descend(deviance: Deviance, values: Array) -> list[tuple[float, Array]]:
    """Return the value and the point of rest, or nothing. Away from a minimum the steps are Fisher's scoring."""
    value = deviance.value(values)
    for _ in range(_STEPS if np.isfinite(value) else 0):
        gradient, hessian = deviance.derivatives(values)
        try:
            np.linalg.cholesky(hessian)
        except np.linalg.LinAlgError:
            hessian = deviance.derivatives(values, expected=True)[1]
            hessian += np.diag(1e-6 * hessian.diagonal() + 1e-200)
        step = np.linalg.solve(hessian, gradient)
        if (decrease := gradient @ step) < 1e-12:
            return [(value, values - step)]
        for length in 0.5 ** np.arange(30):
            if (lower := deviance.value(values - length * step)) < value - 1e-4 * length * decrease:
                break
        else:
            # Rounding hides any further descent.
            return [(value, values)]
        value, values = lower, values - length * step
    return []
