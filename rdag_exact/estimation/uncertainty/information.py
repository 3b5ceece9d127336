"""The expected information of one observation, and from it the asymptotic variance of each estimate, in any field."""

from collections.abc import Mapping, Sequence
from functools import singledispatch
from typing import Any, TypeAlias

from flint import fmpq

from rdag_exact.algebra.components import connected_components
from rdag_exact.errors.limits import Budget
from rdag_exact.parametrisations.arithmetic import Arithmetic, SparseRows
from rdag_exact.parametrisations.kinds import DirectedParametrisation, Parametrisation

# The size of each group, and its mean of each variable.
GroupMeans: TypeAlias = Sequence[tuple[int, Sequence[fmpq]]]


@singledispatch
def information(form: Parametrisation, values: Sequence[Any], covariance: SparseRows, budget: Budget) -> SparseRows:
    """Return the matrix of ½ tr(Σ Ψₐ Σ Ψ_b), where Ψₐ is the derivative of Ψ by the parameter a."""
    # Each Σ Ψₐ, by its nonzero columns.
    products: list[dict[int, dict[int, Any]]] = []
    for derivative in form.derivatives(values):
        budget.spend(len(derivative) * len(covariance))
        columns: dict[int, dict[int, Any]] = {}
        products.append(columns)
        for (k, j), weight in derivative.items():
            column = columns.setdefault(j, {})
            for i, entry in covariance[k].items():
                column[i] = column.get(i, 0) + entry * weight
    budget.spend(sum(map(len, products)) ** 2 // 2)
    rows: SparseRows = [{} for _ in products]
    for a, left in enumerate(products):
        for b, right in enumerate(products[: a + 1]):
            if terms := [x[i] * y[j] for j, x in left.items() for i, y in right.items() if i in x and j in y]:
                rows[a][b] = rows[b][a] = sum(terms) / 2
    return rows


@information.register
def _of_regressions(
    form: DirectedParametrisation, values: Sequence[Any], covariance: SparseRows, budget: Budget
) -> SparseRows:
    """In a DAG most of those traces cancel to 0, which balls would not show, and the rest are sums over families."""
    graph, first = form.graph, form.graph.vertex_colour_count
    budget.spend(sum(len(parents) ** 2 for parents in graph.incoming))
    rows: SparseRows = [{s: len(own) / (2 * values[s] * values[s])} for s, own in enumerate(graph.vertex_classes)]
    rows += [{} for _ in range(graph.edge_colour_count)]
    for parents, s in zip(graph.incoming, graph.vertex_colour, strict=True):
        for j, t in parents.items():
            row = rows[first + t]
            for k in parents.keys() & covariance[j].keys():
                row[first + parents[k]] = row.get(first + parents[k], 0) + covariance[j][k] / values[s]
    return rows


def inverse_by_blocks(rows: SparseRows, budget: Budget) -> SparseRows:
    """Invert a symmetric matrix, one diagonal block at a time."""
    inverse: SparseRows = [{} for _ in rows]
    for block in connected_components({a: [a, *row] for a, row in enumerate(rows)}):
        budget.spend(len(block) ** 2 + len(block) ** 3 // 20)
        place = {a: k for k, a in enumerate(block)}
        inverted = Arithmetic().inverse([{place[b]: x for b, x in rows[a].items()} for a in block])
        for a, row in zip(block, inverted, strict=True):
            inverse[a] = {block[k]: x for k, x in row.items()}
    return inverse


def asymptotic_variances(
    form: Parametrisation, values: Sequence[Any], n: int, groups: GroupMeans, budget: Budget
) -> list[Any]:
    """Return the variance of each parameter, then of each mean, and then of each intercept if the model has those.

    Means and intercepts are listed group by group. Sample means are independent of the other estimates.
    """
    graph = form.graph
    covariance = form.covariance(values)
    inverse = inverse_by_blocks(information(form, values, covariance, budget), budget)
    found = [row[a] / n for a, row in enumerate(inverse)]
    found += [row[i] / size for size, _ in groups for i, row in enumerate(covariance)]
    if "coefficients" in form.colours:
        places, errors = form.split(range(len(values)))["coefficients"], form.variance_matrix(values)
        for size, means in groups:
            for i, parents in enumerate(graph.incoming):
                weights = summed_means({j: places[t] for j, t in parents.items()}, means)
                found.append(errors[i][i] / size + quadratic_form(inverse, weights) / n)
    return found


def summed_means(parents: Mapping[int, int], means: Sequence[fmpq]) -> dict[int, fmpq]:
    """Return what multiplies each coefficient in an intercept: the sum of the means of the parents that have it."""
    weights: dict[int, fmpq] = {}
    for j, t in parents.items():
        weights[t] = weights.get(t, 0) + means[j]
    return weights


def quadratic_form(matrix: SparseRows, weights: Mapping[int, fmpq]) -> Any:
    """Return wᵀ A w."""
    terms = (matrix[a][b] * (x * y) for a, x in weights.items() for b, y in weights.items() if b in matrix[a])
    return sum(terms, fmpq(0))
