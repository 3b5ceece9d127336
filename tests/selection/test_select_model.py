import json
import pickle
import tracemalloc
from itertools import islice, permutations

import numpy as np
import pytest
import sympy

import rdag_exact as rd
from rdag_exact.selection import searching
from rdag_exact.selection.finalists import Finalists

HEADS = rd.frets_heads()


def simulated(size, n=200, density=0.4, seed=0):
    rng = np.random.default_rng(seed)
    slopes = np.tril(rng.uniform(-1, 1, (size, size)) * (rng.random((size, size)) < density), -1)
    rows = np.linalg.solve(np.eye(size) - slopes, rng.standard_normal((size, n)))
    return rd.Sample.from_matrix(rows.round(3), range(size), mean="estimate")


def test_the_score_is_that_of_the_fit():
    found = rd.select_model(HEADS, top=2)
    assert found.score == found.lower_bound == rd.mle(found.model, HEADS).bic
    assert found.lead == found.levels[1].score - found.score
    assert rd.is_compatible(found.model)
    aic, two = (rd.select_model(HEADS, "by_child", penalty=penalty) for penalty in ("aic", 2))
    assert two.score == aic.score == rd.mle(aic.model, HEADS).aic


@pytest.mark.slow
def test_all_orders_give_the_best_of_each():
    sample = simulated(4, n=15)
    each = [rd.select_model(sample, within=order).score for order in permutations(range(4))]
    assert float(rd.select_model(sample).score) == pytest.approx(min(map(float, each)), abs=1e-9)


def test_ties_are_listed_lazily():
    found = rd.select_model(simulated(9, density=1), "uncoloured", penalty=0)
    assert found.proved
    models = list(islice(found.levels[0].models, 150))
    assert len(set(models)) == 150
    assert {len(model.edges) for model in models} == {36}
    assert "over 100" in repr(found)


def test_many_levels_take_few_comparisons(monkeypatch):
    calls, compare = [], Finalists._compare
    monkeypatch.setattr(Finalists, "_compare", lambda *args: calls.append(1) or compare(*args))
    found = rd.select_model(HEADS, "uncoloured", top=1000)
    # Four vertices have 543 DAGs, in 185 Markov equivalence classes.
    assert (len(found.levels), sum(len(list(level.models)) for level in found.levels)) == (185, 543)
    assert len(calls) < 543 * 10


def test_waiting_ties_take_little_memory():
    sample = rd.Sample.from_covariance(np.eye(15, dtype=int), 100, divisor="n", variables=range(15))
    tracemalloc.start()
    try:
        rd.select_model(sample, "uncoloured", penalty=0, budget=3_000_000, progress=False)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 300 * 15 * 2**14  # bytes for each set of parents


def test_the_report_shows_the_runners_up():
    found = rd.select_model(HEADS, "uncoloured", top=3)
    assert all(level.model.to_text() in str(found) for level in found.levels)


def test_no_model_within_the_budget():
    with pytest.raises(rd.LimitError, match="larger budget"):
        rd.select_model(HEADS, "bpec", required=[("l1", "l2")], budget=1)


def test_many_variables_within_a_sparse_dag():
    sample, chain = simulated(40, density=0.03), rd.RDAG(range(40), [(v, v + 1) for v in range(39)])
    found = rd.select_model(sample, "uncoloured", chain)
    # One edge is worth its penalty exactly where n log(1 − r²) + log n is negative.
    r = np.corrcoef(np.array(sample.matrix(), float)).diagonal(1)
    assert set(found.model.edges) == {(v, v + 1) for v in np.flatnonzero(200 * np.log(1 - r**2) + np.log(200) < 0)}
    assert found.proved


@pytest.mark.parametrize("space", ["compatible", "uncoloured", "equal_variances", "bpec", "symmetry"])
def test_one_variable(space):
    found = rd.select_model(HEADS, space, top=3, variables=["l1"])
    assert (found.proved, found.finished, len(found.levels), found.lead) == (True, True, 1, None)


@pytest.mark.parametrize("space", ["compatible", "equal_variances", "by_child", "bpec", "symmetry"])
def test_any_budget_gives_a_model_and_a_true_bound(space):
    sample = simulated(5, n=30)
    best, outcomes = float(rd.select_model(sample, space).score), set()
    for budget in 1, 3000, 10_000, 60_000:
        found = rd.select_model(sample, space, budget=budget)
        assert float(found.lower_bound) <= best + 1e-9 <= float(found.score) + 2e-9
        assert ("not proved" in repr(found)) == (not found.proved)
        outcomes.add(found.proved)
    assert False in outcomes


