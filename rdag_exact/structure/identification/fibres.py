"""Which coefficients are the same at all parameters that give one covariance matrix.

If Λ + X gives the same Σ, then the change x of the coefficients solves equations of degree at most 2 without constant
terms. Take their multiples, and treat each monomial as an unknown. If some of them involve only the monomials U at
every point, and have rank |U| at one, then U vanishes on the generic fibre. A power of x_c in U identifies c.
The equations of degree 1 already contain the half-trek criterion.
"""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations_with_replacement
from math import comb
from typing import Any

from rdag_exact.algebra.components import connected_components
from rdag_exact.algebra.modular import matrix, pay_for_matrix, pivot_columns, sparse_kernel
from rdag_exact.errors.limits import STEPS, Budget, OverBudget

from .residues import PRIME, ModularPoint

Monomial = tuple[int, ...]
# Each monomial that the equation can hold at some point, with its coefficient at this one.
Polynomial = dict[Monomial, int]
# ("error" or "half-trek", i, j, the monomial that multiplies it)
Name = tuple[str, int, int, Monomial]

_HIGHEST_DEGREE = 5


def identified_colours(point: ModularPoint, candidates: set[int]) -> tuple[set[int], list[list[Any]]]:
    """Return the edge colours that are proved constant on the fibre, and the equations of each round of the proof."""
    known: set[int] = set()
    rounds: list[list[Any]] = []
    budget, degree = Budget(), 1
    # Multiples rarely succeed once they are costly, so they get a tenth of the work.
    for_multiples = Budget(STEPS.most // 10)
    with suppress(OverBudget):
        equations = _equations(point, known, budget)
        while degree <= _HIGHEST_DEGREE and candidates - known:
            paying = budget if degree <= 2 else for_multiples
            if found := list(_solved_blocks(_multiples(equations, degree, candidates, paying), paying)):
                rounds += [[[kind, i, j, list(factor)] for _, names in found for kind, i, j, factor in names]]
                known = known.union(*(colours for colours, _ in found))
                equations, degree = _equations(point, known, budget), 0
            degree += 1
    return known, rounds


def _equations(point: ModularPoint, known: set[int], budget: Budget) -> dict[Name, Polynomial]:
    """Return the equations of the fibre, where x is zero for the known colours."""
    size = point.graph.size
    unknown = [{k: c for k, c in parents.items() if c not in known} for parents in point.graph.incoming]
    budget.spend(size**2 + (size + (count := sum(map(len, unknown)))) * count)
    equations: dict[Name, Polynomial] = {}
    first_entry: dict[int, Polynomial] = {}
    for i in range(size):
        for j in range(i, size):
            # Ω changes by −(XG + GᵀXᵀ − XΣXᵀ), and must keep its zeros and its ties.
            change = _error_change(point, unknown, i, j)
            if j in point.omega[i]:
                if (first := first_entry.setdefault(point.omega[i][j], change)) is change:
                    continue
                for monomial, value in first.items():
                    change[monomial] -= value
            equations["error", i, j, ()] = change
        for j in range(size) if unknown[i] else ():
            # (I − Λ)Σ = Gᵀ, so XΣ is zero where Gᵀ always is.
            if i not in point.half_treks[j]:
                equations["half-trek", i, j, ()] = product = defaultdict[Monomial, int](int)
                for k, c in unknown[i].items():
                    if j in point.treks[k]:
                        product[c,] += point.sigma[k][j]
    return {name: polynomial for name, polynomial in equations.items() if polynomial}


def _error_change(point: ModularPoint, unknown: list[dict[int, int]], i: int, j: int) -> Polynomial:
    change: Polynomial = defaultdict(int)
    for row, column in (i, j), (j, i):
        for k, c in unknown[row].items():
            if column in point.half_treks[k]:
                change[c,] += point.g[k][column]
    for k, c in unknown[i].items():
        for h, d in unknown[j].items():
            if h in point.treks[k]:
                change[min(c, d), max(c, d)] -= point.sigma[k][h]
    return change


def _multiples(
    equations: dict[Name, Polynomial], degree: int, wanted: set[int], budget: Budget
) -> dict[Name, Polynomial]:
    """Return the multiples up to a total degree, of the equations that are connected to a wanted colour."""
    colours_of = {name: set().union(*own) for name, own in equations.items() if max(map(len, own)) <= degree}
    found = {}
    for names in connected_components(colours_of):
        colours = sorted(set().union(*(colours_of[name] for name in names)))
        for name in names if wanted.intersection(colours) else ():
            room = degree - max(map(len, own := equations[name]))
            budget.spend(5 * len(own) * comb(len(colours) + room, room))
            for factor in (f for power in range(room + 1) for f in combinations_with_replacement(colours, power)):
                found[*name[:3], factor] = {tuple(sorted(monomial + factor)): x for monomial, x in own.items()}
    return found


def _solved_blocks(equations: dict[Name, Polynomial], budget: Budget) -> Iterator[tuple[set[int], list[Name]]]:
    """Drop the equations with a monomial that need not vanish, until all must. Yield what each block then proves."""
    number: dict[Monomial, int] = {}
    rows = {name: {number.setdefault(m, len(number)): x for m, x in own.items()} for name, own in equations.items()}
    powers = {k: monomial[0] for monomial, k in number.items() if monomial[0] == monomial[-1]}
    while True:
        budget.spend(sum(map(len, rows.values())))
        free = set().union(*sparse_kernel(rows.values(), len(number), PRIME, budget))
        if len(rows) == len(rows := {name: row for name, row in rows.items() if free.isdisjoint(row)}):
            break
    for names in connected_components(rows):
        monomials = sorted(set().union(*(rows[name] for name in names)))
        if colours := {powers[k] for k in monomials if k in powers}:
            pay_for_matrix(len(names), len(monomials), PRIME, budget)
            place = {k: column for column, k in enumerate(monomials)}
            block = matrix([{place[k]: x for k, x in rows[name].items()} for name in names], len(place), PRIME)
            yield colours, [names[k] for k in pivot_columns(*block.transpose().rref())]
