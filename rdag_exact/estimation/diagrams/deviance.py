"""f = log det Σ + tr(Σ⁻¹S) for a path diagram, which the MLE minimises, with its derivatives.

The same formulas serve arrays of floats, of balls and of exact numbers. A = I − Λ, W = Ω⁻¹, U = WAS and T = UAᵀW.
"""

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
        a, omega = np.full((2, self.size, self.size), 0 * values[0], values.dtype)
        a.flat[:: self.size + 1] += 1
        a[self.slopes[0], self.slopes[1]] = -values[self.slopes[2]]
        omega[self.errors[0], self.errors[1]] = values[self.errors[2]]
        return a, omega

    def value(self, values: Array) -> float:
        """Return f for floats, or infinity outside the model."""
        a, omega = self.matrices(values)
        try:
            root = np.linalg.cholesky(omega)
        except np.linalg.LinAlgError:
            return np.inf
        factor = np.linalg.solve(root, a)
        value = float(((factor @ self.covariance) * factor).sum() - 2 * np.linalg.slogdet(factor)[1])
        return value if np.isfinite(value) else np.inf

    def derivatives(self, values: Array, *, hessian: bool = True, expected: bool = False) -> tuple[Array, Any]:
        """Return the gradient and the Hessian. ``expected`` puts Σ for S, which gives twice the Fisher information."""
        b, w, u, t, s = self._products(values, expected)
        (i, k, _), (c, d, _) = self.slopes, self.errors
        gradient = self._by_colour(np.concatenate([2 * (b[k, i] - u[i, k]), w[c, d] - t[c, d]]))
        if not hessian:
            return gradient, None
        across, twice = b[k][:, i], 2 * w
        slopes = (2 * b)[k][:, i] * across.T + twice[i][:, i] * s[k][:, k]
        mixed = twice[i][:, c] * u[d][:, k].T
        # The sum over both triangles of Ω makes this equal to W_cc′T_dd′ + T_cc′W_dd′ − W_cc′W_dd′.
        errors = w[c][:, c] * (2 * t - w)[d][:, d]
        entries = np.concatenate([np.concatenate([slopes, mixed], 1), np.concatenate([mixed.T, errors], 1)])
        return gradient, self._by_colour(self._by_colour(entries).T)

    def _products(self, values: Array, expected: bool) -> list[Array]:
        """Return A⁻¹, W, U, T and S. Balls are multiplied in FLINT."""
        is_balls = isinstance(values[0], arb)
        operations: Any = (arb_mat, mul, arb_mat.inv) if is_balls else (np.array, matmul, _inverse)
        matrix, times, invert = operations
        a, omega, s = (matrix(x.tolist()) if is_balls else x for x in (*self.matrices(values), self.covariance))
        b, w = invert(a), invert(omega)
        s = times(times(b, omega), b.transpose()) if expected else s
        weighted = times(w, a)
        u = times(weighted, s)
        return [np.array(x.tolist(), object) if is_balls else x for x in (b, w, u, times(u, weighted.transpose()), s)]

    def _by_colour(self, by_entry: Array) -> Array:
        return np.add.reduceat(by_entry[self._order], self._starts)


def _inverse(matrix: Array) -> Array:
    """Invert floats by LAPACK, and exact numbers by Gauss and Jordan."""
    if matrix.dtype != object:
        return np.linalg.inv(matrix)
    size = len(matrix)
    rows = np.concatenate([matrix, np.identity(size, object)], 1)
    for k in range(size):
        pivot = next((i for i in range(k, size) if rows[i, k]), k)
        rows[[k, pivot]] = rows[[pivot, k]]
        row = rows[k] / rows[k, k]
        rows -= np.outer(rows[:, k], row)
        rows[k] = row
    return rows[:, size:]
