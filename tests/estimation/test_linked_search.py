import json
import pickle
import random
from pathlib import Path

import numpy as np
import pytest
import sympy
from scipy.optimize import minimize

import rdag_exact as rd
from rdag_exact.estimation.linked import groups
from tests.estimation.test_linked_groups import fitted, general, profile
from tests.random_models import alterations, random_rdag


def stored(fit):
    return json.loads(json.dumps(fit.certificate))


def disagreeing(variances, shared, seed, noise=0.3, private=0):
    """Data in which each child has slopes of its own."""
    rng, model = np.random.default_rng(seed), general(variances, shared, private)
    table = {v: rng.normal(size=20).round(2) for v in model.vertices}
    for s in range(variances):
        signal = sum(rng.normal() * table[f"p{s}_{j}"] for j in range(shared + private))
        table[s] = (signal + noise * table[s]).round(2)
    return model, table


def mirrored(*centres):
    """One shared slope, with residuals 1 + (a − centre)²."""
    model = rd.RDAG(range(len(centres) + 1), {(0, k): "a" for k in range(1, len(centres) + 1)})
    return model, rd.Sample.from_matrix([[1, 0], *([x, 1] for x in centres)], model.vertices)


@pytest.fixture
def without_algebra(monkeypatch):
    monkeypatch.setattr(groups.GroupFit, "_eliminates", lambda self: False)


@pytest.mark.parametrize(
    ("shape", "seed"),
    [((4, 3), 0), ((5, 4), 1), *(pytest.param((6, 3), k, marks=pytest.mark.slow) for k in range(4))],
)
def test_no_start_of_an_optimiser_beats_the_proved_maximum(shape, seed):
    model, table = disagreeing(*shape, seed, private=1)
    fit, value = rd.mle(model, rd.Sample.from_table(table, mean="zero")), profile(model, table)
    starts = np.random.default_rng(0).normal(0, 1.5, (15, len(fit.coefficients)))
    best = min(minimize(value, start, jac=True).fun for start in starts)
    assert float(sympy.log(fit.determinant)) < best + 1e-8 and fit.unique
    assert np.abs(value(list(map(float, fit.coefficients.values())))[1]).max() < 1e-9
    assert rd.verify(certificate := stored(fit)) and len(certificate["evidence"]["groups"][0]["tree"]) > 1


@pytest.mark.parametrize("seed", [*range(15), 92, *(pytest.param(k, marks=pytest.mark.slow) for k in range(93, 150))])
def test_a_certificate_is_made_exactly_where_algebra_finds_one_maximum(seed):
    rng = random.Random(seed)
    while (model := random_rdag(rng, 5, compatible=False)).numbered.clash is None:
        pass
    n, largest = rng.randint(2, 5), rng.choice([2, 9, 10**12])
    table = {v: [rng.randint(-largest, largest) for _ in range(n)] for v in model.vertices}
    fit = rd.mle(model, rd.Sample.from_table(table, "zero"))
    if fit.solution_count > 1:
        assert fit.certificate is None
    elif fit.exists:
        assert rd.verify(certificate := stored(fit)) and holds(certificate["claim"], fit)


def holds(claim, fit):
    point, zeros = fit.first_solution, dict.fromkeys(fit.free_symbols, 0)
    values = [sympy.sympify(x.xreplace(zeros)) for x in (*point.coefficients.values(), *point.variances.values())]
    intervals = [list(map(sympy.Rational, ends)) for ends in claim["coefficients"] + claim["variances"]]
    return all(low <= x <= high for x, (low, high) in zip(values, intervals, strict=True))


def test_the_search_and_the_algebra_give_the_same_numbers():
    model, table = disagreeing(3, 2, 0, noise=9)
    fit = rd.mle(model, rd.Sample.from_table(table, mean="zero"))
    other = rd.RDAG(model.vertices[::-1], model.edge_colours)
    again, slope = rd.mle(other, rd.Sample.from_table(table, mean="zero")), fit.coefficients[0]
    assert not slope.is_in_field and fit.solutions[0] in fit.critical_points
    assert again.coefficients == fit.coefficients and hash(again.coefficients[0]) == hash(slope)
    polynomial = rd.minimal_polynomial(slope)
    assert polynomial.degree() == 13 and abs(polynomial.eval(slope.evalf(900)) / polynomial.LC()) < sympy.Float(
        "1e-800"
    )
    assert "CRootOf" in json.dumps(fit.to_dict()) and pickle.loads(pickle.dumps(fit)).coefficients == fit.coefficients


