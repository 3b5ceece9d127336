"""The determinant of A + tB and the last column of its adjugate, as polynomials in t, from their residues."""

from itertools import islice
from math import prod

from flint import fmpz_mat, fmpz_poly, nmod_mat

from .lifting import combined
from .univariate import word_primes


def last_column_and_determinant(first: fmpz_mat, second: fmpz_mat) -> list[fmpz_poly]:
    """Return those of ``first + t * second``, which must be invertible at t = 1."""
    size, total = first.nrows(), first + second
    # Hadamard's bound on a minor of total + s * second, for |s| = 1, is also one on its coefficients.
    rows = zip(total.tolist(), second.tolist(), strict=True)
    square = prod(sum((abs(x) + abs(y)) ** 2 for x, y in zip(*pair, strict=True)) for pair in rows)
    images = ((prime, _residues(nmod_mat(total, prime), nmod_mat(second, prime))) for prime in word_primes())
    usable = ((prime, image) for prime, image in images if image)
    coefficients, _ = combined(dict(islice(usable, square.bit_length() // 120 + 2)))
    return [fmpz_poly(coefficients[k :: size + 1])(fmpz_poly([-1, 1])) for k in range(size + 1)]


def _residues(total: nmod_mat, second: nmod_mat) -> list[int]:
    """For each power of s, list the column and the determinant of total + s * second. Nothing if total is singular."""
    size, determinant = total.nrows(), total.det()
    if not determinant:
        return []
    inverse = total.inv()
    step, last = -(inverse * second), inverse * nmod_mat(size, 1, [0] * (size - 1) + [1], total.modulus())
    # The pencil is total * (I − s * step), and its adjugate is its determinant times a geometric series.
    column, found = last * 0, []
    for coefficient in reversed((step.charpoly() * determinant).coeffs()):
        column = step * column + last * coefficient
        found += [*column.entries(), coefficient]
    return list(map(int, found))
