"""A directed model without ties in the syntax of dagitty."""

import re

from rdag_exact.errors import NotApplicableError
from rdag_exact.errors.arguments import brief

from ..colouring import Label
from ..graph_value import GraphValue


def dagitty_syntax(model: GraphValue) -> str:
    """Return a line for each vertex and each edge."""
    graph = model.numbered
    if model.kind == "RCON":
        raise NotApplicableError("dagitty has no undirected models, so only directed models have a form")
    if model.dimension < graph.size + len(graph.tails) + len(graph.covariances):
        raise NotApplicableError("dagitty has no equal parameters; to drop the colours, export model.uncoloured()")
    names = list(map(_name, model.vertices))
    if len({name.strip('"') for name in names}) < len(names):
        raise NotApplicableError("two vertices have the same label as text, so dagitty would merge them")
    edges = (f"{names[i]} -> {names[j]}" for i, j in zip(graph.tails, graph.heads, strict=True))
    covariances = (f"{names[i]} <-> {names[j]}" for i, j, _ in graph.covariances)
    return "\n".join(["dag {", *names, *edges, *covariances, "}", ""])


def _name(label: Label) -> str:
    text = str(label)
    if "\\" in text or not text.isprintable():
        raise NotApplicableError(f"dagitty cannot escape the characters of {brief(label)}; use relabelled")
    is_bare = re.fullmatch(r"[0-9]+" if isinstance(label, int) else r"[A-Za-z_.][0-9A-Za-z_.]*", text)
    return text if is_bare else '"' + text.replace('"', r"\"") + '"'
