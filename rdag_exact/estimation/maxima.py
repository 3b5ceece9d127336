"""What a fit says of the maxima of the likelihood: whether they exist, why not, and each of them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, TypeVar, cast

import sympy

from rdag_exact.data.moments import Moments
from rdag_exact.data.sample import Sample
from rdag_exact.errors import NoEstimateError, NotApplicableError, UndecidedError
from rdag_exact.errors.limits import LISTED
from rdag_exact.models.coloured_graph import ColouredGraph
from rdag_exact.models.colouring import Colour, Label
from rdag_exact.models.directed import RDAG
from rdag_exact.proofs.certificate import Certificate
from rdag_exact.proofs.provable import Doubt, Provable

from .least_squares import LeastSquares
from .method import Method
from .regressions import ColourFit, Regression
from .solution import Solution

T = TypeVar("T")


class _OfSolution(Generic[T]):
    """An attribute of the one solution, or, if it is ``common`` to all solutions, of the first."""

    def __init__(self, *, common: bool = False) -> None:
        self._common = common

    def __set_name__(self, owner: type, name: str) -> None:
        self._name, self.__doc__ = name, getattr(Solution, name).__doc__

    def __get__(self, fit: Maxima | None, owner: type | None = None) -> T:
        return cast(T, self if fit is None else getattr(fit.solution(self._name, common=self._common), self._name))


class _OfMethod(Generic[T]):
    """An attribute of the method of fitting."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, fit: Maxima | None, owner: type | None = None) -> T:
        return cast(T, self if fit is None else getattr(fit.method, self._name))


