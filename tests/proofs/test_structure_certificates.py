import random

import pytest

import rdag_exact as rd
from tests.random_models import alterations, random_rdag
from tests.structure import definitions as slow


def model_of(record):
    vertices = {v: f"s{colour}" for v, colour in enumerate(record["vertex_colours"])}
    edges = zip(record["tails"], record["heads"], record["edge_colours"], strict=True)
    return getattr(rd, record["kind"])(vertices, {(tail, head): f"t{colour}" for tail, head, colour in edges})


def is_true(certificate):
    model, claim = model_of(certificate["model"]), certificate["claim"]
    if "is_submodel" in claim:
        psi = slow.random_concentration(random.Random(0), model)
        return claim["is_submodel"] == slow.contains(model_of(claim["large"]), psi)
    if "is_group" in claim:
        return claim["is_group"] == slow.is_group_by_expansion(model, int(claim["characteristic"]))
    return claim["equals_rcon"] == slow.is_rcon_by_expansion(model, int(claim["characteristic"]))


def submodel(small, large):
    return rd.is_submodel(rd.parse_model(small), rd.parse_model(large))


@pytest.mark.parametrize(
    "verdict",
    [
        *(question(rd.example(name)) for question in (rd.equals_rcon, rd.is_group) for name in ("0.1", "diamond")),
        rd.equals_rcon(rd.example("3.2"), characteristic=2),
        rd.is_group(rd.example("diamond"), characteristic=2),
        submodel("1 -> 2 -> 3", "3 -> 2 -> 1"),
        submodel("1 -> 2 <- 3", "1 -- 2 -- 3"),
        submodel("1 -> 2 -> 3", "t: 1 -> 2 -> 3"),
        submodel("s: 1, 2; 1 -> 2", "s: 1, 2; 2 -> 1"),
        submodel("1 -- 2 -- 3", "1 -> 2 <- 3"),
        submodel("s: 1, 3; u: 2, 4; t: 1 -> 2, 3 -> 4; 5", "s: 1, 3; u: 2, 4; t: 2 -> 1, 4 -> 3; 1 -> 5 <- 3"),
        submodel("1 -> 2 -> 3 <- 4", "1 <- 2 -> 3 <- 4"),
        submodel("s: 1, 3; u: 2, 4; t: 1 -> 2, 3 -> 4", "s: 1, 3; 2 -> 1; 4 -> 3"),
    ],
)
def test_no_altered_certificate_proves_a_false_claim(verdict):
    assert rd.verify(verdict.certificate) and is_true(verdict.certificate)
    for path, altered in alterations(verdict.certificate):
        assert not rd.verify(altered) or is_true(altered), path


@pytest.mark.parametrize(("question", "key"), [(rd.equals_rcon, "equals_rcon"), (rd.is_group, "is_group")])
def test_no_evidence_proves_the_opposite(question, key):
    rng = random.Random(1)
    for _ in range(30):
        model = random_rdag(rng, 3, compatible=False)
        certificate = question(model).certificate
        certificate["claim"][key] = not certificate["claim"][key]
        entries = [[i, j] for i in range(3) for j in range(3)]
        for evidence in [[], *([x] for x in entries), *([x, y] for x in entries for y in entries)]:
            assert not rd.verify(certificate | {"evidence": {"entries": evidence}})


def test_no_method_proves_the_opposite_containment():
    rng = random.Random(2)
    for _ in range(150):
        small = slow.random_graph(rng, 4, rng.choice([rd.RDAG, rd.RCON]))
        kind = rng.choice([rd.RDAG, rd.RDAG, rd.RCON])
        large = rng.choice([slow.random_graph(rng, 4, kind), slow.smallest_around(rng, small, kind)])
        certificate = rd.is_submodel(small, large).certificate
        certificate["claim"]["is_submodel"] = not certificate["claim"]["is_submodel"]
        for length in range(5):
            for evidence in (
                {"method": "regressions", "order": rng.sample(range(4), length)},
                {"method": "linear", "entries": [rng.choices(range(4), k=2) for _ in range(length)]},
                {"method": "blocks", "blocks": rng.choices(range(length or 1), k=4), "between": None},
                {"method": "blocks", "blocks": rng.choices(range(2), k=4), "between": certificate["model"]},
                {"method": "point", "point": [str(rng.randint(-1, 9)) for _ in range(small.dimension)]},
            ):
                assert not rd.verify(certificate | {"evidence": evidence})
