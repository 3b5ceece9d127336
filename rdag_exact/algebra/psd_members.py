"""The positive semidefinite (PSD) members of a rational space W of symmetric matrices, by facial reduction.

If Z is PSD and orthogonal to W, each PSD member K has tr KZ = 0, hence KZ = 0, so W can be cut down to those K. Once
every such Z has WZ = 0, some member is definite on the common range of W. Floats only suggest that member or a Z: each
is made rational and checked exactly.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from math import lcm
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq, fmpq_mat, fmpz, fmpz_mat

from rdag_exact.errors.limits import Budget

from .central_path import CentralPoint, central_path
from .definite import semidefinite_rank
from .integer_matrices import Floats, bits, independent_rows, left_kernel, primitive, rounded, scaled_floats

# Each round rescales the problem exactly, and so resolves about eight more digits.
_ROUNDS = 24


class Face(NamedTuple):
    """What `psd_face` proves about a space W.

    ``basis`` spans a subspace that holds all the PSD members of W. Each of ``duals`` is PSD and orthogonal to the
    subspace before it, and the next subspace is where K·dual = 0. ``member`` is a PSD member of the largest rank.
    If ``basis`` is empty, 0 is the only one. If it is not and ``member`` is ``None``, the question is undecided, as
    it must be where all PSD members are irrational.
    """

    basis: list[fmpz_mat]
    duals: list[fmpz_mat]
    member: fmpz_mat | None


def psd_face(basis: Sequence[fmpz_mat], budget: Budget) -> Face:
    """Find a PSD member of the span of independent symmetric integer matrices, or prove that only 0 is one."""
    space, duals = list(basis), list[fmpz_mat]()
    while space:
        member, dual = _member_or_dual(space, budget, _ROUNDS)
        if dual is None:
            return Face(space, duals, member)
        duals.append(dual)
        products = _flat([dual * matrix for matrix in space])
        space = _combinations(left_kernel(products, budget), space)
    return Face([], duals, None)


def squares(matrix: fmpz_mat) -> Iterator[tuple[fmpq, list[fmpz]]]:
    """Write a PSD matrix as a sum of w·uuᵀ, with positive weights w and integer vectors u."""
    rest = fmpq_mat(matrix)
    for k in range(matrix.nrows()):
        if rest[k, k]:
            row = fmpq_mat([[rest[k, j] for j in range(matrix.ncols())]])
            vector = primitive(row.numer_denom()[0].entries())
            yield rest[k, k] / vector[k] ** 2, vector
            rest -= row.transpose() * row / rest[k, k]


def _member_or_dual(space: list[fmpz_mat], budget: Budget, rounds: int) -> tuple[fmpz_mat | None, fmpz_mat | None]:
    """Return a PSD member that is definite on the common range, or a PSD Z ⊥ W with WZ ≠ 0, or neither."""
    size = space[0].nrows()
    budget.spend(len(space) * size**2)
    rows = [matrix.tolist() for matrix in space]
    # A PSD matrix with a zero on the diagonal has a zero row there.
    zeros = [i for i in range(size) if not any(m[i][i] for m in rows) and any(any(m[i]) for m in rows)]
    if zeros:
        return None, fmpz_mat([[int(i == j and i in zeros) for j in range(size)] for i in range(size)])
    # From here on, a matrix K is seen as T K Tᵀ. The first T picks rows that span, and evens out the diagonal.
    lengths = {i: max(m[i][i].bit_length() for m in rows) // 16 * 8 for i in independent_rows(_side_by_side(space))}
    scaling = fmpz_mat([[(i == j) << max(lengths.values()) - lengths[i] for j in range(size)] for i in lengths])
    for done in range(1, rounds + 1):
        budget.spend(len(space) * size**2 * (1 + size * bits(scaling) // 2000))
        scaled = [scaling * matrix * scaling.transpose() for matrix in space]
        change, orthonormal = _orthonormal_basis(_flat(scaled), budget)
        for point in central_path(orthonormal.reshape(len(space), len(lengths), len(lengths)), budget):
            for weights in _roundings(point.member):
                (member,) = _combinations(weights * change, space)
                if semidefinite_rank(member.tolist()) == len(lengths):
                    return member, None
            for near in _roundings(point.dual):
                dual = _projection(near, scaled, budget)
                if semidefinite_rank(dual.tolist()):
                    return None, scaling.transpose() * dual * scaling
        for span in _guessed_ranges(point, scaling, 8 * done):
            if (inner := _dual([span * matrix * span.transpose() for matrix in space], budget)) is not None:
                dual = span.transpose() * inner * span
                products = [dual * matrix for matrix in space]
                if any(not product.is_zero() for product in products) and not any(map(_trace, products)):
                    return None, dual
        scaling = rounded((point.eigenvectors / np.sqrt(point.eigenvalues)).T, 40) * scaling
    return None, None


def _roundings(guess: Floats | None) -> Iterator[fmpz_mat]:
    """Short integers come first, as they make a witness easy to read."""
    return (rounded(np.atleast_2d(guess), length) for length in (3, 8, 20, 50) if guess is not None)


def _dual(matrices: list[fmpz_mat], budget: Budget) -> fmpz_mat | None:
    """Return a PSD matrix other than 0 that is orthogonal to these, if one is found quickly."""
    kernel = left_kernel(_side_by_side(matrices), budget)
    if kernel.nrows():
        return kernel.transpose() * kernel
    return _member_or_dual([matrices[k] for k in independent_rows(_flat(matrices))], budget, 2)[1]


def _guessed_ranges(point: CentralPoint, scaling: fmpz_mat, digits: int) -> Iterator[fmpz_mat]:
    """Yield rational spaces near the span of the vanishing eigenvectors, which tends to the range of a dual."""
    values = point.eigenvalues
    for count in sorted({int((values < values[0] * gap).sum()) for gap in (1e3, 1e6)} - {len(values)}):
        near = rounded(point.eigenvectors[:, :count].T, 50) * scaling
        echelon = fmpq_mat(near)
        for k in range(count):  # complete pivoting by rows, so that no entry is large
            row = echelon.tolist()[k]
            pivot = max(range(len(row)), key=lambda j: abs(row[j]))
            column = fmpq_mat([[echelon[i, pivot] - (i == k)] for i in range(count)])
            echelon -= column * fmpq_mat([row]) / row[pivot]
        seen = []
        for most in (10 ** (digits // share) for share in (8, 4, 2)):
            guess = [Fraction(int(x.p), int(x.q)).limit_denominator(most) for x in echelon.entries()]
            if (common := lcm(*(x.denominator for x in guess))) <= most and guess not in seen:
                seen.append(guess)
                yield fmpz_mat(count, near.ncols(), [int(x * common) for x in guess])


def _orthonormal_basis(vectors: fmpz_mat, budget: Budget) -> tuple[fmpz_mat, Floats]:
    """Return an integer C, and floats that are a multiple of C·vectors and have orthonormal rows up to rounding."""
    count = vectors.nrows()
    change = fmpz_mat(np.eye(count, dtype=int).tolist())
    while True:
        budget.spend(count * vectors.ncols() * (1 + count * bits(change) // 2000))
        rows, lengths = zip(*map(scaled_floats, (change * vectors).tolist()), strict=True)
        left, values, right = np.linalg.svd(np.array(rows), full_matrices=False)
        inverse = rounded((left / np.maximum(values, 1e-12 * values[0])).T, 60)
        evened = [
            [x << max(lengths) - length for x in row] for row, length in zip(change.tolist(), lengths, strict=True)
        ]
        change = inverse * fmpz_mat(evened)
        if values[-1] > 1e-4 * values[0]:
            return change, right


def _projection(matrix: fmpz_mat, space: list[fmpz_mat], budget: Budget) -> fmpz_mat:
    """Return a positive multiple of the part of a matrix that is orthogonal to a space."""
    flat, vector = _flat(space), _flat([matrix + matrix.transpose()]).transpose()
    budget.spend(len(space) ** 3 * bits(flat) ** 2 // 100_000 + flat.nrows() * flat.ncols())
    solved: Any = (flat * flat.transpose()).solve(flat * vector)
    weights, denominator = solved.numer_denom()
    rest = vector * denominator - flat.transpose() * weights
    return fmpz_mat(matrix.nrows(), matrix.ncols(), primitive(rest.entries()))


def _trace(matrix: fmpz_mat) -> Any:
    return sum(matrix[i, i] for i in range(matrix.nrows()))


def _flat(matrices: Sequence[fmpz_mat]) -> fmpz_mat:
    return fmpz_mat([matrix.entries() for matrix in matrices])


def _side_by_side(matrices: Sequence[fmpz_mat]) -> fmpz_mat:
    return fmpz_mat([row for matrix in matrices for row in matrix.tolist()]).transpose()


def _combinations(weights: fmpz_mat, matrices: Sequence[fmpz_mat]) -> list[fmpz_mat]:
    size = matrices[0].nrows()
    return [fmpz_mat(size, size, primitive(row)) for row in (weights * _flat(matrices)).tolist()]
