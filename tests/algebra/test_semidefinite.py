import random

import pytest
import sympy
from flint import fmpq, fmpz_mat

from rdag_exact.algebra.definite import is_definite, semidefinite_rank
from rdag_exact.algebra.lifting import DefiniteSystem
from rdag_exact.algebra.semidefinite import least_squares
from rdag_exact.algebra.univariate import word_primes


def test_a_prime_that_hides_a_pivot_does_not_change_the_answer():
    prime = next(word_primes())
    vectors = sympy.Matrix([[prime, 0, 0], [0, 1, 0], [0, 2, 0], [1, 1, 1]])
    solved = least_squares([list(map(int, row)) for row in (vectors * vectors.T).tolist()])
    assert solved == ([fmpq(1, prime), 1, 0], {2: {1: -2}}, 1, ())


@pytest.mark.parametrize("seed", range(60))
def test_rank_and_definiteness_agree_with_the_characteristic_polynomial(seed):
    rng = random.Random(seed)
    size = rng.randint(1, 4)
    factor = sympy.Matrix(size, rng.randint(1, 5), lambda *_: rng.randint(-1, 1)) * 10 ** rng.choice([0, 30])
    matrix = factor * factor.T - sympy.diag(*((rng.random() < 0.2 and 1) or 0 for _ in range(size)))
    semidefinite = all(c >= 0 for c in (-matrix).charpoly().all_coeffs())
    assert semidefinite_rank([list(map(int, row)) for row in matrix.tolist()]) == (
        matrix.rank() if semidefinite else None
    )
    for padding in 0, 9:
        rows = [{j: fmpq(int(x)) for j, x in enumerate(row) if x} for row in matrix.tolist()]
        rows += [{k: fmpq(1)} for k in range(size, size + padding)]
        assert is_definite(rows) == (semidefinite and matrix.rank() == size)


def test_a_prime_that_hides_a_negative_direction_does_not_make_a_matrix_semidefinite():
    assert semidefinite_rank([[1, 0], [0, -next(word_primes())]]) is None


@pytest.mark.parametrize("seed", range(20))
def test_the_solve_in_steps_agrees_with_flints(seed):
    rng = random.Random(seed)
    size, largest = rng.randint(1, 9), rng.choice([1, 10**6, 10**40])
    factor = fmpz_mat([[rng.randint(-largest, largest) for _ in range(size)] for _ in range(size)])
    matrix = factor * factor.transpose() + fmpz_mat([[int(i == j) for j in range(size)] for i in range(size)])
    right = fmpz_mat([[rng.randint(-9, 9) * 10 ** rng.choice([0, 200]), 0] for _ in range(size)])
    prime = next(p for p in (2, 3, 101, 10_007) if matrix.det() % p)
    assert DefiniteSystem(matrix, prime).solve(right) == matrix.solve(right)


def test_a_large_singular_system_is_solved_in_steps(monkeypatch):
    rng = random.Random(0)
    vectors = [[rng.randint(-99, 99) for _ in range(9)] for _ in range(7)]
    vectors[3] = [x - 2 * y for x, y in zip(*vectors[:2], strict=True)]
    gram = (fmpz_mat(vectors) * fmpz_mat(vectors).transpose()).tolist()
    at_once = least_squares(gram)
    monkeypatch.setattr("rdag_exact.algebra.semidefinite._STEP_WORK", 1)
    assert least_squares(gram) == at_once and at_once.directions == {3: {0: -1, 1: 2}}
