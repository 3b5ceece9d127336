from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
import sympy
from flint import fmpq

import rdag_exact as rd
from rdag_exact.algebra.numbers import to_fmpq


@pytest.mark.parametrize(
    "value",
    [
        *(-0.1, np.float64(-0.1), np.float32(-0.1), np.float16(-0.1), Decimal("-0.10"), Fraction(-1, 10)),
        *(sympy.Rational(-1, 10), sympy.Float(-0.1), sympy.Float("-0.1", 50), fmpq(-1, 10)),
        *("-.1", " −0.1 ", "-1E-1", "-0.01e+1", "-1/10", "-2 / 20"),
    ],
)
def test_every_spelling_of_a_number(value):
    assert to_fmpq(value) == fmpq(-1, 10)


@pytest.mark.parametrize(
    "value",
    [
        *("", ".", "-", "e5", "1e", "1/0", "+-1/2", "1,5", "1_0", "0x1", "١", "1 2", "nan", "__import__('os')"),
        *(float("inf"), float("nan"), Decimal("NaN"), True, np.True_, None, 1j, [1], np.timedelta64(1, "D")),
        *(sympy.sqrt(2), sympy.oo, sympy.Symbol("x")),
    ],
)
def test_what_is_no_rational_number_is_refused(value):
    with pytest.raises(rd.ArgumentError):
        to_fmpq(value)


@pytest.mark.parametrize("value", ["1e99999999999", "1e-" + "9" * 5000, Decimal("1e999999"), "1" * 2_000_000])
def test_absurd_numbers_are_refused(value):
    with pytest.raises(rd.LimitError):
        to_fmpq(value)


def test_numbers_longer_than_python_reads():
    assert to_fmpq("1" + "0" * 10_000) == to_fmpq(10**10_000)
