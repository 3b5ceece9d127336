"""Turn the columns that a model uses into exact numbers, and find the cells that are missing or unreadable."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from decimal import Decimal
from itertools import chain, groupby
from typing import Any, NamedTuple, NoReturn

import numpy as np
from flint import fmpq

from rdag_exact.algebra.decimals import MANTISSA_DIGITS, TAIL_DIGITS, Array, Decimals, read_floats, read_text
from rdag_exact.algebra.numbers import to_fmpq
from rdag_exact.errors import ArgumentError, LimitError
from rdag_exact.errors.arguments import brief

MISSING_TEXT = frozenset({"", ".", "na", "n/a", "#n/a", "<na>", "nan", "null", "#null!", "none"})

# For each type of float, narrowest first: the digits from which a decimal counts as computed and not as measured, and
# the relative error that it may then have gathered. That of float64 leaves room for cancellation.
DOUBLE = 14, 2.0**-44
FLOAT_FORMATS: dict[type, tuple[int, float]] = {np.float16: (4, 2.0**-9), np.float32: (7, 2.0**-21)}
FLOAT_FORMATS |= dict.fromkeys([float, np.float64, np.longdouble], DOUBLE)
_BATCH_CELLS, _EXACT_CELL_BYTES = 1 << 16, 600

Refusal = Callable[[int, int, Exception], NoReturn]


class Cells(NamedTuple):
    """Columns of a sample, one to a row of each array. A cell is its part of `Decimals`, plus ``others``.

    ``places`` has one column where each variable has one scale. ``others`` holds FLINT rationals and sympy
    expressions. ``rounding`` is each variable's relative error: zero unless it came as floats.
    """

    mantissas: Array
    places: Array
    rounding: Array
    others: Array | None = None
    missing: Array | None = None
    tails: Array | None = None

    def of_observations(self, kept: Array) -> Cells:
        """Keep some observations, which are complete."""
        places = self.places if self.places.shape[1] == 1 else self.places.compress(kept, axis=1)
        others, tails = (None if part is None else part.compress(kept, axis=1) for part in (self.others, self.tails))
        return Cells(self.mantissas.compress(kept, axis=1), places, self.rounding, others, None, tails)

    def as_saved_floats(self) -> Cells:
        """Give a rounding to each variable with decimals as long as those that programs save."""
        longest = np.maximum(self.mantissas.max(axis=1), -self.mantissas.min(axis=1))
        # Where only the last digits vary, a number is long through its offset, as a measurement can be.
        with np.errstate(all="ignore"):
            sizes = abs(self.mantissas[:, :1000]) / 10.0 ** self.places[:, :1000].astype(float)
        # A missing cell is held as 0.
        has_offset = sizes.min(axis=1, where=sizes > 0, initial=np.inf) > 0.999 * sizes.max(axis=1)
        digits, error = DOUBLE
        rounding = np.where(has_offset, error * (longest >= 10 ** (digits - 1)), saved_rounding(longest))
        return self._replace(rounding=rounding * (self.places.max(axis=1) > 0))

    def without_tails(self) -> Cells:
        """Hold the mantissas as Python integers, with the digits of their tails."""
        mantissas = self.mantissas.astype(np.int64).astype(object)
        if self.tails is None:
            return self._replace(mantissas=mantissas)
        mantissas = mantissas * 10**TAIL_DIGITS + self.tails
        return self._replace(mantissas=mantissas, places=self.places + TAIL_DIGITS, tails=None)


def saved_rounding(mantissa: Any) -> Any:
    """Allow a long decimal in a file 16 units of its last digit, within the errors of float64 and of float32."""
    digits, most = FLOAT_FORMATS[np.float32]
    return np.clip(16 / np.maximum(mantissa, 1), DOUBLE[1], most) * (mantissa >= 10 ** (digits - 1))


_FIELD_TYPES = (np.int64, np.int16, float, object, bool, np.int32)


def _stacked(blocks: Iterable[Cells], height: int) -> Cells:
    """Join blocks that hold ``height`` variables in all. Each is copied as it comes, so that its memory is reused."""
    wholes: list[Any] = [None] * len(_FIELD_TYPES)
    start = 0
    for block in blocks:
        if (end := start + len(block.mantissas)) - start == height:
            return block
        for k, part in enumerate(block):
            if part is not None:
                if (whole := wholes[k]) is None or whole.shape[1:] < part.shape[1:]:
                    wholes[k] = np.zeros((height, *part.shape[1:]), _FIELD_TYPES[k])
                    wholes[k][:start] = 0 if whole is None else whole[:start]
                wholes[k][start:end] = part
        start = end
    return Cells(*wholes)


@contextmanager
def within_memory(source: object) -> Iterator[None]:
    """The limits on data suit a large machine. Name the cause where a smaller one runs out."""
    try:
        yield
    except MemoryError:
        raise LimitError(f"there is not enough memory for {source}: use fewer rows or columns of it") from None


def missing_codes(given: Any) -> frozenset[Any]:
    """Return a user's codes for a missing value: numbers as FLINT rationals, and words in lower case."""
    if isinstance(given, str | bytes) or not isinstance(given, Iterable):
        given = [given]
    for code in (given := list(given)):
        if isinstance(code, str) and re.fullmatch(r"[-+\d.]*\d[,; ]+[-+\d.,; ]*\d", code):
            raise ArgumentError(f"missing= takes each code by itself, and with a decimal point, not {brief(code)}")
    return frozenset(value.strip().lower() if isinstance(value := cell_value(code), str) else value for code in given)


