"""What is searched: a space of colourings, the edges that it may use, and the score."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from flint import arb, fmpq

from rdag_exact.algebra.precision import working_precision

from .rounding import score_margin
from .scatter import Scatter


class Space(NamedTuple):
    """Which vertices may share a variance, and which edges into one vertex colour a coefficient.

    ``smaller`` names spaces inside this one, which are searched first.
    """

    variances: Literal["own", "equal", "shared", "permuted"]
    edges: Literal["own", "shared", "paired"]
    smaller: tuple[str, ...] = ()


SPACES = {
    "compatible": Space("shared", "shared", ("uncoloured", "equal_variances", "by_child")),
    "uncoloured": Space("own", "own"),
    "equal_variances": Space("equal", "own"),
    "shared_variances": Space("shared", "own", ("uncoloured", "equal_variances")),
    "by_child": Space("own", "shared", ("uncoloured",)),
    "bpec": Space("own", "paired"),
    "symmetry": Space("permuted", "shared"),
}


@dataclass(frozen=True)
class Problem:
    """A search on the vertices 0, 1, 2, …. Its scores are ``n log det Σ + weight × colours``, with Σ in floats' units.

    Attributes
    ----------
    penalty : fmpq or None
        The cost of a colour. ``None`` stands for log n.
    allowed, required : tuple of int
        For each vertex, the set of parents that it may have, and that it must have.
    ordered : bool
        Whether every allowed parent has a lower number than its child, so that no other order need be tried.
    """

    scatter: Scatter
    n: int
    penalty: fmpq | None
    space: Space
    allowed: tuple[int, ...]
    required: tuple[int, ...]
    max_parents: int
    ordered: bool

    @property
    def size(self) -> int:
        """The number of vertices."""
        return len(self.allowed)

    @cached_property
    def weight(self) -> float:
        """The penalty as a float."""
        with working_precision(128):
            return float(self.score(fmpq(1), 1))

    @property
    def margin(self) -> float:
        """How far rounding can lift a lower bound above the exact score."""
        return score_margin(self.n, self.size, self.weight)

    @property
    def is_restricted(self) -> bool:
        """Whether some DAG is ruled out."""
        edges = sum(map(int.bit_count, self.allowed))
        return edges < self.size * (self.size - 1) or any(self.required) or self.max_parents < self.size - 1

    def score(self, determinant: fmpq | arb, colours: int) -> arb:
        """Return ``n log(determinant) + penalty × colours``, at the working precision."""
        penalty = arb(self.n).log() if self.penalty is None else arb(self.penalty)
        return self.n * arb(determinant).log() + colours * penalty

    def may_reverse(self, parent: int, child: int) -> bool:
        """Whether the space is closed under reversing this edge where it is covered and its ends are uncoloured."""
        free = self.allowed[parent] >> child & 1 and not self.required[child] >> parent & 1
        return bool(free) and self.space.variances == "own" and self.space.edges != "paired"
