import json
from fractions import Fraction
from pathlib import Path

import pytest

import rdag_exact as rd
from tests.random_models import alterations

STORED = [json.loads(line) for line in Path(__file__).with_name("diagrams.jsonl").read_text().splitlines()]
# Changing these can leave a claim true: they describe the data, or a region or bound that need not be the smallest.
LOOSE = ("sample_covariance", "local_maximum", "best_slopes", "bounded_upper_bound")


def test_stored_certificates_stay_valid():
    assert all(map(rd.verify, STORED))


@pytest.mark.slow
@pytest.mark.parametrize("certificate", STORED)
def test_no_alteration_crashes_or_passes_another_claim(certificate):
    for path, altered in alterations(certificate):
        assert not rd.verify(altered) or path[0] != "claim" or path[1] in LOOSE, path


def with_key(key):
    return json.loads(json.dumps(next(own for own in STORED if key in own["claim"])))


def test_a_wrong_estimate_is_rejected():
    moved, fewer, other_data = with_key("local_maximum"), with_key("best_slopes"), with_key("saturated")
    moved["claim"]["local_maximum"]["centre"][-1] = "1/3"
    fewer["claim"]["best_slopes"].pop()
    other_data["claim"]["sample_covariance"][0][0] = "5"
    assert not any(map(rd.verify, [moved, fewer, other_data]))


def test_a_near_tie_is_no_tie():
    tied = with_key("best_slopes")
    # A tiny change of S leaves both critical points in their intervals but makes one the better.
    model = rd.PathDiagram.parse("t: x -> y -> z -> x")
    near = rd.mle(
        model, rd.Sample.from_covariance([[4, 1, 1], [1, 4, 1], [1, 1, 4]], 9, divisor="n", variables=list("xyz"))
    )
    certificate = near.certificate
    assert len(certificate["claim"]["best_slopes"]) == 2 and rd.verify(certificate)
    s = certificate["claim"]["sample_covariance"]
    for row in s[:2]:
        row[0] = str(Fraction(row[0]) + Fraction(1, 10**60))
    assert not rd.verify(certificate)
    for claim in "all", "unbounded", "unattained", []:
        assert not rd.verify(tied | {"claim": tied["claim"] | {"best_slopes": claim}})


@pytest.mark.parametrize(("change", "count"), [(0, 2), (5, 1)])
def test_ties_are_decided_where_complex_critical_points_cluster(change, count):
    # The three residuals agree to 400 digits. Without the change, exchanging y and z maps the slope t to 1/t.
    n = 10**400
    s = [[4 * n + 1, n, n + change], [n, 4 * n, n + 1], [n + change, n + 1, 4 * n]]
    sample = rd.Sample.from_covariance(s, 9, divisor="n", variables=list("xyz"))
    certificate = rd.mle(rd.PathDiagram.parse("t: x -> y -> z -> x"), sample).certificate
    assert len(certificate["claim"]["best_slopes"]) == count and rd.verify(certificate)


def test_the_evidence_for_one_diagram_proves_nothing_false_of_another():
    tied, bounded = (
        with_key("dimension"),
        next(own for own in STORED if "kernel" in str(own["evidence"]) and "bounded" in own["claim"]),
    )
    # Without its second edge the diagram is a bow.
    tied["model"] |= {"tails": [0], "heads": [1], "edge_colours": [0]}
    assert not rd.verify(tied)
    # The same kernel changes the determinant once the two cycles differ.
    bounded["model"]["edge_colours"][2] = 3
    assert "changes the determinant" in rd.verify(bounded).reason
