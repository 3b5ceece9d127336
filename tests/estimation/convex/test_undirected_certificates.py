import json
from pathlib import Path

import pytest
from sympy import Rational, sqrt

import rdag_exact as rd
from rdag_exact.proofs.certificate import model_record
from tests.random_models import alterations

PATH = rd.RCON.parse("s: 0, 1, 2; 0 -- 1 -- 2")
PAIR = rd.RCON.parse("s: 0, 1; 0 -- 1")
TRIANGLE = rd.RCON.parse("s: 0, 1, 2; 0 -- 1 -- 2 -- 0")
CASES = [(PATH, [[1, 2], [3, 1], [1, 1]]), (PAIR, [[1, 2], [3, 1]]), (TRIANGLE, [[2], [3], [4]])]


def certificate_of(model, rows):
    return json.loads(json.dumps(rd.mle(model, rd.Sample.from_matrix(rows, model.vertices)).certificate))


def is_true(certificate):
    """Fit the certificate's own model to its own data."""
    record, claim = certificate["model"], certificate["claim"]
    edges = dict(zip(zip(record["tails"], record["heads"], strict=True), record["edge_colours"], strict=True))
    model, data = rd.RCON(dict(enumerate(record["vertex_colours"])), edges), claim["data"]
    fit = rd.mle(model, rd.Sample.from_matrix(data["observations"], model.vertices, dict(enumerate(data["mean"]))))
    if claim["mle"] == "none" or not fit.exists:
        return claim["mle"] == "none" and not fit.exists
    stated, error = list(map(Rational, claim["concentrations"])), Rational(claim["error"])
    split, diagonal = len(model.vertex_classes), [stated[s] for s in record["vertex_colours"]]
    entries = {(i, i): x for i, x in enumerate(diagonal)} | {edge: stated[split + t] for edge, t in edges.items()}
    return all(
        abs(fit.concentration[i, j] - x) <= error * sqrt(diagonal[i] * diagonal[j]) for (i, j), x in entries.items()
    )


@pytest.mark.parametrize(("model", "rows"), CASES)
def test_no_alteration_proves_a_false_claim(model, rows):
    certificate = certificate_of(model, rows)
    assert rd.verify(certificate)
    changed = [altered for path, altered in alterations(certificate) if path[0] != "evidence" and rd.verify(altered)]
    assert all(map(is_true, changed))
    for path, altered in alterations({"evidence": certificate["evidence"]}):
        # Other congruences serve as well, and so do the last digits of Σ off the graph.
        if rd.verify(certificate | {"evidence": altered.get("evidence")}):
            assert path[1] == "congruence" or path[1:] == ("covariance", 2, 0)


def test_the_error_cannot_be_understated():
    certificate = certificate_of(*CASES[0])
    for error in "0", f"1/{2**200}":
        assert "stated error" in rd.verify(certificate | {"claim": certificate["claim"] | {"error": error}}).reason


def test_an_indefinite_solution_of_the_score_equations_is_rejected():
    certificate = certificate_of(*CASES[1])
    certificate["claim"] |= {"data": {"scatter": [["1"], ["2", "1"]], "n": 1}, "concentrations": ["-1/3", "2/3"]}
    certificate["evidence"] |= {"covariance": [["1"], ["2", "1"]], "denominator": "1"}
    assert "dominant" in rd.verify(certificate).reason


@pytest.mark.parametrize("kernel", [[["1", "1", "0"], ["1", "1", "0"]], [["0", "0", "0"]] * 2, []])
def test_an_indefinite_stress_is_rejected(kernel):
    certificate = certificate_of(TRIANGLE, [[1], [1], [0]])
    certificate["evidence"] = {"stress": ["1", "-1", "2", "-2"], "congruence": [["1", "0", "0"]], "kernel": kernel}
    assert not rd.verify(certificate)


def test_stored_certificates_stay_valid():
    lines = Path(__file__).with_name("undirected_1.jsonl").read_text().splitlines()
    assert [bool(rd.verify(json.loads(line))) for line in lines] == [True] * 3


def test_a_short_certificate_cannot_demand_long_work():
    size = 400
    model = rd.RCON(dict.fromkeys(range(size), "s"), {(k, k + 1): "t" for k in range(size - 1)})
    certificate = certificate_of(*CASES[2])
    certificate["model"] = model_record(model)
    certificate["claim"]["data"] = {"observations": [["0"]] * size, "mean": "estimate"}
    certificate["evidence"]["stress"] = ["9" * 3_000_000, "1"]
    assert "past the limit" in rd.verify(certificate).reason


def test_one_long_entry_cannot_demand_much_memory():
    size = 60
    model = rd.RCON(dict.fromkeys(range(size), "s"), {(k, (k + 1) % size): "t" for k in range(size)})
    certificate = certificate_of(model, [[k % 7, k % 3] for k in range(size)])
    certificate["evidence"]["congruence"][0][0] = "7" * 200_000
    assert "past the limit in size" in rd.verify(certificate).reason
