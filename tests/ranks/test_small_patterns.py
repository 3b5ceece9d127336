"""The quick thresholds of small models against the engine, which any other budget selects."""

import pickle
from random import Random

import pytest

import rdag_exact as rd
from rdag_exact.ranks.options import BUDGET
from rdag_exact.ranks.rdag.small_patterns import small_colour_proofs


def agrees(model):
    quick, engine = rd.thresholds(model), rd.thresholds(model, budget=BUDGET + 1)
    return quick == engine and quick.to_dict() == engine.to_dict() and quick.certificate == engine.certificate


@pytest.mark.parametrize("seed", range(10))
def test_random_patterns(seed):
    rng = Random(seed)
    for _ in range(30):
        height, width, colours = rng.randint(1, 5), rng.randint(1, 5), rng.randint(1, 12)
        model = rd.families.pattern([[rng.randint(0, colours) for _ in range(width)] for _ in range(height)])
        assert small_colour_proofs(model.numbered)
        assert agrees(model)


def test_every_colouring_on_three_vertices():
    assert all(map(agrees, rd.all_models(3, include_incompatible=True)))


@pytest.mark.parametrize("name", ["commutator", "triangle", "5.7-left"])
def test_ranks_that_the_bounds_leave_open_and_their_deferred_certificates(name):
    assert agrees(rd.example(name))
    assert rd.verify(pickle.loads(pickle.dumps(rd.thresholds(rd.example(name)))).certificate)
