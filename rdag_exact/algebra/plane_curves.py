"""The common zeros of one polynomial in one variable, or of two coprime polynomials in two, over number fields."""

from collections.abc import Callable, Iterator, Sequence
from itertools import count
from math import comb
from typing import NamedTuple, TypeAlias

from flint import fmpq_mpoly, fmpq_poly, fmpz_poly

from .lifting import combined, reconstructed
from .univariate import coprime_integer_pair, irreducible_factors, modular_images

# A polynomial in y, lowest term first, whose coefficients are polynomials in u.
_InY: TypeAlias = list[fmpz_poly]


class Conjugates(NamedTuple):
    """One point for each root of the irreducible ``field``: ``coordinates / denominator`` at that root."""

    field: fmpz_poly
    coordinates: list[fmpq_poly]
    denominator: fmpq_poly

    def values(self, polynomials: Sequence[fmpq_mpoly]) -> list[fmpq_poly]:
        """Return some polynomials at these points, all multiplied by one number that is not zero."""
        degree = max(int(p.total_degree()) for p in polynomials)
        if len(self.coordinates) == 1:
            return [_in_first_variable(p) for p in polynomials]
        x, y, z = ([base**k for k in range(degree + 1)] for base in (*self.coordinates, self.denominator))
        used = {(int(i), int(j)) for p in polynomials for i, j in p.monoms()}
        monomials = {(i, j): x[i] * y[j] * z[degree - i - j] for i, j in used}
        return [sum((c * monomials[int(i), int(j)] for (i, j), c in p.terms()), fmpq_poly([])) for p in polynomials]


def _in_first_variable(polynomial: fmpq_mpoly) -> fmpq_poly:
    return fmpq_poly([polynomial[(k,)] for k in range(polynomial.total_degree() + 1)])


def common_zeros(equations: Sequence[fmpq_mpoly], wanted: Callable[[fmpz_poly], object]) -> list[Conjugates]:
    """Return each complex zero once, leaving out the sets of conjugates whose field is not ``wanted``."""
    if any(equation.is_constant() for equation in equations):
        return []
    if len(equations) == 1:
        fields = filter(wanted, irreducible_factors(_in_first_variable(equations[0])))
        return [Conjugates(field, [fmpq_poly([0, 1])], fmpq_poly([1])) for field in fields]
    # All but finitely many shears u = x + cy give each zero its own u.
    attempts = (_sheared_zeros(equations, shear, wanted) for shear in count())
    return next(zeros for zeros in attempts if zeros is not None)


def _sheared_zeros(
    equations: Sequence[fmpq_mpoly], shear: int, wanted: Callable[[fmpz_poly], object]
) -> list[Conjugates] | None:
    u, y = equations[0].context().gens()
    first, second = sorted((_in_y(p.compose(u - shear * y, y)) for p in equations), key=len, reverse=True)
    # With constant leading coefficients, subresultants commute with putting a number for u.
    if first[-1].degree() or second[-1].degree():
        return None
    *chain, [resultant] = _subresultants(first, second)
    zeros = []
    for field in filter(wanted, irreducible_factors(fmpq_poly(resultant))):
        modulus = fmpq_poly(field)
        remainders = ([fmpq_poly(c) % modulus for c in member] for member in reversed(chain))
        # The greatest common divisor over a root of the field. It must be a power of y − numerator/denominator.
        divisor = next(member for member in remainders if member[-1])
        degree = len(divisor) - 1
        numerator, denominator = map(fmpq_poly, coprime_integer_pair(-divisor[-2], degree * divisor[-1]))
        for k in range(degree - 1):
            if (
                divisor[k] * denominator ** (degree - k) - comb(degree, k) * divisor[-1] * (-numerator) ** (degree - k)
            ) % modulus:
                return None
        derivative = modulus.derivative()
        # Over the derivative, the numerator is many times shorter than a subresultant.
        numerator = _quotient(numerator * derivative % modulus, denominator, modulus)
        zeros.append(
            Conjugates(field, [(fmpq_poly([0, 1]) * derivative - shear * numerator) % modulus, numerator], derivative)
        )
    return zeros


def _quotient(numerator: fmpq_poly, denominator: fmpq_poly, field: fmpq_poly) -> fmpq_poly:
    """Divide modulo the field's polynomial, with as few primes as the length of the answer needs."""
    images: dict[int, list[int]] = {}
    wanted = 1
    for modulus, first, second in modular_images(field.numer(), *coprime_integer_pair(numerator, denominator)):
        common, inverse, _ = second.xgcd(modulus)
        if not common.degree():
            image = first * inverse % modulus
            images[modulus.modulus()] = [int(image[k]) for k in range(field.degree())]
        if len(images) == wanted:
            wanted *= 2
            found = reconstructed(*combined(images))
            if found and not ((quotient := fmpq_poly(*found)) * denominator - numerator) % field:
                break
    return quotient


def _in_y(polynomial: fmpq_mpoly) -> _InY:
    height, width = (int(degree) + 1 for degree in polynomial.degrees())
    cleared = fmpq_poly([polynomial[i, j] for j in range(width) for i in range(height)]).numer()
    return [cleared.right_shift(j * height).truncate(height) for j in range(width)]


def _subresultants(first: _InY, second: _InY) -> Iterator[_InY]:
    """Yield ``second``, then each subresultant with a nonzero principal coefficient, up to sign (Collins, Brown)."""
    yield second
    leading = principal = fmpz_poly([1])
    is_given = True
    while second:
        gap = len(first) - len(second)
        divisor = leading * principal**gap
        leading = second[-1]
        principal = leading**gap * principal // principal**gap
        if not is_given:
            yield second if gap == 1 else [c * principal // leading for c in second]
        first, second, is_given = second, [c // divisor for c in _pseudo_remainder(first, second)], False


def _pseudo_remainder(dividend: _InY, divisor: _InY) -> _InY:
    rest = list(dividend) if len(divisor) > 1 else []
    while len(rest) >= len(divisor):
        top, shift = rest.pop(), len(rest) - len(divisor) + 1
        rest = [c * divisor[-1] - (top * divisor[k - shift] if k >= shift else 0) for k, c in enumerate(rest)]
    while rest and rest[-1].is_zero():
        rest.pop()
    return rest
