"""One distribution of a model, exactly, in every parametrisation."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import sympy
from flint import fmpq

from rdag_exact.algebra.number_records import NumberWriter
from rdag_exact.algebra.numbers import as_sympy, in_pairs, to_fmpq, to_sympy
from rdag_exact.algebra.root_expression import AlgebraicRoot
from rdag_exact.display.displayed import Displayed
from rdag_exact.display.numbers import short_text
from rdag_exact.display.parts import Part, Report, Table, WithDecimal
from rdag_exact.errors import NotApplicableError
from rdag_exact.errors.limits import EXACT_BITS, MATRIX_ROWS
from rdag_exact.models.coloured_graph import ColouredGraph
from rdag_exact.models.colouring import Colour, Label
from rdag_exact.models.directed import RDAG

from .arithmetic import Arithmetic, SparseRows
from .enclosed_matrices import enclosed_covariance
from .exact_values import Expressions, Rationals, exact_arithmetic, is_in_radicals
from .expressions import square_matrix
from .kinds import DirectedParametrisation, Parametrisation, UndirectedParametrisation, parametrisation_of

_MOST_WRITTEN_TREKS = 5_000

# Each kind of parameter, in the order of display: what has its colours, and its heading.
KINDS = {
    "coefficients": ("edge", "coefficient λ"),
    "variances": ("vertex", "variance ω"),
    "covariances": ("covariance", "error covariance γ"),
    "vertex_concentrations": ("vertex", "concentration"),
    "edge_concentrations": ("edge", "concentration"),
}


class ByColour(dict[Colour, Any]):
    """A dict of exact values that prints long ones shortened, where Python would refuse to print them at all."""

    def __repr__(self) -> str:
        return "{" + ", ".join(f"{colour!r}: {short_text(value)}" for colour, value in self.items()) + "}"


def by_colour(colours: Iterable[Colour], values: Iterable[Any]) -> ByColour:
    """Pair colours with values, as sympy numbers."""
    return ByColour(zip(colours, map(as_sympy, values), strict=True))


@dataclass(frozen=True, eq=False, repr=False)
class ModelPoint(Displayed):
    """One distribution of a model. Numbers and matrices are sympy's, with rows in the order of ``variables``.

    Attributes
    ----------
    model : RDAG or RCON
    values : sequence
        A FLINT rational or a sympy expression for each parameter of ``parametrisation``, for the library's algorithms.
    rdag : RDAG or None
        An orientation of an RCON model, if ``values`` are its variances and coefficients.
    is_complex : bool
        Whether the coefficients are complex. Read each transpose as the adjoint if so.
    """

    model: ColouredGraph
    values: Sequence[Any]
    rdag: RDAG | None = None
    is_complex: bool = False

    @property
    def variables(self) -> tuple[Label, ...]:
        """The vertices, in the order of the rows of each matrix."""
        return self.model.vertices

    @property
    def parametrisation(self) -> Parametrisation:
        """The map from ``values`` to the matrices, for the library's algorithms."""
        return parametrisation_of(self.rdag or self.model)

    @cached_property
    def parameters(self) -> dict[str, ByColour]:
        """Each kind of parameter of the model, by colour: ω and λ, or for an RCON model δ and ρ."""
        if self.rdag is None or self.rdag is self.model:
            return self.named_values
        own, arithmetic = UndirectedParametrisation(self.model), self._arithmetic("the concentrations")
        entries = DirectedParametrisation(self.rdag).concentration_entries(
            arithmetic.values, UndirectedParametrisation(self.rdag).places, arithmetic
        )
        return _named(own, list(map(arithmetic.expression, entries)))

    @cached_property
    def named_values(self) -> dict[str, ByColour]:
        """``values``, by kind of parameter and by colour."""
        return _named(self.parametrisation, self.values)

    def _parameter(self, name: str, wanted: str = "") -> ByColour:
        if name in self.named_values:
            return self.named_values[name]
        if name not in self.parameters:
            names = " and ".join(self.parameters)
            raise NotApplicableError(f"this kind of model has no {wanted or name}: its parameters are {names}")
        return self.parameters[name]

    @property
    def variances(self) -> dict[Colour, sympy.Expr]:
        """ω, by vertex colour."""
        return self._parameter("variances")

    @property
    def coefficients(self) -> dict[Colour, sympy.Expr]:
        """λ, by edge colour."""
        return self._parameter("coefficients")

    @property
    def covariances(self) -> dict[Colour, sympy.Expr]:
        """For a path diagram, the entry of Ω of each colour of bidirected edges."""
        return self._parameter("covariances")

    @property
    def vertex_concentrations(self) -> dict[Colour, sympy.Expr]:
        """For an RCON model, δ: the diagonal entry of Ψ of each vertex colour. Also named ``diagonal``."""
        return self._parameter("vertex_concentrations")

    @property
    def edge_concentrations(self) -> dict[Colour, sympy.Expr]:
        """For an RCON model, ρ: the entry of Ψ of each edge colour. Also named ``off_diagonal``."""
        return self._parameter("edge_concentrations")

    diagonal, off_diagonal = vertex_concentrations, edge_concentrations

    @cached_property
    def variance_matrix(self) -> sympy.ImmutableMatrix:
        """Ω, the covariance matrix of the errors."""
        self._parameter("variances", "variance_matrix")
        return square_matrix(self.parametrisation.variance_matrix(self.values))

    @cached_property
    def coefficient_matrix(self) -> sympy.ImmutableMatrix:
        """Λ, with the coefficient of the edge j → i in row i and column j."""
        self._parameter("coefficients", "coefficient_matrix")
        return square_matrix(self.parametrisation.coefficient_matrix(self.values))

    @cached_property
    def cholesky(self) -> sympy.ImmutableMatrix:
        """The factor a = Ω^(-1/2)(I − Λ) of Ψ = aᵀa, whose entries may have square roots."""
        if not isinstance(form := self.parametrisation, DirectedParametrisation):
            raise NotApplicableError("this kind of model has no Cholesky factor: that needs the order of a DAG")
        roots = [sympy.sqrt(1 / variance) for variance in self.variances.values()]
        rows = zip(form.residuals(self.values), form.graph.vertex_colour, strict=True)
        return square_matrix([{j: roots[s] * as_sympy(x) for j, x in row.items()} for row, s in rows])

    @cached_property
    def covariance(self) -> sympy.ImmutableMatrix:
        """Σ."""
        if isinstance(form := self.parametrisation, DirectedParametrisation) and not self.is_complex:
            values = list(map(as_sympy, self.values))
            if any(isinstance(x, AlgebraicRoot) for x in values) and all(x.is_number for x in values):
                MATRIX_ROWS.check(len(self.variables))
                # With every value 1, an entry counts its treks.
                if sum(sum(row.values()) for row in form.covariance([1] * len(values))) > _MOST_WRITTEN_TREKS:
                    return square_matrix(enclosed_covariance(form.model, values))
        return self._matrix(self.parametrisation.covariance, "the covariance matrix")

    @cached_property
    def concentration(self) -> sympy.ImmutableMatrix:
        """Ψ = Σ⁻¹."""
        return self._matrix(self.parametrisation.concentration, "the concentration matrix")

    def _arithmetic(self, job: str) -> Rationals | Expressions:
        return exact_arithmetic(self.values, job, is_complex=self.is_complex)

    def _matrix(self, form: Callable[[Sequence[Any], Arithmetic], SparseRows], job: str) -> sympy.ImmutableMatrix:
        MATRIX_ROWS.check(len(self.variables))
        arithmetic = self._arithmetic(job)
        return square_matrix(form(arithmetic.values, arithmetic), arithmetic.expression)

    @cached_property
    def determinant_factors(self) -> list[tuple[sympy.Expr, int]]:
        """det Σ as a product of powers: each base with its exponent."""
        arithmetic = self._arithmetic("the determinant")
        factors = self.parametrisation.determinant_factors(arithmetic.values, arithmetic)
        return [(arithmetic.expression(x), power) for x, power in factors]

    @cached_property
    def determinant(self) -> sympy.Expr:
        """det Σ."""
        rational = [(to_fmpq(x), power) for x, power in self.determinant_factors if x.is_Rational]
        others = [(x, power) for x, power in self.determinant_factors if not x.is_Rational]
        # The gcds of a product take far longer than its size suggests.
        EXACT_BITS.check(40 * sum(x.height_bits() * abs(power) for x, power in rational), "the determinant")
        factor = to_sympy(in_pairs(fmpq.__mul__, [fmpq(1), *(x**power for x, power in rational)]))
        value = sympy.Mul(factor, *(x**power for x, power in others))
        short = 0 < sum(power for _, power in others) <= 8 and value.is_number and is_in_radicals(value)
        return sympy.expand(value) if short else value

    def __eq__(self, other: object) -> bool:
        # A solution of a fit is the same distribution as any other point with its parameters.
        return self._identity() == other._identity() if isinstance(other, ModelPoint) else NotImplemented

    __hash__ = Displayed.__hash__

    def _identity(self) -> tuple[Any, ...]:
        return self.model, self.parameters

    def to_dict(self, writer: NumberWriter | None = None) -> dict[str, Any]:
        """Return each kind of parameter as a list of its colours, exact values and decimals."""
        named, writer = self.named_values | self.parameters, writer or NumberWriter()
        return {name: value_records(self.model, name, named[name], writer) for name in KINDS if name in named}

    def tables(self) -> list[Part]:
        """Return the parameters as plain data."""
        tables: list[Part] = []
        for name, (owner, heading) in KINDS.items():
            if values := self.parameters.get(name):
                names = getattr(self.model, f"{owner}_colour_names")
                rows = [(names[colour], WithDecimal(x)) for colour, x in values.items()]
                tables.append(Table((f"{owner} colour", heading), rows))
        return tables

    def report(self) -> Report:
        """Describe the point as plain data."""
        return Report("A distribution in the model", "exact", self.tables())


def value_records(model: ColouredGraph, name: str, values: Mapping[Colour, Any], writer: NumberWriter) -> list[Any]:
    """Return the values of one kind of parameter for JSON."""
    names = getattr(model, f"{KINDS[name][0]}_colour_names")
    return [{"colour": names[colour], **writer.record(x)} for colour, x in values.items()]


def _named(form: Parametrisation, values: Sequence[Any]) -> dict[str, ByColour]:
    numbers = map(as_sympy, values)
    return {name: ByColour(zip(keys, numbers, strict=False)) for name, keys in form.colours.items()}
