import pickle
import random

import numpy as np
import pytest
import sympy
from scipy import stats

import rdag_exact as rd
from tests.inference.definitions import random_invariant_model

OMEGA = [[2, 1, -1], [1, 3, 0], [-1, 0, 4]]
POINT = [[1, 0.5, 0.25], [0.5, 2, 0.75], [0.25, 0.75, 3]]
FORK = rd.InvariantModel([1, 2, 3], [(1, 2), (1, 3)])
SYMMETRIC = rd.parse_model("block A: a1, a2; block B: b1, b2; r -> A, r -> B; symmetry: (A B)")


def wishart(shape, rows):
    return stats.wishart(2 * shape, np.array(OMEGA)[np.ix_(rows, rows)] / (2 * shape))


@pytest.mark.parametrize("text", ["block A: 1, 2, 3", "1; block B: 2, 3; 1 -> B", "1, 2, 3; 3 -> 2 -> 1, 3 -> 1"])
def test_a_complete_dag_gives_the_wishart_density(text):
    law = rd.RieszLaw(rd.InvariantModel.parse(text), OMEGA, 2.25)
    assert float(law.density(POINT)) == pytest.approx(wishart(2.25, [0, 1, 2]).pdf(POINT), rel=1e-12, abs=0)
    assert law.density(-np.eye(3)) == 0


def test_a_scalar_shape_gives_cliques_over_separators():
    first, second, separator = (wishart(3, k).pdf(np.array(POINT)[np.ix_(k, k)]) for k in ([0, 1], [0, 2], [0]))
    assert float(rd.RieszLaw(FORK, OMEGA, 3).density(POINT)) == pytest.approx(first * second / separator, rel=1e-12)


def test_the_density_with_unequal_shapes_is_proposition_3_1():
    law = rd.RieszLaw(rd.InvariantModel([1, 2], [(1, 2)]), [[2, 1], [1, 3]], {1: 1.5, 2: 4})
    (w, cross), (_, last) = point = [[1.5, 0.25], [0.25, 2]]
    parent = stats.gamma.pdf(w, 1.5, scale=2 / 1.5)
    residual = stats.gamma.pdf(last - cross**2 / w, 3.5, scale=2.5 / 4)
    slope = stats.norm.pdf(cross / w, 0.5, (2.5 / 8 / w) ** 0.5)
    assert float(law.density(point)) == pytest.approx(parent * residual * slope / w, rel=1e-12)


@pytest.mark.parametrize("shape", [8, 8.5, 400])
def test_the_density_at_long_decimals(shape):
    rng, size = np.random.default_rng(0), 12
    mean, point = (np.cov(rng.standard_normal((size, 500))) for _ in range(2))
    model = rd.InvariantModel(range(size), [(j, i) for i in range(size) for j in range(i)])
    density = rd.RieszLaw(model, mean, shape).density(point)
    assert float(sympy.log(density.evalf())) == pytest.approx(stats.wishart.logpdf(point, 2 * shape, mean / shape / 2))


def assert_mean(values, wanted):
    values = np.asarray(values, dtype=float)
    assert (abs(values.mean(0) - np.array(wanted, dtype=float)) <= 4.5 * values.std(0) / len(values) ** 0.5).all()


@pytest.mark.slow
def test_samples_have_the_mean_the_moments_and_the_density():
    model = rd.parse_model("1; block B: 2, 3; 1 -> B")
    law, other = rd.RieszLaw(model, OMEGA, {1: 2.5, "B": 4.25}), rd.RieszLaw(model, OMEGA, {1: 2, "B": 4})
    draws = law.sample(40_000, seed=5)
    assert_mean(draws, law.mean)
    for order in (1, 0.5, -0.5):
        assert_mean(np.linalg.det(draws) ** order, law.determinant_moment(order))
    assert_mean([other.density(w) / law.density(w) for w in draws[:60].round(3)], 1)
    assert np.array_equal(pickle.loads(pickle.dumps(law)).sample(3, seed=1), law.sample(3, seed=1))
    assert not rd.RieszLaw(FORK, OMEGA, 2).sample(5, seed=0)[:, 1, 2].any()
    assert law.determinant_moment(-3) == sympy.oo


