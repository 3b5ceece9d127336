import json
import random
from pathlib import Path

import numpy as np
import pytest
import sympy
from sympy import Rational

import rdag_exact as rd
from rdag_exact.proofs.certificate import model_record
from tests.random_models import alterations, random_rdag

MODEL = rd.RDAG.parse("s: 1, 2; a: 3 -> 1, 3 -> 2; b: 4 -> 1, 4 -> 2")


def stored(fit):
    return json.loads(json.dumps(fit.certificate))


@pytest.mark.parametrize("seed", range(60))
def test_every_fit_is_certified(seed):
    rng = random.Random(seed)
    model, n = random_rdag(rng), rng.randint(1, 4)
    table = {v: [rng.randint(-3, 3) / 2 for _ in range(n)] for v in model.vertices}
    sample = rd.Sample.from_table(table, rng.choice(["zero", "estimate", dict.fromkeys(table, "1/3")]))
    summary = rd.Sample.from_covariance(sample.covariance(), n, divisor="n", variables=model.vertices, mean="zero")
    for fit in rd.mle(model, sample), rd.mle(model, summary):
        assert rd.verify(certificate := stored(fit))
        assert certificate["claim"]["mle"] == ("unique" if fit.unique else "family" if fit.exists else "none")


def test_certificates_of_the_first_format_stay_valid():
    lines = Path(__file__).with_name("format_1.jsonl").read_text().splitlines()
    assert [bool(rd.verify(json.loads(line))) for line in lines] == [True] * 3


def test_a_short_certificate_cannot_demand_a_huge_matrix():
    certificate = stored(rd.mle(MODEL, rd.Sample.from_matrix([[1], [1], [1], [1]], [1, 2, 3, 4])))
    certificate["model"] = model_record(rd.RDAG(range(5_000), [(j, 0) for j in range(1, 5_000)]))
    certificate["claim"]["data"] = {"observations": [["1"]] * 5_000, "mean": "estimate"}
    assert "too large" in rd.verify(certificate).reason


def test_a_tall_sample_is_recorded_by_its_scatter_matrix():
    y = np.random.default_rng(0).standard_normal((4, 60_000))
    certificate = stored(rd.mle(MODEL, rd.Sample.from_matrix(y, [1, 2, 3, 4], "estimate")))
    assert rd.verify(certificate) and len(json.dumps(certificate)) < 5_000


def is_true(certificate):
    """Fit the certificate's own model to its own data."""
    record, claim = certificate["model"], certificate["claim"]
    edges = zip(zip(record["tails"], record["heads"], strict=True), record["edge_colours"], strict=True)
    model, data = rd.RDAG(dict(enumerate(record["vertex_colours"])), dict(edges)), claim["data"]
    mean = data["mean"] if data["mean"] == "estimate" else dict(enumerate(data["mean"]))
    fit = rd.mle(model, rd.Sample.from_matrix(data["observations"], model.vertices, mean))
    if claim["mle"] == "none" or not fit.exists:
        return claim["mle"] == "none" and not fit.exists
    coefficients, variances = (list(map(Rational, claim[key])) for key in ("coefficients", "variances"))
    family = sympy.Matrix([x for _, x in sorted(fit.coefficients.items())])
    directions = [family.diff(x) for x in fit.free_symbols]
    stated = [
        sympy.Matrix([Rational(dict(pairs).get(t, 0)) for t in range(len(family))]) for pairs in claim["directions"]
    ]
    ranks = {sympy.Matrix.hstack(*own).rank() for own in (stated, directions, stated + directions)}
    point = {x: coefficients[t] for t, x in fit.coefficients.items() if x in fit.free_symbols}
    return (
        ranks == {len(stated)}
        and variances == [x for _, x in sorted(fit.variances.items())]
        and coefficients == [x.subs(point) for _, x in sorted(fit.coefficients.items())]
    )


@pytest.mark.parametrize(
    "rows", [[[1, 2], [3, 5], [1, 1], [2, 7]], [[1, 2], [3, 5], [1, 3], [2, 6]], [[1, 2], [1, 2], [1, 1], [2, 7]]]
)
def test_no_alteration_proves_a_false_claim(rows):
    certificate = stored(rd.mle(MODEL, rd.Sample.from_matrix(rows, [1, 2, 3, 4])))
    accepted = [(path, altered) for path, altered in alterations(certificate) if rd.verify(altered)]
    assert all(is_true(altered) for _, altered in accepted)


@pytest.mark.parametrize("blocks", [[[0, 1]], [[0], [1]], [[0]], []])
def test_one_member_of_a_family_is_not_accepted_as_unique(blocks):
    certificate = stored(rd.mle(MODEL, rd.Sample.from_matrix([[1, 2], [3, 5], [1, 3], [2, 6]], [1, 2, 3, 4])))
    certificate["claim"] |= {"mle": "unique", "directions": []}
    certificate["evidence"]["blocks"] = blocks
    assert not rd.verify(certificate)
