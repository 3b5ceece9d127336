import copy
import json
import random
import re
from pathlib import Path

import pytest
from flint import fq_default_ctx

import rdag_exact as rd
from rdag_exact.proofs.checker.rank_bounds import lower_bound
from tests.random_models import alterations
from tests.ranks.definitions import gaussian_rank, hidden_dependency, literal_ranks, literal_thresholds, random_pattern

NOT_COMPATIBLE = rd.RDAG.parse("s: 1, 2; a: 4 -> 1, 4 -> 2, 4 -> 3; b: 5 -> 1, 5 -> 2, 5 -> 3")
CASES = {
    "counting": (rd.example("5.7-left"), 0),
    "point": (rd.example("triangle"), 0),
    "subspace": (hidden_dependency(3), 0),
    "kernel": (rd.example("commutator"), 0),
    "kernel modulo 2": (rd.example("triangle"), 2),
    "stacked": (NOT_COMPATIBLE, 0),
}


def model_in(certificate):
    record = certificate["model"]
    edges = zip(zip(record["tails"], record["heads"], strict=True), record["edge_colours"], strict=True)
    return rd.RDAG(dict(enumerate(record["vertex_colours"])), dict(edges))


def certificate_of(name):
    model, characteristic = CASES[name]
    return copy.deepcopy(rd.thresholds(model, characteristic=characteristic).certificate)


def short_part(certificate):
    return certificate["evidence"]["by_colour"][0]["columns"]["short"]["parts"][0]


@pytest.mark.parametrize("name", CASES)
def test_no_alteration_proves_false_thresholds(name):
    for path, altered in alterations(certificate_of(name)):
        if rd.verify(altered) and path[0] != "evidence":
            claim, model = altered["claim"], model_in(altered)
            truth = literal_thresholds(model, int(claim["characteristic"]))
            assert claim["existence"] == max(e for e, _ in truth.values()), path
            assert claim["uniqueness"] in (
                (None, 3) if model.numbered.clash else [max(u for _, u in truth.values())]
            ), path


@pytest.mark.parametrize("name", ["subspace", "kernel"])
def test_no_alteration_proves_a_false_rank(name):
    for path, altered in alterations(rd.generic_rank(CASES[name][0], "child", 1).certificate):
        if rd.verify(altered) and path[0] != "evidence":
            claim, model = altered["claim"], model_in(altered)
            truth = literal_ranks(
                model, model.vertex_classes[claim["colour"]], claim["n"], int(claim["characteristic"])
            )
            assert (claim["rank_m"], claim["rank_m_prime"]) == truth, path


def test_a_degenerate_point_is_rejected():
    certificate = certificate_of("point")
    point = certificate["evidence"]["by_colour"][0]["columns"]["full"][0]["point"]
    point["values"] = dict.fromkeys(point["values"], "0")
    assert "ρ(e − 1) = α(e − 1) is not shown" in rd.verify(certificate).reason


def test_a_point_of_another_characteristic_is_rejected():
    certificate = certificate_of("point")
    certificate["claim"]["characteristic"] = "2"
    assert "wrong characteristic" in rd.verify(certificate).reason


def test_counting_with_too_few_struck_rows_is_rejected():
    certificate = certificate_of("counting")
    certificate["evidence"]["by_colour"][0]["columns"]["short"]["struck"] = []
    assert "ρ(e) < αe is not shown" in rd.verify(certificate).reason


def test_a_damaged_subspace_is_rejected():
    certificate = certificate_of("subspace")
    short_part(certificate)["subspace"]["right"][0][0][1] = "7"
    assert "not orthogonal" in rd.verify(certificate).reason
    certificate = certificate_of("subspace")
    short_part(certificate)["subspace"]["right"] *= 2
    assert "different places" in rd.verify(certificate).reason


@pytest.mark.parametrize(
    ("damage", "reason"),
    [
        (lambda vectors: vectors[0].pop(), "not in the kernel"),
        (lambda vectors: vectors[0].clear(), "not independent"),
        (lambda vectors: vectors.append(vectors[0]), "not independent"),
        (lambda vectors: vectors[0].extend([[i, str(-int(x)), m] for i, x, m in vectors[0]]), "not independent"),
    ],
)
def test_damaged_kernel_vectors_are_rejected(damage, reason):
    certificate = certificate_of("kernel")
    damage(short_part(certificate)["kernel"]["vectors"])
    assert reason in rd.verify(certificate).reason


def test_an_identity_modulo_2_proves_nothing_over_the_rationals():
    certificate = certificate_of("kernel modulo 2")
    certificate["claim"]["characteristic"] = "0"
    assert "not in the kernel" in rd.verify(certificate).reason


def test_an_absurd_number_of_samples_is_rejected_at_once():
    certificate = rd.generic_rank(rd.example("commutator"), "child", 1).certificate
    certificate["claim"]["n"] = 10**14
    assert "past the limit" in rd.verify(certificate).reason


