import hashlib
import pickle
from functools import cache
from itertools import islice, product

import numpy as np
import pytest

import rdag_exact as rd
from rdag_exact.search.enumeration.colourings import Colourings, least_in_orbits
from rdag_exact.search.enumeration.restrictions import Restrictions
from rdag_exact.search.enumeration.shards import all_shards, job_size, shard_rows
from tests.search.definitions import RESTRICTIONS, canonical, compatible, labelled_models, meets, structure
from tests.search.growth import grown_counts


@cache
def described(size, include_incompatible):
    return [(canonical(g), structure(g)) for g in rd.all_models(size, include_incompatible=include_incompatible)]


def enumerated(size, **restrictions):
    shards = all_shards(size, Restrictions.read(restrictions), one_by_one=False)
    return sum(len(rows) for shard in shards for _, rows in shard_rows(shard))


@pytest.mark.parametrize("size", [1, 2, 3, pytest.param(4, marks=pytest.mark.slow)])
def test_each_isomorphism_class_comes_once(size):
    classes = {canonical(model): compatible(model) for model in labelled_models(size)}
    assert sorted(form for form, _ in described(size, True)) == sorted(classes)
    assert sorted(form for form, _ in described(size, False)) == sorted(form for form in classes if classes[form])


@pytest.mark.parametrize(("size", "include_incompatible"), [*product(range(1, 5), [False, True]), (5, False)])
def test_enumeration_agrees_with_burnside(size, include_incompatible):
    counted = rd.count_models(size, include_incompatible=include_incompatible)
    assert enumerated(size, include_incompatible=include_incompatible) == counted


@pytest.mark.slow
def test_all_models_agrees_with_burnside_at_five_vertices():
    assert sum(1 for _ in rd.all_models(5)) == rd.count_models(5) == 2_166_684
    assert enumerated(5, include_incompatible=True) == rd.count_models(5, include_incompatible=True)


def test_uncoloured_dags_are_counted_as_by_robinson():
    # OEIS A003087, and for the transitive ones A000112.
    assert [enumerated(m, vertex_colours=1, edge_colours=range(2)) for m in range(1, 6)] == [1, 2, 6, 31, 302]
    assert enumerated(6, vertex_colours=1, edge_colours=range(2), transitive=True) == 318


@pytest.mark.parametrize("restrictions", RESTRICTIONS, ids=str)
@pytest.mark.parametrize(("size", "include_incompatible"), [(4, False), (3, True)])
def test_pruning_gives_what_filtering_gives(restrictions, size, include_incompatible):
    wanted = [form for form, found in described(size, include_incompatible) if meets(found, restrictions)]
    models = rd.all_models(size, include_incompatible=include_incompatible, **restrictions)
    assert sorted(map(canonical, models)) == sorted(wanted)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["equals_rcon", "is_group"])
def test_pruning_loses_no_model_on_five_vertices(name):
    # Proposition B.2(a) and Remark 5.6 leave out the rest.
    test = getattr(rd, name)
    graphs = {"transitive": True} if name == "is_group" else {"edges_inside_colours": False}
    wanted = sum(bool(test(model)) for model in rd.all_models(5, **graphs))
    assert enumerated(5, **{name: True}) == wanted


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        ("equals_rcon", [1, 3, 11, 81, 1323]),
        ("is_group", [1, 4, 26, 328]),
        pytest.param("equals_rcon", [1, 3, 11, 81, 1323, 58_371], marks=pytest.mark.slow),
        pytest.param("is_group", [1, 4, 26, 328, 7431, 321_029], marks=pytest.mark.slow),
    ],
)
def test_growing_models_by_sources_gives_the_same_counts(name, counts):
    assert [enumerated(size, **{name: True}) for size in range(1, len(counts) + 1)] == counts
    assert grown_counts(name, len(counts)) == counts


@pytest.mark.parametrize("size", [4, 5])
def test_nearly_complete_graphs_come_as_they_do_among_all(size):
    plain = {"vertex_colours": 1, "edge_colours": 1}
    models, slots = list(rd.all_models(size, **plain)), size * (size - 1) // 2
    for least in range(slots - 4, slots + 2):
        wanted = [g for g in models if least <= len(g.edges) < least + 2]
        assert list(rd.all_models(size, edges=range(least, least + 2), **plain)) == wanted


