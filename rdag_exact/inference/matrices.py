"""Symmetric matrices on the variables of an invariant model, with exact or symbolic entries."""

from collections.abc import Iterable, Sequence
from typing import Any

import sympy
from sympy.polys.matrices import DomainMatrix

from rdag_exact.algebra.definite import is_definite
from rdag_exact.algebra.numbers import to_fmpq
from rdag_exact.data.symmetric import read_symmetric
from rdag_exact.errors.arguments import instance
from rdag_exact.errors.limits import DENSE_ROWS
from rdag_exact.models.colouring import Label
from rdag_exact.models.invariant import InvariantModel
from rdag_exact.parametrisations.expressions import sparse_matrix

Rows = list[list[sympy.Expr]]


def symmetric_rows(model: InvariantModel, matrix: Any, name: str = "matrix") -> Rows:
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


def submatrix(rows: Rows, chosen: Sequence[int]) -> sympy.ImmutableMatrix:
    """Return a principal submatrix."""
    return sympy.ImmutableMatrix(len(chosen), len(chosen), [rows[i][j] for i in chosen for j in chosen])


def solved(square: DomainMatrix, right: DomainMatrix) -> tuple[DomainMatrix, Any]:
    """Return the X and d with ``square`` X = d ``right``."""
    if square.domain.is_QQ:
        return square.to_dense().lu_solve(right.to_dense()), square.domain.one
    # Free of fractions, as each division of polynomials costs a greatest common divisor.
    above, below = square.solve_den(right)
    return above, below


def over_a_field(rows: Rows, chosen: Sequence[int]) -> DomainMatrix:
    """Return a principal submatrix in a form whose arithmetic is exact and cancels."""
    entries = [[rows[i][j] for j in chosen] for i in chosen]
    return DomainMatrix.from_list_sympy(len(chosen), len(chosen), entries, field=True, extension=True)


def is_positive_definite(rows: Rows, chosen: Sequence[int]) -> bool:
    """Whether a principal submatrix is positive definite. Rows that hold symbols get the benefit of the doubt."""
    numeric = [i for i in chosen if not any(rows[i][j].free_symbols for j in chosen)]
    if any(rows[i][i].is_positive is False for i in chosen):
        return False
    if all(rows[i][j].is_Rational for i in numeric for j in numeric):
        return is_definite([{k: to_fmpq(rows[i][j]) for k, j in enumerate(numeric)} for i in numeric])
    matrix = over_a_field(rows, numeric)
    return is_definite(
        [dict(enumerate(row)) for row in matrix.to_list()], lambda x: matrix.domain.to_sympy(x).is_positive
    )


def symbol_count(rows: Rows, chosen: Sequence[int]) -> int:
    """Return the number of symbols in a principal submatrix."""
    return len(set().union(*(rows[i][j].free_symbols for i in chosen for j in chosen)))
