"""Labelled and undirected models, spaces and predicates, against the definitions."""

import pickle
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from itertools import combinations, permutations
from multiprocessing import get_context
from random import Random

import networkx as nx
import pytest

import rdag_exact as rd
from rdag_exact.search.claims.random_models import drawn
from rdag_exact.search.enumeration.frames import decoded
from rdag_exact.search.enumeration.restrictions import Restrictions
from rdag_exact.search.tables import census_runs
from rdag_exact.search.tables.census_cells import COLUMNS
from tests.search.definitions import compatible, labelled_models, partitions

SPACES = {
    "uncoloured": lambda g: g.dimension == len(g.vertices) + len(g.edges),
    "equal_variances": lambda g: len(g.vertex_classes) == 1 and len(g.edge_classes) == len(g.edges),
    "shared_variances": lambda g: len(g.edge_classes) == len(g.edges),
    "by_child": lambda g: len(g.vertex_classes) == len(g.vertices),
    "bpec": lambda g: len(g.vertex_classes) == len(g.vertices) and all(len(c) > 1 for c in g.edge_classes.values()),
}


def form(model, names=None):
    """A model as its colour classes, under new labels."""
    names = names or {v: v for v in model.vertices}
    pair = tuple if model.directed else frozenset
    vertices = frozenset(frozenset(map(names.get, members)) for members in model.vertex_classes.values())
    edges = (frozenset(pair(map(names.get, edge)) for edge in members) for members in model.edge_classes.values())
    return vertices, frozenset(edges)


def orbit(model):
    orders = permutations(range(1, len(model.vertices) + 1))
    return frozenset(form(model, dict(zip(model.vertices, order, strict=True))) for order in orders)


def undirected_models(size):
    slots = list(combinations(range(size), 2))
    for edges in (chosen for count in range(len(slots) + 1) for chosen in combinations(slots, count)):
        yield from (rd.RCON(s, t) for s in partitions(range(size)) for t in partitions(edges))


@pytest.mark.parametrize("size", [1, 3, pytest.param(4, marks=pytest.mark.slow)])
@pytest.mark.parametrize("directed", [True, False])
def test_each_class_and_each_labelled_model_comes_once(size, directed):
    classes = set(map(orbit, filter(compatible, labelled_models(size)) if directed else undirected_models(size)))
    labelled = set().union(*classes)
    assert Counter(map(orbit, rd.all_models(size, directed=directed))) == Counter(classes)
    assert Counter(map(form, rd.all_models(size, directed=directed, labelled=True))) == Counter(labelled)
    assert [rd.count_models(size, directed=directed, labelled=each) for each in (False, True)] == [
        len(classes),
        len(labelled),
    ]


def test_known_counts():
    # OEIS A000088, A003024 and A003087.
    assert [rd.count_models(m, directed=False, space="uncoloured") for m in range(1, 7)] == [1, 2, 4, 11, 34, 156]
    assert [rd.count_models(m, space="uncoloured", labelled=True) for m in range(1, 6)] == [1, 3, 25, 543, 29281]
    assert rd.count_models(5, space="uncoloured") == 302
    assert [rd.count_models(4, labelled=True, space=name) for name in SPACES] == [543, 543, 8145, 1621, 59]
    assert rd.count_models(4, labelled=True) == rd.count_models(4, labelled=True, edges=range(7)) == 69_665
    assert rd.count_models(4, directed=False) == rd.count_models(4, directed=False, edges=range(7))


@pytest.mark.parametrize("name", SPACES)
def test_a_space_is_its_definition(name):
    assert list(map(form, rd.all_models(4, space=name))) == list(map(form, rd.all_models(4, where=SPACES[name])))
    checked, rng = Restrictions.read({"space": name, "labelled": True}), Random(1)
    models = [decoded(drawn(rng, range(5, 9), checked), checked) for _ in range(20)]
    assert all(compatible(model) and SPACES[name](model) for model in models)
    assert any(parent < child for model in models for parent, child in model.edges)
    found = rd.find_counterexample(lambda g: len(g.edges) < 4, 8, space=name, exhaustive_up_to=0)
    assert SPACES[name](found.model)


