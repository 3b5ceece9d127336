"""The regressions of the small model's variables, in an order of the large model.

Eliminate the vertices from Ψ in turn, children first. Just before i goes, its row of the Schur complement is
(1/ω)·(1, −λ), for the regression of i on the vertices that are left. A distribution lies in an RDAG model exactly when
these regressions have that model's zeros and equalities.
"""

from collections.abc import Iterator
from functools import reduce
from typing import Any

from flint import fmpq, fmpz_mpoly_ctx

from .monomial_matrices import Product, Terms, concentration, general_matrix, unshared_variables
from .reading import Allowance, Model, require

_MOST_STEPS = 1_000_000_000
_MOST_STEPS_AT_ONCE = 40_000_000
_MOST_STEPS_AT_A_POINT = 100_000_000

# A vertex i with {i: 1/ω} and {j: −λ} for each nonzero coefficient of its regression.
Regression = tuple[int, dict[int, Any]]

# An extra column that starts as 1, and so records the factor by which elimination has multiplied its row.
_SCALE = -1


def have_pattern(regressions: Iterator[Regression], large: Model) -> bool:
    """Whether the regressions have the zeros and equalities of an RDAG model."""
    pattern = general_matrix(large, symmetric=False)
    value_of_colour: dict[Any, Any] = {}
    return all(
        row.keys() <= pattern[i].keys()
        and all(value_of_colour.setdefault(colour, row.get(j)) == row.get(j) for j, colour in pattern[i].items())
        for i, row in regressions
    )


