"""The rank of a matrix at a point that a certificate gives.

The point's entries lie in F_p[x]/(f), for a monic f of degree k. Each entry is replaced by the k × k matrix of
multiplication by it. By the Smith form over F_p[x], the rank over F_p is then at most k times the generic rank,
whether or not f is irreducible.
"""

import re
from collections.abc import Iterable
from typing import Any

from flint import fmpz_mod_ctx, fmpz_mod_mat, fmpz_mod_poly, fmpz_mod_poly_ctx, nmod_mat

from rdag_exact.errors.limits import RANK_ENTRIES, rank_entries

from .reading import characteristic, fields, require, whole

Block = list[tuple[int, int, int]]


class Point:
    """A value for each vertex and sample."""

    def __init__(self, record: Any, samples: int, claimed_characteristic: int) -> None:
        prime, modulus, self.values = fields(record, "prime", "modulus", "values")
        self.prime, self.degree, self.samples = characteristic(prime), len(modulus), samples
        require(self.prime and claimed_characteristic in (0, self.prime), "a point has the wrong characteristic")
        require(isinstance(modulus, list) and 1 <= self.degree <= 64, "a point's modulus must have degree 1 to 64")
        self.ring = fmpz_mod_poly_ctx(self.prime)
        self.modulus = self.ring([*map(whole, modulus), 1])

    def require_room(self, height: int, width: int) -> None:
        """Refuse a matrix that is too large, before any of it is built."""
        size = rank_entries(max(height, 1) * self.degree, max(width, 1) * self.degree, self.prime)
        require(size <= RANK_ENTRIES.most and self.samples**2 <= 32 * RANK_ENTRIES.most, "a matrix is past the limit")

    def row_of(self, vertex: int) -> list[fmpz_mod_poly]:
        """Return the samples of a vertex. Their coefficients are the digits of its value in base p."""
        text = self.values.get(str(vertex))
        require(isinstance(text, str) and re.fullmatch("[0-9a-f]+", text), f"a point has no value for vertex {vertex}")
        number, digits = int(text, 16), []
        for _ in range(self.samples * self.degree):
            number, digit = divmod(number, self.prime)
            digits.append(digit)
        return [self.ring([*digits[k : k + self.degree]]) for k in range(0, len(digits), self.degree)]

    def block(self, value: fmpz_mod_poly) -> Block:
        """Return the matrix of multiplication by a value, as (row, column, entry)."""
        rows = [value.left_shift(a) % self.modulus for a in range(self.degree)]
        return [(a, b, int(entry)) for a, row in enumerate(rows) for b, entry in enumerate(row.coeffs()) if entry != 0]

    def rank(self, height: int, width: int, terms: Iterable[tuple[int, int, Block]]) -> int:
        """Return a lower bound on the generic rank of a matrix, given as a sum of (row, column, block)."""
        k = self.degree
        entries = ((row * k + a, column * k + b, entry) for row, column, block in terms for a, b, entry in block)
        if self.prime == 2:
            return _rank_modulo_2(height * k, entries) // k
        small = self.prime < 2**64
        modulus: Any = self.prime if small else fmpz_mod_ctx(self.prime)
        matrix: Any = (nmod_mat if small else fmpz_mod_mat)(height * k, width * k, modulus)
        for row, column, entry in entries:
            matrix[row, column] += entry
        return int(matrix.rank()) // k


def _rank_modulo_2(height: int, entries: Iterable[tuple[int, int, int]]) -> int:
    rows, pivots = [0] * height, {0: 0}
    for row, column, entry in entries:
        rows[row] ^= entry << column
    for row in sorted(rows):
        while row and row.bit_length() in pivots:
            row ^= pivots[row.bit_length()]
        pivots[row.bit_length()] = row
    return len(pivots) - 1
