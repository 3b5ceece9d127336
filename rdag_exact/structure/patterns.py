"""Whether a matrix over any field has the zeros and equalities of a model, and its point if so.

A point here has one value a colour, vertex colours first: 1/ω and −λ for an RDAG model, δ and ρ for an RCON model.
"""

import random
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from typing import Any

from rdag_exact.errors.limits import Budget
from rdag_exact.models.coloured_graph import ColouredGraph
from rdag_exact.parametrisations.arithmetic import Entry, SparseRows
from rdag_exact.parametrisations.kinds import parametrisation_of
from rdag_exact.parametrisations.products import Failure, pattern_of


def concentration_at(model: ColouredGraph, point: Sequence[Any]) -> SparseRows:
    """Return Ψ at a point."""
    split = len(model.vertex_colour_keys)
    values = [*(1 / x for x in point[:split]), *(-x for x in point[split:])] if model.directed else point
    return parametrisation_of(model).concentration(values)


def integer_points(model: ColouredGraph) -> Iterator[list[int]]:
    """Yield valid parameters of `parametrisation_of`, in random integers that start small and grow without end."""
    rng, graph, variances = random.Random(0), model.numbered, len(model.vertex_colour_keys)
    # The entries beside the diagonal of Ψ or Ω, which a dominant diagonal makes positive definite.
    beside = [(i, j, graph.edge_colour_count + colour) for i, j, colour in graph.covariances]
    beside += zip(graph.tails, graph.heads, graph.edge_colour, strict=True) if model.kind == "RCON" else ()
    for attempt in count():
        # With even coefficients det(I − Λ) is odd, so a cycle cannot make it 0.
        values = [rng.randint(1, 1 + attempt**2) * (1 + (model.kind == "PathDiagram")) for _ in range(model.dimension)]
        sums = Counter[int]()
        for i, j, colour in beside:
            sums.update(dict.fromkeys((i, j), values[variances + colour]))
        margin = max(sums.values(), default=0)
        yield [value + margin for value in values[:variances]] + values[variances:]


def ldl_rows(matrix: SparseRows, order: Iterable[int]) -> Iterator[tuple[int, dict[int, Any]]]:
    """Yield each vertex with its row of the LDL decomposition: the pivot at the vertex, and the nonzero multipliers.

    A row is formed only at its turn, so a caller that stops early pays for no fill-in. After a pivot that is zero,
    nothing more can be yielded.
    """
    done: set[int] = set()
    updates: dict[int, list[tuple[Any, dict[int, Any]]]] = {}
    budget = Budget(job="factoring an exact matrix")
    for vertex in order:
        row = {j: x for j, x in matrix[vertex].items() if j not in done}
        for pivot, multipliers in updates.pop(vertex, ()):
            weight = pivot * multipliers[vertex]
            for j, x in multipliers.items():
                row[j] = row.get(j, 0) - weight * x
            budget.spend(2 * len(multipliers))
            del multipliers[vertex]
        pivot = row.pop(vertex, 0)
        if pivot == 0:
            yield vertex, {vertex: pivot}
            return
        reciprocal = 1 / pivot
        multipliers = {j: x * reciprocal for j, x in row.items() if x != 0}
        yield vertex, {vertex: pivot} | multipliers
        done.add(vertex)
        for j in multipliers:
            updates.setdefault(j, []).append((pivot, multipliers))


class Reading:
    """Reads one value a colour off the rows of a matrix, and notices where they break the model's pattern."""

    def __init__(self, model: ColouredGraph) -> None:
        self.pattern = pattern_of(model.numbered, symmetric=not model.directed)
        self.values: dict[int, Any] = {}
        self._places: dict[int, Entry] = {}
        self.unequal: tuple[Any, Any] = (None, None)

    def failure_in(self, i: int, row: dict[int, Any], zero: Any = 0) -> Failure | None:
        """Take in one row. For a failure, ``unequal`` holds the two values."""
        allowed = self.pattern[i]
        for j in sorted(row.keys() - allowed.keys()):
            if row[j] != zero:
                self.unequal = row[j], zero
                return Failure((i, j), None)
        for j, variable in allowed.items():
            value = row.get(j, zero)
            if self.values.setdefault(variable, value) != value:
                self.unequal = self.values[variable], value
                return Failure(self._places[variable], (i, j))
            self._places.setdefault(variable, (i, j))
        return None


def rows_to_read(model: ColouredGraph, concentration: SparseRows) -> Iterator[tuple[int, dict[int, Any]]]:
    """Yield the rows that must have the model's pattern: those of Ψ, or for an RDAG of its LDL decomposition."""
    return ldl_rows(concentration, reversed(model.numbered.order)) if model.directed else enumerate(concentration)
