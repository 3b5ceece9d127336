"""The operations that a parametrisation needs of a ring, on sparse matrices."""

from collections.abc import Sequence
from typing import Any, TypeAlias

from flint import arb, arb_mat, fmpq_mat, nmod, nmod_mat

from rdag_exact.errors.limits import DENSE_ROWS, OPERATIONS

Entry: TypeAlias = tuple[int, int]
# A square matrix, as ``{column: value}`` for each row. An absent entry is zero.
SparseRows: TypeAlias = list[dict[int, Any]]
Pairs: TypeAlias = Sequence[tuple[Any, Any]]


class Arithmetic:
    """Computes with Python's operators. A subclass can count the work, or give the ring a conjugation."""

    def dot(self, pairs: Pairs) -> Any:
        """Return the sum of the products, as a balanced tree: adding one by one would copy a growing total."""
        values = [x * y for x, y in pairs]
        while len(values) > 1:
            values = [x + y for x, y in zip(values[::2], values[1::2], strict=False)] + values[len(values) // 2 * 2 :]
        return values[0]

    def conjugate(self, value: Any) -> Any:
        """Return the complex conjugate."""
        return value

    def inverse(self, rows: SparseRows) -> SparseRows:
        """Invert a matrix of FLINT's rationals, balls or residues, or raise ``ZeroDivisionError``."""
        return [dict(enumerate(row)) for row in flint_matrix(rows).inv().tolist()]

    def determinant(self, rows: SparseRows) -> Any:
        """Return the determinant of such a matrix."""
        return flint_matrix(rows).det()


def flint_matrix(rows: SparseRows) -> Any:
    """Return a dense matrix of FLINT's, if it is small enough to invert."""
    DENSE_ROWS.check(size := len(rows), "an inverse")
    entries = [row.get(j, 0) for row in rows for j in range(size)]
    for x in entries:
        if isinstance(x, arb):
            return arb_mat(size, size, entries)
        if isinstance(x, nmod):
            return nmod_mat(size, size, entries, x.modulus())
    matrix = fmpq_mat(size, size, entries)
    bits = max(1, *(x.bit_length() for x in matrix.numer_denom()[0].entries()))
    OPERATIONS.check(500 * size**3 * bits, "an exact inverse")
    return matrix
