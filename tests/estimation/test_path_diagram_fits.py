import json
import pickle
import random
import shutil
import subprocess

import numpy as np
import pytest
import sympy

import rdag_exact as rd
from tests.random_diagrams import random_diagram
from tests.random_models import random_rdag

parse = rd.PathDiagram.parse
S = [[4, 1, 1], [1, 3, 2], [1, 2, 5]]
GENERAL = [
    "z1 -> x, z2 -> y, x -> y -> x; x <-> y",
    "a: x -> y -> z; x <-> y",
    "s: x, y; a: z1 -> x, z2 -> y; b: x -> y -> x; c: z1 <-> z2, x <-> y",
    "z1 -> x, z2 -> y; x <-> y",
]


def given(matrix, variables="xyz"):
    return rd.Sample.from_covariance(matrix, 10, divisor="n", variables=list(variables))


def fitted(model, sample):
    fit = rd.mle(model, sample)
    assert rd.verify(json.loads(json.dumps(fit.certificate)))
    assert str(fit) == str(pickle.loads(pickle.dumps(fit))) and json.dumps(fit.to_dict())
    return fit


def test_one_slope_has_every_maximum():
    fit = fitted(parse("s: x, y, z; t: x -> y -> z -> x"), given(S))
    assert [x.coefficients["t"] for x in fit.solutions] == [2 - sympy.sqrt(3), 2 + sympy.sqrt(3)]


def test_one_slope_against_a_grid():
    model = parse("t: x -> y -> z -> x")
    fit = fitted(model, given(S))
    t, s = np.linspace(-20, 20, 40_001), np.array(S)
    residuals = [s[i, i] - 2 * t * s[i, i - 1] + t**2 * s[i - 1, i - 1] for i in range(3)]
    assert float(fit.coefficients["t"]) == pytest.approx(
        t[np.argmax((1 - t**3) ** 2 / np.prod(residuals, 0))], abs=1e-3
    )
    assert [x.is_mle for x in fit.critical_points].count(False) == fit.critical_point_count - 1 > 0


def test_a_supremum_that_is_only_a_limit_is_no_mle():
    fit = fitted(parse("s: x, y; t: x -> y -> z -> x"), rd.Sample.from_matrix([[1], [2], [2]], list("xyz")))
    assert not fit.exists and "does not attain" in str(fit)


def test_a_maximum_may_tie_with_the_limit():
    # The likelihood rises with (1 − t²)²/(1 + t²)².
    assert fitted(parse("t: x -> y -> x"), given([[1, 0], [0, 1]], "xy")).coefficients == {"t": 0}


def test_a_constant_likelihood_is_a_family():
    fit = fitted(parse("t: x -> y -> x, z -> w -> z"), rd.Sample.from_matrix([[1], [1], [1], [-1]], list("xyzw")))
    assert fit.exists and not fit.unique and fit.coefficients["t"] in fit.free_symbols
    assert "must not be a root" in str(fit)


def test_too_few_samples_give_an_unbounded_likelihood():
    model = parse("s: x, y, z; x -> y -> x, z -> x")
    assert not fitted(model, rd.Sample.from_matrix([[1], [2], [4]], list("xyz"))).exists


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        # A zero column, whose edge colour is shared.
        ("t: x -> y, y -> z; x <-> z", [[1, 2, 4], [0, 0, 0], [3, 1, 1]]),
        # Two errors can be made parallel.
        ("z -> x; x <-> y", [[1, 2], [3, 1], [1, 5]]),
        ("s: y, z; z -> x; x <-> y", [[1, 2], [3, 1], [1, 5]]),
        ("x <-> y <-> z", [[1, 2, 4], [2, 4, 8], [3, 1, 1]]),
        # Where x and y are fitted exactly, I − Λ is singular, but only to first order.
        ("s: x, y; t: x -> y -> x, x -> z; y -> z", [[1], [1], [3]]),
        # Three variances vanish together, at the one slope 1.
        ("t: x -> y -> x, x -> z", [[1], [1], [1]]),
    ],
)
def test_degenerate_data_give_an_unbounded_likelihood(text, rows):
    assert "unbounded" in str(fit := fitted(parse(text), rd.Sample.from_matrix(rows, list("xyz")))) and not fit.exists


def test_a_saturated_fit_is_proved_where_the_parameters_are_identified():
    fit = fitted(parse("a: x -> y; b: y -> z; y <-> z"), given(S))
    assert fit.proved and fit.covariance == sympy.Matrix(S)
    # The instrumental variable estimate cov(x, z)/cov(x, y).
    assert (fit.coefficients["b"], fit.covariances["y", "z"]) == (1, -1)


def test_a_saturated_cycle_is_an_mle_but_not_the_only_one():
    fit = fitted(parse("x -> y -> z -> x"), given(S))
    assert (fit.proved, fit.exists, fit.best_found.is_mle, fit.best_found.gap) == (False, True, True, 0)
    assert abs(fit.best_found.covariance[0, 1] - 1).evalf(30, chop=True) < 1e-25
    assert rd.minimal_polynomial(fit.best_found.coefficients["x", "y"]).degree() == 2


