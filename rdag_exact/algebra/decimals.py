"""Read whole arrays of floats or text as exact decimals, at numpy's speed.

Each reader settles the common cells and marks the others, which `to_fmpq` then reads one at a time.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np

Array: TypeAlias = np.ndarray[Any, Any]

MANTISSA_DIGITS = 18
# The powers of ten that a float holds exactly.
_POWERS = np.array([float(10**k) for k in range(23)])
# Cells to a step: the temporary arrays then stay in the processor's cache.
_STEP = 1 << 14
_WIDEST_TEXT = 40


class Decimals(NamedTuple):
    """Cells worth ``mantissas / 10**places``, except where ``unread`` is true: there both are zero."""

    mantissas: Array
    places: Array | int
    unread: Array | None = None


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
    """Return for each float64 the shortest decimal that gives it back, as ``repr`` would."""
    if scaled := scaled_floats(values):
        return Decimals(scaled.mantissas, scaled.places)
    with np.errstate(all="ignore"):
        return _in_steps(_shortest_decimals, values)


def read_text(cells: Array) -> Decimals:
    """Return the cells of a text array that are plain decimals, such as ``-1.50`` or ``2e-3``."""
    return _in_steps(_parsed, cells)


def _in_steps(read: Any, cells: Array) -> Decimals:
    flat = cells.reshape(-1)
    results = [np.empty(flat.size, kind) for kind in (np.int64, np.int16, bool)]
    for start in range(0, flat.size, _STEP):
        mantissas, places, settled = read(flat[start : start + _STEP])
        for result, part in zip(results, (mantissas * settled, places * settled, ~settled), strict=True):
            result[start : start + _STEP] = part
    mantissas, places, unread = (result.reshape(cells.shape) for result in results)
    return Decimals(mantissas, places, unread if unread.any() else None)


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


def _shortest_decimals(values: Array) -> tuple[Array, Array, Array]:
    """Scale each float to 17 digits without error, then round to 15, 16 or 17, whichever first stays in its gap."""
    size = np.abs(values)
    settled = (size >= 1e-6) & (size < 1e16)
    size = np.where(settled, size, 3.0)
    places = np.clip(16 - np.floor(np.log10(size)), 0, 22).astype(np.int64)
    high, low = _exact_product(size, _POWERS[places])
    whole = high.astype(np.int64)
    hundreds = whole // 100 * 100
    rest = (whole - hundreds) + low
    # Below a power of two the gap is half as wide. Those of up to 15 digits are caught at distance 0.
    reach = np.where(np.frexp(size)[0] == 0.5, 1e-3, np.spacing(size) * _POWERS[places] / 2)
    chosen, found = np.zeros_like(rest), np.zeros_like(settled)
    for unit in 100, 10, 1:
        nearest = np.rint(rest / unit) * unit
        distance = np.abs(rest - nearest)
        # `rest` is off by less than 1e-13, so only a near tie is in doubt.
        settled &= found | ((np.abs(distance - reach) > 1e-9) & (np.abs(distance - unit / 2) > 1e-9))
        chosen = np.where(found, chosen, nearest)
        found |= (distance < reach) & ((reach > 0.5) | (unit == 100))
    settled &= found & (high > 1e16 - 2) & (high < 1e17)
    mantissas = (hundreds + chosen.astype(np.int64)) * np.where(values < 0, -1, 1)
    return mantissas * settled, places * settled, settled | (values == 0)


def _exact_product(left: Array, right: Array) -> tuple[Array, Array]:
    """Dekker's product: the rounded result, and exactly what rounding left out."""
    (a, b), (c, d) = _halves(left), _halves(right)
    product = left * right
    return product, ((a * c - product) + a * d + b * c) + b * d


def _halves(values: Array) -> tuple[Array, Array]:
    spread = values * (2**27 + 1)
    high = spread - (spread - values)
    return high, values - high


def _parsed(cells: Array) -> tuple[Array, Array, Array]:
    """Read all cells together, one character position at a time."""
    lengths = np.strings.str_len(cells)
    width = min(max(int(lengths.max()), 1), _WIDEST_TEXT)
    kind, code = ("S", np.uint8) if cells.dtype.kind == "S" else ("U", np.uint32)
    codes = cells.astype(f"{kind}{width}").view(code).reshape(-1, width)
    mantissas = np.zeros(len(cells), np.int64)
    places, digits, exponents, exponent_digits, taken = np.zeros((5, len(cells)), np.int16)
    pointed, raised, lowered, started, any_digit = np.zeros((5, len(cells)), bool)
    may_sign = np.ones(len(cells), bool)
    for character in np.minimum(codes, 255).astype(np.uint8).T.copy():
        value = character - np.uint8(ord("0"))
        digit, minus = value < 10, character == ord("-")
        main = digit & ~raised
        mantissas *= main * np.uint8(9) + np.uint8(1)
        mantissas += value * main
        any_digit |= main
        started |= main & (value > 0)
        digits += main & started
        places += main & pointed
        if raised.any():
            exponents = np.where(digit & raised, exponents * 10 + value, exponents)
            exponent_digits += digit & raised
            lowered |= minus & raised
        point = (character == ord(".")) & ~(pointed | raised)
        mark = (character | 32 == ord("e")) & ~raised
        taken += digit | point | mark | (may_sign & (minus | (character == ord("+"))))
        pointed |= point
        raised |= mark
        may_sign = mark
    settled = (taken == lengths) & any_digit & (digits <= MANTISSA_DIGITS)
    settled &= ~raised | ((exponent_digits > 0) & (exponent_digits <= 3))
    places += np.where(lowered, exponents, -exponents)
    return np.where(codes[:, 0] == ord("-"), -mantissas, mantissas), places, settled
