"""The formulas of docs/mathematics/families.md against the rank engine."""

from functools import cache
from itertools import pairwise, product
from math import comb

import pytest

import rdag_exact as rd


def pair(model):
    found = rd.thresholds(model)
    assert found.proved
    return found.existence, found.uniqueness


def rank(model, samples):
    """One Kronecker sum has no proof within the default budget, and would spend all of it."""
    return rd.generic_rank(model, "child", samples, budget=10**5).rank_m_prime


@pytest.mark.parametrize("number", [1, 2, 3])
def test_copies_divide_the_thresholds(number):
    models = [rd.example("5.7-left"), rd.families.shared_parents(7), rd.families.complete(5), *rd.all_models(3)]
    for model in [*models, rd.RDAG([1, "1"], [(1, "1")])]:
        assert pair(rd.families.copies(model, number)) == tuple(-(-n // number) for n in pair(model))


@pytest.mark.parametrize(("m", "k"), [(2, 2), (2, 5), (3, 3), (4, 3), (6, 2), (5, 4)])
def test_hankel_models(m, k):
    model = rd.families.hankel(m, k)
    assert pair(model) == (2, m)
    assert all(rank(model, n) == comb(m + k - 1, k) - comb(m - n + k - 1, k) for n in range(1, m + 1))


@cache
def ext(a, b, n):
    generic = (s for s in product(range(a[0] + 1), range(a[1] + 1)) if any(s))
    subs = [s for s in generic if s == a or not ext(s, (a[0] - s[0], a[1] - s[1]), n)]
    return max([0, *(n * s[0] * b[1] - s[0] * b[0] - s[1] * b[1] for s in subs)])


@pytest.mark.parametrize(("p", "q"), list(product([1, 2, 3], repeat=2)))
def test_kronecker_sums(p, q):
    for r, t, n in product([0, 1], [0, 2, 5], [1, 2]):
        assert rank(rd.families.kronecker_sum(p, q, r, t), n) == n * p * q - ext((q, r), (t, p), n)


def test_autoregressions_are_nested():
    models = [rd.families.autoregression(6, lags) for lags in (1, 2, 5, 9)]
    assert all(rd.is_submodel(small, large) for small, large in pairwise(models))
    assert not rd.is_submodel(models[1], models[0])
    assert models[-1] == rd.families.complete(6, "lags")


@pytest.mark.parametrize(
    "call",
    [
        lambda: rd.families.hankel(10**6, 10**6),
        lambda: rd.families.hankel(2, 10**6),
        lambda: rd.families.kronecker_sum(10**9, 1, 1, 1),
        lambda: rd.families.copies(rd.RDAG([1, 2]), 10**30),
        lambda: rd.families.copies("x -> y", 2),
        lambda: rd.families.autoregression(10**6, 10**3),
    ],
)
def test_refusals(call):
    with pytest.raises(rd.RdagError):
        call()
