import pickle
from random import Random

import numpy as np
import pytest

import rdag_exact as rd
from rdag_exact.proofs.provable import RANDOM_POINTS
from rdag_exact.search.claims.random_models import drawn
from rdag_exact.search.enumeration.frames import decoded
from rdag_exact.search.enumeration.restrictions import Restrictions
from tests.search.definitions import RESTRICTIONS, canonical, compatible, meets, structure


def small_gap(model):
    found = rd.thresholds(model)
    return found.uniqueness <= found.existence + 1


def subspaces_suffice(model):
    return rd.subspace_bound(model, "child", 1).bound == rd.generic_rank(model, "child", 1).rank_m_prime


def test_the_counterexample_is_the_first_in_the_fixed_order():
    found = rd.find_counterexample(small_gap, max_vertices=5)
    place, first = next((k, g) for k, g in enumerate(rd.all_models(4), 1) if not small_gap(g))
    assert (found.model, found.smallest, bool(found)) == (first, True, True)
    assert (len(first.vertices), len(first.edges)) == (4, 3)
    assert (found.checked.exhausted, found.checked.unfinished) == ({1: 1, 2: 4, 3: 45}, (4, place))
    assert int(found.checked) == 50 + place
    assert "A smallest counterexample has 4 vertices and 3 edges" in repr(found)
    assert pickle.loads(pickle.dumps(found)) == found


def test_a_true_claim_reports_what_was_searched():
    found = rd.find_counterexample(rd.is_group, 4, is_group=True)
    assert (found.model, found.exhaustive, found.smallest, bool(found)) == (None, True, False, False)
    assert str(found.checked).endswith("(is_group = True): all 359 on 1 to 4 vertices.")


@pytest.mark.parametrize("kind", [np.bool_, int, lambda b: [7] * b, lambda b: rd.Verdict("", b, "")])
def test_a_claim_may_return_any_kind_of_truth_value(kind):
    assert len(rd.find_counterexample(lambda g: kind(len(g.edges) < 2), 3).model.edges) == 2


def undecided_with_one_edge(model):
    if len(model.edges) == 1:
        raise rd.UndecidedError("unknown")
    return len(model.edges) < 3


@pytest.mark.parametrize("keywords", [{}, {"exhaustive_up_to": 0, "trials": 200}])
def test_an_undecided_model_is_no_counterexample_and_the_search_is_not_exhaustive(tmp_path, keywords):
    none = rd.find_counterexample(undecided_with_one_edge, 2, checkpoint=tmp_path, **keywords)
    assert none == rd.find_counterexample(undecided_with_one_edge, 2, checkpoint=tmp_path, **keywords)
    assert (none.model, none.exhaustive, set(none.undecided)) == (None, False, set(rd.all_models(2, edges=1)))
    assert "not exhaustive: the claim is undecided" in repr(none)
    with pytest.raises(rd.UndecidedError):
        bool(none)
    found = rd.find_counterexample(undecided_with_one_edge, 3, **keywords)
    assert (bool(found), len(found.model.edges), found.smallest) == (True, 3, False)
    assert len({none, found, pickle.loads(pickle.dumps(found))}) == 2


def test_a_list_of_counterexamples_does_not_end_quietly_past_an_undecided_model():
    found = []
    with pytest.raises(rd.UndecidedError, match="undecided on 7 of the models"):
        found.extend(rd.all_counterexamples(undecided_with_one_edge, 3))
    assert found == list(rd.all_models(3, edges=3))


def test_no_single_step_shrinks_a_random_find_further():
    def claim(model):
        return len(model.edges) < 20 or len(model.edge_classes) < 3

    model = rd.find_counterexample(claim, 30, exhaustive_up_to=0).model
    assert (len(model.edges), len(model.edge_classes)) == (20, 3)
    assert all(model.parents(v) or model.children(v) for v in model.vertices)


def test_a_given_dag_is_the_only_size_searched():
    found = rd.find_counterexample(rd.equals_rcon, 9, dag=rd.RDAG.parse("a -> b; a -> c"))
    assert set(found.model.edges) == {("a", "b"), ("a", "c")}
    assert found.smallest


def test_all_counterexamples_come_lazily_and_in_order():
    wanted = [g for size in (1, 2, 3, 4) for g in rd.all_models(size) if not rd.is_group(g)]
    assert list(rd.all_counterexamples(rd.is_group, 4)) == wanted
    assert next(rd.all_counterexamples(rd.is_group, 8)) == wanted[0]


