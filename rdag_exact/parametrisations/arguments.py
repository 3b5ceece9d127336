"""Checks of a model, and of values for its colours."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from rdag_exact.errors import ArgumentError, NotApplicableError
from rdag_exact.errors.arguments import brief, instance
from rdag_exact.models.colouring import Colour
from rdag_exact.models.directed import RDAG
from rdag_exact.models.path_diagram import without_diagrams
from rdag_exact.models.undirected import RCON


def require_directed(model: object, purpose: str) -> RDAG:
    """Return an RDAG. An RCON model is refused, as its orientations can give different answers."""
    model = without_diagrams(model, purpose)
    if isinstance(model, RCON):
        raise NotApplicableError(
            f"{purpose} needs directed edges, and an RCON model has none. find_orientation(model) decides whether it "
            "equals an RDAG model, and gives that as its .witness"
        )
    return instance("model", model, RDAG)


def values_by_colour(name: str, given: Any, keys: Sequence[Colour], convert: Callable[[Any], Any]) -> list[Any]:
    """Return a user's value for each colour. ``convert`` raises `ArgumentError` for one that it cannot take."""
    if not isinstance(given, Mapping):
        raise ArgumentError(f"{name} must be a mapping from colours to numbers, not {brief(given)}")
    known, values = set(keys), []
    if strangers := [key for key in given if key not in known]:
        raise ArgumentError(f"{name} has the key {brief(strangers[0])}, which is not among {brief(list(keys))}")
    for key in keys:
        try:
            if key not in given:
                raise ArgumentError("no value is given")
            values.append(convert(given[key]))
        except ArgumentError as error:
            raise ArgumentError(f"{name}, colour {brief(key)}: {error}") from None
    return values
