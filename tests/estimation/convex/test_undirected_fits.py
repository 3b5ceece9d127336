import itertools
import json
import pickle
import random
from fractions import Fraction

import mpmath
import numpy as np
import pytest
import sympy
from flint import arb, arb_mat

import rdag_exact as rd
from rdag_exact.algebra.balls import to_ball
from rdag_exact.algebra.precision import working_precision
from rdag_exact.estimation.convex import newton, space
from rdag_exact.estimation.convex.iterative import Iterative

HEADS = rd.frets_heads()
RING = rd.RCON.parse("l1 -- b1 -- b2 -- l2 -- l1")
CYCLE = rd.RCON.parse("0 -- 1 -- 2 -- 3 -- 0")


def random_rcon(rng, size, density=0.6):
    edges = [pair for pair in itertools.combinations(range(size), 2) if rng.random() < density]
    return rd.RCON(
        {v: f"s{rng.randrange(size)}" for v in range(size)}, {e: f"t{rng.randrange(2 * size)}" for e in edges}
    )


def of(model, rows, **options):
    return rd.mle(model, rd.Sample.from_matrix(rows, model.vertices, **options))


def noise(seed, size, n):
    return np.round(np.random.default_rng(seed).standard_normal((size, n)), 3)


def is_verified(fit):
    certificate = json.loads(json.dumps(fit.certificate))
    return rd.verify(certificate) and (certificate["claim"]["mle"] != "none") == fit.exists


def scores(model, gap):
    """Return the sum of a matrix over each colour."""
    at = model.position
    sums = [sum(gap[at[v], at[v]] for v in own) for own in model.vertex_classes.values()]
    return sums + [sum(gap[at[v], at[w]] for v, w in own) for own in model.edge_classes.values()]


@pytest.mark.parametrize("seed", range(10))
def test_sixty_digits_solve_the_score_equations(seed):
    model = random_rcon(random.Random(seed), 6)
    fit = of(model, noise(seed, 6, 8))
    with mpmath.workdps(70):
        concentration, sigma, s = (
            mpmath.matrix(x.evalf(65).tolist()) for x in (fit.concentration, fit.covariance, fit.sample.covariance())
        )
        assert max(map(abs, scores(model, concentration**-1 - s))) < 1e-60 > mpmath.norm(concentration**-1 - sigma)
        assert min(mpmath.eigsy(concentration)[0]) > 0
        trace = sum((concentration * s)[i, i] for i in range(6))
        density = 4 * (mpmath.log(mpmath.det(concentration)) - trace - 6 * mpmath.log(2 * mpmath.pi))
        assert abs(fit.log_likelihood.evalf(65) - density) < 1e-58
    assert fit.unique and fit.proved and is_verified(fit)


@pytest.mark.parametrize("seed", range(24))
def test_the_balls_proved_in_floats_hold_the_mle(seed):
    rng, size = random.Random(seed), 5 + seed
    model, y = random_rcon(rng, size, 4 / size), noise(seed, size, size + 2)
    y = (
        np.rint(1000 * y + 10 ** (3 + seed % 3) * y[0]).astype(int)
        * 10 ** (np.arange(size) % (1 + seed % 2 * 2))[:, None]
    )
    sample = rd.Sample.from_matrix(y, model.vertices)
    optimum = Iterative(model, sample, sample.moments(model.vertices))._optimum
    proof = optimum.progress.proof
    with working_precision(200):
        balls = [x + arb(y, radius) for x, y, radius in zip(*proof[:3], strict=True)]
        assert all(wide.contains(narrow) for wide, narrow in zip(balls, optimum.enclose(128), strict=True))


def test_existence_on_the_four_cycle_is_decided_by_the_order_of_the_lines():
    # With two observations, each variable is a line in the plane. No MLE exists if they go round in the cycle's order.
    lines = [(1, 0), (1, 1), (0, 1), (-1, 2)]
    for order in itertools.permutations(range(4)):
        fit = of(CYCLE, [lines[k] for k in order])
        assert fit.exists == ((order[0] - order[2]) % 2 == 1) and is_verified(fit)


@pytest.mark.parametrize("sign", [1, -1])
def test_a_hair_from_the_boundary(sign):
    fit = of(CYCLE, [[1, 0], [1, Fraction(sign, 10**40)], [1, 1], [-1, 1]])
    assert fit.exists == (sign < 0) and is_verified(fit)
    assert ("semidefinite" in repr(fit)) == (sign > 0)


def test_degenerate_samples_are_all_decided_with_a_proof():
    rng, found = random.Random(0), set()
    for _ in range(60):
        model, n = random_rcon(rng, size := rng.randint(2, 5), 0.8), rng.randint(1, 3)
        fit = of(model, [[rng.randint(-2, 2) for _ in range(n)] for _ in range(size)])
        assert is_verified(fit)
        found.add((type(fit.method).__name__, fit.exists))
    assert {("Iterative", True), ("Iterative", False), ("Rational", True), ("Rational", False)} <= found


