"""Columns that a user adds to a table."""

from collections.abc import Callable, Container, Mapping, Sequence
from typing import Any, TypeAlias

from rdag_exact import structure
from rdag_exact.errors import ArgumentError
from rdag_exact.errors.arguments import brief, instance, one_of
from rdag_exact.search.user_functions import checked_function

Columns: TypeAlias = Mapping[str, Callable[[Any], Any]] | Sequence[str] | None


def _dimension(model: Any) -> int:
    return int(model.dimension)


def _class_size(model: Any) -> int | None:
    """The number of coloured DAGs on the same labels with the same distributions, or ``None`` if it is not proved."""
    if model.kind == "RCON" and not structure.find_orientation(model):
        return 0
    members = structure.equivalent_models(model)
    return len(members) if members.proved else None


# Columns that need each model built, and so are computed only when they are named.
ON_REQUEST = {"dimension": _dimension, "class_size": _class_size}


def new_columns(argument: str, named: Any, taken: Container[str]) -> dict[str, Any]:
    """Return a user's mapping whose keys will head columns, or refuse it."""
    if not isinstance(named, Mapping):
        raise ArgumentError(f"{argument} must map names to values, not be {brief(named)}")
    for name in named:
        if instance(f"a name in {argument}", name, str) in taken:
            raise ArgumentError(f"the name {name!r} is taken by a built-in column")
    return dict(named)


def own_columns(columns: Any, taken: Container[str]) -> dict[str, Callable[[Any], Any]]:
    """Return the function of each column that a user gave or named."""
    if isinstance(columns, list | tuple) and all(isinstance(name, str) for name in columns):
        columns = {name: ON_REQUEST[one_of("a column given by name", name, ON_REQUEST)] for name in columns}
    named = new_columns("columns", {} if columns is None else columns, taken)
    return {name: checked_function(f"the column {name!r}", function) for name, function in named.items()}