def test_a_complete_graph_on_eight_vertices_is_reached():
    assert len(next(rd.all_models(8, edges=28)).edges) == 28


def test_a_given_dag_keeps_its_labels():
    dag = rd.RDAG.parse("a -> b; a -> c; b -> d; c -> d")
    models = list(rd.all_models(dag=dag))
    assert all(set(model.edges) == set(dag.edges) for model in models)
    plain = canonical(rd.RDAG(dict.fromkeys(dag.vertices, 0), dict.fromkeys(dag.edges, 0)))
    wanted = [
        canonical(model)
        for model in rd.all_models(4, edges=4)
        if canonical(rd.RDAG(dict.fromkeys(model.vertices, 0), dict.fromkeys(model.edges, 0))) == plain
    ]
    assert sorted(map(canonical, models)) == sorted(wanted)


def test_patterns_are_the_two_layer_models():
    tables = (
        [entries[row * width : (row + 1) * width] for row in range(4 - width)]
        for width in range(4)
        for entries in product(range(5), repeat=width * (4 - width))
    )
    wanted = {canonical(rd.families.pattern(rows)) for rows in tables if all(map(any, zip(*rows, strict=True)))}
    assert sorted(map(canonical, rd.all_models(4, patterns=True))) == sorted(wanted)


def test_orbits_of_partitions_of_more_items_than_one_word_holds():
    # Burnside for the reversal of 12 items in two blocks: 2^11 - 1 partitions, of which 2^6 - 1 are fixed.
    rows = Colourings((12,), range(2, 3)).rows()
    assert len(least_in_orbits(rows, np.arange(12)[None, ::-1])) == (2047 + 63) // 2


def test_splitting_keeps_every_row_in_order():
    whole = Colourings((4, 3, 1), range(4, 7))
    assert [row for part in whole.split(5) for row in part.rows().tolist()] == whole.rows().tolist()
    assert len(whole.rows()) == whole.size


def test_models_come_lazily_with_fewer_edges_first():
    assert len(list(islice(rd.all_models(8), 50))) == 50
    edges = [len(model.edges) for model in rd.all_models(4)]
    assert edges == sorted(edges)


def test_the_plan_that_checkpoints_rely_on_never_changes():
    plans = [
        [[piece.part.size, repr(piece)] for piece in shard]
        for size, one_by_one, keywords in [(5, False, {}), (4, True, {}), (5, True, {"is_group": True})]
        for shard in all_shards(size, Restrictions.read(keywords), one_by_one=one_by_one)
    ]
    assert hashlib.sha256(repr(plans).encode()).hexdigest()[:16] == "3faa554606b044a1"


def test_a_shard_travels_between_processes():
    shard = list(all_shards(4, Restrictions(), one_by_one=True))[2]
    copied = pickle.loads(pickle.dumps(shard))
    assert [rows.tolist() for _, rows in shard_rows(copied)] == [rows.tolist() for _, rows in shard_rows(shard)]


def test_the_size_of_a_restricted_job_is_close():
    estimate = job_size(5, Restrictions.read({"connected": True}), one_by_one=False, insist=False)
    assert estimate == pytest.approx(enumerated(5, connected=True), rel=0.02)


@pytest.mark.parametrize(
    ("arguments", "keywords", "message"),
    [
        ((0,), {}, "vertices must be"),
        ((2.0,), {}, "vertices must be"),
        ((), {}, "vertices must be"),
        ((10**5000,), {}, "past the limit"),
        ((3,), {"conected": True}, "'connected'"),
        ((3,), {"connected": "yes"}, "connected must be"),
        ((3,), {"edges": -1}, "edges must be"),
        ((3,), {"edges": [1, 2]}, "integer or a range"),
        ((3,), {"edges": range(0)}, "at least one number"),
        ((3,), {"dag": [(1, 2)]}, "dag must be"),
        ((4,), {"dag": rd.example("0.1")}, "given graph has 3"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_arguments_are_refused_before_the_first_model(arguments, keywords, message):
    with pytest.raises(rd.RdagError, match=message):
        rd.all_models(*arguments, **keywords)


@pytest.mark.parametrize("vertices", [0, 9, True, "5", None])
def test_counting_refuses_bad_sizes(vertices):
    with pytest.raises(rd.RdagError):
        rd.count_models(vertices)
