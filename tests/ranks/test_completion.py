import random
from itertools import combinations, pairwise, product

import pytest
from flint import fmpz_mat

import rdag_exact as rd
from tests.structure import definitions as slow


def by_jacobian(rng, model):
    units = [
        fmpz_mat(slow.filled(model, [int(k == x) for k in range(model.dimension)])) for x in range(model.dimension)
    ]
    n = 1
    while True:
        y = fmpz_mat([[rng.randrange(10**9) for _ in range(n)] for _ in model.vertices])
        if fmpz_mat([(unit * y).entries() for unit in units]).rank() == model.dimension:
            return n
        n += 1


def test_against_the_jacobian_and_the_threshold():
    rng = random.Random(1)
    for _ in range(150):
        model = slow.random_graph(rng, rng.randint(1, 6), rd.RCON)
        result = rd.generic_completion_rank(model)
        assert result.proved and int(result) == by_jacobian(rng, model)
        if rd.find_orientation(model):
            assert rd.thresholds(model).uniqueness <= result.upper_bound


@pytest.mark.parametrize(
    ("edges", "rank"),
    [
        (list(combinations(range(12), 2)), 12),
        ([*pairwise(range(50)), (49, 0)], 3),
        (list(product(range(5), range(5, 10))), 5),
    ],
)
def test_known_graphs(edges, rank):
    model = rd.RCON({v for edge in edges for v in edge}, edges)
    result = rd.generic_completion_rank(model, "estimate")
    assert (result.rank, result.upper_bound) == (rank, rank + 1)
    assert "upper bound" in repr(result)


def test_a_directed_model_is_refused():
    with pytest.raises(rd.ArgumentError, match="RCON"):
        rd.generic_completion_rank(rd.example("0.1"))
