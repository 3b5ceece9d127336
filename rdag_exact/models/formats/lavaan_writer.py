"""A directed model in the syntax of the R package lavaan, which semopy reads too."""

import re
from collections.abc import Iterable, Mapping, Sequence
from math import comb
from typing import Any

from rdag_exact.display.escaping import visible
from rdag_exact.errors import NotApplicableError
from rdag_exact.errors.limits import LAVAAN_ZEROS

from ..colouring import Colour, is_unnamed
from ..graph_value import GraphValue

_RESERVED = re.compile(
    r"if|else|repeat|while|function|for|in|next|break|TRUE|FALSE|NULL|Inf|NaN|NA(_(integer|real|complex|character)_)?"
)
# As a multiplier, semopy reads these as numbers.
_NUMBER_WORDS = ("nan", "inf", "infinity")


def lavaan_syntax(model: GraphValue) -> str:
    """Return one regression for each vertex with parents, then the variances, then the covariances that are zero."""
    if model.kind == "RCON":
        raise NotApplicableError("lavaan has no syntax for equal concentrations, so only directed models have a form")
    graph = model.numbered
    taken: dict[str, int] = {}
    variables = _distinct_names(map(str, model.vertices), taken)
    taken |= dict.fromkeys((str(key) for key in _all_colours(model) if str(key).lower() in _NUMBER_WORDS), 0)
    lines = _renamings("vertex", model.vertices, variables)
    coefficients = _multipliers("edge colour", model.edge_classes, taken, lines)
    variances = _multipliers("vertex colour", model.vertex_classes, taken, lines)
    for child, parents in enumerate(graph.incoming):
        if parents:
            terms = (coefficients[colour] + variables[parent] for parent, colour in parents.items())
            lines.append(f"{variables[child]} ~ {' + '.join(terms)}")
    lines += [f"{v} ~~ {variances[colour]}{v}" for v, colour in zip(variables, graph.vertex_colour, strict=True)]
    return "\n".join([*lines, *_zero_covariances(model, variables), ""])


def _all_colours(model: GraphValue) -> tuple[Colour, ...]:
    return model.vertex_colour_keys + model.edge_colour_keys


def _zero_covariances(model: GraphValue, variables: list[str]) -> list[str]:
    """Unless told otherwise, ``sem`` frees the covariances among the sources, and those among the sinks."""
    graph = model.numbered
    sources = [vertex for vertex, parents in enumerate(graph.incoming) if not parents]
    sinks = [vertex for vertex, children in enumerate(graph.outgoing) if not children]
    LAVAAN_ZEROS.check(comb(len(sources), 2) + comb(len(sinks), 2))
    partners = {vertex: sources[place + 1 :] for place, vertex in enumerate(sources)}
    for place, vertex in enumerate(sinks):
        partners[vertex] = sorted({*partners.get(vertex, ()), *sinks[place + 1 :]})
    return [
        f"{variables[vertex]} ~~ {' + '.join('0*' + variables[other] for other in others)}"
        for vertex, others in partners.items()
        if others
    ]


def _multipliers(
    kind: str, classes: Mapping[Colour, Sequence[Any]], taken: dict[str, int], comments: list[str]
) -> list[str]:
    """Return ``name*`` for each named colour and nothing for the others, and add a comment for each changed name."""
    named = [colour for colour, members in classes.items() if not is_unnamed(colour, members)]
    names = _distinct_names(map(str, named), taken)
    comments += _renamings(kind, named, names)
    multiplier = {colour: f"{name}*" for colour, name in zip(named, names, strict=True)}
    return [multiplier.get(colour, "") for colour in classes]


def _renamings(kind: str, originals: Iterable[Any], names: Iterable[str]) -> list[str]:
    pairs = zip(map(str, originals), names, strict=True)
    return [f"# {name} is the {kind} {visible(original)}" for original, name in pairs if name != original]


def _r_name(text: str) -> str:
    """Follow R's ``make.names``, so that the variables are the columns that ``read.csv`` returns."""
    start = "" if text[:1].isalpha() or re.match(r"\.(?!\d)", text) else "X"
    name = start + "".join(c if c.isalpha() or c in "0123456789_" else "." for c in text)
    return name + "." * bool(_RESERVED.fullmatch(name))


def _distinct_names(texts: Iterable[str], taken: dict[str, int]) -> list[str]:
    """Return names that R accepts and that are not yet taken. ``taken`` holds the last suffix tried for each."""
    originals = list(texts)
    names = list(map(_r_name, originals))
    # A text that R accepts as it is has the first claim to that name.
    for place in sorted(range(len(names)), key=lambda place: names[place] != originals[place]):
        stem = names[place]
        while names[place] in taken:
            taken[stem] += 1
            names[place] = f"{stem}.{taken[stem]}"
        taken[names[place]] = 0
    return names
