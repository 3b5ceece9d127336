import json
import pickle
import random
from math import comb

import pytest
import sympy

import rdag_exact as rd
from rdag_exact.cli import degree_command
from tests.estimation.test_linked_groups import general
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


@pytest.mark.parametrize(("size", "degree"), [(4, 5), (5, 17), pytest.param(7, 129, marks=pytest.mark.slow)])
def test_cycles_have_the_degree_of_the_known_formula(size, degree):
    count = rd.ml_degree(rd.RCON(range(size), [(k, (k + 1) % size) for k in range(size)]))
    assert count == degree == (size - 3) * 2 ** (size - 2) + 1 and not count.proved


def test_the_degree_of_a_graph_is_the_product_over_its_clique_separators():
    count = rd.ml_degree(rd.parse_model("1 -- 2 -- 3 -- 4 -- 1 -- 5 -- 6 -- 2 -- 7"))
    assert count.to_dict()["degree"] == 25 and count.by_group == {(1, 2, 3, 4): 5, (1, 2, 5, 6): 5}
    ladder = rd.RCON(range(60), [(k, k + 2) for k in range(58)] + [(k, k + 1) for k in range(0, 60, 2)])
    assert rd.ml_degree(ladder) == 5**29
    assert rd.ml_degree(rd.parse_model("1 -- 2 -- 3 -- 1 -- 4")).proved


@pytest.mark.parametrize("size", [5, 8, 21])
def test_a_cycle_with_two_colours_has_one_degree_less_than_it_has_eigenvalues(size):
    ring = rd.RCON(dict.fromkeys(range(size), "v"), {(k, (k + 1) % size): "e" for k in range(size)})
    assert rd.ml_degree(ring) == size // 2


@pytest.mark.parametrize(
    ("shape", "degree"),
    [
        ((4, 2), 25),
        ((40, 1), 79),
        ((2, 12), 25),
        ((4, 3), 63),
        pytest.param((4, 4), 129, marks=pytest.mark.slow),
    ],
)
def test_children_with_parents_of_their_own_give_delannoy_numbers(shape, degree):
    # The residuals are generic quadrics, whose complement has this Euler characteristic, up to sign.
    count, slopes = shape
    euler = sum(comb(slopes, k) * (-1) ** (slopes - k) * 2**k * comb(count + k - 1, k) for k in range(slopes + 1))
    assert rd.ml_degree(general(*shape)) == degree == euler


@pytest.mark.parametrize(("count", "slopes", "degree"), [(3, 2, 7), (3, 5, 7), (4, 3, 15), (4, 4, 15)])
def test_common_parents_give_fewer_critical_points(count, slopes, degree):
    """The residuals share their quadratic part, so they lie on a paraboloid, where the count is 2^count − 1."""
    edges = {(f"p{j}", s): j for j in range(slopes) for s in range(count)}
    assert rd.ml_degree(rd.RDAG(dict.fromkeys(v for edge in edges for v in edge), edges)) == degree


def test_the_command_prints_the_degree(tmp_path, capsys):
    (path := tmp_path / "ring.txt").write_text("1 -- 2 -- 3 -- 4 -- 1")
    degree_command.command(str(path), as_json=True)
    assert json.loads(capsys.readouterr().out)["degree"] == 5
