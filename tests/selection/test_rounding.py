"""The floats that prune are lower bounds, and close ones, however the data are conditioned."""

import math
import random
from dataclasses import replace
from fractions import Fraction
from itertools import combinations

import numpy as np
import pytest
from flint import arb, fmpq

from rdag_exact.algebra.precision import working_precision
from rdag_exact.errors.limits import Budget
from rdag_exact.selection import colouring_tree
from rdag_exact.selection.colouring_tree import ColouringTree
from rdag_exact.selection.elementary import LOG_TWO, ROOT_HALF, exp, log
from rdag_exact.selection.finalists import Finalists
from rdag_exact.selection.items import Items
from rdag_exact.selection.parent_sets import ParentSets
from rdag_exact.selection.problem import SPACES, Problem
from rdag_exact.selection.scatter import Family, Scatter
from rdag_exact.selection.shared_variances import SharedVariances
from rdag_exact.selection.work import Work, working
from tests.selection.brute_force import pivots


def problem_of(digits, n=12, penalty=None):
    """Four variables in very different units, which a common factor explains to so many digits."""
    rng = random.Random(digits)
    common = [rng.randint(-99, 99) * 10**digits for _ in range(12)]
    rows = [[(x + rng.randint(-99, 99)) * unit for x in common] for unit in (1, 10**6, 1, 3)]
    scatter = Scatter([[sum(x * y for x, y in zip(a, b, strict=True)) for b in rows] for a in rows])
    return Problem(scatter, n, penalty, SPACES["compatible"], (14, 13, 11, 7), (0,) * 4, 4, False)


def check(bound, scatter, vectors, digits):
    gram = [[sum(scatter.rows[j][k] for j, i in a for k, h in b if i == h) for b in vectors] for a in vectors]
    exact = [*pivots(gram)][-1] / scatter.unit
    assert Fraction(bound) <= exact * (1 + Fraction(1, 2**48))
    assert digits > 2 or bound > 0.9999 * exact


@pytest.mark.parametrize("digits", [0, 2, 5, 6, 7, 8, 20])
@np.errstate(all="ignore")
def test_every_leaf_is_a_lower_bound(digits):
    problem, count = problem_of(digits), 0
    tree = ColouringTree(problem, np.array([[-1, -1, 0b011, 0b111]]), Budget())
    edges = list(map(tuple, tree.edges(0).tolist()))
    for leaves in tree.leaves():
        for bound, colours in zip(leaves.residual, leaves.colours.T, strict=True):
            vectors = [[edges[k] for k in np.flatnonzero(colours == c + 1)] for c in range(leaves.colour_count)]
            check(bound, problem.scatter, [*vectors, [(2, 2), (3, 3)]], digits)
            count += 1
    assert count == 203  # the Bell number of 5 edges and the block of deleted ones


@pytest.mark.parametrize("digits", [0, 2, 5, 6, 7, 8, 20])
@np.errstate(all="ignore")
def test_every_uncoloured_residual_is_a_lower_bound(digits):
    sets = ParentSets(problem_of(digits))
    table = sets.residuals(Work(Budget(), None, int))
    assert table.all()
    for bound, child, parents in zip(table, *sets.decoded(np.arange(32)), strict=True):
        colours = Family.uncoloured(int(child), int(parents)).colours
        check(bound, sets.problem.scatter, [*colours, [(child, child)]], digits)


