import json
import pickle
import random
from itertools import combinations, permutations

import numpy as np
import pytest
import sympy
from flint import arb, ctx
from scipy import optimize, stats

import rdag_exact as rd
from rdag_exact.display.parts import Figure
from tests.inference.definitions import integer_sample, random_invariant_model
from tests.random_models import random_rdag

H = rd.hypotheses
HEADS = ["l1", "b1", "l2", "b2"]
SONS = [HEADS[:2], HEADS[2:]]


@pytest.mark.parametrize(
    ("null", "df", "ratio", "p_value"),
    [
        # Mauchly's W and Wilks' lambda, from other software.
        (H.sphericity(HEADS), 9, 0.0405372851637913, 8.133687425023016e-12),
        (H.independence(SONS), 4, 0.37716288143958, 0.00032564577917221),
    ],
)
def test_frets_heads(null, df, ratio, p_value):
    test = rd.lrt(null, H.saturated(HEADS), rd.frets_heads())
    assert (test.df, float(test.ratio), float(test.p_value)) == pytest.approx((df, ratio, p_value), rel=1e-9, abs=0)
    assert float(test.statistic) == pytest.approx(-25 * np.log(ratio))
    assert float(test.chi_squared_p_value) == pytest.approx(stats.chi2.sf(-25 * np.log(ratio), df), rel=1e-9, abs=0)
    assert pickle.loads(pickle.dumps(test)).p_value.overlaps(test.p_value)
    assert test.homomorphism == dict.fromkeys(null.blocks, "all")
    assert all(name in repr(test) for name in ("exact law", "saddlepoint", "Box", "asymptotic χ²"))


def test_the_plot_shows_two_densities():
    test = rd.lrt(H.independence(SONS), H.saturated(HEADS), rd.frets_heads())
    [plot] = [part.build() for part in test.report().parts if isinstance(part, Figure)]
    exact, asymptotic = plot.series
    assert np.trapezoid(exact.y[:-1], exact.x[:-1]) == pytest.approx(1, abs=0.02)
    assert asymptotic.y[:-1] == pytest.approx(stats.chi2.pdf(asymptotic.x[:-1], 4), abs=0.003)
    assert plot.marks == [("observed", pytest.approx(24.377, abs=0.001))]


def test_a_slope_gives_the_t_test_and_any_number_of_digits():
    x, y = [1, 2, 4, 7, 9], [2, 1, 5, 6, 11]
    test = rd.lrt(rd.RDAG(["x", "y"]), rd.RCON.parse("x -- y"), rd.Sample.from_table({"x": x, "y": y}), digits=80)
    assert float(test.p_value) == pytest.approx(stats.pearsonr(x, y).pvalue, rel=1e-12)
    with ctx.workprec(600):
        assert test.p_value.contains((arb(test.ratio.p) / test.ratio.q).beta_lower(1.5, 0.5, regularized=True))
    assert test.p_value.rel_accuracy_bits() > 266


def test_known_means_cost_nothing_and_dropped_rows_do_not_count():
    models = H.independence(["x", "y"]), H.saturated(["x", "y"])
    known = rd.Sample.from_table({"x": [2, 3, 5, None], "y": [2, 1, 5, 1]}, {"x": 1, "y": 0}, drop_incomplete=True)
    zero = rd.Sample.from_table({"x": [1, 2, 4], "y": [2, 1, 5]}, "zero")
    assert rd.lrt(*models, known).p_value.overlaps(rd.lrt(*models, zero).p_value)


def test_ratios_at_and_next_to_one():
    models = H.independence(["x", "y"]), H.saturated(["x", "y"])
    test = rd.lrt(*models, rd.Sample.from_table({"x": [1, 0], "y": [0, 1]}, "zero"))
    assert (test.ratio, test.statistic, test.p_value, float(test.chi_squared_p_value)) == (1, 0, 1, 1)
    near = rd.lrt(*models, rd.Sample.from_table({"x": [1, 0], "y": ["1e-400", 1]}, "zero"))
    assert near.p_value.overlaps(arb(1))
    assert near.law.cdf(near.statistic).overlaps(2 / arb.pi() * arb("1e-400"))
    assert repr(test)
    assert repr(near)
    nearer = rd.lrt(*models, rd.Sample.from_table({"x": [1, 0], "y": ["1e-30000", 1]}, "zero"))
    assert nearer.p_value.overlaps(arb(1))
    assert "p = 1" in repr(nearer)


