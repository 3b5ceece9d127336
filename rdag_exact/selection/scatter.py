"""The scatter matrix in integers, with the exact quantities that the search asks of it."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from math import sqrt
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq

from rdag_exact.algebra.semidefinite import least_squares
from rdag_exact.errors import DataError

from .rounding import LEAST_RESIDUAL, Floats, Integers

NEARLY_EXACT = "a model fits these data to over 130 digits, but not exactly; round the data"


def elements(mask: int) -> list[int]:
    """Return the vertices in a set, which the search writes as the bits of an integer."""
    return [v for v in range(mask.bit_length()) if mask >> v & 1]


class Family(NamedTuple):
    """One vertex colour of a model: its set of members, and the (parent, child) pairs of each edge colour into it."""

    members: int
    colours: tuple[tuple[tuple[int, int], ...], ...]

    @classmethod
    def of(cls, members: int, colours: Iterable[Iterable[tuple[int, int]]]) -> "Family":
        """Build a family in the sorted form that makes equal ones compare equal."""
        return cls(members, tuple(sorted(tuple(sorted(colour)) for colour in colours)))

    @classmethod
    def uncoloured(cls, child: int, parents: int) -> "Family":
        """Build the family of one vertex whose edges all have their own colours."""
        return cls(1 << child, tuple(((parent, child),) for parent in elements(parents)))

    @classmethod
    def coloured(cls, members: int, edges: Integers, colours: Integers) -> "Family":
        """Build a family from (parent, child) pairs and the colour of each, where 0 deletes an edge."""
        classes: dict[int, list[tuple[int, int]]] = {}
        for (parent, child), colour in zip(edges.tolist(), colours.tolist(), strict=True):
            if colour:
                classes.setdefault(colour, []).append((parent, child))
        return cls.of(members, classes.values())

    @property
    def edges(self) -> list[tuple[int, int]]:
        """The edges of all colours."""
        return [edge for colour in self.colours for edge in colour]


class Factor(NamedTuple):
    """A regression as a sum of squares: ``residual + Σ_t (Σ_{s≤t} a_ts β_s − c_t)²``.

    β is in the order of ``parents``. Row t of ``rows`` ends with a_t0, …, a_tt, c_t, after zeros.
    """

    parents: list[int]
    rows: Floats
    residual: float


class Scatter:
    """A positive semidefinite matrix of integers. Floats measure it in ``unit``, its largest entry."""

    def __init__(self, rows: Sequence[Sequence[int]]) -> None:
        self.rows, self.unit = rows, max(map(max, rows)) or 1
        self.floats = np.array([[x / self.unit for x in row] for row in rows])
        self.residual = lru_cache(2**16)(self._residual)
        self.factor = lru_cache(8192)(self._factor)

    def __reduce__(self) -> tuple[Any, ...]:
        return Scatter, (self.rows,)

    def gram(self, family: Family) -> list[list[int]]:
        """Return the Gram matrix of a family's regression: one vector for each edge colour, then the members."""
        last = len(family.colours)
        terms = {child: [(last, child)] for child in elements(family.members)}
        for k, colour in enumerate(family.colours):
            for parent, child in colour:
                terms[child].append((k, parent))
        gram = [[0] * (last + 1) for _ in range(last + 1)]
        for own in terms.values():
            for a, i in own:
                target, source = gram[a], self.rows[i]
                for b, j in own:
                    target[b] += source[j]
        return gram

    def _residual(self, family: Family) -> fmpq:
        """Return a family's least sum of squares. A model has an MLE when none of these is zero."""
        return fmpq(least_squares(self.gram(family)).minimum)

    def rounded(self, residual: fmpq) -> float:
        """Return the float nearest to an exact residual."""
        value = int(residual.p) / (int(residual.q) * self.unit)
        if residual and value <= LEAST_RESIDUAL:
            raise DataError(NEARLY_EXACT)
        return value

    def _factor(self, child: int, parents: int) -> Factor:
        """Factor a regression exactly, by fraction-free elimination, and round only the result.

        The parent that explains least is eliminated first, so that the rows begin with the edges that matter most.
        """
        left, previous, size = [*elements(parents), child], 1, len(self.rows)
        lower = [[self.rows[i][j] for j in left[: k + 1]] for k, i in enumerate(left)]
        order: list[int] = []
        entries: list[dict[int, float]] = []
        while len(left) > 1:
            _, k = min((lower[-1][k] ** 2 // (row[-1] or 1), k) for k, row in enumerate(lower[:-1]))
            *column, pivot = lower.pop(k)
            column += [row.pop(k) for row in lower[k:]]
            order.insert(0, left.pop(k))
            # A pivot of zero has a column of zeros, and changes nothing.
            below, pairs = previous * pivot * self.unit or 1, zip([order[0], *left], [pivot, *column], strict=True)
            entries.insert(0, {v: sqrt(x * x / below) * (1 if x > 0 else -1) for v, x in pairs})
            if pivot:
                lower = [
                    [(pivot * x - a * b) // previous for x, b in zip(row, column, strict=False)]
                    for row, a in zip(lower, column, strict=True)
                ]
                previous = pivot
        rows = np.zeros((len(order), size))
        for t, row in enumerate(entries):
            rows[t, -t - 2 :] = [row[v] for v in [*order[: t + 1], child]]
        return Factor(order, rows, lower[0][0] / (previous * self.unit))
