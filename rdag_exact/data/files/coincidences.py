"""Count the digits by which some rows agree with statistics of the others. d digits agree by chance once in 10^d times.

docs/data.md states the rule. Floats serve here: they only decide whether to ask the user.
"""

from collections.abc import Sequence

import numpy as np

from rdag_exact.algebra.decimals import Array

ENOUGH = 3
"""The digits that show rows to be summaries."""
STANDING_OUT = 2
"""The digits that it is worth if a value or a label looks unlike the data's."""
# Fewer digits in a cell count as none, as columns are not independent: ratings of 3 throughout are common.
_FEWEST = 1.5


def evidence(data: Array, rows: Array, units: Array, finer: Array, named: Sequence[str], *, apart: bool) -> float:
    """Return the digits that agree, less one for each row and each cell that disagrees.

    ``units`` are the values of the rows' last printed digits, and ``finer`` marks those beyond the data's. ``named``
    has the statistic that each row's label names, if any. ``apart`` says that the labels look unlike the data's.
    """
    kinds, values = zip(*_statistics(data), strict=True)
    filled = ~np.isnan(rows)
    # Anything small rounds to 0, so a 0 must be exact. The axes are statistics, rows and columns.
    agree = np.abs(np.array(values)[:, None] - rows) <= np.where(rows, 0.501 * units + 1e-12 * np.abs(rows), 1e-12)
    if not (3 * agree.sum(axis=2) >= filled.sum(axis=1).clip(1)).any():
        return -len(rows)
    digits = np.where(agree, _digits(data, rows, units, finer, apart), -1 * filled).sum(axis=2)
    as_named = (np.array(kinds)[:, None] == np.array(named)) & (agree == filled).all(axis=2) & filled.any(axis=1)
    digits = np.maximum(digits + (ENOUGH + 1) * as_named, 0)
    # Each row counts for one statistic, and each statistic for one row.
    return float(min(digits.max(axis=0).sum(), digits.max(axis=1).sum())) - len(rows)


def _digits(data: Array, rows: Array, units: Array, finer: Array, apart: bool) -> Array:
    """How hard each cell is to guess, from its column's usual change between rows down to its step."""
    low, high = np.fmin.reduce(data), np.fmax.reduce(data)
    # A column of 150, 175 and 200 moves in steps of 25.
    above, own = (np.nan_to_num(np.round(1e6 * (x - low))).astype(np.int64) for x in (data, rows))
    steps = np.fmax(np.gcd(np.gcd.reduce(above), own) / 1e6, units)
    # Sorted data change by less than they spread. In a few rows, one code such as -999 makes most changes large.
    change = np.fmin(_median(np.abs(np.diff(data, axis=0))), 2 * _median(np.abs(data - _median(data))))
    largest = np.fmax(high, -low)
    large = (np.abs(rows) > 1.5 * largest) & (len(data) > max(len(rows), 2))
    chances = steps / 2 / np.where(large, np.abs(rows) - largest, np.nan_to_num(change))
    chances = np.fmax(chances, (data[:, None] == rows).mean(axis=0))
    digits = np.fmax(-np.log10(chances), 0) + STANDING_OUT * (finer | large)
    # Sorted data repeat their first and last values.
    return np.where(apart | ((digits >= _FEWEST) & (rows != data[0]) & (rows != data[-1])), digits, 0)


def _statistics(data: Array) -> list[tuple[str, Array]]:
    """The usual statistics of each column, in the variants of R, pandas, SPSS and Excel."""
    present = data == data
    n, total = present.sum(axis=0), data.sum(axis=0, where=present)
    squares = (centred := data - (mean := total / n)) ** 2
    m2, m3, m4 = (x.sum(axis=0, where=present) / n for x in (squares, squares * centred, squares**2))
    sd, skewness, kurtosis = np.sqrt(m2 * n / (n - 1)), m3 / m2**1.5, m4 / m2**2
    adjusted = skewness * np.sqrt(n * (n - 1)) / (n - 2), ((n + 1) * (kurtosis - 3) + 6) * (n - 1) / (n - 2) / (n - 3)
    low, q1, median, q3, high = _quantiles(data, [0, 0.25, 0.5, 0.75, 1])
    mad = _median(np.abs(data - median))
    by_kind = {
        "count": [n],
        "sum": [total],
        "mean": [mean],
        "deviation": [sd, np.sqrt(m2)],
        "spread": [sd**2, m2, sd / np.sqrt(n)],
        "range": [high - low, q3 - q1],
        "min": [low],
        "max": [high],
        "quartile": [q1, median, q3],
        "other": [skewness, kurtosis, kurtosis - 3, *adjusted, sd / mean, 100 * sd / mean, mad, 1.4826 * mad],
    }
    return [(kind, values) for kind, variants in by_kind.items() for values in variants]


def _median(data: Array) -> Array:
    return np.asarray(_quantiles(data, [0.5])[0])


def _quantiles(data: Array, levels: list[float]) -> Array:
    """As `np.nanquantile`, which is ten times slower on a small table, and warns of an empty column."""
    ordered, places = np.sort(data, axis=0), np.outer(levels, np.maximum((data == data).sum(axis=0) - 1, 0))
    low, high = (ordered[end(places).astype(int), np.arange(data.shape[1])] for end in (np.floor, np.ceil))
    return np.asarray(low + (high - low) * (places % 1))
