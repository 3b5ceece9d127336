import pickle
import random

import numpy as np
import pytest
import sympy

import rdag_exact as rd
from tests.random_models import disguised, random_rdag

FORK = rd.example("0.1")
TWO_PARENTS = rd.RDAG.parse("blue: 1, 2; red: 3 -> 1, 3 -> 2; green: 4 -> 1, 4 -> 2")
CHAIN = rd.RDAG.parse("1 -> 2 -> 3")


def of(model, rows):
    return rd.stability(model, rd.Sample.from_matrix(rows, variables=model.vertices))


def random_case(seed):
    rng = random.Random(seed)
    model, n = random_rdag(rng, 5), rng.randint(1, 3)
    rows = [[rng.choice([-1, 1, 1, 2, 3]) for _ in range(n)] for _ in model.vertices]
    if seed % 2:
        # Equal sources make the rows of M′ dependent.
        rows = [row if model.parents(v) else [1] * n for v, row in zip(model.vertices, rows, strict=True)]
    return model, sympy.Matrix(rows), of(model, rows)


CASES = [random_case(seed) for seed in range(80)]
CASES += [
    (model, sympy.Matrix(rows), of(model, rows))
    for model, rows in [
        (TWO_PARENTS, [[1], [5], [2], [3]]),
        (rd.example("5.2"), [[1, 0], [0, 2], [1, 1], [2, 1], [3, 5], [1, 7], [2, 2]]),
        (rd.RDAG.parse("s: 1, 2; 3 -> 1; 4 -> 1; 5 -> 3"), [[1, 2], [3, 1], [1, 2], [2, 4], [1, 0]]),
    ]
]
CLOSED = [case for case in CASES if case[2].kind == "polystable"] + [c for c in CASES if c[2].kind == "stable"][:12]


def floats(matrix):
    return np.array(sympy.Matrix(matrix).evalf(), complex)


def has_the_pattern(model, matrix):
    general = rd.parametrisation(model)
    return general.xreplace({x: value for x, value in zip(general, matrix, strict=True) if x}) == matrix


def test_the_cases_cover_every_kind():
    kinds = [result.kind for *_, result in CASES]
    assert min(map(kinds.count, ["unstable", "polystable", "stable"])) >= 3


@pytest.mark.parametrize(("model", "y", "result"), [case for case in CASES if case[2].kind == "unstable"])
def test_the_family_lies_in_a_sl_and_sends_y_to_zero(model, y, result):
    family = result.destabilising_family
    assert has_the_pattern(model, family)
    assert family.det() == 1
    assert (family * y).expand().subs(result.parameter, 0).is_zero_matrix


@pytest.mark.parametrize(("model", "y", "result"), CLOSED)
def test_the_least_norm_is_least_and_gives_the_mle(model, y, result):
    a, least = result.minimiser, float(result.least_squared_norm)
    assert has_the_pattern(model, a)
    assert np.isclose(np.linalg.det(floats(a)), 1)
    assert np.allclose(floats(a * y), floats(result.least_norm_element))
    assert np.isclose(np.linalg.norm(floats(a * y)) ** 2, least)
    base = result.fit.concentration.subs(dict.fromkeys(result.fit.free_symbols, 0))
    assert np.allclose(floats(result.scalar * a.T * a), floats(base))
    rng, general = random.Random(0), rd.parametrisation(model)
    for _ in range(5):
        step = {x: rng.gauss(0, 0.02) for x in sorted(general.free_symbols, key=str)}
        near = floats(a) + floats(general.xreplace(step))
        assert np.linalg.norm(near @ floats(y)) ** 2 / abs(np.linalg.det(near)) ** (2 / y.rows) >= least * (1 - 1e-12)


@pytest.mark.parametrize(("model", "y", "result"), CLOSED)
def test_the_equation_takes_the_determinant_at_every_point_of_the_cone_over_the_orbit(model, y, result):
    general = rd.parametrisation(model)
    at = dict(zip(result.coordinates, general * y, strict=True))
    assert sympy.Mul(*(sympy.expand(x.xreplace(at)) for x in sympy.Mul.make_args(result.orbit_equation.lhs))) == (
        sympy.prod(general.diagonal())
    )
    if result.is_group:
        for colour, z in result.popov_vectors.items():
            assert list(result.orbit_spaces[colour] * z) == [1] + [0] * result.fit.by_colour[colour].beta


