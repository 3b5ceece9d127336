import json
import pickle
import random
from itertools import combinations, pairwise, product

import pytest
from flint import fmpz

import rdag_exact as rd
from rdag_exact.errors.limits import Budget
from rdag_exact.structure.containment import identities, marginalising, separation
from tests.structure import definitions as slow

KINDS = list(product([rd.RDAG, rd.RCON], repeat=2))


def check(rng, small, large):
    verdict = rd.is_submodel(small, large)
    assert verdict.proved
    assert bool(verdict) == slow.contains(large, slow.random_concentration(rng, small), small.vertices), (small, large)
    if not verdict:
        psi = slow.exact(verdict.witness)
        assert slow.contains(small, psi) and not slow.contains(large, psi, small.vertices)
    certificate = json.loads(json.dumps(verdict.certificate))
    assert rd.verify(certificate), (small, large)
    certificate["claim"]["is_submodel"] = not verdict
    assert not rd.verify(certificate)
    return bool(verdict), certificate["evidence"]["method"]


def tightened(rng, model):
    """The model without one edge, or with two colours merged."""
    vertices, edges = dict(model.vertex_colours), dict(model.edge_colours)
    part = edges if edges and rng.random() < 0.7 else vertices
    key = rng.choice(list(part))
    part[key] = rng.choice(list(part.values()))
    if part is edges and rng.random() < 0.5:
        del part[key]
    return type(model)(vertices, edges)


def check_many(seed, count, most, inner, outer):
    rng, outcomes = random.Random(seed), set()
    for _ in range(count):
        size = rng.randint(1, most)
        small = slow.random_graph(rng, size, inner)
        around = slow.smallest_around(rng, small, outer)
        for large in around, tightened(rng, around), slow.random_graph(rng, size, outer):
            outcomes.add(check(rng, small, large))
    return outcomes


@pytest.mark.parametrize(("inner", "outer"), KINDS)
def test_against_the_definition(inner, outer):
    outcomes = check_many(1, 120, 5, inner, outer)
    assert outcomes >= {(True, "linear"), (False, "linear")}
    assert outer is rd.RCON or outcomes >= {(True, "blocks"), (False, "point")}
    assert rd.RCON in (inner, outer) or (True, "regressions") in outcomes


@pytest.mark.slow
@pytest.mark.parametrize(("inner", "outer"), KINDS)
def test_against_the_definition_at_length(inner, outer):
    assert check_many(2, 1000, 6, inner, outer)


@pytest.mark.parametrize("inner", [rd.RDAG, rd.RCON])
def test_a_random_point_that_passes_decides_nothing(monkeypatch, inner):
    monkeypatch.setattr(identities, "at_random_point", lambda small, large: large)
    assert (False, "regressions") in check_many(3, 80, 4, inner, rd.RDAG)


def test_past_the_budget_yes_is_not_proved_and_no_is(monkeypatch):
    monkeypatch.setattr(marginalising, "Budget", lambda job: Budget(-1))
    small, large = rd.RDAG.parse("s: 1, 2; 1 -> 2 -> 3"), rd.RDAG.parse("s: 1, 2; 3 -> 2 -> 1")
    assert not rd.is_submodel(small, large) and rd.verify(rd.is_submodel(small, large).certificate)
    monkeypatch.setattr(identities, "proving_blocks", lambda small, large: None)
    verdict = rd.is_submodel(rd.RDAG.parse("1 -> 2 -> 3 <- 4"), rd.RDAG.parse("1 <- 2 -> 3 <- 4"))
    assert verdict and not verdict.proved and verdict.certificate is None
    assert "wrong with a chance of at most 2^-128" in repr(verdict)


def test_the_modulus_of_the_random_point_is_prime():
    assert fmpz(separation.random_field().modulus()).is_prime()


