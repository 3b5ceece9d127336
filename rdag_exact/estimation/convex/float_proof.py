"""Prove an MLE to about twenty digits in floats, with a bound on every rounding error.

For K positive definite in L and Σ − S orthogonal to L, δ = ‖I − KΣ‖ < 1 bounds the distance to the MLE. K and Σ are
each a short part plus a tiny correction. The short parts are cut into two limbs, whose products BLAS forms exactly.
Norms are Frobenius norms. docs/mathematics/undirected-models.md derives the bounds.
"""

from collections.abc import Sequence
from itertools import pairwise
from math import fsum, sqrt
from typing import NamedTuple

import numpy as np

from rdag_exact.algebra.decimals import Array

from .newton import FloatNewton, float_solver, symmetric_inverse

# Twice the unit roundoff, which leaves room for terms of second order.
_EPSILON = 2.0**-52
# With variances between 2^-200 and 2^200, this exceeds all errors from underflow, even if that is flushed to zero.
_UNDERFLOW = 1e-100
_WIDEST_EXPONENT = 100


class FloatProof(NamedTuple):
    """Each θ of the MLE lies within ``radius`` of ``theta + correction``, and δ is at most ``delta``."""

    theta: list[float]
    correction: list[float]
    radius: list[float]
    delta: float


def prove(newton: FloatNewton, numerators: Sequence[int], denominator: int) -> FloatProof | None:
    """Take a last Newton step in double length, and bound its error. tr(B_c S) is a numerator over the denominator."""
    space, size, theta = newton.space, newton.space.size, newton.theta
    concentration = space.matrix(theta)
    sigma = symmetric_inverse(concentration)
    # Scaling by powers of two is exact, and changes neither δ nor a relative bound.
    exponents = np.frexp(sigma.diagonal())[1] // 2
    if abs(exponents).max() > _WIDEST_EXPONENT:
        return None
    scale = np.ldexp(1.0, exponents[:, None] + exponents)
    scaled, bits = concentration * scale, (52 - size.bit_length()) // 2
    (k_high, k_low), (s_high, s_low) = _limbs(scaled, bits), _limbs(sigma / scale, bits)
    k_short, s_short, identity = k_high + k_low, s_high + s_low, np.eye(size)
    coarse = identity - k_high @ s_high
    finer = coarse - (k_high @ s_low + k_low @ s_high)
    residual = finer - k_low @ s_low

    scales, k_rest = space.entries(scale), scaled - k_short
    terms = (space.weights * space.entries(s_short) * scales).tolist()
    excess = np.array(
        [
            fsum([*terms[start:end], *_two_floats(-numerator, denominator)])
            for (start, end), numerator in zip(pairwise(space.bounds.tolist()), numerators, strict=True)
        ]
    )
    error = residual - k_rest @ s_short
    s_rest = s_short @ (error + error @ error)
    solve = newton.solve or float_solver(space, concentration, sigma)
    correction = solve(excess + space.traces((s_rest + s_rest.T) * scale) / 2)
    change = space.matrix(correction) * scale
    k_rest += change
    s_rest -= s_short @ change @ s_short
    s_rest = (s_rest + s_rest.T) / 2

    # Σ needs one more change, of norm at most η, for Σ − S to be exactly orthogonal to L.
    entries = space.entries(s_rest) * scales
    slack = abs(excess) + _EPSILON * abs(newton.statistics) + (space.counts + 2) * space.totals(abs(entries))
    eta = _norm((abs(excess + space.totals(entries)) + 2 * _EPSILON * slack) / np.sqrt(space.totals(scales**2)))
    # Row sums bound the spectral norms, and a zero of K adds no rounding error to a product.
    k, rho, s, tau = _row_sum(k_short), _row_sum(k_rest), _norm(s_short), _norm(s_rest)
    rounding = (space.longest_row + 4) * _EPSILON * (_norm(finer) + _norm(residual) + (k + rho) * tau + rho * s)
    computed = _norm(residual - k_rest @ s_short - (k_short + k_rest) @ s_rest)
    delta = 1.01 * (computed + rounding + (k + rho) * eta) + _UNDERFLOW
    if not (delta < 0.25 and _norm(coarse) < 0.25 and _exceeds(k_short, 0.5 / s, rho, identity)):
        return None
    diagonal = np.sqrt(space.matrix(theta + correction).diagonal())
    lengths = np.minimum.reduceat(diagonal[space.rows] * diagonal[space.columns], space.starts)
    return FloatProof(theta.tolist(), correction.tolist(), (1.01 * delta / (1 - delta) * lengths).tolist(), delta)


def _limbs(matrix: Array, bits: int) -> tuple[Array, Array]:
    """Round to two matrices, each a power of two times integers of size at most 2^bits."""
    unit = 2.0 ** (int(np.frexp(abs(matrix).max())[1]) - bits)
    high, lower_unit = np.rint(matrix / unit) * unit, unit / 2**bits
    return high, np.rint((matrix - high) / lower_unit) * lower_unit


def _two_floats(numerator: int, denominator: int) -> tuple[float, float]:
    """Return a fraction as a sum of two floats. Python rounds a quotient of integers correctly."""
    above, below = (first := numerator / denominator).as_integer_ratio()
    return first, (numerator * below - above * denominator) / (denominator * below)


def _norm(array: Array) -> float:
    return sqrt(np.vdot(array, array))


def _row_sum(matrix: Array) -> float:
    return float(abs(matrix).sum(axis=1).max())


def _exceeds(matrix: Array, shift: float, margin: float, identity: Array) -> bool:
    """Whether the eigenvalues of a matrix are proved to exceed a margin, as it is near GGᵀ + shift·I."""
    try:
        factor = np.linalg.cholesky(shifted := matrix - shift * identity)
    except np.linalg.LinAlgError:
        return False
    rounding = (len(matrix) + 4) * _EPSILON * (_norm(factor) ** 2 + _norm(shifted))
    return 1.01 * (_norm(shifted - factor @ factor.T) + rounding + margin) + _UNDERFLOW < shift
