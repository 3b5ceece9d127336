"""Symmetric matrices on the variables of an invariant model, with exact or symbolic entries."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import sympy
from sympy.polys.matrices import DomainMatrix
from sympy.polys.matrices.exceptions import DMNonInvertibleMatrixError

from rdag_exact.algebra.definite import is_definite
from rdag_exact.algebra.numbers import to_fmpq
from rdag_exact.data.symmetric import read_symmetric
from rdag_exact.errors import ArgumentError
from rdag_exact.errors.arguments import brief, instance
from rdag_exact.errors.limits import DENSE_ROWS, TERMS
from rdag_exact.models.colouring import Label
from rdag_exact.models.invariant import InvariantModel
from rdag_exact.parametrisations.expressions import sparse_matrix

DenseRows = list[list[sympy.Expr]]


def symmetric_rows(model: InvariantModel, matrix: Any, name: str = "matrix") -> DenseRows:
    """Return the exact rows of a matrix, or of a sample's covariance, in the order of ``model.vertices``."""
    DENSE_ROWS.check(len(instance("model", model, InvariantModel).vertices), name)
    return read_symmetric(matrix, name, model.vertices).dense()


def are_equal(one: sympy.Expr, other: sympy.Expr) -> bool:
    """Whether two entries are seen to be equal."""
    return bool(one == other or (not (one.is_Rational and other.is_Rational) and sympy.cancel(one - other) == 0))


def places(model: InvariantModel, variables: Iterable[Label]) -> list[int]:
    """Return the rows of some variables."""
    return [model.position[variable] for variable in variables]


def family(model: InvariantModel, block: Label) -> list[int]:
    """Return the rows of the parents of a block, followed by its own."""
    return places(model, model.parent_variables(block) + model.blocks[block])


def free_entries(model: InvariantModel) -> list[tuple[int, int]]:
    """Return the places on the diagonal and on the edges, each edge once."""
    graph = model.numbered
    return [*((i, i) for i in range(graph.size)), *zip(graph.tails, graph.heads, strict=True)]


def symmetric_matrix(size: int, entries: dict[tuple[int, int], sympy.Expr]) -> sympy.ImmutableMatrix:
    """Return the matrix with these entries, their mirror images, and zeros."""
    return sparse_matrix(size, size, entries | {(j, i): value for (i, j), value in entries.items()})


def submatrix(rows: DenseRows, chosen: Sequence[int]) -> sympy.ImmutableMatrix:
    """Return a principal submatrix."""
    return sympy.ImmutableMatrix(len(chosen), len(chosen), [rows[i][j] for i in chosen for j in chosen])


def over_a_field(matrix: sympy.Matrix) -> DomainMatrix:
    """Return a matrix in a form whose arithmetic is exact and cancels."""
    return DomainMatrix.from_Matrix(matrix, fmt="dense", field=True, extension=True)


def is_positive_definite(rows: DenseRows, chosen: Sequence[int]) -> bool:
    """Whether a principal submatrix is positive definite. Rows that hold symbols get the benefit of the doubt."""
    numeric = [i for i in chosen if not any(rows[i][j].free_symbols for j in chosen)]
    if any(rows[i][i].is_positive is False for i in chosen):
        return False
    if all(rows[i][j].is_Rational for i in numeric for j in numeric):
        return is_definite([{k: to_fmpq(rows[i][j]) for k, j in enumerate(numeric)} for i in numeric])
    matrix = over_a_field(submatrix(rows, numeric))
    return is_definite(
        [dict(enumerate(row)) for row in matrix.to_list()], lambda x: matrix.domain.to_sympy(x).is_positive
    )


class CholeskyParameters(NamedTuple):
    """The regression of one block on its parents: the coefficients B, and the covariance C given the parents.

    B has a row for each variable of the block, and a column for each of ``model.parent_variables(block)``.
    """

    coefficients: sympy.ImmutableMatrix
    residual: sympy.ImmutableMatrix


def regression(model: InvariantModel, rows: DenseRows, block: Label) -> CholeskyParameters:
    """Return B and C for one block, or refuse a matrix outside P(U)."""
    chosen, q = family(model, block), len(model.parent_variables(block))
    matrix = submatrix(rows, chosen)
    TERMS.check(4 ** len(matrix[:q, :q].free_symbols), f"the symbolic regression of the block {brief(block)}")
    refusal = ArgumentError(f"the matrix is not positive definite on the block {brief(block)} with its parents")
    if not is_positive_definite(rows, chosen):
        raise refusal
    if not q:
        return CholeskyParameters(sympy.ImmutableMatrix.zeros(len(chosen), 0), matrix)
    whole = over_a_field(matrix)
    square, right = whole[:q, :q], whole[:q, q:]
    try:
        # Polynomials avoid fractions, each of which costs a greatest common divisor.
        above, below = (square.lu_solve(right), whole.domain.one) if whole.domain.is_QQ else square.solve_den(right)
    except DMNonInvertibleMatrixError:
        raise refusal from None
    parts = above.transpose(), whole[q:, q:] * below - above.transpose() * right
    return CholeskyParameters(*((part * (whole.domain.one / below)).to_Matrix().as_immutable() for part in parts))
