import copy

import networkx as nx
import pytest

import rdag_exact as rd
from rdag_exact.ranks.unknown import bounds_of
from tests.random_models import alterations
from tests.ranks.test_rcon_thresholds import ring, uncoloured

BOWTIE = rd.RCON.parse("a -- b -- c -- d -- a; a -- e -- f -- g -- a")
MODELS = {
    "cycle": ring("abcd", "wxyz"),
    "stress": ring("aaba", "xyzx"),
    "squares": ring("abab", "xyzw"),
    "split": BOWTIE,
    "dual": rd.RCON.parse("v0: 0, 1, 2, 3; e0: 0 -- 2; e1: 0 -- 3; e2: 1 -- 2; e3: 1 -- 3"),
    "sides": rd.RCON.parse("c -- d; e -- f; a -- c -- b -- d -- a -- e -- b -- f -- a"),
    "faces": uncoloured(nx.complete_bipartite_graph(5, 5)),
}


def model_of(record):
    edges = zip(record["tails"], record["heads"], strict=True)
    return rd.RCON(dict(enumerate(record["vertex_colours"])), dict(zip(edges, record["edge_colours"], strict=True)))


@pytest.mark.parametrize(
    "rule",
    [
        "cycle",
        "stress",
        "squares",
        *(pytest.param(rule, marks=pytest.mark.slow) for rule in ("split", "dual", "sides")),
    ],
)
def test_no_alteration_proves_false_thresholds(rule):
    original = rd.thresholds(MODELS[rule]).certificate
    assert f"'{rule}'" in repr(original["evidence"])
    for path, altered in alterations(original):
        if rd.verify(altered):
            assert path[0] != "claim", path
            if path[0] == "model" and path[1] in ("tails", "heads", "vertex_colours", "edge_colours"):
                truth = rd.thresholds(model_of(altered["model"]))
                assert (truth.weak, truth.existence) == (altered["claim"]["weak"], altered["claim"]["existence"]), path


@pytest.mark.parametrize("rule", MODELS)
def test_no_evidence_proves_a_neighbouring_threshold(rule):
    original = rd.thresholds(MODELS[rule]).certificate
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
    model = MODELS["faces"]
    (piece,) = rd.thresholds(model).certificate["evidence"]["always"]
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
    result = rd.thresholds(MODELS["faces"], budget=0)
    for value in bounds_of(result.existence):
        assert not rd.verify(result.certificate | {"claim": result.certificate["claim"] | {"existence": value}})