@dataclass(frozen=True, eq=False, repr=False)
class Maxima(Provable):
    """The answers of a `Method`, each refused where it is not proved or not unique. `Fit` adds errors and display."""

    method: Method

    model = _OfMethod[ColouredGraph]()
    sample = _OfMethod[Sample]()
    moments = _OfMethod[Moments]()
    exists = _OfMethod[bool]()
    proved = _OfMethod[bool]()
    doubt = _OfMethod[Doubt]()
    free_symbols = _OfMethod[tuple[sympy.Symbol, ...]]()
    is_rational = _OfMethod[bool]()
    is_complex = _OfMethod[bool]()

    parameters = _OfSolution[dict[str, dict[Colour, Any]]]()
    coefficients = _OfSolution[dict[Colour, Any]]()
    variances = _OfSolution[dict[Colour, Any]]()
    covariances = _OfSolution[dict[Colour, Any]]()
    vertex_concentrations = _OfSolution[dict[Colour, Any]]()
    edge_concentrations = _OfSolution[dict[Colour, Any]]()
    coefficient_matrix = _OfSolution[Any]()
    variance_matrix = _OfSolution[Any]()
    covariance = _OfSolution[Any]()
    concentration = _OfSolution[Any]()
    determinant = _OfSolution[Any](common=True)
    log_likelihood = _OfSolution[Any](common=True)
    aic = _OfSolution[Any](common=True)
    bic = _OfSolution[Any](common=True)

    @property
    def variables(self) -> tuple[Label, ...]:
        """The vertices, in the order of the rows of each matrix."""
        return self.model.vertices

    @property
    def n(self) -> int:
        """The number of observations used."""
        return self.method.likelihood.n

    @property
    def mean(self) -> str:
        """The sample's ``mean``."""
        return self.sample.mean

    @property
    def unique(self) -> bool:
        """Whether there is exactly one MLE."""
        return self.solution_count == 1 and not self.free_symbols

    @cached_property
    def solution_count(self) -> int:
        """The length of ``solutions``, without listing them."""
        return self._count("number of MLEs", only_maxima=True)

    @cached_property
    def solutions(self) -> tuple[Solution, ...]:
        """Every global maximiser. An affine family is one solution with free symbols."""
        return self._listed(self.solution_count, only_maxima=True)

    @property
    def first_solution(self) -> Solution:
        """``solutions[0]``, without listing the others."""
        return self.solution("solution", common=True)

    @cached_property
    def best_found(self) -> Solution:
        """The first MLE or, if ``proved`` is false, the best local maximum found, with its proved ``gap``."""
        if self.proved and not self.exists:
            raise NoEstimateError(f"there is no MLE, so the fit has no best point. {self.method.no_mle_text()}")
        return next(self.method.points(only_maxima=True))

    @property
    def critical_point_count(self) -> int:
        """The length of ``critical_points``, without listing them."""
        return self._count("number of critical points", only_maxima=False)

    @cached_property
    def critical_points(self) -> tuple[Solution, ...]:
        """Every real solution of the score equations, the MLEs among them. Empty if there is no MLE."""
        return self._listed(self.critical_point_count, only_maxima=False)

    @cached_property
    def certificate(self) -> Certificate | None:
        """The proof for `verify`. ``None`` where there is none, as for data that are not rational."""
        return self.method.certificate()

    def solution(self, wanted: str = "solution", *, common: bool = False) -> Solution:
        """Return the one solution, or the first if what is ``wanted`` of it is ``common`` to all."""
        if common and not self.proved and self.best_found.is_mle:
            return self.best_found
        if not (count := self._count(wanted, only_maxima=True)):
            raise NoEstimateError(f"there is no MLE, so the fit has no {wanted}. {self.method.no_mle_text()}")
        if count > 1 and not common:
            raise NoEstimateError(f"there are several MLEs, each with its own {wanted}: take them from .solutions")
        return self.best_found

    def _count(self, wanted: str, *, only_maxima: bool) -> int:
        if not self.method.proved:
            raise UndecidedError(f"the global maximum is not proved, so the fit gives no {wanted}: see .best_found")
        return self.method.count(only_maxima=only_maxima) if self.method.exists else 0

    def _listed(self, count: int, *, only_maxima: bool) -> tuple[Solution, ...]:
        LISTED.check(10 * count, "listing the solutions, of which each counts as ten")
        return tuple(self.method.points(only_maxima=only_maxima)) if count > 1 else (self.best_found,) if count else ()

    def least_squares(self, wanted: str) -> LeastSquares:
        """Return the regressions behind the fit of a DAG, for the library's algorithms."""
        if not isinstance(self.method, LeastSquares):
            raise NotApplicableError(f"only the fit of a DAG, or of an RCON model that equals one, has {wanted}")
        return self.method

    @property
    def rdag(self) -> RDAG:
        """The model itself, or the orientation of an RCON model, to which λ and ω refer."""
        return self.least_squares("an orientation").rdag

    @property
    def regressions(self) -> Sequence[Regression]:
        """The least squares problem of each vertex colour, solved in FLINT's terms, for the library's algorithms."""
        return self.least_squares("regressions").regressions

    @property
    def by_colour(self) -> Mapping[Colour, ColourFit]:
        """The verdict of Theorem 4.4 for each vertex colour."""
        return self.least_squares("a verdict by colour").by_colour

    @property
    def dependencies(self) -> dict[Colour, dict[Colour, sympy.Expr]]:
        """For each vertex colour that makes the likelihood unbounded, coefficients that fit its data exactly."""
        return {colour: own.dependency for colour, own in self.by_colour.items() if own.dependency is not None}

    @cached_property
    def conditions(self) -> tuple[sympy.Basic, ...]:
        """For data with symbols, the inequations under which this fit holds, at real values of the symbols."""
        factors = () if self.is_rational else (factor for own in self.regressions for factor in own.nonzero)
        return tuple(sympy.Ne(factor, 0, evaluate=False) for factor in dict.fromkeys(factors))

    @property
    def within_rounding(self) -> tuple[Colour, ...]:
        """For floats taken literally, the vertex colours whose data are dependent up to rounding."""
        return self.method.within_rounding if isinstance(self.method, LeastSquares) else ()

    def __bool__(self) -> bool:
        return self.exists

    def _identity(self) -> tuple[Any, ...]:
        return self.model, self.sample, self.proved
