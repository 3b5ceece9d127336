import pickle
import random
from fractions import Fraction

import numpy as np
import pytest
import sympy
from scipy.optimize import minimize, root

import rdag_exact as rd
from tests.random_models import random_rdag

# The floating-point root finder wanders off to infinity from some starts.
pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

SLOPE = rd.RDAG.parse("a: p -> x, p -> y")


def general(variances, shared, private=0):
    edges = {(f"p{s}_{j}", s): j if j < shared else None for s in range(variances) for j in range(shared + private)}
    return rd.RDAG(dict.fromkeys(v for edge in edges for v in edge), edges)


def fitted(model, **table):
    return rd.mle(model, rd.Sample.from_table(table, mean="zero"))


def profile(model, table):
    """log det Σ as a function of λ, and its gradient, in floating point from the definition."""
    graph, y = model.numbered, np.array([table[v] for v in model.vertices], float)
    colours, sizes = np.array(graph.vertex_colour), np.bincount(graph.vertex_colour)
    design = np.zeros((graph.edge_colour_count, *y.shape))
    np.add.at(design, (list(graph.edge_colour), list(graph.heads)), y[list(graph.tails)])

    def value(coefficients):
        residual = y - np.tensordot(coefficients, design, 1)
        variances = np.bincount(colours, (residual**2).mean(axis=1)) / sizes
        return sizes @ np.log(variances), -2 * (design * residual / variances[colours, None]).mean(axis=2).sum(axis=1)

    return value


def check_against_numerics(model, table, starts):
    fit = rd.mle(model, rd.Sample.from_table(table, mean="zero"))
    assert fit.exists == all(own.exists for own in fit.by_colour.values())
    if not fit.exists:
        assert rd.verify(fit.certificate)
        return
    value, best, listed = profile(model, table), float(sympy.log(fit.determinant.evalf(20))), []
    free = dict(zip(fit.free_symbols, range(1, 99), strict=False))
    for point in fit.critical_points:
        found, gradient = value([float(x.subs(free)) for x in point.coefficients.values()])
        assert np.abs(gradient).max() < 1e-6
        assert found == pytest.approx(float(sympy.log(point.determinant.evalf(20))), abs=1e-7)
        assert point.is_mle == (found < best + 1e-9)
        listed.append(found)
    for start in np.random.default_rng(0).normal(0, 2, (starts, len(model.edge_colour_keys))):
        assert minimize(value, start, jac=True).fun > best - 1e-8
        zero = root(lambda x: value(x)[1], start).x
        if np.abs(zero).max() < 100 and np.abs(value(zero)[1]).max() < 1e-10:
            assert min(abs(value(zero)[0] - x) for x in listed) < 1e-7


@pytest.mark.parametrize("seed", [*range(8), *(pytest.param(k, marks=pytest.mark.slow) for k in range(8, 100))])
def test_no_start_of_an_optimiser_beats_the_maximum_or_finds_another_critical_point(seed):
    rng = random.Random(seed)
    while (model := random_rdag(rng, 5, compatible=False)).numbered.clash is None:
        pass
    n, largest = rng.randint(2, 5), rng.choice([1, 2, 9])
    check_against_numerics(model, {v: [rng.randint(-largest, largest) for _ in range(n)] for v in model.vertices}, 4)


@pytest.mark.parametrize(
    "shape",
    [(6, 1, 1), (2, 4, 1), (3, 2, 1), *(pytest.param(x, marks=pytest.mark.slow) for x in [(4, 2, 0), (3, 3, 0)])],
)
def test_each_shape_of_group_with_several_local_maxima(shape):
    rng, model = random.Random(0), general(*shape)
    table = {v: [rng.randint(-9, 9) for _ in range(sum(shape[1:]) + 1)] for v in model.vertices}
    check_against_numerics(model, table, 8)


def test_both_square_roots_of_three_are_mles():
    fit = fitted(SLOPE, p=[1, 0], x=[2, 1], y=[-2, 1])
    root3 = sympy.sqrt(3)
    assert [s.coefficients["a"] for s in fit.solutions] == [-root3, root3]
    assert [s.variances["x"] for s in fit.solutions] == [4 + 2 * root3, 4 - 2 * root3]
    assert [(s.coefficients["a"], s.is_mle) for s in fit.critical_points] == [(-root3, True), (0, False), (root3, True)]
    assert (fit.exists, fit.unique, fit.determinant, fit.certificate) == (True, False, 2, None)
    assert all((s.covariance * s.concentration).expand() == sympy.eye(3) for s in fit.solutions)
    with pytest.raises(rd.NoEstimateError, match="solutions"):
        fit.coefficients  # noqa: B018


@pytest.mark.slow
@pytest.mark.parametrize("sign", [1, -1])
def test_a_tie_broken_in_the_thousandth_digit_is_broken(sign):
    fit = fitted(SLOPE, p=[1, 0], x=[2, 1 - Fraction(sign, 10**1000)], y=[-2, 1])
    assert fit.unique and float(fit.coefficients["a"]) == pytest.approx(sign * 3**0.5)


