"""The one reader of the symmetric matrices that users give: covariances, concentrations and parameters of laws."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
from flint import fmpq

from rdag_exact.algebra.numbers import as_sympy, to_fmpq, to_sympy
from rdag_exact.errors import ArgumentError
from rdag_exact.errors.arguments import brief

from .arrays import matrix_rows
from .cells import FLOAT_FORMATS, exact_cell

Numbers = Literal["rational", "real", "complex"]


class Symmetric(NamedTuple):
    """A symmetric or Hermitian matrix. ``rows[i][j]`` is a nonzero entry: a FLINT rational, or else a sympy expression.

    ``rounding`` is the relative error that floats may have left in the entries, and 0 for exact input.
    """

    rows: list[dict[int, Any]]
    rounding: float

    def dense(self) -> list[list[Any]]:
        """Return all entries, as sympy numbers and expressions."""
        zero = to_sympy(0)
        return [[as_sympy(row.get(j, zero)) for j in range(len(self.rows))] for row in self.rows]


def read_symmetric(
    matrix: Any, name: str, variables: Sequence[Any], numbers: Numbers = "real", rounding: float = 0
) -> Symmetric:
    """Read nested lists, an array, a sympy matrix, a frame or a sample's covariance, in the order of the variables.

    ``name`` is the matrix in a message. Unless ``numbers`` is "rational", entries may be irrational or hold real
    symbols. Floats that differ from their mirror image only by rounding are replaced by the mean of the two.
    """
    given = square_entries(matrix.covariance(variables) if hasattr(matrix, "moments") else matrix, name, variables)
    rows: list[dict[int, Any]] = [{} for _ in given]
    for i, row in enumerate(given):
        for j, value in row.items():
            try:
                if (entry := _entry(value, numbers)) != 0:
                    rows[i][j] = entry
            except ArgumentError as error:
                raise ArgumentError(f"{name}, row {variables[i]}, column {variables[j]}: {error}") from None
    rounding = rounding or _rounding(given)
    tolerance = to_fmpq(rounding) ** 2
    for i, row in enumerate(rows):
        for j, entry in list(row.items()):
            mirror = rows[j].get(i, fmpq(0))
            if isinstance(entry, fmpq) and isinstance(mirror, fmpq):
                if entry == mirror:
                    continue
                square = row.get(i, fmpq(0)) * rows[j].get(j, fmpq(0)) if rounding else None
                if isinstance(square, fmpq) and (entry - mirror) ** 2 <= tolerance * abs(square):
                    row[j] = rows[j][i] = (entry + mirror) / 2
                    if not row[j]:
                        del row[j], rows[j][i]
                    continue
            elif _are_conjugate(as_sympy(entry), as_sympy(mirror)):
                continue
            raise ArgumentError(f"{name} is not symmetric in row {variables[i]}, column {variables[j]}")
    return Symmetric(rows, rounding)


def square_entries(matrix: Any, name: str, variables: Sequence[Any]) -> list[dict[int, Any]]:
    """Return the entries of a square matrix as given, by row and column. A frame's labels are matched by name."""
    size = len(variables)
    if hasattr(matrix, "todok") and hasattr(matrix, "is_Matrix") and matrix.shape == (size, size):
        rows: list[dict[int, Any]] = [{} for _ in range(size)]
        for (i, j), value in matrix.todok().items():
            rows[i][j] = value
        return rows
    given = matrix_rows(matrix, name)
    if len(given) != size or len(given[0]) != size:
        shape = f"{len(given)} by {len(given[0]) if given else 0}"
        raise ArgumentError(f"{name} must be {size} by {size}, with a row for each variable, not {shape}")
    across = down = None
    if hasattr(matrix, "columns"):
        across = _order(matrix.columns, variables, name)
        # Row labels that name no variable, such as "row 1", say nothing of the order.
        if not set(map(str, variables)).isdisjoint(map(str, index := getattr(matrix, "index", ()))):
            down = _order(index, variables, name)
    columns = across or down or range(size)
    return [{j: given[i][k] for j, k in enumerate(columns)} for i in down or columns]


def _order(labels: Any, variables: Sequence[Any], name: str) -> list[int] | None:
    """Return where the labels have each variable, or ``None`` if they are pandas' default."""
    place = {str(label): k for k, label in enumerate(labels)}
    names = list(map(str, variables))
    if len(place) == len(names) and place.keys() == set(names):
        return [place[text] for text in names]
    if list(labels) == list(range(len(names))):
        return None
    raise ArgumentError(f"{name} has the labels {brief(list(labels))}, but the variables are {brief(list(variables))}")


def _entry(value: Any, numbers: Numbers) -> Any:
    if getattr(value, "is_Number", True) or not hasattr(value, "as_real_imag") or value.is_Matrix:
        if (value := exact_cell(value)) is None:
            raise ArgumentError("the value is missing")
    else:
        import sympy

        value = value.xreplace({x: to_sympy(to_fmpq(x)) for x in value.atoms(sympy.Float)})
    if isinstance(value, fmpq) or numbers == "rational":
        return to_fmpq(value)
    if numbers == "real" and value.is_number and value.is_real is not True:
        raise ArgumentError(f"{brief(value)} is not a real number")
    return value


def _rounding(given: list[dict[int, Any]]) -> float:
    """The rounding of the narrowest type of float that has a long decimal here. Short ones were typed or measured."""
    kinds = {kind for row in given for kind in map(type, row.values())}
    for kind, (digits, rounding) in FLOAT_FORMATS.items():
        values: Any = (x for row in given for x in row.values() if type(x) is kind)
        if kind in kinds and any(len(np.format_float_scientific(abs(x)).partition("e")[0]) > digits for x in values):
            return rounding
    return 0.0


def _are_conjugate(first: Any, second: Any) -> bool:
    import sympy

    if first == second and not first.has(sympy.I) and not (first.is_number and first.is_real is False):
        return True
    real = {x: sympy.Dummy(real=True) for x in first.free_symbols | second.free_symbols if not x.is_real}
    gap = sympy.cancel(first.xreplace(real) - sympy.conjugate(second.xreplace(real)))
    return bool(gap == 0 or (gap.is_number and gap.equals(0)))
