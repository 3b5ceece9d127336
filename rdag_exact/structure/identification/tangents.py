"""The generic kernel of the Jacobian of Σ, with a proof of its dimension.

With A = I − Λ and G = A⁻¹Ω, a change (X, W) of (Λ, Ω) changes Σ by A⁻¹(XG + GᵀXᵀ + W)A⁻ᵀ. A point bounds the kernel
from above. From below, each connected part of it is bounded by counting equations, or by vectors of polynomials.
"""

from collections import defaultdict
from contextlib import suppress
from itertools import islice
from typing import Any, NamedTuple

from rdag_exact.algebra.components import connected_components
from rdag_exact.algebra.modular import Vector, sparse_kernel
from rdag_exact.errors.limits import Budget, OverBudget
from rdag_exact.linear_forms.elimination import Line, eliminate

from .residues import PRIME, ModularPoint


class Kernel(NamedTuple):
    """Its dimension, the parameters that it moves, and its evidence, which is ``None`` if the budget ended first."""

    dimension: int
    moved: set[int]
    parts: list[dict[str, Any]] | None


def jacobian_kernel(point: ModularPoint) -> Kernel:
    """Return the kernel at the point, with the proof that it is as large at every point."""
    rows, budget = _jacobian(point), Budget(job="the Jacobian of this diagram")
    basis = sparse_kernel(rows, len(point.values), PRIME, budget)
    parts: list[dict[str, Any]] = []
    with suppress(OverBudget):
        for vectors in connected_components(dict(enumerate(basis))):
            columns = set().union(*(basis[k] for k in vectors))
            is_counted = len(columns) - sum(not columns.isdisjoint(row) for row in rows) == len(vectors)
            tangents = None if is_counted else _polynomial_tangents(point, columns, len(vectors), budget)
            parts.append({"parameters": sorted(columns), "tangents": tangents})
    moved = set().union(*basis)
    is_proved = sum(len(part["parameters"]) for part in parts) == len(moved)
    is_proved &= all(part["tangents"] != [] for part in parts)
    return Kernel(len(basis), moved, parts if is_proved else None)


def _jacobian(point: ModularPoint) -> list[Vector]:
    """Return a row for each entry of XG + GᵀXᵀ + W, with a key for each parameter that it can depend on."""
    graph = point.graph
    rows: dict[tuple[int, int], Vector] = defaultdict(lambda: defaultdict(int))
    for k, i, colour in zip(graph.tails, graph.heads, graph.edge_colour, strict=True):
        for j in point.half_treks[k]:
            rows[min(i, j), max(i, j)][graph.vertex_colour_count + colour] += point.g[k][j] * (1 + (i == j))
    for i, row in enumerate(point.omega):
        for j, parameter in row.items():
            rows[min(i, j), max(i, j)][parameter] = 1
    return list(rows.values())


def _polynomial_tangents(point: ModularPoint, columns: set[int], wanted: int, budget: Budget) -> list[Any]:
    """Solve ZA = X and ZΩ + ΩZᵀ + W = 0, which unlike G have entries of degree 1, and return each Z.

    The elimination adds variables and never subtracts, so it runs on −λ and −X, with one more variable for 1.
    """
    graph, size, one = point.graph, point.graph.size, len(point.values)
    coefficients = range(graph.vertex_colour_count, graph.vertex_colour_count + graph.edge_colour_count)

    def in_omega(i: int, j: int) -> int:
        return (size + min(i, j)) * size + max(i, j)

    # Line i·size + j is the unknown Z_ij, and those after them are the changes of the parameters.
    lines: dict[int, Line] = {size**2 + parameter: [] for parameter in sorted(columns)}
    for i in range(size):
        parents = {k: coefficients[t] for k, t in graph.incoming[i].items() if coefficients[t] in columns}
        for k, parameter in parents.items():
            lines[size**2 + parameter].append((i * size + k, one))
        for j, parameter in point.omega[i].items():
            if j >= i and parameter in columns:
                lines[size**2 + parameter].append((in_omega(i, j), one))
        for k in sorted(set().union(*(point.ancestors[parent] for parent in parents))):
            line = [(i * size + k, one), *((i * size + j, coefficients[t]) for j, t in graph.incoming[k].items())]
            line += [(in_omega(i, j), v) for j, v in point.omega[k].items() for _ in range(1 + (i == j))]
            lines[i * size + k] = line
    tangents = [
        [
            [
                *divmod(line, size),
                str(x * (-1) ** sum(v in coefficients for v in monomial)),
                [v for v in monomial if v != one],
            ]
            for (line, monomial), x in vector.items()
            if line < size**2
        ]
        for vector in islice(eliminate(lines, 0, budget), wanted)
    ]
    return tangents if len(tangents) == wanted else []
