"""Polynomials in one variable over Q: irreducible factors, and interpolation."""

from collections.abc import Iterator
from math import prod

from flint import fmpq_mat, fmpq_poly, fmpz, fmpz_poly


def word_primes() -> Iterator[int]:
    """Yield the primes below 2^61, largest first."""
    yield (largest := 2**61 - 1)
    yield from (k for k in range(largest - 2, 2, -2) if fmpz(k).is_prime())


def irreducible_factors(polynomial: fmpq_poly) -> list[fmpz_poly]:
    """Return the distinct irreducible factors of a nonzero polynomial, primitive and with positive leading terms."""
    return [factor for factor, _ in polynomial.numer().factor()[1]]


def divides(irreducible: fmpz_poly, polynomial: fmpq_poly) -> bool:
    """Whether a polynomial vanishes at the roots of an irreducible one."""
    if polynomial.degree() < irreducible.degree():
        return not polynomial
    return bool(irreducible.gcd(polynomial.numer()).degree())


def coprime_integer_pair(numerator: fmpq_poly, denominator: fmpq_poly) -> tuple[fmpz_poly, fmpz_poly]:
    """Return the same quotient with integer coefficients that have no common factor."""
    first, second = numerator.numer() * denominator.denom(), denominator.numer() * numerator.denom()
    content = first.content().gcd(second.content())
    return first // content, second // content


def interpolation(count: int) -> fmpq_mat:
    """Return the matrix that takes the values at 1, ..., count to the coefficients of a polynomial (Lagrange)."""
    nodes = range(1, count + 1)
    whole = prod((fmpq_poly([-node, 1]) for node in nodes), start=fmpq_poly([1]))
    return fmpq_mat([((part := whole // fmpq_poly([-node, 1])) / part(node)).coeffs() for node in nodes]).transpose()
