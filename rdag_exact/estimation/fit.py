"""`Fit`: whether the MLE exists, why not, and every MLE."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from math import prod
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from rdag_exact.algebra.numbers import as_sympy
from rdag_exact.data.sample import Sample
from rdag_exact.display.displayed import Displayed
from rdag_exact.display.parts import Report
from rdag_exact.errors import NoEstimateError
from rdag_exact.errors.limits import LISTED_SOLUTIONS
from rdag_exact.models.coloured_graph import ColouredGraph
from rdag_exact.models.colouring import Colour, Label
from rdag_exact.models.directed import RDAG
from rdag_exact.proofs.certificate import Certificate

from .colour_fit import ColourFit
from .normal_equations import linked_colours
from .regressions import Directions, GroupPoint, Regression, SolvedGroup, is_within_rounding
from .solution import Setting, Solution

if TYPE_CHECKING:
    import sympy


T = TypeVar("T")


class _Shared(Generic[T]):
    """An attribute of the one solution, or, if it is ``common`` to all solutions, of the first."""

    def __init__(self, *, common: bool = False) -> None:
        self._common = common

    def __set_name__(self, owner: type, name: str) -> None:
        self._name, self.__doc__ = name, getattr(Solution, name).__doc__

    def __get__(self, fit: Fit | None, owner: type | None = None) -> T:
        value: T = self if fit is None else getattr(fit._solution(self._name, self._common), self._name)  # type: ignore[assignment]
        return value


@dataclass(frozen=True, eq=False, repr=False)
class Fit(Displayed):
    """The result of `mle`. Everything in it is exact.

    Where ``solutions`` has one entry, the fit has that `Solution`'s attributes as its own: ``coefficients``,
    ``variances``, ``coefficient_matrix``, ``variance_matrix``, ``covariance``, ``concentration`` and, for an RCON
    model, ``vertex_concentrations`` and ``edge_concentrations``. Otherwise they raise `NoEstimateError`.
    ``determinant``, ``log_likelihood``, ``aic`` and ``bic`` are the same for all MLEs, and need only that one exists.

    Attributes
    ----------
    model : RDAG or RCON
    rdag : RDAG
        The model itself, or the orientation of an RCON model, to which λ and ω refer.
    sample : Sample
    n : int
        The number of observations used.
    is_complex, is_rational : bool
        Of the data used.
    regressions : sequence
        The least squares problem of each vertex colour, solved in FLINT's terms, for the library's algorithms.
    """

    model: ColouredGraph
    rdag: RDAG
    sample: Sample
    n: int
    is_complex: bool
    is_rational: bool
    regressions: Sequence[Regression]
    _groups: Sequence[SolvedGroup]

    coefficients = _Shared[dict[Colour, Any]]()
    variances = _Shared[dict[Colour, Any]]()
    coefficient_matrix = _Shared[Any]()
    variance_matrix = _Shared[Any]()
    covariance = _Shared[Any]()
    concentration = _Shared[Any]()
    vertex_concentrations = _Shared[dict[Colour, Any]]()
    edge_concentrations = _Shared[dict[Colour, Any]]()
    determinant = _Shared[Any](common=True)
    log_likelihood = _Shared[Any](common=True)
    aic = _Shared[Any](common=True)
    bic = _Shared[Any](common=True)

    @property
    def proved(self) -> bool:
        """Always true: nothing in a fit rests on chance or on a tolerance."""
        return True

    @property
    def variables(self) -> tuple[Label, ...]:
        """The vertices, in the order of the rows of each matrix."""
        return self.model.vertices

    @property
    def mean(self) -> str:
        """The sample's ``mean``."""
        return self.sample.mean

    @cached_property
    def exists(self) -> bool:
        """Whether an MLE exists. If not, the likelihood is unbounded (Theorem 4.4)."""
        return all(regression.residual != 0 for regression in self.regressions)

    @property
    def unique(self) -> bool:
        """Whether there is exactly one MLE."""
        return self.solution_count == 1 and not self._directions

    @cached_property
    def solution_count(self) -> int:
        """The length of ``solutions``, without listing them."""
        return self.exists * prod(map(len, self._maxima))

    @cached_property
    def solutions(self) -> tuple[Solution, ...]:
        """Every global maximiser. An affine family is one solution with free symbols."""
        return self._listed(self._maxima)

    @cached_property
    def first_solution(self) -> Solution:
        """``solutions[0]``, without listing the others."""
        self._require_estimate("solution")
        return self._combined([points[0] for points in self._maxima])

    @property
    def critical_point_count(self) -> int:
        """The length of ``critical_points``, without listing them."""
        return self.exists * prod(len(group.points) for group in self._groups)

    @cached_property
    def critical_points(self) -> tuple[Solution, ...]:
        """Every real solution of the score equations, the MLEs among them. Empty if there is no MLE."""
        return self._listed([group.points for group in self._groups])

    @cached_property
    def free_symbols(self) -> tuple[sympy.Symbol, ...]:
        """A symbol for each direction in which the data do not identify the coefficients."""
        if not self._directions or not self.exists:
            return ()
        import sympy

        from rdag_exact.parametrisations.names import colour_symbols

        named = list(colour_symbols(self.rdag).edges.values())
        symbols = [sympy.Symbol(named[t].name, complex=True) if self.is_complex else named[t] for t in self._directions]
        ring = None if self.is_rational else self.sample.moments(self.variables).ring
        taken = {symbol.name for symbol in ring.symbols} if ring else set()
        return tuple(sympy.Dummy(x.name, **x.assumptions0) if x.name in taken else x for x in symbols)

    @cached_property
    def by_colour(self) -> Mapping[Colour, ColourFit]:
        """The verdict of Theorem 4.4 for each vertex colour."""
        keys, edges = self.rdag.vertex_colour_keys, self.rdag.edge_colour_keys
        named = [(group, tuple(keys[s] for s in group)) for group in linked_colours(self.rdag.numbered)]
        linked = {s: names for group, names in named for s in group}
        return {
            keys[s]: ColourFit(keys[s], len(members), linked.get(s, ()), regression, edges)
            for s, (members, regression) in enumerate(
                zip(self.rdag.numbered.vertex_classes, self.regressions, strict=True)
            )
        }

    @cached_property
    def dependencies(self) -> dict[Colour, dict[Colour, sympy.Expr]]:
        """For each vertex colour that makes the likelihood unbounded, coefficients that fit its data exactly."""
        return {colour: own.dependency for colour, own in self.by_colour.items() if own.dependency is not None}

    @cached_property
    def conditions(self) -> tuple[sympy.Basic, ...]:
        """For data with symbols, the inequations under which this fit holds, at real values of the symbols."""
        if self.is_rational:
            return ()
        import sympy

        factors = dict.fromkeys(factor for regression in self.regressions for factor in regression.nonzero)
        return tuple(sympy.Ne(factor, 0, evaluate=False) for factor in factors)

    @cached_property
    def within_rounding(self) -> tuple[Colour, ...]:
        """The vertex colours whose residual is no larger than the rounding of the floats in the data.

        The MLE of the decimals exists, but the numbers that they stand for may well have none.
        """
        if not self.is_rational or not any(errors := self.sample.moments(self.variables).rounding()):
            return ()
        graph, keys = self.rdag.numbered, self.rdag.vertex_colour_keys
        return tuple(keys[s] for s, own in enumerate(self.regressions) if is_within_rounding(graph, s, own, errors))

    @cached_property
    def certificate(self) -> Certificate | None:
        """The proof for `verify`. ``None`` for data that are not rational, and for an MLE with linked colours."""
        if not self.is_rational or self._groups:
            return None
        from .fit_certificate import fit_certificate

        return fit_certificate(self.rdag, self.sample.moments(self.variables), self.regressions)

    def report(self) -> Report:
        """Describe the fit as plain data."""
        from .fit_report import fit_report

        return fit_report(self)

    @cached_property
    def _maxima(self) -> list[list[GroupPoint]]:
        return [[point for point in group.points if point.is_maximum] for group in self._groups]

    @cached_property
    def _unlinked(self) -> list[Regression]:
        linked = {colour for group in self._groups for colour in group.colours}
        return [regression for s, regression in enumerate(self.regressions) if s not in linked]

    @cached_property
    def _directions(self) -> Directions:
        parts: list[Regression | SolvedGroup] = [*self._unlinked, *self._groups]
        return dict(sorted(item for part in parts for item in part.directions.items()))

    def _require_estimate(self, wanted: str) -> None:
        if not self.exists:
            from .fit_report import unbounded_text

            raise NoEstimateError(f"there is no MLE, so the fit has no {wanted}. {unbounded_text(self)}")

    def _solution(self, wanted: str, common: bool) -> Solution:
        self._require_estimate(wanted)
        if self._groups and self.solution_count > 1 and not common:
            raise NoEstimateError(f"there are several MLEs, each with its own {wanted}: take them from .solutions")
        return self.first_solution

    def _listed(self, choices: list[list[GroupPoint]]) -> tuple[Solution, ...]:
        if not self.exists:
            return ()
        LISTED_SOLUTIONS.check(count := prod(map(len, choices)))
        return (self.first_solution,) if count == 1 else tuple(map(self._combined, product(*choices)))

    def _combined(self, points: Sequence[GroupPoint]) -> Solution:
        graph = self.rdag.numbered
        coefficients: dict[int, Any] = {}
        for part in self._unlinked:
            coefficients.update(part.point)
        variances = {
            s: own.residual / (self.n * len(members))
            for s, (own, members) in enumerate(zip(self.regressions, graph.vertex_classes, strict=True))
        }
        for point in points:
            coefficients.update(point.point)
            variances.update(point.variances)
        if self._directions:
            coefficients.update(_moved(coefficients, self._directions, self.free_symbols))
        setting = Setting(self.rdag, self.n, self.mean, self.is_complex, not self.model.directed, self.free_symbols)
        values = list(map(coefficients.__getitem__, range(graph.edge_colour_count)))
        return Solution(setting, values, list(variances.values()), all(point.is_maximum for point in points))


def _moved(point: dict[int, Any], directions: Directions, symbols: Sequence[sympy.Symbol]) -> dict[int, sympy.Expr]:
    import sympy

    terms: dict[int, list[Any]] = {}
    for symbol, (free, direction) in zip(symbols, directions.items(), strict=True):
        terms[free] = [symbol]
        for colour, weight in direction.items():
            terms.setdefault(colour, []).append(as_sympy(weight) * symbol)
    return {colour: sympy.Add(as_sympy(point[colour]), *own) for colour, own in terms.items()}
