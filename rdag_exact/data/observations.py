"""Columns of observations, converted when a model first uses them, and kept for models on the same variables."""

from collections.abc import Iterator, Sequence
from dataclasses import InitVar, dataclass, field
from itertools import count
from math import lcm
from operator import eq
from typing import Any, NamedTuple, NoReturn

import numpy as np
from flint import fmpq

from rdag_exact.algebra.decimals import TAIL_DIGITS, ScaledFloats
from rdag_exact.algebra.integer_rows import IntegerRows
from rdag_exact.algebra.numbers import as_sympy
from rdag_exact.errors import DataError, LimitError
from rdag_exact.errors.arguments import brief, instance
from rdag_exact.errors.limits import EXACT_BITS, TERMS

from .cells import DOUBLE, Cells, cell_value, missing_codes, read_columns
from .group_means import GroupedMoments, Groups, centred, read_groups
from .moments import Means, Moments, RowMoments, SymbolicMoments

_KEPT_MOMENTS = 4


class _Held(NamedTuple):
    """Some columns as integers, which keep their products. ``row`` maps a column's position to its row."""

    row: dict[int, int] | range
    rows: IntegerRows
    denominator: int
    relative_errors: list[float]
    groups: Groups | None = None

    def moments(self, positions: list[int], means: Means) -> Moments:
        at = list(map(self.row.__getitem__, positions))
        means = [fmpq(0)] * len(at) if self.groups else means
        found = RowMoments(self.rows, self.denominator, self.relative_errors, at, means)
        return GroupedMoments(found, self.groups) if self.groups else found


@dataclass(eq=False)
class Observations:
    """Named columns that nothing else can change.

    ``columns`` is a matrix with a row for each name, or a list whose items have a length and give a list or an array
    as ``column[:]``. ``codes`` mark missing values. The column named ``group_column`` becomes ``groups``. ``nouns``,
    ``file`` and ``row_numbers`` say how a message names a cell, and ``notes`` how the file was read.
    """

    names: tuple[Any, ...]
    columns: Any
    drop_incomplete: bool
    codes: Any = ()
    group_column: InitVar[Any] = None
    nouns: tuple[str, str] = ("row", "column")
    file: str = ""
    row_numbers: Sequence[int] | None = None
    notes: Sequence[str] = ()
    _recent: list[_Held] = field(default_factory=list)

    def __post_init__(self, group_column: Any) -> None:
        instance("drop_incomplete", self.drop_incomplete, bool)
        self.codes = missing_codes(self.codes)
        if len(self.names) <= (group_column is not None):
            raise DataError("a sample needs at least one variable")
        is_matrix = hasattr(self.columns, "shape")
        self.n = n = int(self.columns.shape[1] if is_matrix else len(self.columns[0]))
        for name, column in () if is_matrix else zip(self.names, self.columns, strict=True):
            if len(column) != n:
                raise DataError(f"{brief(name)} has {len(column):,} values, but {brief(self.names[0])} has {n:,}")
        if not n:
            raise DataError("a sample needs at least one observation")
        self.groups = None if group_column is None else self._taken_groups(group_column)
        if isinstance(scaled := self.columns, ScaledFloats) and not self.codes:
            rows = IntegerRows.of(scaled.mantissas, scaled.bound)
            error = DOUBLE[1] if scaled.bound >= 10 ** (DOUBLE[0] - 1) else 0.0
            self._recent.append(_Held(range(len(scaled)), rows, 10**scaled.places, [error] * len(scaled)))

    def _taken_groups(self, name: Any) -> Groups:
        if len(found := [k for k, own in enumerate(self.names) if str(own) == str(name)]) != 1:
            raise DataError(f"groups must name one of the columns {brief(list(self.names))}, not {brief(name)}")
        columns = [self.columns[k] for k in range(len(self.names))]
        groups = read_groups(self.names[found[0]], columns.pop(found[0]), self.codes)
        self.names, self.columns = tuple(own for own in self.names if str(own) != str(name)), columns
        return groups

    def moments(self, positions: list[int], means: Means) -> Moments:
        """Return the moments of some columns."""
        rational_means = means is None or set(map(type, means)) == {fmpq}
        for held in self._recent if rational_means else ():
            # With rows dropped, fewer columns may have more complete rows.
            if all(map(held.row.__contains__, positions)) and (
                held.rows.length == self.n or len(held.row) == len(positions)
            ):
                return held.moments(positions, means)
        cells = read_columns(self.columns, positions, self.n, self.codes, self._refuse)
        cells, groups = self._complete(cells.as_saved_floats() if self.file else cells, positions)
        if not rational_means or (cells.others is not None and not set(map(type, cells.others.flat)) <= {int, fmpq}):
            return _symbolic_moments(cells, means, groups)
        held = _Held(dict(zip(positions, count())), *_integer_rows(cells), cells.rounding.tolist(), groups)
        self._recent = [held, *self._recent][:_KEPT_MOMENTS]
        return held.moments(positions, means)

    def _complete(self, cells: Cells, positions: list[int]) -> tuple[Cells, Groups | None]:
        groups, missing = self.groups, cells.missing
        if groups and groups.numbers.min() < 0:
            missing = np.vstack(
                [np.zeros(cells.mantissas.shape, bool) if missing is None else missing, groups.numbers < 0]
            )
        if missing is None:
            return cells, groups
        incomplete = np.asarray(missing.any(axis=0))
        if not self.drop_incomplete:
            first, names = int(incomplete.argmax()), [*map(self.names.__getitem__, positions), groups and groups.name]
            raise DataError(
                f"{self._place(names[missing[:, first].argmax()], first)}: the value is missing. "
                f"{int(incomplete.sum()):,} of {self.n:,} observations lack a value that the model uses; "
                "to leave them out, pass drop_incomplete=True"
            )
        if incomplete.all():
            raise DataError("every observation lacks a value that the model uses")
        return cells.of_observations(~incomplete), groups and groups._replace(numbers=groups.numbers[~incomplete])

    def _refuse(self, position: int, observation: int, error: Exception) -> NoReturn:
        if isinstance(error, LimitError):
            raise LimitError(f"{self._place(self.names[position], observation)}: {error}") from None
        hint = "; if it marks a missing value, list it in missing=" * str(error).endswith("finite number")
        if hint and self.row_numbers and not observation:
            hint += f"; if this is a row of units, leave it out with skip_rows=[{self.row_numbers[0]}]"
        raise DataError(f"{self._place(self.names[position], observation)}: {error}{hint}") from None

    def _place(self, name: Any, observation: int) -> str:
        number = observation + 1 if self.row_numbers is None else self.row_numbers[observation]
        cell = f"{self.nouns[0]} {number}, {self.nouns[1]} {brief(name)}"
        return f"{self.file}, {cell}" if self.file else cell

    def __eq__(self, other: object) -> bool:
        """Whether the cells are the same numbers, however they were written."""
        return isinstance(other, Observations) and all(map(eq, self._contents(), other._contents()))

    def _contents(self) -> Iterator[Any]:
        yield len(self.names), self.drop_incomplete, self.codes, self.groups and self.groups.numbers.tolist()
        for position in range(len(self.names)):
            try:
                yield list(map(cell_value, self.columns[position][:]))
            except DataError:
                # A column of a file that cannot be converted.
                yield self.columns[position].text

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_recent": []}


