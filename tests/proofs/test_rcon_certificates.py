import copy
import json
from itertools import permutations
from pathlib import Path

import pytest

import rdag_exact as rd
from rdag_exact.ranks.unknown import bounds_of
from tests.random_models import alterations
from tests.ranks.test_rcon_thresholds import ring

# A stored certificate for each rule. Floats guess the evidence, so a new search may use other rules.
STORED = dict(map(json.loads, Path(__file__).with_name("rcon_thresholds.jsonl").read_text().splitlines()))


def model_of(record):
    edges = zip(record["tails"], record["heads"], strict=True)
    return rd.RCON(dict(enumerate(record["vertex_colours"])), dict(zip(edges, record["edge_colours"], strict=True)))


@pytest.mark.parametrize("rule", STORED)
def test_stored_certificates_hold_and_the_search_agrees(rule):
    stored = STORED[rule]
    assert f"'{rule}'" in repr(stored["evidence"]) and rd.verify(stored)
    assert rd.thresholds(model_of(stored["model"])).certificate["claim"] == stored["claim"]


@pytest.mark.parametrize(
    "rule",
    [
        "cycle",
        "order",
        *(
            pytest.param(rule, marks=pytest.mark.slow)
            for rule in ("stress", "regressions", "squares", "split", "dual", "sides")
        ),
    ],
)
def test_no_alteration_proves_false_thresholds(rule):
    original = STORED[rule]
    for path, altered in alterations(original):
        # The thresholds of the stored orientation are the same in every characteristic.
        if rd.verify(altered) and path != ("claim", "characteristic"):
            assert path[0] != "claim", path
            if path[0] == "model" and path[1] in ("tails", "heads", "vertex_colours", "edge_colours"):
                truth = rd.thresholds(model_of(altered["model"]))
                assert (truth.weak, truth.existence) == (altered["claim"]["weak"], altered["claim"]["existence"]), path


@pytest.mark.parametrize("rule", STORED)
def test_no_evidence_proves_a_neighbouring_threshold(rule):
    original = STORED[rule]
    for name in "weak", "existence":
        for step in -1, 1:
            claim = {key: value + step if key.startswith(name) else value for key, value in original["claim"].items()}
            for evidence in original["evidence"].values():
                for key in original["evidence"]:
                    assert not rd.verify(
                        original | {"claim": claim, "evidence": original["evidence"] | {key: evidence}}
                    )


def rejection(model, claim, **evidence):
    certificate = copy.deepcopy(rd.thresholds(model).certificate)
    for name, value in claim.items():
        certificate["claim"] |= dict.fromkeys((name, f"{name}_lower_bound", f"{name}_upper_bound"), value)
    certificate["evidence"] |= evidence
    verdict = rd.verify(certificate)
    assert not verdict
    return verdict.reason


def test_one_special_sample_with_a_semidefinite_stress_proves_nothing():
    """The rows of a triangle in a plane always have one, but those of a path only where two are parallel."""
    model = ring("abcd", "wxyz")
    special = {
        "space": {"colours": [0, 1, 4], "equations": []},
        "sample": [[1, 0, 0], [1, 0, 0]],
        "stress": [[0, "1"], [1, "1"], [4, "-1"]],
        "positive": [[1], [0]],
        "motions": {"sides": [], "symmetric": [], "skew": []},
    }
    assert "more stresses" in rejection(model, {"existence": 4}, not_always=special)


def test_false_motions_and_duals_are_rejected():
    model = model_of(STORED["faces"]["model"])
    (piece,) = STORED["faces"]["evidence"]["always"]
    restriction, dual = piece["faces"]
    for motions, reason in [
        ({"skew": []}, "hold all"),
        ({"skew": [[[0, "1"]]]}, "not skew"),
        ({"sides": [[0]]}, "too many"),
    ]:
        step = restriction | {
            "motions": restriction["motions"] | motions | ({"symmetric": []} if reason == "hold all" else {})
        }
        assert reason in rejection(model, {}, always=[{"faces": [step, dual]}])
    assert "not orthogonal" in rejection(model, {}, always=[{"faces": [dual]}])
    assert "not 0" in rejection(model, {}, always=[{"faces": [restriction]}])


def test_a_split_needs_a_free_clique_and_whole_colours():
    assert "no edge" in rejection(ring("abcd", "wxyz"), {}, always=[{"split": [0], "steps": [0, 1, 3]}, 1, 2, 3])
    model = rd.RCON.parse("s: a, e; a -- b -- c -- d -- e; b -- f -- d")
    assert "divides a colour" in rejection(model, {}, always=[{"split": [model.vertices.index("a")], "steps": []}])


