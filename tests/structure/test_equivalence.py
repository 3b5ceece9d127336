import json
import pickle
import random
from itertools import permutations

import pytest
import sympy

import rdag_exact as rd
from tests.random_models import alterations, disguised, random_rdag
from tests.structure import definitions as slow

TWINS = "A: 1, 3; B: 2, 4; a: 1 -> 2, 3 -> 4"


def partitions(model):
    return tuple(frozenset(map(frozenset, own.values())) for own in (model.vertex_classes, model.edge_classes))


def by_all_orders(model):
    """In each order, the regressions at a random point give the smallest DAG model around this one."""
    psi, found = (
        sympy.Matrix(
            [
                [sympy.Rational(str(x)) for x in row]
                for row in slow.random_concentration(random.Random(0), model).tolist()
            ]
        ),
        set(),
    )
    for order in permutations(range(psi.rows)):
        rest, variances, slopes = psi, {}, {}
        for i in order:
            row = rest[i, :]
            variances[model.vertices[i]] = str(row[i])
            slopes |= {
                (model.vertices[j], model.vertices[i]): str(x / row[i]) for j, x in enumerate(row) if x and j != i
            }
            rest = rest - row.T * row / row[i]
        if (other := rd.RDAG(variances, slopes)).dimension == model.dimension:
            found.add(partitions(other))
    return found


def complete(size):
    return rd.RDAG(range(size), [(j, i) for i in range(size) for j in range(i)])


def two_copies(rng):
    """Copies of one graph share their colours, and so have large classes. One more edge may spoil that."""
    edges = {
        (f"{j}{c}", f"{i}{c}"): f"t{j}{i}" for j, i in [(0, 1), (0, 2), (1, 2)] if rng.random() < 0.8 for c in "ab"
    }
    edges |= {
        (f"{rng.randrange(3)}a", f"{rng.randrange(3)}b"): rng.choice([None, "t01"]) for _ in range(rng.randrange(3))
    }
    return rd.RDAG({f"{v}{c}": f"s{v}" for v in range(3) for c in "ab"}, edges)


def check(model):
    members = rd.equivalent_models(model)
    assert members.proved and members[0] == model and rd.verify(members.certificate)
    assert sorted(map(hash, map(partitions, members))) == sorted(map(hash, by_all_orders(model))), model
    assert len({rd.equivalence_key(member) for member in members}) == 1
    return len(members)


def test_against_all_orders():
    rng = random.Random(1)
    models = [*rd.all_models(3, include_incompatible=True), *(random_rdag(rng, 4).uncoloured() for _ in range(10))]
    assert {1, 2, 3, 6} <= set(map(check, models))


@pytest.mark.slow
def test_larger_models_against_all_orders():
    rng = random.Random(2)
    assert max(check(two_copies(rng)) for _ in range(6)) > 1
    assert max(check(random_rdag(rng, 5, compatible=False)) for _ in range(30)) > 1


@pytest.mark.slow
def test_the_classes_on_four_vertices():
    assert len({rd.equivalence_key(model, labelled=False) for model in rd.all_models(4)}) == 2977
    dags = rd.all_models(4, labelled=True, vertex_colours=4, uncoloured_edges=True)
    assert len(set(map(rd.equivalence_key, dags))) == 185


def test_both_edges_turn_at_once():
    members = rd.equivalent_models(rd.RDAG.parse(TWINS))
    assert list(members) == [rd.RDAG.parse(TWINS), rd.RDAG.parse("A: 1, 3; B: 2, 4; a: 2 -> 1, 4 -> 3")]
    assert members.reversible == ("a",)
    assert members == rd.equivalent_models(members[1]) == pickle.loads(pickle.dumps(members))
    assert rd.equivalent_models(rd.RDAG.parse(TWINS).to_rcon()) == members != rd.equivalent_models(complete(2))


def test_the_order_of_simultaneous_variables_in_a_time_series_is_free():
    lags = "a: x1 -> x2; b: y1 -> x2; c: x1 -> y2; d: y1 -> y2"
    series = f"X: x1, x2; Y: y1, y2; now: x1 -> y1, x2 -> y2; {lags}"
    assert check(rd.RDAG.parse(series)) == 2


