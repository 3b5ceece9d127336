"""The parametric bootstrap of a likelihood ratio test."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from rdag_exact.algebra.balls import to_ball
from rdag_exact.algebra.precision import working_precision
from rdag_exact.data.sample import Sample
from rdag_exact.display.displayed import Displayed
from rdag_exact.display.parts import Report
from rdag_exact.errors import NotApplicableError, UndecidedError
from rdag_exact.errors.arguments import whole_number
from rdag_exact.errors.limits import LISTED, WORK_FACTOR
from rdag_exact.estimation.estimator import mle
from rdag_exact.estimation.fit import Fit
from rdag_exact.estimation.simulation import from_noise
from rdag_exact.models.coloured_graph import ColouredGraph
from rdag_exact.running.progress import progress_bar

from .batch_fits import batch_fit
from .log_sums import Array

_FLOATS_AT_ONCE = 4_000_000
# The accuracy that is sought for each statistic.
_TOLERANCE = 1e-4
# The mean work of branch and bound for a replicate, in each round. Later rounds give it all to those still undecided.
_WORK = (300_000, 1_000_000, 1_000_000)


@dataclass(frozen=True, repr=False)
class Bootstrap(Displayed):
    """A random estimate of a p-value, from samples of the fitted null model. It is neither exact nor proved.

    ``observed`` is the statistic of the data, and ``bounds`` holds that of each replicate, as (lower, upper).
    """

    observed: float
    bounds: tuple[tuple[float, float], ...]
    seed: int

    @property
    def replicates(self) -> int:
        """The number of samples drawn."""
        return len(self.bounds)

    @property
    def statistics(self) -> tuple[float, ...]:
        """The statistic of each replicate, or NaN where its bounds are over 0.01 apart."""
        return tuple((low + high) / 2 if high - low <= 100 * _TOLERANCE else np.nan for low, high in self.bounds)

    @property
    def undecided(self) -> int:
        """The number of replicates whose bounds lie on both sides of the observed statistic."""
        return sum(low < self.observed <= high for low, high in self.bounds)

    @property
    def exceedances(self) -> int:
        """The number of replicates whose statistic is at least the observed one, with the ``undecided``."""
        return sum(high >= self.observed for _, high in self.bounds)

    @property
    def p_value(self) -> float:
        """(1 + exceedances)/(1 + replicates)."""
        return (1 + self.exceedances) / (1 + self.replicates)

    @property
    def standard_error(self) -> float:
        """The error that comes from drawing finitely many replicates. That from fitting the null is not in it."""
        return float((self.p_value * (1 - self.p_value) / self.replicates) ** 0.5)

    def to_dict(self) -> dict[str, Any]:
        """Return the estimate for ``json.dumps``."""
        keys = "p_value", "standard_error", "exceedances", "undecided", "replicates", "seed"
        return {key: getattr(self, key) for key in keys}

    def report(self) -> Report:
        """Describe the estimate as plain data."""
        counts = f"{self.exceedances:,} of {self.replicates:,} replicates reach the observed statistic"
        parts = [f"{counts}, with seed {self.seed}. The standard error is {self.standard_error:.2g}."]
        if not self.undecided:
            return Report(f"Parametric bootstrap: p ≈ {self.p_value:.3g}", "random estimate", parts, certain=False)
        parts.append(f"That counts {self.undecided:,} whose global optimum was not found; more_work searches longer.")
        least = self.p_value - self.undecided / (1 + self.replicates)
        title = f"Parametric bootstrap: p ≈ {least:.3g} to {self.p_value:.3g}"
        return Report(title, "random estimate", parts, certain=False)


def parametric_bootstrap(null_fit: Fit, alternative_fit: Fit, observed: float, replicates: int, seed: int) -> Bootstrap:
    """Repeat a test on samples from the null's MLE, or from the first of them if there are several."""
    LISTED.check(replicates := whole_number("replicates", replicates, 1), "a bootstrap")
    generator = np.random.default_rng(seed := whole_number("seed", seed))
    truth = null_fit.solution("distribution to draw from", common=True)
    if truth.free_symbols:
        raise NotApplicableError("a bootstrap needs values for the null's coefficients, but the data leave some free")
    if null_fit.model.dimension == alternative_fit.model.dimension:
        return Bootstrap(observed, ((0.0, 0.0),) * replicates, seed)
    statistic = _Statistic(null_fit.model, alternative_fit.model, null_fit.n, observed)
    size, freedom = len(truth.variables), null_fit.n - null_fit.moments.estimated_means
    at_once = 1 + _FLOATS_AT_ONCE // (statistic.size + size * min(size, freedom))
    bounds: list[tuple[float, float]] = []
    with progress_bar(replicates, "bootstrap", "replicates") as advance, np.errstate(all="ignore"):
        while count := min(at_once, replicates - len(bounds)):
            noise = _wishart_factors(generator, count, size, freedom).swapaxes(0, 1).reshape(size, -1)
            samples = from_noise(truth, noise).reshape(size, count, -1).swapaxes(0, 1)
            bounds += map(tuple, statistic.bounds(samples / np.abs(samples).max()).T.tolist())
            advance(count)
    return Bootstrap(observed, tuple(bounds), seed)


