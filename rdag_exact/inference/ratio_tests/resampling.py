"""The parametric bootstrap of a likelihood ratio test."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from rdag_exact.display.displayed import Displayed
from rdag_exact.display.parts import Report
from rdag_exact.errors import NotApplicableError
from rdag_exact.errors.arguments import whole_number
from rdag_exact.errors.limits import LISTED
from rdag_exact.estimation.estimator import mle
from rdag_exact.estimation.fit import Fit
from rdag_exact.estimation.simulation import simulate
from rdag_exact.inference.balls import accurate, as_real
from rdag_exact.running.progress import progress_bar

from .ratios import determinant_ratio, statistic_of


@dataclass(frozen=True, repr=False)
class Bootstrap(Displayed):
    """A random estimate of a p-value, from samples of the fitted null model. It is neither exact nor proved.

    ``observed`` is the statistic of the data, and ``statistics`` has that of each replicate.
    """

    observed: float
    statistics: tuple[float, ...]
    seed: int

    @property
    def replicates(self) -> int:
        """The number of samples drawn."""
        return len(self.statistics)

    @property
    def exceedances(self) -> int:
        """The number of replicates whose statistic is at least the observed one."""
        return sum(statistic >= self.observed for statistic in self.statistics)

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
        return {key: getattr(self, key) for key in ("p_value", "standard_error", "exceedances", "replicates", "seed")}

    def report(self) -> Report:
        """Describe the estimate as plain data."""
        counts = f"{self.exceedances:,} of {self.replicates:,} replicates reach the observed statistic"
        details = f"{counts}, with seed {self.seed}. The standard error is {self.standard_error:.2g}."
        return Report(f"Parametric bootstrap: p ≈ {self.p_value:.3g}", "random estimate", [details], certain=False)


def parametric_bootstrap(null_fit: Fit, alternative_fit: Fit, observed: float, replicates: int, seed: int) -> Bootstrap:
    """Repeat a test on samples from the null's MLE, or from the first of them if there are several."""
    LISTED.check(replicates := whole_number("replicates", replicates, 1), "a bootstrap")
    seeds = np.random.default_rng(seed := whole_number("seed", seed)).integers(2**63, size=replicates).tolist()
    null, alternative, truth = null_fit.model, alternative_fit.model, null_fit.solutions[0]
    if truth.free_symbols:
        raise NotApplicableError("a bootstrap needs values for the null's coefficients, but the data leave some free")
    statistics = []
    with progress_bar(replicates, "bootstrap", "replicates") as advance:
        for own in seeds:
            sample = simulate(
                truth, null_fit.n, seed=own, mean="estimate" if null_fit.moments.estimated_means else "zero"
            )
            if not (fit := mle(alternative, sample)).exists:
                raise NotApplicableError(f"a simulated sample of n = {null_fit.n:,} has no MLE in the alternative")
            statistic = statistic_of(determinant_ratio(mle(null, sample), fit), null_fit.n)
            statistics.append(float(accurate(as_real("statistic", statistic), 53)))
            advance(1)
    return Bootstrap(observed, tuple(statistics), seed)
