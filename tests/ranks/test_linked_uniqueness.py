import copy
import json
import random
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

import rdag_exact as rd
from rdag_exact.ranks.unknown import bounds_of
from tests.random_models import alterations, disguised, random_rdag

# A reflection keeps each likelihood, so with one sample fewer than this there are often two MLEs.
WITH_TIES = {
    "A: 1, 4; B: 2, 3; a: 4 -> 1, 3 -> 2": 2,
    "A: 1, 3; B: 2, 4; a: 3 -> 1, 4 -> 2; b: 4 -> 1; c: 3 -> 2": 3,
    "A: 1, 2; B: 3, 4; a: 2 -> 1, 4 -> 3; b: 3 -> 1, 4 -> 2; c: 4 -> 1": 3,
    "A: 1, 4; B: 2; C: 3; a: 2 -> 1, 4 -> 3; b: 3 -> 1, 4 -> 2; c: 4 -> 1": 3,
    "A: 1, 4; B: 2, 5; C: 3, 6; a: 6 -> 1, 5 -> 3; b: 6 -> 2, 4 -> 3": 2,
}
BY_AGREEMENT = "A: 1, 4; B: 2; C: 3; a: 3 -> 1, 3 -> 2; b: 4 -> 1, 4 -> 3"
BY_RATIO = "A: 1, 3; B: 2, 4; a: 2 -> 1, 4 -> 1, 3 -> 2"
BY_COEFFICIENT = "A: 1, 4; B: 2; C: 3; a: 2 -> 1, 3 -> 1, 3 -> 2, 4 -> 3; b: 4 -> 1"


def linked_models(count, most_vertices=7):
    rng = random.Random(most_vertices)
    drawn = (random_rdag(rng, most_vertices, compatible=False) for _ in range(10**6))
    return [next(model for model in drawn if not rd.is_compatible(model)) for _ in range(count)]


def has_tie(model, n, rng, starts=24):
    """Whether reweighted least squares, from many starts, ends at two different points with the best likelihood."""
    graph, y = model.numbered, rng.standard_normal((len(model.vertices), n))
    design = np.zeros((graph.size, n, graph.edge_colour_count))
    for j, i, t in zip(graph.tails, graph.heads, graph.edge_colour, strict=True):
        design[i, :, t] += y[j]
    same = np.equal.outer(graph.vertex_colour, graph.vertex_colour)
    grams, moments = np.einsum("ins,int->ist", design, design), np.einsum("ins,in->is", design, y)
    weights = np.exp(4 * rng.standard_normal((starts, graph.size)))[:, graph.vertex_colour]
    for _ in range(150):
        slopes = np.linalg.solve(np.tensordot(weights, grams, 1), (weights @ moments)[..., None])[..., 0]
        weights = same.sum(0) / (((y - np.einsum("int,kt->kin", design, slopes)) ** 2).sum(2) @ same)
    likelihood = np.log(weights).sum(1)
    return np.ptp(np.log(weights[likelihood > likelihood.max() - 1e-9]), axis=0).max() > 1e-2


@pytest.mark.parametrize(("text", "threshold"), WITH_TIES.items())
def test_models_with_ties_are_never_called_unique(text, threshold):
    model, rng = rd.parse_model(text), np.random.default_rng(1)
    assert any(has_tie(model, threshold - 1, rng) for _ in range(60))
    lower, upper = bounds_of(rd.thresholds(model).uniqueness)
    assert lower < threshold <= upper


def test_no_tie_is_found_at_a_proved_bound():
    rng = np.random.default_rng(2)
    for model in linked_models(40):
        result = rd.thresholds(model)
        assert rd.verify(result.certificate)
        assert not any(has_tie(model, bounds_of(result.uniqueness)[1], rng) for _ in range(2)), model


def test_labels_do_not_matter_and_a_mean_costs_one_sample():
    rng = random.Random(3)
    for model in linked_models(40, 9):
        other = rd.thresholds(disguised(rng, model), "estimate")
        assert tuple(n - 1 for n in bounds_of(other.uniqueness)) == bounds_of(rd.thresholds(model).uniqueness)
        assert rd.verify(other.certificate)


@pytest.mark.parametrize(("text", "below"), [(BY_AGREEMENT, 0), (BY_RATIO, 1), (BY_COEFFICIENT, 1)])
def test_an_altered_certificate_proves_nothing_else(text, below):
    result = rd.thresholds(rd.parse_model(text))
    assert result.uniqueness < result.uncoloured
    assert len(result.certificate["evidence"]["linked"][0]["below"]) == below
    for path, altered in alterations(result.certificate):
        if path[0] != "model" and rd.verify(altered):
            assert altered["claim"]["uniqueness"] in (result.uniqueness, None), path


@pytest.mark.parametrize("text", WITH_TIES)
def test_evidence_cannot_be_stretched_to_a_size_with_ties(text):
    honest, rng = rd.thresholds(rd.parse_model(text)).certificate, random.Random(4)
    n, proof = honest["claim"]["uniqueness_lower_bound"], honest["evidence"]["linked"][0]
    sample = [[j, [rng.randrange(2**31 - 1) for _ in range(n)]] for j in range(len(honest["model"]["vertices"]))]
    below = [[{"upper": [{"struck": [], "parts": []}] * k, "sample": sample}] for k in (2, 3)]
    for change in [{"from": n}, {"from": n, "steps": []}, *({"below": evidence} for evidence in below)]:
        forged = copy.deepcopy(honest)
        forged["claim"] |= {"uniqueness": n, "uniqueness_upper_bound": n}
        forged["evidence"]["linked"] = [proof | change]
        assert not rd.verify(forged)


@pytest.mark.slow
def test_nearly_all_models_on_four_vertices_are_settled():
    settled = Counter()
    for model in (model for size in (3, 4) for model in rd.all_models(size, include_incompatible=True)):
        if not rd.is_compatible(model):
            result = rd.thresholds(model)
            assert rd.verify(result.certificate)
            settled[isinstance(result.uniqueness, int)] += 1
    assert settled.total() == 6048
    assert settled[True] >= 5959


def test_stored_certificates_stay_valid():
    lines = Path(__file__).with_name("linked_uniqueness.jsonl").read_text().splitlines()
    assert [bool(rd.verify(json.loads(line))) for line in lines] == [True] * 3


def test_a_colour_outside_the_linked_groups_has_its_own_uniqueness():
    apart = rd.RDAG.parse("A: 1, 2; a: 3 -> 1; b: 4 -> 1; c: 5 -> 1")
    both = rd.thresholds(rd.RDAG.parse(apart.to_text() + "\nt: p -> x, p -> y"), "estimate")
    assert both.by_colour["A"].uniqueness == rd.thresholds(apart, "estimate").uniqueness == 4
    assert both.by_colour["p"].uniqueness == 2 and rd.verify(both.certificate)
