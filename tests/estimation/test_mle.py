import pickle
import random

import numpy as np
import pytest
import sympy
from scipy.stats import multivariate_normal

import rdag_exact as rd
from tests.random_models import random_rdag, shuffled

RUNNING = rd.RDAG.parse("blue: 1, 2; black: 3; red: 3 -> 1, 3 -> 2")


def random_case(seed, largest=2):
    rng = random.Random(seed)
    model, n = random_rdag(rng, 5), rng.randint(1, 4)
    table = {v: [rng.randint(-largest, largest) for _ in range(n)] for v in model.vertices}
    return model, table, rd.Sample.from_table(table, mean="zero")


def augmented(model, table, colour):
    """Definition 4.1, entry by entry."""
    children, n = model.vertex_classes[colour], len(table[model.vertices[0]])
    colours = dict.fromkeys(t for (_, child), t in model.edge_colours.items() if child in children)
    rows = [[x for child in children for x in table[child]]]
    for t in colours:
        parents = [[j for j, i in model.edge_classes[t] if i == child] for child in children]
        rows.append([sum(table[j][k] for j in own) for own in parents for k in range(n)])
    return sympy.Matrix(rows), list(colours)


def test_example_4_12():
    fit = rd.mle(RUNNING, rd.Sample.from_matrix([[-4.08], [-2.27], [-8.51]], variables=[1, 2, 3]))
    assert fit.coefficients == {"red": sympy.Rational(635, 1702)}
    assert fit.variances == {"blue": sympy.Rational("0.819025"), "black": sympy.Rational("72.4201")}
    assert "635/1702" in repr(fit) and "0.373090" in repr(fit)
    heights = rd.Sample.from_table({1: [159.75], 2: [161.56], 3: [155.32]}, mean=dict.fromkeys([1, 2, 3], 163.83))
    assert rd.mle(RUNNING, heights).coefficients == fit.coefficients


@pytest.mark.parametrize("seed", range(70))
def test_the_verdict_is_that_of_theorem_4_4_and_the_score_vanishes_on_the_whole_family(seed):
    model, table, sample = random_case(seed)
    fit, free = rd.mle(model, sample), 0
    for colour, own in fit.by_colour.items():
        matrix, colours = augmented(model, table, colour)
        rank, lower_rank = matrix.rank(), matrix[1:, :].rank()
        assert (own.exists, own.unique, own.rank) == (rank > lower_rank, rank == matrix.rows, lower_rank)
        free += len(colours) - lower_rank
        if own.exists and not fit.exists:
            continue
        weights = fit.coefficients if fit.exists else fit.dependencies[colour]
        residual = (sympy.Matrix([[1, *(-weights[t] for t in colours)]]) * matrix).expand()
        assert (matrix[1:, :] * residual.T).is_zero_matrix
        assert residual.dot(residual) == (fit.variances[colour] * matrix.cols if fit.exists else 0)
    assert fit.exists == all(own.exists for own in fit.by_colour.values()) == bool(fit.solutions)
    assert fit.unique == (fit.exists and not free)
    if fit.exists:
        assert len(set().union(*(x.free_symbols for x in fit.coefficients.values()))) == len(fit.free_symbols) == free
        scores = rd.score_equations(model, sample)
        values = dict(zip(scores.parameters, [*fit.variances.values(), *fit.coefficients.values()], strict=True))
        assert all(score.xreplace(values).expand() == 0 for score in scores)
    assert repr(pickle.loads(pickle.dumps(fit))) == repr(fit)


