"""Take a private copy of a user's table or matrix, as columns, without reading its cells."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from rdag_exact.algebra.decimals import Array, ScaledFloats, scaled_floats
from rdag_exact.algebra.numbers import is_list_like, matrix_rows
from rdag_exact.errors import ArgumentError, DataError
from rdag_exact.errors.arguments import brief
from rdag_exact.errors.limits import Limit

OBSERVATIONS = Limit(1_000_000_000, "the number of observations")

CONSTRUCTORS = (
    "use Sample.from_table for named columns with one row an observation, "
    "or Sample.from_matrix(Y, variables=...) for the matrix Y with one row a variable"
)


def table_columns(table: Any) -> tuple[list[Any], list[Any]]:
    """Return the names and the columns of a mapping or a data frame."""
    if isinstance(table, Mapping):
        indexes = [x.index for x in table.values() if hasattr(getattr(x, "index", None), "equals")]
        if not all(indexes[0].equals(index) for index in indexes[1:]):
            raise DataError("the pandas columns have different indexes: align them in a data frame first")
        return list(table), [_column(name, values) for name, values in table.items()]
    if not hasattr(table, "collect_schema") and not hasattr(table, "columns"):
        raise ArgumentError(f"a {type(table).__name__} does not name its variables: {CONSTRUCTORS}")
    import narwhals

    try:
        frame = narwhals.from_native(table)
        frame = frame.collect() if isinstance(frame, narwhals.LazyFrame) else frame.clone()
    except (TypeError, ValueError) as error:
        raise DataError(f"the data frame cannot be read: {error}") from None
    names, n = list(frame.columns), len(frame)
    return names, [_FrameColumn(frame, name, n) for name in names]


@dataclass(frozen=True)
class _FrameColumn:
    frame: Any
    name: Any
    n: int

    def __len__(self) -> int:
        return self.n

    def __getitem__(self, rows: slice) -> Any:
        return _series_values(self.frame.get_column(self.name))[rows]


def _series_values(series: Any) -> Any:
    # With a blank among them, integers would pass through floats.
    kind = str(series.dtype)
    if kind.startswith("Float") or (kind.startswith(("Int", "UInt")) and "128" not in kind and not series.null_count()):
        return series.to_numpy()
    return series.to_list()


def _column(name: Any, values: Any) -> Any:
    if hasattr(values, "to_numpy") and hasattr(values, "dtype"):
        import narwhals

        values = narwhals.from_native(values, series_only=True, pass_through=True)
        values = _series_values(values) if isinstance(values, narwhals.Series) else values
    if isinstance(values, np.ndarray):
        if values.ndim != 1:
            raise DataError(f"column {brief(name)} must be a list of values, not an array of shape {values.shape}")
        return _copied(values)
    if getattr(values, "is_Matrix", False) and 1 in values.shape:
        return list(values)
    if not is_list_like(values) or isinstance(values, Mapping) or not hasattr(values, "__len__"):
        raise DataError(f"column {brief(name)} must be a list of values, not {brief(values)}")
    if isinstance(values, range):
        OBSERVATIONS.check((values.stop - values.start) // values.step)
        return values
    return list(values)


def _copied(values: Array) -> Array:
    if type(values) is not np.ndarray and np.ma.is_masked(values):
        cells = np.fromiter(np.asarray(values).flat, object).reshape(values.shape)
        cells[np.ma.getmaskarray(values)] = None
        return cells
    return np.array(values, order="C")


def matrix_columns(matrix: Any, name: str) -> Array | ScaledFloats | Sequence[Sequence[Any]]:
    """Return the rows of a matrix, which are the columns of its table."""
    if isinstance(matrix, np.ndarray) and matrix.ndim == 2:
        # Short decimals are read for little more than the cost of a copy.
        return (type(matrix) is np.ndarray and matrix.dtype == np.float64 and scaled_floats(matrix)) or _copied(matrix)
    if hasattr(matrix, "columns") or isinstance(matrix, Mapping):
        raise ArgumentError(f"a {type(matrix).__name__} names its columns: {CONSTRUCTORS}")
    if isinstance(matrix, list | tuple) and all(isinstance(row, np.ndarray) for row in matrix):
        return [_column(number, row) for number, row in enumerate(matrix, 1)]
    return matrix_rows(matrix, name)