@pytest.mark.parametrize(("prime", "degree"), [(2, 1), (2, 2), (2, 5), (3, 1), (3, 2), (2**89 - 1, 1)])
def test_the_rank_at_a_point_is_that_of_gaussian_elimination(prime, degree):
    rng, field = random.Random(degree), fq_default_ctx(prime, degree)
    for _ in range(40):
        model, n = random_pattern(rng, 4, 4), rng.randint(1, 3)
        children = {i: model.numbered.incoming[i] for i in model.numbered.vertex_classes[0]}
        digits = [[rng.randrange(prime) for _ in range(n * degree)] for _ in model.vertices]
        rows = [[field(0)] * (n * len(children)) for _ in model.edge_classes]
        for i, edges in children.items():
            for j, colour in edges.items():
                for s in range(n):
                    rows[colour][i * n + s] += field(digits[j][s * degree : (s + 1) * degree])
        values = {str(j): f"{sum(x * prime**k for k, x in enumerate(row)):x}" for j, row in enumerate(digits)}
        point = {"prime": str(prime), "modulus": list(map(str, field.modulus().coeffs()[:-1])), "values": values}
        first = [[t, k] for t, row in enumerate(rows) for k, x in enumerate(row) if not x.is_zero()][:1]
        for pivots in {}, {"pivots": []}, {"pivots": first}:
            step = {"columns": list(children), "point": point} | pivots
            assert lower_bound(children, n, prime, [step]) == gaussian_rank(rows)


def triangle_step(**changes):
    """The triangle has rank 2 in characteristic 2. Claim 3, at the point where all variables are 1."""
    certificate = rd.generic_rank(rd.example("triangle"), "child", 1).certificate
    certificate["claim"]["characteristic"] = "2"
    point = {"prime": "2", "modulus": ["0"], "values": dict.fromkeys("345", "1")} | changes.pop("point", {})
    certificate["evidence"]["lower"] = [{"columns": [0, 1, 2], "point": point} | changes]
    return certificate


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({}, "lower bound"),
        ({"pivots": [[0, 0], [1, 1]]}, "pivot is zero|lower bound"),
        ({"pivots": [[0, 0], [0, 0], [0, 0]]}, "pivot is zero"),
        ({"pivots": [[7, 7], [8, 8], [9, 9]]}, "pivot is zero"),
        ({"columns": [0, 1, 2, 2]}, "named twice"),
        ({"point": {"values": {"3": "1", "4": "3", "5": "7"}}}, "too long"),
        ({"point": {"modulus": ["0", "0"]}}, "not irreducible"),
        ({"point": {"modulus": ["1"] * 10**4}}, "past the limit"),
        ({"point": {"prime": "4"}}, "not 0 or a prime"),
    ],
)
def test_hand_made_steps_prove_no_false_rank(changes, reason):
    verdict = rd.verify(triangle_step(**changes))
    assert not verdict and re.search(reason, verdict.reason)


def test_a_monomial_has_one_reading():
    """As a dict, its keys would be read as variables by one test and its values as powers by the other."""
    certificate = certificate_of("kernel")
    vectors = short_part(certificate)["kernel"]["vectors"]
    vectors.append([[line, x, dict.fromkeys(monomial, k)] for k, (line, x, monomial) in enumerate(vectors[0])])
    assert "expected a list" in rd.verify(certificate).reason


@pytest.mark.parametrize("evidence", ["point", "pivots", "kernel"])
def test_a_short_certificate_cannot_ask_for_endless_work(evidence):
    """One row and one child, so the matrix is small, but each entry is a sum over 20,000 parents."""
    model = rd.families.pattern([[1] * 20_000])
    certificate = rd.generic_rank(model, "child", 19_000).certificate
    point = {"prime": "3", "modulus": ["0"], "values": dict.fromkeys(map(str, range(20_001)), "0")}
    if evidence == "kernel":
        kernel = {"side": "left", "vectors": [], "point": point}
        certificate["evidence"]["upper"] = {"struck": [], "parts": [{"columns": [0], "kernel": kernel}]}
    else:
        certificate["evidence"]["lower"] = [{"columns": [0], "point": point, "pivots": {"pivots": []}.get(evidence)}]
    assert "past the limit" in rd.verify(certificate).reason


def test_the_most_samples_that_a_rank_takes_are_checked():
    assert rd.verify(rd.generic_rank(rd.example("5.2"), "blue", 10**18).certificate)


def test_a_claim_cannot_carry_more_than_is_checked():
    certificate = certificate_of("counting")
    certificate["claim"]["is_unicorn"] = True
    assert not rd.verify(certificate)


@pytest.mark.parametrize("junk", [None, 3, "text", [], {}, {"format": 1, "model": 1, "claim": 1, "evidence": 1}])
def test_junk_is_rejected_without_an_error(junk):
    verdict = rd.verify(junk)
    assert not verdict and not verdict.proved and verdict.reason


def test_stored_certificates_of_format_1_stay_valid():
    lines = Path(__file__).with_name("format_1.jsonl").read_text().splitlines()
    assert lines and all(rd.verify(json.loads(line)) for line in lines)