def regressions_at_point(small: Model, large: Model, point: list[fmpq]) -> Iterator[Regression]:
    """Yield the rows of the LDL decomposition of Ψ at a point, children first in ``large``."""
    allowance, general = Allowance(_MOST_STEPS_AT_A_POINT), general_matrix(small, symmetric=not small.directed)
    given = [{j: point[x] for j, (x,) in row.items() if point[x] != 0} for row in general]
    # The Schur complement is held as `entries` plus terms weight·vvᵀ, each listed under the rows that it meets.
    entries: list[dict[int, Any]] = [{} for _ in given] if small.directed else given
    terms: list[list[tuple[fmpq, dict[int, Any]]]] = [[] for _ in given]
    for k, row in enumerate(given):
        if small.directed:
            require(row.get(k, 0) > 0, "a variance of the point is not positive")
            vector = row | {k: fmpq(1)}
            for j in vector:
                terms[j].append((row[k], vector))
        else:
            require(2 * row.get(k, 0) > sum(map(abs, row.values())), "the point is not diagonally dominant")
    done: set[int] = set()
    for i in reversed(large.order):
        row = {j: x for j, x in entries[i].items() if j not in done}
        for weight, vector in terms[i]:
            allowance.spend(len(vector) * (2 + max(x.height_bits() for x in (weight, *vector.values())) // 1024))
            scaled = weight * vector[i]
            row |= {j: row.get(j, 0) + scaled * x for j, x in vector.items() if j not in done}
        done.add(i)
        pivot = row.pop(i)
        multipliers = {j: x / pivot for j, x in row.items() if x != 0}
        yield i, {i: pivot} | multipliers
        for j in multipliers:
            terms[j].append((-pivot, multipliers))


def symbolic_regressions(small: Model, large: Model, order: list[int]) -> Iterator[Regression]:
    """Yield, over the rational functions, each regression on which ``large`` puts a condition.

    For a small RDAG, Ψ is a sum of one term for each vertex. Eliminating a vertex that has no child left just removes
    its term, so such vertices are *dropped* with no arithmetic.
    """
    psi, pattern, allowance = concentration(small), general_matrix(large, symmetric=False), Allowance(_MOST_STEPS)
    unshared = unshared_variables(large)
    eliminated: dict[int, int] = {}  # each with its place in the order
    dropped: set[int] = set()
    children_left = [len(row) - 1 for row in psi.left]
    for i in order:
        involved, regressors = _reach(psi, i, eliminated, dropped, allowance)
        is_sink = small.directed and not children_left[i]
        if regressors <= pattern[i].keys() and unshared.issuperset(pattern[i].values()):
            pass  # the large model leaves this regression free
        elif is_sink and not involved:  # it is the small model's own equation for i
            yield i, {j: _variable(*x) for j, x in (psi.right[i] | {i: psi.left[i][i]}).items()}
        else:
            rows = [*sorted(involved, key=eliminated.__getitem__), i]
            _spend(allowance, 20 * sum(len(psi.right[k]) for v in rows for k in psi.left[v] if k not in dropped))
            yield i, _schur_row({v: psi.row(v, dropped=dropped) for v in rows}, allowance)
        eliminated[i] = len(eliminated)
        sinks = [i] if is_sink else []
        for sink in sinks:
            dropped.add(sink)
            for parent in psi.right[sink].keys() - {sink}:
                children_left[parent] -= 1
                if not children_left[parent] and parent in eliminated:
                    sinks.append(parent)


def _spend(allowance: Allowance, terms: int, variables: int = 0) -> None:
    for limit in allowance, Allowance(_MOST_STEPS_AT_ONCE):
        limit.spend(terms * (1 + variables // 8))


def _reach(
    psi: Product, i: int, eliminated: dict[int, int], dropped: set[int], allowance: Allowance
) -> tuple[list[int], set[int]]:
    """Return the eliminated vertices that the graph of Ψ joins to i through such vertices, and the other neighbours.

    Row i of the Schur complement depends only on the rows of the former, and is zero off i and the latter.
    """
    found, used, queue = {i}, set(), [i]
    for vertex in queue:
        _spend(allowance, len(psi.left[vertex]))
        for k in psi.left[vertex]:
            if k not in dropped and k not in used:
                used.add(k)
                _spend(allowance, len(psi.right[k]))
                queue += [j for j in psi.right[k] if j not in found and j in eliminated]
                found.update(psi.right[k])
    return queue[1:], found.difference(queue)


def _variable(x: int) -> Any:
    """Return x/1 as `_schur_row` would, with each polynomial as a tuple of (((variable, power), …), coefficient)."""
    numerator, denominator = ((((x, 1),), 1),), (((), 1),)
    return numerator, denominator


def _schur_row(given: dict[int, dict[int, Terms]], allowance: Allowance) -> dict[int, Any]:
    """Eliminate all rows but the last without fractions, and return its regression as quotients in lowest terms."""
    *earlier, i = given
    given[i][_SCALE] = {(): 1}
    monomials = [monomial for row in given.values() for terms in row.values() for monomial in terms]
    variables = sorted({x for monomial in monomials for x in monomial})
    _spend(allowance, 8 * len(monomials), len(variables))
    ring = fmpz_mpoly_ctx.get(("x", len(variables)), "lex")
    zero = ring.constant(0)

    def polynomial(terms: Terms) -> Any:
        return ring.from_dict({tuple(map(monomial.count, variables)): count for monomial, count in terms.items()})

    rows = {v: {j: polynomial(terms) for j, terms in row.items()} for v, row in given.items()}
    for h in earlier:
        pivot_row = rows.pop(h)
        # The matrix is symmetric, so these are all the rows with an entry in column h.
        for v in [v for v in pivot_row if v in rows]:
            row, common = rows[v], pivot_row[h].gcd(rows[v][h])
            own, other = pivot_row[h] / common, row[h] / common
            terms = len(own) * sum(map(len, row.values())) + len(other) * sum(map(len, pivot_row.values()))
            _spend(allowance, terms, len(variables))
            new = {j: own * row.get(j, zero) - other * pivot_row.get(j, zero) for j in (row | pivot_row) if j != h}
            content = reduce(lambda x, y: x.gcd(y), sorted(new.values(), key=len), zero)
            rows[v] = {j: x / content for j, x in new.items() if x != 0}

    def quotient(numerator: Any, denominator: Any) -> Any:
        common = numerator.gcd(denominator) * (1 if denominator.leading_coefficient() > 0 else -1)
        sides = numerator / common, denominator / common
        _spend(allowance, 50 * sum(map(len, sides)), len(variables))
        return tuple(
            tuple((tuple((x, int(e)) for x, e in zip(variables, m, strict=True) if e), int(c)) for m, c in side.terms())
            for side in sides
        )

    scale, diagonal = rows[i].pop(_SCALE), rows[i].pop(i)
    return {i: quotient(diagonal, scale)} | {j: quotient(x, diagonal) for j, x in rows[i].items()}
