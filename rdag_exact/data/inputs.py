"""Take a private copy of a user's table or matrix, as columns, without reading its cells."""

import sys
from collections.abc import Mapping
from itertools import islice
from typing import Any

import numpy as np

from rdag_exact.algebra.decimals import scaled_floats
from rdag_exact.errors import ArgumentError, DataError
from rdag_exact.errors.arguments import brief
from rdag_exact.errors.limits import CELLS

from .arrays import is_list_like, matrix_rows, own_values, resembles_covariance
from .statistic_names import RUN, only_names_statistic

CONSTRUCTORS = (
    "use Sample.from_table for named columns with one row an observation, "
    "or Sample.from_matrix(Y, variables=...) for the matrix Y with one row a variable"
)


def is_table(value: object) -> bool:
    """Whether a value names its columns."""
    # Asking a lazy frame for its columns would compute them.
    return isinstance(value, Mapping) or hasattr(value, "collect_schema") or hasattr(value, "columns")


def table_columns(table: Any) -> tuple[tuple[Any, ...], Any]:
    """Return the names and the columns of a mapping or a data frame."""
    pandas = sys.modules.get("pandas")
    if isinstance(table, Mapping):
        indexes = [x.index for x in table.values() if pandas and isinstance(x, pandas.Series)]
        if not all(indexes[0].equals(index) for index in indexes[1:]):
            raise DataError("the pandas columns have different indexes: align them in a data frame first")
        return tuple(table), [_column(name, values) for name, values in table.items()]
    # Directly, as narwhals would cost more than a small fit, and refuses a name that comes twice.
    if pandas and isinstance(table, pandas.DataFrame):
        _refuse_matrix(table)
        kinds, names = set(types := table.dtypes.tolist()), tuple(table.columns.tolist())
        if table.index.dtype.kind == "O":
            _refuse_summaries(table.index)
        if types and types[0].kind == "O":
            _refuse_summaries(table.iloc[:, 0].array)
        if len(kinds) == 1 and isinstance(kind := kinds.pop(), np.dtype) and kind.kind in "fi":
            return names, matrix_columns(table.to_numpy().T, "the frame")
        return names, [own_values(column) for _, column in table.items()]
    if hasattr(table, "column_names") and hasattr(table, "to_pylist"):
        return tuple(table.column_names), list(map(own_values, table.columns))
    if not is_table(table):
        raise ArgumentError(f"a {type(table).__name__} does not name its variables: {CONSTRUCTORS}")
    import narwhals

    try:
        frame = narwhals.from_native(table)
        frame = frame.collect() if isinstance(frame, narwhals.LazyFrame) else frame
    except (TypeError, ValueError) as error:
        raise DataError(f"the data frame cannot be read: {error}") from None
    _refuse_matrix(frame)
    if frame.columns and (first := frame.get_column(frame.columns[0])).dtype == narwhals.String:
        _refuse_summaries(first)
    return tuple(frame.columns), [own_values(frame.get_column(name)) for name in frame.columns]


def _refuse_matrix(frame: Any) -> None:
    """A covariance matrix shows by its row labels, or by its digits: polars has no row labels."""
    if frame.shape[0] != frame.shape[1] or len(frame) < 2:
        return
    values, index = frame.to_numpy(), getattr(frame, "index", None)
    is_symmetric = values.dtype.kind == "f" and np.allclose(values, values.T, 1e-9, 0)
    # Rows and columns that are merely numbered say nothing.
    labelled = index is not None and index.equals(frame.columns) and (index.dtype.kind != "i" or is_symmetric)
    if labelled or (is_symmetric and resembles_covariance(values)):
        sign = "this frame's rows are labelled like its columns" if labelled else "this frame's values are symmetric"
        raise DataError(
            f"{sign}, as in a covariance or correlation matrix: use Sample.from_covariance. If the rows are "
            "observations after all, pass its columns as a dict"
        )


def _refuse_summaries(labels: Any) -> None:
    """Rows that were added to a frame, or made by ``describe()``, keep their labels."""
    ends = {label for label in (*labels[:1], *labels[max(len(labels) - RUN, 0) :]) if isinstance(label, str)}
    for label in sorted(filter(only_names_statistic, ends)):
        if sum(isinstance(x, str) and x == label for x in labels) == 1:
            raise DataError(
                f"this frame's row {brief(label)} looks like a total or a summary and not an observation: drop it. "
                "If it is an observation after all, pass the frame's columns as a dict"
            )


def _column(name: Any, values: Any) -> Any:
    if isinstance(values := own_values(values), np.ndarray):
        if values.ndim != 1:
            raise DataError(f"column {brief(name)} must be a list of values, not an array of shape {values.shape}")
        return values
    if getattr(values, "is_Matrix", False) and 1 in values.shape:
        return list(values)
    if not is_list_like(values) or isinstance(values, Mapping) or not hasattr(values, "__len__"):
        raise DataError(f"column {brief(name)} must be a list of values, not {brief(values)}")
    if isinstance(values, range):
        CELLS.check((values.stop - values.start) // values.step, f"column {brief(name)}")
        return values
    return list(values)


def matrix_columns(matrix: Any, name: str) -> Any:
    """Return the rows of a matrix, which are the columns of its table."""
    if isinstance(matrix, np.ndarray) and matrix.ndim == 2:
        CELLS.check(matrix.size, name)
        # Short decimals are read for little more than the cost of a copy.
        plain = type(matrix) is np.ndarray and matrix.dtype == np.float64
        return (plain and scaled_floats(matrix)) or own_values(matrix)
    if hasattr(matrix, "columns") or isinstance(matrix, Mapping):
        raise ArgumentError(f"a {type(matrix).__name__} names its columns: {CONSTRUCTORS}")
    if isinstance(matrix, list | tuple) and all(hasattr(row, "__array__") for row in matrix):
        return table_columns(dict(enumerate(matrix, 1)))[1]
    return matrix_rows(matrix, name)


def row_names(variables: Any, size: int) -> tuple[Any, ...]:
    """Return the names that a user gives to the rows of a matrix."""
    if not is_list_like(variables):
        raise ArgumentError(f"variables must list the name of each of the {size:,} rows, not {brief(variables)}")
    names = tuple(islice(variables, size + 1))
    if len(names) != size:
        found = f"more than {size:,}" if len(names) > size else f"{len(names):,}"
        raise DataError(f"the matrix has {size:,} rows, one for each variable, but {found} variables are named")
    if not isinstance(variables, range) and len(set(map(str, names))) < size:
        raise DataError(f"variables names one variable twice: {brief(list(names))}")
    return names
