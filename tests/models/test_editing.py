import random
from itertools import combinations, permutations

import pytest
from sympy import Matrix
from sympy.combinatorics import Permutation, PermutationGroup

import rdag_exact as rd
from tests.random_models import random_rdag

STAR = rd.RDAG.parse("blue: 1, 2; red: 3 -> 1, 3 -> 2")
HEADS = ["l1", "b1", "l2", "b2"]


def partition(model):
    return {frozenset(own) for own in model.vertex_classes.values()} | {
        frozenset(map(frozenset, own)) for own in model.edge_classes.values()
    }


@pytest.mark.parametrize(
    ("changed", "text"),
    [
        (STAR.with_vertex(4, "blue").with_edge(3, 4, "red"), "blue: 1, 2, 4; red: 3 -> 1, 3 -> 2, 3 -> 4"),
        (STAR.with_edge(3, 2), "blue: 1, 2; red: 3 -> 1; 3 -> 2"),
        (STAR.without_edge(3, 2), "blue: 1, 2; red: 3 -> 1"),
        (STAR.without_vertex(3), "blue: 1, 2"),
        (STAR.subgraph({1, 3}), "blue: 1; red: 3 -> 1"),
        (STAR.relabelled({3: 1, 1: 3}), "blue: 3, 2; red: 1 -> 3, 1 -> 2"),
        (STAR.merge_colours(3, "blue"), "blue: 1, 2, 3; red: 3 -> 1, 3 -> 2"),
        (STAR.uncoloured().merge_colours((3, 1), (3, 2), name="a"), "a: 3 -> 1, 3 -> 2"),
        (STAR.uncoloured().with_vertex(2, 1), "1: 1, 2; 3 -> 1, 3 -> 2"),
        (STAR.split_colour("red"), "blue: 1, 2; 3 -> 1, 3 -> 2"),
        (STAR.split_colour("blue", [2], "green"), "blue: 1; green: 2; red: 3 -> 1, 3 -> 2"),
        (STAR.to_rcon().without_edge(2, 3), "blue: 1, 2; red: 3 -- 1"),
        (rd.parse_model("m -> a, m -> b; symmetry: (a b)").without_vertex("m"), "a: a, b"),
        (rd.PathDiagram.parse("1 -> 2").with_edge(2, 1).with_covariance(2, 1), "cycles allowed; 1->2->1, 1<->2"),
        (rd.parse_model("1 <-> 2 <-> 3").without_covariance(3, 2), "1 <-> 2; 3"),
    ],
)
def test_edits(changed, text):
    assert changed == rd.parse_model(text)


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda: STAR.with_edge(1, 3), "cycle"),
        (lambda: STAR.with_edge(1, 7), "not among the vertices"),
        (lambda: STAR.without_edge(1, 3), "no edge 1 -> 3"),
        (lambda: STAR.relabelled({1: 2}), "same label"),
        (lambda: STAR.merge_colours("blue", "red"), "not colours of one kind"),
        (lambda: STAR.split_colour("blue", [3]), "does not have"),
        (lambda: rd.RDAG.parse("a: 1, 2; a: 1 -> 2").split_colour("a"), "of="),
        (lambda: STAR.meet(STAR.to_rcon()), "one kind"),
        (lambda: STAR.with_vertex([4]), "hashable"),
        (lambda: STAR.coloured_by_orbits("(1 3)"), "no automorphism"),
        (lambda: rd.parse_model("a -- b -- c; symmetry: (a b)"), "sends b -- c to a -- c"),
        (lambda: rd.parse_model("block a: x, y; a -> c <- b; symmetry: (x y)"), "immorality"),
    ],
)
def test_refusals(edit, message):
    with pytest.raises(rd.RdagError, match=message):
        edit()


def span(model):
    places = list(combinations(sorted(model.vertices), 2)) + [(v, v) for v in sorted(model.vertices)]
    return [[int(frozenset(p) in own or (p[0] == p[1] and p[0] in own)) for p in places] for own in partition(model)]


def test_meet_and_join_against_linear_algebra():
    rng = random.Random(0)
    for _ in range(40):
        one, other = (
            rd.RCON(
                {v: rng.choice(["a", "b", None]) for v in range(4)},
                {
                    e[:: rng.choice([1, -1])]: rng.choice(["a", "b", None])
                    for e in combinations(range(4), 2)
                    if rng.random() < 0.8
                },
            )
            for _ in range(2)
        )
        meet, join = one.meet(other), one.join(other)
        assert meet.dimension == one.dimension + other.dimension - Matrix(span(one) + span(other)).rank()
        for small, large in (meet, one), (meet, other), (one, join), (other, join):
            assert Matrix(span(small) + span(large)).rank() == large.dimension
        assert (partition(meet), partition(join)) == (partition(other.meet(one)), partition(other.join(one)))
        assert one.join(one) == one == one.meet(one)
        assert partition(one.join(meet)) == partition(one)


def test_a_text_lists_each_colour_once_and_keeps_the_order():
    rng = random.Random(1)
    for model in (random_rdag(rng, compatible=False) for _ in range(30)):
        named = [line.split(":")[0] + str("->" in line) for line in model.to_text().splitlines() if ":" in line]
        assert len(set(named)) == len(named)
        assert rd.parse_model(model.to_text()).vertices == model.vertices
    assert rd.parse_model("order: a, b").vertex_colour_keys == ("order",)


def test_orbits_against_the_listed_group():
    rng = random.Random(2)
    for _ in range(20):
        generators = [list(rng.choice(list(permutations(range(5))))) for _ in range(rng.randint(1, 2))]
        elements = list(PermutationGroup(list(map(Permutation, generators))).elements)
        wanted = {frozenset(g(v) for g in elements) for v in range(5)}
        wanted |= {frozenset(frozenset([g(v), g(w)]) for g in elements) for v, w in combinations(range(5), 2)}
        assert partition(rd.hypotheses.symmetric(range(5), [dict(enumerate(g)) for g in generators])) == wanted


def test_ways_to_state_that_the_sons_are_exchangeable():
    wanted = rd.hypotheses.exchangeable([HEADS[:2], HEADS[2:]])
    assert wanted.dimension == 6
    for text in (
        "block all: l1, b1, l2, b2; symmetry: (l1 l2)(b1 b2)",
        "block a: l1, b1; block b: l2, b2; a -- b; symmetry: (a b)",
        "block a: l1, b1; block b: l2, b2; a -> b; symmetry: (l1 l2)(b1 b2)",
        "l1 -- b1 -- b2 -- l2 -- l1 -- b2, l2 -- b1; symmetry: (l1 l2)(b1 b2)",
    ):
        model = rd.parse_model(text)
        assert partition(model) == partition(wanted)
        assert rd.parse_model(model.to_text()) == model


def test_dimensions_of_the_named_symmetries():
    h, blocks = rd.hypotheses, [[2 * k, 2 * k + 1] for k in range(5)]
    assert [h.exchangeable(range(6)).dimension, h.circular(range(6)).dimension] == [2, 4]
    # Within a block 3; between blocks a symmetric matrix, or a matrix for each of the two distances.
    assert [h.exchangeable(blocks).dimension, h.circular(blocks).dimension] == [3 + 3, 3 + 2 * 4]
    assert h.circular(blocks, reflections=True).dimension == 3 + 2 * 3
