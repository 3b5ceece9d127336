"""The space in which all vertices share one variance, and edges have their own colours.

The score is concave in the total residual. On an interval of totals it lies above its chord, and a chord is a sum over
the vertices. So the intervals are halved, the most promising first, until their chords are close.
"""

from heapq import heappop, heappush
from math import inf, log, sqrt

import numpy as np

from .dags import Cheapest, cheapest
from .own_variances import offer_uncoloured
from .parent_sets import ParentSets
from .rounds import Bounds


class EqualVariances(Bounds):
    """Intervals are kept as (lower bound, least total, greatest total)."""

    def start(self) -> float:
        self.sets = ParentSets(self.problem)
        self.residuals = self.sets.residuals(self.work)
        variances = self.problem.scatter.floats.diagonal()
        self.wide: list[tuple[float, float, float]] = []
        self.narrow: list[tuple[float, float, float]] = []
        if variances.any():
            # The first vertex that is not constant keeps all its variance.
            self._add(variances[variances > 0].min() / 2, variances.sum() * 2)
            # One good model, for a search that may be cut short.
            table, constant = self._chord(variances.sum() / 2, variances.sum())
            offer_uncoloured(self, table, table.total + constant + self.problem.margin, constant)
        return self.tighten(-inf, 0)

    def _chord(self, low: float, high: float) -> tuple[Cheapest, float]:
        """Return the table and the constant term of a line that lies below the score on an interval."""
        problem, weight = self.problem, self.problem.n * self.problem.size
        slope = weight * log(high / low) / (high - low)
        constant = min(weight * log(total / problem.size) - slope * total for total in (low, high)) + problem.weight
        costs = slope * self.residuals + problem.weight * self.sets.sizes.astype(np.float64)
        return cheapest(self.sets, costs, self.work), constant

    def _add(self, low: float, high: float) -> None:
        table, constant = self._chord(low, high)
        # The chord lies at most an eighth of this below the score.
        gap = self.problem.n * self.problem.size * log(high / low) ** 2
        heappush(self.narrow if gap < max(2, self.problem.margin) else self.wide, (table.total + constant, low, high))

    def tighten(self, target: float, window: float) -> float:
        while self.wide and self.wide[0][0] < inf and self.wide[0][0] <= min(target, self._least(self.narrow) + window):
            _, low, high = heappop(self.wide)
            middle = sqrt(low * high)
            self._add(low, middle)
            self._add(middle, high)
        return min(self._least(self.wide), self._least(self.narrow))

    @staticmethod
    def _least(intervals: list[tuple[float, float, float]]) -> float:
        return intervals[0][0] if intervals else inf

    def offer(self, limit: float) -> None:
        for bound, low, high in sorted(self.narrow):
            if bound <= min(limit, self.finalists.ceiling):
                table, constant = self._chord(low, high)
                offer_uncoloured(self, table, limit, constant)
