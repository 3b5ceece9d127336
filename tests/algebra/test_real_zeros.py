import random
from itertools import combinations_with_replacement

import pytest
import sympy
from flint import fmpq

import rdag_exact as rd
from rdag_exact.algebra.real_algebraic import RealAlgebraic
from rdag_exact.algebra.real_zeros import real_zeros
from rdag_exact.errors.limits import Budget

VARIABLES = x, y, z = sympy.symbols("x y z")


def zeros(*equations, size=3, steps=None):
    polynomials = [
        {
            tuple(k for k in reversed(range(3)) for _ in range(powers[k])): fmpq(int(c))
            for powers, c in sympy.Poly(own, *VARIABLES).terms()
        }
        for own in equations
    ]
    for point in real_zeros(polynomials, size, Budget(steps)):
        yield tuple(float(RealAlgebraic.of(value).ball(60)) for value in point)


@pytest.mark.parametrize("seed", range(8))
def test_two_conics_meet_at_the_real_roots_of_their_resultant(seed):
    rng = random.Random(seed)
    conics = [sum(rng.randint(-9, 9) * a * b for a, b in combinations_with_replacement([x, y, 1], 2)) for _ in "ab"]
    found = sorted(zeros(*conics, size=2))
    assert [point[0] for point in found] == pytest.approx(
        list(map(float, sympy.real_roots(sympy.resultant(*conics, y))))
    )
    assert all(abs(own.subs({x: a, y: b})) < 1e-8 for own in conics for a, b in found)


def test_zeros_in_two_fields_and_of_higher_multiplicity():
    found = sorted(zeros(x**2 - 2, (y**2 - 3) ** 2, z - x * y))
    assert found == [pytest.approx((a * 2**0.5, b * 3**0.5, a * b * 6**0.5)) for a in (-1, 1) for b in (-1, 1)]
    assert sorted(zeros(x**2 - x, x * y, y**2 - y, z)) == [(0, 0, 0), (0, 1, 0), (1, 0, 0)]


def test_no_zeros():
    assert not list(zeros(x * y - 1, x * z, z - 1))
    assert not list(zeros(x**2 + 1, y, z))


def test_an_incomplete_list_ends_in_an_error():
    curve = zeros(x * y - 1, size=2)
    assert next(curve) == (1, 1)
    # The small circle lies between the slices, and the last system needs a tower of fields.
    for rest in curve, zeros((4 * x - 14) ** 2 + y**2 - 1, size=2), zeros(x**2 - 2, y**2 - x, size=2):
        with pytest.raises(rd.UndecidedError):
            list(rest)
    with pytest.raises(rd.LimitError):
        list(zeros(x**2 + y * z - 1, y**2 + x * z - 2, z**2 + x * y - 3, steps=100))
