"""Confidence intervals: exact where a pivot's law is proved, and Wald's elsewhere."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from decimal import MAX_EMAX, MIN_EMIN, ROUND_CEILING, ROUND_FLOOR, Context
from typing import Any

import sympy
from flint import arb, fmpq

from rdag_exact.algebra.accuracy import bits_for
from rdag_exact.algebra.balls import to_ball
from rdag_exact.algebra.numbers import to_fmpq
from rdag_exact.algebra.precision import working_precision
from rdag_exact.algebra.root_expression import to_float
from rdag_exact.display.numbers import short_text
from rdag_exact.display.parts import Report, Table
from rdag_exact.errors import ArgumentError
from rdag_exact.errors.arguments import brief
from rdag_exact.estimation.least_squares import LeastSquares
from rdag_exact.estimation.method import Method

from .estimates import Estimates
from .pivots import Pivot, chi_squared_quantile, pivots, t_quantile
from .standard_errors import ByKind, row_label

_GUARD_BITS = 16
_LEAST_TAIL = fmpq(1, 10**100)


@dataclass(frozen=True, repr=False)
class Interval:
    """A confidence interval. ``x in interval`` and ``lower, upper = interval`` work.

    Attributes
    ----------
    lower, upper : sympy.Float
        Rounded outwards.
    exact : bool
        Whether it is proved to cover the true value with the stated probability. If not, it is Wald's approximation.
    method : {"t", "χ²", "Wald"}
    df : int or None
        The degrees of freedom of an exact interval.
    """

    lower: sympy.Float
    upper: sympy.Float
    method: str
    df: int | None = None

    @property
    def exact(self) -> bool:
        """Whether the coverage is proved."""
        return self.df is not None

    @property
    def kind(self) -> str:
        """The method in a few words."""
        return f"exact {self.method}({self.df})" if self.exact else "approximate"

    def to_dict(self) -> dict[str, Any]:
        """Return the interval for ``json.dumps``, with its ends as text that is still rounded outwards."""
        ends = {"lower": _rounded(self.lower, ROUND_FLOOR), "upper": _rounded(self.upper, ROUND_CEILING)}
        return ends | {"exact": self.exact, "method": self.method, "df": self.df}

    def __iter__(self) -> Iterator[sympy.Float]:
        return iter((self.lower, self.upper))

    def __contains__(self, value: Any) -> bool:
        return bool(self.lower <= value <= self.upper)

    def __repr__(self) -> str:
        return f"[{short_text(self.lower)}, {short_text(self.upper)}] {self.kind}"


@dataclass(frozen=True, eq=False, repr=False)
class Intervals(ByKind[Interval]):
    """An `Interval` for each estimate, at the confidence ``level``. They do not hold jointly."""

    method: Method
    level: fmpq
    digits: int

    def _computed(self, estimates: Estimates) -> dict[str, list[Any]]:
        bits = bits_for(self.digits)
        variances = estimates.by_kind(estimates.variances.enclose(bits + _GUARD_BITS))
        return all_intervals(self.method, estimates, variances, self.level, bits)

    def _identity(self) -> tuple[Any, ...]:
        return self.method.model, self.method.sample, self.level, self.digits

    def to_dict(self) -> dict[str, Any]:
        """Return the level, and each kind of estimate as a list of names and intervals."""
        named = {kind: [{"name": name, **x.to_dict()} for name, x in own] for kind, own in self._named().items()}
        return {"level": str(self.level), **named}

    def report(self) -> Report:
        """Describe the intervals as plain data."""
        named = [(row_label(kind), name, x) for kind, own in self._named().items() for name, x in own]
        table = Table(("parameter", "of", "lower", "upper", "interval"), [(*row, *x, x.kind) for *row, x in named])
        exact = all(x.exact for *_, x in named)
        status = "exact" if exact else "approximate where marked"
        return Report(f"{level_text(self.level)} confidence intervals", status, [table], exact)


def checked_level(level: Any) -> fmpq:
    """Return a confidence level as a fraction."""
    with suppress(ArgumentError):
        if _LEAST_TAIL <= (exact := to_fmpq(level)) <= 1 - _LEAST_TAIL:
            return exact
    raise ArgumentError(f"level must lie between 0 and 1, as 0.95 does, not {brief(level)}")


def level_text(level: fmpq) -> str:
    """Return a confidence level as a percentage."""
    return f"{float(100 * level):.15g}%"


def all_intervals(
    method: Method, estimates: Estimates, variances: dict[str, list[arb]], level: fmpq, bits: int
) -> dict[str, list[Interval]]:
    """Return an interval for each estimate, by kind: from its pivot if it has one, and else from its variance."""
    known = {}
    if isinstance(method, LeastSquares) and estimates.model is method.rdag:
        known = pivots(method, list(estimates.groups.values()), bits + _GUARD_BITS)
    return {
        kind: [
            _interval(kind, value, own[k], known.get((kind, k)), level, bits)
            for k, value in enumerate(estimates.values(kind).values())
        ]
        for kind, own in variances.items()
    }


def _interval(kind: str, value: sympy.Expr, variance: arb, pivot: Pivot | None, level: fmpq, bits: int) -> Interval:
    with working_precision(working := bits + _GUARD_BITS):
        if pivot and kind == "variances":
            method, tails = "χ²", ((1 - level) / 2, (1 + level) / 2)
            lower, upper = (pivot.square / chi_squared_quantile(pivot.df, tail, working) for tail in tails)
        else:
            method = "t" if pivot else "Wald"
            factor = (
                t_quantile(pivot.df, level, working) if pivot else chi_squared_quantile(1, 1 - level, working).sqrt()
            )
            centre, reach = to_ball(value), factor * (pivot.square if pivot else variance).sqrt()
            lower, upper = centre - reach, centre + reach
    with working_precision(bits):
        return Interval(to_float(lower.lower(), bits), to_float(upper.upper(), bits), method, pivot and pivot.df)


def _rounded(end: sympy.Float, rounding: str) -> str:
    digits, exact = len(str(end).lstrip("-0.").partition("e")[0]) + 1, sympy.Rational(end)
    return str(Context(digits, rounding, MIN_EMIN, MAX_EMAX).divide(int(exact.p), int(exact.q)))
