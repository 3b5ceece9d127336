"""Points in finite fields, at which a pattern's rank is a lower bound on its generic rank."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from copy import copy
from functools import cache, cached_property
from itertools import count
from random import Random
from typing import Any, TypeAlias

from flint import fmpz, fq_default_ctx, nmod

from rdag_exact.algebra.modular import Vector, matrix
from rdag_exact.errors.limits import RANK_ENTRIES, rank_entries

from .modular_rank import ENTRIES_A_STEP, SparseMatrix, dependent_bit_rows
from .pattern import Evidence, Pattern

# The entries of a small matrix that are not zero, as (row, column, entry).
Block: TypeAlias = list[tuple[int, int, int]]

PRIME_BITS = 62

_finite_field = cache(fq_default_ctx)


def random_primes(rng: Random) -> Iterator[int]:
    """Yield primes of `PRIME_BITS` bits, each as likely as any other."""
    while True:
        candidate = rng.getrandbits(PRIME_BITS - 1) | 1 << (PRIME_BITS - 1) | 1
        if fmpz(candidate).is_prime():
            yield candidate


def degree_for(prime: int, order: int) -> int:
    """Return the degree of the smallest extension of F_p with at least ``order`` elements."""
    return next(degree for degree in count(1) if prime**degree >= order)


def _digits(number: int, base: int, length: int) -> list[int]:
    digits = []
    for _ in range(length):
        number, digit = divmod(number, base)
        digits.append(digit)
    return digits


def fits_whole(pattern: Pattern, samples: int, prime: int, degree: int) -> bool:
    """Whether the matrix at a point is within `RANK_ENTRIES`, and so is the work of adding up its terms."""
    height, width = pattern.shape(samples, degree)
    if prime == 2:
        return rank_entries(max(height, pattern.size // 1000 * degree), width, 2) <= RANK_ENTRIES.most
    terms = rank_entries(pattern.size, samples * degree**2, prime)
    return rank_entries(height, width, prime) <= RANK_ENTRIES.most and terms <= 4 * RANK_ENTRIES.most


class Point:
    """A random element of the field with p^k elements for each variable and sample.

    FLINT has no matrices over such a field, so an element is replaced by the k × k matrix that multiplies by it.
    That multiplies every rank by k.
    """

    def __init__(self, pattern: Pattern, samples: int, prime: int, degree: int, rng: Random) -> None:
        self.pattern, self.samples, self.prime, self.degree = pattern, samples, prime, degree
        self.rng, (self.height, self.width) = rng, pattern.shape(samples, degree)
        self._pivots: list[list[int]] | None = None
        self._dependent: list[int] = []
        self.values = self._drawn(pattern.variables)

    def _drawn(self, variables: Iterable[int]) -> dict[int, int]:
        """The digits in base p are the coefficients of the first sample's element, then the second's, and so on."""
        size = self.prime ** (self.degree * self.samples)
        return {variable: self.rng.randrange(size) for variable in variables}

    def redrawn(self) -> "Point":
        """Return a point with new values in the rows that `rank` found dependent, or in all if it names none.

        Over a tiny field, a sparse matrix loses rank by many small accidents, which a wholly new point would repeat.
        """
        rows, point = self.pattern.rows, copy(self)
        unlucky = {rows[place % len(rows)] for place in self._dependent} or set(rows)
        variables = {j for column in self.pattern.columns.values() for j, row in column.items() if row in unlucky}
        point.values = self.values | self._drawn(variables)
        return point

    @cached_property
    def _field(self) -> Any:
        return _finite_field(self.prime, self.degree)

    @cached_property
    def _powers(self) -> list[Any]:
        return [self._field.gen() ** a for a in range(self.degree)]

    @cached_property
    def _modulus(self) -> list[int]:
        """The lower coefficients of the polynomial that defines the field."""
        return list(map(int, self._field.modulus().coeffs()[:-1])) if self.degree > 1 else [0]

    def element(self, *coefficients: int) -> Any:
        """Return the element with these coefficients, the constant first."""
        if self.degree == 1 and self.prime < 2**64:
            return nmod(coefficients[0], self.prime)
        return self._field(list(coefficients))

    def elements(self, variable: int) -> list[Any]:
        """Return a variable's value in each sample."""
        digits = _digits(self.values[variable], self.prime, self.degree * self.samples)
        return [self.element(*digits[start : start + self.degree]) for start in range(0, len(digits), self.degree)]

    def multiplication_matrix(self, element: Any) -> Block:
        """Return the matrix of multiplication by an element."""
        if self.degree == 1:
            return [(0, 0, int(element))]
        rows = (map(int, (element * power).to_list()) for power in self._powers)
        return [(a, b, entry) for a, row in enumerate(rows) for b, entry in enumerate(row) if entry]

    def block_row(self, variable: int) -> Block:
        """Return the multiplication matrices of a variable's samples, side by side."""
        if self.degree == 1:
            return [(0, b, x) for b, x in enumerate(_digits(self.values[variable], self.prime, self.samples)) if x]
        blocks = enumerate(map(self.multiplication_matrix, self.elements(variable)))
        return [(a, sample * self.degree + b, x) for sample, block in blocks for a, b, x in block]

    def rows(self) -> list[Vector]:
        """Return the pattern at this point, over F_p."""
        block_rows = {variable: self.block_row(variable) for variable in self.values}
        rows: list[Vector] = [defaultdict(int) for _ in range(self.height)]
        for row, column, variable in self.pattern.terms():
            top, left = row * self.degree, column * self.samples * self.degree
            for a, b, entry in block_rows[variable]:
                rows[top + a][left + b] += entry
        return rows

    def rank(self) -> int:
        """Return the rank of the pattern at this point, over the field."""
        pattern, samples = self.pattern, self.samples
        if not fits_whole(pattern, samples, self.prime, self.degree):
            return self._sparse_rank()
        if self.prime == 2:
            self._dependent = dependent_bit_rows(list(self._bit_rows()))
            return (self.height - len(self._dependent)) // self.degree
        is_sparse = (pattern.size * samples / len(pattern.rows)) ** 2 * ENTRIES_A_STEP < 4 * self.height * self.width
        if is_sparse and self._sparse_cost <= RANK_ENTRIES.most:
            return self._sparse_rank()
        return int(matrix(self.rows(), self.width, self.prime).rank()) // self.degree

    @property
    def _sparse_cost(self) -> int:
        """The entries to count against `RANK_ENTRIES`: one in a Python dict takes the memory of eight in FLINT."""
        return 8 * rank_entries(self.pattern.size, self.samples, self.prime, packed=False)

    def _sparse_rank(self) -> int:
        RANK_ENTRIES.check(self._sparse_cost)
        n, k, elements = self.samples, self.degree, {variable: self.elements(variable) for variable in self.values}
        terms = ((row, i * n + s, x) for row, i, j in self.pattern.terms() for s, x in enumerate(elements[j]))
        sparse, entry_cost = SparseMatrix(terms, self.element(0)), rank_entries(k, k, self.prime, packed=False)
        sparse.shrink(entry_cost)
        RANK_ENTRIES.check(len(sparse.rows) * len(sparse.columns) * entry_cost)
        self._pivots, place = sparse.pivots, dict(zip(sparse.columns, count(0, k)))
        rest = matrix([{}] * (len(sparse.rows) * k), len(place) * k, self.prime)
        for top, row in zip(count(0, k), sparse.rows.values()):
            for column, element in row.items():
                for a, b, entry in self.multiplication_matrix(element):
                    rest[top + a, place[column] + b] = entry
        return len(sparse.pivots) + int(rest.rank()) // k

    def _bit_rows(self) -> Iterator[int]:
        """Yield the rows over F_2, one layer for each power of x. A shift multiplies all samples by x at once."""
        k, layer = self.degree, self.values
        units, modulus = 2 ** (k * self.samples) // (2**k - 1), sum(x << b for b, x in enumerate(self._modulus))
        for power in range(k):
            if power:
                carries = {variable: bits >> (k - 1) & units for variable, bits in layer.items()}
                layer = {v: (layer[v] << 1) ^ (c << k) ^ c * modulus for v, c in carries.items()}
            rows = dict.fromkeys(self.pattern.rows, 0)
            for shift, column in zip(count(0, self.samples * k), self.pattern.columns.values()):
                for variable, row in column.items():
                    rows[row] ^= layer[variable] << shift
            yield from rows.values()

    def evidence(self) -> Evidence:
        """Return the point as a certificate holds it."""
        values = {str(variable): f"{value:x}" for variable, value in self.values.items()}
        return {"prime": str(self.prime), "modulus": list(map(str, self._modulus)), "values": values}

    def step(self) -> Evidence:
        """Return the step of a lower bound that repeats `rank`."""
        step = {"columns": list(self.pattern.columns), "point": self.evidence()}
        return step if self._pivots is None else step | {"pivots": self._pivots}


class MatrixPoint(Point):
    """A random k × k matrix for each variable and sample. These do not commute, so the rank bounds no generic rank."""

    def block_row(self, variable: int) -> Block:
        """Return new random k × k matrices, side by side."""
        width = self.samples * self.degree
        return [(a, b, self.rng.randrange(self.prime)) for a in range(self.degree) for b in range(width)]
