"""Polynomials in one variable over Q: irreducible factors, and interpolation."""

from collections.abc import Iterator
from itertools import islice
from math import prod

from flint import fmpq_mat, fmpq_poly, fmpz, fmpz_poly, nmod_poly

_PRIMES_AT_ONCE = 32
_QUICKLY_FACTORED = 100
_TRIAL_PRIMES = [p for p in range(100_000, 100_300) if fmpz(p).is_prime()]


def word_primes() -> Iterator[int]:
    """Yield the primes below 2^61, largest first."""
    yield (largest := 2**61 - 1)
    yield from (k for k in range(largest - 2, 2, -2) if fmpz(k).is_prime())


def modular_images(field: fmpz_poly, *others: fmpz_poly) -> Iterator[list[nmod_poly]]:
    """Yield all the polynomials modulo each word prime at which the first keeps its degree."""
    primes = word_primes()
    while batch := list(islice(primes, _PRIMES_AT_ONCE)):
        # One long division then serves the whole batch.
        product = prod(batch, start=fmpz(1))
        short = [fmpz_poly([c % product for c in p.coeffs()]) for p in (field, *others)]
        yield from ([nmod_poly(p, prime) for p in short] for prime in batch if short[0][field.degree()] % prime)


def irreducible_factors(polynomial: fmpq_poly) -> list[fmpz_poly]:
    """Return the distinct irreducible factors of a nonzero polynomial, primitive and with positive leading terms."""
    whole = polynomial.numer()
    if whole.degree() > _QUICKLY_FACTORED and _is_irreducible_by_degrees(whole):
        return [primitive(whole)]
    return [factor for factor, _ in whole.factor()[1]]


def _is_irreducible_by_degrees(polynomial: fmpz_poly) -> bool:
    """A factor's degree is a sum of degrees of factors modulo each prime. FLINT's proof is one far longer call."""
    # Bit k is set while there may be a factor of degree k.
    possible = (1 << polynomial.degree()) - 2
    for prime in _TRIAL_PRIMES:
        if polynomial.leading_coefficient() % prime:
            sums = 1
            for factor, multiplicity in nmod_poly(polynomial, prime).factor()[1]:
                for _ in range(multiplicity):
                    sums |= sums << factor.degree()
            if not (possible := possible & sums):
                return True
    return False


def primitive(polynomial: fmpz_poly) -> fmpz_poly:
    """Return the multiple with coprime coefficients and a positive leading one."""
    return polynomial // (polynomial.content() * (1 if polynomial.leading_coefficient() > 0 else -1))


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
