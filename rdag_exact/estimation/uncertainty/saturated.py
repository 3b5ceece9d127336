"""The test of a fit against the saturated model, which needs of that model only the determinant of the sample."""

from contextlib import suppress
from typing import Any, NamedTuple

import sympy
from flint import arb, arb_mat

from rdag_exact.algebra.balls import to_ball
from rdag_exact.algebra.precision import working_precision
from rdag_exact.algebra.quantiles import chi_squared_tail
from rdag_exact.algebra.root_expression import to_float
from rdag_exact.data.moments import Moments
from rdag_exact.data.rounding import dependent_variables
from rdag_exact.display.numbers import short_text
from rdag_exact.errors import LimitError, NotApplicableError
from rdag_exact.errors.limits import Budget
from rdag_exact.estimation.solution import Solution
from rdag_exact.laws.null_laws import null_law
from rdag_exact.models.hypotheses import saturated


class SaturatedTest(NamedTuple):
    """The numbers that `lrt` gives against the saturated model, in decimals. ``p_value`` is the exact one, if any."""

    statistic: sympy.Float
    df: int
    p_value: sympy.Float | None
    chi_squared_p_value: sympy.Float

    def text(self) -> str:
        """Return the test as a sentence."""
        law = "asymptotic χ²" if self.p_value is None else "exact"
        p_value = self.chi_squared_p_value if self.p_value is None else self.p_value
        return (
            f"Against the saturated model, −2 log Q ≈ {short_text(self.statistic)} with df = {self.df:,}: "
            f"p ≈ {short_text(p_value)} by the {law} law."
        )

    def to_dict(self) -> dict[str, Any]:
        """Return the fields, with decimals as text."""
        return {name: str(x) if isinstance(x, sympy.Float) else x for name, x in self._asdict().items()}


def saturated_test(solution: Solution, moments: Moments, budget: Budget) -> SaturatedTest | None:
    """Test a maximum of the likelihood, unless there is nothing to test or the determinant is over the budget."""
    size, n = len(solution.variables), moments.n
    df = size * (size + 1) // 2 - solution.model.dimension
    if df <= 0 or moments.ring or size > n - moments.estimated_means or size**3 > 5 * budget.steps:
        return None
    scatter = moments.scatter()
    if not moments.literal and dependent_variables(moments, (scatter, [[i] for i in range(size)])):
        return None
    with working_precision(256):
        fitted = sum(power * to_ball(x).log() for x, power in solution.determinant_factors)
        statistic = n * (fitted - (arb_mat(scatter) / (moments.scale * n)).det().log())
    if not statistic.rad() < 1e-40:
        return None
    statistic = statistic if statistic > 0 else arb(0)
    asymptotic = chi_squared_tail(df, statistic.mid) if statistic > 0 else arb(1)
    return SaturatedTest(to_float(statistic), df, _exact_p_value(solution, moments, statistic), to_float(asymptotic))


def _exact_p_value(solution: Solution, moments: Moments, statistic: arb) -> sympy.Float | None:
    if solution.is_mle:
        with suppress(NotApplicableError, LimitError):
            law = null_law(solution.model, saturated(solution.variables), groups=moments.estimated_means or None)
            return to_float(law.at(moments.n).tail(statistic))
    return None
