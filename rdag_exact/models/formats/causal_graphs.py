"""The graphs of dagitty and Tetrad. Neither has colours."""

import re
from itertools import product

from rdag_exact.errors.arguments import brief
from rdag_exact.errors.limits import EDGES

from ..colouring import Label
from ..draft import Draft
from ..text.tokens import lines_of, read_word

_DAGITTY_TOKEN = re.compile(
    r"""(?P<skip>[\s;,]+|\w+\s*=\s*(?:"[^"]*"|[\w.]+))|(?P<options>\[(?:"[^"]*"|[^]"])*+\])"""
    r"""|(?P<arrow>[<@-]-[>@-]?|->)|(?P<name>"(?:[^"\\]|\\.)*+"|[\w.]+)|(?P<mark>.)"""
)
_TETRAD_EDGE = re.compile(r"\s*(?:\d+\.\s+)?(\S+)\s+([<o-]-[>o-])\s+(\S+)(?:\s.*)?")
_TETRAD_ARROWS = {"-->": "->", "<--": "<-", "---": "--", "<->": "<->"}
_UNSETTLED = "leaves the direction of an edge open, so the graph is a class of models; choose one of them"


def read_dagitty(text: str) -> Draft:
    """Collect ``dag { a -> b <- {c d} }``. Of the options, only ``latent`` and ``selected`` matter."""
    start, end = text.index("{") + 1, len(text.rstrip()) - 1
    draft = Draft(line=text.count("\n", 0, start) + 1)
    left: list[Label] = []
    braced: list[Label] | None = None
    arrow = ""
    for token in _DAGITTY_TOKEN.finditer(text, start, end):
        ends = None
        if token["name"]:
            ends = [read_word(token[0])]
            draft.vertices.setdefault(ends[0], None)
            if braced is not None:
                braced.append(ends.pop())
        elif token[0] == "{" and braced is None:
            braced = []
        elif token[0] == "}" and braced:
            ends, braced = braced, None
        elif token["arrow"] and "@" in token[0]:
            raise draft.error(f"{token[0]} {_UNSETTLED}")
        elif token[0] in ("->", "<-", "--", "<->") and left and not arrow and braced is None:
            arrow = token[0]
        elif token["options"]:
            options = set(re.findall(r"\w+", re.sub('"[^"]*"', "", token[0])))
            if options & {"latent", "unobserved", "l", "u"}:
                raise draft.error("a variable is latent, but every vertex of a model is observed")
            if "selected" in options:
                raise draft.error("the sample is selected on a variable, but a model describes the whole population")
        elif not token["skip"]:
            raise draft.error(f"unexpected {brief(token[0])} in a dagitty graph")
        if ends:
            EDGES.check(len(draft.edges) + len(left) * len(ends) * bool(arrow), f"line {draft.line}")
            for one, other in product(left if arrow else (), ends):
                draft.add_edge(one, arrow, other)
            left, arrow = ends, ""
        draft.line += token[0].count("\n")
    if arrow or braced is not None or text[end] != "}":
        raise draft.error("the dagitty graph is cut short, or something follows its closing brace")
    return draft


def read_tetrad(text: str) -> Draft:
    """Collect the sections ``Graph Nodes:`` and ``Graph Edges:``. Later sections hold scores and notes."""
    draft, section = Draft(), ""
    for draft.line, line in enumerate(map(str.strip, lines_of(text)), start=1):
        if line.endswith(":") or line.startswith(("Ambiguous triples", "Underline triples", "Dotted underline")):
            section = line.title()
        elif line and section == "Graph Nodes:" and not _TETRAD_EDGE.fullmatch(line):
            for name in filter(None, re.split(r"[;,\s]+", line)):
                if name.startswith("("):
                    raise draft.error(f"{name} is latent, but every vertex of a model is observed")
                draft.add_vertex(read_word(name), None)
        elif line and (section == "Graph Edges:" or _TETRAD_EDGE.fullmatch(line)):
            edge = _TETRAD_EDGE.fullmatch(line)
            if not edge or not draft.vertices.keys() >= {read_word(edge[1]), read_word(edge[3])}:
                raise draft.error(f"expected an edge between listed nodes, such as '1. a --> b', found {brief(line)}")
            if edge[2] not in _TETRAD_ARROWS:
                raise draft.error(f"{edge[2]} {_UNSETTLED}")
            draft.add_edge(read_word(edge[1]), _TETRAD_ARROWS[edge[2]], read_word(edge[3]))
    return draft
