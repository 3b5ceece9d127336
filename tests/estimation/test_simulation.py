import pickle
import random

import numpy as np
import pytest
import sympy

import rdag_exact as rd
from tests.random_models import random_rdag

FORK = rd.example("0.1")


@pytest.mark.parametrize("seed", range(8))
def test_a_large_sample_has_the_covariance_of_the_model(seed):
    model = random_rdag(random.Random(seed), 5, compatible=seed % 2)
    point, symbols = rd.random_parameters(model, seed=seed), rd.colour_symbols(model)
    at = {symbols.edges[t]: x for t, x in point.coefficients.items()}
    at |= {symbols.vertices[s]: x for s, x in point.variances.items()}
    sigma = np.array(rd.covariance(model).xreplace(at), float)
    found = np.array(rd.simulate(model, 20_000, seed=seed).covariance(), float)
    assert (abs(found - sigma) < 0.05 * np.sqrt(np.outer(sigma.diagonal(), sigma.diagonal()))).all()


def test_seeds():
    given = rd.random_parameters(FORK, seed=3).parameters
    drawn = rd.simulate(FORK, 4, seed=3).matrix()
    assert drawn == rd.simulate(FORK, 4, seed=3, **given).matrix() == rd.simulate(FORK, 9, seed=3).matrix()[:, :4]
    assert drawn != rd.simulate(FORK, 4, seed=4, **given).matrix()


def test_random_parameters_have_the_law_of_section_6():
    point = rd.random_parameters(rd.families.complete(80), seed=0)
    coefficients, variances = (np.array(list(part.values()), float) for part in (point.coefficients, point.variances))
    assert 0.25 <= abs(coefficients).min() < 0.26 < 0.99 < abs(coefficients).max() <= 1
    assert abs(coefficients.mean()) < 0.05
    assert 0 < variances.min() < 0.1 < 0.9 < variances.max() <= 1


def test_algebraic_parameters_are_taken():
    sample = rd.simulate(
        FORK, 5_000, seed=0, coefficients={"red": sympy.sqrt(3)}, variances={"blue": "1/4", "black": 1}
    )
    assert abs(rd.mle(FORK, sample).coefficients["red"] - sympy.sqrt(3)) < 0.03


@pytest.mark.parametrize(
    "options",
    [
        {"n": 0},
        {"n": 10**12},
        {"seed": -1},
        {"coefficients": {}},
        {"coefficients": {"red": 1, "green": 1}},
        {"coefficients": [1]},
        *({"coefficients": {"red": x}} for x in ["x", sympy.I, sympy.Symbol("x"), 10**400, float("nan"), 1e30, None]),
        {"variances": {"blue": 0, "black": 1}},
    ],
)
def test_bad_arguments(options):
    with pytest.raises(rd.RdagError):
        rd.simulate(FORK, **{"n": 3, "seed": 0, **options})


def test_at_five_observations_the_uncoloured_mle_mostly_does_not_exist():
    table = rd.compare_estimators("n", [5, 200], trials=30)
    coloured, plain, coloured_later, plain_later = table.rows
    assert coloured.no_mle == 0
    assert plain.no_mle > 0.5
    assert coloured_later.median < min(plain_later.median, coloured.median)
    for trial in table.trials:
        model = rd.families.random_model(10, 0.5, 5, seed=trial.seed)
        if trial.estimator == "uncoloured":
            assert trial.exists == (max(len(model.parents(v)) for v in model.vertices) < trial.value)
        assert trial.exists or trial.distance is None


def test_a_distance_agrees_with_floating_point_regression():
    [_, trial] = rd.compare_estimators("density", [0.7], vertices=5, n=30, trials=1, seed=2).trials
    model = rd.families.random_model(5, 0.7, 5, seed=trial.seed)
    truth = rd.random_parameters(model, seed=trial.seed)
    y = dict(zip(model.vertices, np.array(rd.simulate(model, 30, seed=trial.seed).matrix(), float), strict=True))
    errors = []
    for v in model.vertices:
        design = np.array([y[p] for p in model.parents(v)]).reshape(-1, 30).T
        fitted = np.linalg.lstsq(design, y[v])[0]
        errors += [
            x - truth.coefficients[model.edge_colours[p, v]] for p, x in zip(model.parents(v), fitted, strict=True)
        ]
        errors.append(np.mean((y[v] - design @ fitted) ** 2) - truth.variances[model.vertex_colours[v]])
    assert trial.distance == pytest.approx(np.linalg.norm(np.array(errors, float)))


def test_the_table_repeats_and_exports():
    table = rd.compare_estimators("colours", [1, 3], vertices=4, n=1, density=1, trials=2)
    assert table == pickle.loads(
        pickle.dumps(rd.compare_estimators("colours", [1, 3], vertices=4, n=1, density=1, trials=2))
    )
    assert table.to_csv().splitlines()[2] == "1,uncoloured,1.0,0.0,,,"
    assert list(table.to_pandas()["colours"]) == [1, 1, 3, 3]
    assert not table.report().certain
    assert "<svg" in table.to_svg()


@pytest.mark.parametrize(
    "options", [{"by": "size"}, {"n": 5}, {"values": []}, {"values": [5, 0]}, {"density": 2}, {"trials": 10**9}]
)
def test_bad_comparisons(options):
    with pytest.raises(rd.RdagError):
        rd.compare_estimators(**options)
