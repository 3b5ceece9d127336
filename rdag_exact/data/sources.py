"""Where a sample's numbers come from: columns of observations, or a covariance matrix."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count, groupby
from math import lcm
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq

from rdag_exact.algebra.decimals import ScaledFloats
from rdag_exact.algebra.integer_rows import IntegerRows
from rdag_exact.algebra.numbers import as_sympy
from rdag_exact.errors import DataError
from rdag_exact.errors.limits import Limit

from .cells import ROUNDING, Cells, read_columns, stacked
from .moments import Means, Moments, RowMoments, ScatterMoments, integer_rows, is_rational, symbolic_moments

COVARIANCE_SIZE = Limit(1_000, "the number of variables in a covariance matrix")

_KEPT_MOMENTS = 4


class _Held(NamedTuple):
    """Some columns as integers, which keep their products. ``row`` maps a column's position to its row."""

    row: dict[int, int] | range
    rows: IntegerRows
    denominator: int
    relative_errors: list[float]


@dataclass(eq=False)
class Observations:
    """Columns that are read when a model first uses them, and kept."""

    columns: Any
    n: int
    drop_incomplete: bool
    _read: dict[int, tuple[Cells, int]] = field(default_factory=dict)
    _recent: list[_Held] = field(default_factory=list)

    def __post_init__(self) -> None:
        if isinstance(scaled := self.columns, ScaledFloats):
            rows = IntegerRows.of(scaled.mantissas, scaled.bound)
            self._recent.append(_Held(range(len(scaled)), rows, 10**scaled.places, [ROUNDING[8]] * len(scaled)))

    def moments(self, positions: list[int], means: Means, place: Callable[[int, int], str]) -> Moments:
        """Return the moments of some columns. ``place(position, observation)`` names a cell."""
        rational_means = means is None or set(map(type, means)) == {fmpq}
        for row, rows, denominator, errors in self._recent if rational_means else ():
            # With rows dropped, fewer columns may have more complete rows.
            if all(map(row.__contains__, positions)) and (rows.length == self.n or len(row) == len(positions)):
                return RowMoments(rows, denominator, errors, list(map(row.__getitem__, positions)), means)
        cells = self._complete(self._cells(positions, place), positions, place)
        if not is_rational(cells, means):
            return symbolic_moments(cells, means)
        held = _Held(dict(zip(positions, count())), *integer_rows(cells), cells.rounding.tolist())
        self._recent = [held, *self._recent][:_KEPT_MOMENTS]
        return RowMoments(held.rows, held.denominator, held.relative_errors, range(len(positions)), means)

    def _cells(self, positions: list[int], place: Callable[[int, int], str]) -> Cells:
        if new := [position for position in positions if position not in self._read]:
            block = read_columns(self.columns, new, self.n, place)
            self._read.update({position: (block, row) for row, position in enumerate(new)})
            if len(new) == len(positions):
                return block
        runs = [list(run) for _, run in groupby(map(self._read.__getitem__, positions), lambda item: id(item[0]))]
        return stacked([run[0][0].of_variables([row for _, row in run]) for run in runs])

    def _complete(self, cells: Cells, positions: list[int], place: Callable[[int, int], str]) -> Cells:
        if cells.missing is None:
            return cells
        incomplete = np.asarray(cells.missing.any(axis=0))
        if not self.drop_incomplete:
            first = int(incomplete.argmax())
            raise DataError(
                f"{place(positions[cells.missing[:, first].argmax()], first)}: the value is missing. "
                f"{int(incomplete.sum()):,} of {self.n:,} observations lack a value that the model uses; "
                "to leave them out, pass drop_incomplete=True (--drop-incomplete)"
            )
        if incomplete.all():
            raise DataError("every observation lacks a value that the model uses")
        return cells.of_observations(~incomplete)

    def __reduce__(self) -> tuple[Any, ...]:
        return Observations, (self.columns, self.n, self.drop_incomplete)


@dataclass(eq=False)
class Scatter:
    """A covariance matrix, of FLINT rationals or sympy expressions, and the number it was divided by."""

    covariance: Sequence[Sequence[Any]]
    divisor: int
    n: int
    relative_error: float

    @cached_property
    def whole(self) -> ScatterMoments:
        """The moments of all variables."""
        size = len(self.covariance)
        flat = [x * self.divisor for row in self.covariance for x in row]
        if all(isinstance(x, fmpq) for x in flat):
            scale = lcm(*{int(x.q) for x in flat})
            return ScatterMoments(
                _square([int(x * scale) for x in flat], size), scale, self.n, range(size), self.relative_error
            )
        from rdag_exact.algebra.symbolic_ring import SymbolicRing

        flat = [as_sympy(x) for x in flat]
        ring = SymbolicRing(flat)
        (entries, below), (conjugates, mirrored) = ring.cleared(flat), ring.cleared(flat, conjugate=True)
        entries = [ring.reduced(ring.times(x, mirrored)) for x in entries]
        conjugates = [ring.reduced(ring.times(x, below)) for x in conjugates]
        norm = ring.reduced(ring.times(below, mirrored))
        return ScatterMoments(_square(entries, size), norm, self.n, range(size), 0.0, ring, entries != conjugates)

    def moments(self, positions: list[int], means: Means, place: Callable[[int, int], str]) -> Moments:
        """Return the moments of some variables."""
        return replace(self.whole, at=positions)

    def __reduce__(self) -> tuple[Any, ...]:
        return Scatter, (self.covariance, self.divisor, self.n, self.relative_error)


def _square(flat: list[Any], size: int) -> list[list[Any]]:
    return [flat[start : start + size] for start in range(0, size * size, size)]
