import json
import os
import pickle
import random
import subprocess
import sys
from fractions import Fraction
from itertools import count

import pytest

import rdag_exact as rd
from rdag_exact.ranks.unknown import bounds_of
from tests.random_models import disguised, random_rdag
from tests.ranks.definitions import (
    alternating,
    cycle,
    hidden_dependency,
    incoming_colours,
    literal_ranks,
    literal_thresholds,
    random_pattern,
    sparse_layers,
)


def checked(model, **options):
    result = rd.thresholds(model, **options)
    assert result.proved and result.error_bound == 0
    assert rd.verify(json.loads(json.dumps(result.certificate)))
    return result


def pair(result):
    return result.existence, result.uniqueness


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("0.1", (1, 1)),
        ("4.13-left", (1, 1)),
        ("4.13-right", (1, 2)),
        ("5.2", (1, 5)),
        ("5.7-left", (2, 4)),
        ("5.7-right", (3, 3)),
    ],
)
def test_thresholds_that_the_paper_states(name, expected):
    assert pair(checked(rd.example(name))) == expected


def test_example_5_5_has_any_gap():
    assert pair(checked(rd.families.shared_parents(300))) == (1, 300)


def test_bounds_that_example_5_7_states():
    result = rd.thresholds(rd.example("5.7-left"))
    blue = result.by_colour["blue"]
    assert (blue.alpha, blue.beta, blue.r) == (2, 5, 2)
    assert (result.bounds.existence, result.bounds.uniqueness) == ((2, 3), (3, 5))
    assert blue.bounds.sharper_uniqueness == (3, 4)
    assert (result.existence_colour, result.uniqueness_colour, result.uncoloured) == ("blue", "blue", 6)


@pytest.mark.parametrize(("characteristic", "models"), [(0, 400), (2, 60), (3, 60), (101, 30), (2**89 - 1, 20)])
def test_agrees_with_proposition_5_11(characteristic, models):
    rng = random.Random(characteristic)
    for k in range(models):
        model = random_pattern(rng) if k % 2 else random_rdag(rng, 9)
        result = checked(model, characteristic=characteristic)
        assert {key: pair(c) for key, c in result.by_colour.items()} == literal_thresholds(model, characteristic), model


def test_thresholds_lie_within_the_bounds_and_ignore_names():
    rng = random.Random(1)
    for _ in range(200):
        model = random_rdag(rng, 8)
        result = rd.thresholds(model, rng.choice(["zero", "estimate"]))
        for each in result, *result.by_colour.values():
            assert each.bounds.existence[0] <= each.existence <= each.bounds.existence[1]
            assert each.bounds.uniqueness[0] <= each.uniqueness <= each.bounds.sharper_uniqueness[1]
        assert result.uniqueness <= result.uncoloured == rd.thresholds(model.uncoloured(), result.mean).existence
        assert pair(rd.thresholds(disguised(rng, model), result.mean)) == pair(result)


def test_an_estimated_mean_costs_one_sample():
    result = checked(rd.example("5.7-left"), mean="estimate")
    assert (pair(result), pair(result.by_colour["black"]), result.bounds.existence) == ((3, 5), (2, 2), (3, 4))


@pytest.mark.parametrize(
    ("model", "characteristic", "expected", "evidence"),
    [
        (rd.example("commutator"), 0, (1, 2), "kernel"),
        (rd.example("commutator"), 3, (1, 2), "kernel"),
        (rd.example("triangle"), 0, (2, 2), "point"),
        (rd.example("triangle"), 2, (1, 2), "kernel"),
        (cycle(12), 0, (1, 2), "kernel"),
        (cycle(6), 2**89 - 1, (1, 2), "kernel"),
        (alternating(7), 2, (1, 2), "kernel"),
        (hidden_dependency(), 0, (1, 3), "subspace"),
        (hidden_dependency(), 2, (1, 3), "subspace"),
    ],
)
def test_each_kind_of_evidence(model, characteristic, expected, evidence):
    result = checked(model, characteristic=characteristic)
    assert pair(result) == expected == literal_thresholds(model, characteristic)["child"]
    assert evidence in json.dumps(result.certificate["evidence"])


