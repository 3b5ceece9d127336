"""Read whole arrays of floats or text as exact decimals, at numpy's speed.

Each reader settles the common cells and marks the others, which `to_fmpq` then reads one at a time.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from math import frexp, log10
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from flint import fmpq

Array: TypeAlias = np.ndarray[Any, Any]

MANTISSA_DIGITS = 18
TAIL_DIGITS = 6
# The powers of ten that a float holds exactly.
_POWERS = np.array([float(10**k) for k in range(23)])
# Cells to a step: the temporary arrays then stay in the processor's cache.
_STEP = 1 << 14
_WIDEST_TEXT = 40
# The scales of floats from about 1e-24 to 1e24. Others are printed and read as text.
_PLACES = range(-8, 41)
# Twice the rounding error of a scaled float.
_NEAR_TIE = 2.0**-19


class Decimals(NamedTuple):
    """Cells worth ``(mantissas + tails / 10**6) / 10**places``, except where ``unread`` is true: there all are zero.

    Tails hold the digits that an int64 has no room for, as in the 19 that ``numpy.savetxt`` writes.
    """

    mantissas: Array
    places: Array | int
    unread: Array | None = None
    tails: Array | None = None


@dataclass(eq=False)
class ScaledFloats:
    """An array of floats, held as ``mantissas / 10**places``. No mantissa is larger than ``bound``."""

    mantissas: Array
    places: int
    bound: int

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of the array."""
        return tuple(self.mantissas.shape)

    def __len__(self) -> int:
        return len(self.mantissas)

    def __getitem__(self, row: int) -> Array:
        return np.asarray(self.mantissas[row] / _POWERS[self.places])


def read_floats(values: Array) -> Decimals:
    """Return for each finite float the shortest decimal that gives it back in its own precision."""
    if values.dtype != np.float64:
        return _as_printed(values)
    if scaled := scaled_floats(values):
        return Decimals(scaled.mantissas, scaled.places)
    with np.errstate(all="ignore"):
        return _in_steps(_shortest_decimals, values)


def read_text(cells: Array) -> Decimals:
    """Return the cells of a text array that are plain decimals, such as ``-1.50`` or ``2e-3``."""
    return _in_steps(_parsed, cells)


def split_lines(text: str) -> Any:
    """Return lines as an array of bytes, making no object of each; or as a list, if one is long or not ASCII."""
    pieces, start = [], 0
    while start <= len(text):
        end = found if (found := text.find("\n", start + 8 * _STEP)) > 0 else len(text)
        characters = f"\n{text[start:end]}\n{' ' * _WIDEST_TEXT}".encode()
        breaks = np.flatnonzero(np.frombuffer(characters, np.uint8) == ord("\n"))
        lengths = breaks[1:] - breaks[:-1] - 1
        if (width := max(int(lengths.max()), 1)) > _WIDEST_TEXT or not characters.isascii() or b"\0" in characters:
            return text.split("\n")
        # Item k of this view is the text after character k.
        cells = np.ndarray(len(characters) - width, f"S{width}", characters, 1, (1,))[breaks[:-1]]
        cells.view(np.uint8).reshape(-1, width)[:] *= np.tri(width + 1, width, -1, np.uint8).take(lengths, axis=0)
        pieces.append(cells)
        start = end + 1
    return np.concatenate(pieces)


def _as_printed(values: Array) -> Decimals:
    # In its legacy modes numpy prints too few digits.
    with np.printoptions(legacy=False):
        return _in_steps(lambda part: _parsed(part.astype(f"S{_WIDEST_TEXT}")), values)


def _in_steps(read: Callable[[Array], Decimals], cells: Array) -> Decimals:
    flat = cells.reshape(-1)
    wholes: list[Any] = [None] * len(Decimals._fields)
    for start in range(0, flat.size, _STEP):
        for k, part in enumerate(read(flat[start : start + _STEP])):
            if isinstance(part, np.ndarray):
                wholes[k] = np.zeros(cells.shape, part.dtype) if wholes[k] is None else wholes[k]
                wholes[k].reshape(-1)[start : start + _STEP] = part
    return Decimals(*wholes)


def scaled_floats(values: Array) -> ScaledFloats | None:
    """Try one scale for all. Two decimals of at most 15 digits never share a float, so a match is the shortest."""
    flat, mantissas = values.reshape(-1), np.empty(values.size)
    places, start, largest = _places(flat[:4], 0), 0, 0.0
    while start < flat.size:
        part, scaled = flat[start : start + _STEP], mantissas[start : start + _STEP]
        size = float(np.maximum.reduce(np.abs(part, scaled)))
        if places >= len(_POWERS) or not size * 10.0**places < 1e15:
            return None
        np.rint(np.multiply(part, power := _POWERS[places], scaled), scaled)
        if np.count_nonzero(wrong := scaled / power != part):
            places, start = _places(part[wrong][:16], places + 1), 0
        else:
            start, largest = start + _STEP, max(largest, size)
    return ScaledFloats(mantissas.reshape(values.shape), places, int(largest * 10.0**places) + 2)


def _places(values: Array, least: int) -> int:
    for value in values.tolist():
        digits, _, exponent = repr(value).partition("e")
        least = max(least, len(digits.partition(".")[2].rstrip("0")) - int(exponent or 0))
    return least


