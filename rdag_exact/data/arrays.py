"""Unpack users' vectors and matrices (lists, numpy, pandas, polars, Arrow, sympy) without changing a number."""

from array import array
from collections.abc import Iterable
from typing import Any, TypeGuard

import numpy as np

from rdag_exact.errors import ArgumentError
from rdag_exact.errors.arguments import brief


def is_list_like(value: Any) -> TypeGuard[Iterable[Any]]:
    """Whether a value lists its items in order. Text, sets and dicts iterate over something else."""
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | set | frozenset | dict)


def own_values(vector: Any) -> Any:
    """Return a copy of a typed vector, such as a series or an Arrow array, as a numpy array. Others stay as they are.

    Iterating would widen a float32, and numpy alone would turn integers beside a missing value into floats.
    """
    is_arrow = hasattr(vector, "to_pylist")
    if not (is_arrow or isinstance(vector, array) or (hasattr(vector, "dtype") and hasattr(vector, "__array__"))):
        return vector
    if type(vector) is np.ndarray:
        return vector.copy()
    if isinstance(vector, np.ma.MaskedArray) and np.ma.is_masked(vector):
        cells = np.fromiter(np.asarray(vector).flat, object).reshape(vector.shape)
        cells[np.ma.getmaskarray(vector)] = None
        return cells
    stored = _element_type(vector.type if is_arrow else getattr(vector, "dtype", np.float64))
    vector = vector.cast(stored) if is_arrow else vector
    name = {"float": "float32", "double": "float64", "halffloat": "float16"}.get(str(stored), str(stored).lower())
    if name.endswith("int128") or ((values := np.asarray(vector)).dtype.kind == "f" and "int" in name):
        return np.fromiter(vector.to_pylist() if is_arrow else vector, object)
    return values.astype(name) if name in ("float16", "float32") and values.dtype.kind == "f" else values.copy()


def _element_type(kind: Any) -> Any:
    """Look through sparse, categorical and dictionary types."""
    kind = getattr(kind, "pyarrow_dtype", kind)
    kind = getattr(getattr(kind, "categories", None), "dtype", kind)
    return getattr(kind, "value_type", getattr(kind, "subtype", kind))


def matrix_rows(matrix: Any, name: str) -> list[list[Any]]:
    """Return the rows of any kind of matrix, with its entries as they are."""
    if hasattr(matrix, "columns") and hasattr(matrix, "to_numpy"):
        # As a whole, a frame would bring its columns to one type.
        columns = [column for _, column in matrix.items()] if hasattr(matrix, "items") else matrix.iter_columns()
        matrix = list(zip(*map(own_values, columns), strict=True))
    elif isinstance(matrix, np.ndarray):
        # `tolist` would widen a float32, and so change the decimal that it stands for.
        matrix = np.asarray(matrix) if isinstance(matrix, np.matrix) else matrix
        matrix = matrix if matrix.ndim else None
    elif hasattr(matrix, "tolist"):
        matrix = matrix.tolist()
    given: list[Any] = list(matrix) if is_list_like(matrix) else [None]
    if not all(map(is_list_like, given)):
        raise ArgumentError(f"{name} must be a matrix or a list of rows, not {brief(matrix)}")
    rows = [list(own_values(row)) for row in given]
    for number, row in enumerate(rows, 1):
        if len(row) != len(rows[0]):
            raise ArgumentError(f"row {number} of {name} has {len(row)} entries, but row 1 has {len(rows[0])}")
    return rows


def resembles_covariance(block: Any) -> bool:
    """Whether a block is a definite matrix or its lower triangle, with more digits than could agree by chance."""
    block = block[:30, :30]
    block = np.where(np.isnan(block) & ~np.tri(len(block), dtype=bool), 0, block)
    lower, upper = np.tril(block, -1), np.tril(block.T, -1)
    has_unit_diagonal = (block.diagonal() == 1).all()
    # Correlations that were typed may have a slip, and need not be definite.
    is_mirrored = not upper.any() or (lower != upper).sum() <= 1
    if has_unit_diagonal and is_mirrored and np.abs(block).max() <= 1 and len(set(lower[lower % 1 > 0])) > 2:
        return True
    if not np.isfinite(block).all() or (upper.any() and not np.allclose(lower, upper, rtol=1e-6, atol=0)):
        return False
    # Designs and ratings have symmetric blocks of small whole numbers.
    digits = sum(len(f"{x:e}".split("e")[0].strip("-0")) - 1 for x in set(lower.flat) if x % 1 or abs(x) > 100)
    if digits + has_unit_diagonal * len(block) < (5 if upper.any() else 12):
        return False
    return bool(np.linalg.eigvalsh(block)[0] > 0)
