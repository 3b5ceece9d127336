import pickle
import random

import pandas as pd
import pytest
import sympy

import rdag_exact as rd
from tests.structure import definitions as slow

PAIR = rd.example("3.2")


@pytest.mark.parametrize("kind", [rd.RDAG, rd.RCON])
def test_against_the_definition(kind):
    rng, answers = random.Random(1), set()
    for _ in range(150):
        size = rng.randint(1, 5)
        model = slow.random_graph(rng, size, kind)
        psi = slow.random_concentration(rng, rng.choice([model, slow.random_graph(rng, size, rd.RDAG)]))
        if rng.random() < 0.2:
            psi[size - 1, size - 1] *= rng.choice([-1, 0])
        expected = slow.contains(model, psi)
        given = {"concentration": psi} | ({"covariance": psi.inv()} if psi.det() else {})
        for name, matrix in given.items():
            verdict = rd.is_member(model, **{name: slow.to_sympy(matrix)})
            assert bool(verdict) == expected, (model, name)
            if verdict:
                assert slow.exact(verdict.witness.concentration) == psi
                assert slow.exact(verdict.witness.covariance) == psi.inv()
        answers.add(expected)
    assert answers == {True, False}


@pytest.mark.parametrize("name", ["covariance", "concentration"])
@pytest.mark.parametrize("matrix", [[[1, 2], [2, 1]], [[1, 1], [1, 1]], [[0, 0], [0, 0]], [[-2, 1], [1, -2]]])
def test_the_pattern_without_positive_definiteness(name, matrix):
    for model in rd.RCON.parse("s: 1, 2; 1 -- 2"), rd.RDAG.parse("1 -> 2"):
        assert rd.is_member(model, **{name: matrix}).reason == "It is not positive definite."


def test_definite_without_a_dominant_diagonal():
    model = rd.RCON.parse("s: 1, 2, 3; t: 1 -- 2 -- 3 -- 1")
    point = rd.is_member(model, concentration=[[1, 0.9, 0.9], [0.9, 1, 0.9], [0.9, 0.9, 1]]).witness
    assert (point.diagonal, point.off_diagonal) == ({"s": 1}, {"t": sympy.Rational(9, 10)})
    with pytest.raises(rd.NotApplicableError, match="vertex_concentrations and edge_concentrations"):
        _ = point.variances


def test_conversions_go_round():
    rng = random.Random(2)
    for _ in range(25):
        model = slow.random_graph(rng, 4, rd.RDAG)
        variances = {key: sympy.Rational(rng.randint(1, 20), rng.randint(1, 20)) for key in model.vertex_classes}
        coefficients = {key: sympy.Rational(rng.randint(-5, 5), 6) for key in model.edge_classes}
        point = rd.model_point(model, variances=variances, coefficients=coefficients)
        unipotent = sympy.eye(4) - point.coefficient_matrix
        assert unipotent.T * point.variance_matrix.inv() * unipotent == point.concentration
        assert point.cholesky.T * point.cholesky == point.concentration == point.covariance.inv()
        for name in "cholesky", "concentration", "covariance":
            back = rd.model_point(model, **{name: getattr(point, name)})
            assert (back.variances, back.coefficients) == (variances, coefficients)
        assert repr(pickle.loads(pickle.dumps(point))) == repr(point)


def test_a_frame_is_read_by_its_labels():
    frame = pd.DataFrame([[5, 2], [2, 1]], index=["2", "1"], columns=["2", "1"])
    assert rd.is_member(PAIR, concentration=frame) and not rd.is_member(PAIR, concentration=frame.to_numpy())
    assert rd.is_member(PAIR, concentration=frame.loc[["1", "2"]])
    with pytest.raises(rd.ArgumentError, match="labels"):
        rd.is_member(PAIR, concentration=frame.rename(columns={"1": "x"}))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "exactly one"),
        ({"covariance": [[1]]}, "must be 2 by 2"),
        ({"covariance": [[1, 0], [1, 1]]}, "not symmetric in row 2, column 1"),
        ({"covariance": [[1, "x"], ["x", 1]]}, "row 1, column 2"),
        ({"covariance": [[1, 0], [0, 2]]}, "equal error variances"),
        ({"cholesky": [[1, 0], [1, 1]]}, "1 -> 2"),
        ({"cholesky": [[0, 1], [0, 1]]}, "0 on its diagonal"),
        ({"cholesky": [[1, sympy.pi], [0, 1]]}, "real algebraic"),
        ({"variances": {"blue": 0}, "coefficients": {"red": 1}}, "positive"),
        ({"variances": {"blue": 1}}, "'red': no value"),
        ({"variances": {"green": 1}}, "'green'"),
    ],
)
def test_bad_input(arguments, message):
    with pytest.raises(rd.RdagError, match=message):
        rd.model_point(PAIR, **arguments)


def test_a_frame_labelled_on_one_side_has_the_same_labels_on_the_other():
    pandas = pytest.importorskip("pandas")
    for side in "index", "columns":
        frame = pandas.DataFrame([[1, 1, 1], [1, 2, 1], [1, 1, 2]], **{side: [3, 2, 1]})
        assert rd.is_member(rd.example("0.1"), covariance=frame).witness.coefficients == {"red": 1}


def test_one_number_written_in_two_ways_is_one_number():
    one, other = (1 + sympy.sqrt(2)) ** 2, 3 + 2 * sympy.sqrt(2)
    assert rd.is_member(rd.RCON.parse("s: 1, 2; 1 -- 2"), concentration=[[one, 1], [1, other]])
    assert rd.is_member(rd.RCON([1, 2]), concentration=[[5, one - other], [one - other, one]])
    assert not rd.is_member(rd.RCON.parse("s: 1, 2; 1 -- 2"), concentration=[[one, 1], [1, other + 1]])
    assert rd.model_point(rd.RDAG([1, 2]), cholesky=[[1, one - other], [0, 1]]).variances == {1: 1, 2: 1}
    with pytest.raises(rd.ArgumentError, match="0 on its diagonal"):
        rd.model_point(rd.RDAG([1, 2]), cholesky=[[one - other, 0], [0, 1]])


@pytest.mark.parametrize("name", ["covariance", "concentration"])
def test_digits_show_that_a_fit_of_high_degree_is_outside_a_dag(name):
    edges = [(k, (k + step) % 9) for k in range(9) for step in (1, 3)]
    ring = rd.RCON(range(9), edges)
    matrix = {name: getattr(rd.mle(ring, rd.simulate(ring, 20, seed=0)), name)}
    pairs = [(i, j) for j in range(9) for i in range(j)]
    assert not rd.is_member(rd.RDAG(range(9), pairs[1:]), **matrix)
    assert "variances" in rd.is_member(rd.RDAG(dict.fromkeys(range(9), "s"), pairs), **matrix).reason


def test_the_dense_covariance_of_a_large_undirected_model():
    ring = rd.RCON(range(50), [(k, (k + 1) % 50) for k in range(50)])
    point = rd.random_parameters(ring, seed=0)
    assert rd.is_member(ring, covariance=point.covariance).witness == point
    assert not rd.is_member(ring.merge_colours(0, 1), covariance=point.covariance)