@pytest.mark.parametrize("characteristic", [0, 2])
def test_past_the_budget_the_result_says_that_it_rests_on_chance(characteristic):
    result = rd.thresholds(rd.example("commutator"), characteristic=characteristic, budget=0)
    assert (pair(result), result.proved, result.certificate) == ((1, 2), False, None)
    assert result.error_bound == Fraction(1, 2**128)
    assert "not proved" in str(result) and "2^-128" in str(result)
    assert not result.by_colour["child"].proved and result.by_colour["parent"].proved


def test_colourings_that_are_not_compatible():
    rng, seen = random.Random(2), 0
    while seen < 100:
        model = random_rdag(rng, 7, compatible=False)
        if model.numbered.clash:
            seen += 1
            result, everyone = checked(model), model.vertices
            existence = max(e for e, _ in literal_thresholds(model).values())
            beta = incoming_colours(model, everyone)
            stacked = next(n for n in count(existence) if literal_ranks(model, everyone, n)[1] == beta)
            lower, upper = bounds_of(result.uniqueness)
            assert (result.existence, lower) == (existence, stacked) and upper <= result.uncoloured
    assert result.bounds.uniqueness is None and result.uniqueness_colour is None
    assert "not compatible" in str(result)


def test_an_rcon_model_goes_through_its_orientation():
    assert pair(checked(rd.RCON.parse("blue: 1, 2; red: 1 -- 3 -- 2"))) == (1, 1)


@pytest.mark.parametrize("seed", range(4))
def test_large_cores_agree_with_the_definition(seed):
    """Four parents each and no child to peel first, so that sparse elimination and wide parts are used."""
    model = sparse_layers(150, 4, [20, 140, 280, 330][seed], seed)
    assert pair(checked(model)) == literal_thresholds(model)[True]


def test_a_sparse_core_is_eliminated_inside_an_extension_field():
    """Written out over F_3, its matrix would be past the limit."""
    model = sparse_layers(1000, 5, 1500)
    assert pair(checked(model, characteristic=3)) == pair(checked(model)) == (2, 3)


@pytest.mark.slow
def test_a_sparse_core_past_the_limit_for_dense_matrices():
    assert pair(checked(sparse_layers(10_000, 5, 15_000))) == (2, 3)


@pytest.mark.parametrize("characteristic", [0, 2, 3])
def test_thresholds_far_from_where_counting_puts_them(characteristic):
    """The rank is min(3n, 100), and there are four children."""
    assert pair(checked(hidden_dependency(50), characteristic=characteristic)) == (1, 34)


def test_a_long_chain_meets_no_recursion_limit():
    size = 20_000
    edges = {(v + lag, v): v + lag // 2 for v in range(size) for lag in (1, 2)}
    assert pair(checked(rd.RDAG({v: v < size for v in range(size + 2)}, edges))) == (2, 2)


def test_results_pickle():
    result = pickle.loads(pickle.dumps(rd.thresholds(rd.example("commutator"))))
    assert result.by_colour["child"].r == 3 and rd.verify(result.certificate)


def test_certificates_do_not_depend_on_the_hash_seed():
    code = "import json, rdag_exact as rd; print(json.dumps(rd.thresholds(rd.example('commutator')).certificate))"
    outputs = {
        subprocess.check_output([sys.executable, "-c", code], env=os.environ | {"PYTHONHASHSEED": seed})
        for seed in ("1", "2")
    }
    assert len(outputs) == 1


@pytest.mark.parametrize(
    "options",
    [{"characteristic": bad} for bad in (1, 4, 561, -2, 2.0, "2", True, 2**64 + 1, 10**5000)]
    + [{"mean": "known"}, {"mean": None}, {"budget": -1}],
    ids=lambda options: next(iter(options)),
)
def test_bad_options_are_refused_by_name(options):
    with pytest.raises(rd.RdagError, match=next(iter(options))):
        rd.thresholds(rd.example("0.1"), **options)
