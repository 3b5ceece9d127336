"""Models in the DOT language, which Graphviz itself parses."""

import html
import re
from collections import Counter
from collections.abc import Mapping
from itertools import accumulate
from typing import Any

from rdag_exact.display.dot import drawing_dot
from rdag_exact.display.escaping import visible
from rdag_exact.errors.limits import NESTING

from ..colouring import Colour, Label
from ..draft import Draft
from ..graph_value import GraphValue
from ..pictures import OnBlocks, whole_drawing
from ..text.tokens import CYCLES_ALLOWED, cycle_text, permutation, read_word, statements, word
from ..text.writer import needs_cycles_line

_ARROWS = {(False, True): "->", (True, False): "<-", (True, True): "<->", (False, False): "--"}
_BRACE = re.compile(r'"(?:[^"\\]|\\.)*+"?|/\*(?:[^*]|\*(?!/))*+|(?://|#).*|([{}])')
_OWN_DEFAULTS = {"style": "filled", "width": "0.45", "height": "0.45"}


def dot_text(model: GraphValue) -> str:
    """Return the picture of a model, with further attributes wherever the picture alone would not give it back."""
    drawing = whole_drawing(model)
    if isinstance(model, OnBlocks):
        nodes = [{"vertex": _exact(block), "variables": ", ".join(map(word, v))} for block, v in model.blocks.items()]
        symmetry = "; ".join(map(cycle_text, model.generators))
        return drawing_dot(drawing, {"symmetry": symmetry}, nodes, [{}] * len(drawing.links))
    colours = _exact_names(model.vertex_colours, model.vertex_colour_names)
    nodes = [{"vertex": _exact(vertex)} | colour for vertex, colour in zip(model.vertices, colours, strict=True)]
    links = _exact_names(model.edge_colours, model.edge_colour_names)
    links += _exact_names(getattr(model, "covariance_colours", {}), getattr(model, "covariance_colour_names", {}))
    return f"// {CYCLES_ALLOWED}\n" * needs_cycles_line(model) + drawing_dot(drawing, {}, nodes, links)


def _exact(label: Label, shown: str = "") -> str:
    """Return the word for a label, or nothing if the text that the picture shows reads back as that word."""
    return word(label) if word(read_word(visible(shown or str(label)))) != word(label) or label == "" else ""


def _exact_names(colours: Mapping[Any, Colour], names: Mapping[Colour, str]) -> list[dict[str, str]]:
    return [
        {} if key == x or isinstance(key, tuple) else {"colour": _exact(key, names[key])} for x, key in colours.items()
    ]


def read_dot(text: str) -> Draft:
    """Collect the one graph of a text."""
    import pygraphviz

    draft = Draft()
    # Graphviz would silently return the first graph, or the part of one that it has read when its stack is full.
    depths = list(accumulate(1 if mark == "{" else -1 for mark in _BRACE.findall(text) if mark))
    NESTING.check(max(depths, default=0), "this DOT graph")
    if 0 in depths[:-1]:
        raise draft.error("the DOT text goes on after its graph; a file holds one model")
    try:
        graph = pygraphviz.AGraph(string=text)
    except (ValueError, TypeError):
        raise draft.error("Graphviz cannot read this DOT graph; `dot -Tcanon FILE` shows the place") from None
    is_own = dict(graph.node_attr).items() >= _OWN_DEFAULTS.items()
    nodes, edges = graph.nodes(), [edge for edge in graph.edges() if "invis" not in _value(edge, "style")]
    label = _labels(nodes, draft)
    key = graph.graph_attr.get("colours") or ("tooltip" if is_own and "v0" in nodes else "")
    draft.generators = [permutation(tokens, 1) for _, tokens in statements(_plain(graph.graph_attr.get("symmetry")))]
    for node in nodes:
        if variables := [token.value for _, row in statements(_value(node, "variables")) for token in row[::2]]:
            draft.blocks[label[node]] = variables
    for node, colour in zip(nodes, _colours(nodes, key, graph.node_attr, draft), strict=True):
        draft.add_vertex(label[node], colour)
    for edge, colour in zip(edges, _colours(edges, key, graph.edge_attr, draft), strict=True):
        direction = _value(edge, "dir") or ("forward" if graph.is_directed() else "none")
        tail = _value(edge, "arrowtail") if direction in ("back", "both") else "none"
        head = _value(edge, "arrowhead") if direction in ("forward", "both") else "none"
        if "odot" in (tail, head):
            raise draft.error(f"a circle leaves the direction between {edge[0]} and {edge[1]} open")
        draft.add_edge(label[edge[0]], _ARROWS[tail != "none", head != "none"], label[edge[1]], colour)
    if not graph.is_directed() and not draft.blocks:
        draft.first_line.setdefault("--", 0)
    return draft


def _plain(text: str | None) -> str:
    # Graphviz fills a missing label with \N, the name of the node.
    return html.unescape(text.replace("\\\\", "\\")) if text and text != r"\N" else ""


def _value(member: Any, attribute: str) -> str:
    return _plain(member.attr.get(attribute))


def _labels(nodes: list[Any], draft: Draft) -> dict[str, Label]:
    """Programs number their nodes and put the variable in ``label``, where people put a caption."""
    if all(_value(node, "vertex") or (node[-1:].isdigit() and _value(node, "label")) for node in nodes):
        for node in nodes:
            if re.search(r"(?<!\\)\\n", node.attr["label"]) and not _value(node, "vertex") + _value(node, "variables"):
                raise draft.error(f"the label of {node} has several lines, so it may be a block of variables")
        first_lines = (_plain(re.split(r"(?<!\\)\\n", node.attr["label"])[0]) for node in nodes)
        labels = [read_word(_value(node, "vertex") or line) for node, line in zip(nodes, first_lines, strict=True)]
        if len(set(labels)) == len(nodes):
            return dict(zip(nodes, labels, strict=True))
    labels = [read_word(str(node)) for node in nodes]
    return dict(zip(nodes, labels if len(set(labels)) == len(nodes) else map(str, nodes), strict=True))


def _colours(members: list[Any], key: str, defaults: Any, draft: Draft) -> list[Colour]:
    """Read the attribute that holds the colours. Ink that several members share may be meant so, or be decoration."""
    if not key and not any(_value(member, "colour") for member in members):
        for ink in "color", "fillcolor", "label":
            counts = Counter(_value(member, ink) for member in members)
            shared = [value for value, count in counts.items() if count > 1 and value]
            if shared and list(counts) != [defaults.get(ink)]:
                raise draft.error(
                    f"several nodes or edges have {ink}={shared[0]}; put the line colours={ink} inside the graph "
                    "if that makes their parameters equal, and colours=none if it is decoration"
                )
    texts = (_value(member, "colour") or _value(member, key or "colour") for member in members)
    return [read_word(text) if text and not draft.blocks else None for text in texts]
