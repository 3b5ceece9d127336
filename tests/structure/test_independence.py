import json
import pickle
import random
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
import sympy
from flint import fmpq_mat

import rdag_exact as rd
from rdag_exact.errors import LimitError
from rdag_exact.structure.independence.schur import SchurBlock
from tests.random_diagrams import random_diagram
from tests.random_models import alterations
from tests.structure import definitions as slow

HIDDEN = rd.RDAG.parse("s: 1, 2, 3, 4, 5; t: 4 -> 3 -> 2 -> 1, 4 -> 1, 5 -> 1")


def random_covariance(record):
    """Σ from the definition, for a model as a certificate records it."""
    rng, size = random.Random(0), len(record["vertices"])
    variances, slopes, covariances = ([rng.randrange(2, 10**9) for _ in range(size**2)] for _ in range(3))
    a, omega = fmpq_mat(size, size), fmpq_mat(size, size)
    for i, colour in enumerate(record["vertex_colours"]):
        a[i, i], omega[i, i] = 1, variances[colour]
    for j, i, colour in zip(record["tails"], record["heads"], record["edge_colours"], strict=True):
        a[i, j] = -slopes[colour]
    for i, j, colour in record.get("covariances", ()):
        omega[i, j] = omega[j, i] = covariances[colour]
    if record["kind"] == "RCON":
        return (omega + a + a.transpose()).inv()
    return a.inv() * omega * a.inv().transpose()


def minor_vanishes(sigma, a, b, given):
    return fmpq_mat([[sigma[i, j] for j in (b, *given)] for i in (a, *given)]).det() == 0


def triples(size):
    for a, b in combinations(range(size), 2):
        rest = [v for v in range(size) if v not in (a, b)]
        yield from ((a, b, given) for count in range(size - 1) for given in combinations(rest, count))


def true_independences(record):
    sigma = random_covariance(record)
    return {triple for triple in triples(sigma.nrows()) if minor_vanishes(sigma, *triple)}


def uncoloured(record):
    pairs = [[i, j, k] for k, (i, j, _) in enumerate(record.get("covariances", ()))]
    own = {"vertex_colours": range(len(record["vertices"])), "edge_colours": range(len(record["tails"]))}
    return record | own | {"covariances": pairs}


def check(model, rng):
    faithful, listed = rd.is_faithful(model), rd.independences(model)
    record, label = faithful.certificate["model"], model.vertices
    wanted, shown = true_independences(record), true_independences(uncoloured(record))
    for found, true in (listed, wanted), (listed.from_colours, wanted - shown):
        assert set(found) == {(label[a], label[b], tuple(label[v] for v in given)) for a, b, given in true}, model
    assert (faithful, bool(rd.verify(faithful.certificate))) == (wanted == shown, True)
    for a, b, given in {*rng.sample(list(triples(len(label))), 4), *(wanted - shown)}:
        verdict = rd.is_independent(model, label[a], label[b], [label[v] for v in given])
        assert verdict == ((a, b, given) in wanted) and verdict.proved and rd.verify(verdict.certificate)
    return bool(faithful)


def test_against_minors_of_the_covariance():
    rng = random.Random(1)
    models = [HIDDEN, *(slow.random_graph(rng, 5, kind) for kind in [rd.RDAG] * 25 + [rd.RCON] * 5)]
    models += [random_diagram(rng, 5, 0.2, 0.15, colours=1) for _ in range(40)]
    assert {check(model, rng) for model in models} == {True, False}


@pytest.mark.slow
def test_models_with_one_colour():
    rng, found = random.Random(2), []
    for _ in range(300):
        graph = random_diagram(rng, 6, 0.2, rng.choice([0, 0.1]))
        colours = (dict.fromkeys(own, "c") for own in (graph.vertices, graph.edges, graph.covariances))
        found.append(check(rd.PathDiagram(*colours), rng))
    assert found.count(False) > 3


def test_the_colours_force_an_independence():
    assert rd.is_faithful(HIDDEN).witness == (2, 4, (1,))
    verdict = pickle.loads(pickle.dumps(rd.is_independent(HIDDEN, 2, 4, given=1)))
    assert (verdict, verdict.witness, rd.is_independent(HIDDEN, 5, {2, 3, 4}).witness) == (
        True,
        "colours",
        "separation",
    )
    assert not rd.is_independent(HIDDEN, 2, [4, 5], 1)


@pytest.mark.parametrize("text", ["t: 1 -> 2 -> 3", "s: 1, 2; t: 1 -- 2 -- 3 -- 1"])
def test_the_witness_is_a_covariance_of_the_model(text):
    model = rd.parse_model(text)
    sigma = rd.is_independent(model, 1, 3).witness
    assert sigma[0, 2] != 0 and sigma.is_positive_definite and rd.is_member(model, covariance=sigma)


def test_an_identity_too_large_to_expand_is_not_called_proved(monkeypatch):
    def refuse(_):
        raise LimitError("too large")

    monkeypatch.setattr(SchurBlock, "is_zero", refuse)
    for result in rd.is_independent(HIDDEN, 2, 4, 1), rd.is_faithful(HIDDEN), rd.independences(HIDDEN):
        assert not result.proved and getattr(result, "certificate", None) is None
        assert result.error_bound == sympy.Rational(1, 2**128)


