"""The centred sums of products of a sample's variables, which are all that a Gaussian likelihood depends on."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from math import lcm
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from flint import fmpq

from rdag_exact.algebra.decimals import Array
from rdag_exact.algebra.integer_rows import IntegerRows
from rdag_exact.algebra.numbers import as_sympy

if TYPE_CHECKING:
    from rdag_exact.algebra.symbolic_ring import SymbolicRing


# The known mean of each variable, or None to estimate them.
Means: TypeAlias = Sequence[Any] | None


class Moments(ABC):
    """The scatter matrix of some variables, numbered from 0, as integers over one ``scale``.

    Attributes
    ----------
    n : int
        The number of observations, without those dropped.
    ring : SymbolicRing or None
        For data that are not rational. Its elements then take the place of the integers.
    is_complex : bool
    """

    n: int
    scale: Any
    ring: SymbolicRing | None = None
    is_complex: bool = False

    @abstractmethod
    def products(self, left: Sequence[int], right: Sequence[int]) -> list[Any]:
        """Return, for each k, ``scale`` times the sum of the conjugate of variable ``left[k]`` times ``right[k]``."""

    def product_array(self, left: Array, right: Array) -> Array:
        """Return `products` as an array, of int64 or of objects."""
        return np.fromiter(self.products(left.tolist(), right.tolist()), object)

    def of_sums(self, groups: Sequence[Sequence[int]]) -> Moments | None:
        """Return the moments of the sums of groups of variables, if that is quicker than adding up products."""
        return None

    def covariances(self, rows: Sequence[int], columns: Sequence[int]) -> list[Any]:
        """Return some entries of the sample covariance, with divisor n, as sympy numbers."""
        below, ring = self.scale * self.n, self.ring
        return [ring.expression(x, below) if ring else as_sympy(fmpq(x, below)) for x in self.products(columns, rows)]

    def rounding(self) -> list[fmpq]:
        """Return for each variable the norm of the error that floats may have left in it. Empty if there is none."""
        return []

    def observations(self) -> list[list[Any]] | None:
        """Return the centred observations of each variable, or ``None`` if only the scatter matrix is known."""
        return None


@dataclass(eq=False)
class RowMoments(Moments):
    """Rational observations: variable k is row ``at[k]`` of ``rows``, over ``denominator``."""

    rows: IntegerRows
    denominator: int
    relative_errors: Sequence[float]
    at: Sequence[int]
    means: Means

    def __post_init__(self) -> None:
        self.n, self._at = self.rows.length, np.array(self.at, np.intp)
        self._unit = self.n if self.means is None else 1
        self._known: list[int] = []
        if self.means is not None and any(self.means):
            scaled = [mean * self.denominator for mean in self.means]
            self._unit = lcm(*(int(mean.q) for mean in scaled))
            self._known = [int(mean * self._unit) for mean in scaled]
        self.scale = self.denominator**2 * (self._unit**2 if self._known else self._unit)

    def products(self, left: Sequence[int], right: Sequence[int]) -> list[Any]:
        return list(self.product_array(np.asarray(left, np.intp), np.asarray(right, np.intp)).tolist())

    def product_array(self, left: Array, right: Array) -> Array:
        raw: Array = self.rows.products(left, right, self._at)
        if self.means is not None and not self._known:
            return raw
        n, unit, totals, bound = self.n, self._unit, self.rows.totals[self._at], self.rows.bound
        if self._known or raw.dtype == object or not bound or (n * bound) ** 2 >= 2**62:
            raw, totals = raw.astype(object), totals.astype(object)
        if not self._known:
            return np.asarray(n * raw - totals[left] * totals[right])
        known = np.array(self._known, object)
        crossed = known[left] * totals[right] + known[right] * totals[left]
        return np.asarray(unit * (unit * raw - crossed) + n * known[left] * known[right])

    def of_sums(self, groups: Sequence[Sequence[int]]) -> Moments:
        rows = self.rows.with_sums([[self.at[k] for k in group] for group in groups])
        means = None if self.means is None else [sum((self.means[k] for k in group), fmpq(0)) for group in groups]
        return RowMoments(rows, self.denominator, [0.0] * len(groups), range(len(groups)), means)

    def rounding(self) -> list[fmpq]:
        errors = [self.relative_errors[k] for k in self.at]
        if not any(errors):
            return []
        squares = self.rows.products(self._at, self._at, np.arange(self.rows.height)).tolist()
        norms = []
        for error, square, total in zip(errors, squares, self.rows.totals[self._at].tolist(), strict=True):
            share = total * total / (self.n * square or 1)
            # A mean next to zero is what centring in floating point has left behind, however large the numbers were.
            centred = self.means is not None and share**3 < error**2
            norms.append(_error(error + centred * 2 * share**0.5, fmpq(square, self.denominator**2)))
        return norms

    def observations(self) -> list[list[Any]]:
        totals = self.rows.totals[self._at].tolist()
        means = [fmpq(total, self.n * self.denominator) for total in totals] if self.means is None else self.means
        return [[x - mean for x in row] for row, mean in zip(self.uncentred(), means, strict=True)]

    def uncentred(self) -> list[list[fmpq]]:
        """Return the observations of each variable as they were given."""
        return [[fmpq(x, self.denominator) for x in row] for row in self.rows.entries(self.at)]


@dataclass(eq=False)
class ScatterMoments(Moments):
    """A scatter matrix given whole: variable k has row and column ``at[k]``."""

    entries: Sequence[Sequence[Any]]
    scale: Any
    n: int
    at: Sequence[int]
    relative_error: float = 0.0
    ring: SymbolicRing | None = None
    is_complex: bool = False

    def products(self, left: Sequence[int], right: Sequence[int]) -> list[Any]:
        return [self.entries[self.at[j]][self.at[i]] for i, j in zip(left, right, strict=True)]

    def rounding(self) -> list[fmpq]:
        if not self.relative_error:
            return []
        return [_error(self.relative_error**0.5, fmpq(self.entries[k][k], self.scale)) for k in self.at]


class SymbolicMoments(Moments):
    """Observations with symbols, algebraic numbers or Gaussian rationals among them."""

    ring: SymbolicRing

    def __init__(self, values: Sequence[Sequence[Any]], means: Means) -> None:
        from rdag_exact.algebra.symbolic_ring import SymbolicRing

        self.n = n = len(values[0])
        given = [[as_sympy(x) for x in row] for row in [*values, means or ()]]
        flat = [x for row in given for x in row]
        self.ring = SymbolicRing(flat)
        centred = []
        for conjugate in True, False:
            cells, below = self.ring.cleared(flat, conjugate=conjugate)
            rows = [cells[k * n : (k + 1) * n] for k in range(len(values))]
            totals = [sum(row) for row in rows] if means is None else [n * x for x in cells[len(values) * n :]]
            centred.append(([[n * x - t for x in row] for row, t in zip(rows, totals, strict=True)], n * below))
        (self._conjugates, mirrored), (self._rows, self._below) = centred
        self.scale = self.ring.reduced(self.ring.times(mirrored, self._below))
        self.is_complex = any(
            self.ring.reduced(x * mirrored - y * self._below)
            for row, conjugates in zip(self._rows, self._conjugates, strict=True)
            for x, y in zip(row, conjugates, strict=True)
        )

    def products(self, left: Sequence[int], right: Sequence[int]) -> list[Any]:
        pairs, ring = list(zip(left, right, strict=True)), self.ring
        terms = {(i, j): map(ring.times, self._conjugates[i], self._rows[j]) for i, j in pairs}
        known = {pair: ring.reduced(sum(own, 0 * ring.one)) for pair, own in terms.items()}
        return [known[pair] for pair in pairs]

    def observations(self) -> list[list[Any]]:
        return [[self.ring.expression(x, self._below) for x in row] for row in self._rows]


def _error(relative: float, square: fmpq) -> fmpq:
    """Return about ``relative * sqrt(square)``, for numbers of any size."""
    return fmpq(*relative.as_integer_ratio()) * fmpq((square.p * square.q << 40).isqrt(), square.q << 20)
