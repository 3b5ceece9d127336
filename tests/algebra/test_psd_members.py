from random import Random

import pytest
import sympy
from flint import fmpz_mat

from rdag_exact.algebra.integer_matrices import independent_rows
from rdag_exact.algebra.psd_members import psd_face
from rdag_exact.errors.limits import Budget


def flat(matrices):
    return fmpz_mat([matrix.entries() for matrix in matrices])


def is_psd(matrix):
    signed = [(-1) ** k * c for k, c in enumerate(reversed(matrix.charpoly().coeffs()))]
    return matrix == matrix.transpose() and all(c >= 0 for c in signed)


def checked_face(space):
    """Replay the proof from the definitions, and return the rank of the member, or None if it is undecided."""
    face = psd_face(space, Budget())
    current = [sympy.Matrix(matrix.tolist()) for matrix in space]
    for dual in face.duals:
        z = sympy.Matrix(dual.tolist())
        assert is_psd(dual) and all((k * z).trace() == 0 for k in current)
        weights = sympy.Matrix([list(k * z) for k in current]).T.to_DM().nullspace().to_Matrix().tolist()
        current = [sum((w * k for w, k in zip(row, current, strict=True)), 0 * z) for row in weights]
    assert len(current) == len(face.basis)
    if face.member is None:
        return None if face.basis else 0
    assert is_psd(face.member) and flat([*space, face.member]).rank() == len(space)
    return face.member.rank()


def degenerate_space(rng, size, height=3):
    """Sparse small matrices, often with a PSD one of low rank, in hidden coordinates."""

    def draw(rows, entries):
        return fmpz_mat([[rng.choice(entries) for _ in range(size)] for _ in range(rows)])

    space = [(a := draw(size, [0, 0, 0, 1, -1])) + a.transpose() for _ in range(rng.randint(1, size + 1))]
    space += [(a := draw(rng.randint(1, size), [0, 1, -1])).transpose() * a] * rng.randint(0, 1)
    while not (change := draw(size, range(-height, height + 1))).det():
        pass
    return [change * space[k] * change.transpose() for k in independent_rows(flat(space))]


def test_degenerate_spaces_are_decided_with_a_proof():
    rng = Random(4)
    assert {checked_face(degenerate_space(rng, 4)) for _ in range(60)} == {0, 1, 2, 3, 4}


@pytest.mark.parametrize(("side", "rank"), [(1, 2), (0, 1), (-1, 0)])
def test_a_space_very_near_the_boundary(side, rank):
    big = 10**60
    other = fmpz_mat([[2, 0, 1], [0, 0, 0], [1, 0, 0]])
    space = [fmpz_mat([[big, 3 * big, 0], [3 * big, 9 * big + side, 0], [0, 0, 0]]), other]
    assert checked_face(space) == rank


def test_only_irrational_members_leave_it_undecided():
    t = fmpz_mat([[1, 0, 0, 0], [0, 2, 0, 0], [0, 0, 0, 2], [0, 0, 2, 0]])
    x = fmpz_mat([[0, 1, 0, 0], [1, 0, 0, 0], [0, 0, 2, 0], [0, 0, 0, 1]])
    assert checked_face([t, x]) is None
