import random

import pytest
from flint import fmpq_mpoly_ctx

from rdag_exact.algebra.plane_curves import common_zeros
from rdag_exact.algebra.univariate import divides

x, y = fmpq_mpoly_ctx.get(("x", 2), "lex").gens()


def count(*equations):
    zeros = common_zeros(equations, bool)
    assert all(divides(own.field, value) for own in zeros for value in own.values(equations))
    return sum(own.field.degree() for own in zeros)


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        (x**2 - 2, y**2 - 2, 4),
        (x**2 + y**2 - 1, y - 1, 1),
        (x * y - 1, x * y - 2, 0),
        (x**2 - y**3, x**3 - y**2, 6),
        ((x**2 - 3) ** 2, (y**3 - y) ** 2, 6),
        (y**4 + x, y**4 - x + 2, 4),
        (y**6 - x, y**3 - 2, 3),
    ],
)
def test_each_zero_is_found_once(first, second, expected):
    assert count(first, second) == count(second, first) == expected


@pytest.mark.parametrize("seed", range(10))
def test_general_curves_meet_as_bezout_says(seed):
    rng = random.Random(seed)
    degrees = rng.randint(1, 4), rng.randint(1, 4)
    curves = [sum(rng.randint(1, 999) * x**i * y**j for i in range(d + 1) for j in range(d + 1 - i)) for d in degrees]
    assert count(*curves) == degrees[0] * degrees[1]