def _wishart_factors(generator: np.random.Generator, count: int, size: int, freedom: int) -> Array:
    """Return a stack of Z for which ZZᵀ is standard Wishart. Bartlett's decomposition makes any n as cheap."""
    if freedom <= size:
        return generator.standard_normal((count, size, freedom))
    factor = np.tril(generator.standard_normal((count, size, size)))
    factor[:, range(size), range(size)] = np.sqrt(generator.chisquare(freedom - np.arange(size), (count, size)))
    return factor


class _Statistic:
    """The statistic of each of a stack of samples, closely enough to compare it with the observed one."""

    def __init__(self, null: ColouredGraph, alternative: ColouredGraph, n: int, observed: float) -> None:
        self._models, self._n, self._observed = (null, alternative), n, observed
        self._fits = batch_fit(null), batch_fit(alternative)
        self._order = [null.position[vertex] for vertex in alternative.vertices]
        self.size = max(fit.size for fit in self._fits)

    def bounds(self, samples: Array) -> Array:
        """Return the rows lower and upper."""
        bounds, is_linked = np.empty((2, len(samples))), any(fit.is_linked for fit in self._fits)
        chosen, tolerance = np.arange(len(samples)), np.full(len(samples), _TOLERANCE / self._n)
        for work in _WORK if is_linked else _WORK[:1]:
            null, alternative = (
                fit.bounds(own, tolerance, work * min(len(samples) / len(chosen), 100) * WORK_FACTOR.get())
                for fit, own in zip(self._fits, (samples[chosen], samples[chosen][:, self._order]), strict=True)
            )
            low, high = bounds[:, chosen] = np.maximum(self._n * (null - alternative[::-1]), 0)
            is_open = (low < self._observed) & (self._observed <= high)
            tolerance = np.abs(null[1] - alternative[1] - self._observed / self._n)[is_open] / 2.5
            if not len(chosen := chosen[is_open]):
                break
        for k in {*np.flatnonzero(~np.isfinite(bounds).all(axis=0)), *(() if is_linked else chosen)}:
            bounds[:, k] = self._exactly(samples[k])
        return bounds

    def _exactly(self, values: Array) -> tuple[float, float]:
        sample = Sample.from_matrix(values, self._models[0].vertices, literal=True)
        try:
            null, alternative = (mle(model, sample) for model in self._models)
        except UndecidedError:
            return 0, np.inf
        if alternative.proved and not alternative.exists:
            raise NotApplicableError(f"a simulated sample of n = {self._n:,} has no MLE in the alternative")
        if not (null.proved and alternative.proved and null.exists):
            return 0, np.inf
        with working_precision(192):
            value = self._n * float((to_ball(null.determinant) / to_ball(alternative.determinant)).log())
        return value, value
