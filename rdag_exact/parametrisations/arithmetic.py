"""The operations that a parametrisation needs of a ring, on sparse matrices."""

from collections.abc import Sequence
from typing import Any, TypeAlias

from flint import arb, arb_mat, fmpq, fmpq_mat, fmpz, nmod, nmod_mat

from rdag_exact.errors.limits import DENSE_ROWS, OPERATIONS, STEPS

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
        """Invert a matrix over a field, or of balls, or raise ``ZeroDivisionError``."""
        matrix = _flint_matrix(rows)
        return _eliminated(rows)[0] if matrix is None else [dict(enumerate(row)) for row in matrix.inv().tolist()]

    def determinant(self, rows: SparseRows) -> Any:
        """Return the determinant of such a matrix, if it is not singular."""
        matrix = _flint_matrix(rows)
        return _eliminated(rows)[1] if matrix is None else matrix.det()


def _flint_matrix(rows: SparseRows) -> Any:
    """Return a dense matrix of FLINT's if it has one for these entries, and that is small enough to invert."""
    DENSE_ROWS.check(size := len(rows), "an inverse")
    entries = [row.get(j, 0) for row in rows for j in range(size)]
    for x in entries:
        if isinstance(x, arb):
            return arb_mat(size, size, entries)
        if isinstance(x, nmod):
            return nmod_mat(size, size, entries, x.modulus())
    if not all(isinstance(x, int | fmpz | fmpq) for x in entries):
        return None
    matrix = fmpq_mat(size, size, entries)
    bits = max([1, *(x.bit_length() for x in matrix.numer_denom()[0].entries())])
    OPERATIONS.check(500 * size**3 * bits, "an exact inverse")
    return matrix


def _eliminated(given: SparseRows) -> tuple[SparseRows, Any]:
    """Return the inverse and the determinant over any field, by Gauss-Jordan elimination."""
    size, determinant = len(given), fmpq(1)
    STEPS.check(200 * size**3, "inverting a matrix of algebraic numbers")
    rows = [row | {~i: fmpq(1)} for i, row in enumerate(given)]
    for k in range(size):
        if (at := next((i for i in range(k, size) if rows[i].get(k)), None)) is None:
            raise ZeroDivisionError
        rows[k], rows[at] = rows[at], rows[k]
        pivot = fmpq(1) * rows[k].pop(k)
        determinant *= pivot if at == k else -pivot
        rows[k] = {j: x / pivot for j, x in rows[k].items()}
        for row in rows:
            if factor := row.pop(k, 0):
                row.update({j: row.get(j, 0) - factor * x for j, x in rows[k].items()})
    return [{j: row.get(~j, fmpq(0)) for j in range(size)} for row in rows], determinant
