"""The one place where numbers cross between Python, FLINT and sympy."""

from __future__ import annotations

from typing import TYPE_CHECKING

from flint import fmpq, fmpq_mat, fmpz

if TYPE_CHECKING:
    import sympy


def to_sympy(value: fmpq | fmpz | int) -> sympy.Rational:
    """Return a FLINT rational as a sympy number."""
    import sympy

    number = fmpq(value)
    return sympy.Rational.from_coprime_ints(int(number.p), int(number.q))


def to_sympy_matrix(matrix: fmpq_mat) -> sympy.ImmutableMatrix:
    """Return a FLINT matrix as a sympy matrix."""
    import sympy

    return sympy.ImmutableMatrix(matrix.nrows(), matrix.ncols(), [to_sympy(x) for x in matrix.entries()])
