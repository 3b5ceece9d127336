"""`Fit`: the maxima of the likelihood with their errors and intervals, and how they are shown."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import sympy

from rdag_exact.algebra.accuracy import bits_for
from rdag_exact.algebra.number_records import NumberWriter
from rdag_exact.display.numbers import short_text
from rdag_exact.display.parts import Part, Report, Table, WithDecimal
from rdag_exact.errors import LimitError, NoEstimateError, UndecidedError
from rdag_exact.parametrisations.points import value_records

from .least_squares import LeastSquares
from .maxima import Maxima
from .solution import Solution
from .uncertainty.estimates import estimates_with
from .uncertainty.intervals import Intervals, checked_level
from .uncertainty.standard_errors import StandardErrors
from .uncertainty.table import ResultsTable, results_table

_UNKNOWN_KEYS = ("unique", "solutions", "best_found", "log_likelihood", "aic", "bic")
_SHOWN = 4
# Showing a fit computes its errors and intervals only if that takes under about a second.
_SHOWN_STEPS = 400_000


@dataclass(frozen=True, eq=False, repr=False)
class Fit(Maxima):
    """The result of `mle`. Everything in it is exact. It is true if an MLE exists.

    Where ``solutions`` has one entry, the fit has that `Solution`'s parameters and matrices as its own. Otherwise they
    raise `NoEstimateError`. ``determinant``, ``log_likelihood``, ``aic`` and ``bic`` are the same for all MLEs, and
    need only that one exists.

    Attributes
    ----------
    model, sample
    exists : bool
    proved : bool
        Whether the global maxima are known. If not, all that needs them raises, and ``best_found`` remains.
    free_symbols : tuple
        A symbol for each direction in which the data do not identify the coefficients.
    is_rational, is_complex : bool
        Of the data used.
    """

    @property
    def means(self) -> dict[Any, sympy.Expr]:
        """The estimated means, by vertex or, for a sample with groups, by ``(vertex, group)``."""
        return estimates_with(self.best_found, *self._sizes, "means").values("means")

    @property
    def intercepts(self) -> dict[Any, sympy.Expr]:
        """The intercept of each vertex's regression on its parents, with the keys of ``means``."""
        return estimates_with(self.solution("intercepts"), *self._sizes, "intercepts").values("intercepts")

    @cached_property
    def standard_errors(self) -> StandardErrors:
        """The standard error of each estimate, from the expected information, in mappings like the fit's own."""
        return StandardErrors(self._identified("standard errors"), *self._sizes)

    def intervals(self, level: Any = 0.95, *, digits: int = 15) -> Intervals:
        """Return a confidence interval for each estimate: exact where that is proved, and Wald's elsewhere.

        Parameters
        ----------
        level : number
            The probability of covering the true value.
        digits : int
            The precision of the ends, which are rounded outwards.
        """
        bits_for(digits)
        return Intervals(self._identified("intervals"), *self._sizes, self.method, checked_level(level), digits)

    def table(self, level: Any = 0.95) -> ResultsTable:
        """Return the estimates with their errors and intervals at a confidence ``level``, to read or to export.

        If the fit is not proved, this is the table of ``best_found``, and says so.
        """
        point = self._identified("table of errors") if self.proved else self.best_found
        return results_table(self.method, point, checked_level(level))

    @property
    def _sizes(self) -> tuple[int, dict[Any, Any]]:
        return self.n, self.moments.sample_means()

    def _identified(self, wanted: str) -> Solution:
        if self.free_symbols:
            raise NoEstimateError(f"the data do not identify {_some(self.free_symbols)}, so the fit has no {wanted}")
        return self.solution(wanted)

    @cached_property
    def _shown_table(self) -> ResultsTable | str:
        """The table at 95%, or why a fit with one best point is shown without it."""
        if not self.is_rational or self.free_symbols or (self.proved and not self.unique):
            return ""
        try:
            return results_table(self.method, self.best_found, checked_level(0.95), _SHOWN_STEPS)
        except LimitError:
            return "For standard errors and intervals, call .table() or run rdag table."
        except UndecidedError as error:
            return f"No standard errors: {error}."

    def to_dict(self) -> dict[str, Any]:
        """Return the fit as ``rdag mle --json`` prints it. What is not proved is ``None``."""
        if failure := self.method.failure:
            return {"exists": True, "proved": False, "n": self.n, "failure": failure} | dict.fromkeys(_UNKNOWN_KEYS)
        points = self.solutions if self.proved else (self.best_found,)
        writer = NumberWriter(x for point in points for own in point.named_values.values() for x in own.values())
        records = [point.to_dict(writer) for point in points]
        dependencies = self.dependencies if isinstance(self.method, LeastSquares) else {}
        exists = None
        with suppress(UndecidedError):
            exists = self.exists
        record: dict[str, Any] = {
            "exists": exists,
            "unique": self.unique if self.proved else None,
            "proved": self.proved,
            "within_rounding": list(map(str, self.within_rounding)),
            "n": self.n,
            "mean": self.mean,
            "estimated_means": self.moments.estimated_means,
            "table": None if isinstance(self._shown_table, str) else self._shown_table.to_dict(),
            "variables": list(map(str, self.variables)),
            "free_symbols": list(map(str, self.free_symbols)),
            "solutions": records if self.proved else None,
            "generators": writer.generators,
            "dependencies": [
                {
                    "colour": self.model.vertex_colour_names[s],
                    "weights": value_records(self.model, "coefficients", own, writer),
                }
                for s, own in dependencies.items()
            ],
        }
        for name in "log_likelihood", "aic", "bic":
            value = getattr(points[0], name) if points else sympy.nan
            record[name] = float(sympy.re(value.evalf(17))) if points and value.is_number else None
        if not self.proved:
            found = {name: record[name] for name in ("log_likelihood", "aic", "bic")}
            gap = self.best_found.gap
            record |= {} if self.best_found.is_mle else dict.fromkeys(found)
            record["best_found"] = records[0] | found | {"gap": gap and str(gap)}
        return record

    def report(self) -> Report:
        """Describe the fit as plain data."""
        if failure := self.method.failure:
            return Report("The MLE exists, but was not found", "not proved", [f"The cause: {failure}."], False)
        title = self._title()
        dropped = f" ({self.sample.n - self.n:,} incomplete left out)" if self.n < self.sample.n else ""
        parts: list[Part] = [f"n = {self.n:,}{dropped}, {self.moments.mean_text}{', complex data' * self.is_complex}."]
        if self.within_rounding and self.exists:
            title = f"Within rounding of having no MLE. For the decimals as given, {title[0].lower()}{title[1:]}"
            parts.append(f"The data of vertex colour {_some(self.within_rounding)} are dependent up to rounding.")
        if self.conditions:
            parts.append("This holds for real values of the symbols at which none of the following is zero.")
            parts.append(Table(("expression",), [(condition.lhs,) for condition in self.conditions]))
        parts += [self.method.no_mle_text()] if self.proved and not self.exists else self._estimates()
        return Report(title, "exact" if self.proved else self.status, parts + self.method.notes(), self.proved)

    def _title(self) -> str:
        if not self.proved:
            if self.best_found.is_mle:
                return "An MLE, which may not be the only one"
            return "The best local maximum found, which may not be the MLE"
        if not self.exists:
            cause = "does not attain its supremum" if self.method.is_bounded else "is unbounded"
            return f"No MLE: the likelihood {cause}"
        count, free = short_text(self.solution_count), len(self.free_symbols)
        if free:
            families = "an affine family" if self.solution_count == 1 else f"{count} affine families"
            return f"The MLE is not unique: {families} of dimension {free:,}"
        return (
            "The MLE exists and is unique" if self.unique else f"The MLE is not unique: there are {count} global maxima"
        )

    def _estimates(self) -> list[Part]:
        parts: list[Part] = []
        count = self.solution_count if self.proved else 1
        if isinstance(table := self._shown_table, str):
            for number, solution in enumerate(self.solutions if 1 < count <= _SHOWN else [self.best_found], 1):
                parts += [f"Solution {number} of {short_text(count)}:"] * (count > 1) + solution.tables()
            parts += [table] * bool(table)
        else:
            parts += table.parts()
        if self.free_symbols:
            parts.append(f"Every value of {_some(self.free_symbols)} gives {'an MLE' if self.proved else 'as much'}.")
        parts += self.best_found.criteria()
        if not self.proved and (gap := self.best_found.gap) is not None:
            parts.append(Table(("no log-likelihood exceeds this one by more than",), [(WithDecimal(gap),)]))
        return parts


def _some(items: Sequence[Any]) -> str:
    return ", ".join(map(str, items[:_SHOWN])) + (f" and {len(items) - _SHOWN:,} more" if len(items) > _SHOWN else "")