def test_ties_in_higher_degree_and_between_groups():
    model = rd.RDAG.parse("a: p -> w, p -> x, p -> y, p -> z; b: q -> u, q -> v")
    fit = fitted(model, p=[1, 0], w=[9, 1], x=[-9, 1], y=[7, 2], z=[-7, 2], q=[1, 0], u=[2, 1], v=[-2, 1])
    assert fit.solution_count == len({tuple(s.coefficients.values()) for s in fit.solutions}) == 4
    low, high = sorted({s.coefficients["a"] for s in fit.solutions})
    assert rd.minimal_polynomial(low) == rd.minimal_polynomial(high) and rd.minimal_polynomial(low).degree() == 6
    assert repr(pickle.loads(pickle.dumps(fit))) == repr(fit)


def test_a_threefold_tie_with_two_coefficients():
    model = rd.RDAG.parse("a: p -> x, p -> y, p -> z; b: q -> x, q -> y, q -> z")
    centres = {"x": [8, -4, -4, 1], "y": [-4, 8, -4, 1], "z": [-4, -4, 8, 1]}
    fit = fitted(model, p=[1, -1, 0, 0], q=[1, 1, -2, 0], **centres)
    assert (len(fit.solutions), len(fit.critical_points)) == (3, 7)


def test_concentric_residuals_have_one_critical_point():
    model = rd.RDAG.parse("a: p -> x, p -> y, p -> z; b: q -> x, q -> y, q -> z")
    fit = fitted(model, p=[1, 0, 0], q=[0, 1, 0], x=[1, 2, 1], y=[1, 2, 2], z=[1, 2, 3])
    assert fit.coefficients == {"a": 1, "b": 2} and len(fit.critical_points) == 1


def test_directions_that_the_data_do_not_identify_are_free():
    model = rd.RDAG.parse("a: p -> x, p -> y; b: q -> x, q -> y")
    fit = fitted(model, p=[1, 0], q=[2, 0], x=[2, 1], y=[-2, 1])
    (free,) = fit.free_symbols
    assert [s.coefficients for s in fit.solutions] == [{"a": k * sympy.sqrt(3) - 2 * free, "b": free} for k in (-1, 1)]


def test_the_score_of_an_algebraic_mle_vanishes_to_any_precision():
    model, sample = rd.RDAG.parse("a: l1 -> b1, l2 -> b2; l1 -> b2"), rd.frets_heads()
    fit, scores = rd.mle(model, sample), rd.score_equations(model, sample)
    values = [x.evalf(300) for x in [*fit.variances.values(), *fit.coefficients.values()]]
    assert all(abs(x.xreplace(dict(zip(scores.parameters, values, strict=True)))) < 1e-290 for x in scores)
    for x in fit.variances["b2"], fit.coefficients["l1", "b2"]:
        polynomial = rd.minimal_polynomial(x)
        assert abs(polynomial.as_expr().xreplace({polynomial.gen: x.evalf(300)})) < 1e-200
        assert sympy.minimal_polynomial(x.as_crootof(), polynomial.gen) == polynomial.as_expr()


@pytest.mark.parametrize("shape", [(4, 3), (7, 2), (3, 6), (400, 1)])
def test_a_large_group_is_fitted_but_its_critical_points_are_refused_by_name(shape):
    model = general(*shape)
    y = np.random.default_rng(0).integers(-99, 99, (len(model.vertices), 200))
    fit = rd.mle(model, rd.Sample.from_matrix(y, model.vertices))
    assert fit.unique
    with pytest.raises(rd.LimitError, match=r"linked vertex colours \[0, 1, 2"):
        fit.critical_points  # noqa: B018


def test_linked_colours_need_rational_data():
    with pytest.raises(rd.NotApplicableError, match="rational data"):
        fitted(SLOPE, p=[1, 0], x=[sympy.sqrt(2), 1], y=[-2, 1])


def test_many_variances_with_proportional_residuals():
    rng = random.Random(0)
    model = general(30, 1)
    table = {v: [rng.randint(-9, 9) for _ in range(3)] for v in model.vertices}
    table |= {1: [3 * x for x in table[0]], "p1_0": [3 * x for x in table["p0_0"]]}
    check_against_numerics(model, table, 4)


@pytest.mark.slow
def test_a_tie_that_is_too_long_to_decide_is_refused_and_not_guessed():
    model = rd.RDAG(range(101), {(0, k): "a" for k in range(1, 101)})
    rows = [[1, 0], *([sign * (1000 + k), 1 + k % 3] for k in range(50) for sign in (1, -1))]
    fit = rd.mle(model, rd.Sample.from_matrix(rows, range(101)))
    assert fit.exists and not fit.proved and fit.best_found.is_mle is None
