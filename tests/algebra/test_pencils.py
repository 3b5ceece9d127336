import random

import pytest
from flint import fmpz_mat

from rdag_exact.algebra.pencils import last_column_and_determinant
from rdag_exact.algebra.univariate import word_primes


def check(first, second):
    *column, determinant = last_column_and_determinant(first, second)
    for t in range(-1, first.nrows() + 1):
        pencil = first + second * t
        assert determinant(t) == pencil.det()
        assert (pencil * fmpz_mat([[p(t)] for p in column])).entries() == [0] * (len(column) - 1) + [pencil.det()]


@pytest.mark.parametrize("seed", range(30))
def test_the_polynomials_have_the_right_values(seed):
    rng = random.Random(seed)
    size, largest = rng.randint(1, 6), rng.choice([9, 10**30])
    factors = [fmpz_mat([[rng.randint(1, largest) for _ in range(k)] for _ in range(size)]) for k in (size + 2, 2)]
    rng.shuffle(factors)
    check(*(factor * factor.transpose() for factor in factors))


def test_a_prime_that_divides_the_determinant_is_passed_over():
    check(fmpz_mat([[next(word_primes()) - 1, 0], [0, 1]]), fmpz_mat([[1, 0], [0, 0]]))