def test_membership_ignores_the_names_of_colours():
    members = rd.equivalent_models(rd.RDAG.parse("A: 1, 3; B: 2, 4; a: 1 -> 2, 3 -> 4"))
    assert rd.RDAG.parse("B: 1, 3; C: 2, 4; z: 2 -> 1, 4 -> 3") in members
    assert rd.RDAG.parse("A: 1, 3; B: 2, 4; a: 2 -> 1, 3 -> 4") not in members


@pytest.mark.slow
def test_large_classes():
    path = rd.RDAG(range(40), [(i, i + 1) for i in range(39)])
    assert len(members := rd.equivalent_models(path)) == 40
    assert rd.verify(members.certificate)
    with pytest.raises(rd.LimitError, match="equivalent models"):
        rd.equivalent_models(complete(15))
    assert rd.equivalence_key(complete(15)) == rd.equivalence_key(complete(15).relabelled({0: 9, 9: 0}))


def test_the_key_ignores_names_of_colours_and_on_request_labels():
    rng = random.Random(3)
    for model in (two_copies(rng) for _ in range(10)):
        assert rd.equivalence_key(model, labelled=False) == rd.equivalence_key(disguised(rng, model), labelled=False)
    renamed = rd.RDAG.parse("u: 4, 2; v: 3, 1; w: 4 -> 3, 2 -> 1")
    assert rd.equivalence_key(renamed) == rd.equivalence_key(rd.RDAG.parse(TWINS))


@pytest.mark.parametrize("text", [TWINS, "1 -> 2 -> 3"])
def test_no_altered_certificate_proves_a_false_claim(text):
    for path, altered in alterations(rd.equivalent_models(rd.RDAG.parse(text)).certificate):
        if rd.verify(altered):
            record = altered["model"]
            edges = zip(record["tails"], record["heads"], record["edge_colours"], strict=True)
            model = rd.RDAG(
                {v: f"s{s}" for v, s in enumerate(record["vertex_colours"])}, {(j, i): f"t{t}" for j, i, t in edges}
            )
            claimed = {frozenset(f"t{t}" for t in own) for own in altered["claim"]["equivalent_models"]}
            turned = (
                {t for edge, t in own.edge_colours.items() if edge not in model.edges}
                for own in rd.equivalent_models(model)
            )
            assert claimed == set(map(frozenset, turned)), path


def test_a_member_cannot_be_left_out():
    certificate = rd.equivalent_models(complete(3)).certificate
    dropped = certificate["claim"]["equivalent_models"].pop()
    assert not rd.verify(certificate)
    certificate["evidence"] = [own for own in certificate["evidence"] if own["reversed"] != dropped]
    assert "no proof" in rd.verify(certificate).reason


def test_a_class_is_refuted_without_listing_the_triangles(monkeypatch):
    # The pairs of edges at a vertex cost 4.9 million steps. Listing the triangles would cost another 2.4 million.
    monkeypatch.setattr("rdag_exact.proofs.checker.equivalence._MOST_STEPS", 5_500_000)
    forged = rd.is_faithful(complete(40)).certificate | {"claim": {"equivalent_models": [[]]}, "evidence": []}
    assert "no proof" in rd.verify(forged).reason


def test_the_command(rdag, tmp_path):
    (path := tmp_path / "model").write_text(TWINS)
    status, text, _ = rdag("equivalent", path, "--json", "--certificate", tmp_path / "proof")
    assert (status, [own["reversed"] for own in json.loads(text)["members"]]) == (0, [[], ["a"]])
    assert rdag("verify", tmp_path / "proof")[0] == 0
    assert "2 coloured DAGs" in rdag("equivalent", path)[1]


def test_the_class_of_an_undirected_model_shows_its_directions():
    assert "2 -> 1, 2 -> 3" in repr(rd.equivalent_models(rd.parse_model("1 -- 2 -- 3")))