@pytest.mark.parametrize("seed", range(15))
def test_the_ratio_is_kaeufls_equation_17(seed):
    rng = random.Random(seed)
    null = random_invariant_model(rng)
    alternative = rd.InvariantModel(null.blocks, null.block_edges)
    sample = integer_sample(rng, null.vertices, 12)

    def determinant(model):
        parameters = rd.cholesky_parameters(model, rd.balance(model, rd.projection(model, sample)))
        return sympy.prod(residual.det() for _, residual in parameters.values())

    test = rd.lrt(null, alternative, sample)
    assert test.ratio == determinant(alternative) / determinant(null)
    assert test.df == test.law.df


def p_values(null, alternative, count, mean="zero", **truth):
    n = rd.null_law(null, alternative, mean=mean).least_n
    tests = [
        rd.lrt(null, alternative, rd.simulate(null, n, seed=s, mean=mean, **truth), digits=4) for s in range(count)
    ]
    return np.array([[float(test.p_value), float(test.chi_squared_p_value)] for test in tests]).T


def assert_size_is_right(null, alternative, count, mean="zero", **truth):
    exact, asymptotic = p_values(null, alternative, count, mean, **truth)
    assert stats.binomtest(int((exact <= 0.05).sum()), count, 0.05).pvalue > 0.002
    assert stats.kstest(exact, "uniform").pvalue > 0.002
    assert stats.binomtest(int((asymptotic <= 0.05).sum()), count, 0.05, alternative="greater").pvalue < 1e-6


@pytest.mark.slow
def test_the_size_is_five_percent_at_the_smallest_n():
    assert_size_is_right(H.sphericity(range(3)), H.saturated(range(3)), 400, "estimate")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("null", "alternative", "mean"),
    [
        ("m -> a, m -> b, m -> c; symmetry: (a b c)", "m -> a, m -> b, m -> c", "estimate"),
        ("block A: 1, 2, 3; block B: 4, 5, 6; r; symmetry: (A B)", None, "zero"),
        ("1 -> 3 <- 2", "1 -> 2, 3 -> 1, 3 -> 2", "estimate"),
        ("s: 3, 4; a: 1 -> 3, 2 -> 4; b: 2 -> 3", "3 -> 4, 1 -> 3, 2 -> 3, 1 -> 4, 2 -> 4", "zero"),
    ],
)
def test_the_size_for_each_kind_of_pair(null, alternative, mean):
    larger = rd.parse_model(alternative or f"{null}; r -> A, r -> B")
    assert_size_is_right(rd.parse_model(null), larger, 4000, mean)


def test_the_directions_of_an_undirected_alternative_do_not_matter():
    null = rd.RDAG.parse("1 -> 3 <- 2; 4")
    sample = integer_sample(random.Random(1), range(1, 5), 8)
    for blocks in (lambda order: [order], lambda order: [[v for v in order if v != 4], [4]]):
        balls = [rd.lrt(null, H.independence(blocks(order)), sample).p_value for order in permutations(range(1, 5))]
        assert all(ball.overlaps(balls[0]) for ball in balls)


def test_nor_does_the_order_inside_symmetric_blocks():
    null = rd.RDAG.parse("x: 1, 4; y: 2, 5; z: 3, 6; a: 1 -> 3, 4 -> 6; b: 2 -> 3, 5 -> 6")
    sample = integer_sample(random.Random(1), range(1, 7), 2)
    alternatives = [H.equal_covariances([order, [v + 3 for v in order]]) for order in permutations([1, 2, 3])]
    balls = [rd.lrt(null, alternative, sample).p_value for alternative in alternatives]
    assert all(ball.overlaps(balls[0]) for ball in balls)


def ordered_partitions(items):
    for size in range(1, len(items) + 1):
        for first in combinations(items, size):
            rest = [x for x in items if x not in first]
            yield from ([first, *others] for others in (ordered_partitions(rest) if rest else [[]]))


