"""Models in the DOT language, which Graphviz itself parses."""

import html
import json
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Mapping
from itertools import accumulate
from math import prod
from typing import Any, TypeAlias

from rdag_exact.display.dot import drawing_dot
from rdag_exact.display.escaping import visible
from rdag_exact.errors import ModelError
from rdag_exact.errors.limits import EDGES, NESTING

from ..colouring import Colour, Label
from ..draft import Draft
from ..graph_value import GraphValue
from ..pictures import OnBlocks, whole_drawing
from ..text.tokens import CYCLES_ALLOWED, cycle_text, permutation, read_word, statements, word
from ..text.writer import needs_cycles_line
from . import graphviz_process

Attributes: TypeAlias = dict[str, str]

_ARROWS = {(False, True): "->", (True, False): "<-", (True, True): "<->", (False, False): "--"}
# Strings, HTML labels and comments.
_FREE_TEXT = re.compile(
    r'"(?:[^"\\]|\\(?s:.))*+"?|(?<==)\s*+<(?:[^<>]|<[^<>]*+>)*+>|/\*(?:[^*]|\*(?!/))*+(?:\*/)?|(?://|#).*'
)
_OWN_DEFAULTS = {"style": "filled", "width": "0.45", "height": "0.45"}
_ATTRIBUTES = (
    *("label", "vertex", "variables", "colour", "color", "fillcolor", "tooltip"),
    *("dir", "arrowhead", "arrowtail", *_OWN_DEFAULTS),
)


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
    draft, graph = Draft(), _parsed(text)
    edges = [edge for edge in graph["edges"] if "invis" not in _value(edge[2], "style")]
    ends = {end for edge in edges for end in edge[:2]}
    nodes = {name: own for name, own in graph["nodes"].items() if name in ends or "invis" not in _value(own, "style")}
    label, links = _labels(nodes), [own for _, _, own in edges]
    is_own = graph["node_defaults"].items() >= _OWN_DEFAULTS.items()
    key = graph["colours"] or ("tooltip" if is_own and "v0" in nodes else "")
    if graph["colours"] not in ("", "none") and not any(key in own for own in [*nodes.values(), *links]):
        raise ModelError(f"the graph says colours={key}, but no node or edge has that attribute")
    draft.generators = [permutation(tokens, 1) for _, tokens in statements(_value(graph, "symmetry"))]
    for name, own in nodes.items():
        if variables := [token.value for _, row in statements(_value(own, "variables")) for token in row[::2]]:
            draft.blocks[label[name]] = variables
    for name, colour in zip(nodes, _colours([*nodes.values()], key, graph["node_defaults"], draft), strict=True):
        draft.add_vertex(label[name], colour)
    for (left, right, own), colour in zip(edges, _colours(links, key, graph["edge_defaults"], draft), strict=True):
        direction = _value(own, "dir") or ("forward" if graph["directed"] else "none")
        tail = _value(own, "arrowtail") if direction in ("back", "both") else "none"
        head = _value(own, "arrowhead") if direction in ("forward", "both") else "none"
        if "odot" in (tail, head):
            raise ModelError(f"a circle leaves the direction between {left} and {right} open")
        draft.add_edge(label[left], _ARROWS[tail != "none", head != "none"], label[right], colour)
    if not graph["directed"] and not draft.blocks:
        draft.first_line.setdefault("--", 0)
    return draft


def _parsed(text: str) -> Any:
    """Return what `graphviz_process` prints. Any complaint of Graphviz means that it read something else."""
    _check_outline(_FREE_TEXT.sub(lambda found: " x " if found[0][0] == '"' else " ", text))
    command = [sys.executable, "-P", "-W", "ignore", graphviz_process.__file__, *_ATTRIBUTES]
    done = subprocess.run(command, input=text.encode(errors="surrogatepass"), capture_output=True, check=False)
    complaints = re.findall(r"(?m)^(?:Error|Warning): (.{,120})", errors := done.stderr.decode(errors="replace"))
    if complaints or done.returncode:
        cause = next(iter(complaints or errors.splitlines()[-1:]), f"it ended with status {done.returncode}")
        raise ModelError(f"Graphviz cannot read this DOT graph: {cause}")
    return json.loads(done.stdout)


def _check_outline(code: str) -> None:
    """Refuse what Graphviz would pass over in silence, or take hours for. ``code`` has no strings or comments."""
    depths = list(accumulate(1 if mark == "{" else -1 for mark in re.findall("[{}]", code)))
    NESTING.check(max(depths, default=0), "this DOT graph")
    if 0 in depths[:-1] or (depths[-1:] == [0] and code.rpartition("}")[2].strip("; \t\r\n")):
        raise ModelError("the DOT text goes on after its graph; a file holds one model")
    if "<->" in code:
        raise ModelError("DOT has no arrow <->; write a -> b [dir=both] in a digraph")
    sets = re.findall(r"\{([^{}]*+)\}\s*+-[->]\s*+(?=\{([^{}]*+)\})", code)
    EDGES.check(sum(prod(len(set(re.findall(r"[\w.]+", own))) for own in pair) for pair in sets), "this DOT graph")


def _plain(text: str) -> str:
    # Graphviz fills a missing label with \N, the name of the node.
    return html.unescape(text.replace("\\\\", "\\")) if text != r"\N" else ""


def _value(attributes: Attributes, name: str) -> str:
    return _plain(attributes.get(name, ""))


def _labels(nodes: dict[str, Attributes]) -> dict[str, Label]:
    """Programs number their nodes and put the variable in ``label``, where people put a caption."""
    if all(_value(own, "vertex") or (name[-1:].isdigit() and _value(own, "label")) for name, own in nodes.items()):
        labels = []
        for name, own in nodes.items():
            first, *more = re.split(r"(?<!\\)\\n", own.get("label", ""))
            if more and not _value(own, "vertex") + _value(own, "variables"):
                raise ModelError(f"the label of {name} has several lines, so it may be a block of variables")
            labels.append(read_word(_value(own, "vertex") or _plain(first)))
        if len(set(labels)) == len(nodes):
            return dict(zip(nodes, labels, strict=True))
    labels = list(map(read_word, nodes))
    return dict(zip(nodes, labels if len(set(labels)) == len(nodes) else nodes, strict=True))


def _colours(members: list[Attributes], key: str, defaults: Attributes, draft: Draft) -> list[Colour]:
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
