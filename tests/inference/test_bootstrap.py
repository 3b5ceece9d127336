import random

import numpy as np
import pytest
from scipy import stats
from sympy.combinatorics import CyclicGroup, DirectProduct, SymmetricGroup

import rdag_exact as rd
from rdag_exact.inference.bootstrap.batch_fits import batch_fit
from rdag_exact.inference.bootstrap.resampling import Bootstrap
from tests.inference.definitions import integer_sample
from tests.structure.test_jordan import QUATERNIONS, regular

H = rd.hypotheses
SIX = rd.RDAG.parse("; ".join(f"{x}: " + ", ".join(f"{x} -> y{k}" for k in range(6)) for x in "ab"))


def bounds_of(model, samples, work=1e7):
    with np.errstate(all="ignore"):
        return batch_fit(model).bounds(samples, np.full(len(samples), 1e-7), work)


@pytest.mark.parametrize(
    ("text", "n"),
    [
        ("s: 2, 3; a: 1 -> 2 -> 3; 1 -> 3", 2),
        ("a: 1 -> 2, 1 -> 3; b: 4 -> 2, 4 -> 3; 5 -> 3", 4),
        ("s: 1, 2, 3; t: 1 -- 2 -- 3 -- 1", 2),
        ("s: 1, 2; t: 1 -- 3 -- 2", 2),
        ("1 -- 2 -- 3 -- 4 -- 1", 3),
        ("s: 1, 2, 3, 4; t: 1 -- 2 -- 3; 3 -- 4", 2),
        ("block all: 1, 2, 3", 3),
    ],
)
def test_the_bounds_hold_the_exact_determinant(text, n):
    model = rd.parse_model(text)
    samples = np.random.default_rng(1).integers(-99, 99, (5, len(model.vertices), n))
    for values, low, high in zip(samples, *bounds_of(model, samples / np.sqrt(n)), strict=True):
        exact = np.log(float(rd.mle(model, rd.Sample.from_matrix(values, model.vertices)).determinant))
        assert exact - 1e-6 < low - 1e-12 < exact < high + 1e-12 < exact + 1e-6


def test_a_local_optimum_is_never_taken_for_the_global_one():
    """With two observations the likelihood of a shared slope is that of a Cauchy location, which has many peaks."""
    model = rd.RDAG.parse("a: " + ", ".join(f"x -> y{k}" for k in range(5)))
    centres, widths = np.random.default_rng(2).uniform([[[-5]], [[0.05]]], [[[5]], [[0.5]]], (2, 200, 5))
    samples = np.concatenate([np.tile([1.0, 0], (200, 1, 1)), np.stack([centres, widths], axis=2)], axis=1)
    grid = np.linspace(-5, 5, 4001)[:, None, None]
    least = np.log((grid - centres) ** 2 + widths**2).sum(axis=2).min(axis=0)
    low, high = bounds_of(model, samples)
    assert low == pytest.approx(least, abs=1e-3) and high == pytest.approx(least, abs=1e-3)
    low, high = bounds_of(model, samples, work=1)
    assert (low <= least).all() and (high > least + 0.1).any()


def test_an_undecided_replicate_counts_against_rejection_and_is_shown():
    estimate = Bootstrap(2.0, ((1, 3), (1, 1), (2.5, 9)), 0)
    assert (estimate.exceedances, estimate.undecided, estimate.statistics[1]) == (2, 1, 1)
    assert np.isnan(estimate.statistics[0]) and "p ≈ 0.5 to 0.75" in repr(estimate)


def test_six_outcomes_with_two_shared_slopes():
    test = rd.lrt(SIX, SIX.uncoloured(), rd.simulate(SIX, 40, seed=1))
    estimate = test.bootstrap()
    assert (estimate.replicates, estimate.undecided) == (999, 0)
    assert estimate.p_value == pytest.approx(float(test.chi_squared_p_value), abs=0.12)


def test_fifty_linked_variances_are_all_decided():
    model = rd.RDAG.parse("; ".join(f"{x}: " + ", ".join(f"{x} -> y{k}" for k in range(50)) for x in "ab"))
    low, high = bounds_of(model, np.random.default_rng(4).standard_normal((20, 52, 30)), work=20_000)
    assert (high - low < 1e-6).all()


