"""A point of a model that solves the score equations of a sample, with the likelihood there."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import sympy

from rdag_exact.algebra.balls import to_ball
from rdag_exact.algebra.precision import working_precision
from rdag_exact.display.parts import Formula, Part, Report
from rdag_exact.parametrisations.points import ModelPoint

from .uncertainty.standard_errors import StandardErrors


class Likelihood(NamedTuple):
    """What a likelihood needs of its sample at a critical point: the number of observations and of estimated means."""

    n: int
    means: int


@dataclass(frozen=True, eq=False, repr=False)
class Solution(ModelPoint):
    """A `ModelPoint` that solves the score equations. Where it has ``free_symbols``, each of their values gives one.

    Attributes
    ----------
    is_mle : bool or None
        False for a critical point that is not a global maximum, and ``None`` where that is not known.
    gap : number or None
        A proved bound on how far the greatest log-likelihood lies above this one's. It is 0 for an MLE.
    free_symbols : tuple
        The coefficients that the data do not identify (Corollary 4.8).
    """

    likelihood: Likelihood = field(kw_only=True)
    is_mle: bool | None = field(default=True, kw_only=True)
    gap: Any = field(default=0, kw_only=True)
    free_symbols: tuple[sympy.Symbol, ...] = field(default=(), kw_only=True)

    @property
    def parameter_count(self) -> int:
        """The number of real parameters: one for each colour and each estimated mean, or two where it is complex."""
        count = self.model.dimension + self.likelihood.means
        return 2 * count - len(self.model.vertex_colour_keys) if self.is_complex else count

    @cached_property
    def log_likelihood(self) -> sympy.Expr:
        """The log of the density of the whole sample: −(n/2)(m log 2π + log det Σ + m) for real data."""
        return self._likelihood_times(1, 0)

    @cached_property
    def aic(self) -> sympy.Expr:
        """Akaike's criterion, 2k − 2 log L. k counts the colours and the estimated means."""
        return self._likelihood_times(-2, 2 * self.parameter_count)

    @cached_property
    def bic(self) -> sympy.Expr:
        """Schwarz's criterion, k log n − 2 log L."""
        return self._likelihood_times(-2, self.parameter_count * sympy.log(self.likelihood.n))

    @cached_property
    def standard_errors(self) -> StandardErrors:
        """The standard errors of the parameters, from the expected information at this point."""
        return StandardErrors(self, self.likelihood.n, {})

    def _likelihood_times(self, factor: int, constant: Any) -> sympy.Expr:
        # Each model holds every positive multiple of its Σ, so tr(ΨS) = m at a critical point.
        halves = 1 if self.is_complex else 2
        weight = sympy.Rational(-self.likelihood.n * factor, halves)
        # Left to itself, sympy would test each long number for being a perfect power.
        logs = [weight * power * sympy.log(x, evaluate=x is sympy.S.One) for x, power in self.determinant_factors]
        return sympy.Add(*logs, weight * len(self.variables) * (sympy.log(halves * sympy.pi) + 1), constant)

    def criteria(self) -> list[Part]:
        """Return the log-likelihood, AIC and BIC as plain data, in decimals."""
        if any(x.free_symbols for x, _ in self.determinant_factors):
            return [Formula("log-likelihood", self.log_likelihood)]
        n, count, halves = self.likelihood.n, self.parameter_count, 1 if self.is_complex else 2
        with working_precision(64):
            logs = sum(power * _real_ball(x).log() for x, power in self.determinant_factors)
            twice = -2 * n * (logs + len(self.variables) * (to_ball(halves * sympy.pi).log() + 1)) / halves
            values = twice / 2, 2 * count - twice, count * to_ball(n).log() - twice
            likelihood, aic, bic = (x.str(8, radius=False) for x in values)
        return [f"Log-likelihood ≈ {likelihood}, AIC ≈ {aic}, BIC ≈ {bic}, with {count:,} parameters."]

    def report(self) -> Report:
        """Describe the solution as plain data."""
        titles = {True: "A maximum likelihood estimate", False: "A critical point that is not an MLE"}
        title = "A local maximum of the likelihood" if self.is_mle is None else titles[self.is_mle]
        return Report(title, "exact", [*self.tables(), *self.criteria()])


def _real_ball(value: sympy.Expr) -> Any:
    """A real number of complex data may be written with i, and its terms may cancel. sympy allows for both."""
    return to_ball(value if value.is_Atom else value.evalf(38, maxn=10_000).as_real_imag()[0])
