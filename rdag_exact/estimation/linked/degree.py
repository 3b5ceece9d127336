"""`ml_degree`: the number of complex solutions of the score equations for generic data."""

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import prod
from typing import Any

from rdag_exact.data.moments import Moments
from rdag_exact.display.displayed import Displayed
from rdag_exact.display.numbers import short_text
from rdag_exact.display.parts import Part, Report, Table
from rdag_exact.errors.arguments import whole_number
from rdag_exact.estimation.normal_equations import blocks_by_colour, linked_colours
from rdag_exact.models.coloured_graph import ColouredGraph
from rdag_exact.models.colouring import Colour
from rdag_exact.models.directed import RDAG
from rdag_exact.structure.orientation import directed_form

from .critical_systems import critical_points
from .residual_forms import reduced_group

_RANDOM_BITS = 40
_DRAWS = 2


@dataclass(frozen=True, eq=False, repr=False)
class MLDegree(Displayed):
    """The result of `ml_degree`. It converts with ``int()``.

    Attributes
    ----------
    degree : int
    by_group : mapping
        The factor of each linked group, keyed by its vertex colours.
    proved : bool
        True for a compatible colouring. Otherwise the count is exact for the random data drawn, which makes it a
        proved lower bound, and the degree itself unless those data were special.
    """

    degree: int
    by_group: Mapping[tuple[Colour, ...], int]
    proved: bool

    def __int__(self) -> int:
        return self.degree

    __index__ = __int__

    def __eq__(self, other: object) -> bool:
        return self.degree == int(other) if isinstance(other, int | MLDegree) else NotImplemented

    def __hash__(self) -> int:
        return hash(self.degree)

    def report(self) -> Report:
        """Describe the count as plain data."""
        title = f"ML degree {short_text(self.degree)}"
        if self.proved:
            return Report(title, "proved", ["The colouring is compatible, so the MLE is rational (Algorithm 1)."])
        parts: list[Part] = [
            f"The complex critical points were counted exactly at {_DRAWS} random covariance matrices. "
            "That proves a lower bound, which is the degree unless all of them were special.",
            Table(("linked vertex colours", "degree"), [(", ".join(map(str, g)), k) for g, k in self.by_group.items()]),
        ]
        return Report(title, "not proved: counted at random data", parts, certain=False)


def ml_degree(model: ColouredGraph, *, seed: int = 0) -> MLDegree:
    """Count the complex solutions of the score equations for a generic covariance matrix.

    Parameters
    ----------
    model : RDAG, InvariantModel or RCON
        With linked groups of the sizes that `mle` takes.
    seed : int
        For the random data. The count does not depend on it, unless the data drawn are special.
    """
    directed, rng = directed_form(model, "ml_degree"), random.Random(whole_number("seed", seed))
    linked = linked_colours(directed.numbered)
    draws = [_counts(directed, linked, rng) for _ in range(_DRAWS)] if linked else []
    # Special data can only lose isolated critical points.
    counts = [max(own) for own in zip(*draws, strict=True)]
    names = [tuple(directed.vertex_colour_keys[s] for s in group) for group in linked]
    return MLDegree(prod(counts), dict(zip(names, counts, strict=True)), not linked)


def _counts(model: RDAG, linked: list[list[int]], rng: random.Random) -> list[int]:
    blocks, _ = blocks_by_colour(model, _RandomMoments(model, rng), {s for group in linked for s in group})
    groups = [reduced_group(model, colours, blocks) for colours in linked]
    return [sum(points.field.degree() for points in critical_points(group, real=False)) for group in groups]


class _RandomMoments(Moments):
    """A random diagonally dominant matrix, whose entries are drawn when first used."""

    n = scale = 1

    def __init__(self, model: RDAG, rng: random.Random) -> None:
        self._size, self._rng = len(model.vertices), rng
        self._entries: dict[tuple[int, int], int] = {}

    def products(self, left: Sequence[int], right: Sequence[int]) -> list[Any]:
        pairs = [(min(pair), max(pair)) for pair in zip(left, right, strict=True)]
        for i, j in pairs:
            if (i, j) not in self._entries:
                self._entries[i, j] = self._rng.getrandbits(_RANDOM_BITS) + ((i == j) * self._size << _RANDOM_BITS)
        return [self._entries[pair] for pair in pairs]
