"""Check the MLEs of a path diagram with one slope t and no bidirected edge.

The profile likelihood rises with F = det(I − Λ)²/∏ζ^α, where ζ adds up the mean squared residuals of the α vertices
of a colour. Its supremum is a value at a real critical point, or its limit at infinity.
"""

from collections import Counter
from functools import reduce
from math import isqrt, prod
from operator import ne
from typing import Any

from flint import arb, fmpq, fmpq_mat, fmpq_poly, fmpz_mat, fmpz_poly

from rdag_exact.algebra.precision import working_precision
from rdag_exact.errors.limits import OPERATIONS

from .reading import Allowance, Model, Rejected, fields, rational, require

_STATEMENTS = {
    "unbounded": "the likelihood is unbounded, so no MLE exists",
    "unattained": "the likelihood is bounded but does not attain its supremum, so no MLE exists",
    "all": "every slope at which I − Λ is invertible gives an MLE",
}


def check_slopes(model: Model, s: fmpq_mat, claim: Any, evidence: Any) -> str:
    """Find the best slopes again, and reject unless they are those of the claim."""
    (slopes,) = fields(claim, "best_slopes")
    require(len(model.edge_colour_names) == 1 and not model.covariances, "the model is not of one slope")
    require(evidence is None, "the best slopes take no evidence")
    determinant, bottom = _polynomials(model, s)
    top, bottom = determinant**2 // (common := bottom.gcd(determinant**2)), bottom // common
    # A ζ is never negative, so its real roots are rational.
    if top.degree() > bottom.degree() or any(factor.degree() == 1 for factor, _ in bottom.factor()[1]):
        found = "unbounded"
    elif bottom.degree() == 0:
        found = "all"
    elif not (best := _best_slopes(top, bottom, determinant)):
        found = "unattained"
    else:
        require(isinstance(slopes, list) and len(slopes) == len(best), f"the number of MLEs is {len(best)}")
        end = None
        for (low, high), slope in zip((map(rational, interval) for interval in slopes), best, strict=True):
            require(end is None or end <= low, "the intervals overlap")
            require(low < _exact(slope.mid()) - _exact(slope.rad()), "a best slope is not shown to be in its interval")
            require(_exact(slope.mid()) + _exact(slope.rad()) < high, "a best slope is not shown to be in its interval")
            end = high
        return f"the number of MLEs is {len(best)}, and each stated interval holds the slope of one"
    require(slopes == found, f"in fact {_STATEMENTS[found]}")
    return _STATEMENTS[found]