def test_the_bounds_of_an_unknown_threshold_cannot_be_called_its_value():
    result = rd.thresholds(model_of(STORED["faces"]["model"]), budget=0)
    for value in bounds_of(result.existence):
        assert not rd.verify(result.certificate | {"claim": result.certificate["claim"] | {"existence": value}})


def with_evidence(rule, **evidence):
    return STORED[rule] | {"evidence": STORED[rule]["evidence"] | evidence}


@pytest.mark.parametrize("factor", [3**1000, -(3**1000)], ids=["positive", "negative"])
def test_a_long_stress_keeps_its_sign(factor):
    evidence = STORED["stress"]["evidence"]["not_always"]
    longer = evidence | {"stress": [[colour, str(int(x) * factor)] for colour, x in evidence["stress"]]}
    assert bool(rd.verify(with_evidence("stress", not_always=longer))) == (factor > 0)


def test_the_cases_must_cover_every_order():
    never = STORED["cases"]["evidence"]["never"]
    cases = never["cases"]
    broken = [{"cases": cases[:k] + cases[k + 1 :]} for k in range(0, len(cases), 7)]
    broken += [{"cases": [*cases[:k], cases[k][::-1], *cases[k + 1 :]]} for k in range(0, len(cases), 7)]
    broken += [{"cases": []}, {"cases": cases[:-1]}, {"cases": cases * 2}, {"first": 0}, {"hub": [0]}]
    assert not any(rd.verify(with_evidence("cases", never=never | change)) for change in broken)


@pytest.mark.parametrize("edge", range(20))
def test_the_cases_need_every_edge_of_the_groetzsch_graph(edge):
    """Without any one edge it is 3-colourable and has no triangle, and two samples can be enough."""
    model = dict(STORED["cases"]["model"])
    for key in "tails", "heads":
        model[key] = model[key][:edge] + model[key][edge + 1 :]
    for key in "edge_colours", "edge_colour_names":
        model[key] = model[key][:-1]
    assert rd.verify(STORED["cases"] | {"model": model}).reason.startswith(("there is no edge", "a cycle need not"))


def test_an_orientation_must_give_the_same_model():
    """Any orientation of a 4-cycle has thresholds, but they are not the cycle's."""
    oriented = rd.thresholds(rd.RDAG.parse("0 -> 1 -> 2 -> 3; 0 -> 3")).certificate
    evidence = {"order": [0, 1, 2, 3], "oriented": oriented["evidence"]}
    forged = STORED["cycle"] | {"claim": {"weak": 3} | oriented["claim"], "evidence": evidence}
    assert STORED["order"]["model"]["kind"] == "RCON" and "identity" in rd.verify(forged).reason


@pytest.mark.slow
def test_motions_are_paid_for_before_they_are_built():
    """With n = 20,000, the identity matrix alone would take gigabytes."""
    size = 20_001
    certificate = rd.thresholds(rd.RCON(dict.fromkeys(range(size), "s"), {})).certificate
    claim = dict.fromkeys(STORED["cycle"]["claim"], size) | {"mean": "zero"}
    never = STORED["stress"]["evidence"]["not_always"] | {"sample": [[1] * (size - 1)], "stress": [[0, "1"]]}
    never["space"] = {"colours": [0], "equations": []}
    certificate["model"] |= {"vertex_colours": [0] + [1] * (size - 1), "vertex_colour_names": ["a", "b"]}
    forged = certificate | {"claim": claim, "evidence": STORED["cycle"]["evidence"] | {"never": never}}
    assert "past the limit" in rd.verify(forged).reason


@pytest.mark.parametrize(
    ("text", "reason"), [("1 -- 2 -- 3 -- 4 -- 1", "not joined"), ("s: 1, 2, 3; 1 -- 2 -- 3 -- 1; 4 -- 5", "tie")]
)
def test_only_a_sequence_of_regressions_has_no_samples_in_between(text, reason):
    model = rd.RCON.parse(text)
    claim = {"weak": rd.thresholds(model).existence}
    for order in permutations(range(len(model.vertex_classes))):
        assert reason in rejection(model, claim, never={"regressions": list(order)})
    assert "leave some" in rejection(model, claim, never={"regressions": []})
