import random

import pytest
import sympy
from flint import fmpq

from rdag_exact.algebra.semidefinite import least_squares, semidefinite_rank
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
