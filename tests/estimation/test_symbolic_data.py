import pickle
import random
from itertools import product

import numpy as np
import pytest
import sympy
from sympy import I, sqrt

import rdag_exact as rd
from tests.random_models import random_rdag

LINE = rd.RDAG.parse("slope: x -> y")
a, b, c = sympy.symbols("a b c")


def fitted(x, y, mean="zero"):
    return rd.mle(LINE, rd.Sample.from_table({"x": x, "y": y}, mean))


def test_the_running_example_in_symbols():
    fit = rd.mle(rd.example("0.1"), rd.Sample.from_matrix([[a], [b], [c]], variables=[1, 2, 3]))
    assert sympy.cancel(fit.coefficients["red"] - (a + b) / (2 * c)) == 0
    assert {condition.lhs for condition in fit.conditions} == {c, a - b}
    assert fit.certificate is None and "a - b" in repr(pickle.loads(pickle.dumps(fit)))


@pytest.mark.parametrize("seed", range(25))
def test_a_symbolic_fit_holds_wherever_its_conditions_do(seed):
    rng = random.Random(seed)
    model, n, mean = random_rdag(rng, 4), rng.randint(1, 3), rng.choice(["zero", "estimate"])
    cells = [a, b, a * b, 1 / (a - 2), sympy.S.One, sympy.S.Zero, a + 1]
    y = sympy.Matrix([rng.choices(cells, k=n) for _ in model.vertices])
    fit = rd.mle(model, rd.Sample.from_matrix(y, model.vertices, mean))
    for point in ({a: p, b: q} for p, q in product([-1, 0, 1, 2, 7], [0, 1, 11])):
        if all(condition.subs(point) for condition in fit.conditions):
            other = rd.mle(model, rd.Sample.from_matrix(y.subs(point), model.vertices, mean))
            assert (fit.exists, fit.unique) == (other.exists, other.unique)
            assert not fit.exists or {s: x.subs(point) for s, x in fit.variances.items()} == other.variances
            assert not fit.unique or {t: x.subs(point) for t, x in fit.coefficients.items()} == other.coefficients


@pytest.mark.parametrize(
    ("x", "y"),
    [
        ([1, sqrt(2) + sqrt(3)], [1, sqrt(5 + 2 * sqrt(6))]),
        ([1, sqrt(2)], [sqrt(2) * a, 2 * a]),
        ([1, sympy.GoldenRatio], [sympy.GoldenRatio - 1, 1]),
        ([1, I], [I, -1]),
        ([1, sympy.root(-1, 3)], [2, 1 + sqrt(3) * I]),
        ([1, (a**2 - 1) / (a - 1)], [1, a + 1]),
    ],
)
def test_a_hidden_dependency_is_found(x, y):
    assert not fitted(x, y).exists


def test_a_near_dependency_is_not_taken_for_one():
    assert fitted([1, sqrt(2)], [1, sympy.Rational(str(sqrt(2).evalf(200)))]).unique


def test_complex_data_use_the_conjugate_transpose():
    model = rd.RDAG.parse("1 -> 2; 1 -> 3; 2 -> 3")
    y = np.random.default_rng(0).integers(-9, 9, (3, 5, 2)) @ [0.5, 0.5j]
    sample = rd.Sample.from_matrix(y, [1, 2, 3], mean="estimate")
    fit = rd.mle(model, sample)
    assert fit.is_complex and fit.covariance == sample.covariance()
    assert np.array(fit.covariance, complex) == pytest.approx(np.cov(y, bias=True))
    assert (fit.covariance * fit.concentration).expand() == sympy.eye(3)
    assert float(fit.log_likelihood) == pytest.approx(
        -5 * (np.log(np.linalg.det(np.pi * np.cov(y, bias=True)).real) + 3)
    )
    given = rd.Sample.from_covariance(sample.covariance(), 5, divisor="n", variables=[1, 2, 3])
    assert rd.mle(model, given).coefficients == fit.coefficients


def test_symbols_in_means_and_covariances():
    assert fitted([1, 2], [0, 1], {"x": a, "y": 0}).variances["x"] == a**2 - 3 * a + sympy.Rational(5, 2)
    sample = rd.Sample.from_covariance([[a, b], [b, c]], 9, divisor="n", variables=["x", "y"])
    assert rd.mle(LINE, sample).coefficients == {"slope": b / a}


def test_a_free_symbol_is_never_one_of_the_data():
    symbol = rd.colour_symbols(model := rd.RDAG.parse("p: x -> y; q: z -> y")).edges["q"]
    fit = rd.mle(model, rd.Sample.from_table({"x": [1, 0], "z": [symbol, 0], "y": [1, 1]}, "zero"))
    assert fit.free_symbols != (symbol,) and fit.coefficients["p"] == 1 - symbol * fit.free_symbols[0]


@pytest.mark.parametrize(
    "cell",
    [
        *(sympy.pi, sqrt(a), sympy.sin(a), sympy.Symbol("z", complex=True), sympy.zoo, a ** (10**9)),
        sympy.CRootOf(a**3 - a - 1, 1),
        *(sympy.root(2, 10**6), 1 / (sqrt(2) + sqrt(3) - sqrt(5 + 2 * sqrt(6))), sum(sympy.symbols("t:9")) ** 500),
    ],
)
def test_what_has_no_sound_zero_test_or_is_too_large_is_refused(cell):
    with pytest.raises((rd.DataError, rd.LimitError)):
        fitted([1, 2], [cell, 1])
