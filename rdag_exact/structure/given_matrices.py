"""Read a user's matrix, or values by colour, exactly and against a model."""

from collections.abc import Mapping
from typing import Any

import sympy
from flint import fmpq

from rdag_exact.algebra.numbers import to_fmpq, to_sympy
from rdag_exact.data.symmetric import read_symmetric, square_entries
from rdag_exact.errors import ArgumentError
from rdag_exact.errors.arguments import brief
from rdag_exact.models.coloured_graph import ColouredGraph
from rdag_exact.models.colouring import Colour
from rdag_exact.structure.patterns import Rows


def _number(model: ColouredGraph, value: Any, name: str, i: int, j: int) -> fmpq:
    try:
        return to_fmpq(value)
    except ArgumentError as error:
        raise ArgumentError(f"{name}, row {model.vertices[i]}, column {model.vertices[j]}: {error}") from None


def symmetric_rows(model: ColouredGraph, matrix: Any, name: str) -> Rows:
    """Return a symmetric rational matrix as sparse rows."""
    return read_symmetric(matrix, name, model.vertices, "rational").rows


def cholesky_rows(model: ColouredGraph, matrix: Any) -> Rows:
    """Return the rows of a Cholesky factor as those of an LDL decomposition, which clears their square roots."""
    rows = []
    for i, given in enumerate(square_entries(matrix, "cholesky", model.vertices)):
        row = {
            j: x if isinstance(x, sympy.Expr) and not x.is_Number else to_sympy(_number(model, x, "cholesky", i, j))
            for j, x in given.items()
        }
        if not (diagonal := row.get(i)):
            raise ArgumentError(f"cholesky has 0 on its diagonal, in row {model.vertices[i]}")
        if strays := [j for j, x in row.items() if x != 0 and j != i and j not in model.numbered.incoming[i]]:
            edge = model.edge_text((model.vertices[strays[0]], model.vertices[i]))
            raise ArgumentError(f"cholesky has an entry for the edge {edge}, which the model does not have")
        quotients = {j: x**2 if i == j else x / diagonal for j, x in row.items()}
        if not all(x.is_Rational for x in quotients.values()):
            raise ArgumentError(f"row {model.vertices[i]} of cholesky must be a square root times rational numbers")
        rows.append({j: to_fmpq(x) for j, x in quotients.items()})
    return rows


def values_by_colour(name: str, given: Any, keys: tuple[Colour, ...]) -> list[fmpq]:
    """Return one rational number for each colour."""
    if not isinstance(given, Mapping):
        raise ArgumentError(f"{name} must be a mapping from colours to numbers, not {brief(given)}")
    known = set(keys)
    if strangers := [key for key in given if key not in known]:
        raise ArgumentError(f"{name} has the key {brief(strangers[0])}, which is not among {brief(list(keys))}")
    values = []
    for key in keys:
        try:
            if key not in given:
                raise ArgumentError("no value is given")
            values.append(to_fmpq(given[key]))
        except ArgumentError as error:
            raise ArgumentError(f"{name}, colour {brief(key)}: {error}") from None
    return values