def test_equal_variances_cut_short_return_more_than_the_empty_graph():
    found, unsearched = (rd.select_model(simulated(12), "equal_variances", budget=k) for k in (30_000, 1))
    assert not found.proved
    assert found.score - found.lower_bound < (unsearched.score - found.lower_bound) / 2


@pytest.mark.parametrize("n", [10**6, 10**12, 10**18])
def test_equal_variances_with_levels_far_apart(n):
    sample = rd.Sample.from_covariance([[1, 1], [1, 2]], n, divisor="n", variables=["x", "y"])
    found = rd.select_model(sample, "equal_variances", top=3, budget=200_000)
    # The total residuals are 1 + 1, 2 + 1/2 and 1 + 2.
    assert [list(level.model.edges) for level in found.levels] == [[("x", "y")], [("y", "x")], []]
    assert found.finished


@pytest.mark.parametrize("space", ["compatible", "shared_variances", "bpec", "symmetry"])
def test_no_bound_uses_the_logarithm_of_numpy(space, monkeypatch):
    monkeypatch.delattr(np, "log")
    monkeypatch.delattr(np, "exp")
    assert rd.select_model(HEADS, space).proved


def test_a_space_out_of_reach_names_those_it_settled():
    found = rd.select_model(simulated(11), budget=200_000)
    assert not found.proved
    assert found.settled["uncoloured"].proved
    assert found.lower_bound < found.score <= found.settled["uncoloured"].score
    assert "uncoloured" in repr(found)


@pytest.mark.parametrize("space", ["compatible", "shared_variances"])
@pytest.mark.parametrize("options", [{}, {"max_parents": 2, "required": [(3, 0)]}, {"within": range(4), "penalty": 30}])
def test_the_bound_by_prices_is_true_and_close(space, options, monkeypatch):
    sample = rd.Sample.from_matrix(sympy.diag(1, 1, 3, 10) * simulated(4, density=0.7).matrix(), range(4))
    best = rd.select_model(sample, space, **options).score
    monkeypatch.setattr(searching, "is_in_reach", lambda *_: False)
    saturated = rd.select_model(sample, space, budget=1, **options).lower_bound
    assert (best + saturated) / 2 < rd.select_model(sample, space, **options).lower_bound <= best


@pytest.mark.slow
def test_dependent_parents_do_not_stop_the_pruning():
    rows = simulated(6).matrix()
    sample = rd.Sample.from_matrix(rows.col_join(rows[0, :] + rows[1, :]), range(7))
    assert rd.select_model(sample, within=[0, 1, 6, 2, 3, 4, 5], budget=1_000_000).finished


