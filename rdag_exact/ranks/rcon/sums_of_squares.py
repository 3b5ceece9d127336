"""A stress that is positive semidefinite at every sample, because it is a sum of squares of polynomials in X.

The signed minors of n + 1 rows of X form a vector v with vᵀX = 0. So K = Σ G_ab v_a v_bᵀ is such a stress for any
semidefinite G that puts it in the space, and that condition is linear in G. The vectors may also be multiplied by
minors of n rows, which is what makes two vertices of one colour get equal entries.
"""

from collections import defaultdict
from itertools import chain, combinations, combinations_with_replacement, permutations, product
from math import comb, factorial, prod
from typing import TypeAlias

from flint import fmpz, fmpz_mat

from rdag_exact.algebra.integer_matrices import independent_rows, integer_kernel
from rdag_exact.algebra.psd_members import psd_face, squares
from rdag_exact.errors.limits import Budget
from rdag_exact.linear_forms.pattern import Evidence

from .stresses import Space

# A vector of polynomials, as {(vertex, sorted variables of a monomial): coefficient}. X[v, s] is the variable vn + s.
_Polynomials: TypeAlias = dict[tuple[int, tuple[int, ...]], int]
# A linear equation in the entries G_ab with a ≤ b.
_Equation: TypeAlias = dict[tuple[int, int], int]

_MOST_FACTORS = 3


def sum_of_squares(space: Space, n: int, budget: Budget) -> Evidence | None:
    """Look for such a stress in the space, trying the smallest families of vectors first."""
    size, joined = len(space.vertices), {entry for colour in space.colours for entry in space.graph.entries[colour]}
    budget.spend(10 * comb(size, n + 1))
    subsets = list(combinations(space.vertices, n + 1))
    cliques = [subset for subset in subsets if joined.issuperset(combinations(subset, 2))]

    def terms(supports: list[tuple[int, ...]], factors: int) -> int:
        products = comb(comb(size, n) + factors - 1, factors)
        return len(supports) * products * factorial(n + 1) * prod([factorial(n)] * factors)

    kinds = [subsets, cliques] if 0 < len(cliques) < len(subsets) else [subsets]
    for supports, factors in sorted(product(kinds, range(_MOST_FACTORS + 1)), key=lambda family: terms(*family)):
        budget.spend(50 * terms(supports, factors))
        if found := _among(space, _minor_vectors(space.vertices, supports, factors), budget):
            return found
    return None


def _among(space: Space, vectors: list[_Polynomials], budget: Budget) -> Evidence | None:
    equations = _equations(space, vectors, budget)
    if not (usable := _usable(equations, len(vectors), budget)):
        return None
    # With independent vectors, only G = 0 gives K = 0.
    monomials = sorted(set().union(*(vectors[a] for a in usable)))
    basis = [usable[k] for k in independent_rows(fmpz_mat([[vectors[a].get(t, 0) for t in monomials] for a in usable]))]
    pairs = list(combinations_with_replacement(range(len(basis)), 2))
    unknown = {(basis[a], basis[b]): k for k, (a, b) in enumerate(pairs)}
    rows = ({unknown[pair]: x for pair, x in equation.items() if pair in unknown} for equation in equations)
    grams = []
    for solution in integer_kernel(filter(None, rows), len(pairs), budget):
        grams.append(gram := fmpz_mat(len(basis), len(basis)))
        for k, x in solution.items():
            gram[pairs[k]] = gram[pairs[k][::-1]] = x
    if (member := psd_face(grams, budget).member) is None:
        return None
    written = []
    for weight, combination in squares(member):
        total: _Polynomials = defaultdict(int)
        for factor, a in zip(combination, basis, strict=True):
            for term, x in vectors[a].items():
                total[term] += int(factor) * x
        terms = [[vertex, str(fmpz(x)), list(monomial)] for (vertex, monomial), x in sorted(total.items()) if x]
        written.append([str(weight), terms])
    return {"squares": written}


def _minor_vectors(vertices: list[int], supports: list[tuple[int, ...]], factors: int) -> list[_Polynomials]:
    """Return the vector on each support, times each product of so many minors."""
    n = len(supports[0]) - 1

    def minor(rows: tuple[int, ...]) -> list[tuple[list[int], int]]:
        return [
            ([vertex * n + s for s, vertex in enumerate(order)], (-1) ** sum(a > b for a, b in combinations(order, 2)))
            for order in permutations(rows)
        ]

    vectors = []
    for support, others in product(supports, combinations_with_replacement(combinations(vertices, n), factors)):
        vector: _Polynomials = defaultdict(int)
        for k, vertex in enumerate(support):
            for terms in product(*map(minor, (support[:k] + support[k + 1 :], *others))):
                variables, signs = zip(*terms, strict=True)
                vector[vertex, tuple(sorted(chain(*variables)))] += (-1) ** k * prod(signs)
        vectors.append(vector)
    return vectors


def _usable(equations: list[_Equation], count: int, budget: Budget) -> list[int]:
    """Drop each vector a with G_aa = 0, as shown by an equation between diagonal entries with one sign."""
    usable = set(range(count))
    while True:
        budget.spend(2 * sum(map(len, equations)))
        equations = [left for e in equations if (left := {ab: x for ab, x in e.items() if x and usable.issuperset(ab)})]
        forcing = (e for e in equations if all(a == b for a, b in e) and len({x > 0 for x in e.values()}) == 1)
        if not (dropped := {a for equation in forcing for a, _ in equation}):
            return sorted(usable)
        usable -= dropped


def _equations(space: Space, vectors: list[_Polynomials], budget: Budget) -> list[_Equation]:
    """Return the linear equations in G that put each monomial's coefficient in K into the space."""
    # Each condition on a member is a linear form in its upper triangle. Entries off the colours are conditions too.
    entries = [[(i, j) for i, j in space.graph.entries[colour] if i <= j] for colour in space.colours]
    conditions = [{first: 1, other: -1} for first, *others in entries for other in others]
    first_of = {colour: own[0] for colour, own in zip(space.colours, entries, strict=True)}
    conditions += [{first_of[c]: int(x) for c, x in equation} for equation in space.evidence(budget)["equations"]]
    coloured = {entry for own in entries for entry in own}
    conditions += [{entry: 1} for entry in combinations_with_replacement(space.vertices, 2) if entry not in coloured]
    terms_at = defaultdict(list)
    for a, vector in enumerate(vectors):
        for (vertex, monomial), x in vector.items():
            terms_at[vertex].append((a, monomial, x))
    budget.spend(12 * sum(len(terms_at[i]) * len(terms_at[j]) for condition in conditions for i, j in condition))
    equations: dict[tuple[int, ...], _Equation] = defaultdict(lambda: defaultdict(int))
    for number, condition in enumerate(conditions):
        for (i, j), weight in condition.items():
            for (a, u, x), (b, v, y) in product(terms_at[i], terms_at[j]):
                equations[number, *sorted(u + v)][(a, b) if a < b else (b, a)] += weight * x * y
    return list(equations.values())
