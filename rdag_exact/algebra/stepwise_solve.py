"""Dixon's p-adic solution of a large positive definite system, in short steps.

FLINT has the same method, but as one call, which Ctrl-C cannot stop.
"""

from flint import fmpq, fmpq_mat, fmpz, fmpz_mat, nmod_mat

from .lifting import reconstructed


class DefiniteSystem:
    """A positive definite integer matrix that is invertible modulo ``prime``."""

    def __init__(self, matrix: fmpz_mat, prime: int) -> None:
        self._matrix, self._prime, self._inverse = matrix, prime, nmod_mat(matrix, prime).inv()
        # The determinant is at most the product of the diagonal.
        self._bits = sum(matrix[k, k].bit_length() for k in range(matrix.nrows()))

    def solve(self, right: fmpz_mat) -> fmpq_mat:
        """Return the solution, confirmed over the integers."""
        longest = max(x.bit_length() for x in right.entries()) + right.nrows().bit_length()
        enough = 2 * (self._bits + longest) // (self._prime.bit_length() - 1) + 1
        (digits, rest), count = self._digits(right, 1), 1
        while True:
            modulus = fmpz(self._prime) ** count
            if found := reconstructed(digits.entries(), modulus):
                numerators, denominator = fmpz_mat(right.nrows(), right.ncols(), found[0]), found[1]
                if self._matrix * numerators == right * denominator:
                    return fmpq_mat([[fmpq(x, denominator) for x in row] for row in numerators.tolist()])
            more, rest = self._digits(rest, steps := max(min(count, enough - count), 1))
            digits, count = digits + more * modulus, count + steps

    def _digits(self, right: fmpz_mat, count: int) -> tuple[fmpz_mat, fmpz_mat]:
        """Return the solution modulo a power of the prime, and the right side for the digits after those."""
        if count == 1:
            image = self._inverse * nmod_mat(right, self._prime)
            digit = fmpz_mat(right.nrows(), right.ncols(), list(map(int, image.entries())))
            return digit, (right - self._matrix * digit) / self._prime
        low, right = self._digits(right, count // 2)
        high, right = self._digits(right, count - count // 2)
        return low + high * fmpz(self._prime) ** (count // 2), right