def follows(model, blocks, strictly):
    """Whether the edges run along the blocks, and the children of each edge colour lie in one block."""
    step = {v: k for k, block in enumerate(blocks) for v in block}
    return all(step[j] + strictly <= step[i] for j, i in model.edges) and all(
        len({step[i] for _, i in edges}) == 1 for edges in model.edge_classes.values()
    )


def regression_orders(model):
    for blocks in ordered_partitions(model.vertices):
        if all(len({model.vertex_colours[v] for v in block}) == 1 for block in blocks) and follows(model, blocks, True):
            yield blocks


def meets_the_second_condition(null, alternative):
    """Try every order of blocks, and every orientation that keeps the alternative as it is."""
    forms = [alternative]
    for order in permutations(alternative.vertices) if rd.equals_rcon(alternative) else ():
        edges = {tuple(sorted(edge, key=order.index)): t for edge, t in alternative.edge_colours.items()}
        forms += [form for form in [rd.RDAG(alternative.vertex_colours, edges)] if rd.equals_rcon(form)]
    return any(follows(form, blocks, False) for blocks in regression_orders(null) for form in forms)


@pytest.mark.slow
def test_a_law_is_given_exactly_under_the_two_conditions():
    rng, seen = random.Random(0), set()
    for _ in range(1200):
        null = random_rdag(rng, 4)
        null = null.uncoloured() if rng.random() < 0.3 else null
        order = rng.sample(null.vertices, len(null.vertices))
        edges = [(j, i) for k, i in enumerate(order) for j in order[:k] if rng.random() < 0.8]
        alternative = rd.RDAG({v: null.vertex_colours[v] if rng.random() < 0.2 else None for v in order}, edges)
        if null.dimension == alternative.dimension or not rd.is_submodel(null, alternative):
            continue
        first, second = bool(rd.equals_rcon(null)), meets_the_second_condition(null, alternative)
        wanted = any(regression_orders(null)) and (first or second)
        assert rd.lrt(null, alternative, integer_sample(rng, order, 7)).proved == wanted
        seen.add((wanted, first, second))
    assert seen >= {(True, True, False), (True, False, True), (False, False, False)}


@pytest.mark.parametrize(
    ("null", "alternative", "why"),
    [
        ("s: 2, 3; a: 1 -> 2 -> 3", "1 -> 2 -> 3", "its own outcomes, through the edge 2 -> 3"),
        ("a: 1 -> 2, 1 -> 3", "1 -> 2, 1 -> 3", "not compatible"),
        ("1, 2, 3", "a: 1 -> 2, 1 -> 3", "alternative, as its colouring is not compatible"),
    ],
)
def test_no_exact_law_is_claimed_elsewhere(null, alternative, why):
    models = rd.parse_model(null), rd.parse_model(alternative)
    test = rd.lrt(*models, integer_sample(random.Random(2), [1, 2, 3], 9))
    assert (test.p_value, test.law, test.approximations, test.proved) == (None, None, None, False)
    assert why in test.reason
    assert "asymptotic χ²" in repr(test)
    assert not test.report().certain
    assert float(test.chi_squared_p_value) == pytest.approx(stats.chi2.sf(float(test.statistic), test.df))
    assert test.bootstrap(9, seed=3) == test.bootstrap(9, seed=3) != test.bootstrap(9, seed=4)
    with pytest.raises(rd.NotApplicableError, match=why):
        rd.null_law(*models)


def test_exact_ratios_for_a_shared_slope():
    shared, free = rd.RDAG.parse("a: p -> x, p -> y"), rd.RDAG.parse("p -> x, p -> y")
    # The null has two MLEs, ±√3, at which the product of the residuals is 16. Each free residual is 1.
    tied = rd.Sample.from_table({"p": [1, 0], "x": [2, 1], "y": [-2, 1]}, "zero")
    assert rd.lrt(shared, free, tied).ratio == sympy.Rational(1, 16)
    with pytest.raises(rd.NoEstimateError, match="2 global maxima"):
        rd.lrt(rd.RDAG(shared.vertices), shared, tied)
    test = rd.lrt(shared, free, rd.Sample.from_table({"p": [1, 0], "x": [2, 1], "y": [3, 2]}, "zero"))
    least = optimize.minimize_scalar(lambda a: ((2 - a) ** 2 + 1) * ((3 - a) ** 2 + 4)).fun
    assert not test.ratio.has(sympy.Float)
    assert float(test.ratio) == pytest.approx(4 / least)


