"""f = log det Σ + tr(Σ⁻¹S) for a path diagram, which the MLE minimises, with its derivatives.

The same formulas serve arrays of floats, of balls and of exact numbers. A = I − Λ, W = Ω⁻¹, U = WAS and T = UAᵀW.
Floats may come as a stack of points, one in each row.
"""

from collections.abc import Callable
from functools import partial
from operator import matmul, mul
from typing import Any

import numpy as np
from flint import arb, arb_mat

from rdag_exact.algebra.decimals import Array
from rdag_exact.models.numbered import Numbered


class Deviance:
    """The function f of the variances, coefficients and error covariances, in that order."""

    def __init__(self, graph: Numbered, covariance: Array) -> None:
        self.covariance, self.size, first = covariance, graph.size, graph.vertex_colour_count
        self.count = first + graph.edge_colour_count + graph.covariance_colour_count
        # (row, column, parameter) for each entry of Λ, and of Ω in both triangles.
        slopes = [(i, k, first + t) for i, row in enumerate(graph.incoming) for k, t in row.items()]
        errors = [(i, i, s) for i, s in enumerate(graph.vertex_colour)]
        for i, j, colour in graph.covariances:
            errors += [(i, j, parameter := first + graph.edge_colour_count + colour), (j, i, parameter)]
        self.slopes, self.errors = (np.array(own, np.intp).reshape(-1, 3).T for own in (slopes, errors))
        parameters = np.concatenate([self.slopes[2], self.errors[2]])
        self._order = np.argsort(parameters, kind="stable")
        self._starts = np.searchsorted(parameters[self._order], np.arange(self.count))

    def matrices(self, values: Array) -> tuple[Array, Array]:
        """Return A and Ω."""
        zero = 0 * values[0] if values.dtype == object else 0
        a, omega = np.full((2, *values.shape[:-1], self.size, self.size), zero, values.dtype)
        a[..., range(self.size), range(self.size)] += 1
        a[..., self.slopes[0], self.slopes[1]] = -values[..., self.slopes[2]]
        omega[..., self.errors[0], self.errors[1]] = values[..., self.errors[2]]
        return a, omega

    def value(self, values: Array) -> Array:
        """Return f for floats, or infinity outside the model."""
        a, omega = self.matrices(values)
        factor = or_nan(np.linalg.solve, or_nan(np.linalg.cholesky, omega), a)
        value = ((factor @ self.covariance) * factor).sum((-2, -1)) - 2 * np.linalg.slogdet(factor)[1]
        return np.where(np.isfinite(value), value, np.inf)

    def derivatives(self, values: Array, *, hessian: bool = True, expected: bool = False) -> tuple[Array, Any]:
        """Return the gradient and the Hessian. ``expected`` puts Σ for S, which gives twice the Fisher information."""
        b, w, u, t, s = self._products(values, expected)
        (i, k, _), (c, d, _) = self.slopes, self.errors
        by_entry = np.concatenate([2 * (b[..., k, i] - u[..., i, k]), w[..., c, d] - t[..., c, d]], -1)
        if not hessian:
            return self._by_colour(by_entry), None
        twice = 2 * w
        slopes = _part(2 * b, k, i) * _transposed(_part(b, k, i)) + _part(twice, i, i) * _part(s, k, k)
        mixed = _part(twice, i, c) * _transposed(_part(u, d, k))
        # The sum over both triangles of Ω makes this equal to W_cc′T_dd′ + T_cc′W_dd′ − W_cc′W_dd′.
        errors = _part(w, c, c) * _part(2 * t - w, d, d)
        rows = [np.concatenate(blocks, -1) for blocks in ([slopes, mixed], [_transposed(mixed), errors])]
        return self._by_colour(by_entry), self._by_colour(_transposed(self._by_colour(np.concatenate(rows, -2))))

    def _products(self, values: Array, expected: bool) -> list[Array]:
        """Return A⁻¹, W, U, T and S. Balls are multiplied in FLINT."""
        is_balls = isinstance(values[0], arb)
        operations: Any = (mul, arb_mat.inv, arb_mat.transpose) if is_balls else (matmul, _inverse, _transposed)
        times, invert, transposed = operations
        a, omega, s = (arb_mat(x.tolist()) if is_balls else x for x in (*self.matrices(values), self.covariance))
        b, w = invert(a), invert(omega)
        s = times(times(b, omega), transposed(b)) if expected else s
        weighted = times(w, a)
        u = times(weighted, s)
        products: list[Any] = [b, w, u, times(u, transposed(weighted)), s]
        return [np.array(x.tolist(), object) for x in products] if is_balls else products

    def _by_colour(self, by_entry: Array) -> Array:
        return np.add.reduceat(by_entry.take(self._order, -1), self._starts, -1)


def or_nan(function: Callable[..., Array], *stacks: Array) -> Array:
    """Apply a routine of LAPACK to stacks of matrices. Where it fails, the result is NaN in the shape of the last."""
    try:
        return function(*stacks)
    except np.linalg.LinAlgError:
        if stacks[0].ndim == 2:
            return np.full_like(stacks[-1], np.nan)
        return np.array(list(map(partial(or_nan, function), *stacks)))


def _part(matrix: Array, rows: Array, columns: Array) -> Array:
    return matrix.take(rows, -2).take(columns, -1)


def _transposed(matrix: Array) -> Array:
    return matrix.swapaxes(-2, -1)


def _inverse(matrix: Array) -> Array:
    """Invert floats by LAPACK, and exact numbers by Gauss and Jordan."""
    if matrix.dtype != object:
        return or_nan(np.linalg.inv, matrix)
    size = len(matrix)
    rows = np.concatenate([matrix, np.identity(size, object)], 1)
    for k in range(size):
        pivot = next((i for i in range(k, size) if rows[i, k]), k)
        rows[[k, pivot]] = rows[[pivot, k]]
        row = rows[k] / rows[k, k]
        rows -= np.outer(rows[:, k], row)
        rows[k] = row
    return rows[:, size:]