def test_least_squares_is_a_saddle_point_of_the_bow_with_equal_variances():
    # The slopes that give S solve t² − 2t + 1/2 = 0.
    best = fitted(parse("s: x, y; t: x -> y; x <-> y"), given([[2, 2], [2, 3]], "xy")).best_found
    assert best.is_mle and rd.minimal_polynomial(best.coefficients["t"]).all_coeffs() == [2, -4, 1]


@pytest.mark.parametrize("text", GENERAL)
def test_the_best_found_solves_the_score_equations(text):
    model = parse(text)
    sample = rd.simulate(model, 200, seed=2)
    fit = fitted(model, sample)
    point, scores = fit.best_found, rd.score_equations(model, sample)
    assert not fit.proved and point.is_mle is None and point.gap > 0
    with pytest.raises(rd.UndecidedError, match="best_found"):
        fit.coefficients  # noqa: B018
    values = dict(zip(scores.parameters, (x.evalf(50) for x in point.values), strict=True))
    assert all(abs(score.xreplace(values)) < 1e-40 for score in scores)
    saturated = rd.mle(rd.hypotheses.saturated(model.vertices), sample)
    assert float(saturated.log_likelihood - point.log_likelihood) == pytest.approx(float(point.gap), rel=2e-5)


def test_a_diagram_that_is_not_identifiable_names_the_coefficients():
    with pytest.raises(rd.NotApplicableError, match="'a'"):
        rd.mle(parse("a: x -> y; x <-> y; z"), given(S))


def test_a_dag_gives_the_fit_of_the_rdag():
    rdag = random_rdag(random.Random(3))
    model = rd.PathDiagram(rdag.vertex_colours, rdag.edge_colours)
    sample = rd.simulate(model, 20, seed=1)
    assert sample == rd.simulate(rdag, 20, seed=1)
    assert rd.mle(model, sample) == rd.mle(rdag, sample)
    assert (rd.covariance(model) - rd.covariance(rdag)).expand().is_zero_matrix


def test_the_defaults_of_lavaan_give_least_squares():
    fit = fitted(rd.parse_model("y + z ~ x"), given(S))
    assert fit.covariance == sympy.Matrix(S)
    assert list(fit.coefficients.values()) == [sympy.Rational(1, 4)] * 2
    assert fit.covariances["y", "z"] == sympy.Rational(7, 4)


@pytest.mark.parametrize("seed", range(6))
def test_the_matrices_of_a_point(seed):
    point = rd.random_parameters(model := random_diagram(random.Random(seed)), seed=seed)
    inverse = (sympy.eye(4) - point.coefficient_matrix).inv()
    assert point.covariance == inverse * point.variance_matrix * inverse.T == point.concentration.inv()
    assert point.determinant == point.covariance.det()
    assert rd.model_point(model, **point.parameters) == point


def test_simulation_has_the_covariance_of_the_point():
    point = rd.model_point(
        parse(GENERAL[1]), variances=dict.fromkeys("xyz", 2), coefficients={"a": 1}, covariances={("x", "y"): 1}
    )
    found = rd.mle(rd.hypotheses.saturated(list("xyz")), rd.simulate(point, 50_000, seed=0)).covariance
    assert np.array(found, float) == pytest.approx(np.array(point.covariance, float), rel=0.03)
    with pytest.raises(rd.ArgumentError, match="definite"):
        rd.simulate(point, 5, seed=0, covariances={("x", "y"): 3})


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R with lavaan")
@pytest.mark.parametrize("text", GENERAL)
def test_against_lavaan(tmp_path, text):
    model = parse(text)
    rows = (
        np.random.default_rng(1)
        .multivariate_normal(
            np.zeros(len(model.vertices)), np.array(rd.random_parameters(model, seed=2).covariance, float), 300
        )
        .round(3)
    )
    np.savetxt(tmp_path / "data.csv", rows, "%.3f", ",", header=",".join(model.vertices), comments="")
    (tmp_path / "model.lav").write_text(model.to_lavaan())
    script = """fit <- lavaan::sem(readChar("model.lav", 1e4), read.csv("data.csv"))
        table <- lavaan::parameterEstimates(fit); first <- table[table$op == "~", ][1, ]
        cat(first$rhs, first$lhs, first$est, first$se, lavaan::fitMeasures(fit, "logl"))"""
    output = subprocess.run(["Rscript", "-e", script], cwd=tmp_path, capture_output=True, text=True, check=True).stdout
    parent, child, *theirs = output.split()
    best, colour = rd.mle(model, rd.read_sample(tmp_path / "data.csv")).best_found, model.edge_colours[parent, child]
    ours = best.coefficients[colour], best.standard_errors.coefficients[colour], best.log_likelihood
    assert list(map(float, ours)) == pytest.approx(list(map(float, theirs)), rel=1e-3)
