"""The bounds on the thresholds in Makam, Reichenbach and Seigal: Theorem 5.3, Propositions 5.9 and 5.10."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from rdag_exact.display.parts import Report, Table

from ..options import RankResult


@dataclass(frozen=True, repr=False)
class Bounds(RankResult):
    """The paper's bounds, each as (lower, upper). ``proved`` says whether the ranks r in them are.

    Attributes
    ----------
    existence : (int, int)
        Inequality (17), or Proposition 5.9 for one colour.
    uniqueness : (int, int) or None
        Inequality (18), or Proposition 5.10 for one colour. ``None`` for a colouring that is not compatible.
    sharper_uniqueness : (int, int) or None
        The same, with the last sentence of Proposition 5.10 applied.
    """

    existence: tuple[int, int]
    uniqueness: tuple[int, int] | None
    sharper_uniqueness: tuple[int, int] | None
    proved: bool

    def report(self) -> Report:
        """Describe the bounds as plain data."""
        named = {
            "existence": self.existence,
            "uniqueness": self.uniqueness,
            "uniqueness, by Proposition 5.10": self.sharper_uniqueness,
        }
        table = Table(("threshold", "lower", "upper"), [(name, *pair) for name, pair in named.items() if pair])
        return self._report("Bounds of Theorem 5.3", [table])


def colour_bounds(alpha: int, beta: int, r: int, *, shift: int, compatible: bool, proved: bool) -> Bounds:
    """Return the bounds for one vertex colour."""
    counting = beta // alpha + 1 + shift
    existence = ((r - 1) // (alpha - 1) if alpha > 1 else beta) + 1 + shift, counting
    if not compatible:
        return Bounds(existence, None, None, proved)
    upper = beta + 2 - r + shift
    return Bounds(existence, (counting, upper), (counting, upper - (alpha * (beta + 1 - r) != beta)), proved)


def largest(bounds: Sequence[Bounds]) -> Bounds:
    """Return the bounds for a model from those of its colours."""

    def over(pairs: list[Any]) -> Any:
        return pairs[0] and tuple(map(max, zip(*pairs, strict=True)))

    existence, uniqueness = over([each.existence for each in bounds]), over([each.uniqueness for each in bounds])
    sharper = over([each.sharper_uniqueness for each in bounds])
    return Bounds(existence, uniqueness, sharper, all(each.proved for each in bounds))
