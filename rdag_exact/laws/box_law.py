"""The null law of the likelihood ratio statistic (Käufl, Theorem 6.2)."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import sympy
from flint import arb, fmpq

from rdag_exact.algebra.accuracy import Real, accurate, as_real, bits_for
from rdag_exact.algebra.numbers import to_sympy
from rdag_exact.algebra.precision import working_precision
from rdag_exact.algebra.quantiles import chi_squared_tail, upper_quantile
from rdag_exact.algebra.root_expression import to_float
from rdag_exact.display.displayed import Displayed
from rdag_exact.display.parts import Figure, Formula, Part, Plot, Report, Table
from rdag_exact.errors import NotApplicableError
from rdag_exact.errors.arguments import whole_number
from rdag_exact.errors.limits import STEPS
from rdag_exact.models.directed import RDAG
from rdag_exact.models.undirected import RCON

from .approximations import Approximations, box_shift, box_tail, saddlepoint_tail
from .critical_tables import CriticalValues, checked_level, chi_squared_critical_value, one_or_more
from .densities import density_plot
from .determinants import least_effective_size
from .gamma_ratio import GammaFactor, GammaRatio, degrees_of_freedom
from .inversion import probability
from .sympy_values import (
    CountsMeans,
    exact,
    gamma_quotient,
    is_large,
    means_text,
    power,
    sample_size,
)

_MOST_FACTORS_IN_A_FORMULA = 6
_MOST_FACTORS_IN_A_PLOT = 100
# Below this, each approximation is 1 to all its digits.
_NEGLIGIBLE_POINT = 1e-60


@dataclass(frozen=True, eq=False, repr=False)
class BoxLaw(CountsMeans, Displayed):
    """The law of W = −2 log Q = −n log R under the null model. Get one from `null_law` or `lrt`.

    A point is a rational number, a float read as the decimal typed, a ball, or the ``statistic`` of a test.
    Probabilities and quantiles are ``flint.arb`` balls that contain the true value.

    Attributes
    ----------
    factors : tuple of (alpha, beta, power)
        E R^h = G(N/2 + h)/G(N/2) for G(z) = ∏ (α^(−αz) Γ(αz − β/2))^power, with N = n − ``estimated_means``.
    n : int or Symbol
    estimated_means : int
        0 for known means, and otherwise the number of groups.
    alternative : RDAG or RCON
    """

    factors: tuple[GammaFactor, ...]
    n: int | sympy.Symbol
    estimated_means: int
    alternative: RDAG | RCON

    @property
    def df(self) -> int:
        """The degrees of freedom of the asymptotic χ² law."""
        return degrees_of_freedom(self.factors)

    @cached_property
    def least_n(self) -> int:
        """The smallest n with which the alternative almost surely has a unique MLE."""
        return least_effective_size(self.alternative) + self.estimated_means

    def at(self, n: int | sympy.Symbol | None) -> BoxLaw:
        """Return the law of the same test with another number of observations."""
        law = replace(self, n=sample_size(n))
        if isinstance(law.n, int):
            if law.n < self.least_n:
                raise NotApplicableError(f"the alternative has a unique MLE from n = {self.least_n} on, not at {law.n}")
            vars(law)["least_n"] = self.least_n
        return law

    def moment(self, t: Any = None) -> sympy.Expr:
        """Return E Q^t, by default in the symbol t (Theorem 6.2). It is ``oo`` where a number t is too small."""
        return self.ratio_moment(self.n * exact("t", sympy.Symbol("t") if t is None else t) / 2)

    def ratio_moment(self, h: Any = None) -> sympy.Expr:
        """Return E R^h, by default in the symbol h. It is ``oo`` where a number h is too small."""
        order = exact("h", sympy.Symbol("h") if h is None else h)
        factors = self.factors
        if factors and isinstance(self.n, int):
            factors = self._ratio.factors
            if (order + to_sympy(self._ratio.origin)).is_nonpositive:
                return sympy.oo
        return sympy.Mul(
            *(power(sympy.Integer(a), -a * p * order) for a, _, p in factors),
            *(power(gamma_quotient(self._argument(a, b), a * order), sympy.Integer(p)) for a, b, p in factors),
        )

    def cumulant(self, order: int) -> sympy.Expr:
        """Return a cumulant of the statistic: its mean for order 1, and its variance for order 2."""
        order = whole_number("order", order, 1)
        STEPS.check(2_000 * order**2, "a cumulant of this order")
        terms = [-p * a * sympy.log(a) for a, _, p in self.factors if order == 1]
        for a, b, p in self.factors:
            argument = self._argument(a, b)
            terms.append(p * a**order * sympy.polygamma(order - 1, argument, evaluate=not is_large(argument)))
        return (-self.n) ** order * sympy.Add(*terms)

    @property
    def bartlett_factor(self) -> sympy.Expr:
        """E W/df, exactly. The statistic divided by it has the mean of the χ² law."""
        return self.cumulant(1) / self.df if self.df else sympy.S.One

    @property
    def box_factor(self) -> sympy.Expr:
        """Box's rational ρ, for which ρW is χ² up to terms of order 1/n². It is close to 1/`bartlett_factor`."""
        return (self._effective_size - 2 * to_sympy(box_shift(self.factors))) / self.n if self.df else sympy.S.One

    def tail(self, point: Any, digits: int = 15) -> arb:
        """Return P(W ≥ point), the p-value, as a ball with this many correct digits."""
        return self._probability(point, bits_for(digits), upper=True)

    def cdf(self, point: Any, digits: int = 15) -> arb:
        """Return P(W ≤ point) as a ball with this many correct digits."""
        return self._probability(point, bits_for(digits), upper=False)

    def quantile(self, probability: Any, digits: int = 15) -> arb:
        """Return the point at which `cdf` has this value, as a ball."""
        return self._critical_value(1 - checked_level("probability", probability), bits_for(digits))

    def critical_value(self, level: Any = "0.05", digits: int = 15) -> arb:
        """Return the point at which `tail` has this value, as a ball."""
        return self._critical_value(checked_level("level", level), bits_for(digits))

    def critical_values(
        self, sizes: Iterable[int] | int | None = None, levels: Any = ("0.1", "0.05", "0.01"), digits: int = 15
    ) -> CriticalValues:
        """Return a table of critical values, one row for each n. By default that is this law's n, or a range."""
        bits_for(digits)
        if sizes is None and isinstance(self.n, int):
            sizes = [self.n]
        elif sizes is None:
            sizes = [self.least_n + more for more in range(3)]
            sizes += [n for n in (10, 15, 20, 30, 50, 100, 200, 1000) if n > self.least_n + 2]
        ns, chosen = one_or_more("sizes", sizes), one_or_more("levels", levels)
        STEPS.check(2_000 * len(ns) * len(chosen), f"a table of {len(ns) * len(chosen):,} critical values")
        ns = tuple(self.at(whole_number("n", n, 1)).n for n in ns)
        return CriticalValues(self, ns, tuple(to_sympy(checked_level("level", level)) for level in chosen), digits)

    def chi_squared_size(self, level: Any = "0.05", digits: int = 15) -> arb:
        """Return, as a ball, the true size of the test that takes its critical value from the χ² law."""
        nominal, bits = checked_level("level", level), bits_for(digits)
        if not self.df:
            return arb(0)
        extra = 16
        while True:
            size = self._probability(chi_squared_critical_value(self.df, nominal, bits + extra), bits + 4, upper=True)
            if size.rel_accuracy_bits() >= bits:
                return size
            extra *= 2

    def approximations(self, point: Any) -> Approximations:
        """Return the χ², Box and saddlepoint approximations to `tail`."""
        w, n = as_real("point", point), self._known_n
        rough = accurate(w, 8)
        if not self.df or rough < _NEGLIGIBLE_POINT:
            return Approximations(*[sympy.Float(int(self.df > 0 or not rough > 0))] * 3)
        box = box_tail(self.factors, self._effective_size, lambda: w() / n)
        return Approximations(
            to_float(chi_squared_tail(self.df, w)),
            sympy.nan if box is None else to_float(box),
            to_float(saddlepoint_tail(self._ratio, lambda: w() / n)),
        )

    def report(self) -> Report:
        """Describe the law as plain data."""
        size = (
            f"n = {self.n:,}"
            if isinstance(self.n, int)
            else f"any {self.n}" + (f" ≥ {self.least_n:,}" if self.df else "")
        )
        parts: list[Part] = [f"For {size}, {means_text(self.estimated_means)}; df = {self.df:,}."]
        if len(self.factors) <= _MOST_FACTORS_IN_A_FORMULA:
            parts.append(Formula("E Q^t", self.moment()))
        else:
            caption = "E R^h = G(N/2 + h)/G(N/2), where G(z) is the product of these powers of α^(−αz) Γ(αz − β/2)"
            effective = f"n − {self.estimated_means}" if self.estimated_means else "n"
            parts.append(Table(("α", "β", "power"), self.factors, f"{caption} and N = {effective}."))
        if isinstance(self.n, int) and self.df:
            mean, deviation = self.mean_and_deviation()
            with working_precision(53):
                rows = [["mean", mean], ["standard deviation", deviation], ["Bartlett factor", mean / self.df]]
            if len(self.factors) <= _MOST_FACTORS_IN_A_PLOT:
                rows.append(["5% critical value", self.critical_value(digits=8)])
                rows.append(["true size of the 5% χ² test", self.chi_squared_size(digits=8)])
            parts += [Table(("quantity", "value"), rows), Figure(self.plot)]
        return Report("Null law of −2 log Q", "exact", parts)

    def plot(self, observed: float | None = None) -> Plot | None:
        """Describe the density beside that of χ² as plain data, with a mark at an observed statistic."""
        if not self.df or len(self.factors) > _MOST_FACTORS_IN_A_PLOT:
            return None
        mean, deviation = map(float, self.mean_and_deviation())
        return density_plot(f"exact, n = {self.n}", lambda w: self.tail(w, 5), self.df, mean, deviation, observed)

    def _identity(self) -> tuple[Any, ...]:
        return self.factors, self.n, self.estimated_means

    @property
    def _effective_size(self) -> Any:
        return self.n - self.estimated_means

    def _argument(self, alpha: int, beta: int) -> sympy.Expr:
        return (alpha * self._effective_size - beta) * sympy.S.Half

    @property
    def _known_n(self) -> int:
        if not isinstance(self.n, int):
            raise NotApplicableError("this needs the number of observations: use law.at(n), or give n to null_law")
        return self.n

    @cached_property
    def _ratio(self) -> GammaRatio:
        return GammaRatio(self.factors, self._known_n - self.estimated_means)

    def _tails(self, point: Real, bits: int, upper: bool) -> arb:
        STEPS.check(10_000 * len(self.factors), f"a probability from {len(self.factors):,} gamma functions")
        n, sign = self._known_n, accurate(point, 8)
        if not (sign > 0 and self.df):
            return arb(int(not sign > 0 if upper else sign > 0 or (sign == 0 and not self.df)))
        # Points near 0 need ever more precision. Their tail lies between that of a fixed small point and 1.
        if upper and sign < (small := fmpq(1, 2 ** (2 * bits + 40))):
            with working_precision(bits + 16):
                ball = probability(self._ratio, lambda: arb(small / n), bits + 4, upper=True).union(arb(1))
            if ball.rel_accuracy_bits() >= bits:
                return ball
        return probability(self._ratio, lambda: point() / n, bits, upper=upper)

    def _probability(self, point: Any, bits: int, *, upper: bool) -> arb:
        centre = as_real("point", point)
        if not isinstance(point, arb) or point.is_exact():
            return self._tails(centre, bits, upper)
        # Both tails are monotone, so the ends of the ball bound them.
        with working_precision(2 * bits + 64):
            low, high = (self._probability(end, bits, upper=upper) for end in (point.lower(), point.upper()))
            return low.union(high)

    def _critical_value(self, level: fmpq, bits: int) -> arb:
        if not self.df:
            return arb(0)
        mean, deviation = self.mean_and_deviation()
        return upper_quantile(lambda w, bits, upper: self._tails(lambda: w, bits, upper), level, mean, deviation, bits)

    def mean_and_deviation(self) -> tuple[arb, arb]:
        """Return the mean and the standard deviation of the statistic, as balls of 15 digits."""
        if not self.df:
            return arb(0), arb(0)
        ratio, n = self._ratio, self._known_n
        return (
            accurate(lambda: -n * ratio.log_derivative(arb(ratio.origin), 1), 53),
            accurate(lambda: n * ratio.log_derivative(arb(ratio.origin), 2).sqrt(), 53),
        )