def test_large_models():
    chain = rd.families.chain(2000)
    first, middle, last = (chain.vertices[k] for k in (0, 1000, -1))
    assert rd.is_independent(chain, first, last, middle) and rd.is_faithful(chain)
    assert rd.verify(rd.is_independent(chain, first, last).certificate)
    tail = rd.RDAG.parse(HIDDEN.to_text() + "\nt: " + " -> ".join(map(str, [1, *range(6, 31)])))
    assert rd.is_faithful(tail).witness == (2, 4, (1,))
    with pytest.raises(rd.LimitError, match="independences of 30 variables"):
        rd.independences(tail)


def test_a_graph_without_an_even_set_of_edges_is_faithful_at_any_size():
    # Each triangle of the strip has a colour of its own, on two edges, and one edge of the triangle before it.
    strip = {(i - k, i): f"t{i}" for i in range(2, 300) for k in (1, 2)} | {(0, 1): "first"}
    odd_cycle = dict.fromkeys([*((i, i + 1) for i in range(300)), (0, 300)], "t")
    for edges in strip, odd_cycle:
        verdict = rd.is_faithful(rd.RDAG(dict.fromkeys(range(301), "s"), edges))
        assert verdict and rd.verify(verdict.certificate)


def test_free_variances_and_two_layers_are_faithful_however_edges_are_coloured():
    rng = random.Random(3)
    for _ in range(12):
        edges = {(j, i): "t" for i in range(5) for j in range(i) if rng.random() < 0.7}
        assert check(rd.RDAG(range(5), edges), rng)
    layers = {(j, i): (i * j) % 3 for j in range(20) for i in range(20, 40)}
    for vertices in range(40), {i: i // 20 for i in range(40)}:
        verdict = rd.is_faithful(rd.RDAG(vertices, layers))
        assert verdict and rd.verify(verdict.certificate)
    one_variance = rd.is_faithful(HIDDEN).certificate["model"]
    assert not rd.verify(rd.is_faithful(HIDDEN.split_colour("s")).certificate | {"model": one_variance})


def test_arguments():
    assert not rd.is_independent(HIDDEN, 2, 4, given=None)
    grid = rd.RDAG([(0, 0), (0, 1), 0, 1], [((0, 0), (0, 1))])
    assert not rd.is_independent(grid, (0, 0), (0, 1)) and rd.is_independent(grid, (0, 0), [0, 1])
    for arguments, message in [
        ((1, 1), "disjoint"),
        ((1, 2, [2]), "disjoint"),
        ((1, []), "at least one"),
        ((1, "12"), "no vertex"),
        ((1, np.array([[2]])), "no vertex"),
    ]:
        with pytest.raises(rd.ArgumentError, match=message):
            rd.is_independent(HIDDEN, *arguments)


@pytest.mark.parametrize(
    "question",
    [
        lambda: rd.is_independent(HIDDEN, 2, 4, 1),
        lambda: rd.is_independent(rd.parse_model("1 -> 2 <-> 3"), 1, 3, 2),
        lambda: rd.is_independent(rd.parse_model("1 -- 2 -- 3"), 1, 3, 2),
        lambda: rd.is_faithful(HIDDEN),
        lambda: rd.is_faithful(rd.example("diamond")),
    ],
)
def test_no_altered_certificate_proves_a_false_claim(question):
    for path, altered in alterations(question().certificate):
        if rd.verify(altered):
            claim, record = altered["claim"], altered["model"]
            if "is_faithful" in claim:
                assert claim["is_faithful"] == (true_independences(record) == true_independences(uncoloured(record))), (
                    path
                )
            else:
                zero = [
                    minor_vanishes(random_covariance(record), a, b, claim["given"])
                    for a in claim["first"]
                    for b in claim["second"]
                ]
                assert claim["is_independent"] == all(zero), path


def test_a_false_independence_is_refuted_without_expanding_it():
    false = rd.is_independent(rd.RCON(range(40), list(combinations(range(40), 2))), 0, 1).certificate
    false = false | {"claim": false["claim"] | {"is_independent": True}, "evidence": {}}
    assert "not identically zero" in rd.verify(false).reason


def test_no_point_proves_an_unfaithful_model_faithful():
    false = {"claim": {"is_faithful": True}, "evidence": {"prime": "1000003", "point": ["3", "5"]}}
    assert "independent there" in rd.verify(rd.is_faithful(HIDDEN).certificate | false).reason


def test_stored_certificates_stay_valid():
    lines = Path(__file__).with_name("certificates.jsonl").read_text().splitlines()
    assert [bool(rd.verify(json.loads(line))) for line in lines] == [True] * 5


def test_the_command(rdag, tmp_path):
    (path := tmp_path / "model").write_text(HIDDEN.to_text())
    assert "The colours force 2 ⊥ 4 given 1" in rdag("independent", path)[1]
    assert json.loads(rdag("independent", path, 5, "2, 3", "--given", 4, "--json", "--certificate", tmp_path / "c")[1])[
        "holds"
    ]
    assert rdag("verify", tmp_path / "c")[0] == 0
    assert json.loads(rdag("independent", path, "--json")[1])["independence"] == {"a": "2", "b": "4", "given": ["1"]}
    assert json.loads(rdag("independent", path, "--list", "--json")[1])["from_colours"] == [
        {"a": "2", "b": "4", "given": ["1"]}
    ]
    assert [rdag("independent", path, *rest)[0] for rest in ([1], [1, 9])] == [2, 2]