def test_a_low_degree_is_recognised_in_a_group_that_algebra_cannot_take():
    """The slopes are symmetric under permutation, so the one maximum has them equal, and solves a cubic."""
    model, table = general(6, 3), {}
    for s in range(6):
        table |= {f"p{s}_{j}": [int(k == j) for k in range(4)] for j in range(3)}
        table[s] = [*(s // 3 + (j == s % 3) for j in range(3)), 3 + s // 3]
    fit = rd.mle(model, rd.Sample.from_table(table, mean="zero"))
    first, second, third = fit.coefficients.values()
    assert first == second == third and rd.minimal_polynomial(first).degree() == 3


def test_slopes_that_agree_are_rational():
    model, table = general(5, 4), {}
    for s in range(5):
        table |= {f"p{s}_{j}": [int(k == j) for k in range(5)] for j in range(4)} | {s: [1, 2, 3, "1/7", s + 1]}
    fit = rd.mle(model, rd.Sample.from_table(table, mean="zero"))
    assert list(fit.coefficients.values()) == [1, 2, 3, sympy.Rational(1, 7)] and rd.verify(stored(fit))


@pytest.mark.parametrize("power", [9, 40])
def test_nearly_collinear_parents_and_tiny_residuals(power):
    rng, model, tiny = random.Random(power), general(4, 3), sympy.Rational(1, 10**power)
    table = {v: [rng.randint(-99, 99) for _ in range(12)] for v in model.vertices}
    for s in range(4):
        table[f"p{s}_1"] = [x + tiny * y for x, y in zip(table[f"p{s}_0"], table[f"p{s}_1"], strict=True)]
        table[s] = [x + tiny * y for x, y in zip(table[f"p{s}_2"], table[s], strict=True)]
    sample = rd.Sample.from_table(table, mean="zero")
    fit, scores = rd.mle(model, sample), rd.score_equations(model, sample)
    values = [x.evalf(500) for x in (*fit.variances.values(), *fit.coefficients.values())]
    assert all(abs(x.xreplace(dict(zip(scores.parameters, values, strict=True)))) < 1e-250 for x in scores)
    assert rd.verify(stored(fit))


def test_a_tie_without_algebra_is_not_passed_off_as_the_mle(without_algebra):
    fit = rd.mle(*mirrored(2, -2))
    assert fit.exists and not fit.proved and fit.certificate is None and "may not be the MLE" in repr(fit)
    for name in "coefficients", "unique", "solutions", "bic":
        with pytest.raises(rd.UndecidedError):
            getattr(fit, name)
    best = fit.best_found
    assert best.is_mle is None and 0 < best.gap < 0.01 and rd.minimal_polynomial(best.coefficients["a"]).degree() == 2
    assert fit.to_dict()["solutions"] is None


def test_the_better_of_two_close_maxima_is_found(without_algebra):
    model, sample = mirrored(5, 5, -5, "-5.01")
    assert rd.mle(model, sample).coefficients["a"] > 4


def test_a_flat_maximum_without_algebra_still_decides_existence(without_algebra):
    fit = rd.mle(*mirrored(1, -1))
    assert fit.exists and not fit.proved and "not found" in repr(fit) and fit.to_dict()["best_found"] is None
    with pytest.raises(rd.UndecidedError, match="no local maximum was confirmed"):
        fit.best_found  # noqa: B018


def test_the_covariance_of_a_large_fit_is_the_inverse_of_its_concentration():
    model = rd.RDAG(range(-1, 16), {(i, j): j - i for j in range(16) for i in range(max(j - 3, 0), j)})
    fit = rd.mle(model, rd.simulate(model, 80, seed=0))
    assert fit.covariance[0, 1] == 0 and fit.covariance[1, 1].is_Rational and fit.covariance[16, 16].is_Atom
    assert abs((fit.covariance.evalf(40) * fit.concentration.evalf(40) - sympy.eye(17)).norm(1)) < 1e-30
    assert rd.is_member(model, covariance=fit.covariance).witness.coefficients == fit.coefficients


def test_the_matrices_of_a_fit_of_high_degree_are_in_its_model():
    model, table = disagreeing(4, 3, 0, noise=9)
    fit = rd.mle(model, rd.Sample.from_table(table))
    assert rd.is_member(model, covariance=fit.covariance).witness.variances == fit.variances
    assert rd.is_member(model, concentration=fit.concentration)


def test_the_stored_certificate_stays_valid():
    assert rd.verify(json.loads(Path(__file__).with_name("linked_format_1.json").read_text()))


def test_a_false_maximum_cannot_be_certified():
    good, other = (stored(rd.mle(*mirrored(*centres))) for centres in [(5, 5, -5, "-5.1"), (5, "5.1", -5, -5)])
    (evidence,) = good["evidence"]["groups"]
    worse = rd.mle(*mirrored(5, 5, -5, "-5.1")).critical_points[0].coefficients["a"]
    evidence["centre"] = [[0, f"{int(worse.evalf(60) * 2**150)}/{2**150}"]]
    good["claim"] |= {"coefficients": [["-9", "0"]], "variances": [["0", "999"]] * 5}
    for boxes in evidence, other["evidence"]["groups"][0]:
        for tree in boxes["tree"], [None], [], None:
            for well in boxes["well"], boxes["root"]:
                attempt = evidence | {"tree": tree, "well": well, "root": boxes["root"]}
                assert not rd.verify(good | {"evidence": {"groups": [attempt]}})


def test_no_altered_certificate_with_a_false_claim_is_accepted():
    model = rd.RDAG.parse("a: p -> x, p -> y; b: q -> x, q -> y; r -> x")
    table = {"p": [1, 0, 0], "q": [2, 0, 0], "r": [0, 0, 1], "x": [2, 1, 3], "y": [-1, 2, 0]}
    for altered in alterations(stored(fitted(model, **table))):
        if rd.verify(altered):
            record, claim = altered["model"], altered["claim"]
            edges = zip(zip(record["tails"], record["heads"], strict=True), record["edge_colours"], strict=True)
            own, data = rd.RDAG(dict(enumerate(record["vertex_colours"])), dict(edges)), claim["data"]
            mean = data["mean"] if data["mean"] == "estimate" else dict(enumerate(data["mean"]))
            fit = rd.mle(own, rd.Sample.from_matrix(data["observations"], own.vertices, mean))
            assert fit.solution_count == 1 and len(fit.free_symbols) == len(claim["directions"]) and holds(claim, fit)


def test_a_worked_example_keeps_its_plain_numbers():
    model, table = general(4, 2), {}
    for s, centre in enumerate([(0, 1), (2, 1), (1, 3), (1, -1)]):
        table |= {f"p{s}_0": [1, 0, 0], f"p{s}_1": [0, 1, 0], s: [*centre, 5]}
    assert rd.mle(model, rd.Sample.from_table(table, "zero")).coefficients == {0: 1, 1: 1}


def test_matrices_with_a_zero_that_is_not_proved_are_built_and_pickled():
    """The last slope is 0 by symmetry, in a group whose degree is too high to prove that."""
    rng, table = np.random.default_rng(0), {}
    edges = {(f"p{s}_{j}", s): j for s in range(5) for j in range(4)}
    model = rd.RDAG(dict.fromkeys(v for edge in edges for v in edge), edges)
    for v in model.vertices:
        table[v] = [0] * 12 + [1] if str(v).endswith("_3") else [*rng.integers(-9, 9, 12).tolist(), 0]
    fit = rd.mle(model, rd.Sample.from_table(table, mean="zero"))
    matrix, place = fit.coefficient_matrix, (model.position[0], model.position["p0_3"])
    assert float(matrix[place]) == 0 and matrix[place] == fit.coefficients[3]
    assert pickle.loads(pickle.dumps(matrix)) == matrix == pickle.loads(pickle.dumps(fit)).coefficient_matrix


@pytest.mark.parametrize("shape", [(30, 1), pytest.param((20, 2), marks=pytest.mark.slow)])
def test_many_variances_with_few_slopes_are_proved_by_bisecting_the_slopes(shape):
    model, table = disagreeing(*shape, 0, noise=1)
    fit, value = rd.mle(model, rd.Sample.from_table(table, mean="zero")), profile(model, table)
    best = min(minimize(value, start, jac=True).fun for start in np.random.default_rng(0).normal(size=(8, shape[1])))
    assert float(sympy.log(fit.determinant)) < best + 1e-8
    certificate = stored(fit)
    assert rd.verify(certificate) and certificate["evidence"]["groups"][0]["tree"] is None
