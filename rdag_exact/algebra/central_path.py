"""A barrier method in floats, which suggests a definite matrix in a space W or in its orthogonal complement.

For falling ε it minimises tr A − log det(A + εI) over A in W. At the minimum, (A + εI)⁻¹ − I is orthogonal to W.
If either space has a definite member, the matrix in that space becomes definite. If neither has, the eigenvectors of
A + εI split into those of the range of a semidefinite member of W, and those whose eigenvalues vanish with ε.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rdag_exact.errors.limits import Budget

from .integer_matrices import Floats

_STEP_LENGTHS = 2.0 ** np.arange(-8, 8, 0.5)


class CentralPoint(NamedTuple):
    """The spectrum of A + εI, with A's coordinates if it seems definite, and the dual matrix if that seems so."""

    eigenvalues: Floats
    eigenvectors: Floats
    member: Floats | None
    dual: Floats | None


def central_path(basis: Floats, budget: Budget) -> Iterator[CentralPoint]:
    """Yield the minima for ε from 1 down to 10⁻¹⁰, given an orthonormal basis of W of shape (dimension, m, m)."""
    count, size, _ = basis.shape
    upper = np.triu_indices(size)
    weights = np.where(upper[0] == upper[1], 1, np.sqrt(2))
    coordinates, traces = np.zeros(count), np.trace(basis, axis1=1, axis2=2)
    for epsilon in 10.0 ** -np.arange(11):
        coordinates = coordinates / 10
        for _ in range(30):
            budget.spend(150 + count * size**2 * (count + 4 * size + 100) // 2000)
            values, vectors = np.linalg.eigh(np.tensordot(coordinates, basis, 1) + epsilon * np.eye(size))
            values = np.maximum(values, epsilon * 1e-6)
            root = vectors / np.sqrt(values)
            scaled = root.T @ basis @ root
            # Newton's equations as least squares: the normal equations would square the condition number.
            target = np.diag(1 - values)[upper]
            step = np.linalg.lstsq((scaled[:, upper[0], upper[1]] * weights).T, target, rcond=1e-15)[0]
            change = np.tensordot(step, scaled, 1)
            if np.linalg.norm(change) < 0.01:
                break
            factors = np.maximum(1 + np.outer(_STEP_LENGTHS, np.linalg.eigvalsh(change)), 0)
            with np.errstate(divide="ignore"):
                costs = _STEP_LENGTHS * (step @ traces) - np.log(factors).sum(axis=1)
            coordinates = coordinates + _STEP_LENGTHS[costs.argmin()] * step
        member = coordinates if values[0] > 2 * epsilon else None
        dual = root @ (np.diag(1 - values) - change) @ root.T if values[-1] < 0.5 else None
        yield CentralPoint(values, vectors, member, dual)
