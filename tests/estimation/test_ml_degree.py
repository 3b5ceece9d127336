import pickle
import random

import pytest
import sympy

import rdag_exact as rd
from tests.random_models import disguised, random_rdag

DEGREES = {
    "blue: 1, 2; a: 3 -> 1, 3 -> 2": 1,
    "a: 3 -> 1, 3 -> 2": 3,
    "a: p -> 1, p -> 2, p -> 3": 5,
    "a: p -> 1, p -> 2; b: q -> 1, q -> 2": 3,
    "a: p -> 1, r -> 2; b: q -> 1, s -> 2": 5,
    "a: p -> 1, r -> 2, t -> 3; b: q -> 1, s -> 2, u -> 3": 13,
    "a: p -> 1, p -> 2; b: 1 -> 3, 2 -> 4": 9,
}


@pytest.mark.parametrize(("text", "degree"), DEGREES.items())
def test_known_degrees_for_every_seed(text, degree):
    model = rd.RDAG.parse(text)
    counts = [rd.ml_degree(disguised(random.Random(seed), model), seed=seed) for seed in range(4)]
    assert list(map(int, counts)) == [degree] * 4
    assert counts[0].proved == (degree == 1) == ("random" not in repr(counts[0]))
    assert pickle.loads(pickle.dumps(counts[0])) == degree


@pytest.mark.parametrize(
    "text", ["a: 3 -> 1, 3 -> 2", "a: 1 -> 2, 2 -> 3; 1 -> 3", "a: p -> 1, p -> 2; b: q -> 1, q -> 2"]
)
def test_the_degree_counts_the_solutions_of_the_score_equations(text):
    model, rng = rd.RDAG.parse(text), random.Random(0)
    sample = rd.Sample.from_table({v: [rng.randint(-99, 99) for _ in range(7)] for v in model.vertices})
    scores, separating, inverse = rd.score_equations(model, sample), sympy.Symbol("u"), sympy.Symbol("t")
    variances = scores.parameters[: len(model.vertex_colour_keys)]
    equations = [*scores.polynomials, inverse * sympy.prod(variances) - 1, separating - scores.parameters[-1]]
    equations = [sympy.Poly(x).clear_denoms()[1].as_expr() for x in equations]
    basis = sympy.groebner(equations, inverse, *scores.parameters, separating, order="grevlex", modulus=32003)
    assert sympy.degree(basis.fglm("lex").exprs[-1], separating) == int(rd.ml_degree(model))


@pytest.mark.parametrize("seed", range(10))
def test_the_score_equations_are_the_derivatives_of_the_likelihood(seed):
    model = random_rdag(random.Random(seed), 4, compatible=False)
    scores, psi, at = rd.score_equations(model), rd.concentration(model), model.position
    trace = sum(psi[at[v], at[w]] * x * (1 if v == w else 2) for (v, w), x in scores.covariances.items())
    likelihood = -sum(map(sympy.log, rd.variance_matrix(model).diagonal())) - trace
    assert all((likelihood.diff(x) - score).expand() == 0 for x, score in scores.by_parameter.items())
    assert len(scores) == model.dimension and repr(scores)