def test_a_cycle_is_not_chordal():
    rng, cycle = random.Random(0), rd.RCON.parse("1 -- 2 -- 3 -- 4 -- 1")
    assert not check(rng, cycle, rd.RDAG.parse("1 -> 2 -> 3; 1 -> 4 -> 3"))[0]
    assert check(rng, cycle, rd.RDAG.parse("1 -> 2 -> 3; 1 -> 4 -> 3; 2 -> 4"))[0]
    assert check(rng, rd.RDAG.parse("1 -> 2 -> 3 -> 4"), cycle)[0]
    assert not check(rng, rd.RDAG.parse("1 -> 2 -> 3; 1 -> 4 -> 3"), cycle)[0]


@pytest.mark.parametrize(("inner", "outer"), KINDS)
def test_the_witness_for_yes_maps_the_parameters(inner, outer):
    rng = random.Random(4)
    for _ in range(15):
        small = slow.random_graph(rng, 4, inner)
        large = slow.smallest_around(rng, small, outer)
        symbols = rd.colour_symbols(small)
        point = {x: rng.randint(50, 99) for x in symbols.vertices.values()}
        point |= {x: rng.randint(1, 9) for x in symbols.edges.values()}
        image = {symbol: value.subs(point) for symbol, value in rd.is_submodel(small, large).witness.items()}
        order = [large.position[v] for v in small.vertices]
        assert rd.concentration(large).xreplace(image).extract(order, order) == rd.concentration(small).subs(point)


def test_the_witness_uses_the_symbols_of_the_large_model_when_names_clash():
    for labels in ["a b", "a-b"], [1, "1"], [-1, 1]:
        small, large = (rd.RDAG(order, [tuple(labels)]) for order in (labels, labels[::-1]))
        image = rd.concentration(large).xreplace(rd.is_submodel(small, large).witness)
        assert image.extract([1, 0], [1, 0]) == rd.concentration(small)


def test_verdicts_compare_by_their_answers():
    model = rd.example("0.1")
    yes, no = rd.is_submodel(model, model.uncoloured()), rd.is_submodel(model.uncoloured(), model)
    assert yes.holds == rd.is_group(model) != no
    assert [yes, no] == [True, False] and {yes, no} == {True, False}


def test_equality_is_containment_both_ways():
    rng, answers = random.Random(5), set()
    for inner, outer in KINDS * 40:
        first = slow.random_graph(rng, 4, inner)
        second = slow.smallest_around(rng, first, outer)
        expected = slow.contains(first, slow.random_concentration(rng, second), second.vertices)
        for verdict in rd.is_same_model(first, second), rd.is_same_model(second, first):
            assert bool(verdict) == expected and rd.verify(verdict.certificate)
            assert repr(pickle.loads(pickle.dumps(verdict))) == repr(verdict)
        answers.add(expected)
    assert answers == {True, False}


def test_large_models_need_no_expansion():
    star = [(k, "child") for k in range(3000)]
    assert rd.is_submodel(
        rd.RDAG([*range(3000), "child"], dict.fromkeys(star, "t")), rd.RDAG([*range(3000), "child"], star)
    )
    clique, tail = list(combinations(range(25), 2)), list(pairwise(range(25, 200)))
    collider = [(0, "sink"), (25, "sink")]
    forward = rd.RDAG([*range(200), "sink"], clique + tail + collider)
    backward = rd.RDAG([*range(200), "sink"], [edge[::-1] for edge in clique + tail] + collider)
    verdict = rd.is_same_model(forward, backward)
    assert verdict and verdict.proved and rd.verify(verdict.certificate)


@pytest.mark.parametrize("inner", [rd.RDAG, rd.RCON])
def test_elimination_alone_against_the_definition(monkeypatch, inner):
    monkeypatch.setattr(identities, "proving_blocks", lambda small, large: None)
    assert (True, "regressions") in check_many(6, 80, 5, inner, rd.RDAG)


def twin_cliques(size, *, reverse, tied=lambda member: True):
    """Two complete DAGs in the same colours, with a collider below them and another above them."""
    vertices = {(copy, i): f"s{i}" if tied(i) else None for copy in "ab" for i in range(size)}
    pairs = [pair[::-1] if reverse else pair for pair in combinations(range(size), 2)]
    edges = {((c, j), (c, i)): f"t{j}_{i}" if tied((j, i)) else None for c in "ab" for j, i in pairs}
    edges |= {(root, (c, i)): f"{root}{i}" for root in "xy" for c in "ab" for i in range(size)}
    return rd.RDAG(vertices | dict.fromkeys("xyz"), edges | {(("a", 0), "z"): None, (("b", 1), "z"): None})


