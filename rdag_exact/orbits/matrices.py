"""The matrices and vectors that witness the stability of a sample, from its fit."""

from __future__ import annotations

from collections.abc import Sequence
from math import gcd
from typing import Any

import sympy

from rdag_exact.algebra.numbers import as_sympy
from rdag_exact.errors import ArgumentError, NotApplicableError
from rdag_exact.errors.limits import ORBIT_ENTRIES, ORBIT_PRODUCTS
from rdag_exact.estimation.fit import Fit
from rdag_exact.models.numbered import Numbered
from rdag_exact.parametrisations.expressions import sparse_matrix
from rdag_exact.parametrisations.matrices import coloured_matrix


def base_point(fit: Fit) -> list[Any]:
    """Return least squares coefficients for each edge colour, with those that the data leave free at 0."""
    point = {t: value for regression in fit.regressions for t, value in regression.point.items()}
    return [point[t] for t in range(len(point))]


def scaled_step(graph: Numbered, diagonal: Sequence[Any], coefficients: Sequence[Any]) -> sympy.ImmutableMatrix:
    """Return D(I − Λ), which lies in A(G,c) since the colouring is compatible."""
    children = (graph.vertex_colour[graph.heads[edges[0]]] for edges in graph.edge_classes)
    others = [-diagonal[s] * as_sympy(value) for s, value in zip(children, coefficients, strict=True)]
    return coloured_matrix(graph, [*diagonal, *others])


def destabilising_family(fit: Fit, parameter: sympy.Symbol) -> sympy.ImmutableMatrix:
    """Clear the rows that are fitted without error, and enlarge those to pay for shrinking all the others."""
    graph, exact = fit.rdag.numbered, [regression.residual == 0 for regression in fit.regressions]
    cleared = sum(exact[s] for s in graph.vertex_colour)
    rest = graph.size - cleared
    unit = gcd(cleared, rest)
    diagonal = [parameter ** ((-rest if is_exact else cleared) // unit) for is_exact in exact]
    clearing = {t: x for own in fit.regressions if own.residual == 0 for t, x in own.point.items()}
    coefficients = [clearing.get(t, sympy.S.Zero) for t in range(graph.edge_colour_count)]
    return scaled_step(graph, diagonal, coefficients)


def residual_rows(fit: Fit) -> list[list[sympy.Expr]]:
    """Return (I − Λ̂)Y, the point of least norm under the unipotent matrices (Lemma A.8)."""
    graph, point = fit.rdag.numbered, base_point(fit)
    ORBIT_ENTRIES.check(graph.size * fit.n)
    ORBIT_PRODUCTS.check(len(graph.heads) * fit.n)
    data = fit.sample.moments(fit.variables).observations()
    if data is None:
        raise NotApplicableError("a point of the orbit needs the observations, and this sample has only a covariance")
    point = point if fit.is_rational else list(map(as_sympy, point))
    rows = []
    for row, parents in zip(data, graph.incoming, strict=True):
        for parent, t in parents.items():
            row = [y - point[t] * x for y, x in zip(row, data[parent], strict=True)]
        rows.append([as_sympy(y) if fit.is_rational else tidy(y) for y in row])
    return rows


def dense_matrix(rows: Sequence[Sequence[sympy.Expr]]) -> sympy.ImmutableMatrix:
    """Return a matrix from its rows."""
    return sparse_matrix(len(rows), len(rows[0]), {(i, k): x for i, row in enumerate(rows) for k, x in enumerate(row)})


def tidy(value: sympy.Expr) -> sympy.Expr:
    """Multiply out a number in radicals. An expression with symbols is shorter as it is."""
    return value if value.free_symbols else sympy.expand(value)


def stabiliser_element(general: sympy.ImmutableMatrix, free: Sequence[sympy.Symbol], element: Any) -> Any:
    """Return a matrix if it is the general element of the stabiliser at some values of the free symbols."""
    if element is None:
        return general
    if not isinstance(element, sympy.MatrixBase) or element.shape != general.shape:
        raise ArgumentError(f"an element of the stabiliser must be a sympy matrix of shape {general.shape}")
    place = {-value: entry for entry, value in general.todok().items()}
    gaps = (general.xreplace({x: -element[place[x]] for x in free}) - element).todok()
    for (i, j), gap in sorted(gaps.items(), key=lambda item: item[0]):
        if sympy.simplify(gap) != 0:
            raise ArgumentError(
                f"the matrix does not have the form of .stabiliser in row {i + 1}, column {j + 1}; "
                "substitute exact values for its free symbols"
            )
    return sympy.ImmutableMatrix(element)