def test_an_irrational_fit_in_both_models_can_give_the_ratio_one():
    sample = rd.Sample.from_table({"p": [1, 0, 0], "x": [2, 1, 0], "y": [3, 2, 0], "z": [0, 0, 1]}, "zero")
    test = rd.lrt(rd.RDAG.parse("a: p -> x, p -> y; z"), rd.RDAG.parse("a: p -> x, p -> y; p -> z"), sample)
    assert (test.ratio, test.statistic) == (1, 0)


def test_the_bootstrap_finds_the_exact_p_value():
    test = rd.lrt(H.equal_covariances(SONS), H.independence(SONS), rd.frets_heads())
    estimate = test.bootstrap(300, seed=1)
    assert abs(estimate.p_value - float(test.p_value)) < 3 * estimate.standard_error
    assert not estimate.report().certain


def test_undirected_models_without_an_exact_law():
    ring = rd.RCON.parse("l1 -- b1 -- b2 -- l2 -- l1")
    test = rd.lrt(ring, rd.frets_heads())
    assert (test.statistic_ball.str(6, radius=False), test.df, test.p_value) == ("0.749843", 2, None)
    assert "≈ 0.970452" in repr(test) and test.to_dict()["ratio_decimal"].startswith("0.9704516")
    rows = [[10, 3, 2, 1], [3, 12, 1, 2], [2, 1, 10, 3], [1, 2, 3, 12]]
    symmetric = rd.Sample.from_covariance(rows, 20, divisor="n", variables=HEADS)
    assert rd.lrt(ring.coloured_by_orbits(["(l1 l2)(b1 b2)"]), ring, symmetric).statistic == 0


def test_exchangeability_of_two_variables_is_the_test_of_pitman_and_morgan():
    x, y = np.array([[1, 2, 4, 7, 9, 3], [2, 1, 5, 6, 19, 4]])
    test = rd.lrt(H.exchangeable(["x", "y"]), {"x": x, "y": y})
    assert float(test.p_value) == pytest.approx(stats.pearsonr(x + y, x - y).pvalue, rel=1e-12)


def test_nesting_needs_no_homomorphism():
    null, alternative = rd.InvariantModel([1, 2, 3], [(1, 2)]), rd.InvariantModel([1, 2, 3], [(2, 1), (2, 3)])
    test = rd.lrt(null, alternative, integer_sample(random.Random(0), [1, 2, 3], 5))
    assert (test.homomorphism, test.proved) == (None, True)


LOOP = rd.PathDiagram.parse("t: l1 -> b1 -> b2 -> l2 -> l1")


def test_a_multivariate_regression_has_the_exact_test_of_wilks():
    null, alternative = rd.PathDiagram.parse("l1; l2 <-> b2"), rd.parse_model("l2 + b2 ~ l1")
    test = rd.lrt(null, alternative, rd.frets_heads())
    # With one regressor, Wilks' lambda is Beta((n − 3)/2, 1).
    assert float(test.p_value) == pytest.approx(float(test.ratio) ** 11)
    assert test.null_fit.model == null and test.law == rd.null_law(null, alternative, 25, "estimate")
    assert test.bootstrap(99).exceedances == 0


def test_a_feedback_loop_is_tested_at_its_proved_maxima():
    heads, tied = rd.frets_heads(), rd.PathDiagram(dict.fromkeys(HEADS, "s"), LOOP.edge_colours)
    for null, alternative, df in (LOOP, H.saturated(HEADS), 5), (tied, LOOP, 3), (H.sphericity(HEADS), LOOP, 4):
        test = rd.lrt(null, alternative, heads)
        gain = rd.mle(alternative, heads).log_likelihood - rd.mle(null, heads).log_likelihood
        assert (float(test.statistic_ball), test.df, test.p_value) == (pytest.approx(2 * float(gain)), df, None)
    assert rd.lrt(tied, LOOP, heads).bootstrap(9).undecided == 0


