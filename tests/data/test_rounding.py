import numpy as np
import pandas as pd
import pytest
import sympy

import rdag_exact as rd
from rdag_exact.data.rounding import check_fitted_rounding, check_rounding
from rdag_exact.data.symmetric import read_symmetric


def shares(seed, kind="f8"):
    rng = np.random.default_rng(seed)
    parts = rng.random((20, 3)).astype(kind)
    return pd.DataFrame(parts / parts.sum(axis=1, keepdims=True), columns=list("abc")).assign(y=rng.integers(0, 9, 20))


SOURCES = {
    "table": rd.Sample.from_table,
    "covariance": lambda frame: rd.Sample.from_covariance(frame.cov(), len(frame), divisor="n-1"),
}


@pytest.mark.parametrize("source", SOURCES.values(), ids=SOURCES)
@pytest.mark.parametrize("text", ["a -> c; b -> c", "a -> y; b -> y; c -> y", "t: a -> y, b -> y, c -> y"])
@pytest.mark.parametrize("seed", range(4))
def test_shares_of_a_whole_are_refused_as_child_and_as_parents(source, text, seed):
    with pytest.raises(rd.DataError, match=r"columns '[abc]', '[abc]', '[abc]' are .* measured.* literal=True"):
        rd.mle(rd.parse_model(text), source(shares(seed)))


@pytest.mark.parametrize("source", SOURCES.values(), ids=SOURCES)
@pytest.mark.parametrize("text", ["a -> b -> c -> y", "s: c, y; a -> c; b -> c"])
def test_a_dependence_that_the_model_does_not_use_is_no_error(source, text):
    assert rd.mle(rd.parse_model(text), source(shares(0))).unique


def test_float32_and_tests_are_checked_too():
    null, alternative = rd.parse_model("a -> c; b"), rd.parse_model("a -> c; b -> c")
    with pytest.raises(rd.DataError, match="up to the rounding"):
        rd.lrt(null, alternative, rd.Sample.from_table(shares(0, "f4")))
    assert rd.mle(alternative, rd.Sample.from_table(shares(0), literal=True)).exists


@pytest.mark.parametrize("noise", [1e-3, 1e-9])
def test_strong_but_real_relations_are_fitted(noise):
    x, e = np.random.default_rng(0).standard_normal((2, 50))
    fit = rd.mle(rd.parse_model("x -> y"), rd.Sample.from_table({"x": x + 100, "y": 2 * x + noise * e}))
    assert float(fit.variances["y"]) == pytest.approx(noise**2, rel=0.5)


def test_the_checks_of_all_variables_and_of_a_fitted_concentration():
    moments = rd.Sample.from_table(shares(0)).moments(list("aby"))
    check_rounding(moments)
    check_fitted_rounding(moments, [100, 100, 1])
    with pytest.raises(rd.DataError, match="'a', 'b' are"):
        check_fitted_rounding(moments, [1e33, 1e33, 1])
    with pytest.raises(rd.DataError, match="'a', 'b', 'c' are"):
        check_rounding(rd.Sample.from_table(shares(0)).moments(list("abcy")))


@pytest.mark.parametrize("function", [np.corrcoef, np.cov])
@pytest.mark.parametrize("seed", range(5))
def test_numpys_matrices_are_accepted_with_fewer_observations_than_variables(function, seed):
    matrix = function(np.random.default_rng(seed).standard_normal((30, 8)))
    sample = rd.Sample.from_covariance(matrix, 8, divisor="n-1", variables=range(30))
    fit = rd.mle(rd.RDAG(range(30), [(k, k + 1) for k in range(29)]), sample)
    assert float(fit.coefficients[0, 1]) == pytest.approx(matrix[0, 1] / matrix[0, 0])
    with pytest.raises(rd.DataError, match="up to the rounding"):
        rd.mle(rd.RDAG(range(8), [(k, 7) for k in range(7)]), sample)


def test_only_the_variables_of_a_model_need_a_semidefinite_matrix():
    pairwise = [[1, 0.9, -0.9], [0.9, 1, 0.9], [-0.9, 0.9, 1]]
    sample = rd.Sample.from_covariance(pairwise, 50, divisor="n", variables=list("xyz"))
    assert rd.mle(rd.parse_model("a: x -> y"), sample).coefficients["a"] == sympy.Rational(9, 10)
    with pytest.raises(rd.DataError, match="not positive semidefinite"):
        rd.mle(rd.parse_model("x -> y -> z"), sample)


def test_only_floats_may_be_asymmetric_by_rounding():
    matrix = [[1, 0.1 + 0.2], [0.3, 1]]
    mean = sympy.Rational("0.30000000000000002")
    assert read_symmetric(matrix, "S", "xy").dense() == [[1, mean], [mean, 1]]
    with pytest.raises(rd.ArgumentError, match="S is not symmetric in row x, column y"):
        read_symmetric([list(map(str, row)) for row in matrix], "S", "xy")


@pytest.mark.parametrize("text", ["x -> y", "y -> x", "x -- y"])
def test_a_variance_of_zero_allows_no_covariance(text):
    sample = rd.Sample.from_covariance([[0, 1e-9], [1e-9, 1 / 3]], 30, divisor="n", variables=list("xy"))
    with pytest.raises(rd.DataError, match="not positive semidefinite"):
        rd.mle(rd.parse_model(text), sample)


@pytest.mark.parametrize("text", ["x -> y -> z", "y -> x; z", "x -- y -- z -- w -- x", "x -> y; y <-> z; z -> w"])
def test_a_constant_is_known_in_a_covariance_matrix_but_a_small_unit_is_fitted(text):
    def sample(first):
        return rd.Sample.from_covariance(np.cov([first, *rows[1:]]), 30, divisor="n-1", variables=list("xyzw"))

    model, rows = rd.parse_model(text), np.random.default_rng(0).standard_normal((4, 30))
    assert rd.mle(model, sample(rows[0] * 1e-16)).best_found.determinant > 0
    with pytest.raises(rd.DataError, match="'x' is constant"):
        rd.mle(model, sample(np.full(30, 0.1)))
