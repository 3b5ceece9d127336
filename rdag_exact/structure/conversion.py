"""`model_point`: exact conversion between the ways to give a distribution."""

from collections.abc import Mapping
from typing import Any

import sympy
from flint import fmpq

from rdag_exact.algebra.balls import sign, to_algebraic
from rdag_exact.algebra.definite import is_definite
from rdag_exact.algebra.numbers import as_sympy, to_fmpq
from rdag_exact.data.symmetric import square_entries
from rdag_exact.errors import ArgumentError, NotApplicableError
from rdag_exact.errors.arguments import brief, instance
from rdag_exact.models.coloured_graph import ColouredGraph
from rdag_exact.models.colouring import Colour
from rdag_exact.models.path_diagram import PathDiagram
from rdag_exact.parametrisations.arguments import require_directed, values_by_colour
from rdag_exact.parametrisations.arithmetic import Arithmetic, SparseRows
from rdag_exact.parametrisations.block_matrices import product, transposed
from rdag_exact.parametrisations.kinds import DiagramParametrisation
from rdag_exact.parametrisations.points import ModelPoint

from .membership import Outside, in_a_field, matrix_values, only_given, row_values


def model_point(
    model: ColouredGraph,
    *,
    variances: Mapping[Colour, Any] | None = None,
    coefficients: Mapping[Colour, Any] | None = None,
    covariances: Mapping[Colour, Any] | None = None,
    cholesky: Any = None,
    concentration: Any = None,
    covariance: Any = None,
) -> ModelPoint:
    """Convert exactly between (Λ, Ω), the Cholesky factor, Ψ and Σ. Give one of the four and read off the others.

    Parameters
    ----------
    model : RDAG, RCON or PathDiagram
        A point of an RCON model is given by Ψ or Σ. A path diagram takes these too, but no Cholesky factor.
    variances, coefficients, covariances : mapping
        ω, λ and a path diagram's error covariances by colour, as numbers or sympy expressions.
    cholesky : matrix
        A matrix a with Ψ = aᵀa and the zeros of the graph.
    concentration, covariance : matrix
        As for `is_member`.

    Raises
    ------
    NotApplicableError
        With the reason, if the matrix is not in the model.
    """
    name, given = only_given(variances=variances, cholesky=cholesky, concentration=concentration, covariance=covariance)
    if name == "cholesky" or (name == "variances" and not isinstance(model, PathDiagram)):
        require_directed(model, f"a point given by {name}")
    if name != "variances":
        if coefficients is not None or covariances is not None:
            raise ArgumentError(f"coefficients and covariances go with variances, not with {name}")
        try:
            if name == "cholesky":
                return ModelPoint(model, row_values(model, enumerate(in_a_field(_cholesky_rows(model, given)))))
            return ModelPoint(model, matrix_values(instance("model", model, ColouredGraph), name, given))
        except Outside as outside:
            raise NotApplicableError(f"{name} does not give a point of the model. {outside.reason}") from None
    omegas = values_by_colour("variances", given, model.vertex_colour_keys, _value)
    for colour, omega in zip(model.vertex_colour_keys, omegas, strict=True):
        if (number := as_sympy(omega)).is_number and sign(number) <= 0:
            raise ArgumentError(f"the variance of the colour {brief(colour)} must be positive")
    slopes = {} if coefficients is None else coefficients
    values = [*omegas, *values_by_colour("coefficients", slopes, model.edge_colour_keys, _value)]
    keys = getattr(model, "covariance_colour_keys", ())
    values += values_by_colour("covariances", {} if covariances is None else covariances, keys, _value)
    if isinstance(model, PathDiagram) and all(as_sympy(x).is_number for x in values):
        form = DiagramParametrisation(model)
        numbers = [x if isinstance(x, fmpq) else to_algebraic(x) for x in values]
        a = form.residuals(numbers)
        if not is_definite(form.variance_matrix(numbers)) or not is_definite(product(Arithmetic(), a, transposed(a))):
            raise ArgumentError("these parameters are not in the model: Ω must be definite, and I − Λ invertible")
    return ModelPoint(model, tuple(values))


def _value(given: Any) -> Any:
    """Return a FLINT rational, or a real sympy expression without floats."""
    if isinstance(given, sympy.Expr) and not (given.is_Number or given.is_Matrix or given.has(sympy.Float, sympy.I)):
        return given
    return to_fmpq(given)


def _cholesky_rows(model: ColouredGraph, matrix: Any) -> SparseRows:
    """Return the rows of a Cholesky factor as those of an LDL decomposition, which clears their square roots."""
    rows = []
    for i, given in enumerate(square_entries(matrix, "cholesky", model.vertices)):
        try:
            row = {j: as_sympy(_value(x)) for j, x in given.items()}
            row = {j: x for j, x in row.items() if sign(x)}
        except ArgumentError as error:
            raise ArgumentError(f"cholesky, row {model.vertices[i]}: {error}") from None
        if not (diagonal := row.get(i)):
            raise ArgumentError(f"cholesky has 0 on its diagonal, in row {model.vertices[i]}")
        if strays := [j for j in row if j != i and j not in model.numbered.incoming[i]]:
            edge = model.edge_text((model.vertices[strays[0]], model.vertices[i]))
            raise ArgumentError(f"cholesky has an entry for the edge {edge}, which the model does not have")
        rows.append({j: _value(x**2 if i == j else x / diagonal) for j, x in row.items()})
    return rows
