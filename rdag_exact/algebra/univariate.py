"""Polynomials in one variable over Q: irreducible factors, and interpolation."""

from collections.abc import Iterator, Sequence
from typing import Any

from flint import fmpq, fmpq_poly, fmpz, fmpz_poly, nmod_poly

_TRIAL_PRIMES = [p for p in range(100_000, 100_700) if fmpz(p).is_prime()]
_QUICKLY_FACTORED = 40
_LOW_DEGREE = 24
_FULL_TRIALS = 10


def word_primes() -> Iterator[int]:
    """Yield the primes below 2^61, largest first."""
    yield (largest := 2**61 - 1)
    yield from (k for k in range(largest - 2, 2, -2) if fmpz(k).is_prime())


def irreducible_factors(polynomial: fmpq_poly) -> list[fmpz_poly]:
    """Return the distinct irreducible factors of a nonzero polynomial, primitive and with positive leading terms."""
    factors = []
    for part, _ in polynomial.numer().factor_squarefree()[1]:
        known = part.degree() > _QUICKLY_FACTORED and _is_irreducible_by_degrees(part)
        factors += [part] if known else [factor for factor, _ in part.factor()[1]]
    return [factor if factor.leading_coefficient() > 0 else -factor for factor in factors]


def _is_irreducible_by_degrees(polynomial: fmpz_poly) -> bool:
    """A factor's degree is a sum of degrees of factors modulo each prime. That is far cheaper than FLINT's lifting."""
    # Bit k is set while there may be a factor of degree k. The smaller of two factors has at most half the degree.
    possible, coefficients = (2 << polynomial.degree() // 2) - 2, polynomial.coeffs()
    for trial, prime in enumerate(p for p in _TRIAL_PRIMES if coefficients[-1] % p):
        image, highest, sums = nmod_poly(coefficients, prime), possible.bit_length() - 1, 1
        if highest <= _LOW_DEGREE:
            image = _low_factors(image, highest)
        elif trial >= _FULL_TRIALS:
            break
        for factor, multiplicity in image.factor()[1]:
            for _ in range(multiplicity):
                sums |= sums << factor.degree()
        if not (possible := possible & sums):
            return True
    return False


def _low_factors(polynomial: nmod_poly, highest: int) -> nmod_poly:
    """Return the product of the irreducible factors up to a degree, with their multiplicities."""
    prime = polynomial.modulus()
    rest, power = polynomial, (x := nmod_poly([0, 1], prime))
    for _ in range(highest):
        power = power.pow_mod(prime, polynomial)
        while (common := rest.gcd(power - x)).degree() > 0:
            rest //= common
    return polynomial // rest


def divides(irreducible: fmpz_poly, polynomial: fmpq_poly) -> bool:
    """Whether a polynomial vanishes at the roots of an irreducible one."""
    if polynomial.degree() < irreducible.degree():
        return not polynomial
    return bool(irreducible.gcd(polynomial.numer()).degree())


def coprime_integer_pair(above: fmpq_poly, below: fmpq_poly) -> tuple[fmpz_poly, fmpz_poly]:
    """Return the same quotient with integer coefficients that have no common factor."""
    first, second = above.numer() * below.denom(), below.numer() * above.denom()
    content = first.content().gcd(second.content())
    return first // content, second // content


def lagrange_basis(count: int) -> Iterator[fmpq_poly]:
    """Yield the polynomials of degree below ``count`` that are 1 at one of 1, ..., count, and 0 at the others."""
    whole = fmpq_poly([1])
    for node in range(1, count + 1):
        whole *= fmpq_poly([-node, 1])
    for node in range(1, count + 1):
        others = whole // fmpq_poly([-node, 1])
        yield others / others(node)


def interpolated(values: Sequence[Any], basis: Sequence[fmpq_poly]) -> fmpq_poly:
    """Return the polynomial with these values at 1, 2, ..., from the `lagrange_basis` of as many points."""
    return sum((part * fmpq(value) for part, value in zip(basis, values, strict=True)), fmpq_poly([]))
