import pickle
import random

import numpy as np
import pytest
import sympy
from scipy.optimize import least_squares

import rdag_exact as rd
from tests.random_diagrams import random_diagram


def floats(matrix):
    return np.array(matrix, float)


def least_misfit(model, sigma):
    """Search in floats for a Λ that gives (I − Λ)Σ(I − Λ)ᵀ its zeros and ties, relative to its determinant."""
    graph, rng = model.numbered, np.random.default_rng(0)
    colours = {(i, i): ("vertex", s) for i, s in enumerate(graph.vertex_colour)}
    colours |= {(max(i, j), min(i, j)): c for i, j, c in graph.covariances}
    firsts = {colour: place for place, colour in colours.items()}
    places = list(zip(*np.tril_indices(graph.size), strict=True))

    def misfit(slopes):
        a = np.eye(graph.size)
        a[list(graph.heads), list(graph.tails)] = -slopes[list(graph.edge_colour)]
        omega = a @ sigma @ a.T
        gaps = [omega[p] - (omega[firsts[colours[p]]] if p in colours else 0) for p in places]
        return np.array(gaps) / abs(np.linalg.det(omega)) ** (1 / graph.size)

    return min(least_squares(misfit, rng.normal(size=graph.edge_colour_count + 1), max_nfev=30).cost for _ in range(3))


def test_yes_has_a_point_and_no_withstands_a_numerical_search():
    rng, answers = random.Random(0), []
    for seed in range(16):
        model = random_diagram(rng, size=3 + (seed % 4 == 0), covariances=0.5)
        point = rd.random_parameters(model, seed=seed)
        for name in "covariance", "concentration":
            found = rd.model_point(model, **{name: getattr(point, name)})
            assert np.allclose(floats(found.covariance), floats(point.covariance))
        other = point.covariance + sympy.ones(len(model.vertices))
        answers.append(bool(verdict := rd.is_member(model, covariance=other)))
        if verdict:
            assert np.allclose(floats(verdict.witness.covariance), floats(other))
        else:
            assert least_misfit(model, floats(other)) > 1e-12
    assert 3 < sum(answers) < 13


def test_only_real_parameters_with_an_invertible_system_count():
    # With one slope t and one variance, the correlation is 2t/(1 + t²), which needs t = 2 ± √3 to be 1/2.
    loop = rd.PathDiagram.parse("s: x, y; t: x -> y -> x")
    assert rd.is_member(loop, covariance=[[2, 1], [1, 2]]).witness.coefficients["t"] == 2 - sympy.sqrt(3)
    # Unequal variances leave t = ±1 as solutions of the equal errors, where I − Λ is singular.
    assert not rd.is_member(rd.PathDiagram.parse("s: x, y; t: x -> y -> x; x <-> y"), covariance=[[2, 1], [1, 3]])
    # The second error has the variance 4 − 2t + t², which is at least 3.
    bow = rd.parse_model("s: x, y; x -> y; x <-> y")
    assert not rd.is_member(bow, covariance=[[1, 1], [1, 4]]) and rd.is_member(bow, covariance=[[2, 1], [1, 2]])
    assert "not positive definite" in str(rd.is_member(loop, covariance=[[1, 2], [2, 1]]))


def test_the_verma_constraint_is_no_independence_but_is_enforced():
    edges = "1 -> 2 -> 3 -> 4; 1 -> 3; 2 <-> 4"
    verma, larger = rd.parse_model(edges), rd.parse_model(f"{edges}; 1 -> 4")
    assert rd.is_submodel(verma, larger)
    assert not rd.is_member(verma, covariance=rd.random_parameters(larger, seed=1).covariance)


def test_a_point_outside_a_diagram_of_the_same_dimension_refutes_containment():
    first, second = rd.parse_model("x <-> y <-> z"), rd.parse_model("x, y, z; y <-> x <-> z")
    assert rd.is_submodel(first, second).witness.inv()[1, 2] != 0


@pytest.mark.parametrize(
    "text",
    [
        "a: l1 -> b1, l2 -> b2; l1 <-> l2; b1 <-> b2",
        "l1 -> b1 -> b2 -> l2 -> l1",
        "a: l1 -> b1 -> b2 -> l2 -> l1",
        "l1 -> b1; l1 -> b2; b1 <-> b2; l2",
    ],
)
def test_a_fit_lies_in_its_diagram(text):
    point = rd.mle(model := rd.PathDiagram.parse(text), rd.frets_heads()).best_found
    for name in "covariance", "concentration":
        assert rd.is_member(model, **{name: pickle.loads(pickle.dumps(getattr(point, name)))}).witness == point
