"""The writer of the text format."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import groupby
from typing import Any

from rdag_exact.errors import ModelError
from rdag_exact.errors.arguments import brief

from ..colouring import Colour, is_unnamed
from ..graph_value import GraphValue
from .tokens import CYCLES_ALLOWED, word

_MOST_SHOWN_IN_FULL = 60


def graph_text(model: GraphValue) -> str:
    """Return a text that reads back as the model, with its vertices in the same order. Each colour has one line."""
    label = distinct_words("vertices", model.vertices)
    lines = [CYCLES_ALLOWED] if needs_cycles_line(model) else []
    if [vertex for members in model.vertex_classes.values() for vertex in members] != list(model.vertices):
        lines.append(f"order {', '.join(label.values())}")
    lines += _lines("vertex", model.vertex_classes, label.__getitem__)
    arrow = "--" if model.kind == "RCON" else "->"
    lines += _lines("edge", model.edge_classes, lambda edge: f"{label[edge[0]]} {arrow} {label[edge[1]]}")
    covariances = getattr(model, "covariance_classes", {})
    return "\n".join(
        [*lines, *_lines("covariance", covariances, lambda edge: f"{label[edge[0]]} <-> {label[edge[1]]}")]
    )


def needs_cycles_line(model: GraphValue) -> bool:
    """Whether a file must say that cycles are allowed, to be read as this path diagram."""
    return model.kind == "PathDiagram" and (not model.numbered.covariances or model.numbered.cycle is not None)


def distinct_words(what: str, labels: Iterable[Any]) -> dict[Any, str]:
    """Return the word for each label, and refuse two labels that would be read back as one."""
    owners: dict[str, Any] = {}
    for label in labels:
        first = owners.setdefault(word(label), label)
        if first is not label:
            raise ModelError(f"the {what} {brief(first)} and {brief(label)} would both be written as {word(label)}")
    return {label: text for text, label in owners.items()}


def _lines(owner: str, classes: Mapping[Colour, tuple[Any, ...]], text_of: Callable[[Any], str]) -> Iterator[str]:
    """Yield a line for each named colour, and one for each run of members that have their own."""
    named = distinct_words(f"{owner} colours", (key for key, own in classes.items() if not is_unnamed(key, own)))
    for name, run in groupby(classes, named.get):
        yield (f"{name}: " if name else "") + ", ".join(text_of(member) for key in run for member in classes[key])


def summary(model: GraphValue, text: Callable[[], str]) -> str:
    """Return the call that rebuilds a small model, or the sizes of a large one."""
    kind = type(model).__name__
    if len(model.vertices) + len(model.edges) + len(model.numbered.covariances) <= _MOST_SHOWN_IN_FULL:
        try:
            return f"{kind}.parse({'; '.join(text().splitlines())!r})"
        except ModelError:
            pass
    sizes = len(model.vertices), len(model.vertex_colour_keys), len(model.edges), len(model.edge_colour_keys)
    more = f", {len(model.numbered.covariances):,} covariances" * bool(model.numbered.covariances)
    return "<{}: {:,} vertices in {:,} colours, {:,} edges in {:,} colours{}>".format(kind, *sizes, more)
