"""Check that the likelihood of a linked group almost surely differs at all its critical points.

They are roots of a polynomial whose coefficients are rational in the sample, and whose degree the ranks bound. It is
enough that one sample modulo a prime reaches this degree, with different values at the roots.
"""

from collections import Counter
from typing import Any

from flint import nmod_mat, nmod_poly

from .rank_bounds import Children, rows_of, upper_bound
from .reading import Allowance, fields, integer, positions, require

PRIME = 2**31 - 1
_X = nmod_poly([0, 1], PRIME)

Table = list[list[Any]]


def check_distinct_values(group: list[Children], n: int, evidence: Any, allowance: Allowance) -> None:
    """Reject unless the evidence shows this for exactly n samples."""
    bounds, rows = fields(evidence, "upper", "sample")
    sample = {integer(vertex): positions(values, PRIME) for vertex, values in rows}
    require(all(len(values) == n for values in sample.values()), "the sample has the wrong size")
    ranks = [upper_bound(children, n, 0, bound) for children, bound in zip(group, bounds, strict=True)]
    uses = Counter(t for children in group for t in rows_of(children))
    if len(group) == 2:
        # With x the ratio of the variances, the least weighted residual is a/b.
        require(max(ranks) <= len(uses), "a bound on a rank is above the number of coefficients")
        first, second = (_gram(children, list(uses), sample, allowance) for children in group)
        a = _pencil(first, second) // _X ** (len(uses) - ranks[0])
        b = _pencil(_without(first, 0, 0), _without(second, 0, 0)) // _X ** (len(uses) - ranks[0])
        total, last = len(group[0]) + len(group[1]), len(group[1])
        factors, degree = [(a, total), (b, -total), (_X, -last)], 2 * (sum(ranks) - len(uses)) + 1
    else:
        # With x the shared coefficient, a colour's least residual is a quadratic, or a constant if its rank is short.
        shared = [t for t, count in uses.items() if count > 1]
        require(len(shared) == 1, "a group of three colours or more must share one coefficient")
        factors = [
            (
                _quadratic(_gram(children, shared + sorted(rows_of(children) - {*shared}), sample, allowance)),
                len(children),
            )
            for children, rank in zip(group, ranks, strict=True)
            if rank >= len(rows_of(children))
        ]
        degree = 2 * len(factors) - 1
    allowance.spend(degree**2 * (200 + degree) // 250)
    # The MLE minimises the product of the factors' powers. Clear the denominators of its logarithmic derivative.
    critical, product = 0 * _X, _X**0
    for factor, exponent in factors:
        critical, product = critical * factor + exponent * factor.derivative() * product, product * factor
    require(critical.degree() == degree > 0, "the sample has too few critical points")
    value = _X**0
    for factor, exponent in factors:
        common, inverse, _ = factor.xgcd(critical)
        require(common.degree() == 0, "the likelihood is 0 or infinite at a critical point")
        value = value * (factor if exponent > 0 else inverse).pow_mod(abs(exponent), critical) % critical
    multiples = [value.left_shift(k) % critical for k in range(degree)]
    values = nmod_mat([[multiple[k] for k in range(degree)] for multiple in multiples], PRIME).charpoly()
    require(values.gcd(values.derivative()).degree() == 0, "two critical points have the same likelihood")


def _gram(children: Children, colours: list[int], sample: dict[int, list[int]], allowance: Allowance) -> Table:
    """Return M Mᵀ, where M has the children's own data on top and then a row for each of these edge colours."""
    n, size = len(sample[next(iter(children))]), len(colours) + 1
    allowance.spend(n * sum(map(len, children.values())) + size * (8 * size + n * len(children)) * (200 + size) // 2000)
    augmented, place = nmod_mat(size, n * len(children), PRIME), {t: k for k, t in enumerate(colours, 1)}
    for column, (i, edges) in enumerate(children.items()):
        for j, row in [(i, 0), *((j, place[t]) for j, t in edges.items())]:
            for s, y in enumerate(sample[j], column * n):
                augmented[row, s] += y
    return list((augmented * augmented.transpose()).tolist())


def _without(table: Table, row: int, column: int) -> Table:
    return [line[:column] + line[column + 1 :] for k, line in enumerate(table) if k != row]


def _pencil(first: Table, second: Table) -> Any:
    """Return det(A + xB) / det(A + B), which is det(I + (x − 1)(A + B)⁻¹B)."""
    a, b = nmod_mat(first, PRIME), nmod_mat(second, PRIME)
    require((a + b).det(), "the sample is degenerate")
    return (-(a + b).solve(b)).charpoly().reverse(len(first))(_X - 1)


def _quadratic(gram: Table) -> Any:
    """Return the least residual at the value x of the first coefficient, times the Gram determinant of the others."""
    constant, middle, leading = (nmod_mat(_without(gram, *at), PRIME).det() for at in [(1, 1), (1, 0), (0, 0)])
    return nmod_poly([constant, -2 * middle, leading], PRIME)
