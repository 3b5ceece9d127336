"""The numbers of samples at which a pattern's columns stop, and its rows start, being independent."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from .pattern import Evidence, Pattern
from .reduction import Reduction


class Boundary(NamedTuple):
    """The rows or columns are independent with ``samples`` samples, and dependent one step beyond.

    ``full`` proves the first. ``short`` proves the second, and is ``None`` if that rests on chance.
    """

    samples: int
    full: list[int | Evidence]
    short: Evidence | None

    @property
    def evidence(self) -> Evidence:
        """Both proofs, as a certificate holds them."""
        return {"full": self.full, "short": self.short}


class FullnessSearch:
    """An exponential search in n. It starts at the bound from counting, which is usually attained."""

    def __init__(self, pattern: Pattern, characteristic: int, budget: int) -> None:
        self.pattern, self.budget = pattern, budget
        self._at = cache(lambda samples: Reduction(pattern, samples, characteristic))

    def last_with_independent_columns(self, columns: int) -> Boundary:
        """Find the largest n with rank n·``columns``, where ``columns`` counts empty and repeated ones too."""
        ruled_out = len(self.pattern.rows) // columns + 1 if len(self.pattern.columns) == columns else 1
        return self._boundary(lambda samples: samples * columns, certain=0, ruled_out=ruled_out)

    def first_with_independent_rows(self, least: int) -> Boundary:
        """Find the smallest n from ``least`` on at which the rank is the number of rows."""
        rows, columns = self.pattern.shape(1)
        ruled_out = max(least - 1, (rows - 1) // columns)
        return self._boundary(lambda _: rows, certain=max(self.pattern.tallest, least), ruled_out=ruled_out)

    def _boundary(self, full_rank: Callable[[int], int], certain: int, ruled_out: int) -> Boundary:
        """Search between an n that needs no arithmetic to be full, and one that the shape alone rules out."""
        toward = 1 if certain > ruled_out else -1
        good, bad, misses = certain, ruled_out, 0
        while abs(good - bad) > 1:
            samples = bad + toward * min(1 << max(misses - 2, 0), abs(good - bad) // 2)
            reduction, rank = self._at(samples), full_rank(samples)
            if not (shortfall := reduction.likely_shortfall(rank)):
                good = samples
                continue
            # The rank rises with n and is concave, which rules out more than this n. One miss may be bad luck.
            likely, misses = max(rank - shortfall, 1) if misses else rank, misses + 1
            if toward > 0:
                bad = min(max(-(-samples * rank // likely), reduction.samples_for_rows, samples + 1), good) - 1
            else:
                bad = max(min(samples * likely // rank, samples - 1), good) + 1
        # Only the last failure needs a proof. Looking for it may show that the failure was bad luck.
        short: Evidence | None = {"struck": [], "parts": []}
        while (bad := good - toward) != ruled_out:
            reduction, rank = self._at(bad), full_rank(bad)
            reduction.prove_short_of(rank, self.budget)
            if reduction.lower < rank:
                short = reduction.upper_evidence() if reduction.upper < rank else None
                break
            good = bad
        return Boundary(good, self._at(good).lower_evidence() if good else [], short)
