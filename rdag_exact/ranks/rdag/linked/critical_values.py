"""Prove that the likelihood of a linked group almost surely has different values at all its critical points.

With two variances, or one shared coefficient, the critical points are the roots of one polynomial, and ranks bound its
degree. If one sample modulo a prime reaches that degree with distinct values, their discriminant is not the zero
function of the sample.
"""

from collections import Counter
from math import prod
from random import Random
from typing import TypeAlias

from flint import nmod_mat, nmod_poly

from rdag_exact.algebra.modular import matrix
from rdag_exact.errors.limits import Budget
from rdag_exact.linear_forms.pattern import Evidence
from rdag_exact.linear_forms.reduction import Reduction
from rdag_exact.models.numbered import Numbered

from ...options import pattern_of

_PRIME = 2**31 - 1
_X = nmod_poly([0, 1], _PRIME)

# A product of powers of polynomials.
_Powers: TypeAlias = list[tuple[nmod_poly, int]]


def distinct_values_evidence(
    graph: Numbered, group: tuple[int, ...], n: int, rank_budget: int, budget: Budget
) -> Evidence | None:
    """Return the evidence for exactly n samples, or ``None`` if the group has another shape or the values coincide."""
    classes = [graph.vertex_classes[colour] for colour in group]
    patterns = [pattern_of(graph, members) for members in classes]
    uses = Counter(t for pattern in patterns for t in pattern.rows)
    shared = [t for t, count in uses.items() if count > 1]
    if len(group) > 2 and len(shared) > 1:
        return None
    ranks = [Reduction(pattern, n, 0) for pattern in patterns]
    for rank in ranks:
        rank.settle(rank_budget)
    rng, bounds, sizes = Random(n), [rank.upper for rank in ranks], list(map(len, classes))
    vertices = sorted({j for members in classes for i in members for j in (i, *graph.incoming[i])})
    sample = {j: [rng.randrange(_PRIME) for _ in range(n)] for j in vertices}
    try:
        if len(group) == 2:
            grams = [_gram(graph, members, list(uses), sample, budget) for members in classes]
            critical = _in_the_variance_ratio(grams, sizes, bounds)
        else:
            own = [sorted(pattern.rows, key=shared[0].__ne__) for pattern in patterns]
            moved = [k for k, rows in enumerate(own) if bounds[k] >= len(rows)]
            grams = [_gram(graph, classes[k], own[k], sample, budget) for k in moved]
            critical = _in_the_shared_coefficient(grams, [sizes[k] for k in moved])
        if not _has_distinct_values(*critical, budget):
            return None
    except ZeroDivisionError:
        return None
    return {"upper": [rank.upper_evidence() for rank in ranks], "sample": [[j, row] for j, row in sample.items()]}


def _gram(
    graph: Numbered, members: tuple[int, ...], colours: list[int], sample: dict[int, list[int]], budget: Budget
) -> nmod_mat:
    """Return M Mᵀ, where M has the vertices' own data on top and then a row for each of these edge colours."""
    place, n = {t: k for k, t in enumerate(colours, 1)}, len(sample[members[0]])
    budget.spend_on_matrix(len(colours) + 1, 8 * len(colours) + n * len(members))
    rows = [Counter[int]() for _ in range(len(colours) + 1)]
    for column, i in enumerate(members):
        budget.spend(n * (1 + len(graph.incoming[i])))
        for j, k in [(i, 0), *((j, place[t]) for j, t in graph.incoming[i].items())]:
            rows[k].update(dict(enumerate(sample[j], column * n)))
    augmented = matrix(rows, n * len(members), _PRIME)
    return augmented * augmented.transpose()  # type: ignore[no-any-return]


def _minor(gram: nmod_mat, row: int, column: int) -> nmod_mat:
    return nmod_mat([line[:column] + line[column + 1 :] for k, line in enumerate(gram.tolist()) if k != row], _PRIME)


def _pencil(first: nmod_mat, second: nmod_mat) -> nmod_poly:
    """Return det(first + x·second), up to a constant factor."""
    return (-(first + second).solve(second)).charpoly().reverse(first.nrows())(_X - 1)


def _in_the_variance_ratio(grams: list[nmod_mat], sizes: list[int], ranks: list[int]) -> tuple[_Powers, int]:
    """The least weighted residual is a(x)/b(x) at the variance ratio x, and the MLE minimises (a/b)^(α₁+α₂) / x^α₂."""
    beta, designs = grams[0].nrows() - 1, [_minor(gram, 0, 0) for gram in grams]
    a, b = (_pencil(*pair) // _X ** (beta - ranks[0]) for pair in (grams, designs))
    return [(a, sum(sizes)), (b, -sum(sizes)), (_X, -sizes[1])], 2 * (sum(ranks) - beta) + 1


def _in_the_shared_coefficient(grams: list[nmod_mat], sizes: list[int]) -> tuple[_Powers, int]:
    """Each colour's least residual is a quadratic q(x) in the shared coefficient, and the MLE minimises ∏ q^α."""
    minors = ([_minor(gram, *at).det() for at in [(1, 1), (1, 0), (0, 0)]] for gram in grams)
    quadratics = [nmod_poly([c, -2 * b, a], _PRIME) for c, b, a in minors]
    return list(zip(quadratics, sizes, strict=True)), 2 * len(grams) - 1


def _has_distinct_values(powers: _Powers, degree: int, budget: Budget) -> bool:
    """A product's critical values are the eigenvalues of multiplication by it, modulo its logarithmic derivative."""
    budget.spend_on_matrix(8 * degree, degree)
    whole = prod((base for base, _ in powers), start=_X**0)
    polynomial = sum((exponent * base.derivative() * (whole // base) for base, exponent in powers), start=0 * _X)
    if polynomial.degree() != degree:
        return False
    value = _X**0
    for base, exponent in powers:
        common, inverse, _ = base.xgcd(polynomial)
        if common.degree() != 0:
            return False
        value = value * (base if exponent > 0 else inverse).pow_mod(abs(exponent), polynomial) % polynomial
    rows = [dict(enumerate(map(int, (value.left_shift(k) % polynomial).coeffs()))) for k in range(degree)]
    values = matrix(rows, degree, _PRIME).charpoly()
    return bool(values.gcd(values.derivative()).degree() == 0)
