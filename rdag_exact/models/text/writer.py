"""The writer of the text format."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import groupby
from typing import Any

from rdag_exact.errors import ModelError
from rdag_exact.errors.arguments import brief

from ..colouring import Colour, is_unnamed
from ..graph_value import GraphValue
from .tokens import word

_MOST_SHOWN_IN_FULL = 60


def graph_text(model: GraphValue) -> str:
    """Return a text that reads back as the model, with its vertices in the same order."""
    label = distinct_words("vertices", model.vertices)
    arrow = "--" if model.kind == "RCON" else "->"
    vertex_names = _names("vertex colours", model.vertex_classes)
    edge_names = _names("edge colours", model.edge_classes)
    # A colour's line is repeated where another colour interrupts it, since that keeps the order of the vertices.
    vertices = ((vertex_names[colour], label[vertex]) for vertex, colour in model.vertex_colours.items())
    edges = (
        (edge_names[colour], f"{label[tail]} {arrow} {label[head]}")
        for colour, members in model.edge_classes.items()
        for tail, head in members
    )
    return "\n".join([*_lines(vertices), *_lines(edges)])


def distinct_words(what: str, labels: Iterable[Any]) -> dict[Any, str]:
    """Return the word for each label, and refuse two labels that would be read back as one."""
    owners: dict[str, Any] = {}
    for label in labels:
        first = owners.setdefault(word(label), label)
        if first is not label:
            raise ModelError(f"the {what} {brief(first)} and {brief(label)} would both be written as {word(label)}")
    return {label: text for text, label in owners.items()}


def _names(what: str, classes: Mapping[Colour, tuple[Any, ...]]) -> dict[Colour, str]:
    named = distinct_words(what, (key for key, members in classes.items() if not is_unnamed(key, members)))
    return {key: f"{named[key]}: " if key in named else "" for key in classes}


def _lines(members: Iterable[tuple[str, str]]) -> Iterator[str]:
    for name, run in groupby(members, lambda member: member[0]):
        yield name + ", ".join(text for _, text in run)


def summary(model: GraphValue, text: Callable[[], str]) -> str:
    """Return the call that rebuilds a small model, or the sizes of a large one."""
    kind = type(model).__name__
    if len(model.vertices) + len(model.edges) <= _MOST_SHOWN_IN_FULL:
        try:
            return f"{kind}.parse({'; '.join(text().splitlines())!r})"
        except ModelError:
            pass
    sizes = len(model.vertices), len(model.vertex_colour_keys), len(model.edges), len(model.edge_colour_keys)
    return "<{}: {:,} vertices in {:,} colours, {:,} edges in {:,} colours>".format(kind, *sizes)
