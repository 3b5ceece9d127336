import copy
import pickle
import random

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import rdag_exact as rd
from tests.random_models import random_rdag


def test_any_labels_in_any_order():
    model = rd.RDAG({("x", 1): "s", 2.5: "s", "z": None, 0: None}, {("z", ("x", 1)): "t", (2.5, "z"): None})
    assert model.vertices == (("x", 1), 2.5, "z", 0)
    assert dict(model.vertex_classes) == {"s": (("x", 1), 2.5), "z": ("z",), 0: (0,)}
    assert dict(model.edge_classes) == {"t": (("z", ("x", 1)),), (2.5, "z"): ((2.5, "z"),)}
    order = model.topological_order
    assert order.index(2.5) < order.index("z") < order.index(("x", 1))
    assert (model.parents("z"), model.children("z"), model.dimension) == ((2.5,), (("x", 1),), 5)


def test_an_unnamed_colour_never_merges_with_a_named_one():
    model = rd.RDAG({1: None, 2: 1, 3: rd.Own(1)}, {(1, 2): None, (1, 3): (1, 2)})
    assert (len(model.vertex_classes), len(model.edge_classes)) == (3, 2)
    assert model.vertex_classes[1] == (2,)


def test_models_are_values():
    model = rd.example("5.7-left")
    reordered = rd.RDAG(dict(reversed(model.vertex_colours.items())), dict(reversed(model.edge_colours.items())))
    assert model == reordered and hash(model) == hash(reordered) and model != rd.example("5.7-right")
    assert pickle.loads(pickle.dumps(reordered)).vertices == copy.deepcopy(reordered).vertices == reordered.vertices
    assert rd.RCON([1, 2], {(1, 2): "t"}) == rd.RCON([1, 2], {(2, 1): "t"}) != rd.RDAG([1, 2], {(2, 1): "t"})
    with pytest.raises(AttributeError, match="immutable"):
        model.vertices = ()
    with pytest.raises(TypeError):
        model.vertex_colours[1] = "red"


def test_a_model_keeps_no_tie_to_its_arguments():
    vertices, edges = {1: "s", 2: "s"}, {(1, 2): "t"}
    model = rd.RDAG(vertices, edges)
    vertices[2] = edges[1, 2] = "changed"
    assert model == rd.RDAG.parse("s: 1, 2; t: 1 -> 2")


@pytest.mark.parametrize(
    ("vertices", "edges", "message"),
    [
        ([1, 2, 3, 4], [(4, 1), (1, 2), (2, 3), (3, 1)], "cycle: 1 -> 2 -> 3 -> 1"),
        ([1], [(1, 1)], "1 -> 1 is a loop"),
        ([1, 2], [(1, "2")], "'2', which is not among the vertices"),
        (["a", "b"], ["ab"], "must be a pair"),
        ([1, 2], [(1, 2, "red")], "must be a pair"),
        ([1, 1], [], "listed twice"),
        ([[1]], [], "not hashable"),
        ({1: []}, [], "hashable"),
        ({1: float("nan")}, [], "NaN"),
        ([None], [], "None cannot"),
        ([], [], "at least one vertex"),
        ("blue: 1", [], "use parse"),
        (range(10**12), [], "past the limit"),
    ],
)
def test_bad_graphs_are_refused_with_the_cause(vertices, edges, message):
    with pytest.raises(rd.RdagError, match=message):
        rd.RDAG(vertices, edges)


def test_an_undirected_edge_is_given_once():
    with pytest.raises(rd.ModelError, match="both directions"):
        rd.RCON([1, 2], {(1, 2): "a", (2, 1): "b"})


def test_a_long_cycle_gives_a_short_message():
    with pytest.raises(rd.ModelError, match="more") as error:
        rd.RDAG(range(30_000), [(v, (v + 1) % 30_000) for v in range(30_000)])
    assert len(str(error.value)) < 1000


def test_networkx_in_both_directions():
    rng = random.Random(0)
    for model in [random_rdag(rng) for _ in range(30)] + [rd.RDAG({1: None, 2: 1}, [(1, 2)])]:
        assert rd.RDAG.from_networkx(model.to_networkx()) == model
        assert rd.RCON.from_networkx(model.to_rcon().to_networkx("c"), "c").dimension == model.dimension
    assert rd.example("3.2").to_networkx().edges[2, 1] == {"colour": "red"}
    with pytest.raises(rd.ArgumentError, match="DiGraph, not Graph"):
        rd.RDAG.from_networkx(nx.path_graph(3))
    with pytest.raises(rd.ModelError, match="colour='color'"):
        rd.RDAG.from_networkx(rd.example("3.2").to_networkx("color"))


def test_numpy_labels_are_integers_in_text():
    assert rd.RDAG(np.arange(2), [(np.int64(0), np.int64(1))]).to_text() == "0, 1\n0 -> 1"


def test_families():
    assert rd.is_isomorphic(rd.families.shared_parents(5), rd.example("5.2"))
    assert rd.families.star(3, equal_coefficients=False).dimension == 5
    assert [len(edges) for edges in rd.families.chain(10, 3).edge_classes.values()] == [7, 7, 7]
    assert [rd.families.complete(4, kind).dimension for kind in ("none", "variances", "lags")] == [10, 7, 4]
    for build in rd.families.complete, rd.families.star, rd.families.chain, rd.families.shared_parents:
        with pytest.raises(rd.LimitError):
            build(10**9)
    with pytest.raises(rd.ArgumentError, match="one length"):
        rd.families.pattern([[1], [1, 2]])
    with pytest.raises(rd.ArgumentError, match=r"'5\.7-left'"):
        rd.example("5.7")


def test_random_models_have_the_finest_compatible_colouring():
    for seed in range(20):
        model = rd.families.random_model(12, 0.2, 8, seed=seed)
        assert model == rd.families.random_model(12, 0.2, 8, seed=seed)
        linked = nx.empty_graph(model.vertices)
        for edges in model.edge_classes.values():
            nx.add_path(linked, [child for _, child in edges])
        assert set(map(frozenset, nx.connected_components(linked))) == set(
            map(frozenset, model.vertex_classes.values())
        )


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: rd.RDAG(nx.DiGraph([(1, 2)])), "from_networkx"),
        (lambda: rd.RDAG(pd.Series({1: "blue", 2: "black"})), "not a Series"),
        (lambda: rd.RDAG({1: pd.NA}), "vertex 1 has the colour NaN or NA"),
        (lambda: rd.RDAG([1, float("nan")]), "nan cannot be the label"),
        (lambda: rd.RDAG([10**5000]), "digits in an integer label"),
        (lambda: rd.RDAG.from_networkx(rd.example("3.2").to_networkx(), "typo"), "no attribute 'typo'"),
        (lambda: rd.families.pattern(["120", "012"]), "not the text '120'"),
        (lambda: rd.families.pattern([[[1, 2]]]), "lists of colours"),
    ],
)
def test_arguments_that_would_give_another_model_are_refused(build, message):
    with pytest.raises(rd.RdagError, match=message):
        build()


def test_small_members_of_the_families():
    assert rd.families.star(2) == rd.example("0.1")
    assert rd.families.shared_parents(parents=2) == rd.RDAG.parse("blue: 1, 2; black: 3, 4; t3: 1<-3->2; t4: 1<-4->2")
    assert rd.families.complete(3, "lags") == rd.RDAG.parse("all: 1, 2, 3; lag1: 3 -> 2 -> 1; lag2: 3 -> 1")
    assert [rd.hypotheses.saturated([1, 2, 3]).dimension, rd.hypotheses.sphericity([1, 2, 3]).dimension] == [6, 1]