def _symbolic_moments(cells: Cells, means: Means, groups: Groups | None) -> SymbolicMoments:
    """Return the moments of cells that are not all rational."""
    TERMS.check(400 * cells.mantissas.size, "a sample with symbols or irrational numbers")
    cells = cells.without_tails()
    others = np.zeros(cells.mantissas.shape, object) if cells.others is None else cells.others
    columns = zip(*(part.tolist() for part in np.broadcast_arrays(cells.mantissas, cells.places, others)), strict=True)
    values = [[x or m / fmpq(10) ** p for m, p, x in zip(*column, strict=True)] for column in columns]
    if not groups:
        return SymbolicMoments(values, means)
    moments = SymbolicMoments(centred([list(map(as_sympy, row)) for row in values], members := groups.members()), None)
    moments.estimated_means = len(members)
    return moments


def _integer_rows(cells: Cells) -> tuple[IntegerRows, int]:
    """Return rational cells as integers over a common denominator."""
    most = max(int(cells.places.max()), 0)
    if cells.others is None:
        shifts = most - cells.places
        if cells.tails is None and not shifts.any():
            return IntegerRows.of(cells.mantissas), 10**most
        if rows := IntegerRows.shifted(cells.mantissas, shifts, cells.tails):
            return rows, 10 ** (most + TAIL_DIGITS * (cells.tails is not None))
    job, size = "the data over their common denominator", cells.mantissas.size
    EXACT_BITS.check(size * (most - int(cells.places.min())) * 10 // 3, job)
    cells = cells.without_tails()
    most = max(int(cells.places.max()), 0)
    shifts = most - cells.places
    others = [] if cells.others is None else cells.others.reshape(-1).tolist()
    denominator = 10**most
    for below in {int(x.q) for x in others if x}:
        denominator = lcm(denominator, below)
        EXACT_BITS.check(size * denominator.bit_length(), job)
    EXACT_BITS.check(size * int(shifts.max()) * 10 // 3 + sum(x.height_bits() for x in others if x), job)
    factors = np.zeros(int(shifts.max()) + 1, object)
    for shift in np.unique(shifts).tolist():
        factors[shift] = denominator // 10**most * 10**shift
    integers = cells.mantissas * factors[shifts]
    if others:
        integers += np.array([int(x * denominator) for x in others], object).reshape(integers.shape)
    return IntegerRows.of(integers), denominator
