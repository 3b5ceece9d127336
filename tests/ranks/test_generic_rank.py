import json
import random
from itertools import chain, product, repeat

import pytest
from flint import nmod_mat

import rdag_exact as rd
from rdag_exact.linear_forms import core, modular_rank, points
from tests.random_models import random_rdag
from tests.ranks.definitions import alternating, cycle, hidden_dependency, literal_ranks, random_pattern


def checked(model, colour, n, **options):
    result = rd.generic_rank(model, colour, n, **options)
    assert result.proved and rd.verify(json.loads(json.dumps(result.certificate)))
    return result.rank_m, result.rank_m_prime


@pytest.mark.parametrize(("characteristic", "models"), [(0, 300), (2, 60), (5, 40)])
def test_agrees_with_the_definition(characteristic, models):
    rng = random.Random(characteristic)
    for k in range(models):
        model, n = random_pattern(rng, 7, 7) if k % 3 else random_rdag(rng, 9), rng.randint(1, 3)
        colour, children = next(iter(model.vertex_classes.items()))
        expected = literal_ranks(model, children, n, characteristic)
        assert checked(model, colour, n, characteristic=characteristic) == expected, model


@pytest.mark.parametrize("entries_a_step", [1, 10])
@pytest.mark.parametrize("characteristic", [0, 2, 3, 2**89 - 1])
def test_sparse_elimination_agrees_with_the_definition(monkeypatch, characteristic, entries_a_step):
    monkeypatch.setattr(points, "fits_whole", lambda *_: False)
    monkeypatch.setattr(modular_rank, "ENTRIES_A_STEP", entries_a_step)
    rng = random.Random(entries_a_step)
    for _ in range(25):
        model, n = random_pattern(rng, 7, 7), rng.randint(1, 2)
        expected = literal_ranks(model, model.vertex_classes["child"], n, characteristic)
        assert checked(model, "child", n, characteristic=characteristic) == expected, model


def test_an_exact_rank_takes_a_basis_of_kernel_vectors():
    """Two commutators, tied into one block by a child that adds one to the rank."""
    rows = [[3, 0, 1], [4, 0, 2], [2, 1, 0], [4, 3, 0]]
    rows += [[t and t + 4 for t in row] for row in rows] + [[1, 5, 0]]
    model = rd.families.pattern(rows)
    assert checked(model, "child", 1) == literal_ranks(model, model.vertex_classes["child"], 1) == (8, 7)


def test_the_prime_field_is_too_small_for_a_point():
    """M′ is diag(x, y, x + y) once its columns are combined, and vanishes at every point over F_2."""
    model = rd.families.pattern([[1, 0], [0, 2], [3, 3]])
    assert checked(model, "child", 1, characteristic=2) == (3, 3)


def test_any_number_of_samples():
    assert checked(rd.example("commutator"), "child", 10**12) == (5, 4)
    with pytest.raises(rd.LimitError, match="observations"):
        rd.generic_rank(rd.example("commutator"), "child", 10**100)


def test_bad_arguments_are_named():
    with pytest.raises(rd.ArgumentError, match=r"no vertex colour 'red'.*'blue', 'black'"):
        rd.generic_rank(rd.example("0.1"), "red", 1)
    with pytest.raises(rd.ArgumentError, match="n must be an integer of at least 1"):
        rd.generic_rank(rd.example("0.1"), "blue", 0)


@pytest.mark.parametrize("model", [rd.example("triangle"), alternating(5), hidden_dependency(), cycle(3)])
@pytest.mark.parametrize("n", [1, 2])
def test_unlucky_primes_do_not_change_the_answer(monkeypatch, model, n):
    """The triangle's determinant is 2xyz, so modulo 2 it has kernel vectors that are none over Q."""
    expected = literal_ranks(model, model.vertex_classes["child"], n)
    unlucky = chain(repeat(2, 12), repeat(3, 3), points.random_primes(random.Random(0)))
    monkeypatch.setattr(core, "_SMALL_PRIME", 2)
    monkeypatch.setattr(core, "random_primes", lambda _: unlucky)
    assert checked(model, "child", n, budget=300_000) == expected


def spoil_points(monkeypatch, number):
    """Make the first points all zeros or all ones."""
    draw, left = points.Point._drawn, iter(range(number))

    def draw_degenerate(point, variables):
        values = draw(point, variables)
        return values if next(left, None) is None else dict.fromkeys(values, number % 2)

    monkeypatch.setattr(points.Point, "_drawn", draw_degenerate)


@pytest.mark.parametrize("degenerate", [1, 2, 5, 8, 12])
@pytest.mark.parametrize("name", ["triangle", "commutator", "B.3"])
def test_degenerate_points_do_not_change_the_answer(monkeypatch, name, degenerate):
    expected = rd.thresholds(rd.example(name)).certificate["claim"]
    spoil_points(monkeypatch, degenerate)
    result = rd.thresholds(rd.example(name), budget=100_000)
    assert result.certificate["claim"] == expected and rd.verify(result.certificate)


def test_if_every_point_is_degenerate_nothing_is_called_proved(monkeypatch):
    spoil_points(monkeypatch, 10**6)
    assert not rd.thresholds(rd.example("triangle"), budget=100_000).proved


def least_bound_over_f2(model, n):
    """Try every subspace U of F_2^β."""
    children, parents = model.vertex_classes["child"], model.vertex_classes["parent"]
    colours = model.edge_colour_keys
    spaces = frontier = {frozenset([0])}
    while frontier:
        frontier = {u | {x ^ v for x in u} for u, v in product(frontier, range(2 ** len(colours)))} - spaces
        spaces = spaces | frontier

    def entry(vector, edge):
        return vector >> colours.index(model.edge_colours[edge]) & 1 if edge in model.edge_colours else 0

    def bound(space):
        columns = [[entry(vector, (j, i)) for i in children] for vector in space for j in parents]
        return len(colours) - len(space).bit_length() + 1 + n * nmod_mat(columns, 2).rank()

    return min(map(bound, spaces))


def test_the_best_subspace_bound_is_the_least_over_all_subspaces():
    rng = random.Random(3)
    models = [rd.example("commutator"), rd.example("triangle"), hidden_dependency(2)]
    models += [m for m in (random_pattern(rng, 4, 4) for _ in range(80)) if len(m.edge_classes) <= 4]
    for model, n in product(models, (1, 2)):
        assert int(rd.subspace_bound(model, "child", n, characteristic=2)) == least_bound_over_f2(model, n), model


def test_the_best_subspace_bound_can_exceed_the_rank():
    assert rd.subspace_bound(cycle(4), "child", 1).bound == 8 == checked(cycle(4), "child", 1)[1] + 1
    assert rd.subspace_bound(hidden_dependency(), "child", 2).bound == checked(hidden_dependency(), "child", 2)[1] == 6
    with pytest.raises(rd.LimitError, match="budget=0"):
        rd.subspace_bound(cycle(4), "child", 1, budget=0)