def _shortest_decimals(values: Array) -> Decimals:
    """Scale the gap between floats to lie from 1 to 10. Take the multiple of 10 in it, or else the nearest integer.

    docs/mathematics/estimation.md bounds the rounding.
    """
    bits = values.view(np.int64)
    exponents = bits >> 52 & 0x7FF
    places, leading, trailing, reach = (table.take(exponents) for table in _scales())
    head = (bits & -(1 << 27)).view(float)
    whole = (head * leading).astype(np.int64)
    tens = whole // 10 * 10
    rest = (values - head) * leading + values * trailing + (whole - tens)
    chosen, shorter = np.rint(rest), np.rint(rest * 0.1) * 10
    distance = np.abs(rest - shorter)
    settled = (np.abs(rest - chosen) < 0.5 - _NEAR_TIE) & (np.abs(distance - reach) > _NEAR_TIE)
    # Below a power of two the gap is half as wide.
    settled &= (bits << 12 != 0) | (distance < 0.125)
    chosen += (shorter - chosen) * (distance < reach)
    mantissas, unread = tens + chosen.astype(np.int64), None
    if not settled.all():
        mantissas[~settled], places[~settled], unread = 0, 0, ~np.isfinite(values)
        if len(others := np.flatnonzero(~(settled | unread) & (values != 0))):
            mantissas[others], places[others], left, _ = _as_printed(values[others])
            unread[others] = False if left is None else left
    return Decimals(mantissas, places, unread if unread is not None and unread.any() else None)


@cache
def _scales() -> tuple[Array, ...]:
    """For each exponent field: the decimal places p, the first 26 bits of 10^p, its other bits, and half the gap."""
    exponents = np.arange(2048) - 1075
    places, parts = np.ceil(-exponents * log10(2)).astype(np.int16), np.full((2, 2048), np.nan)
    for p in _PLACES:
        unit = fmpq(2) ** (frexp(10.0**p)[1] - 26)
        leading = (fmpq(10) ** p / unit + fmpq(1, 2)).floor() * unit
        parts[:, places == p] = [[float(leading)], [float(fmpq(10) ** p - leading)]]
    return places, *parts, np.ldexp(parts.sum(axis=0), exponents - 1)


def _parsed(cells: Array) -> Decimals:
    """Read all cells together. Each is a column of a matrix of characters, and positions in it count from 1."""
    lengths = np.strings.str_len(cells)
    width = min(max(int(lengths.max()), 1), _WIDEST_TEXT)
    kind, code = ("S", np.uint8) if cells.dtype.kind == "S" else ("U", np.uint32)
    codes = np.ascontiguousarray(cells, f"{kind}{width}").view(code).reshape(-1, width)
    text = np.ascontiguousarray((codes if kind == "S" else np.minimum(codes, 255)).T, np.uint8)
    position = np.arange(1, width + 1, dtype=np.uint8)[:, None]

    def last(found: Array) -> Array:
        return np.asarray((found * position).max(axis=0))

    values = text - np.uint8(ord("0"))
    digit, negative = values < 10, text[0] == ord("-")
    point, mark = last(text == ord(".")), last(text | 32 == ord("e"))
    # Each character must be accounted for, so a second point, mark or sign leaves the cell unread.
    taken = _count(digit) + (point > 0) + (negative | (text[0] == ord("+")))
    places, settled = np.zeros(len(cells), np.int16), np.ones(len(cells), bool)
    if len(raised := np.flatnonzero(mark)):
        sign = text[np.minimum(mark[raised], width - 1), raised]
        exponent = digit.take(raised, axis=1) & (position > mark[raised])
        taken[raised] += np.uint8(1) + ((sign == ord("-")) | (sign == ord("+")))
        settled[raised] = (_count(exponent) > 0) & (_count(exponent) <= 3) & (point[raised] < mark[raised])
        places[raised] = _number(values.take(raised, axis=1), exponent) * np.where(sign == ord("-"), 1, -1)
        digit &= position <= mark - np.uint8(1)
    digits = _count(digit)
    settled &= (taken == lengths) & (digits > 0)
    places += _count(digit & (position > point)) * (point > 0)
    signs, tails = (1 - 2 * negative.view(np.int8)) * settled, None
    if digits.max() > MANTISSA_DIGITS:
        first = width + 1 - last((digit & (values > 0))[::-1])
        end = first + MANTISSA_DIGITS + ((first < point) & (point < first + MANTISSA_DIGITS))
        if (extra := _count(tail := digit & (position >= end))).any():
            settled &= extra <= TAIL_DIGITS
            signs *= settled
            factors = _POWERS.take(TAIL_DIGITS - extra, mode="clip")
            tails = (_number(values, tail) * signs * factors).astype(np.int32)
            places -= extra
            digit &= ~tail
    return Decimals(_number(values, digit) * signs, places * settled, None if settled.all() else ~settled, tails)


def _count(found: Array) -> Array:
    return np.asarray(found.view(np.uint8).sum(axis=0, dtype=np.uint8))


def _number(values: Array, chosen: Array) -> Array:
    """Read the chosen digits of each column as a number. Neighbours are joined in pairs, in the narrowest type."""
    values, factors = values * chosen, chosen * np.uint8(9) + np.uint8(1)
    for kind in np.uint8, np.uint16, np.uint32, np.int64, np.int64, np.int64:
        if pairs := len(values) // 2:
            odd = values[1::2], factors[1::2]
            values, factors = values[::2].astype(kind), factors[::2].astype(kind)
            values[:pairs] *= odd[1]
            values[:pairs] += odd[0]
            factors[:pairs] *= odd[1]
    return np.asarray(values[0], np.int64)
