"""A(G,c), Λ, Ω, Ψ and Σ as sympy matrices, with rows in the order of ``model.vertices``."""

from collections.abc import Mapping, Sequence
from typing import Any

import sympy
from flint import fmpz_mpoly

from rdag_exact.errors.arguments import instance, one_of
from rdag_exact.errors.limits import MATRIX_ROWS, TERMS
from rdag_exact.models.coloured_graph import ColouredGraph
from rdag_exact.models.directed import RDAG, require_compatible
from rdag_exact.models.numbered import Numbered
from rdag_exact.models.path_diagram import PathDiagram

from .arguments import require_directed
from .covariances import covariance_polynomials, inverse_entries
from .expressions import Converter, concentration_variables, sparse_matrix
from .names import Form, colour_symbols, in_order, parameter_symbols
from .points import ModelPoint
from .products import Entry, Monomial, concentration_product, pattern_of


def parametrisation(model: RDAG) -> sympy.ImmutableMatrix:
    """Return the general matrix of A(G,c): d on the diagonal, and a at (i, j) for an edge j → i.

    Here and in each symbolic matrix, rows are in the order of ``model.vertices``.
    The RDAG model is the set of products aᵀa exactly when the colouring is compatible (Proposition 2.7).

    Parameters
    ----------
    model : RDAG
    """
    model = require_directed(model, "parametrisation")
    return coloured_matrix(model.numbered, in_order(colour_symbols(model, "cholesky")))


def coefficient_matrix(model: RDAG | PathDiagram) -> sympy.ImmutableMatrix:
    """Return Λ, which has the coefficient of the edge j → i at (i, j).

    Parameters
    ----------
    model : RDAG or PathDiagram
    """
    return _with_coefficients(model, "coefficient_matrix").coefficient_matrix


def variance_matrix(model: RDAG | PathDiagram) -> sympy.ImmutableMatrix:
    """Return Ω, the covariance matrix of the errors, which is diagonal for an RDAG.

    Parameters
    ----------
    model : RDAG or PathDiagram
    """
    return _with_coefficients(model, "variance_matrix").variance_matrix


def concentration(model: ColouredGraph, form: Form = "regression") -> sympy.ImmutableMatrix:
    """Return the concentration matrix Ψ, expanded.

    Parameters
    ----------
    model : RDAG, RCON or PathDiagram
        An RCON model has δ on the diagonal and ρ on its edges.
    form : {"regression", "cholesky"}
        For an RDAG: (I − Λ)ᵀΩ⁻¹(I − Λ), or aᵀa for a in A(G,c), which needs a compatible colouring.
    """
    if isinstance(model, PathDiagram) and not _is_cholesky(model, form):
        return symbolic_point(model).concentration
    write = ConcentrationWriter(model, cholesky=_is_cholesky(model, form))
    size = len(model.vertices)
    product = concentration_product(model.numbered, directed=model.directed)
    TERMS.check(product.size(), "the concentration matrix")
    upper: dict[Entry, sympy.Expr] = {}
    done: set[int] = set()
    for i in range(size):
        upper |= {(i, j): write(terms) for j, terms in product.row(i, done).items()}
        done.add(i)
    return _symmetric(size, upper)


def covariance(model: ColouredGraph, form: Form = "regression") -> sympy.ImmutableMatrix:
    """Return the covariance matrix Σ, in the symbols of `concentration`, of which it is the inverse.

    Parameters
    ----------
    model : RDAG, RCON or PathDiagram
        For an RDAG the entries are expanded sums over treks. For an RCON model they are quotients in lowest terms.
    form : {"regression", "cholesky"}
        As for `concentration`.

    Raises
    ------
    LimitError
        With the size, before an expansion that is too large is formed.
    """
    cholesky, size = _is_cholesky(model, form), len(model.vertices)
    if isinstance(model, PathDiagram):
        return symbolic_point(model).covariance
    if not model.directed:
        return _symmetric(size, _rcon_covariance(model))
    rows = covariance_polynomials(model, cholesky=cholesky)
    vertices, edges = colour_symbols(model, form)
    write = Converter([*(1 / x if cholesky else x for x in vertices.values()), *edges.values()]).of_polynomial
    return _symmetric(size, {(i, j): write(x) for i, row in enumerate(rows) for j, x in row.items() if i <= j})


def symbolic_point(model: ColouredGraph) -> ModelPoint:
    """Return the general point of a model, which has a symbol for each colour."""
    return ModelPoint(model, parameter_symbols(model))


def _with_coefficients(model: RDAG | PathDiagram, purpose: str) -> ModelPoint:
    return symbolic_point(model if isinstance(model, PathDiagram) else require_directed(model, purpose))


def coloured_matrix(graph: Numbered, values: Sequence[Any]) -> sympy.ImmutableMatrix:
    """Return the matrix in the shape of A(G,c) that has one sympy value a colour, vertex colours first."""
    rows = enumerate(pattern_of(graph, symmetric=False))
    return sparse_matrix(graph.size, graph.size, {(i, j): values[x] for i, row in rows for j, x in row.items()})


class ConcentrationWriter:
    """Writes the terms of an entry of `concentration_product` in sympy, in either parametrisation."""

    def __init__(self, model: ColouredGraph, *, cholesky: bool) -> None:
        self._cholesky = cholesky
        variables = in_order(colour_symbols(model, "cholesky")) if cholesky else concentration_variables(model)
        self._converter = Converter(variables)

    def __call__(self, terms: Mapping[Monomial, int]) -> sympy.Expr:
        if self._cholesky:
            # Since a = Ω^(-1/2)(I − Λ), the terms 1/ω, −λ/ω and λλ′/ω are d², da and aa′.
            terms = {(monomial[0], *monomial)[-2:]: count for monomial, count in terms.items()}
        return self._converter.of_terms(terms)


def _is_cholesky(model: ColouredGraph, form: Form) -> bool:
    MATRIX_ROWS.check(len(instance("model", model, ColouredGraph).vertices))
    if one_of("form", form, ("regression", "cholesky")) == "regression":
        return False
    require_compatible(require_directed(model, "the Cholesky form"), "the Cholesky form")
    return True


def _symmetric(size: int, upper: dict[Entry, Any]) -> sympy.ImmutableMatrix:
    return sparse_matrix(size, size, upper | {(j, i): value for (i, j), value in upper.items()})


def _rcon_covariance(model: ColouredGraph) -> dict[Entry, Any]:
    entries, write = inverse_entries(model.numbered), Converter(concentration_variables(model)).of_polynomial
    # Most entries share their denominator. A FLINT polynomial has no hash, so it is looked up by its outline.
    known: dict[Any, tuple[fmpz_mpoly, sympy.Expr]] = {}

    def shared(polynomial: fmpz_mpoly) -> sympy.Expr:
        outline = len(polynomial), tuple(polynomial.monomial(0)), polynomial.leading_coefficient()
        if outline not in known or known[outline][0] != polynomial:
            known[outline] = polynomial, write(polynomial)
        return known[outline][1]

    return {entry: shared(top) / shared(bottom) for entry, (top, bottom) in entries.items()}