@pytest.mark.parametrize(
    ("n", "penalty", "ratio", "extra", "order"),
    [
        (4, None, fmpq(1, 2), 2, ["ab"]),  # 4 log(1/2) + 2 log 4 = 0
        (27, None, fmpq(1, 3), 9, ["ab"]),
        (4, None, fmpq(1, 2) + fmpq(1, 10**90), 2, ["a", "b"]),
        (4, None, fmpq(1, 2) - fmpq(1, 10**90), 2, ["b", "a"]),
        (1, None, fmpq(1), 3, ["ab"]),
        (9, fmpq(0), fmpq(1), 3, ["ab"]),
        (9, fmpq(1, 10**90), fmpq(1), -3, ["b", "a"]),
        (10**15, None, 1 + fmpq(1, 10**90), 0, ["a", "b"]),
    ],
)
def test_finalists_are_compared_exactly(n, penalty, ratio, extra, order):
    finalists = Finalists(problem_of(0, n, penalty), 2)
    finalists.offer("a", fmpq(7), 5)
    finalists.offer("b", 7 * ratio, 5 + extra)
    assert ["".join(level.models) for level in finalists.levels] == order


def test_log_and_exp_keep_their_bounds():
    # The series are furthest from their sums where the reduced arguments are largest.
    ends = [math.ldexp(x, k) for x in (0.5, 1 - 2**-53) for k in (-1073, -900, -1, 0, 1, 1023)]
    powers = [*np.random.default_rng(0).uniform(-700, 700, 300), *((k + 0.4999) * LOG_TWO for k in (-1000, 0, 1000))]
    with working_precision(128):
        assert abs(arb(2).log() - LOG_TWO) < 2**-54
        assert abs(arb(0.5).sqrt() - ROOT_HALF) < 2**-54
        for x in [*ends, *np.exp(powers)]:
            assert abs(arb(x).log() - float(log(x))) < 2**-41
        for x, y in zip(powers, exp(np.array(powers)), strict=True):
            assert abs(arb(y) / arb(x).exp() - 1) < 2**-41


@np.errstate(over="ignore")
def test_log_and_exp_at_their_limits():
    assert exp(np.array([-np.inf, -1e30, 1e30, np.inf])).tolist() == [0, 0, np.inf, np.inf]
    long = np.tile([0, 3, np.inf], (20_000, 1)).T
    assert (log(long) == np.array([[-np.inf], [log(3)], [np.inf]])).all()


def test_a_family_has_one_form():
    edges = list(combinations(range(3), 2))
    assert Family.of(6, [edges[:2], edges[2:]]) == Family.of(6, [edges[2:], edges[1::-1]])


def test_a_weaker_second_search_does_not_lower_an_item(monkeypatch):
    problem, key, candidates = problem_of(0), np.array([0]), np.array([[-1, -1, 0b011, 0b111]])

    def bound(items, cap):
        items.search(key, candidates, np.array([-np.inf]), np.array([cap]), 0)
        return items[0].bound

    with working(10**6, 1, False) as work:
        floor, items = bound(Items(problem, work), np.inf) - 0.01, Items(problem, work)
        assert bound(items, floor) == floor
        # The shift depends on the other items of a shard.
        monkeypatch.setattr(colouring_tree, "colouring_shift", lambda size, edges: 0.03)
        assert bound(Items(problem, work), np.inf) < floor
        assert bound(items, np.inf) == floor


def test_the_first_bound_of_an_item_is_the_same_in_every_order():
    # The first two variables are equal and 0 -> 1 is forbidden, so only one of their orders has an exact fit.
    rows = [[9, 8, -5, 2], [9, 8, -5, 2], [10, 7, -5, 2], [-9, -8, 6, -1]]
    scatter = Scatter([[sum(x * y for x, y in zip(a, b, strict=True)) for b in rows] for a in rows])
    problem = replace(problem_of(0), scatter=scatter, space=SPACES["shared_variances"], allowed=(14, 12, 11, 7))
    with working(10**6, 1, False) as work:
        search, orders, first = SharedVariances(problem, Finalists(problem, 2), work), np.arange(24), {}
        search.start()
        for members, costs in zip(search._sets, search._first_costs(orders), strict=True):
            for key, cost in zip(search._keys(np.full(24, members), orders), costs, strict=True):
                assert first.setdefault(key, cost) == pytest.approx(cost)
    assert len(first) > 24