def test_no_mle_for_a_larger_graph():
    fit = of(rd.RCON(range(24), random_rcon(random.Random(1), 24, 0.3).edges), noise(0, 24, 2))
    assert not fit.exists and is_verified(fit)
    with pytest.raises(rd.NoEstimateError, match="KS = 0"):
        _ = fit.covariance


def test_without_a_stress_or_an_mle_the_answer_is_undecided(monkeypatch):
    monkeypatch.setattr("rdag_exact.estimation.convex.stresses._Stresses._theta", lambda self, matrix: None)
    monkeypatch.setattr("rdag_exact.estimation.convex.iterative._ROUNDS", [(8, 64)])
    with pytest.raises(rd.UndecidedError, match="proves nothing"):
        of(CYCLE, [(1, 0), (1, 1), (0, 1), (-1, 2)])


@pytest.mark.parametrize("exponent", [-400, -90, 400])
def test_scales_past_the_range_of_floats(exponent):
    y, unit = noise(1, 4, 6), Fraction(10) ** exponent
    plain, scaled = of(CYCLE, y), of(CYCLE, [[Fraction(str(x)) * unit for x in y[0]], *y[1:].tolist()])
    ratio = scaled.concentration[0, 1].evalf(40) / plain.concentration[0, 1].evalf(40)
    assert abs(ratio * sympy.Rational(unit) - 1) < 1e-35 and is_verified(scaled)


def test_nearly_equal_variables_get_more_precision():
    y = [[Fraction(str(x)) for x in row] for row in noise(2, 4, 6)]
    fit = of(CYCLE, [y[0], [a + b / 10**15 for a, b in zip(y[0], y[1], strict=True)], *y[2:]])
    assert 1e28 < fit.vertex_concentrations[0] < 1e32 and is_verified(fit)


def test_floats_that_are_dependent_up_to_rounding_are_refused():
    y = np.random.default_rng(0).standard_normal((4, 9))
    y[1] = y[0] / 3
    for model in CYCLE, rd.RCON.parse("0 -- 1; s: 2, 3; 2 -- 3"):
        with pytest.raises(rd.DataError, match="rounding"):
            of(model, y)
        assert is_verified(of(model, y, literal=True))


def test_both_hessians_and_conjugate_gradients_agree(monkeypatch):
    model, y = random_rcon(random.Random(3), 12), noise(3, 12, 20)
    expected = [float(x) for x in of(model, y).edge_concentrations.values()]
    monkeypatch.setattr(space, "_WORKSPACE", 64)
    assert [float(x) for x in of(model, y).edge_concentrations.values()] == pytest.approx(expected, rel=1e-15)
    monkeypatch.setattr(newton, "_MOST_COLOURS_FACTORED", 0)
    assert [float(x) for x in of(model, y).edge_concentrations.values()] == pytest.approx(expected, rel=1e-15)


@pytest.mark.parametrize(
    "model",
    [
        rd.hypotheses.exchangeable(range(4)),
        rd.hypotheses.circular(range(5)),
        rd.hypotheses.exchangeable([(0, 1), (2, 3), (4, 5)]),
        rd.hypotheses.circular([(0, 1), (2, 3), (4, 5)]),
        rd.RCON.parse("s: 1, 2, 3, 4; a: 0 -- 1, 0 -- 2, 0 -- 3, 0 -- 4; b: 1 -- 2, 3 -- 4"),
        rd.RCON.parse("s: 0, 1; t: 2, 3; a: 0 -- 2, 1 -- 3; 0 -- 1"),
    ],
)
def test_a_symmetric_chordal_model_has_a_rational_mle(model):
    size = len(model.vertices)
    fit = of(model, noise(4, size, 7))
    assert all(x.is_Rational for x in fit.concentration) and fit.concentration * fit.covariance == sympy.eye(size)
    assert not any(scores(model, fit.covariance - fit.sample.covariance())) and fit.concentration.is_positive_definite
    assert fit.determinant == fit.covariance.det() and fit.certificate["claim"]["error"] == "0" and is_verified(fit)
    constant = of(model, [[1, 2]] * size)
    assert not constant.exists and is_verified(constant)


def test_the_four_cycle_on_the_head_data():
    fit, s = rd.mle(RING, HEADS), HEADS.covariance(RING.vertices)
    assert float(25 * sympy.log(fit.determinant / s.det())) == pytest.approx(0.749843, abs=1e-6)
    assert fit.covariance[0, 1] == s[0, 1] and fit.covariance[0, 2] != s[0, 2]
    assert rd.minimal_polynomial(fit.covariance[0, 2]).degree() == 5
    assert float(fit.bic - fit.aic) == pytest.approx(12 * (np.log(25) - 2))
    with pytest.raises(rd.NotApplicableError, match="vertex_concentrations"):
        _ = fit.coefficients