def test_a_random_find_is_shrunk_and_never_called_smallest():
    def few_parents(model):
        return all(len(model.parents(v)) < 6 for v in model.vertices)

    found = rd.find_counterexample(few_parents, 20, exhaustive_up_to=3, seed=5)
    assert (len(found.model.vertices), len(found.model.edges), found.model.dimension) == (7, 6, 2)
    assert not found.smallest
    assert not found.report().certain
    assert "smallest" not in repr(found)
    assert found == rd.find_counterexample(few_parents, 20, exhaustive_up_to=3, seed=5)


def test_sizes_with_too_many_models_are_sampled():
    found = rd.find_counterexample(lambda g: True, 9, dag=rd.families.complete(7), trials=150)
    assert (found.model, found.exhaustive) == (None, False)
    assert (found.checked.exhausted, found.checked.random_sizes, found.checked.random_draws) == ({}, range(7, 8), 150)
    assert "not exhaustive" in repr(found)


@pytest.mark.parametrize("restrictions", RESTRICTIONS, ids=str)
def test_random_models_meet_the_restrictions(restrictions):
    checked, rng = Restrictions.read(restrictions), Random(1)
    models = [decoded(coded, checked) for _ in range(25) if (coded := drawn(rng, range(4, 8), checked))]
    assert models
    assert all(compatible(model) and meets(structure(model), restrictions) for model in models)


def test_random_models_reach_every_small_model():
    checked, rng = Restrictions(include_incompatible=True), Random(1)
    seen = {decoded(drawn(rng, range(3, 4), checked), checked) for _ in range(3000)}
    assert len(set(map(canonical, seen))) == rd.count_models(3, include_incompatible=True)


def test_shrinking_keeps_the_restrictions():
    found = rd.find_counterexample(lambda g: len(g.edges) < 5, 12, exhaustive_up_to=0, is_group=True, connected=True)
    assert meets(structure(found.model), {"is_group": True, "connected": True})
    found = rd.find_counterexample(small_gap, 12, exhaustive_up_to=0, patterns=True)
    assert all(bool(found.model.children(v)) == (c == "parent") for v, c in found.model.vertex_colours.items())


@pytest.mark.slow
def test_the_search_finds_a_rank_that_no_subspace_proves():
    found = rd.find_counterexample(subspaces_suffice, 7, patterns=True)
    assert found.smallest
    assert rd.is_isomorphic(found.model, rd.families.pattern([[3, 0, 1], [4, 0, 2], [2, 1, 0], [4, 3, 0]]))


@pytest.mark.parametrize(
    ("claim", "keywords", "message"),
    [
        (True, {}, "claim must be a function"),
        (lambda g: None, {}, "returned None"),
        (lambda g: (False for _ in g.vertices), {}, "returned <generator"),
        (lambda g: [False for _ in g.vertices], {}, r"returned \[False\]"),
        (lambda g: (rd.is_group(g), "why"), {}, "must return True or False"),
        (lambda g: g.uncoloured, {}, "must return True or False"),
        (rd.thresholds, {}, "must return True or False"),
        (lambda g: rd.Verdict("", True, "", proved=False, doubt=RANDOM_POINTS), {}, "not proved"),
        (lambda g: g.edges[0], {}, r"failed on RDAG.parse\('s1: 1'\) with IndexError"),
        (bool, {"max_vertices": 0}, "max_vertices must be"),
        (bool, {"max_vertices": 10**30}, "past the limit"),
        (bool, {"max_vertices": 6, "exhaustive_up_to": 6}, "26,418,553,602 models"),
        (bool, {"max_vertices": 9, "insist": True}, "past the limit of 8"),
        (bool, {"trials": 0}, "trials must be"),
        (bool, {"max_vertices": 2, "dag": rd.example("0.1")}, "given graph has 3"),
    ],
)
def test_refusals(claim, keywords, message):
    with pytest.raises(rd.RdagError, match=message):
        rd.find_counterexample(claim, **({"max_vertices": 3} | keywords))


def test_an_unknown_threshold_is_never_a_counterexample():
    found = rd.find_counterexample(lambda g: rd.UnknownThreshold(1, 2) == rd.thresholds(g).existence, 2)
    assert (found.model, found.exhaustive, len(found.undecided)) == (None, False, 5)
