import random

import pytest
from flint import fmpq_mat, fmpz_mat

from rdag_exact.algebra import refinement
from rdag_exact.algebra.refinement import refined_projection
from rdag_exact.algebra.semidefinite import least_squares


def vectors(seed, size, bits, spread=0):
    rng = random.Random(seed)
    shifts = [rng.randint(0, spread) for _ in range(size + 1)]
    return [[rng.randint(-(2**bits), 2**bits) << shift for _ in range(3 * size + 3)] for shift in shifts]


def gram_of(rows):
    return [list(map(int, row)) for row in (fmpz_mat(rows) * fmpz_mat(rows).transpose()).tolist()]


def by_definition(rows):
    others, last = fmpq_mat(rows[:-1]), fmpq_mat(rows[-1:])
    weights = (others * others.transpose()).solve(others * last.transpose())
    return weights.entries(), sum(x * x for x in (last - weights.transpose() * others).entries())


@pytest.mark.parametrize("wide_terms", [0, 3_000])
@pytest.mark.parametrize("seed", range(24))
def test_refinement_finds_the_projection_at_any_scale(seed, wide_terms, monkeypatch):
    monkeypatch.setattr(refinement, "_MOST_WIDE_TERMS", wide_terms)
    rows = vectors(seed, 1 + seed // 2, [2, 20, 60, 200][seed % 4], [0, 5, 90][seed % 3])
    assert refined_projection(gram_of(rows)) == by_definition(rows)


@pytest.mark.parametrize("weight", [0, 3])
def test_a_perfect_fit_is_found(weight):
    rows = vectors(0, 6, 50)
    rows[-1] = [weight * x for x in rows[0]]
    assert refined_projection(gram_of(rows)) == ([weight, 0, 0, 0, 0, 0], 0)


@pytest.mark.parametrize("noise", [0, 1, 2**40, 2**48, 2**50, 2**52, 2**55])
def test_nearly_dependent_vectors_get_the_right_answer_or_none(noise):
    rows, rng = vectors(1, 8, 60), random.Random(0)
    rows[1] = [x + rng.randint(-noise, noise) for x in rows[0]]
    assert refined_projection(gram_of(rows)) in (None, noise and by_definition(rows))


def test_a_wrong_guess_is_not_accepted(monkeypatch):
    gram = gram_of([[1, 0, 0], [0, 1, 0], [1, 2, 3]])
    monkeypatch.setattr(refinement, "_approximation", lambda _: ([1 << 200, 3 << 200], 200))
    assert refined_projection(gram) is None


def test_one_of_many_minimisers_is_not_accepted(monkeypatch):
    gram = gram_of([[1, 0], [1, 0], [2, 3]])
    monkeypatch.setattr(refinement, "_approximation", lambda _: ([1 << 200, 1 << 200], 200))
    assert refined_projection(gram) is None


@pytest.mark.parametrize("is_hidden", [False, True])
def test_a_long_system_is_solved_also_where_the_minimum_hides_the_denominator(is_hidden):
    rows = vectors(2, 20, 150)
    if is_hidden:
        # The minimum is an integer, and the weights have a long denominator.
        rows = [[(2**150 + 1) * x for x in row] + [0] for row in rows[:-1]] + [[*rows[0], 1]]
    solved = least_squares(gram_of(rows))
    assert (solved.point, solved.minimum) == by_definition(rows)
