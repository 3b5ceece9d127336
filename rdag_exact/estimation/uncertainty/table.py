"""The results table of a fit: estimates, errors and intervals, and the test against the saturated model."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import mpmath
import sympy
from flint import arb, arb_mat, fmpq

from rdag_exact.algebra.balls import to_ball
from rdag_exact.algebra.precision import working_precision
from rdag_exact.algebra.quantiles import chi_squared_tail
from rdag_exact.algebra.root_expression import to_float
from rdag_exact.data.moments import Moments
from rdag_exact.data.rounding import dependent_variables
from rdag_exact.display.cells import Digits
from rdag_exact.display.exported import Exported
from rdag_exact.display.numbers import short_text
from rdag_exact.display.parts import Part, Report, Table
from rdag_exact.errors.limits import Budget
from rdag_exact.estimation.method import Method
from rdag_exact.estimation.solution import Solution

from .estimates import estimates_with
from .intervals import Interval, all_intervals, level_text
from .standard_errors import row_label

_BITS = 53
_STEPS_FOR_A_ROW = 100
_LONGEST_SHOWN = 10**6


class Row(NamedTuple):
    """One estimate. ``value`` is exact; ``estimate`` and ``error`` are decimals."""

    kind: str
    name: str
    value: sympy.Expr
    estimate: sympy.Float
    error: sympy.Float
    interval: Interval


class SaturatedTest(NamedTuple):
    """The statistic of the test against the saturated model, and its asymptotic χ² p-value, in decimals."""

    statistic: sympy.Float
    df: int
    p_value: sympy.Float


@dataclass(frozen=True, eq=False, repr=False)
class ResultsTable(Exported):
    """The result of `Fit.table`: each estimate with its standard error and confidence interval.

    Attributes
    ----------
    rows : tuple
        Each has ``kind``, ``name``, the exact ``value``, ``estimate`` and ``error`` as decimals, and ``interval``.
    level : fraction
    saturated_test : (statistic, df, p_value) or None
        With the asymptotic p-value. ``None`` if the model is saturated, if the saturated model has no MLE, and past
        some 450 variables.
    proved : bool
        Whether the estimates are proved to be the MLE. If not, they are the fit's ``best_found``.
    """

    rows: tuple[Row, ...]
    level: fmpq
    saturated_test: SaturatedTest | None
    proved: bool

    @property
    def _title(self) -> str:
        title = f"Estimates, standard errors and {level_text(self.level)} confidence intervals"
        return title if self.proved else f"{title}, at a local maximum that is not proved to be the MLE"

    def _exported(self) -> Table:
        header = "parameter", "of", "estimate", "error", "lower", "upper", "interval"
        rows = [(row_label(x.kind), x.name, x.estimate, x.error, *x.interval, x.interval.kind) for x in self.rows]
        return Table(header, rows, self._title)

    def parts(self, *, titled: bool = True) -> list[Part]:
        """Return the table as a fit shows it, with the exact values that are short, and the test."""
        table, short = self._exported(), [x.value if _is_short(x.value) else "" for x in self.rows]
        header = table.header
        rows = [(*row[:2], *(_six_digits(x) for x in row[2:6]), row[6]) for row in table.rows]
        if any(x != "" for x in short):
            header, rows = (*header, "exactly"), [(*row, x) for row, x in zip(rows, short, strict=True)]
        parts: list[Part] = [Table(header, rows, self._title * titled)]
        if test := self.saturated_test:
            parts.append(
                f"Against the saturated model, −2 log Q ≈ {short_text(test.statistic)} with df = {test.df:,}: "
                f"p ≈ {short_text(test.p_value)} by the asymptotic χ² law; lrt gives any exact one."
            )
        return parts

    def report(self) -> Report:
        """Describe the table as plain data."""
        exact = self.proved and all(row.interval.exact for row in self.rows)
        return Report(self._title, "exact" if exact else "approximate where marked", self.parts(titled=False), exact)

    def to_dict(self) -> dict[str, Any]:
        """Return ``level``, ``proved``, ``rows`` and ``saturated_test``. Decimals are text."""
        rows = [
            {"kind": x.kind, "name": x.name, "estimate": str(x.estimate), "error": str(x.error), **x.interval.to_dict()}
            for x in self.rows
        ]
        test = self.saturated_test
        record = test and {"statistic": str(test.statistic), "df": test.df, "chi_squared_p_value": str(test.p_value)}
        return {"level": str(self.level), "proved": self.proved, "rows": rows, "saturated_test": record}

    def _identity(self) -> tuple[Any, ...]:
        return self.level, self._exported(), self.saturated_test


def results_table(method: Method, solution: Solution, level: fmpq, steps: int | None = None) -> ResultsTable:
    """Return the table of a maximum of the likelihood, within a budget of ``steps``."""
    moments = method.moments
    Budget(steps, "the table").spend(_STEPS_FOR_A_ROW * (len(solution.values) + method.likelihood.means))
    estimates = estimates_with(solution, moments.n, moments.sample_means())
    variances = estimates.by_kind(estimates.variances.enclose(_BITS + 16, steps))
    intervals = all_intervals(method, estimates, {kind: variances[kind] for kind in estimates.shown}, level, _BITS)
    rows = []
    for kind in estimates.shown:
        columns = estimates.names(kind), estimates.values(kind).values(), variances[kind], intervals[kind]
        for name, value, variance, interval in zip(*columns, strict=True):
            with working_precision(256):
                # An estimate that is 0 by symmetry may be known only as a tiny ball around 0.
                estimate, error = arb(0) if 0 in (ball := to_ball(value)) else ball, variance.sqrt()
            rows.append(Row(kind, name, value, to_float(estimate), to_float(error), interval))
    # A determinant of all variables may cost far more than the errors of a sparse model.
    is_cheap = len(solution.variables) ** 3 <= 5 * Budget(steps).steps
    return ResultsTable(
        tuple(rows),
        level,
        _saturated_test(solution, moments) if is_cheap else None,
        bool(method.proved or solution.is_mle),
    )


def _saturated_test(solution: Solution, moments: Moments) -> SaturatedTest | None:
    size, n = len(solution.variables), moments.n
    df, each = size * (size + 1) // 2 - solution.model.dimension, range(size)
    if df <= 0 or moments.ring or size > n - moments.estimated_means:
        return None
    scatter = [moments.products([i] * size, each) for i in each]
    if dependent_variables(moments, (scatter, [[i] for i in each])):
        return None
    with working_precision(256):
        fitted = sum(power * to_ball(x).log() for x, power in solution.determinant_factors)
        statistic = n * (fitted - (arb_mat(scatter) / (moments.scale * n)).det().log())
    if not statistic.rad() < 1e-20:
        return None
    if not statistic > 0:
        return SaturatedTest(sympy.Float(0), df, sympy.Float(1))
    return SaturatedTest(to_float(statistic), df, to_float(chi_squared_tail(df, statistic.mid)))


def _six_digits(value: sympy.Float) -> Digits:
    return Digits(mpmath.nstr(mpmath.mpf(value), 6, strip_zeros=False).removesuffix("."))


def _is_short(value: sympy.Expr) -> bool:
    if value.is_Rational:
        return bool(max(abs(value.p), value.q) < _LONGEST_SHOWN)
    atoms = value.atoms()
    return len(atoms) < 6 and all(x.is_Rational and _is_short(x) for x in atoms)