@pytest.mark.parametrize("seed", range(18))
def test_the_matrices_and_the_likelihood_are_those_of_the_parameters(seed):
    model, table, sample = random_case(seed, 50)
    if not (fit := rd.mle(model, sample)).exists:
        with pytest.raises(rd.NoEstimateError):
            fit.covariance  # noqa: B018
        return
    size = len(model.vertices)
    step = sympy.eye(size) - fit.coefficient_matrix
    assert (step * fit.covariance * step.T).expand() == fit.variance_matrix
    assert (fit.covariance * fit.concentration).expand() == sympy.eye(size)
    for (parent, child), colour in model.edge_colours.items():
        assert fit.coefficient_matrix[model.position[child], model.position[parent]] == fit.coefficients[colour]
    covariance = fit.covariance.xreplace(dict.fromkeys(fit.free_symbols, sympy.S.One))
    assert covariance.det() == fit.determinant
    law = multivariate_normal(cov=np.array(covariance, float))
    likelihood = np.sum(law.logpdf(np.array([table[v] for v in fit.variables]).T))
    assert float(fit.log_likelihood) == pytest.approx(likelihood, rel=1e-5)
    assert float(fit.aic) == pytest.approx(2 * model.dimension - 2 * likelihood, rel=1e-5)
    assert float(fit.bic) == pytest.approx(model.dimension * np.log(fit.n) - 2 * likelihood, rel=1e-5)


@pytest.mark.parametrize("seed", range(40))
@pytest.mark.parametrize("mean", ["zero", "estimate"])
def test_generic_data_have_an_mle_from_the_threshold_on_and_not_before(seed, mean):
    rng = random.Random(seed)
    model = random_rdag(rng, 7)
    thresholds = rd.thresholds(model, mean=mean)
    for n in range(1, thresholds.uniqueness + 2):
        table = {v: [rng.getrandbits(50) for _ in range(n)] for v in model.vertices}
        fit = rd.mle(model, rd.Sample.from_table(table, mean))
        assert (fit.exists, fit.unique) == (n >= thresholds.existence, n >= thresholds.uniqueness)


@pytest.mark.parametrize("seed", range(30))
def test_order_and_scale_do_not_matter(seed):
    model, table, sample = random_case(seed, 9)
    rng = random.Random(seed)
    reordered = rd.RDAG(*(dict(shuffled(rng, part.items())) for part in (model.vertex_colours, model.edge_colours)))
    scaled = rd.Sample.from_table(
        {str(v): [f"{x}e-70" for x in own] for v, own in shuffled(rng, table.items())}, "zero"
    )
    fit, other = rd.mle(model, sample), rd.mle(reordered, scaled)
    assert (fit.exists, len(fit.free_symbols)) == (other.exists, len(other.free_symbols))
    assert not fit.exists or fit.variances == {s: x * 10**140 for s, x in other.variances.items()}
    assert not fit.unique or fit.coefficients == other.coefficients