@pytest.mark.parametrize("mean", ["zero", "estimate"])
def test_the_mle_has_its_riesz_law(mean):
    """ψ(π(S)) is computed in numpy from normal data, at the smallest n."""
    omega = [[2, 1, 1, 1, 1], [1, 3, -1, 0, 0], [1, -1, 3, 0, 0], [1, 0, 0, 3, -1], [1, 0, 0, -1, 3]]
    order = [["r", "a1", "a2", "b1", "b2"].index(v) for v in SYMMETRIC.vertices]
    sigma = rd.completion(SYMMETRIC, np.array(omega)[np.ix_(order, order)])
    n = 2 + (mean == "estimate")
    law = rd.mle_law(SYMMETRIC, n, sigma, mean)
    data = np.random.default_rng(0).multivariate_normal(np.zeros(5), np.array(sigma, dtype=float), (20_000, n))
    data -= data.mean(axis=1, keepdims=True) * (mean == "estimate")
    swap = np.array(SYMMETRIC.permutation_matrix("(A B)"), dtype=float)
    kept = [SYMMETRIC.position[v] for v in law.joint.model.vertices]
    estimates = ((data.mT @ data + swap @ data.mT @ data @ swap.T) / (2 * n))[:, kept][:, :, kept]
    draws, root = law.joint.sample(20_000, seed=0), law.joint.model.position["r"]
    assert_mean(estimates, law.joint.mean)
    for statistic in (
        np.linalg.det,
        lambda w: w[:, 0, 1],
        lambda w: w[:, 0, 2] / w[:, root, root],
        lambda w: w[:, 1, 1],
    ):
        assert stats.ks_2samp(statistic(estimates), statistic(draws)).pvalue > 0.001
    determinants = np.linalg.det(estimates) ** 2 / estimates[:, root, root]
    assert_mean(determinants**0.25, law.determinant_moment(0.25))
    assert law.on_orbits(sigma) * (n - (mean == "estimate")) / n == law.joint.mean
    with pytest.raises(rd.NotApplicableError, match=f"from n = {n} on"):
        rd.mle_law(SYMMETRIC, n - 1, mean=mean)


@pytest.mark.parametrize("seed", range(10))
def test_theorem_6_2_is_a_quotient_of_proposition_6_1(seed):
    null = random_invariant_model(random.Random(seed))
    alternative, identity = rd.hypotheses.saturated(null.vertices), sympy.eye(len(null.vertices))
    above, below = (rd.mle_law(model, 20, identity).determinant_moment(2) for model in (alternative, null))
    assert rd.null_law(null, alternative, 20).ratio_moment(2) == above / below


def test_a_large_symbolic_law_leaves_its_determinant_unexpanded():
    law, (n, delta) = rd.mle_law(rd.hypotheses.saturated(range(12))), sympy.symbols("n delta")
    values = dict(zip(law.joint.mean, sympy.eye(12), strict=True)) | {n: 12, delta: 1}
    assert law.determinant_moment().xreplace(values).doit() == sympy.factorial(12) / 12**12
    deep = rd.mle_law(rd.InvariantModel({"A": range(8), "B": [8]}, [("A", "B")]))
    assert "n - 8" in repr(deep)
    with pytest.raises(rd.LimitError, match="the block 'B'"):
        deep.determinant_moment()


def test_variances_between_the_thresholds():
    model = rd.example("5.2")
    laws = rd.variance_laws(model, 3, "estimate")
    assert (laws.by_colour, laws.proved) == ({"blue": (6, 2), "black": (15, 10)}, True)
    assert rd.variance_laws(model, 9).by_colour["blue"] == (18, 13)
    truth = {"coefficients": dict.fromkeys(model.edge_classes, 1), "variances": {"blue": 3, "black": 1}}
    fits = [rd.mle(model, rd.simulate(model, 3, seed=seed, mean="estimate", **truth)) for seed in range(300)]
    assert stats.kstest([float(fit.variances["blue"]) * 6 / 3 for fit in fits], "chi2", (2,)).pvalue > 0.01


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: rd.RieszLaw(FORK, OMEGA, 0.5), "block 2 must exceed 1/2"),
        (lambda: rd.RieszLaw(FORK, OMEGA, {1: 2}), "a value for each"),
        (lambda: rd.RieszLaw(FORK, np.ones((3, 3)), 2), "not positive definite"),
        (lambda: rd.RieszLaw(FORK.most_symmetric(), np.eye(3), 2), "no symmetries"),
        (lambda: rd.RieszLaw(FORK, OMEGA, 2).sample(10**12, seed=0), "limit"),
        (lambda: rd.mle_law(FORK).joint.sample(1, seed=0), "not symbols"),
        (lambda: rd.mle_law(FORK.most_symmetric(), 5, OMEGA), "not invariant"),
        (lambda: rd.mle_law(FORK, 5, POINT), "not in the model"),
        (lambda: rd.mle_law(FORK.to_rdag(), 5), "InvariantModel"),
        (lambda: rd.variance_laws(rd.RDAG.parse("s: 2, 3; a: 1 -> 2 -> 3"), 5), "its own outcomes"),
        (lambda: rd.variance_laws(FORK, 1), "from n = 2 on"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(rd.RdagError, match=message):
        call()
