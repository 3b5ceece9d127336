"""The space in which all vertices share one variance, and edges have their own colours.

The score is concave in the total residual. On an interval of totals it lies above its chord, and a chord is a sum over
the vertices. So the intervals are halved, the most promising first, until their chords are close.
"""

from bisect import insort
from math import inf, sqrt

import numpy as np

from .dags import Cheapest, cheapest
from .elementary import log
from .own_variances import offer_uncoloured
from .parent_sets import ParentSets
from .rounds import Bounds


class EqualVariances(Bounds):
    """Intervals are kept sorted, as (lower bound, least total, greatest total)."""

    def start(self) -> float:
        self.sets = ParentSets(self.problem)
        self.residuals = self.sets.residuals(self.work)
        variances = self.problem.scatter.floats.diagonal()
        self.intervals: list[tuple[float, float, float]] = []
        if not variances.any():
            return inf
        # The first vertex that is not constant keeps all its variance.
        self._add(variances[variances > 0].min() / 2, variances.sum() * 2)
        # One good model, for a search that may be cut short.
        table, constant = self._chord(variances.sum() / 2, variances.sum())
        offer_uncoloured(self, table, table.total + constant + self.problem.margin, constant)
        return self.intervals[0][0]

    def _chord(self, low: float, high: float) -> tuple[Cheapest, float]:
        """Return the table and the constant term of a line that lies below the score on an interval."""
        problem, ends = self.problem, np.array([low, high])
        fits = float(problem.n * problem.size) * log(ends / problem.size)
        slope = max(fits[1] - fits[0], 0) / (high - low)
        costs = slope * self.residuals + problem.weight * self.sets.sizes.astype(np.float64)
        return cheapest(self.sets, costs, self.work), float(min(fits - slope * ends)) + problem.weight

    def _add(self, low: float, high: float) -> None:
        table, constant = self._chord(low, high)
        insort(self.intervals, (table.total + constant, low, high))

    def tighten(self, target: float, window: float) -> float:
        # A chord lies at most nm log²(high/low)/8 below the score, which need only be small beside the window.
        self.ratio = ratio = 1 + sqrt(max(2, window / 4) / (self.problem.n * self.problem.size))
        while True:
            reach = min(target, self.intervals[0][0] + window)
            wide = [k for k, (bound, low, high) in enumerate(self.intervals) if bound <= reach and high > ratio * low]
            if not wide:
                return self.intervals[0][0]
            _, low, high = self.intervals.pop(wide[0])
            middle = sqrt(low * high)
            self._add(low, middle)
            self._add(middle, high)

    def offer(self, limit: float) -> None:
        covered = 0.0
        for low, high, bound in sorted((low, high, bound) for bound, low, high in self.intervals):
            if high > covered and bound <= min(limit, self.finalists.ceiling):
                # One chord serves several intervals from the rounds with narrower windows.
                covered = max(high, self.ratio * low)
                table, constant = self._chord(low, covered)
                offer_uncoloured(self, table, limit, constant)
