"""Read a user's matrix, or values by colour, exactly and against a model."""

from collections.abc import Mapping
from typing import Any

import sympy
from flint import fmpq

from rdag_exact.algebra.numbers import matrix_rows, to_fmpq, to_sympy
from rdag_exact.errors import ArgumentError
from rdag_exact.errors.arguments import brief
from rdag_exact.models.coloured_graph import ColouredGraph
from rdag_exact.models.colouring import Colour
from rdag_exact.parametrisations.evaluation import Rows


def _square(model: ColouredGraph, matrix: Any, name: str) -> Rows:
    """Return sparse rows of the entries as given, in the order of the vertices."""
    size = len(model.vertices)
    if isinstance(matrix, sympy.MatrixBase) and matrix.shape == (size, size):
        rows: Rows = [{} for _ in range(size)]
        for (i, j), value in matrix.todok().items():
            rows[i][j] = value
        return rows
    given = matrix_rows(matrix, name)
    if len(given) != size or len(given[0]) != size:
        shape = f"{len(given)} by {len(given[0]) if given else 0}"
        raise ArgumentError(f"{name} must be {size} by {size}, with a row for each vertex, not {shape}")
    across = _places(model, getattr(matrix, "columns", None), name)
    down = _places(model, matrix.index, name) if hasattr(matrix, "columns") and hasattr(matrix, "index") else None
    columns = across or down or range(size)
    return [{j: given[i][k] for j, k in enumerate(columns)} for i in down or columns]


def _places(model: ColouredGraph, labels: Any, name: str) -> list[int] | None:
    """Return where a data frame has each vertex, or ``None`` if it has no labels of its own."""
    if labels is None:
        return None
    place = {str(label): k for k, label in enumerate(labels)}
    names = list(map(str, model.vertices))
    if len(place) == len(names) and place.keys() == set(names):
        return [place[text] for text in names]
    if list(labels) == list(range(len(names))):
        return None
    raise ArgumentError(f"{name} has the labels {brief(list(labels))}, but the vertices are {brief(model.vertices)}")


def _number(model: ColouredGraph, value: Any, name: str, i: int, j: int) -> fmpq:
    try:
        return to_fmpq(value)
    except ArgumentError as error:
        raise ArgumentError(f"{name}, row {model.vertices[i]}, column {model.vertices[j]}: {error}") from None


def symmetric_rows(model: ColouredGraph, matrix: Any, name: str) -> Rows:
    """Return a symmetric rational matrix as sparse rows."""
    rows = [
        {j: number for j, value in row.items() if (number := _number(model, value, name, i, j))}
        for i, row in enumerate(_square(model, matrix, name))
    ]
    for i, row in enumerate(rows):
        for j, value in row.items():
            if rows[j].get(i, 0) != value:
                raise ArgumentError(f"{name} is not symmetric in row {model.vertices[i]}, column {model.vertices[j]}")
    return rows


def cholesky_rows(model: ColouredGraph, matrix: Any) -> Rows:
    """Return the rows of a Cholesky factor as those of an LDL decomposition, which clears their square roots."""
    rows = []
    for i, given in enumerate(_square(model, matrix, "cholesky")):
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
