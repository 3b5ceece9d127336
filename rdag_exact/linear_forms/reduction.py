"""Cut a pattern down to its cores, with no arithmetic. Every step keeps the generic rank exactly."""

from collections import Counter

from rdag_exact.algebra.components import connected_components

from .core import Core
from .pattern import Evidence, Pattern


class Reduction:
    """A pattern's generic rank with n samples, as a known number plus the ranks of independent cores.

    A column that meets at most n rows makes them independent of all the others: it adds their number, and they are
    struck out. A column with n rows that no other column meets adds n, and is set aside.
    """

    def __init__(self, pattern: Pattern, samples: int, characteristic: int) -> None:
        self.pattern, self.samples = pattern, samples
        self.cores: list[Core] = []
        self._short: list[int] = []
        self._set_aside: list[int] = []
        self._struck: set[int] = set()
        # By counting, the rows cannot be independent with fewer samples than this, if it is above n.
        self.samples_for_rows = 0
        if samples >= pattern.tallest:
            self._short, self._struck = list(pattern.columns), set(pattern.rows)
            return
        pending = [pattern]
        while pending:
            pattern = pending.pop()
            live = self._set_aside_tall_columns(pattern, self._strike_short_columns(pattern))
            for numbers in connected_components(live):
                whole = len(numbers) == len(pattern.columns) and self._struck.isdisjoint(pattern.rows)
                block = pattern if whole else pattern.part(numbers, self._struck)
                if len(block.columns) < len(numbers):
                    # Columns have become equal, so one that shared its rows may now have them alone.
                    pending.append(block)
                else:
                    self.cores.append(Core(block, samples, characteristic))
                    self._count(len(block.rows), len(block.columns))

    @property
    def lower(self) -> int:
        """The lower bound proved so far."""
        return self._known + sum(core.lower for core in self.cores)

    @property
    def upper(self) -> int:
        """The upper bound proved so far."""
        return self._known + sum(core.upper for core in self.cores)

    @property
    def _known(self) -> int:
        return len(self._struck) + self.samples * len(self._set_aside)

    def lower_evidence(self) -> list[int | Evidence]:
        """Return the steps that prove ``lower``."""
        return [*self._short, *(step for core in self.cores for step in core.lower_evidence()), *self._set_aside[::-1]]

    def upper_evidence(self) -> Evidence:
        """Return the rows and parts that prove ``upper``."""
        return {"struck": sorted(self._struck), "parts": [core.upper_evidence() for core in self.cores]}

    def likely_shortfall(self, rank: int) -> int:
        """Return by how much, at least, the rank seems to miss the largest that counting allows. Only 0 is proved."""
        if self.upper < rank:
            return rank - self.upper
        for core in self.cores:
            core.evaluate()
            if core.lower < core.upper:
                return core.upper - core.lower
        return 0

    def prove_short_of(self, rank: int, budget: int) -> None:
        """Bring ``upper`` below the largest rank that counting allows, unless ``lower`` reaches it or budgets end."""
        for core in sorted(self.cores, key=lambda core: core.upper) if self.upper >= rank else ():
            if core.tighten(core.upper - 1, budget):
                return

    def settle(self, budget: int) -> None:
        """Bring the bounds together. If they stay apart, ``lower`` is the rank but for a tiny chance."""
        for core in self.cores:
            if not core.tighten(None, budget):
                budget = 0

    def best_subspace_bound(self, budget: int) -> int:
        """Return the least bound that any subspace gives. The reduction keeps that number too."""
        total = self._known
        for core in self.cores:
            core.evaluate()
            settled = core.lower == core.upper
            total += core.lower if settled else core.best_subspace(budget).bound(core.pattern, self.samples)
        return total

    def _count(self, rows: int, columns: int) -> None:
        self.samples_for_rows = max(self.samples_for_rows, -(-rows // columns))

    def _strike_short_columns(self, pattern: Pattern) -> dict[int, frozenset[int]]:
        """Return the other columns, each with the rows it still meets."""
        samples, struck, rows_of = self.samples, self._struck, pattern.rows_of
        heights = {number: len(rows) for number, rows in rows_of.items()}
        short = [number for number, height in heights.items() if height <= samples]
        if not short:
            return rows_of
        columns_of = pattern.columns_of
        for number in short:
            if rows := rows_of[number] - struck:
                self._short.append(number)
                struck |= rows
                for row in rows:
                    for other in columns_of[row]:
                        heights[other] -= 1
                        if heights[other] == samples:
                            short.append(other)
        return {number: rows_of[number] - struck for number, height in heights.items() if height > samples}

    def _set_aside_tall_columns(self, pattern: Pattern, live: dict[int, frozenset[int]]) -> dict[int, frozenset[int]]:
        """Return the columns that are left."""
        if not live:
            return live
        samples, columns_of = self.samples, pattern.columns_of
        # A row that is not struck meets live columns only.
        private = Counter(met[0] for row, met in columns_of.items() if len(met) == 1 and row not in self._struck)
        tall = [number for number, rows in private.items() if rows >= samples]
        if not tall:
            return live
        self._count(max(private.values()), 1)
        live, sharers = dict(live), {row: len(met) for row, met in columns_of.items()}
        for number in tall:
            for row in live.pop(number):
                sharers[row] -= 1
                if sharers[row] == 1:
                    last = next(other for other in columns_of[row] if other in live)
                    private[last] += 1
                    if private[last] == samples:
                        tall.append(last)
        self._set_aside += tall
        self._count(sum(not sharing for sharing in sharers.values()), len(tall))
        return live
