"""Several fits of the same rows in one table, with the tests between those that are nested."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import permutations
from typing import Any

from flint import fmpq

from rdag_exact.algebra.root_expression import to_float
from rdag_exact.display.exported import Exported
from rdag_exact.display.parts import Part, Report, Table
from rdag_exact.display.records import plain
from rdag_exact.errors import ArgumentError, LimitError, NoEstimateError, NotApplicableError, UndecidedError
from rdag_exact.errors.arguments import brief, instance
from rdag_exact.estimation.fit import Fit
from rdag_exact.structure.orientation import rdag_or_rcon

from .likelihood_ratio import LikelihoodRatioTest, lrt

_CRITERIA = "log_likelihood", "aic", "bic"


def compare_fits(*fits: Fit | Iterable[Fit] | Mapping[Any, Fit]) -> "FitComparison":
    """Tabulate the parameters, log-likelihood, AIC and BIC of some fits, and test each against those that contain it.

    Parameters
    ----------
    *fits : Fit
        Or one list of fits, or one mapping from names to fits. They must have the same variables, rows and means.

    Raises
    ------
    NoEstimateError
        If a fit has no MLE.
    """
    given: Any = fits[0] if len(fits) == 1 and isinstance(fits[0], Iterable) else fits
    pairs = list(given.items() if isinstance(given, Mapping) else enumerate(given, 1))
    named = {str(name): instance(f"fit {brief(name)}", fit, Fit) for name, fit in pairs}
    if not 0 < len(named) == len(pairs):
        raise ArgumentError("compare_fits needs at least one fit, and a different name for each")
    _require_same_rows(named)
    tests, notes, testable = {}, [], []
    for name, fit in named.items():
        try:
            rdag_or_rcon(fit.model, "lrt")
            testable.append((name, fit))
        except NotApplicableError as error:
            notes += [f"No tests of {name}, nested or not: {error}."] * (len(named) > 1)
    for (small, null), (large, alternative) in permutations(testable, 2):
        if null.model.dimension < alternative.model.dimension:
            try:
                tests[small, large] = lrt(null.model, alternative.model, alternative.sample)
            except NotApplicableError:
                continue
            except (LimitError, NoEstimateError, UndecidedError) as error:
                notes.append(f"No test of {small} against {large}: {error}.")
    return FitComparison(named, tests, tuple(notes))


def _require_same_rows(fits: dict[str, Fit]) -> None:
    """Likelihoods of different data cannot be compared."""
    first, base = next(iter(fits.items()))

    def scatter(fit: Fit) -> list[fmpq]:
        moments = fit.sample.moments(base.variables)
        return [fmpq(x, moments.scale) for row in moments.scatter() for x in row]

    for name, fit in fits.items():
        if not fit.is_rational:
            raise NotApplicableError("compare_fits needs rational data, not symbols, roots or complex numbers")
        if fit.proved and not fit.exists:
            raise NoEstimateError(f"fit {name} has no MLE, so it cannot be compared. {fit.method.no_mle_text()}")
        if odd := set(map(str, fit.variables)) ^ set(map(str, base.variables)):
            raise ArgumentError(
                f"only one of the fits {first} and {name} has the variables {brief(sorted(odd))}: their likelihoods "
                "can be compared once the other model has those as vertices too"
            )
        same = fit.method.likelihood == base.method.likelihood
        if not same or (fit.sample is not base.sample and scatter(fit) != scatter(base)):
            raise ArgumentError(f"the fits {first} and {name} differ in their rows, or in how those are centred")


@dataclass(frozen=True, eq=False, repr=False)
class FitComparison(Exported):
    """The result of `compare_fits`.

    Attributes
    ----------
    fits : dict
        By name. Fits that were given no names are "1", "2", ….
    tests : dict
        The `LikelihoodRatioTest` of each ``(null, alternative)`` that is proved to be nested.
    notes : tuple of str
        Why a test is absent, where that is not for lack of nesting.
    """

    fits: dict[str, Fit]
    tests: dict[tuple[str, str], LikelihoodRatioTest]
    notes: tuple[str, ...]

    def _numbers(self, name: str) -> list[Any]:
        point = self.fits[name].best_found
        return [point.parameter_count, *(getattr(point, x).evalf(15) for x in _CRITERIA)]

    def _exported(self) -> Table:
        rows = []
        for name, fit in self.fits.items():
            shown = name if fit.best_found.is_mle else f"{name} (local maximum)"
            tests = [_test_cells(large, test) for (small, large), test in self.tests.items() if small == name]
            rows += [[shown, *self._numbers(name), *cells] for cells in tests or [[None] * 5]]
        header = "model", "parameters", "log-likelihood", "AIC", "BIC", "against", "statistic", "df", "p-value", "law"
        return Table(header, rows, f"Fits of the same {next(iter(self.fits.values())).n:,} observations")

    def report(self) -> Report:
        """Describe the comparison as plain data."""
        table = self._exported()
        exact = all(fit.proved for fit in self.fits.values()) and all(test.proved for test in self.tests.values())
        parts: list[Part] = [Table(table.header, table.rows), *self.notes]
        return Report(table.caption, "exact" if exact else "exact, but where marked", parts, exact)

    def to_dict(self) -> dict[str, Any]:
        """Return ``fits``, ``tests`` and ``notes``. Decimals are text."""
        keys = "name", "proved", "parameters", *_CRITERIA
        rows = [[name, fit.proved, *self._numbers(name)] for name, fit in self.fits.items()]
        return {
            "fits": [dict(zip(keys, map(plain, row), strict=True)) for row in rows],
            "tests": [{"null": a, "alternative": b, **test.to_dict()} for (a, b), test in self.tests.items()],
            "notes": list(self.notes),
        }

    def _identity(self) -> tuple[Any, ...]:
        return tuple(self.fits), self.fits


def _test_cells(alternative: str, test: LikelihoodRatioTest) -> list[Any]:
    p_value = test.chi_squared_p_value if test.p_value is None else to_float(test.p_value)
    return [alternative, to_float(test.statistic_ball), test.df, p_value, "exact" if test.proved else "asymptotic χ²"]
