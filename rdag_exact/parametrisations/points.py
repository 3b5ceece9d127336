"""One distribution of a model, exactly, in every parametrisation."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import sympy
from flint import fmpq, fmpq_mat

from rdag_exact.algebra.numbers import to_sympy, to_sympy_matrix
from rdag_exact.display.displayed import Displayed
from rdag_exact.display.parts import Report, Table, WithDecimal
from rdag_exact.errors import NotApplicableError
from rdag_exact.errors.limits import EVALUATION_STEPS, INVERSE_BITS, MATRIX_ROWS
from rdag_exact.models.coloured_graph import ColouredGraph
from rdag_exact.models.colouring import Colour

from .evaluation import Rows, concentration_at
from .expressions import rational_matrix, sparse_matrix
from .matrices import coloured_matrix
from .products import pattern_of
from .treks import Parts, covariance_rows, weighted_sum


@dataclass(frozen=True, repr=False)
class ModelPoint(Displayed):
    """One distribution of a model. Numbers and matrices are sympy's, with rows in the order of ``model.vertices``.

    Attributes
    ----------
    variances, coefficients : dict
        ω and λ by colour. For an RDAG only.
    variance_matrix, coefficient_matrix : matrix
        Ω and Λ. For an RDAG only.
    cholesky : matrix
        The factor a = Ω^(-1/2)(I − Λ), with Ψ = aᵀa. For an RDAG only.
    diagonal, off_diagonal : dict
        δ and ρ by colour. For an RCON model only.
    concentration, covariance : matrix
    """

    model: ColouredGraph
    _values: tuple[fmpq, ...]

    def _halves(self, wanted: str, *, directed: bool) -> tuple[tuple[fmpq, ...], tuple[fmpq, ...]]:
        if self.model.directed != directed:
            names = "variances and coefficients" if self.model.directed else "diagonal and off_diagonal"
            raise NotApplicableError(f"this kind of model has no {wanted}: its parameters are {names}")
        split = len(self.model.vertex_colour_keys)
        return self._values[:split], self._values[split:]

    @property
    def variances(self) -> dict[Colour, sympy.Rational]:
        """ω by vertex colour."""
        return _keyed(self.model.vertex_colour_keys, [1 / x for x in self._halves("variances", directed=True)[0]])

    @property
    def coefficients(self) -> dict[Colour, sympy.Rational]:
        """λ by edge colour."""
        return _keyed(self.model.edge_colour_keys, [-x for x in self._halves("coefficients", directed=True)[1]])

    @property
    def diagonal(self) -> dict[Colour, sympy.Rational]:
        """δ by vertex colour."""
        return _keyed(self.model.vertex_colour_keys, self._halves("diagonal by colour", directed=False)[0])

    @property
    def off_diagonal(self) -> dict[Colour, sympy.Rational]:
        """ρ by edge colour."""
        return _keyed(self.model.edge_colour_keys, self._halves("off_diagonal by colour", directed=False)[1])

    @property
    def variance_matrix(self) -> sympy.ImmutableMatrix:
        """Ω."""
        zeros = [sympy.S.Zero] * len(self.model.edge_colour_keys)
        return coloured_matrix(self.model.numbered, [*self.variances.values(), *zeros])

    @property
    def coefficient_matrix(self) -> sympy.ImmutableMatrix:
        """Λ."""
        zeros = [sympy.S.Zero] * len(self.model.vertex_colour_keys)
        return coloured_matrix(self.model.numbered, [*zeros, *self.coefficients.values()])

    @cached_property
    def cholesky(self) -> sympy.ImmutableMatrix:
        """The Cholesky factor, whose entries may have square roots."""
        graph = self.model.numbered
        roots = [sympy.sqrt(to_sympy(x)) for x in self._halves("Cholesky factor", directed=True)[0]]
        entries = {
            (i, j): roots[row[i]] * (1 if i == j else to_sympy(self._values[x]))
            for i, row in enumerate(pattern_of(graph, symmetric=False))
            for j, x in row.items()
        }
        return sparse_matrix(graph.size, graph.size, entries)

    @cached_property
    def concentration(self) -> sympy.ImmutableMatrix:
        """Ψ."""
        return rational_matrix(concentration_at(self.model, self._values))

    @cached_property
    def covariance(self) -> sympy.ImmutableMatrix:
        """Σ."""
        MATRIX_ROWS.check(len(self.model.vertices))
        if not self.model.directed:
            return to_sympy_matrix(inverse(concentration_at(self.model, self._values)))
        precisions, slopes = self._halves("covariance", directed=True)
        steps = 0

        def combine(parts: Parts) -> Any:
            nonlocal steps
            steps += sum(1 + entry.height_bits() // 64 for _, entry in parts)
            EVALUATION_STEPS.check(steps)
            return weighted_sum(parts)

        graph = self.model.numbered
        return rational_matrix(covariance_rows(graph, [1 / x for x in precisions], [-x for x in slopes], combine))

    def report(self) -> Report:
        """Describe the point as plain data."""
        if self.model.directed:
            groups = {"variance": self.variances, "coefficient": self.coefficients}
        else:
            groups = {"diagonal of Ψ": self.diagonal, "off-diagonal of Ψ": self.off_diagonal}
        rows = [(kind, str(key), WithDecimal(x)) for kind, values in groups.items() for key, x in values.items()]
        return Report("A distribution in the model", "exact", [Table(("parameter", "colour", "value"), rows)])


def inverse(rows: Rows) -> fmpq_mat:
    """Return the inverse of a rational matrix, or raise ``ZeroDivisionError``."""
    size = len(rows)
    INVERSE_BITS.check(size**3)
    matrix = fmpq_mat(size, size, [row.get(j, 0) for row in rows for j in range(size)])
    INVERSE_BITS.check(size**3 * max(x.bit_length() for x in matrix.numer_denom()[0].entries()))
    return matrix.inv()


def _keyed(keys: tuple[Colour, ...], values: Any) -> dict[Colour, sympy.Rational]:
    return dict(zip(keys, map(to_sympy, values), strict=True))
