import random
from collections import Counter
from fractions import Fraction
from itertools import combinations, permutations

import pytest

import rdag_exact as rd
from rdag_exact.selection import colouring_tree, dags, parent_sets, shared_variances
from rdag_exact.selection import permutations as permutation_search
from tests.selection.brute_force import best_levels, key_of

DAG_SPACES = ["compatible", "uncoloured", "equal_variances", "shared_variances", "by_child", "bpec"]
KINDS = ["plain", "few", "ties", "dependent", "nearly dependent", "constant", "units"]


def random_rows(rng, size, kind):
    n = rng.randint(1, size) if kind == "few" else rng.choice([4, 5, 9, 30])
    spread = 1 if kind == "ties" else 20
    rows = []
    for _ in range(size):
        slopes = [rng.choice([0, 0, 1, 1, -1]) * (kind != "ties") for _ in rows]
        noise = [rng.randint(-spread, spread) for _ in range(n)]
        rows.append([x + sum(a * row[k] for a, row in zip(slopes, rows, strict=True)) for k, x in enumerate(noise)])
    if "dependent" in kind:
        slope, error = rng.choice([0, 1, 2]), Fraction(kind != "dependent", 10 ** rng.choice([5, 7, 12]))
        rows[-1] = [a + slope * b + error * rng.randint(-9, 9) for a, b in zip(rows[0], rows[1], strict=True)]
    if kind == "constant":
        rows[-1] = [0] * n
    if kind == "units":
        units = [Fraction(10) ** rng.choice([-9, 0, 0, 4, 12]) for _ in rows]
        rows = [[unit * x for x in row] for unit, row in zip(units, rows, strict=True)]
    rng.shuffle(rows)
    return rows


def random_rules(rng, size):
    order = rng.sample(range(size), size)
    forward = list(combinations(order, 2))
    within = rng.choice([None, None, order, rd.RDAG(range(size), rng.sample(forward, len(forward) - 1))])
    possible = list(permutations(order, 2)) if within is None else forward if within is order else within.edges
    required = rng.sample([edge for edge in forward if edge in possible], rng.randint(0, 1))
    forbidden = rng.sample([edge for edge in possible if edge not in required], rng.randint(0, 1))
    most = rng.choice([1, 2, size])

    def obeys(edges):
        crowded = any(count > most for count in Counter(child for _, child in edges).values())
        return set(required) <= edges <= set(possible) - set(forbidden) and not crowded

    return {"within": within, "required": required, "forbidden": forbidden, "max_parents": most}, obeys


def compare(seed, size, space, kind, restricted=False):
    rng = random.Random(f"{seed} {space} {kind}")
    rows, penalty, top = random_rows(rng, size, kind), rng.choice(["bic", "bic", "aic", 0, 0.25, 40]), rng.randint(1, 6)
    options, obeys = random_rules(rng, size) if restricted else ({}, lambda edges: True)
    compare_on(rows, space, penalty, top, obeys, **options)


def compare_on(rows, space, penalty, top, obeys=lambda edges: True, **options):
    size = len(rows)
    sample, expected = rd.Sample.from_matrix(rows, range(size)), best_levels(rows, space, penalty, top, obeys)
    if not expected:
        with pytest.raises(rd.NoEstimateError):
            rd.select_model(sample, space, penalty=penalty, top=top, **options)
        return
    found = rd.select_model(sample, space, penalty=penalty, top=top, **options)
    assert found.proved
    assert found.finished
    assert [Counter(map(key_of, level.models)) for level in found.levels] == list(map(Counter, expected))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("space", DAG_SPACES)
@pytest.mark.parametrize("restricted", [False, True])
def test_three_variables(space, kind, restricted):
    compare(0, 3, space, kind, restricted)


@pytest.mark.parametrize(
    ("space", "penalty", "rows"),
    [
        (
            "shared_variances",
            "aic",
            [
                [8700021, 8700029, 4200027, -2999976, -2699970],
                [50700034, 42900042, 23100028, -11399928, -22499930],
                [33300021, 25500029, 14700027, -5399976, -17099970],
                [8700000, 8700000, 4200000, -3000000, -2700000],
            ],
        ),
        (
            "by_child",
            0.25,
            [
                [20700063, 13199994, -1500058, -5699944, 1800001],
                [20700027, 13200004, -1500029, -5699979, 1800010],
                [7500000, 2100000, 300000, 0, 5100000],
                [-13200000, -11100000, 1800000, 5700000, 3300000],
            ],
        ),
    ],
)
def test_residuals_barely_above_the_rounding_shift(space, penalty, rows):
    # Some bounds are then far too low and others exact, so the least bound is not that of the best colouring.
    compare_on([row * 10 for row in rows], space, penalty, 1)


@pytest.mark.parametrize("space", ["compatible", "shared_variances", "by_child", "bpec"])
@pytest.mark.parametrize("shift", [0.03, 0.2])
def test_weaker_bounds_change_nothing(space, shift, monkeypatch):
    monkeypatch.setattr(colouring_tree, "colouring_shift", lambda size, edges: shift)
    for seed in range(3):
        compare(seed, 3, space, "plain")


@pytest.mark.parametrize("kind", KINDS)
def test_permutations(kind):
    compare(0, 4, "symmetry", kind)


@pytest.mark.parametrize("space", [*DAG_SPACES, "symmetry"])
def test_batches_of_any_size(space, monkeypatch):
    monkeypatch.setattr(colouring_tree, "_BATCH_FLOATS", 1)
    monkeypatch.setattr(dags, "_BATCH_PAIRS", 1)
    monkeypatch.setattr(parent_sets, "_TOGETHER", 1)
    monkeypatch.setattr(permutation_search, "_BATCH", 2)
    monkeypatch.setattr(shared_variances, "_TABLE_ENTRIES", 1)
    compare(1, 4 if space == "symmetry" else 3, space, "plain")


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("space", DAG_SPACES)
def test_four_variables(space, kind):
    # Brute force takes seconds on all 69,665 compatible models.
    compare(0, 4, space, kind, restricted=space == "compatible" and kind not in ("plain", "dependent"))


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS)
def test_permutations_of_six(kind):
    compare(0, 6, "symmetry", kind)
