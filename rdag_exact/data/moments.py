"""The centred sums of products of a sample's variables, which are all that a Gaussian likelihood depends on."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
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

MEAN_TEXT = {"estimate": "means estimated", "zero": "means taken as zero", "known": "means known"}


def mean_text(mean: str, groups: int = 1) -> str:
    """Say how data were centred."""
    return f"means estimated in {groups:,} groups" if groups > 1 else MEAN_TEXT[mean]


class Moments(ABC):
    """The scatter matrix of some variables, numbered from 0, as integers over one ``scale``.

    Attributes
    ----------
    n : int
        The number of observations, without those dropped.
    ring : SymbolicRing or None
        For data that are not rational. Its elements then take the place of the integers.
    is_complex : bool
    names : list of str
    estimated_means : int
        The number of means estimated for each variable. The scatter matrix has ``n`` less that degrees of freedom.
    literal : bool
        Whether the user has asked for rounding to be ignored.
    """

    n: int
    scale: Any
    ring: SymbolicRing | None = None
    is_complex: bool = False
    names: Sequence[str] = ()
    estimated_means = 0
    mean_text = ""
    literal = False

    @abstractmethod
    def products(self, left: Sequence[int], right: Sequence[int]) -> list[Any]:
        """Return, for each k, ``scale`` times the sum of the conjugate of variable ``left[k]`` times ``right[k]``."""

    def product_array(self, left: Array, right: Array) -> Array:
        """Return `products` as an array, of int64 or of objects."""
        return np.fromiter(self.products(left.tolist(), right.tolist()), object)

    def scatter(self) -> list[list[Any]]:
        """Return the `products` of all pairs of variables, as a matrix."""
        size = len(self.names)
        return list(self.product_array(*np.divmod(np.arange(size * size), size)).reshape(size, size).tolist())

    def of_sums(self, groups: Sequence[Sequence[int]]) -> Moments | None:
        """Return the moments of the sums of groups of variables, if that is quicker than adding up products."""
        return None

    def covariances(self, rows: Sequence[int], columns: Sequence[int]) -> list[Any]:
        """Return some entries of the sample covariance, with divisor n, as sympy numbers."""
        scale, ring = self.scale * self.n, self.ring
        return [ring.expression(x, scale) if ring else as_sympy(fmpq(x, scale)) for x in self.products(columns, rows)]

    @cached_property
    def squared_errors(self) -> list[int]:
        """For each variable, ``scale`` times the squared norm of the errors that floats may have left."""
        return []

    def sample_means(self) -> dict[Any, tuple[int, list[fmpq]]]:
        """Return the size and the estimated means of each group, ``None`` being the only one. Empty if not known."""
        return {}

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

    @cached_property
    def squared_errors(self) -> list[int]:
        if not any(errors := [self.relative_errors[k] for k in self.at]):
            return []
        squares = self.rows.products(self._at, self._at, np.arange(self.rows.height)).tolist()
        found, unit = [], self.scale // self.denominator**2
        for error, square, total in zip(errors, squares, self.rows.totals[self._at].tolist(), strict=True):
            share = total * total / (self.n * square or 1)
            # A mean far nearer to zero than chance would put it is what centring in floats has left of larger numbers.
            centred = share**3 < error**2 and share * self.n < 1e-4
            found.append(_times((error + centred * 2 * share**0.5) ** 2, square * unit))
        return found

    def sample_means(self) -> dict[Any, tuple[int, list[fmpq]]]:
        means = [fmpq(total, self.n * self.denominator) for total in self.rows.totals[self._at].tolist()]
        return {None: (self.n, means)} if self.means is None else {}

    def observations(self) -> list[list[Any]]:
        means = self.sample_means()[None][1] if self.means is None else self.means
        return [[x - mean for x in row] for row, mean in zip(self.uncentred(), means, strict=True)]

    def uncentred(self) -> list[list[fmpq]]:
        """Return the observations of each variable as they were given."""
        return [[fmpq(x, self.denominator) for x in row] for row in self.rows.entries(self.at)]


@dataclass(eq=False)
class ScatterMoments(Moments):
    """A scatter matrix given whole. ``relative_error`` bounds the error in an eigenvalue of its correlations."""

    entries: Sequence[Sequence[Any]]
    scale: Any
    n: int
    relative_error: float = 0.0
    ring: SymbolicRing | None = None
    is_complex: bool = False

    def products(self, left: Sequence[int], right: Sequence[int]) -> list[Any]:
        return [self.entries[j][i] for i, j in zip(left, right, strict=True)]

    @cached_property
    def squared_errors(self) -> list[int]:
        if not (error := self.relative_error):
            return []
        variances = [row[k] for k, row in enumerate(self.entries)]
        products = self.entries[variances.index(largest := max(variances))]
        noise = _times(error**2, largest)
        # Centring a constant in floats leaves a tiny constant, which is orthogonal to every centred variable.
        return [
            2 * own if own < noise and product**2 <= noise * own else _times(error, own)
            for own, product in zip(variances, products, strict=True)
        ]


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
            cells, denominator = self.ring.cleared(flat, conjugate=conjugate)
            rows = [cells[k * n : (k + 1) * n] for k in range(len(values))]
            totals = [sum(row) for row in rows] if means is None else [n * x for x in cells[len(values) * n :]]
            centred.append(([[n * x - t for x in row] for row, t in zip(rows, totals, strict=True)], n * denominator))
        (self._conjugates, mirrored), (self._rows, self._denominator) = centred
        self.scale = self.ring.reduced(self.ring.times(mirrored, self._denominator))
        self.is_complex = any(
            self.ring.reduced(x * mirrored - y * self._denominator)
            for row, conjugates in zip(self._rows, self._conjugates, strict=True)
            for x, y in zip(row, conjugates, strict=True)
        )

    def products(self, left: Sequence[int], right: Sequence[int]) -> list[Any]:
        pairs, ring = list(zip(left, right, strict=True)), self.ring
        terms = {(i, j): map(ring.times, self._conjugates[i], self._rows[j]) for i, j in pairs}
        known = {pair: ring.reduced(sum(own, 0 * ring.one)) for pair, own in terms.items()}
        return [known[pair] for pair in pairs]

    def observations(self) -> list[list[Any]]:
        return [[self.ring.expression(x, self._denominator) for x in row] for row in self._rows]


def _times(factor: float, integer: int) -> int:
    """Multiply an integer that may be past the range of floats."""
    numerator, denominator = factor.as_integer_ratio()
    return integer * numerator // denominator
