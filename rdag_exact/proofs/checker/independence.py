"""Check a claim of `is_independent`, by eliminating rows from a sparse matrix H whose inverse holds ±Σ.

H is Ψ for an RCON model, and otherwise [[0, Aᵀ], [A, Ω]] with A = Λ − I. Delete the rows and columns of the given
vertices. The two sets are independent exactly when the Schur complement on them is zero between them.
"""

import heapq
from collections.abc import Callable, Iterable
from functools import reduce
from random import Random
from typing import Any

from flint import fmpz_mpoly_ctx, nmod

from .reading import Allowance, Model, characteristic, fields, positions, require, whole

_MOST_STEPS = 1_000_000_000
_MOST_STEPS_AT_ONCE = 40_000_000
_STEPS_OF_AN_ENTRY = 20
_PRIME = 2**61 - 1

Row = dict[int, Any]
# An entry of H is the position of a parameter in a point, or this for the constant −1.
MINUS_ONE = -1


def check(model: Model, claim: Any, evidence: Any) -> str:
    """Return what is proved, or raise `Rejected`."""
    holds, *given_sets = fields(claim, "is_independent", "first", "second", "given")
    require(type(holds) is bool, "the answer must be true or false")
    first, second, given = read_statement(model, given_sets)
    if holds:
        fields(evidence)
        require_independent(model, first, second, given)
    else:
        require(
            not _vanishes(model, first, second, given, read_point(model, evidence)),
            "the independence holds at the point",
        )
    a, b, known = ([model.labels[i] for i in sorted(own)] for own in (first, second, given))
    return f"{a} and {b} are {'independent' if holds else 'not independent'} given {known} in the model."


def read_statement(model: Model, lists: list[Any]) -> list[set[int]]:
    """Return three disjoint sets of vertices, of which the first two are not empty."""
    sets = [set(positions(own, len(model.labels))) for own in lists]
    require(sets[0] and sets[1], "the first two sets must not be empty")
    require(len(set().union(*sets)) == sum(map(len, lists)), "a vertex is listed twice")
    return sets


def read_point(model: Model, evidence: Any) -> list[Any]:
    """Return a residue for each parameter, followed by −1."""
    text, point = fields(evidence, "prime", "point")
    require(0 < (prime := characteristic(text)) < 2**64, "the prime must be below 2^64")
    require(isinstance(point, list) and len(point) == _parameter_count(model), "the point needs one value a colour")
    return [nmod(value % prime, prime) for value in [*map(whole, point), -1]]


def bordered_matrix(model: Model) -> list[dict[int, int]]:
    """Return H. The error of the vertex i has the row i + the number of vertices."""
    size, variances, coefficients = len(model.labels), len(model.vertex_colour_names), len(model.edge_colour_names)
    error = 0 if model.kind == "RCON" else size
    entries = [(error + i, error + i, colour) for i, colour in enumerate(model.vertex_colours)]
    entries += [(error + head, tail, variances + colour) for tail, head, colour in model.edges]
    entries += [(error + i, error + j, variances + coefficients + colour) for i, j, colour in model.covariances]
    entries += [(error + i, i, MINUS_ONE) for i in range(error)]
    rows: list[dict[int, int]] = [{} for _ in range(size + error)]
    for i, j, variable in entries:
        rows[i][j] = rows[j][i] = variable
    return rows


def reachable(start: Iterable[Any], neighbours: Callable[[Any], Iterable[Any]]) -> set[Any]:
    """Return all that some steps lead to, with the start."""
    queue = list(found := set(start))
    for item in queue:
        queue += (new := set(neighbours(item)) - found)
        found |= new
    return found


def require_independent(model: Model, first: set[int], second: set[int], given: set[int]) -> None:
    """Reject unless the block is identically zero. A point refutes a false claim long before the polynomials."""
    rng = Random(0)
    values = [*(rng.randrange(_PRIME) for _ in range(_parameter_count(model))), -1]
    for point in [nmod(value, _PRIME) for value in values], None:
        require(_vanishes(model, first, second, given, point), "the conditional covariance is not identically zero")


def _parameter_count(model: Model) -> int:
    return len(model.vertex_colour_names) + len(model.edge_colour_names) + len(model.covariance_colour_names)


def _vanishes(model: Model, first: set[int], second: set[int], given: set[int], point: list[Any] | None) -> bool:
    """Whether the block between two sets is zero at a point modulo a prime, or identically if there is no point."""
    size, matrix, named = len(model.labels), bordered_matrix(model), first | second | given
    present = set(range(size))
    if model.kind != "RCON":
        # The ancestors of the three sets have the model of their own subgraph.
        present = reachable(named, lambda i: (j for j in matrix[size + i] if j < size))
        present |= {size + i for i in present}
    # A component of the other rows adds to the block only if it touches both sets.
    free = present - named
    from_first, from_second = (reachable(own, lambda i: matrix[i].keys() & free) for own in (first, second))
    hidden = from_first & from_second
    kept = hidden | first | second
    allowance, words = Allowance(_MOST_STEPS), 0
    values: Any = point
    if point is None:
        variables = sorted({x for i in kept for j, x in matrix[i].items() if j in kept} - {MINUS_ONE})
        allowance.spend(10 * (words := 1 + len(variables) // 8) * sum(len(matrix[i]) for i in kept))
        ring = fmpz_mpoly_ctx.get(("x", len(variables)), "lex")
        values = dict(zip([*variables, MINUS_ONE], [*ring.gens(), ring.constant(-1)], strict=True))
    rows = {i: {j: values[x] for j, x in matrix[i].items() if j in kept} for i in kept}
    # Errors go first, and then the shortest rows.
    queue = sorted((i < size, len(rows[i]), i) for i in hidden)
    while queue:
        _, length, pivot = heapq.heappop(queue)
        if pivot in rows and length == len(rows[pivot]):
            pivot_row = rows.pop(pivot)
            require(pivot_row.get(pivot, 0) != 0, "a pivot is zero")
            for i in pivot_row.keys() - {pivot}:
                rows[i] = _cleared(rows[i], pivot_row, pivot, allowance, words)
                if i in hidden:
                    heapq.heappush(queue, (i < size, len(rows[i]), i))
    return all(x == 0 for i in first for j, x in rows[i].items() if j in second)


def _cleared(row: Row, pivot_row: Row, pivot: int, allowance: Allowance, words: int) -> Row:
    """Return a combination of two rows without the pivot's column. Polynomials have exponents of so many words."""
    keep, take = pivot_row[pivot], row.pop(pivot)
    allowance.spend(_STEPS_OF_AN_ENTRY * (len(pivot_row) + len(row) * bool(words)))
    if not words:
        factor = take / keep
        row.update({j: row.get(j, 0) - factor * x for j, x in pivot_row.items() if j != pivot})
        return row
    keep, take = keep / (common := keep.gcd(take)), take / common
    work = words * (len(keep) * sum(map(len, row.values())) + len(take) * sum(map(len, pivot_row.values())))
    require(work <= _MOST_STEPS_AT_ONCE, "a product of polynomials is past the limit")
    allowance.spend(work)
    combined = {j: keep * row.get(j, 0) - take * pivot_row.get(j, 0) for j in row | pivot_row if j != pivot}
    combined = {j: x for j, x in combined.items() if x != 0}
    content = reduce(lambda x, y: x if x == 1 else x.gcd(y), sorted(combined.values(), key=len), 0 * keep)
    return {j: x / content for j, x in combined.items()}