def test_a_local_maximum_gives_no_test():
    model = rd.parse_model("a: l1 -> b1, l2 -> b2; l1 <-> l2; b1 <-> b2")
    with pytest.raises(rd.UndecidedError, match=r"in the null model, .* statistic is 6\.31392, with df = 3"):
        rd.lrt(model, rd.frets_heads())


@pytest.mark.slow
def test_pairs_entered_twice_fit_their_symmetry_exactly():
    cycle = rd.RCON(range(8), [(i, (i + 1) % 8) for i in range(8)])
    values = np.random.default_rng(0).integers(-99, 99, (8, 12))
    sample = rd.Sample.from_matrix(np.hstack([values, np.roll(values, 4, 0)]), range(8))
    test = rd.lrt(cycle.coloured_by_orbits(["(0 4)(1 5)(2 6)(3 7)"]), cycle, sample)
    assert abs(test.statistic_ball) < 1e-100 and test.chi_squared_p_value == test.bootstrap(9).p_value == sympy.Float(1)
    assert float(test.to_dict()["statistic"]) == 0 and "≈ 1" in repr(test)


def test_refusals():
    heads, small, large = rd.frets_heads(), H.independence(SONS), H.saturated(HEADS)
    few = integer_sample(random.Random(0), HEADS, 4, "estimate")
    bow = rd.parse_model("a: l1 -> b1 -> b2; l1 <-> b1")
    roots = rd.Sample.from_table({v: [sympy.sqrt(2), k, 1, k * k, k**3] for k, v in enumerate(HEADS)})
    for arguments, message in [
        ((large, small, heads), "give the smaller model first"),
        ((H.sphericity(HEADS[:2]), large, heads), "same variables"),
        ((small, large), "needs a sample"),
        ((LOOP, H.saturated(HEADS[:3]), heads), "same variables"),
        ((LOOP, LOOP, heads), "nothing to test"),
        ((LOOP, rd.PathDiagram.parse("l1 -> b1 -> b2 -> l2; l1 <-> l2"), heads), "does not lie"),
        ((bow.uncoloured(), bow, heads), "is not decided"),
        ((small, large, few), "n = 4 there is none"),
        ((small, large, roots), "rational data"),
        ((small, large, np.eye(4)), "Sample"),
        ((small, "saturated", heads), "alternative must be"),
    ]:
        with pytest.raises(rd.RdagError, match=message):
            rd.lrt(*arguments)
    collinear = rd.Sample.from_table({1: [1, 2, 3], 2: [2, 4, 6], 3: [1, 0, 0]}, "zero")
    with pytest.raises(rd.NoEstimateError, match="do not identify"):
        rd.lrt(rd.RDAG([1, 2, 3]), rd.RDAG.parse("1 -> 3 <- 2"), collinear)


def test_the_command(rdag, tmp_path):
    paths = {name: tmp_path / name for name in ("sons", "all", "slope")}
    paths["sons"].write_text("block first: l1, b1\nblock second: l2, b2\n")
    paths["all"].write_text("block all: l1, b1, l2, b2\n")
    paths["slope"].write_text("a: l1 -> b1, l1 -> l2\nb2\n")
    status, text, _ = rdag("test", paths["sons"], paths["all"], "example:frets")
    assert (status, "0.00032564577917223" in text) == (0, True)
    record = json.loads(rdag("test", paths["sons"], paths["all"], "example:frets", "--json", "--digits", 30)[1])
    assert (record["df"], record["ratio"]) == (4, "4551022136595/12066463484488")
    assert arb(record["p_value_ball"]).overlaps(arb("0.00032564577917221 +/- 1e-15"))
    record = json.loads(rdag("test", paths["slope"], paths["all"], "example:frets", "--json", "--bootstrap", 9)[1])
    assert (record["p_value"], record["bootstrap"]["p_value"], record["proved"]) == (None, 0.1, False)
    assert rdag("test", paths["sons"], "example:frets")[1] == text
    assert rdag("test", *paths.values(), "example:frets")[0] == 2
    status, _, errors = rdag("test", paths["all"], paths["sons"], "example:frets")
    assert (status, "does not lie in" in errors) == (2, True)
