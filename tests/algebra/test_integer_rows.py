import random
from operator import mul

import numpy as np
import pytest

from rdag_exact.algebra.integer_rows import IntegerRows


def assert_holds(rows, expected, rng):
    size = len(expected)
    for count in 1, 40:
        left, right = (np.array(rng.choices(range(size), k=count)) for _ in range(2))
        wanted = [sum(map(mul, expected[i], expected[j])) for i, j in zip(left, right, strict=True)]
        assert rows.products(left, right, np.arange(size)).tolist() == wanted
    assert rows.totals.tolist() == list(map(sum, expected))
    assert rows.entries(range(size)) == expected


@pytest.mark.parametrize("bits", [3, 21, 22, 26, 27, 31, 45, 59])
@pytest.mark.parametrize("shape", [(30, 1), (12, 7), (2, 9_500)])
def test_products_are_exact_where_floats_would_round(bits, shape):
    rng = random.Random(bits)
    signs = [(-1) ** k for k in range(shape[0])]
    expected = [[sign * (2**bits - rng.randrange(4)) for _ in range(shape[1])] for sign in signs]
    rows = IntegerRows.of(np.array(expected))
    assert_holds(rows, expected, rng)
    groups = [[0] * 50, [1], [0, 1]]
    sums = [[sum(expected[k][j] for k in group) for j in range(shape[1])] for group in groups]
    assert_holds(rows.with_sums(groups), sums, rng)


@pytest.mark.parametrize(("digits", "most"), [(1, 2), (18, 0), (18, 7), (5, 54), (18, 54)])
def test_shifted_mantissas(digits, most):
    rng = random.Random(most)
    mantissas = [[rng.randrange(1 - 10**digits, 10**digits) for _ in range(40)] for _ in range(12)]
    shifts = [[rng.randint(0, most) for _ in row] for row in mantissas]
    expected = [[x * 10**k for x, k in zip(*pair, strict=True)] for pair in zip(mantissas, shifts, strict=True)]
    assert_holds(IntegerRows.shifted(np.array(mantissas), np.array(shifts)), expected, rng)
    tails = [[rng.randrange(10**6) * int(np.sign(x)) * (abs(x) >= 10**17) for x in row] for row in mantissas]
    longer = (np.array(mantissas, object) * 10**6 + tails) * 10 ** np.array(shifts, object)
    assert_holds(IntegerRows.shifted(*map(np.array, (mantissas, shifts, tails))), longer.tolist(), rng)


@pytest.mark.parametrize("digits", [2, 12, 18])
def test_a_few_products_among_many_rows(digits):
    integers = np.random.default_rng(digits).integers(1 - 10**digits, 10**digits, (150, 30))
    assert_holds(IntegerRows.of(integers), integers.tolist(), random.Random(0))
    assert_holds(IntegerRows.of(integers.astype(object)), integers.tolist(), random.Random(0))