LARGE = {
    "many parents of few colours": rd.RDAG(range(400), {(j, 0): j % 3 for j in range(1, 400)}),
    "dense": rd.RDAG(dict.fromkeys(range(60), "s"), {(j, i): (i + j) % 2 for j in range(60) for i in range(j)}),
    "one variance and many blocks": rd.RDAG(dict.fromkeys(range(200), "s"), {(i, i + 1): i // 2 for i in range(199)}),
    "many pairs": rd.RDAG(dict.fromkeys(range(125), "s"), {(j, i): i * j % 45 for j in range(125) for i in range(j)}),
}


@pytest.mark.parametrize("name", LARGE)
@pytest.mark.parametrize(("digits", "mean"), [(2, "estimate"), (20, "zero"), (7, "known")])
def test_each_route_to_the_normal_equations_agrees_with_floating_point(name, digits, mean):
    model = LARGE[name]
    y = np.random.default_rng(0).normal(1, 1, (len(model.vertices), 6)).round(digits)
    known = {v: v / 8 for v in model.vertices}
    fit = rd.mle(model, rd.Sample.from_matrix(y, model.vertices, known if mean == "known" else mean))
    y = y - {"estimate": y.mean(axis=1)[:, None], "zero": 0, "known": np.array([*known.values()])[:, None]}[mean]
    design = np.zeros((len(model.edge_colour_keys), *y.shape))
    for (parent, child), colour in model.edge_colours.items():
        design[model.edge_colour_keys.index(colour), child] += y[parent]
    expected = np.linalg.lstsq(design.reshape(len(design), -1).T, y.ravel())[0]
    assert list(map(float, fit.coefficients.values())) == pytest.approx(expected)


def test_a_fit_without_an_mle_names_the_colour_and_the_dependency():
    fit = rd.mle(RUNNING, rd.Sample.from_table({1: [0.3, 0.9], 2: [0.3, 0.9], 3: [0.1, 0.3]}, mean="zero"))
    assert (fit.exists, fit.solutions, fit.dependencies) == (False, (), {"blue": {"red": 3}})
    with pytest.raises(rd.NoEstimateError, match=r"blue.*\(3\)·M\[red\]"):
        fit.coefficients  # noqa: B018


@pytest.mark.parametrize("kind", ["float32", "float64"])
@pytest.mark.parametrize("centre", [0, 170, 1e4])
def test_data_centred_in_floating_point_are_within_rounding_of_no_mle(kind, centre):
    model = rd.families.complete(4)
    for seed in range(10):
        y = np.random.default_rng(seed).normal(centre, 1, (4, 5)).astype(kind)
        too_few, enough = (part - part.mean(axis=1, keepdims=True) for part in (y[:, :4], y))
        fit = rd.mle(model, rd.Sample.from_matrix(too_few, model.vertices, literal=True))
        assert not fit.exists or (fit.within_rounding and repr(fit).startswith("Within rounding of having no MLE"))
        if fit.exists:
            with pytest.raises(rd.DataError, match="literal=True"):
                rd.mle(model, rd.Sample.from_matrix(too_few, model.vertices))
        if kind == "float64":
            assert not rd.mle(model, rd.Sample.from_matrix(enough, model.vertices)).within_rounding


def test_exact_input_is_never_within_rounding():
    for y, expected in ([1, 2 + 4e-16], ("y",)), ([1, "2.0000000000000004"], ()), ([1, 2.000001], ()):
        sample = rd.Sample.from_table({"x": [1, 2], "y": y}, mean="zero", literal=True)
        assert rd.mle(rd.RDAG.parse("x -> y"), sample).within_rounding == expected


def test_an_rcon_model_solves_its_own_likelihood_equations():
    model = rd.RCON.parse("length: l1, l2; breadth: b1, b2; within: l1 -- b1, l2 -- b2")
    sample = rd.frets_heads()
    fit = rd.mle(model, sample)
    gap, at = fit.covariance - sample.covariance(model.vertices), model.position
    for colour, members in model.vertex_classes.items():
        assert sum(gap[at[v], at[v]] for v in members) == 0
        assert {fit.concentration[at[v], at[v]] for v in members} == {fit.vertex_concentrations[colour]}
    for colour, edges in model.edge_classes.items():
        assert sum(gap[at[v], at[w]] for v, w in edges) == 0
        assert {fit.concentration[at[v], at[w]] for v, w in edges} == {fit.edge_concentrations[colour]}
    assert "concentration" in repr(fit)


def test_long_numbers_print():
    fit = rd.mle(rd.RDAG.parse("x -> y"), rd.Sample.from_table({"x": [3**9000, 1, 2], "y": [1, 7**5000, 5]}))
    assert all(len(repr(x)) < 1500 for x in (fit, fit.coefficients, fit.solutions, dict(fit.by_colour)))
    assert rd.verify(fit.certificate)


def test_a_system_past_the_limit_is_refused_by_name():
    model = rd.RDAG(range(3_002), [(j, 0) for j in range(1, 3_002)])
    with pytest.raises(rd.LimitError, match="vertex colour 0"):
        rd.mle(model, rd.Sample.from_matrix(np.ones((3_002, 2)), model.vertices))


@pytest.mark.parametrize("seed", range(30))
def test_a_small_model_has_the_same_fit_by_the_route_of_large_ones(seed, monkeypatch):
    model = random_rdag(random.Random(seed), 7)
    sample = rd.simulate(model, 2 + seed % 3, seed=seed, mean="estimate")
    few = rd.mle(model, sample)
    monkeypatch.setattr("rdag_exact.estimation.normal_equations._FEW_VERTICES", 0)
    assert rd.mle(model, sample).regressions == few.regressions


def test_a_covariance_matrix_past_the_limit_is_refused_at_once():
    chain = rd.RDAG(dict.fromkeys(range(20_001), "s"), {(k, k + 1): "a" for k in range(20_000)})
    with pytest.raises(rd.LimitError, match="rows"):
        rd.mle(chain, rd.simulate(chain, 1, seed=0)).covariance  # noqa: B018
