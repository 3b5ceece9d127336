"""Likelihood ratio tests of nested models (Käufl, Section 6)."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import sympy
from flint import arb

from rdag_exact.algebra.accuracy import Recomputed, accurate, as_real, bits_for
from rdag_exact.algebra.balls import sign, to_ball
from rdag_exact.algebra.number_records import NumberWriter
from rdag_exact.algebra.numbers import to_fmpq, to_sympy
from rdag_exact.algebra.precision import working_precision
from rdag_exact.algebra.quantiles import chi_squared_tail
from rdag_exact.algebra.real_algebraic import CLOSE
from rdag_exact.algebra.root_expression import AlgebraicRoot, to_float
from rdag_exact.data.sample import Sample, checked_sample
from rdag_exact.display.displayed import Displayed
from rdag_exact.display.numbers import short_text
from rdag_exact.display.parts import Figure, Formula, Part, Report, Table, WithDecimal
from rdag_exact.errors import ArgumentError, NoEstimateError, NotApplicableError, UndecidedError
from rdag_exact.errors.arguments import brief, instance
from rdag_exact.estimation.estimator import mle
from rdag_exact.estimation.fit import Fit
from rdag_exact.inference.bootstrap.resampling import Bootstrap, parametric_bootstrap
from rdag_exact.laws.approximations import Approximations
from rdag_exact.laws.box_law import BoxLaw
from rdag_exact.laws.null_laws import grounds_for_law, require_nested
from rdag_exact.models.coloured_graph import ColouredGraph
from rdag_exact.models.colouring import Label
from rdag_exact.models.hypotheses import saturated
from rdag_exact.models.invariant import InvariantModel
from rdag_exact.proofs.verdict import Verdict
from rdag_exact.structure.containment.diagrams import is_general_diagram
from rdag_exact.structure.orientation import rdag_or_rcon

from .homomorphisms import homomorphism


def lrt(null: ColouredGraph, alternative: Any = None, sample: Any = None, *, digits: int = 15) -> LikelihoodRatioTest:
    """Test a model against a larger one, with the exact p-value wherever the null law is proved.

    Parameters
    ----------
    null, alternative : InvariantModel, RDAG, RCON or PathDiagram
        On the same variables. ``lrt(null, sample)`` tests against the saturated model.
    sample : Sample or data frame
        Of rational numbers.
    digits : int
        The number of correct digits in the p-value.

    Raises
    ------
    NotApplicableError
        If the null does not lie in the alternative.
    NoEstimateError
        If the alternative has no unique MLE for this sample.
    UndecidedError
        If the global maximum in either model is not proved, or the nesting of a path diagram.
    """
    bits_for(digits)
    if sample is None:
        if alternative is None or isinstance(alternative, ColouredGraph):
            raise ArgumentError("lrt needs a sample; the law without data comes from null_law")
        alternative, sample = None, alternative
    null, sample = instance("null", null, ColouredGraph), checked_sample(sample)
    large = saturated(null.vertices) if alternative is None else instance("alternative", alternative, ColouredGraph)
    nesting = require_nested(null, large)
    if is_general_diagram(null) or is_general_diagram(large):
        if null.dimension >= large.dimension:
            raise NotApplicableError(
                "the alternative has no more parameters than the null, so there is nothing to test"
            )
        fits = _proved_fits(null, large, sample)
        return LikelihoodRatioTest(*fits, nesting, None, "No exact law is proved for such a path diagram.", digits)
    models = rdag_or_rcon(null, "lrt"), rdag_or_rcon(large, "lrt")
    null_fit, alternative_fit = _proved_fits(null, large, sample)
    factors, reason = grounds_for_law(*models, nesting)
    # An MLE that is unique for one sample is so for almost all, so n is large enough for the law.
    law = None if factors is None else BoxLaw(factors, null_fit.n, null_fit.moments.estimated_means, models[1])
    return LikelihoodRatioTest(null_fit, alternative_fit, nesting, law, reason, digits)


def _proved_fits(null: ColouredGraph, alternative: ColouredGraph, sample: Sample) -> tuple[Fit, Fit]:
    """Return both fits, or refuse unless the null has an MLE and the alternative exactly one."""
    if sample.moments(alternative.vertices).ring:
        raise NotApplicableError("lrt needs rational data, not symbols, roots or complex numbers")
    if (large := mle(alternative, sample)).proved:
        _require_unique(large)
    # A bounded likelihood need not have a maximum in a path diagram.
    if (small := mle(null, sample)).proved and not small.exists:
        raise NoEstimateError(f"lrt needs an MLE in the null model, but there is none. {small.method.no_mle_text()}")
    if unproved := [name for name, fit in (("null model", small), ("alternative", large)) if not fit.proved]:
        statistic = 2 * (large.best_found.log_likelihood - small.best_found.log_likelihood)
        raise UndecidedError(
            f"lrt needs the global maximum in the {' and the '.join(unproved)}, but mle has only its best_found. "
            f"At the best points found the statistic is {short_text(statistic.evalf(6, maxn=30, chop=True))}, "
            f"with df = {alternative.dimension - null.dimension:,}"
            + ("" if is_general_diagram(null) or is_general_diagram(alternative) else "; more_work extends the search")
        )
    return small, large


def _require_unique(fit: Fit) -> None:
    if fit.unique:
        return
    if not fit.exists:
        cause = f"there is none. {fit.method.no_mle_text()}"
    elif fit.solution_count > 1:
        cause = f"the likelihood has {fit.solution_count:,} global maxima"
    else:
        cause = f"the data do not identify {brief(list(fit.free_symbols))}"
    raise NoEstimateError(f"lrt needs a unique MLE in the alternative, but with this sample of n = {fit.n:,} {cause}")


@dataclass(frozen=True, eq=False, repr=False)
class LikelihoodRatioTest(Recomputed, Displayed):
    """The result of `lrt`.

    ``nesting`` is the verdict on containment. ``law`` is the null law where it is proved, and ``reason`` says why.
    """

    null_fit: Fit
    alternative_fit: Fit
    nesting: Verdict
    law: BoxLaw | None
    reason: str
    digits: int

    @property
    def n(self) -> int:
        """The number of observations used."""
        return self.alternative_fit.n

    @property
    def mean(self) -> str:
        """The sample's ``mean``."""
        return self.alternative_fit.mean

    @property
    def df(self) -> int:
        """The difference of the dimensions."""
        return self.alternative_fit.model.dimension - self.null_fit.model.dimension

    @property
    def proved(self) -> bool:
        """Whether there is an exact p-value."""
        return self.law is not None

    @cached_property
    def _fits_agree(self) -> bool | None:
        """Whether R = 1, or ``None`` if it is so to hundreds of digits but not proved."""
        try:
            return not (self.df and sign(self.alternative_fit.determinant - self.null_fit.determinant))
        except UndecidedError:
            return None

    @cached_property
    def ratio(self) -> sympy.Expr:
        """R = det Σ̂/det Σ̂₀, exactly. The likelihood ratio is Q = R^(n/2)."""
        above, below = self.alternative_fit.determinant, self.null_fit.determinant
        if above.is_Rational and below.is_Rational:
            return to_sympy(to_fmpq(above) / to_fmpq(below))
        if self._fits_agree:
            return sympy.S.One
        ratio = above / below
        if not ratio.has(AlgebraicRoot) and len({x for x in ratio.atoms(sympy.Pow) if not x.exp.is_Integer}) == 1:
            return sympy.expand(sympy.radsimp(sympy.expand(above) / sympy.expand(below)))
        return ratio

    @cached_property
    def statistic(self) -> sympy.Expr:
        """W = −2 log Q = −n log R, exactly."""
        # Left to itself, sympy would test a long R for being a perfect power.
        return -self.n * sympy.log(self.ratio, evaluate=self.ratio is sympy.S.One)

    @cached_property
    def statistic_ball(self) -> arb:
        """The statistic as a ball, with at least ``digits`` correct digits unless it cannot be told from 0."""
        if not self.ratio.is_Rational and self._fits_agree is None:
            with working_precision(CLOSE):
                return to_ball(self.statistic)
        return accurate(as_real("statistic", self.statistic), bits_for(max(self.digits, 17)))

    @cached_property
    def p_value(self) -> arb | None:
        """A ball that contains the exact p-value, or ``None`` where no law is proved."""
        return None if self.law is None else self.law.tail(self.statistic, self.digits)

    @cached_property
    def chi_squared_p_value(self) -> sympy.Float:
        """The asymptotic χ² approximation to the p-value. In small samples it can be far too small."""
        if not self.statistic_ball > 0:
            return sympy.Float(1)
        return to_float(chi_squared_tail(self.df, as_real("statistic", self.statistic)))

    @cached_property
    def approximations(self) -> Approximations | None:
        """The χ², Box and saddlepoint approximations, or ``None`` where there is no law to approximate."""
        return None if self.law is None else self.law.approximations(self.statistic)

    @cached_property
    def homomorphism(self) -> dict[Label, Label] | None:
        """The `homomorphism` of two invariant models, or ``None`` if there is none."""
        null, alternative = self.null_fit.model, self.alternative_fit.model
        if isinstance(null, InvariantModel) and isinstance(alternative, InvariantModel):
            return homomorphism(null, alternative)
        return None

    def bootstrap(self, replicates: int = 999, *, seed: int = 0) -> Bootstrap:
        """Estimate the p-value by repeating the test on samples from the fitted null model. The result is random."""
        return parametric_bootstrap(self.null_fit, self.alternative_fit, float(self.statistic_ball), replicates, seed)

    def report(self) -> Report:
        """Describe the test as plain data."""
        name = "R = det Σ̂ / det Σ̂₀"
        freedom = f"{self.df:,} degree{'' if self.df == 1 else 's'} of freedom"
        parts: list[Part] = [
            f"n = {self.n:,}, {self.null_fit.moments.mean_text}; {freedom}.",
            f"{name} ≈ {short_text(self.ratio.evalf(6))}"
            if self.ratio.has(AlgebraicRoot)
            else Formula(name, WithDecimal(self.ratio)),
            f"Statistic −2 log Q = −n log R ≈ {short_text(self.statistic_ball)}",
        ]
        if colours := self.alternative_fit.within_rounding:
            parts.append(
                f"The alternative is within rounding of having no MLE, at the vertex colours {brief(list(colours))}. "
                "The test is exact for the decimals given, which may not be the numbers meant."
            )
        rows: list[list[Any]] = [["asymptotic χ²", self.chi_squared_p_value.evalf(6), "approximation"]]
        if self.law is None or self.approximations is None:
            parts += [Table(("method", "p-value", "kind"), rows), self.reason]
            parts.append("For a parametric bootstrap, call .bootstrap() or give --bootstrap.")
            return Report("Likelihood ratio test", "exact ratio; no exact p-value", parts, certain=False)
        rows[:0] = [
            ["exact law", self.p_value, "rigorous ball"],
            ["saddlepoint", self.approximations.saddlepoint.evalf(6), "approximation"],
            ["Box's expansion", self.approximations.box.evalf(6), "approximation"],
        ]
        parts += [Table(("method", "p-value", "kind"), rows), self.reason]
        parts.append(Figure(partial(self.law.plot, float(self.statistic_ball))))
        return Report(f"Likelihood ratio test: p = {short_text(self.p_value)}", "exact", parts)

    def to_dict(self) -> dict[str, Any]:
        """Return the test for ``json.dumps``. Decimals are text, as they may lie outside a float's range."""
        p, approximations = self.p_value, self.approximations._asdict() if self.approximations else {}
        approximations["chi_squared"] = self.chi_squared_p_value
        return {
            "n": self.n,
            "mean": self.mean,
            "estimated_means": self.null_fit.moments.estimated_means,
            "df": self.df,
            "ratio": NumberWriter().exact(self.ratio),
            "ratio_decimal": str(self.ratio.evalf(self.digits)),
            "statistic": self.statistic_ball.str(self.digits, radius=False),
            "proved": self.proved,
            "reason": self.reason,
            "p_value": None if p is None else p.str(self.digits, radius=False),
            "p_value_ball": None if p is None else p.str(self.digits),
            "approximations": {name: str(value) for name, value in approximations.items()},
            "within_rounding": list(map(str, self.alternative_fit.within_rounding)),
        }

    def _identity(self) -> tuple[Any, ...]:
        return self.null_fit.model, self.alternative_fit.model, self.null_fit.sample
