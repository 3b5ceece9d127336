"""A directed model in the syntax of the R package lavaan, which semopy reads too."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from math import comb
from typing import Any

from rdag_exact.errors import NotApplicableError
from rdag_exact.errors.limits import EDGES

from ..colouring import Colour, is_unnamed
from ..graph_value import GraphValue
from ..text.tokens import CYCLES_ALLOWED, word
from ..text.writer import needs_cycles_line

_RESERVED = re.compile(
    r"if|else|repeat|while|function|for|in|next|break|TRUE|FALSE|NULL|Inf|NaN|NA(_(integer|real|complex|character)_)?"
)
# As a multiplier, each of these is a constant to R, or a number to semopy.
_NOT_LABELS = re.compile(r"pi|T|F|\.\.[.\d]+|(?i:nan|inf|infinity)")


def lavaan_syntax(model: GraphValue) -> str:
    """Return one regression for each vertex with parents, then the variances and covariances, free or zero."""
    if model.kind == "RCON":
        raise NotApplicableError("lavaan has no syntax for equal concentrations, so only directed models have a form")
    graph = model.numbered
    taken: set[str] = set()
    lines = [f"# {CYCLES_ALLOWED}"] if needs_cycles_line(model) else []
    variables = _r_names("vertex", model.vertices, taken, lines)
    coefficients = _multipliers("edge colour", model.edge_classes, taken, lines)
    variances = _multipliers("vertex colour", model.vertex_classes, taken, lines)
    covariances = _multipliers("covariance colour", getattr(model, "covariance_classes", {}), taken, lines)
    for child, parents in enumerate(graph.incoming):
        if parents:
            terms = (coefficients[colour] + variables[parent] for parent, colour in parents.items())
            lines.append(f"{variables[child]} ~ {' + '.join(terms)}")
    lines += [f"{v} ~~ {variances[colour]}{v}" for v, colour in zip(variables, graph.vertex_colour, strict=True)]
    lines += [f"{variables[i]} ~~ {covariances[colour]}{variables[j]}" for i, j, colour in graph.covariances]
    return "\n".join([*lines, *_zero_covariances(model, variables), ""])


def _zero_covariances(model: GraphValue, variables: list[str]) -> list[str]:
    """Unless told otherwise, ``sem`` frees the covariances among the sources, and those among the sinks."""
    graph = model.numbered
    sources = [vertex for vertex, parents in enumerate(graph.incoming) if not parents]
    sinks = [vertex for vertex, children in enumerate(graph.outgoing) if not children]
    EDGES.check(comb(len(sources), 2) + comb(len(sinks), 2), "the covariances that lavaan must fix at zero")
    partners = {vertex: sources[place + 1 :] for place, vertex in enumerate(sources)}
    for place, vertex in enumerate(sinks):
        partners[vertex] = sorted({*partners.get(vertex, ()), *sinks[place + 1 :]})
    free = {(i, j) for i, j, _ in graph.covariances}
    partners = {i: [j for j in others if (i, j) not in free] for i, others in partners.items()}
    return [
        f"{variables[vertex]} ~~ {' + '.join('0*' + variables[other] for other in others)}"
        for vertex, others in partners.items()
        if others
    ]


def _multipliers(kind: str, classes: Mapping[Colour, Sequence[Any]], taken: set[str], comments: list[str]) -> list[str]:
    """Return ``name*`` for each named colour, and nothing for the others."""
    named = [colour for colour, members in classes.items() if not is_unnamed(colour, members)]
    names = dict(zip(named, _r_names(kind, named, taken, comments), strict=True))
    return [f"{names[colour]}*" if colour in names else "" for colour in classes]


def _r_names(kind: str, labels: Sequence[Any], taken: set[str], comments: list[str]) -> list[str]:
    """Return new names that lavaan accepts, and add a comment for each that differs from its label.

    ``read.csv`` numbers clashing names in the order of the file's columns, which is unknown here. Such labels get
    names that it never gives, so that R asks for the columns to be renamed and cannot swap them.
    """
    names = [_make_name(str(label)) for label in labels]
    claims, suffixes = Counter(names), Counter[str]()
    for place, (label, stem) in enumerate(zip(labels, list(names), strict=True)):
        is_barred = stem == "efa" or (kind != "vertex" and _NOT_LABELS.fullmatch(stem))
        if is_barred or stem in taken or (claims[stem] > 1 and label != stem):
            while names[place] in taken or names[place] in claims:
                suffixes[stem] += 1
                names[place] = f"{stem}_{suffixes[stem]}"
        taken.add(names[place])
        if names[place] != label:
            comments.append(f"# {names[place]} is the {kind} {word(label)}")
    return names


def _make_name(text: str) -> str:
    """Follow R's ``make.names``, so that the variables are the columns that ``read.csv`` returns."""
    start = "" if text[:1].isalpha() or re.match(r"\.(?!\d)", text) else "X"
    name = start + "".join(c if c.isalpha() or c in "0123456789_" else "." for c in text)
    return name + "." * bool(_RESERVED.fullmatch(name))