def _polynomials(model: Model, s: fmpq_mat) -> tuple[fmpq_poly, fmpq_poly]:
    """Return det(I − Λ) and ∏ζ^α."""
    adjacency = fmpz_mat(size := s.nrows(), size)
    for tail, head, _ in model.edges:
        adjacency[head, tail] = 1
    crossed, squares = adjacency * s, adjacency * s * adjacency.transpose()
    zetas, sizes = [fmpq_poly() for _ in model.vertex_colour_names], Counter(model.vertex_colours)
    for i, colour in enumerate(model.vertex_colours):
        zetas[colour] += fmpq_poly([s[i, i], -2 * crossed[i, i], squares[i, i]])
    Allowance(OPERATIONS.most).spend(5 * size**4 * max(map(_bits, zetas)) // 64)
    product = prod((zeta ** sizes[k] for k, zeta in enumerate(zetas)), start=fmpq_poly([1]))
    return fmpq_poly(adjacency.charpoly().coeffs()[::-1]), product


def _best_slopes(top: fmpq_poly, bottom: fmpq_poly, determinant: fmpq_poly) -> list[arb]:
    """Return the global maxima of top/bottom at which the determinant is not zero, in increasing order."""
    score = top.derivative() * bottom - top * bottom.derivative()
    score //= score.gcd(score.derivative())
    # At a root of the top F has its least value, 0, and the roots of the bottom are not real.
    score //= score.gcd(top * bottom)
    limit, outside, of_values = top[bottom.degree()] / bottom.leading_coefficient(), score.gcd(determinant), None
    for bits in 384, 1536, 6144:
        with working_precision(bits):
            inner = _real_roots(score // outside, bits)
            values = [*(_at(top, x) / _at(bottom, x) for x in inner + _real_roots(outside, bits)), arb(limit)]
            best = [k for k, value in enumerate(values) if not any(value < other for other in values)]
            if len(best) > 1:
                # The values are roots of one polynomial, which has at most one root where it is monotone.
                of_values = of_values or _polynomial_of_values(top, bottom, score, limit)
                if 0 in _at(of_values.derivative(), reduce(arb.union, (values[k] for k in best))):
                    continue
            return sorted((inner[k] for k in best if k < len(inner)), key=lambda x: _exact(x.mid()))
    raise Rejected("the greatest values of the likelihood are too close to be compared")


def _polynomial_of_values(top: fmpq_poly, bottom: fmpq_poly, score: fmpq_poly, limit: fmpq) -> fmpq_poly:
    """Return a polynomial with simple roots at the limit and the critical values: a resultant, by interpolation."""
    count, degree = score.degree() + 1, bottom.degree()
    words = 1 + (count * (_bits(top) + _bits(bottom)) + degree * _bits(score)) // 64
    Allowance(OPERATIONS.most).spend(5 * degree * words * (count**2 + words))
    # Past the limit, v·bottom − top keeps its degree.
    nodes = [limit.floor() + 1 + k for k in range(count)]
    powers = fmpq_mat([[v**k for k in range(count)] for v in nodes])
    coefficients = powers.inv() * fmpq_mat([[score.resultant(v * bottom - top)] for v in nodes])
    whole = fmpq_poly(coefficients.entries()) * fmpq_poly([-limit, 1])
    return whole // whole.gcd(whole.derivative())


def _real_roots(polynomial: fmpq_poly, bits: int) -> list[arb]:
    """Enclose the real roots of a squarefree polynomial, by bisection and Descartes' rule of signs.

    FLINT would isolate the complex roots too, in one call that can take minutes if they are clustered.
    """
    *lower, leading = polynomial.numer().coeffs()
    # Fujiwara's bound on the roots is below this power of 2.
    heights = ((c.bit_length() - leading.bit_length() + 1) // (len(lower) - k) for k, c in enumerate(lower) if c)
    bound, allowance = fmpq(2) ** (2 + max(heights, default=0)), Allowance(OPERATIONS.most)
    roots, pending = [], [(polynomial(fmpq_poly([-bound, 2 * bound])), -bound, bound)]
    while pending:
        # The roots of `local` in (0, 1) are those of the polynomial in (low, high).
        local, low, high = pending.pop()
        allowance.spend(100_000 + 20 * len(local) ** 2 * (1 + _bits(local) // 64))
        signs = [c > 0 for c in fmpz_poly(local.numer().coeffs()[::-1])(fmpz_poly([1, 1])).coeffs() if c]
        if (changes := sum(map(ne, signs, signs[1:]))) == 1:
            roots.append(_narrowed(polynomial if signs[0] else -polynomial, low, high, bits, allowance))
        elif changes:
            half, middle = local(fmpq_poly([0, 1], 2)), (low + high) / 2
            pending += [(half, low, middle), (half(fmpq_poly([1, 1])), middle, high)]
            roots += [] if half(1) else [arb(middle)]
    return roots


def _narrowed(polynomial: fmpq_poly, low: fmpq, high: fmpq, bits: int, allowance: Allowance) -> arb:
    """Enclose to this relative accuracy the one root in (low, high), at which the polynomial turns positive."""
    height = _bits(polynomial)
    while (high - low) * 2**bits > min(abs(low), abs(high)):
        middle = (low + high) / 2
        words = 1 + (height + len(polynomial) * middle.height_bits()) // 64
        allowance.spend(10_000 + 20 * words * isqrt(words))
        value = polynomial(middle)
        low, high = middle if value <= 0 else low, middle if value >= 0 else high
    return arb(low).union(arb(high))


def _bits(polynomial: fmpq_poly) -> int:
    return int(polynomial.numer().height_bits() + polynomial.denom().bit_length())


def _exact(point: arb) -> fmpq:
    mantissa, exponent = point.man_exp()
    return mantissa * fmpq(2) ** int(exponent)


def _at(polynomial: fmpq_poly, x: arb) -> arb:
    return reduce(lambda value, coefficient: value * x + coefficient, reversed(polynomial.coeffs()), arb(0))