def test_reversed_coloured_cliques_are_proved():
    forward, backward = (twin_cliques(12, reverse=reverse) for reverse in (False, True))
    looser = twin_cliques(12, reverse=True, tied=lambda member: member == 5)
    for verdict in rd.is_same_model(forward, backward), rd.is_submodel(forward, looser):
        assert verdict and verdict.proved and rd.verify(verdict.certificate)
    assert not rd.is_submodel(looser, forward)


@pytest.mark.slow
@pytest.mark.parametrize("extra", [[], [(2000, 5)]])
def test_a_long_reversed_chain_is_proved(extra):
    vertices, chain, collider = [*range(5000), "a", "b"], list(pairwise(range(5000))), [(0, "a"), ("b", "a")]
    backward = rd.RDAG(vertices, [edge[::-1] for edge in chain] + collider + extra)
    verdict = rd.is_submodel(rd.RDAG(vertices, chain + collider), backward)
    assert verdict and verdict.proved and rd.verify(verdict.certificate)


@pytest.mark.slow
def test_a_wide_star_is_not_a_collider():
    star, collider = (rd.RDAG(range(6000), [(0, k)[::step] for k in range(1, 6000)]) for step in (1, -1))
    verdict = rd.is_submodel(star, collider)
    assert not verdict and rd.verify(verdict.certificate)


def test_markov_equivalent_dags_need_no_elimination():
    rng = random.Random(7)
    for _ in range(40):
        parents = {i: {j for j in range(i) if rng.random() < 0.8} for i in range(9)}
        first = rd.RDAG(range(9), [(j, i) for i in parents for j in parents[i]])
        for _ in range(30):
            if covered := [(j, i) for i in parents for j in parents[i] if parents[i] == parents[j] | {j}]:
                j, i = rng.choice(covered)
                parents[i], parents[j] = parents[i] - {j}, parents[j] | {i}
        assert identities.proving_blocks(
            first, rd.RDAG(range(9), [(j, i) for i in parents for j in parents[i]]).numbered
        )


def test_path_diagrams():
    tied, loop = rd.parse_model("a: x -> y, y -> z; x <-> y"), rd.PathDiagram.parse("t: z -> y -> x -> z")
    assert rd.is_submodel(tied, tied.uncoloured()) and rd.is_submodel(loop, rd.hypotheses.saturated(["x", "y", "z"]))
    assert rd.is_submodel(rd.RDAG.parse("x -> y; z"), tied.uncoloured())
    assert rd.is_same_model(tied, rd.parse_model("z, y, x; b: x -> y, y -> z; y <-> x"))
    assert not rd.is_submodel(rd.RDAG.parse("x -> y -> z; x -> z"), loop)
    for large in rd.RDAG.parse("z -> y -> x"), rd.RCON.parse("z -- y -- x"):
        psi = rd.is_submodel(loop, large).witness
        assert psi.is_positive_definite and not rd.is_member(large, concentration=psi)
        assert not rd.is_same_model(large, loop)
    # The first has one parameter more than the second, but the same dimension.
    for small, large in (tied.uncoloured(), rd.RDAG.parse("x -> y -> z")), (tied.uncoloured(), tied):
        for question in rd.is_submodel, rd.is_same_model:
            with pytest.raises(rd.UndecidedError, match="not decided"):
                question(small, large)


def test_other_variables_are_refused():
    with pytest.raises(rd.NotApplicableError, match=r"only the first has \[2\] and only the second has \['2'\]"):
        rd.is_submodel(rd.RDAG([1, 2]), rd.RDAG([1, "2"]))
    with pytest.raises(rd.ArgumentError, match="large"):
        rd.is_submodel(rd.RDAG([1]), None)
