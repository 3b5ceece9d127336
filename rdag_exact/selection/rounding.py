"""Floats that are lower bounds. docs/mathematics/selection.md proves each constant here.

The search lowers the diagonal of a matrix by more than all later rounding errors can add, so a positive pivot is a
lower bound on the exact one, however badly conditioned the data are. Any other outcome counts as the bound 0.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from .elementary import log

Floats: TypeAlias = NDArray[np.float64]
Integers: TypeAlias = NDArray[Any]

UNIT_ROUNDOFF = 2.0**-53
# Variances lie between LEAST_VARIANCE and 1, and residuals above LEAST_RESIDUAL, so that underflow does no harm.
LEAST_VARIANCE = 2.0**-400
LEAST_RESIDUAL = 2.0**-900


def cholesky_shift(size: int, roundings: int) -> float:
    """Return the share of its diagonal that a matrix must lose, if each term of an entry was rounded so often."""
    return 2 * size * (size + roundings + 4) * UNIT_ROUNDOFF


def colouring_shift(size: int, edges: int) -> float:
    """Return the share of each variance that the tree of colourings subtracts."""
    return 4 * size * (edges + size + 2) ** 2 * UNIT_ROUNDOFF


def score_margin(n: int, size: int, penalty: float) -> float:
    """Return a bound on all that rounding adds to a sum of logarithms and penalties."""
    return 32 * (size + 4) * UNIT_ROUNDOFF * (1024 * n * size + penalty * size * (size + 1))


def lowered(matrices: Floats, roundings: int = 1) -> Floats:
    """Lower the diagonals of matrices, stacked along the last axis, for Gaussian elimination."""
    size = len(matrices)
    return matrices * (1 - cholesky_shift(size, roundings) * np.eye(size))[:, :, None]


def eliminated(matrices: Floats) -> Floats:
    """Return the Schur complements of the first entries. They are NaN where that entry is not positive."""
    column, pivot = matrices[1:, 0], matrices[0, 0]
    return matrices[1:, 1:] - column[:, None] * (column / np.where(pivot > LEAST_RESIDUAL, pivot, np.nan))


def trusted(residuals: Floats) -> Floats:
    """Replace by 0 whatever a failed elimination has left."""
    return np.where((residuals > LEAST_RESIDUAL) & (residuals < np.inf), residuals, 0.0)


@np.errstate(all="ignore")
def log_determinants(matrices: Floats, roundings: int = 1) -> Floats:
    """Return lower bounds for positive semidefinite matrices, stacked along the last axis."""
    pivots, matrices = np.empty(matrices.shape[1:]), lowered(matrices, roundings)
    for row in pivots:
        row[:], matrices = matrices[0, 0], eliminated(matrices)
    return np.asarray(log(trusted(pivots)).sum(0))
