import itertools
import random

import numpy as np
import pytest
from flint import fmpz_mat

import rdag_exact as rd
from rdag_exact.algebra.leading_minors import leading_cofactors
from rdag_exact.estimation import complete_dag


@pytest.mark.parametrize(("size", "bits"), [(1, 3), (2, 200), (7, 20), (13, 70)])
def test_cofactors_against_determinants(size, bits):
    rng = random.Random(size)
    half = fmpz_mat([[rng.randint(-(2**bits), 2**bits) for _ in range(size)] for _ in range(size)])
    matrix = [list(map(int, row)) for row in (half + half.transpose()).tolist()]
    # The first prime that is tried divides a pivot.
    matrix[0][0] = 2**22 - 3
    for k, (*cofactors, determinant) in enumerate(leading_cofactors(matrix)):
        leading = fmpz_mat([row[: k + 1] for row in matrix[: k + 1]])
        assert determinant == leading.det() and (fmpz_mat([cofactors]) * leading).entries() == [0] * k + [determinant]


@pytest.mark.parametrize("n", [4, 9, 30])
def test_one_factorisation_gives_the_fit_of_separate_regressions(n, monkeypatch):
    order = random.Random(n).sample(range(9), 9)
    model = rd.RDAG({v: f"s{v % 4}" for v in range(9)}, list(itertools.combinations(order, 2)))
    sample = rd.Sample.from_matrix(np.random.default_rng(n).standard_normal((9, n)).round(3), range(9))
    expected = rd.mle(model, sample).regressions
    monkeypatch.setattr(complete_dag, "_FEWEST_VERTICES", 0)
    assert (complete_dag.nested_regressions(model.numbered, sample.moments(model.vertices)) is None) == (n < 9)
    assert (fit := rd.mle(model, sample)).regressions == expected and rd.verify(fit.certificate)


def test_dependence_up_to_rounding_is_still_refused(monkeypatch):
    monkeypatch.setattr(complete_dag, "_FEWEST_VERTICES", 0)
    model, y = rd.families.complete(4), np.random.default_rng(0).standard_normal((4, 9))
    y[1] = y[0] / 3
    with pytest.raises(rd.DataError, match="rounding"):
        rd.mle(model, rd.Sample.from_matrix(y, model.vertices))
