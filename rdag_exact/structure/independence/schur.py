"""Independence as a zero block in a Schur complement of one sparse matrix H, whose inverse holds ±Σ.

H is Ψ for an RCON model. Otherwise it is [[0, Aᵀ], [A, Ω]] with A = Λ − I: a row for each vertex, then for each error.
"""

import heapq
from collections.abc import Callable, Collection, Sequence
from functools import partial
from typing import Any

from rdag_exact.algebra.components import connected_components
from rdag_exact.algebra.sparse_rows import cleared
from rdag_exact.errors.limits import Budget
from rdag_exact.models.coloured_graph import ColouredGraph
from rdag_exact.parametrisations.kinds import pattern_of
from rdag_exact.parametrisations.polynomials import pay, ring

_Row = dict[int, Any]

# An entry of H is the number of a parameter, or this for the constant −1.
MINUS_ONE = -1


def bordered_matrix(model: ColouredGraph) -> list[dict[int, int]]:
    """Return the rows of H."""
    graph, size = model.numbered, len(model.vertices)
    if model.kind == "RCON":
        return pattern_of(graph, symmetric=True)
    rows: list[dict[int, int]] = [{} for _ in range(2 * size)]
    for i, row in enumerate(pattern_of(graph, symmetric=False)):
        rows[size + i][size + i] = row[i]
        for j, variable in (row | {i: MINUS_ONE}).items():
            rows[size + i][j] = rows[j][size + i] = variable
    for i, j, colour in graph.covariances:
        rows[size + i][size + j] = rows[size + j][size + i] = (
            graph.vertex_colour_count + graph.edge_colour_count + colour
        )
    return rows


class SchurBlock:
    """The block between two sets of vertices that remains when all rows that are not given are eliminated from H."""

    def __init__(self, model: ColouredGraph, first: Collection[int], second: Collection[int], given: Collection[int]):
        self._size, self._first, self._second = len(model.vertices), set(first), set(second)
        matrix, named = bordered_matrix(model), {*first, *second, *given}
        ancestors = list(range(self._size) if model.kind == "RCON" else named)
        present = set(ancestors)
        for vertex in ancestors if model.kind != "RCON" else ():
            ancestors += (new := model.numbered.incoming[vertex].keys() - present)
            present |= {*new, self._size + vertex}
        free = present - named
        # Only a component that touches both sets adds to the block.
        self._hidden = {
            i
            for part in connected_components({i: [i, *(matrix[i].keys() & free)] for i in sorted(free)})
            if all(any(not ends.isdisjoint(matrix[i]) for i in part) for ends in (self._first, self._second))
            for i in part
        }
        columns = self._hidden | self._first | self._second
        self._rows = {i: {j: x for j, x in matrix[i].items() if j in columns} for i in sorted(columns)}

    def is_zero_at(self, values: Sequence[Any]) -> bool:
        """Whether the block vanishes at a point over a field. Raises ``ZeroDivisionError`` if a pivot does."""
        budget, values = Budget(job="a conditional covariance"), [*values, 0 * values[0] - 1]

        def clear(row: _Row, pivot_row: _Row, pivot: int) -> _Row:
            budget.spend(len(pivot_row))
            factor = row.pop(pivot) / pivot_row[pivot]
            row.update({j: row.get(j, 0) - factor * x for j, x in pivot_row.items() if j != pivot})
            return row

        return self._is_zero(values.__getitem__, clear)

    def is_zero(self) -> bool:
        """Whether the block vanishes identically, or raise `LimitError`."""
        variables = sorted({x for row in self._rows.values() for x in row.values()} - {MINUS_ONE})
        polynomials, budget = ring(len(variables)), Budget(job="this identity")
        pay(budget, len(variables), len(variables))
        entries = dict(zip(variables, polynomials.gens(), strict=True)) | {MINUS_ONE: polynomials.constant(-1)}
        clear = partial(cleared, pay=partial(pay, budget, variables=len(variables)))
        return self._is_zero(entries.__getitem__, clear)

    def _is_zero(self, entry: Callable[[int], Any], clear: Callable[[_Row, _Row, int], _Row]) -> bool:
        rows = {i: {j: entry(x) for j, x in row.items()} for i, row in self._rows.items()}
        # With the errors first, every pivot is one of a definite matrix. Short rows go first, to limit the fill-in.
        queue = sorted((i < self._size, len(rows[i]), i) for i in self._hidden)
        while queue:
            _, length, pivot = heapq.heappop(queue)
            if pivot in rows and length == len(rows[pivot]):
                pivot_row = rows.pop(pivot)
                for i in pivot_row.keys() - {pivot}:
                    rows[i] = clear(rows[i], pivot_row, pivot)
                    if i in self._hidden:
                        heapq.heappush(queue, (i < self._size, len(rows[i]), i))
        return all(x == 0 for i in self._first for j, x in rows[i].items() if j in self._second)
