"""The results table of a fit: estimates, errors and intervals, and the test against the saturated model."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import mpmath
import sympy
from flint import arb, fmpq

from rdag_exact.algebra.balls import to_ball
from rdag_exact.algebra.precision import working_precision
from rdag_exact.algebra.root_expression import to_float
from rdag_exact.display.cells import Digits
from rdag_exact.display.exported import Exported
from rdag_exact.display.parts import Part, Report, Table
from rdag_exact.errors.limits import Budget
from rdag_exact.estimation.method import Method
from rdag_exact.estimation.solution import Solution

from .estimates import estimates_with
from .intervals import Interval, all_intervals, level_text
from .saturated import SaturatedTest, saturated_test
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


@dataclass(frozen=True, eq=False, repr=False)
class ResultsTable(Exported):
    """The result of `Fit.table`: each estimate with its standard error and confidence interval.

    Attributes
    ----------
    rows : tuple
        Each has ``kind``, ``name``, the exact ``value``, ``estimate`` and ``error`` as decimals, and ``interval``.
    level : fraction
    """

    rows: tuple[Row, ...]
    level: fmpq
    _method: Method
    _solution: Solution
    _steps: int | None

    @property
    def proved(self) -> bool:
        """Whether the estimates are proved to be the MLE. If not, they are the fit's ``best_found``."""
        return bool(self._method.proved or self._solution.is_mle)

    @cached_property
    def saturated_test(self) -> SaturatedTest | None:
        """``None`` if the model is saturated, if the saturated model has no MLE, and past some 450 variables."""
        return saturated_test(self._solution, self._method.moments, Budget(self._steps))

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
        return [*parts, test.text()] if (test := self.saturated_test) else parts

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
        record = test.to_dict() if (test := self.saturated_test) else None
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
    return ResultsTable(tuple(rows), level, method, solution, steps)


def _six_digits(value: sympy.Float) -> Digits:
    return Digits(mpmath.nstr(mpmath.mpf(value), 6, strip_zeros=False).removesuffix("."))


def _is_short(value: sympy.Expr) -> bool:
    if value.is_Rational:
        return bool(max(abs(value.p), value.q) < _LONGEST_SHOWN)
    atoms = value.atoms()
    return len(atoms) < 6 and all(x.is_Rational and _is_short(x) for x in atoms)
