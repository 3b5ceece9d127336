import random
from decimal import Context, Decimal
from fractions import Fraction

import numpy as np
import pytest
import sympy
from flint import arb, fmpq, fmpz

from rdag_exact.display.cells import cell_latex, cell_text
from rdag_exact.display.numbers import decimal_value, short_text, whole_text
from rdag_exact.display.parts import WithDecimal

HUGE = 10**10_000 + 7


@pytest.mark.parametrize("number", [Fraction(-3, 4), fmpq(-3, 4), sympy.Rational(-3, 4)])
def test_every_kind_of_fraction_reads_alike(number):
    assert short_text(number) == whole_text(number) == "-3/4"
    assert cell_text(WithDecimal(number)) == "-3/4 = -0.75"
    assert cell_latex(WithDecimal(number)) == r"$-\frac{3}{4} = -0.75$"


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (np.int64(7), "7"),
        (True, "yes"),
        (None, "–"),
        ((3, 1), "(3, 1)"),
        (Decimal("1.25"), "1.25"),
        (-HUGE, "-10000…00007 (10,001 digits)"),
        (Fraction(1, HUGE), "1/10000…00007 (1/10,001 digits)"),
        (WithDecimal(HUGE), "10000…00007 ≈ 1.00000e+10000"),
        (WithDecimal(sympy.sqrt(3)), "sqrt(3) ≈ 1.73205"),
        (WithDecimal(sympy.Symbol("t") + 1), "t + 1"),
        (WithDecimal(0), "0"),
        (sympy.Float("6.7113e-5"), "6.7113e-05"),
        (sympy.Float("1e-900"), "1.00000e-900"),
        (arb(1), "1"),
        (arb(1) / 3, "0.333333"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_values_as_text(value, text):
    assert cell_text(value) == text


def test_a_wide_ball_shows_its_radius():
    assert "+/-" in short_text(arb(0.25, 0.01))
    assert "+/-" in short_text(arb(0, 1e-30))


def test_decimals_are_correctly_rounded_and_equal_only_when_they_are():
    rng = random.Random(0)
    tie = Fraction(1000005, 10**6)
    numbers = [tie, tie + Fraction(1, 10**40), tie - Fraction(1, 10**40), Fraction(9999999, 10**7)]
    numbers += [Fraction(rng.randint(-(10**4), 10**4), rng.choice([7, 8, 1600, 10**30, 3**70])) for _ in range(500)]
    for number in numbers:
        if number.denominator > 1:
            sign, text = decimal_value(number)
            assert Decimal(text) == Context(6).divide(number.numerator, number.denominator)
            assert (sign == "=") == (Fraction(text) == number)


def test_long_numbers_inside_expressions_are_shortened_on_screen_and_whole_in_files():
    x = sympy.Symbol("x")
    for expression in (x * HUGE / 3 + sympy.Rational(1, HUGE), sympy.Pow(HUGE, sympy.S.Half, evaluate=False)):
        assert "10000…00007" in short_text(expression)
        assert r"10000{\ldots}00007" in cell_latex(expression)
        assert str(fmpz(HUGE)) in whole_text(expression)


def test_long_sums_and_deep_expressions_are_cut():
    assert short_text(sympy.Add(*sympy.symbols("x:2000"))).endswith("+ … [2,000 terms]")
    x, y = sympy.symbols("x y")
    nested = x
    for _ in range(12):
        nested = x * (nested + 1) + y * (nested + 2)
    assert len(short_text(nested)) < 1000
    assert len(cell_latex(nested)) < 3000


def test_powers_of_ten_are_typeset():
    assert cell_latex(1.5e-9) == r"$1.5 \times 10^{-9}$"