@pytest.mark.parametrize(("size", "density", "common"), [(5, 0.6, 0), (14, 0.2, 0), (7, 0.5, 10**9)])
def test_the_determinant_encloses_that_of_the_concentrations(size, density, common):
    rng = random.Random(size)
    shared = [common * rng.randint(-9, 9) for _ in range(20)]
    fit = of(random_rcon(rng, size, density), [[x + rng.randint(-9, 9) for x in shared] for _ in range(size)])
    ((determinant, power),) = fit.first_solution.determinant_factors
    balls = {bits: determinant.number.ball(bits) for bits in (64, 128, 512)}
    with working_precision(1500):
        expected = arb_mat([list(map(to_ball, row)) for row in fit.concentration.tolist()]).det()
    assert power == -1 and all(x.contains(expected) and x.rel_accuracy_bits() > bits - 20 for bits, x in balls.items())


def test_the_fit_is_good_input():
    fit = rd.mle(RING, HEADS)
    copy = pickle.loads(pickle.dumps(fit))
    assert copy == fit and copy.edge_concentrations == fit.edge_concentrations and json.dumps(copy.to_dict())
    for name in "covariance", "concentration":
        assert rd.model_point(RING, **{name: getattr(fit, name)}) == fit.first_solution
        assert not rd.is_member(rd.RCON.parse("l1 -- b1 -- b2 -- l2"), **{name: getattr(fit, name)})
    again = rd.model_point(RING, concentration=fit.concentration).covariance
    assert np.allclose(np.array(again, float), np.array(fit.covariance, float), rtol=1e-15)
    assert rd.mle(RING, rd.simulate(fit, 9, seed=0)).exists


def test_separate_components_have_covariance_zero():
    assert of(rd.RCON.parse("s: 0, 4; 0 -- 1 -- 2 -- 3 -- 0"), noise(5, 5, 9)).covariance[0, 1] == 0


def test_refusals():
    with pytest.raises(rd.NotApplicableError, match="rational data"):
        of(CYCLE, [[sympy.Symbol("a"), 1], [1, 2], [3, 1], [1, 1]])
    with pytest.raises(rd.LimitError):
        of(rd.RCON(range(4000), [(k, (k + 1) % 4000) for k in range(4000)]), noise(0, 4000, 3))


@pytest.mark.slow
def test_five_hundred_variables():
    model = random_rcon(random.Random(0), 500, 0.012)
    fit = of(model, y := noise(0, 500, 600))
    gap = np.linalg.inv(np.array(fit.concentration, float)) - y @ y.T / 600
    assert max(map(abs, scores(model, gap))) < 1e-12


def test_the_command(rdag, tmp_path):
    (model := tmp_path / "ring.txt").write_text("0 -- 1 -- 2 -- 3 -- 0")
    (data := tmp_path / "data.csv").write_text("0,1,2,3\n" + "\n".join(",".join(map(str, x)) for x in noise(0, 9, 4)))
    record = json.loads(rdag("mle", model, data, "--json", "--certificate", tmp_path / "fit.json")[1])
    assert record["unique"] and record["solutions"][0]["edge_concentrations"][0]["colour"] == "0 -- 1"
    assert "valid" in rdag("verify", tmp_path / "fit.json")[1]


@pytest.mark.parametrize("kind", [float, object])
@pytest.mark.parametrize("seed", range(4))
def test_the_hessian_in_stretches_is_the_trace_that_defines_it(seed, kind, monkeypatch):
    monkeypatch.setattr(space, "_WORKSPACE", 64)
    own = space.Space(random_rcon(random.Random(seed), 9).numbered)
    factor = np.random.default_rng(seed).integers(-9, 9, (9, 9))
    products = [factor @ factor.T @ (own.pattern == c) for c in range(own.dimension)]
    expected = [[np.trace(a @ b) for b in products] for a in products]
    assert own.hessian((factor @ factor.T).astype(kind)).tolist() == expected


@pytest.mark.parametrize("seed", range(4))
def test_a_step_in_floats_cubes_the_error(seed):
    own = space.Space(random_rcon(random.Random(seed), 9).numbered)
    rng = np.random.default_rng(seed)
    best = rng.uniform(-1, 1, own.dimension) + 9 * (np.arange(own.dimension) < own.split)
    statistics = own.traces(np.linalg.inv(own.matrix(best)))
    start = best + 1e-3 * rng.uniform(-1, 1, own.dimension)
    step, _ = newton.FloatNewton(own, statistics, start).step()
    assert abs(start + step - best).max() < 1e-9


@pytest.mark.parametrize("seed", range(6))
def test_columns_of_very_different_sizes_with_one_colour_are_fitted(seed):
    y = np.random.default_rng(seed).normal(size=(3, 12)) * [[1e-15], [1e15], [1]]
    assert is_verified(of(rd.RCON.parse("t: a -- b -- c"), y))
