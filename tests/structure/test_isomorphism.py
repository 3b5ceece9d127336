import math
import random
from itertools import permutations

import pytest
from sympy.combinatorics import Permutation, PermutationGroup

import rdag_exact as rd
from tests.random_models import shuffled
from tests.structure import definitions as slow

MODES = [(kind, colours) for kind in (rd.RDAG, rd.RCON) for colours in ("renamed", "kept")]


def image(model, mapping, colours):
    """The coloured graph after a relabelling, without the names that do not count."""
    pair = tuple if model.directed else frozenset
    classes = [(key, {mapping[v] for v in members}) for key, members in model.vertex_classes.items()]
    classes += [(key, {pair(map(mapping.get, e)) for e in members}) for key, members in model.edge_classes.items()]
    return {(key if colours == "kept" and isinstance(key, str) else None, frozenset(part)) for key, part in classes}


def isomorphisms(first, second, colours):
    target = image(second, {v: v for v in second.vertices}, colours)
    mappings = (dict(zip(first.vertices, order, strict=True)) for order in permutations(second.vertices))
    return [mapping for mapping in mappings if image(first, mapping, colours) == target]


def relabelled(rng, model, swap):
    label = dict(zip(model.vertices, shuffled(rng, model.vertices), strict=True))
    names = {"s0": "s1", "s1": "s0", "t0": "t1", "t1": "t0"}
    names = names if swap else {name: name for name in names}
    vertices = {label[v]: names.get(c) for v, c in shuffled(rng, model.vertex_colours.items())}
    edges = {(label[j], label[i]): names.get(c) for (j, i), c in shuffled(rng, model.edge_colours.items())}
    return type(model)(vertices, edges)


@pytest.mark.parametrize(("kind", "colours"), MODES)
def test_against_all_permutations(kind, colours):
    rng, answers = random.Random(1), set()
    for _ in range(120):
        first = slow.random_graph(rng, rng.randint(1, 5), kind)
        other = slow.random_graph(rng, len(first.vertices), kind)
        for second in relabelled(rng, first, rng.random() < 0.5), other:
            expected, verdict = isomorphisms(first, second, colours), rd.is_isomorphic(first, second, colours=colours)
            forms = [rd.canonical_form(model, colours=colours) for model in (first, second)]
            assert bool(verdict) == bool(expected) == (forms[0] == forms[1]), (first, second)
            assert verdict.witness in expected if verdict else list(verdict.witness) == forms
            answers.add(bool(verdict))
        assert isomorphisms(first, forms[0], colours)
    assert answers == {True, False}


@pytest.mark.parametrize(("kind", "colours"), MODES)
def test_generators_give_the_whole_group(kind, colours):
    rng = random.Random(2)
    for _ in range(60):
        model = slow.random_graph(rng, rng.randint(1, 5), kind)
        expected, group = isomorphisms(model, model, colours), rd.automorphisms(model, colours=colours)
        full = [{v: moved.get(v, v) for v in sorted(model.vertices)} for moved in group.generators]
        assert all(mapping in expected for mapping in full)
        assert group.order == len(expected) == PermutationGroup([Permutation(list(m.values())) for m in full]).order()


@pytest.mark.parametrize(("kind", "colours"), MODES)
def test_repeated_components_agree_with_a_connected_graph(kind, colours):
    rng = random.Random(3)
    for _ in range(40):
        pieces = [slow.random_graph(rng, rng.randint(1, 3), kind) for _ in range(2)]
        pieces += [relabelled(rng, rng.choice(pieces), rng.random() < 0.5) for _ in range(4)]
        vertices, edges = {}, {}
        for k, piece in enumerate(pieces):
            vertices |= {3 * k + v: c if isinstance(c, str) else None for v, c in piece.vertex_colours.items()}
            for (j, i), c in piece.edge_colours.items():
                edges[3 * k + j, 3 * k + i] = c if isinstance(c, str) else None
        model = kind(vertices, edges)
        # A hub with a tail of its own joins the components and adds no symmetry.
        joined = kind(vertices | {-1: None, -2: None, -3: None}, edges | dict.fromkeys([(-2, -1), (-3, -2)]))
        joined = kind(joined.vertex_colours, dict(joined.edge_colours) | {(-1, v): "spoke" for v in vertices})
        group = rd.automorphisms(model, colours=colours)
        assert group.order == rd.automorphisms(joined, colours=colours).order
        full = [{v: moved.get(v, v) for v in range(18)} for moved in group.generators]
        assert all(image(model, m, colours) == image(model, dict(enumerate(range(18))), colours) for m in full)
        assert group.order == PermutationGroup([Permutation(list(m.values())) for m in full]).order()
        assert rd.is_isomorphic(model, relabelled(rng, model, colours == "renamed"), colours=colours)


def test_canonical_forms_count_the_models_on_three_vertices():
    models = filter(rd.is_compatible, slow.all_coloured_dags(3))
    assert len(set(map(rd.canonical_form, models))) == 45


def test_a_colour_named_like_its_vertex_is_still_kept():
    first, second = rd.RDAG({1: 1, 2: 2, 3: 2}), rd.RDAG({3: 1, 1: 2, 2: 2})
    assert rd.is_isomorphic(first, second, colours="kept").witness[1] == 3
    assert not rd.is_isomorphic(rd.RDAG({"x": 1}), rd.RDAG(["x"]), colours="kept")


@pytest.mark.slow
def test_large_groups():
    pairs = rd.RDAG(range(3200), [(k, k + 1) for k in range(0, 3200, 2)])
    assert rd.automorphisms(pairs).order == math.factorial(1600)
    spider = rd.RDAG(range(-1, 3200), [*pairs.edges, *((-1, k) for k in range(0, 3200, 2))])
    assert rd.automorphisms(spider).order == math.factorial(1600)
    assert rd.automorphisms(rd.families.star(5000)).order == math.factorial(5000)
    assert "order" in repr(rd.automorphisms(rd.families.star(5000)))


def test_bad_arguments():
    model = rd.example("0.1")
    assert "directed" in rd.is_isomorphic(model, model.to_rcon()).reason
    with pytest.raises(rd.ArgumentError, match="colours"):
        rd.canonical_form(model, colours=True)
