"""Local minima of F(x) = Σ α log Q(x), in floats or in longer decimals. Only `Objective.in_balls` is rigorous."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from flint import arb, arb_mat, fmpq

from rdag_exact.errors.limits import Budget
from rdag_exact.proofs.checker.linked_bounds import Form

Array: TypeAlias = Any

_MOST_ITERATIONS = 100
_WORST_CONDITION = 1e12
_midpoints = np.frompyfunc(lambda x: arb(x).mid(), 1, 1)


class Objective:
    """The entries of all the forms in one flat array. A *slot* is one row of one form.

    The unknowns are x in some units, followed by a 1. Each Q is divided by its minimum.
    """

    def __init__(self, forms: Sequence[Form], units: Sequence[fmpq]) -> None:
        self.forms, self.units, self.size = forms, units, len(units)
        self.sizes, lengths = np.array([[form.size, len(form.rows)] for form in forms]).T
        self._slot_form, self._first_slots = np.arange(len(forms)).repeat(lengths), lengths.cumsum() - lengths
        self._slot_unknown = np.array([j for form in forms for j in (*form.support, self.size)])
        widths = lengths[self._slot_form]
        self._first_entries, self._row = widths.cumsum() - widths, np.arange(len(widths)).repeat(widths)
        self._column = np.arange(len(self._row)) + (self._first_slots[self._slot_form] - self._first_entries)[self._row]
        self._entry_form = self._slot_form[self._row]
        self._places = self._slot_unknown[self._row], self._slot_unknown[self._column]

    def in_balls(self) -> Array:
        """Return the entries at the working precision."""
        entries = np.array([arb(x) for form in self.forms for row in form.rows for x in row])
        factors = np.array([1 / arb(form.minimum) for form in self.forms])
        units = np.array([*map(arb, self.units), arb(1)])[self._slot_unknown]
        return entries * (units * factors[self._slot_form])[self._row] * units[self._column]

    def evaluated(self, entries: Array, x: Array) -> tuple[Array, Array]:
        """Return each Q, and half the derivative of log Q in each slot."""
        z = np.append(x, 1)
        slopes = np.add.reduceat(entries * z[self._places[1]], self._first_entries)
        values = np.add.reduceat(slopes * z[self._slot_unknown], self._first_slots)
        return values, slopes / values[self._slot_form]

    def gradient(self, slopes: Array) -> Array:
        """Return half the gradient of F."""
        total = np.zeros(self.size + 1, slopes.dtype)
        np.add.at(total, self._slot_unknown, slopes * self.sizes[self._slot_form])
        return total[:-1]

    def weighted(self, entries: Array, weights: Array) -> Array:
        """Return the matrix of the sum of the forms with these weights, times α."""
        total = np.zeros((self.size + 1,) * 2, entries.dtype)
        np.add.at(total, self._places, entries * (weights * self.sizes)[self._entry_form])
        return total

    def hessian(self, entries: Array, values: Array, slopes: Array) -> Array:
        """Return half the Hessian of F."""
        outer = (2 * slopes * values[self._slot_form])[self._row] * slopes[self._column]
        return self.weighted(entries - outer, 1 / values)[:-1, :-1]


class Descent:
    """Minimises an `Objective`, in floats or in midpoints of balls at the working precision."""

    def __init__(self, objective: Objective, *, in_floats: bool) -> None:
        self.objective, self._balls, self.in_floats = objective, objective.in_balls(), in_floats
        self._entries = self._rounded(self._balls)

    def _rounded(self, values: Array) -> Array:
        return values.astype(float) if self.in_floats else _midpoints(values)

    def _solver(self, matrix: Array) -> Callable[[Array], Array]:
        if self.in_floats:
            return lambda right: np.linalg.solve(matrix, right)
        left = arb_mat(matrix.tolist())
        return lambda right: np.array(left.solve(arb_mat(right[:, None].tolist()), algorithm="approx").entries())

    @cached_property
    def is_accurate(self) -> bool:
        """Whether the numbers in use are long enough to find a minimum."""
        if not self.in_floats:
            return True
        if not abs(self._entries).max() < _WORST_CONDITION:
            return False
        total = self.objective.weighted(self._entries, np.ones(len(self.objective.forms)))[:-1, :-1]
        return bool(np.linalg.eigvalsh(total)[0] > 1 / _WORST_CONDITION)

    def least_squares(self, weights: Array) -> Array:
        """Return the x with the least weighted sum of the Q."""
        total = self.objective.weighted(self._entries, self._rounded(weights))
        return self._rounded(self._solver(total[:-1, :-1])(-total[:-1, -1]))

    def minimum_from(self, x: Array, budget: Budget) -> tuple[float, Array]:
        """Descend by Newton's steps or, where one is no descent, by reweighted least squares. Return F and x."""
        objective, entries, x = self.objective, self._entries, self._rounded(x)
        values, slopes = objective.evaluated(entries, x)
        for _ in range(_MOST_ITERATIONS):
            budget.spend(200 + (len(entries) + objective.size**3 // 500) * (1 if self.in_floats else 80) // 20)
            height, gradient = self._height(values), objective.gradient(slopes)
            step = self._solver(objective.hessian(entries, values, slopes))(gradient)
            trial, decrement = self._rounded(x - step), float(gradient @ step)
            if 0 <= decrement < 1e-12:
                return height, trial
            found = objective.evaluated(entries, trial)
            if not (decrement > 0 and self._height(found[0]) < height + 1e-4 * (decrement < 1e-4)):
                found = objective.evaluated(entries, trial := self.least_squares(1 / values))
            x, (values, slopes) = trial, found
        return self._height(values), x

    def _height(self, values: Array) -> float:
        return float(self.objective.sizes @ np.log(values))

    def polished(self, x: Array, tolerance: arb) -> tuple[Array, arb]:
        """Keep the Hessian at x, and step until the gradient, in balls, is below a tolerance or stops falling.

        Returns x, and a rigorous bound on the sum of the sizes of the entries of ∇F/2.
        """
        objective, x = self.objective, _midpoints(x)
        solve = self._solver(objective.hessian(self._entries, *objective.evaluated(self._entries, self._rounded(x))))
        previous = [arb("inf")] * 3
        while True:
            gradient = objective.gradient(objective.evaluated(self._balls, x)[1])
            length = abs(gradient).sum().upper()
            if length < tolerance or not 2 * length < previous[-3]:
                return x, length
            previous.append(length)
            x = _midpoints(x - solve(self._rounded(gradient / length)) * length)
