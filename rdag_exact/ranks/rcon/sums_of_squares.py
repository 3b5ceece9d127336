"""A stress that is positive semidefinite at every sample, because it is a sum of squares of polynomials in X.

The signed minors of n + 1 rows of X form a vector v with vᵀX = 0. So K = Σ G_ab v_a v_bᵀ is such a stress for any
semidefinite G that puts it in the space, and that condition is linear in G.
"""

from collections import defaultdict
from itertools import combinations, combinations_with_replacement, permutations, product
from math import comb, factorial
from typing import TypeAlias

from flint import fmpz, fmpz_mat

from rdag_exact.algebra.integer_matrices import independent_rows, integer_kernel
from rdag_exact.algebra.modular import Vector
from rdag_exact.algebra.psd_members import psd_face, squares
from rdag_exact.errors.limits import Budget
from rdag_exact.linear_forms.pattern import Evidence

from .stresses import Space

# A vector of polynomials, as {(vertex, sorted variables of a monomial): coefficient}. X[v, s] is the variable vn + s.
_Polynomials: TypeAlias = dict[tuple[int, tuple[int, ...]], int]


def sum_of_squares(space: Space, n: int, extra_degree: int, budget: Budget) -> Evidence | None:
    """Look for such a stress in the space, among the vectors of minors times monomials of the extra degree."""
    size = len(space.vertices)
    budget.spend(6 * (comb(size, n + 1) * factorial(n + 1) * comb(size * n + extra_degree - 1, extra_degree)) ** 2)
    vectors = _minor_vectors(space.vertices, n, extra_degree)
    pairs = list(combinations_with_replacement(range(len(vectors)), 2))
    grams = []
    for solution in integer_kernel(_equations(space, vectors, pairs, budget), len(pairs), budget):
        grams.append(gram := fmpz_mat(len(vectors), len(vectors)))
        for k, x in solution.items():
            gram[pairs[k]] = gram[pairs[k][::-1]] = x
    if (member := psd_face(grams, budget).member) is None:
        return None
    written = []
    for weight, combination in squares(member):
        total: _Polynomials = defaultdict(int)
        for factor, vector in zip(combination, vectors, strict=True):
            for term, x in vector.items():
                total[term] += int(factor) * x
        terms = [[vertex, str(fmpz(x)), list(monomial)] for (vertex, monomial), x in sorted(total.items()) if x]
        written.append([str(weight), terms])
    return {"squares": written}


def _minor_vectors(vertices: list[int], n: int, extra_degree: int) -> list[_Polynomials]:
    """Return independent vectors, so that only G = 0 gives K = 0."""
    variables = [vertex * n + s for vertex in vertices for s in range(n)]
    vectors: list[_Polynomials] = []
    for chosen, factor in product(
        combinations(vertices, n + 1), combinations_with_replacement(variables, extra_degree)
    ):
        vectors.append({})
        for first, *others in permutations(chosen):
            monomial = tuple(sorted([*factor, *(vertex * n + s for s, vertex in enumerate(others))]))
            vectors[-1][first, monomial] = (-1) ** sum(a > b for a, b in combinations([first, *others], 2))
    if not extra_degree:
        return vectors
    terms = sorted(set().union(*vectors))
    return [vectors[k] for k in independent_rows(fmpz_mat([[vector.get(t, 0) for t in terms] for vector in vectors]))]


def _equations(space: Space, vectors: list[_Polynomials], pairs: list[tuple[int, int]], budget: Budget) -> list[Vector]:
    """Return the linear equations in G that put each monomial's coefficient in K into the space."""
    # Each condition on a member is a linear form in its upper triangle. Entries off the colours are conditions too.
    entries = [[(i, j) for i, j in space.graph.entries[colour] if i <= j] for colour in space.colours]
    conditions = [{first: 1, other: -1} for first, *others in entries for other in others]
    first_of = {colour: own[0] for colour, own in zip(space.colours, entries, strict=True)}
    conditions += [{first_of[c]: int(x) for c, x in equation} for equation in space.evidence(budget)["equations"]]
    coloured = {entry for own in entries for entry in own}
    conditions += [{entry: 1} for entry in combinations_with_replacement(space.vertices, 2) if entry not in coloured]
    conditions_at = defaultdict(list)
    for number, condition in enumerate(conditions):
        for entry, weight in condition.items():
            conditions_at[entry].append((number, weight))
    equations: dict[tuple[int, ...], Vector] = defaultdict(lambda: defaultdict(int))
    for k, (a, b) in enumerate(pairs):
        for left, right in {(a, b), (b, a)}:
            for ((i, u), x), ((j, v), y) in product(vectors[left].items(), vectors[right].items()):
                for number, weight in conditions_at.get((i, j), ()):
                    equations[number, *sorted(u + v)][k] += weight * x * y
    return list(equations.values())
