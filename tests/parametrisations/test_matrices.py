import random

import pytest
import sympy

import rdag_exact as rd
from rdag_exact.parametrisations import covariances
from tests.random_models import random_rdag
from tests.structure import definitions as slow


def rebuilt(matrix):
    """The matrix with every sum and product made again by sympy's own constructors."""
    return matrix.applyfunc(lambda x: sympy.Add(*(sympy.Mul(*sympy.Mul.make_args(t)) for t in sympy.Add.make_args(x))))


def test_against_sympy():
    rng = random.Random(1)
    for _ in range(40):
        model = random_rdag(rng, 5, compatible=rng.random() < 0.7)
        unipotent, omega = sympy.eye(len(model.vertices)) - rd.coefficient_matrix(model), rd.variance_matrix(model)
        paths = sum((rd.coefficient_matrix(model) ** k for k in range(1, 5)), sympy.eye(len(model.vertices)))
        assert rd.concentration(model) == (unipotent.T * omega.inv() * unipotent).expand()
        assert rd.covariance(model) == (paths * omega * paths.T).expand() == rebuilt(rd.covariance(model))
        if rd.is_compatible(model):
            a = rd.parametrisation(model)
            assert rd.concentration(model, "cholesky") == (a.T * a).expand()
            assert (a * rd.covariance(model, "cholesky") * a.T).expand() == sympy.eye(len(model.vertices))
            assert rd.covariance(model, "cholesky") == rebuilt(rd.covariance(model, "cholesky"))


def test_example_2_10():
    (d1, d2), (r,) = (part.values() for part in rd.colour_symbols(rd.example("0.1"), "cholesky"))
    expected = [[d1**2, 0, r * d1], [0, d1**2, r * d1], [r * d1, r * d1, 2 * r**2 + d2**2]]
    assert rd.concentration(rd.example("0.1"), "cholesky").tolist() == expected


@pytest.mark.parametrize("most_minors", [0, 10**6])
def test_rcon_matrices(monkeypatch, most_minors):
    monkeypatch.setattr(covariances, "_MOST_MINORS", most_minors)
    rng = random.Random(2)
    for _ in range(25):
        model = slow.random_graph(rng, rng.randint(1, 5), rd.RCON)
        vertices, edges = rd.colour_symbols(model)
        psi = rd.concentration(model)
        assert psi.tolist() == slow.filled(model, [*vertices.values(), *edges.values()])
        point = {x: sympy.Integer(rng.randint(1, 10**6)) for x in psi.free_symbols}
        assert rd.covariance(model).xreplace(point) * psi.xreplace(point) == sympy.eye(psi.rows)


@pytest.mark.parametrize("model", [rd.families.complete(7), rd.families.chain(12), rd.RDAG(range(12))])
def test_larger_rcon_covariances(model):
    psi, sigma = rd.concentration(model.to_rcon()), rd.covariance(model.to_rcon())
    point = {x: sympy.Integer(k * k) for k, x in enumerate(sorted(psi.free_symbols, key=str), 2)}
    assert sigma[1, 2].xreplace(point) == psi.xreplace(point).inv()[1, 2]


def test_each_colour_has_a_symbol_of_its_own():
    colours = [1, "1", "1_2", "a b", "a-b", "a_b", "a b 2", "$", "\\", "", "x^{2}", "é"]
    model = rd.RDAG(dict(enumerate(colours, 10)) | {0: "root"}, {(0, v): c for v, c in enumerate(colours, 10)})
    for matrix in rd.parametrisation(model), rd.concentration(model), rd.concentration(model.to_rcon()):
        assert len({x.name for x in matrix.free_symbols}) == model.dimension
        assert all(x.name.replace("_", "").isalnum() and "__" not in x.name for x in matrix.free_symbols)


def test_negative_labels_are_not_taken_for_others():
    assert [x.name for x in rd.variance_matrix(rd.RDAG([-1, 1])).diagonal()] == ["omega_m1", "omega_1"]
    assert rd.equations(rd.RDAG([-1, 1]))[0].polynomial.name == "sigma_1_m1"
    assert rd.equations(rd.RDAG([1, "1"]))[0].polynomial.name == "sigma_v1_v2"


def test_an_rcon_model_is_sent_to_find_orientation():
    for function in rd.parametrisation, rd.variance_matrix, rd.equals_rcon, rd.is_group, rd.is_compatible:
        with pytest.raises(rd.NotApplicableError, match=f"{function.__name__} needs directed edges.*find_orientation"):
            function(rd.RCON.parse("1 -- 2"))


def test_a_colour_is_not_typeset_as_an_accent():
    assert sympy.latex(rd.variance_matrix(rd.RDAG({1: "warm"}))[0, 0]) == r"\omega_{warm}"


def test_long_subscripts_are_typeset_apart():
    found = rd.equations(rd.RDAG([1, 112, 11, 12]))
    assert r"\sigma_{1,112}" in found.to_latex() and r"\sigma_{11,12}" in found.to_latex()
    assert sympy.latex(found.covariance[0, 1]) == r"\sigma_{1,112}"
    assert found.covariance[0, 1] in set().union(*(x.free_symbols for x in found.polynomials))
    assert found.covariance[0, 0] == sympy.Symbol("sigma_1_1")
    assert rd.equations(rd.RDAG([1, 12])).covariance[0, 1] == sympy.Symbol("sigma_1_12")


def test_sympy_typesets_no_two_symbols_alike():
    chain = rd.RDAG(dict.fromkeys(range(1, 24), "all"), {(k + 1, k): "a" for k in range(1, 23)})
    invariant = rd.hypotheses.saturated([1, 12, 11, 2, 112])
    for matrix in rd.equations(chain).covariance, rd.augmented_matrix(chain, "all", 12), rd.invariant_matrix(invariant):
        looks = {sympy.latex(x).replace(" ", "") for x in matrix.free_symbols}
        assert len(looks) == len(matrix.free_symbols)


@pytest.mark.parametrize(
    "model", [rd.families.complete(30), rd.families.chain(100_000), rd.families.complete(30).to_rcon()]
)
def test_too_large_a_covariance_is_refused_with_its_size(model):
    with pytest.raises(rd.LimitError, match=r"is [0-9,]+, past the limit|needs over [0-9,]+ steps"):
        rd.covariance(model)


def test_many_treks_with_few_monomials_are_expanded():
    model = rd.RDAG(dict.fromkeys(range(30), "s"), dict.fromkeys(rd.families.complete(29).edges, "t"))
    ones = dict.fromkeys(rd.concentration(model).free_symbols, sympy.S.One)
    assert rd.covariance(model)[1, 29].xreplace(ones) == 2**27


def test_bad_arguments():
    with pytest.raises(rd.NotApplicableError, match="compatible"):
        rd.concentration(rd.RDAG.parse("red: 3 -> 1, 3 -> 2"), "cholesky")
    with pytest.raises(rd.ArgumentError, match="form"):
        rd.covariance(rd.example("0.1"), "ldl")
    for function in rd.parametrisation, rd.coefficient_matrix, rd.concentration, rd.covariance, rd.colour_symbols:
        with pytest.raises(rd.ArgumentError, match="model"):
            function("1 -> 2")
