"""Points in finite fields, at which a pattern's rank is a lower bound on its generic rank."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache, cached_property
from itertools import count
from random import Random
from typing import TypeAlias

from flint import fmpz, fmpz_mod_poly, fmpz_mod_poly_ctx

from rdag_exact.errors.limits import RANK_ENTRIES, rank_entries

from .modular import Vector
from .modular_rank import rank_of_bit_rows, sparse_rank
from .pattern import Evidence, Pattern

# The entries of a small square matrix that are not zero, as (row, column, entry).
Square: TypeAlias = list[tuple[int, int, int]]

PRIME_BITS = 62


def random_primes(rng: Random) -> Iterator[int]:
    """Yield primes of `PRIME_BITS` bits, each as likely as any other."""
    while True:
        candidate = rng.getrandbits(PRIME_BITS - 1) | 1 << (PRIME_BITS - 1) | 1
        if fmpz(candidate).is_prime():
            yield candidate


def degree_for(prime: int, order: int) -> int:
    """Return the degree of the smallest extension of F_p with at least ``order`` elements."""
    return next(degree for degree in count(1) if prime**degree >= order)


@cache
def _irreducible(prime: int, degree: int) -> fmpz_mod_poly:
    ring, rng = fmpz_mod_poly_ctx(prime), Random(degree)
    candidate = ring.gen() ** degree
    while not candidate.is_irreducible():
        candidate = ring([*(rng.randrange(prime) for _ in range(degree)), 1])
    return candidate


def _digits(number: int, base: int, length: int) -> list[int]:
    digits = []
    for _ in range(length):
        number, digit = divmod(number, base)
        digits.append(digit)
    return digits


class Point:
    """A random element of the field with p^k elements for each variable and sample.

    FLINT has no matrices over such a field, so an element is replaced by the k × k matrix that multiplies by it.
    That multiplies every rank by k.
    """

    def __init__(self, pattern: Pattern, samples: int, prime: int, degree: int, rng: Random) -> None:
        self.pattern, self.samples, self.prime, self.degree = pattern, samples, prime, degree
        self.height, self.width = pattern.shape(samples, degree)
        RANK_ENTRIES.check(rank_entries(self.height, self.width, prime))
        # The digits in base p are the coefficients of the first sample's element, then the second's, and so on.
        size = prime ** (degree * samples)
        self.values = {variable: rng.randrange(size) for variable in pattern.variables}

    @cached_property
    def modulus(self) -> fmpz_mod_poly:
        """The polynomial that defines the field."""
        return _irreducible(self.prime, self.degree)

    def elements(self, variable: int) -> list[fmpz_mod_poly]:
        """Return a variable's value in each sample."""
        digits, ring = _digits(self.values[variable], self.prime, self.degree * self.samples), self.modulus.context()
        return [ring([*digits[start : start + self.degree]]) for start in range(0, len(digits), self.degree)]

    def square(self, element: fmpz_mod_poly) -> Square:
        """Return the matrix of multiplication by an element."""
        rows = (element.left_shift(a) % self.modulus for a in range(self.degree))
        return [(a, b, int(entry)) for a, row in enumerate(rows) for b, entry in enumerate(row.coeffs()) if entry != 0]

    def strip(self, variable: int) -> Square:
        """Return the squares of a variable's samples, side by side."""
        if self.degree == 1:
            return [(0, b, x) for b, x in enumerate(_digits(self.values[variable], self.prime, self.samples)) if x]
        squares = enumerate(map(self.square, self.elements(variable)))
        return [(a, sample * self.degree + b, x) for sample, square in squares for a, b, x in square]

    def rows(self) -> list[Vector]:
        """Return the pattern at this point, over F_p."""
        strips = {variable: self.strip(variable) for variable in self.values}
        rows: list[Vector] = [defaultdict(int) for _ in range(self.height)]
        for row, column, variable in self.pattern.terms():
            top, left = row * self.degree, column * self.samples * self.degree
            for a, b, entry in strips[variable]:
                rows[top + a][left + b] += entry
        return rows

    def rank(self) -> int:
        """Return the rank of the pattern at this point, over the field."""
        if self.prime > 2:
            return sparse_rank(self.rows(), self.width, self.prime) // self.degree
        if self.degree > 1:
            packed = (sum(1 << k for k, entry in row.items() if entry % 2) for row in self.rows())
            return rank_of_bit_rows(packed) // self.degree
        rows, values = dict.fromkeys(self.pattern.rows, 0), self.values
        for shift, column in zip(count(0, self.samples), self.pattern.columns.values()):
            for variable, row in column.items():
                rows[row] ^= values[variable] << shift
        # Rows that end early come first, which keeps the rows short and the pivots sparse.
        return rank_of_bit_rows(sorted(rows.values()))

    def evidence(self) -> Evidence:
        """Return the point as a certificate holds it."""
        modulus = [str(entry) for entry in self.modulus.coeffs()[:-1]] if self.degree > 1 else ["0"]
        values = {str(variable): f"{value:x}" for variable, value in self.values.items()}
        return {"prime": str(self.prime), "modulus": modulus, "values": values}


class MatrixPoint(Point):
    """A random k × k matrix for each variable and sample. These do not commute, so the rank bounds no generic rank."""

    def __init__(self, pattern: Pattern, samples: int, prime: int, degree: int, rng: Random) -> None:
        super().__init__(pattern, samples, prime, degree, rng)
        self.rng = rng

    def strip(self, variable: int) -> Square:
        """Return new random squares, side by side."""
        width = self.samples * self.degree
        return [(a, b, self.rng.randrange(self.prime)) for a in range(self.degree) for b in range(width)]
