"""Regress the variables of one model in an order of another, over the rational functions or at a point."""

from collections.abc import Iterator
from functools import reduce
from typing import Any

from flint import fmpq, fmpz_mpoly_ctx

from .products import Product, Terms, concentration, general_matrix, lone_variables
from .reading import Model, require

MOST_WORK = 1_000_000_000
MOST_IN_ONE_STEP = 40_000_000
MOST_AT_A_POINT = 100_000_000

# A vertex i with {i: 1/ω} and {j: −λ} for each nonzero coefficient of its regression.
Regression = tuple[int, dict[int, Any]]

_SCALE = -1


class _Budget:
    spent = 0

    def spend(self, terms: int, variables: int = 0) -> None:
        step = terms * (1 + variables // 8)
        self.spent += step
        require(step <= MOST_IN_ONE_STEP and self.spent <= MOST_WORK, "the work is past the checker's limit")


def at_point(small: Model, large: Model, point: list[fmpq]) -> Iterator[Regression]:
    """Yield the rows of the LDL decomposition of Ψ at a point, children first in ``large``."""
    budget, general = _Budget(), general_matrix(small, symmetric=not small.directed)
    factor = [{j: point[x] for j, (x,) in row.items() if point[x] != 0} for row in general]
    # Each row of Ψ is formed at its turn, from its own entries and the terms weight · vᵀv that reach it.
    terms: list[list[tuple[fmpq, dict[int, Any]]]] = [[] for _ in factor]
    for k, row in enumerate(factor):
        # For an RCON model, a dominant diagonal is the proof that Ψ is positive definite.
        bound = 0 if small.directed else sum(abs(x) for j, x in row.items() if j != k)
        require(row.get(k, 0) > bound, "the point is not shown to be positive definite")
        vector = row | {k: fmpq(1)}
        for j in vector if small.directed else ():
            terms[j].append((row[k], vector))
    done: set[int] = set()
    for i in reversed(large.order):
        row = {} if small.directed else {j: x for j, x in factor[i].items() if j not in done}
        for weight, vector in terms[i]:
            size = max(x.height_bits() for x in (weight, *vector.values()))
            budget.spend(len(vector) * (2 + size // 1024))
            require(budget.spent <= MOST_AT_A_POINT, "the point is past the checker's limit")
            scaled = weight * vector[i]
            row |= {j: row.get(j, 0) + scaled * x for j, x in vector.items() if j not in done}
        done.add(i)
        pivot = row.pop(i)
        multipliers = {j: x / pivot for j, x in row.items() if x != 0}
        yield i, {i: pivot} | multipliers
        for j in multipliers:
            terms[j].append((-pivot, multipliers))


def symbolic(small: Model, large: Model, order: list[int]) -> Iterator[Regression]:
    """Yield the regression of each vertex on those not before it in ``order``, unless ``large`` asks nothing of it."""
    psi, pattern, budget = concentration(small), general_matrix(large, symmetric=False), _Budget()
    lone = lone_variables(large)
    step: dict[int, int] = {}
    # The marginal of an RDAG model on an ancestral set has the same equations there, and the others are dropped.
    dropped: set[int] = set()
    factors = [len(row) for row in psi.left]
    for i in order:
        hidden, regressors = _reach(psi, i, step, dropped, budget)
        if not (regressors <= pattern[i].keys() and lone.issuperset(pattern[i].values())):
            if small.directed and not hidden and factors[i] == 1:
                yield i, {j: _variable((x or psi.left[i][i])[0]) for j, x in psi.right[i].items()}
            else:
                summed = sorted(hidden, key=step.__getitem__)
                budget.spend(20 * sum(len(psi.right[k]) for v in (*summed, i) for k in psi.left[v] if k not in dropped))
                yield i, _schur_row({v: psi.row(v, dropped=dropped) for v in (*summed, i)}, budget)
        step[i] = len(step)
        stack = [i] if small.directed and factors[i] == 1 else []
        while stack:
            dropped.add(gone := stack.pop())
            for parent in psi.right[gone].keys() - {gone}:
                factors[parent] -= 1
                if factors[parent] == 1 and parent in step:
                    stack.append(parent)


def _reach(
    psi: Product, i: int, step: dict[int, int], dropped: set[int], budget: _Budget
) -> tuple[list[int], set[int]]:
    """Return the summed-out vertices that the graph of Ψ joins to ``i`` through such vertices, and their neighbours."""
    found, used, queue = {i}, set(), [i]
    for vertex in queue:
        budget.spend(len(psi.left[vertex]))
        for k in psi.left[vertex]:
            if k not in dropped and k not in used:
                used.add(k)
                budget.spend(len(psi.right[k]))
                queue += [j for j in psi.right[k] if j not in found and j in step]
                found.update(psi.right[k])
    return queue[1:], found.difference(queue)


def _variable(x: int) -> Any:
    return ((((x, 1),), 1),), (((), 1),)


def _schur_row(given: dict[int, dict[int, Terms]], budget: _Budget) -> dict[int, Any]:
    """Eliminate all rows but the last, and return its regression as quotients in lowest terms."""
    *hidden, i = given
    given[i][_SCALE] = {(): 1}
    monomials = [monomial for row in given.values() for terms in row.values() for monomial in terms]
    variables = sorted({x for monomial in monomials for x in monomial})
    budget.spend(8 * len(monomials), len(variables))
    ring = fmpz_mpoly_ctx.get(("x", len(variables)), "lex")
    zero = ring.constant(0)

    def polynomial(terms: Terms) -> Any:
        return ring.from_dict({tuple(map(monomial.count, variables)): count for monomial, count in terms.items()})

    rows = {v: {j: polynomial(terms) for j, terms in row.items()} for v, row in given.items()}
    for h in hidden:
        source = rows.pop(h)
        # The matrix is symmetric, so these are all the rows with an entry in column h.
        for v in [v for v in source if v in rows]:
            row, common = rows[v], source[h].gcd(rows[v][h])
            keep, take = source[h] / common, row[h] / common
            terms = len(keep) * sum(map(len, row.values())) + len(take) * sum(map(len, source.values()))
            budget.spend(terms, len(variables))
            new = {j: keep * row.get(j, zero) - take * source.get(j, zero) for j in (row | source) if j != h}
            content = reduce(lambda x, y: x.gcd(y), sorted(new.values(), key=len), zero)
            rows[v] = {j: x / content for j, x in new.items() if x != 0}

    def quotient(top: Any, bottom: Any) -> Any:
        common = top.gcd(bottom) * (1 if bottom.leading_coefficient() > 0 else -1)
        sides = top / common, bottom / common
        budget.spend(50 * sum(map(len, sides)), len(variables))
        return tuple(
            tuple((tuple((x, int(e)) for x, e in zip(variables, m, strict=True) if e), int(c)) for m, c in side.terms())
            for side in sides
        )

    scale, diagonal = rows[i].pop(_SCALE), rows[i].pop(i)
    return {i: quotient(diagonal, scale)} | {j: quotient(x, diagonal) for j, x in rows[i].items()}


def fit(regressions: Iterator[Regression], large: Model) -> bool:
    """Whether the regressions have the zeros and equalities of an RDAG model."""
    pattern = general_matrix(large, symmetric=False)
    values: dict[Any, Any] = {}
    for i, row in regressions:
        if not row.keys() <= pattern[i].keys():
            return False
        if any(values.setdefault(x, row.get(j)) != row.get(j) for j, x in pattern[i].items()):
            return False
    return True
