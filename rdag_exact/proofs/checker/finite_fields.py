"""A point over a finite field, as a certificate gives it, and the rank of a matrix there."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from flint import fmpz_mod_ctx, fmpz_mod_mat, fmpz_mod_poly_ctx, fq_default_ctx, nmod, nmod_mat

from rdag_exact.errors.limits import RANK_ENTRIES, rank_entries

from .reading import Allowance, characteristic, fields, integer, require, whole

# A matrix as a sum of (row, column, element of the field).
Terms = Iterable[tuple[int, int, Any]]


@lru_cache(maxsize=32)
def _field(prime: int, modulus: tuple[int, ...]) -> Any:
    polynomial = fmpz_mod_poly_ctx(prime)([*modulus, 1])
    require(polynomial.is_irreducible(), "a point's modulus is not irreducible")
    return fq_default_ctx(modulus=polynomial)


class Point:
    """An element of F_p[x]/(f) for each vertex and sample, where f is monic and irreducible of degree k."""

    def __init__(self, record: Any, samples: int, claimed_characteristic: int) -> None:
        prime, modulus, self.values = fields(record, "prime", "modulus", "values")
        self.prime, self.degree, self.samples = characteristic(prime), len(modulus), samples
        require(self.prime and claimed_characteristic in (0, self.prime), "a point has the wrong characteristic")
        require(isinstance(modulus, list) and self.degree, "a point's modulus must be a list of coefficients")
        require(self.degree == 1 or self.degree * self.prime.bit_length() <= 128, "a point's field is past the limit")
        Allowance(32 * RANK_ENTRIES.most).spend(samples**2 * self.degree * self.prime.bit_length() // 2)
        self.modulus = tuple(whole(entry) % self.prime for entry in modulus)
        self.field, self.value_bound = _field(self.prime, self.modulus), self.prime ** (self.degree * samples)
        self.in_a_word = self.degree == 1 and self.prime < 2**64

    def element(self, *coefficients: int) -> Any:
        """Return the element with these coefficients, the constant first."""
        return nmod(coefficients[0], self.prime) if self.in_a_word else self.field(list(coefficients))

    def packed(self, vertex: int) -> int:
        """Return the integer whose digits in base p are the coefficients of all the samples of a vertex."""
        text = self.values.get(str(vertex))
        require(isinstance(text, str) and re.fullmatch("[0-9a-f]+", text), f"a point has no value for vertex {vertex}")
        require((number := int(text, 16)) < self.value_bound, f"a point's value for vertex {vertex} is too long")
        return number

    def samples_of(self, vertex: int) -> list[Any]:
        """Return the samples of a vertex."""
        number, digits, k = self.packed(vertex), [], self.degree
        for _ in range(self.samples * k):
            number, digit = divmod(number, self.prime)
            digits.append(digit)
        return [self.element(*digits[start : start + k]) for start in range(0, len(digits), k)]

    def rank(self, height: int, width: int, terms: Terms) -> int:
        """Return the rank. Replacing each entry x by the k × k matrix of y ↦ xy over F_p multiplies it by k."""
        k, small = self.degree, self.prime < 2**64
        Allowance(RANK_ENTRIES.most).spend(rank_entries(height * k, max(width, 1) * k, self.prime, packed=False))
        modulus: Any = self.prime if small else fmpz_mod_ctx(self.prime)
        matrix: Any = (nmod_mat if small else fmpz_mod_mat)(height * k, width * k, modulus)
        powers = [self.field.gen() ** a for a in range(k)]
        for row, column, element in terms:
            if k == 1:
                matrix[row, column] += int(element)
                continue
            for a, power in enumerate(powers):
                for b, entry in enumerate((element * power).to_list()):
                    matrix[row * k + a, column * k + b] += entry
        return int(matrix.rank()) // k

    def sparse_rank(self, pivots: Any, terms: Terms) -> int:
        """Return the rank by Gaussian elimination at the given pivots, each of which adds 1, and `rank` on the rest."""
        rows: dict[int, dict[int, Any]] = defaultdict(dict)
        rows_meeting, allowance = defaultdict(set), Allowance(RANK_ENTRIES.most // 2)
        for row, column, element in terms:
            rows[row][column] = element + rows[row].get(column, 0)
            rows_meeting[column].add(row)
        for row, column in pivots:
            pivot_row = {place: x for place, x in rows.pop(integer(row), {}).items() if x != 0}
            require(integer(column) in pivot_row, "a pivot is zero")
            inverse = -1 / pivot_row.pop(column)
            for other in rows_meeting.pop(column):
                if other in rows and (factor := inverse * rows[other].pop(column)) != 0:
                    allowance.spend(len(pivot_row))
                    for place, x in pivot_row.items():
                        rows[other][place] = factor * x + rows[other].get(place, 0)
                        rows_meeting[place].add(other)
        rest = [nonzero for row in rows.values() if (nonzero := {place: x for place, x in row.items() if x != 0})]
        places = {place: k for k, place in enumerate(set().union(*rest))}
        terms = ((k, places[place], x) for k, row in enumerate(rest) for place, x in row.items())
        return len(pivots) + self.rank(len(rest), len(places), terms)

    def rank_modulo_2(self, height: int, width: int, edges: list[tuple[int, int, int]]) -> int:
        """Do as `rank` does for p = 2, with each row as the bits of an integer.

        An edge (row, column, vertex) adds the samples of the vertex to that row, from that column on.
        """
        k, rows, pivots = self.degree, defaultdict[int, int](int), {0: 0}
        Allowance(RANK_ENTRIES.most).spend(rank_entries(max(height, len(edges) // 1000) * k, width * k, 2))
        blocks = {vertex: self._times_powers_of_x(self.packed(vertex)) for vertex in {vertex for *_, vertex in edges}}
        for row, column, vertex in edges:
            for a, bits in enumerate(blocks[vertex]):
                rows[row * k + a] ^= bits << column * k
        # Gaussian elimination. `pivots` holds a reduced row for each leading position, and the zero row at 0.
        for row in sorted(rows.values()):
            while row and row.bit_length() in pivots:
                row ^= pivots[row.bit_length()]
            pivots[row.bit_length()] = row
        return (len(pivots) - 1) // k

    def _times_powers_of_x(self, bits: int) -> list[int]:
        """Return the packed samples times 1, x, …, x^(k − 1), modulo f."""
        k, products = self.degree, [bits]
        constant_terms = self.value_bound // (2**k - 1)  # the lowest of the k bits of each sample
        x_to_the_k = sum(bit << b for b, bit in enumerate(self.modulus))
        for _ in range(k - 1):
            overflows = bits >> (k - 1) & constant_terms
            bits = (bits << 1) ^ (overflows << k) ^ overflows * x_to_the_k
            products.append(bits)
        return products
