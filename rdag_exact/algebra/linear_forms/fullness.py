"""The numbers of samples at which a pattern's columns stop, and its rows start, being independent."""

from collections.abc import Callable
from typing import NamedTuple

from .pattern import Evidence, Pattern
from .reduction import Reduction


class Boundary(NamedTuple):
    """The lines are independent with ``samples`` samples, and dependent one step beyond.

    ``full`` proves the first. ``short`` proves the second, and is ``None`` if that rests on chance.
    """

    samples: int
    full: list[int | Evidence]
    short: Evidence | None


def by_counting() -> Evidence:
    """Return the evidence for an upper bound that needs only the shape of the matrix."""
    return {"struck": [], "parts": []}


def last_with_independent_columns(pattern: Pattern, columns: int, characteristic: int, budget: int) -> Boundary:
    """Find the largest n with rank n·``columns``, where ``columns`` counts empty and repeated ones too."""
    if len(pattern.columns) < columns:
        return Boundary(0, [], by_counting())
    search = _Search(pattern, lambda samples: samples * columns, characteristic, budget)
    return search.boundary(sure=0, hopeless=len(pattern.rows) // columns + 1)


def first_with_independent_rows(pattern: Pattern, least: int, characteristic: int, budget: int) -> Boundary:
    """Find the smallest n from ``least`` on at which the rank is the number of rows."""
    search = _Search(pattern, lambda _: len(pattern.rows), characteristic, budget)
    hopeless = max(least - 1, (len(pattern.rows) - 1) // max(len(pattern.columns), 1))
    return search.boundary(sure=max(pattern.tallest, least), hopeless=hopeless)


class _Search:
    """Fullness is monotone in n. The boundary is usually next to where counting puts it, so gallop from there."""

    def __init__(self, pattern: Pattern, full_rank: Callable[[int], int], characteristic: int, budget: int) -> None:
        self.pattern, self.full_rank, self.characteristic, self.budget = pattern, full_rank, characteristic, budget
        self.reductions: dict[int, Reduction] = {}

    def at(self, samples: int) -> Reduction:
        if samples not in self.reductions:
            self.reductions[samples] = Reduction(self.pattern, samples, self.characteristic)
        return self.reductions[samples]

    def boundary(self, sure: int, hopeless: int) -> Boundary:
        toward = 1 if sure > hopeless else -1
        good, bad, misses = sure, hopeless, 0
        while abs(good - bad) > 1:
            samples = bad + toward * min(1 << max(misses - 2, 0), abs(good - bad) // 2)
            if self.at(samples).seems_to_reach(self.full_rank(samples)):
                good = samples
            else:
                bad = max(samples, self.at(samples).samples_for_rows - 1) if toward > 0 else samples
                misses += 1
        # Only the last failure needs a proof. Looking for it may show that the failure was bad luck.
        while (bad := good - toward) != hopeless:
            reduction, rank = self.at(bad), self.full_rank(bad)
            reduction.prove_short_of(rank, self.budget)
            if reduction.lower < rank:
                return Boundary(good, self.full(good), reduction.upper_evidence() if reduction.upper < rank else None)
            good = bad
        return Boundary(good, self.full(good), by_counting())

    def full(self, samples: int) -> list[int | Evidence]:
        return self.at(samples).lower_evidence() if samples else []