def test_the_bounds_hold_the_least_of_many_peaks_in_a_plane():
    """With three observations, two shared slopes are the location of a bivariate Student law."""
    model = rd.RDAG.parse("a, b; " + "; ".join(f"{x}: " + ", ".join(f"{x} -> y{k}" for k in range(7)) for x in "ab"))
    outcomes = np.random.default_rng(5).uniform([-2, -2, 0.3], [2, 2, 1.5], (40, 7, 3))
    samples = np.concatenate([np.tile(np.eye(2, 3), (40, 1, 1)), outcomes], axis=1)
    grid, (u, v, width) = np.linspace(-2, 2, 81)[:, None, None], np.moveaxis(outcomes, 2, 0)
    least = np.log((grid[:, None] - u) ** 2 + (grid - v) ** 2 + width**2).sum(axis=3).min(axis=(0, 1))
    low, high = bounds_of(model, samples)
    assert (least - 0.02 < low).all() and (high < least + 1e-6).all()
    assert all((bounds_of(model, samples, work)[0] <= least).all() for work in (1000, 3000, 10_000))


def test_replicates_that_floats_cannot_fit_are_fitted_exactly():
    x, noise = np.random.default_rng(3).integers(-99, 99, (2, 8))
    sample = rd.Sample.from_table({"x": x, "y": x * 10**7 + noise, "z": noise**2})
    test = rd.lrt(rd.RDAG.parse("x -> y; z"), sample)
    assert stats.kstest(test.bootstrap(60).statistics, np.vectorize(lambda w: float(test.law.cdf(w, 3)))).pvalue > 0.01


def assert_the_law_is_that_of_simulated_samples(null, alternative, more=0, groups=None):
    n = rd.null_law(null, alternative, groups=groups).least_n + more
    sample = integer_sample(random.Random(1), null.vertices, n)
    if groups:
        columns = {str(v): random.Random(str(v)).sample(range(999), n) for v in null.vertices}
        sample = rd.Sample.from_table(columns | {"g": [k % groups for k in range(n)]}, groups="g")
    test = rd.lrt(null, alternative, sample)
    assert test.law == rd.null_law(null, alternative, n, groups=groups)
    assert test.law.df == test.df
    statistics = np.array(test.bootstrap(3000, seed=5).statistics)
    for level in 0.5, 0.05:
        count = (statistics > float(test.law.critical_value(level, 3))).sum()
        assert stats.binomtest(int(count), len(statistics), level).pvalue > 1e-3


PATH = "1 -- 2 -- 3 -- 4"


@pytest.mark.parametrize(
    ("null", "alternative", "more"),
    [
        (H.exchangeable(range(4)), H.saturated(range(4)), 1),
        (H.exchangeable(range(7)), H.circular(range(7)), 0),
        (H.exchangeable([[1, 2], [3, 4], [5, 6]]), H.circular([[1, 2], [3, 4], [5, 6]]), 0),
        (H.sphericity(range(8)), regular(QUATERNIONS), 0),
        (H.sphericity(range(18)), regular(DirectProduct(CyclicGroup(3), SymmetricGroup(3))), 0),
        (H.symmetric(range(9), ["(0 1 2)(3 4 5)(6 7 8)", "(0 3)(1 5)(2 4)(7 8)"]), H.saturated(range(9)), 1),
        (f"{PATH}; symmetry: (1 4)(2 3)", PATH, 1),
        ("s: 1, 2; a: 3 -> 1, 3 -> 2; 4 -> 3 <- 5", "s: 1, 2; 1 -- 2; a: 1 -- 3 -- 2; 3 -- 4 -- 5 -- 3", 1),
        ("s: 1, 2, 3, 4; 1 -> 2 -> 3 -> 4", "s: 1, 2; 1 -> 2 -> 3 -> 4; 1 -> 3; 2 -> 4", 0),
        ("s: 1, 2, 3; 1 -> 2 <- 3", "block all: 2, 1, 3", 1),
        ("s: 1, 2, 3, 4; a: 1 -> 3, 2 -> 4", "s: 1, 2, 3, 4; a: 1 -> 3, 2 -> 4; 2 -> 1", 1),
    ],
)
def test_exact_laws_against_simulation(null, alternative, more):
    models = (rd.parse_model(own) if isinstance(own, str) else own for own in (null, alternative))
    assert_the_law_is_that_of_simulated_samples(*models, more)


def test_each_group_costs_one_observation():
    assert_the_law_is_that_of_simulated_samples(H.exchangeable(["x", "y"]), H.saturated(["x", "y"]), 2, groups=3)
