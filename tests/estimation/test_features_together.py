"""The output of each function is good input for the others."""

import json
import pickle
import random

import numpy as np
import pytest
import sympy
from flint import arb, fmpq, nmod

import rdag_exact as rd
from rdag_exact.parametrisations.kinds import parametrisation_of
from tests.random_models import random_rdag

HEADS = rd.frets_heads()
RING = rd.RCON.parse("s: 1, 3; a: 1 -- 2, 3 -- 4; 2 -- 3; 4 -- 1")
MODELS = [
    *(random_rdag(random.Random(seed), 4, compatible=seed % 2) for seed in range(3)),
    *(random_rdag(random.Random(seed), 5, compatible=False).to_rcon() for seed in range(3)),
    RING,
    rd.RCON.parse("s: 1, 2; t: 1 -- 3, 2 -- 3"),
]
FITS = [
    ("a: l1 -> b1, l2 -> b2", HEADS),
    ("a: l1 -> b1 -> b2; l1 -> l2", HEADS),
    ("length: l1, l2; breadth: b1, b2; within: l1 -- b1, l2 -- b2", HEADS),
    ("a: p -> x, p -> y", rd.Sample.from_table({"p": [1, 0], "x": [2, 1], "y": [-2, 1]}, mean="zero")),
]


@pytest.mark.parametrize("model", MODELS)
def test_random_parameters_lie_in_the_model_and_satisfy_its_equations(model):
    point, found = rd.random_parameters(model, seed=1), rd.equations(model)
    assert point.covariance * point.concentration == sympy.eye(len(model.vertices))
    assert point.determinant == point.covariance.det()
    assert rd.is_member(model, covariance=point.covariance).witness == point
    assert rd.model_point(model, concentration=point.concentration) == point != rd.random_parameters(model, seed=2)
    at = dict(zip(found.covariance, point.covariance, strict=True))
    assert not any(x.xreplace(at) for x in (*found.polynomials, *found.linear_invariants))
    values = [x for own in point.parameters.values() for x in own.values()]
    assert [x.xreplace(at) for x in found.parameters.values()] == values
    jacobian = sympy.Matrix(found.polynomials).jacobian(sorted(at, key=str)).xreplace(at) if found else sympy.zeros(0)
    assert jacobian.to_DM().rank() == found.codimension


def test_the_linear_invariants_of_an_rcon_model_are_a_basis():
    found = rd.equations(rd.RCON.parse("s: 1, 2, 3, 4; t: 1 -- 2 -- 3 -- 4 -- 1; 5"))
    # The inverse is circulant too, with three distinct entries, and the fifth vertex has one more.
    assert len(found.linear_invariants) == 15 - 4


@pytest.mark.parametrize("model", MODELS)
def test_the_score_vanishes_where_the_sample_covariance_is_that_of_the_point(model):
    point = rd.random_parameters(model, seed=3)
    scores = rd.score_equations(
        model, rd.Sample.from_covariance(point.covariance, 9, divisor="n", variables=point.variables)
    )
    values = [x for own in point.named_values.values() for x in own.values()]
    assert not any(x.xreplace(dict(zip(scores.parameters, values, strict=True))) for x in scores)
    assert all(x.xreplace(dict(zip(scores.parameters, [2 * x for x in values], strict=True))) for x in scores[:1])


@pytest.mark.parametrize("model", MODELS)
def test_derivatives_are_those_of_the_symbolic_concentration(model):
    symbols, psi = [x for own in rd.colour_symbols(model) for x in own.values()], rd.concentration(model)
    for symbol, own in zip(symbols, parametrisation_of(model).derivatives(symbols), strict=True):
        assert (sympy.SparseMatrix(*psi.shape, own) - psi.diff(symbol)).expand().is_zero_matrix


@pytest.mark.parametrize("model", [MODELS[0], RING])
def test_a_parametrisation_works_in_balls_and_modulo_a_prime(model):
    form, values = parametrisation_of(model), rd.random_parameters(model, seed=0).values
    exact, prime = form.covariance(values), 2**61 - 1
    balls, residues = form.covariance(list(map(arb, values))), form.covariance([nmod(x, prime) for x in values])
    for i, row in enumerate(exact):
        assert all(balls[i][j].overlaps(arb(x)) and residues[i][j] == nmod(fmpq(x), prime) for j, x in row.items())


@pytest.mark.parametrize(("text", "sample"), FITS)
def test_a_fit_lies_in_its_model(text, sample):
    fit = rd.mle(model := rd.parse_model(text), sample)
    for point in fit.solutions:
        for name in "covariance", "concentration", *["cholesky"] * model.directed:
            assert rd.model_point(model, **{name: getattr(point, name)}).parameters == point.parameters
        assert not rd.is_member(model, covariance=point.covariance + sympy.ones(len(model.vertices)))
        given = rd.model_point(fit.rdag, variances=point.variances, coefficients=point.coefficients)
        assert given.covariance == point.covariance
        assert rd.is_member(
            rd.RCON(model.vertices, rd.hypotheses.saturated(model.vertices).edges), covariance=point.covariance
        )


@pytest.mark.parametrize("point", [rd.random_parameters(RING, seed=0), rd.mle(rd.parse_model(FITS[0][0]), HEADS)])
def test_a_large_sample_has_the_covariance_of_its_point(point):
    sigma, found = (np.array(x, float) for x in (point.covariance, rd.simulate(point, 20_000, seed=0).covariance()))
    assert (abs(found - sigma) < 0.05 * np.sqrt(np.outer(sigma.diagonal(), sigma.diagonal()))).all()


def test_equality_and_truth():
    line, data = rd.RDAG.parse("x -> y"), {"x": [1, 2, 4], "y": [1, 0, 2]}
    for ask in rd.mle, rd.stability, rd.score_equations:
        one, same, other = (ask(line, rd.Sample.from_table(data | more)) for more in ({}, {}, {"y": [2, 4, 8]}))
        assert one == same == pickle.loads(pickle.dumps(one)) != other and hash(one) == hash(same)
        assert json.dumps(one.to_dict())
    fit, none = (rd.mle(line, rd.Sample.from_table(data | more)) for more in ({}, {"y": [2, 4, 8]}))
    assert fit and not none and fit.by_colour["y"] != none.by_colour["y"]
    assert fit.to_dict()["solutions"][0]["coefficients"][0]["colour"] == "x -> y"
    assert rd.equations(RING) == rd.equations(RING) != rd.equations(line)
    for result in fit.first_solution, fit.by_colour["y"], rd.stability(line, fit.sample):
        with pytest.raises(rd.NotApplicableError, match="neither true nor false"):
            bool(result)