def test_ctrl_c_returns_the_best_so_far(monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(searching, "climb", interrupt)
    found = rd.select_model(HEADS)
    assert not found.proved
    assert "interrupted" in found.status
    assert found.score == rd.select_model(HEADS, "equal_variances").score


@pytest.mark.slow
@pytest.mark.parametrize("budget", [150_000, None])
def test_workers_change_nothing(budget):
    alone, shared = (rd.select_model(simulated(6), top=3, budget=budget, workers=k) for k in (1, 2))
    assert alone == shared
    assert alone.to_dict() == shared.to_dict()


def test_incomplete_rows_are_dropped_once_and_only_on_request():
    columns = {"x": [1, 2, 4, 3, 9, 5], "y": [2, None, 5, 1, 7, 7], "z": [3, 1, 4, 1, None, 9]}
    with pytest.raises(rd.DataError, match="drop_incomplete"):
        rd.select_model(rd.Sample.from_table(columns))
    found = rd.select_model(rd.Sample.from_table(columns, drop_incomplete=True))
    complete = rd.Sample.from_table({name: [own[k] for k in (0, 2, 3, 5)] for name, own in columns.items()})
    assert found.score == rd.select_model(complete).score
    assert "2 of 6" in repr(found)


def test_each_group_pays_for_its_means():
    columns = {"x": [1, 2, 4, 3, 9, 5, 7], "y": [2, 1, 5, 1, 7, 7, 3]}
    pooled, grouped = columns, rd.Sample.from_table(columns | {"g": list("aaabbbb")}, groups="g")
    for sample, means in (pooled, 2), (grouped, 4):
        found = rd.select_model(sample, penalty=3)
        assert found.score == 3 * (found.model.dimension + means) - 2 * found.fit.log_likelihood


def test_groups_rank_as_their_centred_rows_do():
    rows = simulated(3, n=9).matrix()
    columns = dict(enumerate(rows.tolist())) | {"g": list("aaaabbbbb")}
    centre = sympy.eye(9) - sympy.diag(sympy.ones(4) / 4, sympy.ones(5) / 5)
    grouped = rd.select_model(rd.Sample.from_table(columns, groups="g"), top=4)
    centred = rd.select_model(rd.Sample.from_matrix(rows * centre, range(3)), top=4)
    assert [list(level.models) for level in grouped.levels] == [list(level.models) for level in centred.levels]
    assert float(grouped.lead) == pytest.approx(float(centred.lead))


def test_the_notes_say_what_the_answer_depends_on():
    assert "no evidence" in repr(found := rd.select_model(HEADS))
    assert "units" in repr(found)
    assert "units" not in repr(rd.select_model(HEADS, "uncoloured"))
    assert "without an MLE" in repr(rd.select_model(simulated(3, n=3), "uncoloured"))


def test_a_result_is_a_value():
    found = rd.select_model(HEADS, "uncoloured", top=2)
    assert pickle.loads(pickle.dumps(found)) == found == rd.select_model(HEADS, "uncoloured", top=2)
    assert hash(found) == hash(rd.select_model(HEADS, "uncoloured", top=2))
    assert found != rd.select_model(HEADS, "uncoloured", penalty="aic", top=2)
    with pytest.raises(rd.NotApplicableError):
        bool(found)
    record = json.loads(json.dumps(found.to_dict()))
    assert list(map(rd.parse_model, record["levels"][1]["models"])) == list(found.levels[1].models)
    assert "l1" in found.to_svg()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"space": "all"}, "space must be"),
        ({"penalty": "BIC"}, "penalty must be"),
        ({"penalty": -1}, "penalty must be"),
        ({"penalty": float("nan")}, "penalty must be"),
        ({"top": 0}, "top must be"),
        ({"within": "l1 -> l2"}, "within must be"),
        ({"within": {"l1", "l2"}}, "within must be"),
        ({"within": [("l1", "l2")]}, "no variable"),
        ({"within": rd.RCON.parse("l1 -- l2")}, "within must be"),
        ({"within": ["l1", "l2"], "variables": ["l1"]}, "different variables"),
        ({"variables": ["l1", "l1"]}, "once"),
        ({"required": ("l1", "l2")}, "pairs"),
        ({"forbidden": [("l1", "x")]}, "not 'x'"),
        ({"required": [("l1", "l2"), ("l2", "l1")]}, "cycle"),
        ({"required": [("l1", "l2")], "within": ["l2", "l1"]}, "l1 -> l2"),
        ({"required": [("l1", "l2")], "max_parents": 0}, "more required parents"),
        ({"required": [("l1", "l2")], "max_parents": 1, "space": "bpec"}, "no model"),
        ({"space": "symmetry", "max_parents": 1}, "complete graphs"),
    ],
)
def test_bad_arguments(options, message):
    with pytest.raises(rd.RdagError, match=message):
        rd.select_model(HEADS, **options)


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"x": [1, 2, 4], "id": ["a", "b", "c"]}, "variables="),
        ({"x": [1, 2, sympy.sqrt(2)], "y": [1, 5, 3]}, "rational"),
        ({"x": [1, 2, 4], "y": ["1e-90", 0, 0]}, "unit"),
        ({"x": [1, 2, 4, 0], "y": [1, 2, 4, "1e-200"]}, "130 digits"),
        ({"x": np.arange(1, 9) / 7, "y": 1 - np.arange(1, 9) / 7}, "rounding"),
        ({v: [1, 2, v] for v in range(22)}, "sets of parents"),
        ({v: [1, 2, v] for v in range(63)}, "62"),
    ],
)
def test_bad_data(columns, message):
    with pytest.raises(rd.RdagError, match=message):
        rd.select_model(rd.Sample.from_table(columns))


def test_a_common_factor_changes_no_ranking():
    rows = simulated(4, n=20).matrix()
    samples = (rd.Sample.from_matrix(rows * sympy.Integer(10) ** power, range(4)) for power in (0, 400, -400))
    assert len({rd.select_model(sample).model for sample in samples}) == 1
