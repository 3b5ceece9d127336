"""The generic completion rank of an RCON model, an upper bound on its maximum likelihood threshold."""

from dataclasses import dataclass
from heapq import heapify, heappop, heappush

from rdag_exact.display.parts import Report
from rdag_exact.errors.arguments import instance, one_of
from rdag_exact.linear_forms.fullness import FullnessSearch
from rdag_exact.linear_forms.pattern import Pattern
from rdag_exact.models.undirected import RCON
from rdag_exact.parametrisations.products import pattern_of

from ..options import BUDGET, Mean, Options, RankNumber


@dataclass(frozen=True, eq=False, repr=False)
class CompletionRank(RankNumber):
    """The least n at which the sums of YYᵀ over the colours, for Y with n columns, are algebraically independent.

    ``upper_bound`` is always proved. ``proved`` says whether it is also proved that no smaller n will do.
    """

    rank: int
    mean: Mean
    proved: bool

    @property
    def upper_bound(self) -> int:
        """A number of samples with which the MLE almost surely exists. The threshold can be lower."""
        return self.rank + (self.mean == "estimate")

    def __int__(self) -> int:
        return self.rank

    def report(self) -> Report:
        """Describe the bound as plain data."""
        mean = "an estimated" if self.mean == "estimate" else "a zero"
        parts = [
            f"This gives only an upper bound on the maximum likelihood threshold: with {mean} mean and "
            f"n = {self.upper_bound}, the MLE almost surely exists and is unique. Fewer samples may do."
        ]
        parts += [] if self.proved else ["The bound is proved; that the rank is no lower is not."]
        return self._report(f"Generic completion rank {self.rank}", parts)


def generic_completion_rank(model: RCON, mean: Mean = "zero", *, budget: int = BUDGET) -> CompletionRank:
    """Return the generic completion rank, which is an upper bound on the threshold of any RCON model.

    `thresholds` gives the threshold itself, which can be lower.

    Parameters
    ----------
    model : RCON
    mean, budget
        As for `thresholds`.
    """
    rows = pattern_of(instance("model", model, RCON).numbered, symmetric=True)
    one_of("mean", mean, ("zero", "estimate"))
    # The derivative of the sum over a colour is 2EY, where E is its 0/1 matrix: an M′ whose edges run both ways.
    search = FullnessSearch(Pattern(enumerate(rows)), 0, Options.checked(0, budget).budget)
    found = search.first_with_independent_rows(rotation_bound(rows))
    return CompletionRank(found.samples, mean, found.short is not None)


def rotation_bound(rows: list[dict[int, int]]) -> int:
    """Return a lower bound: the colours inside k vertices number at most kn − n(n − 1)/2, as rotations keep YYᵀ.

    The sets tried are those left by removing, again and again, a vertex that meets the fewest of the colours inside.
    """
    holders: dict[int, set[int]] = {}
    for vertex, row in enumerate(rows):
        for colour in row.values():
            holders.setdefault(colour, set()).add(vertex)
    inside = [set(row.values()) for row in rows]
    queue = [(len(colours), vertex) for vertex, colours in enumerate(inside)]
    heapify(queue)
    samples, left = 1, set(range(len(rows)))
    while holders:
        while len(holders) > len(left) * samples - samples * (samples - 1) // 2 and samples < len(left):
            samples += 1
        _, vertex = heappop(queue)
        left.discard(vertex)
        for colour in list(inside[vertex]):
            for other in holders.pop(colour):
                inside[other].remove(colour)
                heappush(queue, (len(inside[other]), other))
    return samples
