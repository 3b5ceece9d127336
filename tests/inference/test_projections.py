import random

import pandas as pd
import pytest
import sympy

import rdag_exact as rd
from tests.inference.definitions import averaged, integer_sample, random_invariant_model

FORK = rd.InvariantModel([1, 2, 3], [(1, 2), (1, 3)], "(2 3)")


@pytest.mark.parametrize("seed", range(25))
def test_the_mle_is_the_balanced_projection(seed):
    rng = random.Random(seed)
    model = random_invariant_model(rng, 6)
    sample = integer_sample(rng, model.vertices, 12, rng.choice(["zero", "estimate"]))
    covariance, fit = sample.covariance(model.vertices), rd.mle(model, sample)
    omega = rd.balance(model, rd.projection(model, sample))
    assert rd.balance(model, covariance) == averaged(model, covariance)
    assert rd.projection(model, fit.covariance) == omega
    assert rd.completion(model, omega) == fit.covariance
    assert rd.projection(model, fit.concentration) == fit.concentration
    parameters = rd.cholesky_parameters(model, omega)
    assert all(parameters[block] == parameters[orbit[0]] for orbit in model.orbits for block in orbit)
    assert sympy.prod(residual.det() for _, residual in parameters.values()) == fit.determinant


@pytest.mark.parametrize("seed", range(40))
def test_madsens_criterion_and_the_thresholds(seed):
    rng = random.Random(seed)
    model = random_invariant_model(rng)
    least = max(-(-len(model.blocks[v] + model.parent_variables(v)) // len(model.orbit(v))) for v in model.blocks)
    found = rd.thresholds(model)
    assert (found.existence, found.uniqueness) == (least, least)
    for n in range(1, least + 2):
        assert bool(rd.madsen_criterion(model, integer_sample(rng, model.vertices, n))) == (n >= least)
        degenerate = rd.Sample.from_table({v: rng.choices([0, 1], k=n) for v in model.vertices}, "zero")
        fit = rd.mle(model, degenerate)
        assert bool(rd.madsen_criterion(model, degenerate)) == fit.exists == fit.unique


def test_symbolic_maps():
    omega = rd.invariant_matrix(FORK)
    a, b, c = omega[0, 0], omega[0, 1], omega[1, 1]
    sigma = rd.completion(FORK, omega)
    assert sigma[1, 2] == b**2 / a
    assert sympy.cancel(sigma.inv()[1, 2]) == 0
    assert rd.projection(FORK, sigma) == omega == rd.balance(FORK, omega)
    slope, residual = rd.cholesky_parameters(FORK, omega)[3]
    assert (slope[0], sympy.cancel(residual[0] - c + b**2 / a)) == (b / a, 0)


def test_floats_roots_and_frames():
    root = sympy.sqrt(2)
    assert rd.completion(FORK, [[2, root, root], [root, 3, 0], [root, 0, 3]])[1, 2] == 1
    frame = pd.DataFrame([[0.3, 0, 0.1], [0, 0.2, 0], [0.1, 0, 1]], columns=[3, 2, 1], index=[3, 2, 1])
    assert list(rd.balance(FORK, frame)[:2, :2] * 20) == [20, 1, 1, 5]


@pytest.mark.parametrize(
    ("matrix", "message"),
    [
        ([[1, 0], [0, 1]], "must be 3 by 3"),
        ([[1, 0, 0], [1, 1, 0], [0, 0, 1]], "not symmetric in row 2, column 1"),
        ([[1, 0, 2], [0, 1, 0], [2, 0, 1]], "not positive definite on the block 3"),
        ([[1, 0, 0], [0, "x", 0], [0, 0, 1]], "not a finite number"),
        ([[1, 0, 0], [0, -sympy.sqrt(2), 0], [0, 0, 1]], "not positive definite"),
        ([[1, sympy.I, 0], [sympy.I, 1, 0], [0, 0, 1]], "real"),
        (pd.DataFrame([[1, 0, 0]] * 3, columns=list("abc")), "labels"),
    ],
)
def test_refusals(matrix, message):
    with pytest.raises(rd.ArgumentError, match=message):
        rd.completion(FORK, matrix)


def test_a_frame_whose_rows_and_columns_differ_in_order_is_read_by_name():
    import pandas as pd

    frame = pd.DataFrame([[1, 2], [2, 1]], columns=["a", "b"], index=["b", "a"])
    assert rd.projection(rd.hypotheses.saturated(["a", "b"]), frame) == sympy.Matrix([[2, 1], [1, 2]])


def test_parents_that_are_singular_in_symbols_are_refused():
    x, model = sympy.Symbol("x"), rd.InvariantModel({"p": [1, 2], "c": [3]}, [("p", "c")])
    with pytest.raises(rd.ArgumentError, match="not positive definite"):
        rd.completion(model, [[x, x, 0], [x, x, 0], [0, 0, 1]])
