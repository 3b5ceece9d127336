"""Evidence in integers that a matrix is definite or semidefinite, and that a point is near the MLE."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from flint import arb, fmpq, fmpz, fmpz_mat

from rdag_exact.algebra.decimals import Array
from rdag_exact.algebra.enclosures import exact_midpoint
from rdag_exact.errors.limits import Budget

from .space import Space


class Witness(NamedTuple):
    """K ∈ L has the ``concentrations``, Σ is ``covariance`` over ``denominator``, and tr((KΣ − I)²) ≤ δ²."""

    concentrations: list[fmpq]
    covariance: fmpz_mat
    denominator: fmpz
    congruence: fmpz_mat


def near_witness(
    space: Space, numerators: Sequence[int], denominator: int, point: tuple[Array, Array], bits: int, budget: Budget
) -> Witness | None:
    """Round θ and Σ, which are balls, to a witness with δ = 2^-bits, if they are accurate enough for that."""
    theta, sigma = point
    if not all(x.mid() > 0 for x in (*theta[: space.split], *sigma.diagonal())):
        return None
    # The rounding of each is magnified by the other.
    k_shift = max(bits + 8 + 2 * space.size.bit_length() + max(map(_exponent, sigma.diagonal())), 0)
    s_shift = max(bits + 8 + 4 * space.size.bit_length() + max(map(_exponent, theta[: space.split])), 0)
    s_shift = max(s_shift - denominator.bit_length(), 0)
    budget.spend(space.size**2 * (8 + space.size * (k_shift + s_shift + bits) // 30_000))
    values = _integers(theta * arb(2) ** k_shift)
    covariance = _integers((sigma + sigma.T) * (arb(2) ** (s_shift - 1) * denominator))
    missing = (np.array(numerators, object) << s_shift) - space.traces(covariance)
    for i, j, gap in zip(space.rows[space.starts], space.columns[space.starts], missing, strict=True):
        covariance[i, j] = covariance[j, i] = covariance[i, j] + gap // (1 if i == j else 2)
    concentration, matrix = fmpz_mat(space.matrix(values).tolist()), fmpz_mat(covariance.tolist())
    one, product = fmpz(denominator) << k_shift + s_shift, concentration * matrix
    for i in range(space.size):
        product[i, i] -= one
    square = sum(x * y for x, y in zip(product.entries(), product.transpose().entries(), strict=True))
    if square << 2 * bits > one**2 or (congruence := dominating_congruence(concentration, budget)) is None:
        return None
    return Witness([fmpq(x, 1 << k_shift) for x in values], matrix, fmpz(denominator) << s_shift, congruence)


def _exponent(ball: arb) -> int:
    mantissa, exponent = ball.mid().man_exp()
    return int(exponent) + mantissa.bit_length()


_integers = np.frompyfunc(lambda ball: int(exact_midpoint(ball).floor()), 1, 1)


def dominating_congruence(matrix: fmpz_mat, budget: Budget) -> fmpz_mat | None:
    """Return T with T M Tᵀ strictly diagonally dominant, or ``None`` if the nonsingular M is not positive definite.

    Each round whitens M in floats and applies that exactly, which lowers its condition number by some ten digits.
    """
    size = matrix.nrows()
    congruence = fmpz_mat(np.eye(size, dtype=int).tolist())
    while True:
        rows = np.array([list(map(int, row)) for row in matrix.tolist()], object)
        if (2 * rows.diagonal() > abs(rows).sum(axis=1)).all():
            return congruence
        halves = [x.bit_length() // 2 for x in rows.diagonal()]
        budget.spend(size**2 * (10 + size * max(halves) // 5_000))
        units = np.array([1 << half for half in halves], object)
        if min(rows.diagonal()) <= 0 or (abs(rows) > 2 * (scale := np.outer(units, units))).any():
            return None
        values, vectors = np.linalg.eigh((rows / scale).astype(float))
        if values[0] < -1e-9 * values[-1]:
            return None
        whitening = np.rint(vectors * (64 * size / np.sqrt(np.maximum(values / values[-1], 1e-12)))).astype(np.int64)
        step = fmpz_mat((whitening.T * (max(units) // units)).tolist())
        congruence, matrix = step * congruence, step * matrix * step.transpose()
