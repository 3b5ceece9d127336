"""The linear space L of an RCON model, on numpy arrays of floats, integers or balls."""

from functools import cached_property
from typing import Any

import numpy as np

from rdag_exact.algebra.decimals import Array
from rdag_exact.models.numbered import Numbered

# The entries of one temporary array, which should fit in the cache.
_WORKSPACE = 1 << 15


class Space:
    """The entries of one triangle of K, sorted by colour: entry k is (``rows[k]``, ``columns[k]``).

    B_c is the matrix with 1 at the entries of the colour c, and K = ∑ θ_c B_c. The vertex colours come first.
    ``counts`` has the number of entries of each B_c, and ``pattern`` the colour of each entry of K, or ``dimension``.
    """

    def __init__(self, graph: Numbered) -> None:
        self.size, self.split, every = graph.size, graph.vertex_colour_count, range(graph.size)
        entries = np.array([[*every, *graph.tails], [*every, *graph.heads], graph.vertex_colour + graph.edge_colour])
        entries[2, self.size :] += self.split
        self.rows, self.columns, self.colours = entries.take(entries[2].argsort(kind="stable"), axis=1)
        self.dimension = self.split + graph.edge_colour_count
        self.bounds = self.colours.searchsorted(np.arange(self.dimension + 1))
        self.starts = self.bounds[:-1]
        self.weights = 2 - (self.rows == self.columns)
        self._places = self.rows * self.size + self.columns
        self.counts = self.totals(1)
        self.pattern = np.full((self.size, self.size), self.dimension)
        self.pattern[self.rows, self.columns] = self.pattern[self.columns, self.rows] = self.colours

    @property
    def longest_row(self) -> int:
        """The most entries that K has in one row."""
        return int((self.pattern < self.dimension).sum(axis=1).max())

    def matrix(self, theta: Array) -> Array:
        """Return K."""
        padded = np.zeros(self.dimension + 1, theta.dtype)
        padded[:-1] = theta
        return np.asarray(padded.take(self.pattern))

    def entries(self, matrix: Array) -> Array:
        """Return a matrix at the entries of the model."""
        return np.asarray(matrix.take(self._places))

    def totals(self, entries: Any) -> Array:
        """Return tr(B_c M) for each colour, from the `entries` of a symmetric matrix M."""
        return np.add.reduceat(self.weights * entries, self.starts)

    def traces(self, matrix: Array) -> Array:
        """Return tr(B_c M) for each colour, from a symmetric matrix M."""
        return self.totals(self.entries(matrix))

    def hessian(self, sigma: Array) -> Array:
        """Return tr(Σ B_c Σ B_d), the Hessian of −log det K at K = Σ⁻¹."""
        if self.dimension * sigma.size <= _WORKSPACE // 2 and sigma.dtype == float:
            # For a small model, two calls of BLAS take less time than picking entries out.
            products = self._basis.dot(sigma).reshape(self.dimension, self.size, self.size)
            flat, mirrored = products.reshape(self.dimension, -1), products.swapaxes(1, 2).reshape(self.dimension, -1)
            return np.asarray(flat.dot(mirrored.T))
        hessian = np.zeros((self.dimension, self.dimension), sigma.dtype)
        for ends, swapped, first, members in self._stretches:
            # The matrix is symmetric, so only the colours from the first in this stretch on are formed.
            origin = self.starts[first]
            pairs = sigma.take(ends, axis=1).take(self.rows[origin:], axis=0)
            pairs *= sigma.take(swapped, axis=1).take(self.columns[origin:], axis=0)
            # BLAS adds up the rows of each colour several times faster than numpy does.
            summed = members.dot(pairs.T) if sigma.dtype == float else np.add.reduceat(pairs.T, members.argmax(axis=1))
            hessian[first : first + len(members), first:] += np.add.reduceat(
                summed, self.starts[first:] - origin, axis=1
            )
        hessian[: self.split, : self.split] /= 2
        hessian[self.split :] *= 2
        return np.where(self._upper, hessian, hessian.T)

    @cached_property
    def _basis(self) -> Array:
        """The matrices B_c, one below the other."""
        return np.array(self.pattern == np.arange(self.dimension)[:, None, None], float).reshape(-1, self.size)

    @cached_property
    def _upper(self) -> Array:
        return (order := np.arange(self.dimension))[:, None] <= order

    @cached_property
    def _stretches(self) -> list[tuple[Array, Array, int, Array]]:
        """A few entries with their mirror images: rows, columns, the first colour, and which each colour has."""
        stretches, step = [], 2 * min(max(_WORKSPACE // len(self.rows), 8), 32)
        ends, colours = np.stack([self.rows, self.columns], axis=1), self.colours.repeat(2)
        rows, columns = ends.ravel(), ends[:, ::-1].ravel()
        for part in (slice(start, start + step) for start in range(0, len(rows), step)):
            own = colours[part]
            members = own == np.arange(own[0], own[-1] + 1)[:, None]
            stretches.append((rows[part], columns[part], own[0], members.astype(float)))
        return stretches
