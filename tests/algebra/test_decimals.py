import random
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest

from rdag_exact.algebra.decimals import _scales, read_floats, read_text


def settled(decimals, cells):
    mantissas, places, unread, tails = decimals
    places = np.broadcast_to(places, mantissas.shape)
    for k, cell in enumerate(cells):
        if unread is None or not unread[k]:
            digits = int(mantissas[k]) * 10**6 + (0 if tails is None else int(tails[k]))
            yield cell, Decimal(f"{digits}e{-int(places[k]) - 6}")


def awkward_floats(size):
    rng = np.random.default_rng(0)
    edges = np.concatenate([2.0 ** np.arange(-90, 90), 10.0 ** np.arange(-27, 27), [0, 0.3, 2**53 - 1]])
    short = [float(f"{x:.{k % 17}e}") for k, x in enumerate(10 ** rng.uniform(-26, 26, size))]
    halves = rng.integers(2**40, 2**53, size) / 2.0 ** rng.integers(0, 12, size)
    values = np.concatenate([edges, short, halves, rng.standard_normal(size), 10 ** rng.uniform(-26, 26, size)])
    return np.concatenate([values, -np.nextafter(values, 0), np.nextafter(values, np.inf)])


@pytest.mark.parametrize("size", [3_000, pytest.param(300_000, marks=pytest.mark.slow)])
def test_floats_are_read_as_repr_prints_them(size):
    values = awkward_floats(size)
    read = list(settled(read_floats(values), values.tolist()))
    assert len(read) == len(values)
    assert [x for x, decimal in read if Decimal(repr(x)) != decimal] == []


def test_each_scale_puts_the_gap_between_floats_from_1_to_10():
    places, leading, trailing, _ = _scales()
    for field in np.flatnonzero(np.isfinite(leading)).tolist():
        power, gap = Fraction(10) ** int(places[field]), Fraction(2) ** (field - 1075)
        assert 1 <= gap * power < 10 and gap * Fraction(leading[field]) >= 1
        assert (np.frexp(leading[field])[0] * 2**26).is_integer() and abs(trailing[field]) <= power / 2**26
        assert trailing[field] == float(power - Fraction(leading[field]))


@pytest.mark.parametrize("late", [0.5, 0.12345, 1 / 3, 1e15, 123456789012345.6, 1e-30, 1e300, np.nan, np.inf])
def test_a_common_scale_is_checked_to_the_last_cell(late):
    values = np.append(np.arange(17_000) / 10, late)
    decimals = read_floats(values)
    assert all(Decimal(repr(x)) == decimal for x, decimal in settled(decimals, values.tolist()))
    assert decimals.unread is None or not decimals.unread[:-1].any()


@pytest.mark.parametrize("kind", ["S", "U", "T"])
def test_text_is_read_as_decimal_reads_it_or_left_alone(kind):
    rng = random.Random(0)
    alphabet = "0000123456789..--+eE x/" + "ıĮ" * (kind != "S")
    cells = ["".join(rng.choices(alphabet, k=rng.randrange(8))) for _ in range(20_000)]
    cells += ["9" * 18, "9" * 19, "18446744073709551617", "0." + "0" * 30 + "1", "0" * 45 + "1", "1e65536", "1\x002"]
    read = dict(settled(read_text(np.array(cells, kind)), cells))
    assert all(Decimal(cell) == decimal for cell, decimal in read.items())
    assert len(read) > 1_000 and "9" * 18 in read


def test_text_of_up_to_24_digits_is_read_whole():
    rng = random.Random(0)
    cells = []
    for _ in range(20_000):
        digits = "0" * rng.randrange(6) + str(rng.randrange(10 ** rng.randint(15, 26)))
        cut, exponent = rng.randint(0, len(digits)), rng.choice(["", "", "e-07", "E+300", "e5"])
        cells.append(f"{rng.choice(['', '-', '+'])}{digits[:cut]}{rng.choice(['.', '.', ''])}{digits[cut:]}{exponent}")
    read = dict(settled(read_text(np.array(cells, "S")), cells))
    assert read == {cell: Decimal(cell) for cell in cells if len(Decimal(cell).as_tuple().digits) <= 24}


@pytest.mark.parametrize(("kind", "bits"), [("f2", "u2"), ("f4", "u4"), ("f8", "u8")])
def test_each_precision_has_its_own_shortest_decimal_whatever_numpy_prints(kind, bits):
    values = np.random.default_rng(0).integers(np.iinfo(bits).max, size=5_000, dtype=bits).view(kind)
    values = values[np.isfinite(values)]
    expected = [Decimal(str(x)) for x in values]
    with np.printoptions(legacy="1.13"):
        assert [decimal for _, decimal in settled(read_floats(values), values)] == expected
