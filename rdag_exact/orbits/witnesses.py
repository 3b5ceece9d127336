"""The matrices that witness the stability of a sample, from its fit. See docs/mathematics/stability.md."""

from collections.abc import Sequence
from math import gcd
from typing import Any

import sympy

from rdag_exact.algebra.held import Held
from rdag_exact.algebra.numbers import as_sympy
from rdag_exact.errors import ArgumentError, NotApplicableError
from rdag_exact.errors.limits import STEPS, TERMS
from rdag_exact.estimation.fit import Fit
from rdag_exact.parametrisations.exact_values import conjugate_value
from rdag_exact.parametrisations.expressions import sparse_matrix
from rdag_exact.parametrisations.matrices import coloured_matrix

# sympy looks for perfect powers in a number before it takes a root, and may raise it to the degree of that root.
_MOST_SIMPLIFIED_BITS = 1_500


def least_norm_scaling(fit: Fit) -> tuple[sympy.Expr, list[sympy.Expr]]:
    """Return g = (det Σ̂)^(1/m), and for each vertex colour the factor (g/ω)^(1/2) of its residuals."""
    variances, size = list(fit.variances.values()), len(fit.variables)
    if len(set(variances)) == 1:
        return variances[0], [sympy.S.One] * len(variances)
    values = [fit.determinant, *variances]
    bits = max((x.p.bit_length() + x.q.bit_length() for x in values if x.is_Rational), default=0)
    determinant, *variances = (Held(x) if x.is_Rational and bits * size > _MOST_SIMPLIFIED_BITS else x for x in values)
    root = determinant ** sympy.Rational(1, 2 * size)
    return determinant ** sympy.Rational(1, size), [root * x**-sympy.S.Half for x in variances]


def scaled_step(fit: Fit, diagonal: Sequence[Any], coefficients: dict[int, Any]) -> sympy.ImmutableMatrix:
    """Return D(I − Λ), which lies in A(G,c) since the colouring is compatible."""
    graph = fit.rdag.numbered
    children = (graph.vertex_colour[graph.heads[edges[0]]] for edges in graph.edge_classes)
    others = [-diagonal[s] * as_sympy(coefficients.get(t, 0)) for t, s in enumerate(children)]
    return coloured_matrix(graph, [*diagonal, *others])


def destabilising_family(fit: Fit, parameter: sympy.Symbol) -> sympy.ImmutableMatrix:
    """Clear the rows that are fitted without error, and enlarge those to pay for shrinking all the others."""
    graph, exact = fit.rdag.numbered, [regression.residual == 0 for regression in fit.regressions]
    cleared = sum(exact[s] for s in graph.vertex_colour)
    unit = gcd(cleared, rest := graph.size - cleared)
    diagonal = [parameter ** ((-rest if is_exact else cleared) // unit) for is_exact in exact]
    clearing = {t: x for own in fit.regressions if own.residual == 0 for t, x in own.point.items()}
    return scaled_step(fit, diagonal, clearing)


def residual_rows(fit: Fit, point: dict[int, Any]) -> list[list[sympy.Expr]]:
    """Return (I − Λ̂)Y, the point of least norm under the unipotent matrices (Lemma A.8)."""
    graph = fit.rdag.numbered
    TERMS.check(graph.size * fit.n, "a point of the orbit")
    STEPS.check(len(graph.heads) * fit.n, "a point of the orbit")
    if (data := fit.moments.observations()) is None:
        raise NotApplicableError("a point of the orbit needs the observations, and this sample has only a covariance")
    point = point if fit.is_rational else {t: as_sympy(x) for t, x in point.items()}
    rows = []
    for row, parents in zip(data, graph.incoming, strict=True):
        for parent, t in parents.items():
            row = [y - point[t] * x for y, x in zip(row, data[parent], strict=True)]
        rows.append([as_sympy(y) if fit.is_rational else _tidy(y) for y in row])
    return rows


def gram_matrix(fit: Fit, factor: sympy.ImmutableMatrix, divisor: sympy.Expr) -> sympy.ImmutableMatrix:
    """Return aᵀa over a divisor, for a matrix a with the zeros of the graph."""
    families = [[*parents, child] for child, parents in enumerate(fit.rdag.numbered.incoming)]
    # A product in sympy costs about forty steps.
    STEPS.check(40 * sum(len(family) ** 2 for family in families), "the MLE of an element of the stabiliser")
    terms: dict[tuple[int, int], list[sympy.Expr]] = {}
    for k, family in enumerate(families):
        # The roots cancel once for each row, and what remains has none.
        weight = _released(sympy.expand_mul(conjugate(fit, factor[k, k]) * factor[k, k] / divisor))
        row = {j: sympy.expand_mul(factor[k, j] / factor[k, k]) for j in family}
        for i, x in row.items():
            x = conjugate(fit, x) * weight
            for j, y in row.items():
                terms.setdefault((i, j), []).append(x * y)
    entries = {place: _released(sympy.expand_mul(sympy.Add(*own))) for place, own in terms.items()}
    return sparse_matrix(len(families), len(families), entries)


def _released(value: sympy.Expr) -> sympy.Expr:
    """Release the held numbers that are no longer under a root."""
    under_roots = any(not power.exp.is_Integer for power in value.atoms(sympy.Pow) if power.base.has(Held))
    return value if under_roots else value.xreplace({held: held.args[0] for held in value.atoms(Held)})


def conjugate(fit: Fit, value: sympy.Expr) -> sympy.Expr:
    """Conjugate a value of a fit."""
    return _tidy(conjugate_value(value)) if fit.is_complex else value


def _tidy(value: sympy.Expr) -> sympy.Expr:
    """Multiply out a number in radicals. An expression with symbols is shorter as it is."""
    return value if value.free_symbols else sympy.expand(value)


def times(factor: sympy.Expr, value: sympy.Expr) -> sympy.Expr:
    """Multiply by a fraction without sympy's search for roots to simplify, which has been done for the factor."""
    if not value.is_Rational or factor.is_Add:
        return factor * value
    number, rest = factor.as_coeff_Mul()
    if (number := number * value) in (0, 1) or rest == 1:
        return number * rest
    return sympy.Mul(number, *sympy.Mul.make_args(rest), evaluate=False)


def dense_matrix(rows: Sequence[Sequence[sympy.Expr]]) -> sympy.ImmutableMatrix:
    """Return a matrix from its rows."""
    return sparse_matrix(len(rows), len(rows[0]), {(i, k): x for i, row in enumerate(rows) for k, x in enumerate(row)})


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