def read_columns(columns: Any, positions: list[int], n: int, codes: frozenset[Any], refuse: Refusal) -> Cells:
    """Read some columns. ``refuse(position, observation, error)`` raises the error for a cell."""
    if isinstance(columns, np.ndarray):
        whole = positions == list(range(len(columns)))
        return _read_array(columns if whole else columns[positions], positions, codes, refuse)
    return _stacked((_read_array(*batch, codes, refuse) for batch in _batches(columns, positions, n)), len(positions))


def _batches(columns: Any, positions: list[int], n: int) -> Iterator[tuple[Array, Sequence[int]]]:
    """Put short columns of one type together, as numpy's cost is then per call, not per cell."""
    step = max(_BATCH_CELLS // n, 1)
    for start in range(0, len(positions), step):
        batch = ((position, columns[position][:]) for position in positions[start : start + step])
        for _, alike in groupby(batch, lambda item: item[1].dtype.type if isinstance(item[1], np.ndarray) else None):
            some, values = zip(*alike, strict=True)
            yield _as_array(values), some


def _as_array(columns: Sequence[Any]) -> Array:
    if isinstance(columns[0], np.ndarray):
        return columns[0][None] if len(columns) == 1 else np.stack(columns)
    return np.fromiter(chain.from_iterable(columns), object).reshape(len(columns), -1)


def _read_array(values: Array, positions: Sequence[int], codes: frozenset[Any], refuse: Refusal) -> Cells:
    kinds = [{values.dtype.type}]
    if values.dtype == object:
        kinds = [set(map(type, row)) for row in values.tolist()]
        values = _narrowed(values, set.union(*kinds))
    mantissas, places, unread, tails = _read_decimals(values)
    rounding = np.zeros(len(values))
    for kind, (digits, error) in reversed(FLOAT_FORMATS.items()):
        if any(present := [kind in row for row in kinds]):
            rounding[present & _has_digits(mantissas, digits)] = error
    if isinstance(places, int):
        places = np.full((len(values), 1), places, np.int16)
    for code in (code for code in codes if isinstance(code, fmpq) and abs(code) < 10**300):
        # Floats find the cells that may be the code, which are then read one by one.
        with np.errstate(all="ignore"):
            near = np.isclose(mantissas / 10.0**places, float(code), 1e-12, 0)
        mantissas, tails = mantissas * ~near, None if tails is None else tails * ~near
        unread = near if unread is None else unread | near
    if unread is None:
        return Cells(mantissas, places, rounding, tails=tails)
    others, missing = None, _plainly_missing(values)
    # FLINT ends the process when it lacks memory, so numpy asks first.
    np.empty((np.count_nonzero(unread := unread & ~missing), _EXACT_CELL_BYTES), np.uint8)
    for i, j in np.argwhere(unread).tolist():
        try:
            number = exact_cell(values[i, j])
        except (ArgumentError, LimitError) as error:
            if (number := cell_value(values[i, j]).strip().lower()) not in codes:
                refuse(positions[i], j, error)
        if number is None or number in codes:
            missing[i, j] = True
        else:
            others = np.zeros(values.shape, object) if others is None else others
            others[i, j] = number
    return Cells(mantissas, places, rounding, others, missing if missing.any() else None, tails)


def _has_digits(mantissas: Array, digits: int) -> Array:
    """Whether each row has a mantissa of so many digits. The first few cells mostly settle that."""
    found = np.asarray(np.abs(mantissas[:, :8]).max(axis=1) >= 10 ** (digits - 1))
    return found if found.all() else np.maximum(mantissas.max(axis=1), -mantissas.min(axis=1)) >= 10 ** (digits - 1)


def _plainly_missing(values: Array) -> Array:
    if values.dtype.kind == "S":
        return np.asarray((values == b"") | (values == b"NA"))
    return np.isnan(values) if values.dtype.kind == "f" else np.zeros(values.shape, bool)


def _narrowed(values: Array, kinds: set[type]) -> Array:
    if kinds <= {float, np.float64}:
        return values.astype(float)
    if kinds <= {int, np.int64}:
        with suppress(OverflowError):
            return values.astype(np.int64)
    return values


def _read_decimals(values: Array) -> Decimals:
    if values.dtype.kind == "f":
        return read_floats(values)
    if values.dtype.kind in "iu":
        unread = (values >= 10**MANTISSA_DIGITS) | (values <= -(10**MANTISSA_DIGITS))
        return Decimals(np.where(unread, 0, values).astype(np.int64), 0, unread if unread.any() else None)
    if values.dtype.kind in "SU":
        return read_text(values)
    if values.dtype.kind in "OT":
        # In its legacy modes numpy prints too few digits.
        with np.printoptions(legacy=False):
            return read_text(np.array(list(map(_plain_text, values.flat)), "S").reshape(values.shape))
    return Decimals(np.zeros(values.shape, np.int64), 0, np.ones(values.shape, bool))


def _plain_text(cell: Any) -> str:
    """Return a cell as short text for the quick reader, or as text that it will leave unread."""
    kind = type(cell)
    if kind is not str:
        short = kind in FLOAT_FORMATS or kind is Decimal or (kind is int and abs(cell) < 10**MANTISSA_DIGITS)
        cell = str(cell) if short else ""
    return cell if len(cell) <= 40 and cell.isascii() and "\0" not in cell else ""


def exact_cell(cell: Any) -> Any:
    """Return a cell as a FLINT rational, as a sympy expression if it is not rational, or ``None`` if it is missing."""
    if isinstance(cell, bytes):
        cell = cell.decode(errors="replace")
    if isinstance(cell, str):
        return None if cell.strip().lower() in MISSING_TEXT else to_fmpq(str(cell))
    pandas, sympy = sys.modules.get("pandas"), sys.modules.get("sympy")
    if cell is None or cell is np.ma.masked or (pandas and cell is pandas.NA) or (sympy and cell is sympy.nan):
        return None
    if cell.is_nan() if isinstance(cell, Decimal) else isinstance(cell, float | np.inexact) and cell != cell:
        return None
    if isinstance(cell, complex | np.complexfloating):
        from rdag_exact.algebra.symbolic_ring import gaussian_rational

        cell, sympy = gaussian_rational(cell), sys.modules["sympy"]
    if sympy and isinstance(cell, sympy.Expr) and not cell.is_Number:
        from rdag_exact.algebra.symbolic_ring import irrational_parts

        irrational_parts(cell)
        return cell
    return to_fmpq(cell)


def cell_value(cell: Any) -> Any:
    """Return a cell as `exact_cell` does, or else as text."""
    try:
        return exact_cell(cell)
    except (ArgumentError, LimitError):
        return cell.decode(errors="replace") if isinstance(cell, bytes) else str(cell)
