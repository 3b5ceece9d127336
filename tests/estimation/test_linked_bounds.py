"""The fit and `verify` both rest on `Expansion`, so here it is held against the definitions, with no rounding."""

import random
from itertools import product

import numpy as np
import pytest
from flint import arb, fmpq, fmpq_mat, fmpz_mat
from scipy.optimize import minimize

from rdag_exact.algebra.precision import working_precision
from rdag_exact.estimation.linked.branching import root_box
from rdag_exact.estimation.linked.descent import Descent, Objective
from rdag_exact.estimation.linked.residual_forms import form_value
from rdag_exact.proofs.checker import linked_bounds
from rdag_exact.proofs.checker.linked_bounds import OCTAVE, Expansion, Form, value_at
from rdag_exact.proofs.checker.reading import Allowance


@pytest.fixture(autouse=True)
def precision():
    with working_precision(300):
        yield


def random_forms(rng, size, scales=(1,)):
    forms, units = [], [rng.choice(scales) for _ in range(size)]
    for k in range(4):
        support = sorted(rng.sample(range(size), rng.randint(1, size) if k else size))
        rows = [[rng.randint(-9, 9) * units[j] for _ in range(size + 3)] for j in support]
        top = [rng.randint(-1, 1) for _ in range(size + 3)]
        for row, j in zip(rows, support, strict=True):
            slope = rng.randint(-3, 3)
            top = [x + slope * y // units[j] for x, y in zip(top, row, strict=True)]
        data = fmpz_mat([*([*row, 0] for row in rows), [*top, 1]])
        gram = data * data.transpose()
        minimum = 1 / fmpq_mat(gram).inv()[len(support), len(support)]
        forms.append(Form(tuple(support), tuple(map(tuple, gram.tolist())), rng.randint(1, 3), minimum))
    return forms


def exact_matrices(expansion, centre):
    """The matrix of each q on (δ, 1)."""
    for form in expansion.forms:
        change = fmpq_mat(len(form.rows), len(centre) + 1)
        for k, j in enumerate(form.support):
            change[k, j], change[k, len(centre)] = expansion.units[j], centre[j]
        change[len(form.support), len(centre)] = 1
        matrix = change.transpose() * fmpq_mat(list(map(list, form.rows))) * change
        yield matrix / matrix[len(centre), len(centre)]


def is_definite(rows):
    return all(fmpq_mat([row[:k] for row in rows[:k]]).det() > 0 for k in range(1, len(rows) + 1))


@pytest.mark.parametrize("seed", range(20))
def test_rounding_errs_on_the_safe_side_even_with_few_bits(seed, monkeypatch):
    rng = random.Random(seed)
    size, bits = rng.randint(1, 4), rng.choice([4, 8, 16, 64])
    forms = random_forms(rng, size, (1, 10**9))
    centre = [fmpq(rng.randint(-99, 99), rng.choice([7, 10**11])) for _ in range(size)]
    expansion, asked = Expansion(forms, centre, bits, Allowance(10**9)), []
    box = [[-rng.randint(1, 4 * OCTAVE), rng.randint(1, 9 * OCTAVE)] for _ in forms]
    gradient, total = fmpq_mat(size, 1), fmpq_mat(size, size)
    for form, exact, rounded, ends in zip(
        forms, exact_matrices(expansion, centre), expansion.minorants, box, strict=True
    ):
        error, places = exact * 2**bits - rounded, [*form.support, size]
        assert is_definite([[error[i, j] for j in places] for i in places])
        a, g = fmpq_mat([row[:-1] for row in exact.tolist()[:-1]]), fmpq_mat([row[-1:] for row in exact.tolist()[:-1]])
        assert all(a[j, j] <= 1 for j in range(size))
        theta, kappa = linked_bounds._lemma(*ends)
        gradient, total = gradient + g * form.size, total + (a * theta - g * g.transpose() * kappa) * form.size
    assert 4 * sum(map(abs, gradient.entries())) / expansion.curvature <= expansion.distance

    monkeypatch.setattr(expansion, "_is_definite", asked.append)
    expansion.radius = 2 * expansion.distance
    expansion.is_well(box)
    for j in range(size):
        total[j, j] -= expansion.curvature * linked_bounds._UNIT
    assert is_definite((total * 2**bits - asked[0]).tolist())


@pytest.mark.parametrize("low", [-1, -999, -OCTAVE, -30 * OCTAVE])
@pytest.mark.parametrize("high", [1, 999, OCTAVE, 30 * OCTAVE])
def test_the_lemma_and_the_chords(low, high):
    theta, kappa = (fmpq(x, linked_bounds._UNIT) for x in linked_bounds._lemma(low, high))
    expansion = Expansion(random_forms(random.Random(0), 1), [fmpq(0)], 64, Allowance(10**9))
    start, slope, intercept = (fmpq(x, 2**64) for x in expansion._chord(low, high))
    for mark in {end * k // 20 for end in (low, high) for k in range(1, 21)} - {0}:
        q = value_at(mark)
        # For this q, the bound is a parabola in a = gᵀδ, which is at most (q − 1)/2.
        a = min((1 - theta) / kappa, (q - 1) / 2)
        assert arb(q).log() > max(2 * a + theta * (q - 1 - 2 * a) - kappa * a * a, start, intercept + slope * q)


@pytest.mark.parametrize("size", [1, 2, 3, 5, 12])
def test_definiteness_is_that_of_the_leading_minors(size):
    rng = random.Random(size)
    expansion = Expansion(random_forms(rng, 1), [fmpq(0)], 160, Allowance(10**9))
    for rank, shift, largest in product([size - 1, size + 1], [-2, -1, 0, 1], [1, 1, 1, 1, 10**9]):
        factor = fmpz_mat(size, rank, [rng.randint(-largest, largest) for _ in range(size * rank)])
        matrix, k = factor * factor.transpose(), rng.randrange(size)
        matrix[k, k] += shift
        assert expansion._is_definite(matrix) == is_definite(matrix.tolist())


@pytest.mark.parametrize("seed", range(6))
def test_no_box_that_passes_holds_a_lower_point(seed):
    """At each local minimum, compare wells, the root and excluded boxes with F on a grid."""
    rng = random.Random(seed)
    forms = random_forms(rng, 2)
    sizes = np.array([form.size for form in forms])

    def residuals(x):
        own = (np.array([*x[list(form.support)], np.ones_like(x[0])]) for form in forms)
        return np.array(
            [(np.array(f.rows, int).astype(float) @ z * z).sum(axis=0) for f, z in zip(forms, own, strict=True)]
        )

    grid = np.array(np.meshgrid(*[np.linspace(-4, 4, 120)] * 2)).reshape(2, -1)
    starts = np.random.default_rng(seed).uniform(-3, 3, (4, 2))
    for x in {tuple(minimize(lambda x: sizes @ np.log(residuals(x)), start).x.round(4)) for start in starts}:
        x, _ = Descent(Objective(forms, [fmpq(1)] * 2), in_floats=True).polished(np.array(x), arb(2) ** -120)
        expansion = Expansion(forms, [own.fmpq() for own in x], 160, Allowance(10**9))
        q = residuals(grid) / np.array([[float(own)] for own in expansion.residuals])
        lower = q[:, sizes @ np.log(q) < -1e-9]

        def holds(box, lower=lower):
            ends = np.array([[float(value_at(mark)) for mark in pair] for pair in box])
            return ((ends[:, :1] <= lower) & (lower <= ends[:, 1:])).all(axis=0)

        root = root_box(expansion)
        assert expansion.holds_all_lower_points(root) and holds(root).all()
        assert expansion.is_well([[-1, 1]] * 4)
        steps = (grid.T - np.array(x, float)) / list(map(float, expansion.units))
        assert (np.linalg.norm(steps[sizes @ np.log(q) < 0], axis=1) < expansion._radius_of(root)).all()
        assert not (lower.size and expansion.proves(root, [[-OCTAVE // 20, OCTAVE // 20]] * 4, None))
        for _ in range(40):
            well = [[-rng.randint(1, OCTAVE), rng.randint(1, 6 * OCTAVE)] for _ in forms]
            part = [sorted(rng.sample(range(*ends), 2)) for ends in root]
            assert not (expansion.is_well(well) and holds(well).any())
            assert not (expansion.is_covered(part, [None], None, fmpq(0)) and holds(part).any())


@pytest.mark.parametrize("seed", range(5))
def test_the_box_of_a_cell_holds_its_residuals(seed):
    rng = random.Random(seed)
    expansion = Expansion(forms := random_forms(rng, 2), [fmpq(1, 3), fmpq(-2)], 64, Allowance(10**9))
    for scale in fmpq(1, 10**9), fmpq(1, 50), fmpq(1), fmpq(10**9):
        middle, widths = [fmpq(rng.randint(-9, 9), 4) for _ in range(2)], [scale, 3 * scale]
        box = expansion._image(middle, widths, root_box(expansion))
        for steps in product(range(-2, 3), repeat=2):
            z = [*(x + width * k / 2 for x, width, k in zip(middle, widths, steps, strict=True)), fmpq(1)]
            for form, residual, (low, high) in zip(forms, expansion.residuals, box, strict=True):
                assert value_at(low) <= form_value(form, z) / residual < value_at(high)
