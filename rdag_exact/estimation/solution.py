"""One point of a model, or one affine family of points, with the matrices and the likelihood that follow from it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from rdag_exact.algebra.numbers import as_sympy
from rdag_exact.algebra.precision import working_precision
from rdag_exact.display.displayed import Displayed
from rdag_exact.display.numbers import short_text
from rdag_exact.display.parts import Formula, Part, Report, Table, WithDecimal
from rdag_exact.errors import NotApplicableError
from rdag_exact.models.colouring import Colour, Label
from rdag_exact.models.directed import RDAG

from . import fitted_matrices

if TYPE_CHECKING:
    import sympy


class ByColour(dict[Colour, Any]):
    """A dict of exact values that prints long ones shortened, where Python would refuse to print them at all."""

    def __repr__(self) -> str:
        return "{" + ", ".join(f"{colour!r}: {short_text(value)}" for colour, value in self.items()) + "}"


def by_colour(colours: Iterable[Colour], values: Iterable[Any]) -> ByColour:
    """Pair colours with values, as sympy numbers."""
    return ByColour(zip(colours, map(as_sympy, values), strict=True))


class Setting(NamedTuple):
    """What the solutions of one fit have in common."""

    model: RDAG
    n: int
    mean: str
    is_complex: bool
    is_rcon: bool
    free_symbols: tuple[sympy.Symbol, ...]

    @property
    def parameter_count(self) -> int:
        """The number of real parameters: one for each colour and each estimated mean, or two where it is complex."""
        graph = self.model.numbered
        means = graph.size if self.mean == "estimate" else 0
        return graph.vertex_colour_count + (graph.edge_colour_count + means) * (2 if self.is_complex else 1)


@dataclass(frozen=True, eq=False, repr=False)
class Solution(Displayed):
    """A solution of the score equations. Where it has ``free_symbols``, each of their values gives one.

    Matrices have their rows in the order of ``variables``. All values are exact sympy expressions.

    Attributes
    ----------
    is_mle : bool
        False for a critical point that is not a global maximum.
    """

    _setting: Setting
    _coefficients: Sequence[Any]
    _variances: Sequence[Any]
    is_mle: bool

    @property
    def variables(self) -> tuple[Label, ...]:
        """The vertices, in the order of the rows of each matrix."""
        return self._setting.model.vertices

    @property
    def free_symbols(self) -> tuple[sympy.Symbol, ...]:
        """The coefficients that the data do not identify (Corollary 4.8)."""
        return self._setting.free_symbols

    @cached_property
    def coefficients(self) -> dict[Colour, sympy.Expr]:
        """λ, by edge colour."""
        return by_colour(self._setting.model.edge_colour_keys, self._coefficients)

    @cached_property
    def variances(self) -> dict[Colour, sympy.Expr]:
        """ω, by vertex colour."""
        return by_colour(self._setting.model.vertex_colour_keys, self._variances)

    @cached_property
    def coefficient_matrix(self) -> sympy.ImmutableMatrix:
        """Λ, with the coefficient of the edge j → i in row i and column j."""
        return fitted_matrices.coefficient_matrix(self._setting.model, self._coefficients)

    @cached_property
    def variance_matrix(self) -> sympy.ImmutableMatrix:
        """Ω, the diagonal matrix of variances."""
        return fitted_matrices.variance_matrix(self._setting.model, self._variances)

    @cached_property
    def covariance(self) -> sympy.ImmutableMatrix:
        """Σ = (I − Λ)⁻¹ Ω (I − Λ)⁻ᵀ, with the conjugate transpose for complex data."""
        return fitted_matrices.covariance(self._parameters)

    @cached_property
    def concentration(self) -> sympy.ImmutableMatrix:
        """Ψ = Σ⁻¹."""
        return fitted_matrices.concentration(self._parameters)

    @property
    def vertex_concentrations(self) -> dict[Colour, sympy.Expr]:
        """For an RCON model, the diagonal entry of Ψ of each vertex colour."""
        return self._rcon_entries[0]

    @property
    def edge_concentrations(self) -> dict[Colour, sympy.Expr]:
        """For an RCON model, the entry of Ψ of each edge colour."""
        return self._rcon_entries[1]

    @cached_property
    def _rcon_entries(self) -> tuple[ByColour, ByColour]:
        if not self._setting.is_rcon:
            raise NotApplicableError("only the fit of an RCON model has concentrations by colour: use concentration")
        model, graph = self._setting.model, self._setting.model.numbered
        diagonal = [(first, first) for first, *_ in graph.vertex_classes]
        others = [(graph.heads[first], graph.tails[first]) for first, *_ in graph.edge_classes]
        return (
            by_colour(model.vertex_colour_keys, fitted_matrices.concentration_entries(self._parameters, diagonal)),
            by_colour(model.edge_colour_keys, fitted_matrices.concentration_entries(self._parameters, others)),
        )

    @property
    def _parameters(self) -> fitted_matrices.Parameters:
        setting = self._setting
        return fitted_matrices.Parameters(setting.model, self._coefficients, self._variances, setting.is_complex)

    @cached_property
    def determinant(self) -> sympy.Expr:
        """det Σ, the product of the variances of all vertices. It is the same for every MLE."""
        return fitted_matrices.determinant(self._parameters)

    @cached_property
    def log_likelihood(self) -> sympy.Expr:
        """The log of the density of the whole sample: −(n/2)(m log 2π + log det Σ + m) for real data."""
        return self._likelihood_times(1, 0)

    @cached_property
    def aic(self) -> sympy.Expr:
        """Akaike's criterion, 2k − 2 log L. k counts the colours and the estimated means."""
        return self._likelihood_times(-2, 2 * self._setting.parameter_count)

    @cached_property
    def bic(self) -> sympy.Expr:
        """Schwarz's criterion, k log n − 2 log L."""
        import sympy

        return self._likelihood_times(-2, self._setting.parameter_count * sympy.log(self._setting.n))

    def _likelihood_times(self, factor: int, constant: Any) -> sympy.Expr:
        import sympy

        setting, halves = self._setting, 1 if self._setting.is_complex else 2
        weight, graph = sympy.Rational(-setting.n * factor, halves), setting.model.numbered
        # Left to itself, sympy would test each long number for being a perfect power.
        logarithms = [
            weight * len(members) * sympy.log(x, evaluate=x == 1)
            for members, x in zip(graph.vertex_classes, map(as_sympy, self._variances), strict=True)
        ]
        return sympy.Add(*logarithms, weight * graph.size * (sympy.log(halves * sympy.pi) + 1), constant)

    def tables(self) -> list[Part]:
        """Return the parameters as plain data."""
        if self._setting.is_rcon:
            return [
                _table("vertex colour", "concentration", self.vertex_concentrations),
                *([_table("edge colour", "concentration", self.edge_concentrations)] if self._coefficients else ()),
            ]
        return [
            *([_table("edge colour", "coefficient λ", self.coefficients)] if self._coefficients else ()),
            _table("vertex colour", "variance ω", self.variances),
        ]

    def report(self) -> Report:
        """Describe the solution as plain data."""
        title = "A maximum likelihood estimate" if self.is_mle else "A critical point that is not an MLE"
        return Report(title, "exact", [*self.tables(), *self.criteria()])

    def criteria(self) -> list[Part]:
        """Return the log-likelihood, AIC and BIC as plain data, in decimals."""
        value = fitted_matrices.log_determinant(self._parameters)
        if value is None:
            return [Formula("log-likelihood", self.log_likelihood)]
        from flint import arb

        setting, halves = self._setting, 1 if self._setting.is_complex else 2
        with working_precision(128):
            twice = -2 * setting.n * (value + len(self.variables) * ((halves * arb.pi()).log() + 1)) / halves
            count = setting.parameter_count
            values = twice / 2, 2 * count - twice, count * arb(setting.n).log() - twice
            likelihood, aic, bic = (x.str(8, radius=False) for x in values)
        return [f"Log-likelihood ≈ {likelihood}, AIC ≈ {aic}, BIC ≈ {bic}, with {count:,} parameters."]


def _table(kind: str, name: str, values: dict[Colour, Any]) -> Table:
    return Table((kind, name), [(str(colour), WithDecimal(value)) for colour, value in values.items()])