@pytest.mark.parametrize("size", [1, 2, 4, 5])
def test_the_space_of_symmetries_is_that_of_the_permutations(size):
    def orbits(image, items):
        graph = nx.Graph((item, frozenset(image[v - 1] for v in item)) for item in map(frozenset, items))
        return frozenset(map(frozenset, nx.connected_components(graph)))

    labels = range(1, size + 1)
    wanted = {(orbits(p, zip(labels)), orbits(p, combinations(labels, 2))) for p in permutations(labels)}
    wanted = {(frozenset(frozenset().union(*own) for own in vertices), edges) for vertices, edges in wanted}
    models = list(rd.all_models(size, space="symmetry", labelled=True))
    assert Counter(map(form, models)) == Counter(wanted)
    # A class is a cycle type.
    assert rd.count_models(size, space="symmetry") == {1: 1, 2: 2, 4: 5, 5: 7}[size]


def test_the_colourings_of_a_given_graph():
    fork, ring = rd.RDAG.parse("a -> b; a -> c"), rd.RCON.parse("a -- b -- c -- d -- a")
    assert [rd.count_models(graph=fork, labelled=labelled) for labelled in (False, True)] == [6, 7]
    every = list(rd.all_models(graph=ring, labelled=True))
    assert len(every) == len(set(map(form, every))) == 15 * 15
    assert all(set(map(frozenset, model.edges)) == set(map(frozenset, ring.edges)) for model in every)
    assert Counter(map(orbit, rd.all_models(graph=ring))) == Counter(set(map(orbit, every)))
    assert rd.count_models(graph=ring, uncoloured_edges=True, labelled=True) == 15


@pytest.mark.parametrize("counted", [False, True])
def test_a_labelled_census_weighs_each_graph_by_its_copies(monkeypatch, counted):
    wanted = rd.census(3, labelled=True, columns={"first": lambda g: not g.parents(1)})
    assert wanted.counts("first") == Counter((not g.parents(1),) for g in rd.all_models(3, labelled=True))
    monkeypatch.setattr(census_runs, "can_count", lambda *_: counted)
    assert rd.census(3, labelled=True).counts(*COLUMNS) == wanted.counts(*COLUMNS)


def test_a_labelled_search_sees_the_labels():
    def downhill(model):
        return all(parent > child for parent, child in model.edges)

    assert not rd.find_counterexample(downhill, 3)
    assert rd.find_counterexample(downhill, 3, labelled=True).model.edges == ((1, 2),)


def test_a_predicate_restricts_every_search_and_reaches_other_processes(tmp_path):
    where = lambda g: g.dimension == 3  # noqa: E731
    wanted = [g for g in rd.all_models(3) if where(g)]
    assert (list(rd.all_models(3, where=where)), rd.count_models(3, where=where)) == (wanted, len(wanted))
    with ProcessPoolExecutor(1, get_context("spawn")) as processes:
        result = rd.census(3, where=where, executor=processes, checkpoint=tmp_path)
    assert (result.total, pickle.loads(pickle.dumps(result))) == (len(wanted), result)
    with pytest.raises(rd.ArgumentError, match="another job"):
        rd.census(3, where=lambda g: g.dimension == 4, checkpoint=tmp_path)
    assert rd.find_counterexample(where, 3, where=where).checked.exhausted[3] == len(wanted)
    assert where(rd.find_counterexample(lambda g: False, 4, exhaustive_up_to=0, where=where).model)


def test_a_labelled_job_is_measured_with_all_its_copies():
    with pytest.raises(rd.LimitError, match="vertex-coloured graphs"):
        rd.find_counterexample(bool, 8, labelled=True, space="uncoloured", exhaustive_up_to=8)


def test_an_undecided_predicate_is_an_error():
    with pytest.raises(rd.UndecidedError, match="predicate"):
        rd.count_models(2, where=lambda g: rd.UnknownThreshold(1, 3) == 2)


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"directed": False, "transitive": False}, "about DAGs"),
        ({"directed": False, "include_incompatible": True}, "about DAGs"),
        ({"directed": False, "space": "bpec"}, "'uncoloured'"),
        ({"directed": False, "dag": rd.example("0.1")}, "does not fit"),
        ({"graph": [(1, 2)]}, "RDAG or an RCON"),
        ({"space": "uncoloured", "patterns": True}, "cannot be combined"),
        ({"space": "symmetry", "directed": True}, "undirected"),
        ({"space": "plain"}, "'bpec'"),
        ({"where": True}, "must be a function"),
        ({"where": lambda g: None}, "predicate where= returned None"),
        ({"labelled": 1}, "labelled must be"),
    ],
)
def test_refusals(keywords, message):
    with pytest.raises(rd.ArgumentError, match=message):
        rd.count_models(3, **keywords)