@pytest.mark.parametrize(("model", "y", "result"), CLOSED)
def test_the_stabiliser_is_whole_and_both_bijections_give_mles(model, y, result):
    general, b = rd.parametrisation(model), result.stabiliser
    assert has_the_pattern(model, b)
    assert (b * y).expand() == y
    assert len(b.free_symbols) == model.dimension - (general * y).vec().jacobian(list(general.free_symbols)).rank()
    fitted = result.fit.concentration.subs(dict.fromkeys(b.free_symbols, 0))
    for bijection in [result.additive_mle, result.multiplicative_mle][: 1 + result.is_group]:
        psi = floats(bijection(b.subs(dict.fromkeys(b.free_symbols, 2))))
        assert np.isclose(np.linalg.det(psi), float(fitted.det()))
        assert np.isclose(np.trace(psi @ floats(y * y.T)), y.rows * y.cols)
        assert np.allclose(psi, floats(fitted)) == (result.kind == "stable")
        assert bijection().free_symbols == b.free_symbols


def test_example_4_12():
    result = of(FORK, [[-4.08], [-2.27], [-8.51]])
    assert result.kind == "stable"
    assert result.stabiliser == sympy.eye(3)
    assert result.additive_mle() == result.multiplicative_mle() == result.fit.concentration
    assert rd.verify(result.certificate)
    assert "stable" in repr(pickle.loads(pickle.dumps(result)))


def test_long_fractions_stay_under_their_roots():
    model = rd.families.complete(5)
    result = rd.stability(model, rd.simulate(model, 20, seed=1))
    assert np.isclose(np.linalg.norm(floats(result.least_norm_element)) ** 2, float(result.least_squared_norm))
    assert result.additive_mle() == result.fit.concentration
    assert "≈" in repr(pickle.loads(pickle.dumps(result)))


@pytest.mark.parametrize("entry", [sympy.I, sympy.sqrt(2), sympy.Symbol("t"), sympy.Symbol("w_1_1")])
def test_data_that_are_not_rational(entry):
    y = sympy.Matrix([[entry, 1], [2, 1], [1, entry + 1]])
    result, at = of(FORK, y), dict.fromkeys(entry.free_symbols, 3)
    assert np.allclose(floats(result.additive_mle().subs(at)), floats(result.fit.concentration.subs(at)))
    assert np.allclose(floats((result.orbit_spaces["blue"] * result.popov_vectors["blue"]).subs(at)), [[1], [0]])
    assert not result.coordinates.free_symbols & entry.free_symbols
    assert "stable" in repr(result)
    unstable = of(FORK, [[entry], [entry], [1]])
    assert (unstable.destabilising_family * sympy.Matrix([entry, entry, 1])).expand()[:2] == [0, 0]
    assert unstable.parameter != entry


def test_the_kind_and_the_norm_ignore_names_and_order():
    rng = random.Random(0)
    model = rd.RDAG.parse("s: a, b; r: c -> a, c -> b; d -> c")
    sample = rd.simulate(model, 4, seed=0)
    other = rd.RDAG(dict(reversed(model.vertex_colours.items())), dict(reversed(model.edge_colours.items())))
    assert rd.stability(model, sample).scalar == rd.stability(other, sample).scalar
    other = disguised(rng, model)
    assert rd.stability(other, rd.simulate(other, 4, seed=0)).kind == "stable"


def test_refusals():
    with pytest.raises(rd.NotApplicableError, match="compatible"):
        of(rd.RDAG.parse("a: p -> x, p -> y"), [[1, 0], [2, 1], [-2, 1]])
    unstable, chain = of(FORK, [[0], [0], [0]]), of(CHAIN, [[1, 0], [2, 1], [-2, 1]])
    for result, name in (unstable, "minimiser"), (chain, "destabilising_family"), (chain, "popov_vectors"):
        with pytest.raises(rd.NotApplicableError):
            getattr(result, name)
    with pytest.raises(rd.NotApplicableError, match="group"):
        chain.multiplicative_mle()
    for element in 2 * sympy.eye(3), sympy.eye(2), [["1"]]:
        with pytest.raises(rd.ArgumentError):
            chain.additive_mle(element)
    sample = rd.Sample.from_covariance(sympy.eye(3), 2**40, divisor="n", variables=[1, 2, 3])
    assert rd.stability(FORK, sample).scalar == 1


def test_rounding_is_the_first_thing_said():
    values = np.random.default_rng(0).standard_normal((3, 3))
    sample = rd.Sample.from_matrix(values - values.mean(axis=1, keepdims=True), [1, 2, 3], literal=True)
    assert rd.stability(rd.families.complete(3), sample).report().title.startswith("Within rounding")
