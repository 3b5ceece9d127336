import pickle
import random
from itertools import permutations

import pytest

import rdag_exact as rd
from rdag_exact.structure.orientation import directed_form
from tests.random_models import disguised, random_rdag
from tests.structure import definitions as slow


def orientations(model):
    for order in permutations(model.vertices):
        edges = {tuple(sorted(edge, key=order.index)): colour for edge, colour in model.edge_colours.items()}
        yield tuple(edges.items())


def check(model):
    candidates = (rd.RDAG(model.vertex_colours, dict(edges)) for edges in dict.fromkeys(orientations(model)))
    verdict = rd.find_orientation(model)
    assert bool(verdict) == any(map(rd.equals_rcon, candidates)), model
    if verdict:
        assert verdict.witness.to_rcon() == model and slow.is_rcon_by_expansion(verdict.witness)
        assert rd.verify(verdict.certificate)
    else:
        assert verdict.witness and verdict.witness.keys() <= model.vertex_classes.keys()
    return bool(verdict)


def test_against_all_orders():
    rng = random.Random(1)
    models = [dag.to_rcon() for dag in slow.all_coloured_dags(3)]
    models += [slow.random_graph(rng, rng.randint(4, 5), rd.RCON) for _ in range(150)]
    assert set(map(check, models)) == {True, False}


@pytest.mark.slow
def test_every_model_on_four_vertices():
    assert {check(dag.to_rcon()) for dag in slow.all_coloured_dags(4)} == {True, False}


def test_an_rcon_equal_model_is_oriented_again_whatever_its_labels():
    rng = random.Random(2)
    for _ in range(200):
        model = slow.smallest_around(rng, random_rdag(rng, 7), rd.RCON)
        assert bool(rd.find_orientation(model)) == bool(rd.find_orientation(disguised(rng, model)))
    for model in filter(rd.equals_rcon, (random_rdag(rng, 7) for _ in range(1000))):
        assert rd.find_orientation(disguised(rng, model.to_rcon()))


def test_only_condition_c_stands_in_the_way():
    model = rd.RCON.parse("x: 1, 2; y: 3, 4; z: 5, 6; c: 1 -- 3, 2 -- 4; s: 1 -- 5, 2 -- 6; t: 3 -- 5; u: 4 -- 6")
    assert not check(model)
    assert "unequal entries" in rd.find_orientation(model).reason


def test_thresholds_take_an_rcon_model_or_say_why_not():
    model = rd.example("0.1")
    assert directed_form(model, "this") is model
    assert rd.thresholds(model.to_rcon()).uniqueness == rd.thresholds(model).uniqueness
    cycle = rd.RCON.parse("1 -- 2 -- 3 -- 4 -- 1")
    with pytest.raises(rd.NotApplicableError, match="no orientation"):
        directed_form(cycle, "this")
    assert rd.find_orientation(cycle).reason == (
        "None of the vertex colours [1, 2, 3, 4] can come last among them: "
        "for 1, 2 -> 1 <- 4 would be an unshielded collider."
    )
    with pytest.raises(rd.ArgumentError, match="this needs a model"):
        directed_form("1 -- 2", "this")


def test_the_verdict_pickles():
    for text in "1 -- 2", "s: 1, 2; 1 -- 2":
        verdict = rd.find_orientation(rd.RCON.parse(text))
        assert pickle.loads(pickle.dumps(verdict)).witness == verdict.witness


def test_a_diagram_stands_for_an_rdag_only_where_the_question_allows_it():
    plain, regression = rd.PathDiagram.parse("s: 1, 2, 3; a: 1 -> 2 -> 3"), rd.PathDiagram.parse("1 -> 2 <-> 3 <- 1")
    assert rd.is_compatible(plain) and not rd.is_group(plain)
    assert rd.butterfly_graph(plain, 1, 3) == rd.butterfly_graph(plain.to_rdag(), 1, 3)
    assert rd.edge_graph(plain, 1, 2) == rd.edge_graph(plain.to_rdag(), 1, 2)
    assert rd.is_same_model(regression, rd.hypotheses.saturated([1, 2, 3]))
    assert len(rd.equivalent_models(regression)) == 6
    chain = rd.parse_model("1 <-> 2 <-> 3")
    for question, model in (rd.is_compatible, regression), (rd.ml_degree, regression), (rd.equivalent_models, chain):
        with pytest.raises(rd.NotApplicableError, match="a cycle or a bidirected edge"):
            question(model)
