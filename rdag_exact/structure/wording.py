"""Phrases and pictures for the reports of this package's verdicts."""

from collections.abc import Iterable
from functools import partial

from rdag_exact.display.parts import Figure, Formula, Part
from rdag_exact.models.coloured_graph import ColouredGraph
from rdag_exact.models.colouring import Colour, Edge
from rdag_exact.parametrisations.products import Entry, Failure
from rdag_exact.proofs.verdict import Verdict

# A report builds and shows matrices up to this size. Larger ones wait until the witness is asked for.
SHOWN_ROWS = 12


def colour_of(model: ColouredGraph, variable: int) -> Colour:
    """Return the colour that a variable stands for."""
    vertex_colours = len(model.vertex_colour_keys)
    if variable < vertex_colours:
        return model.vertex_colour_keys[variable]
    return model.edge_colour_keys[variable - vertex_colours]


def edge_at(model: ColouredGraph, entry: Entry) -> Edge:
    """Return the edge j → i, or j − i, of the entry (i, j), as the model lists it."""
    edge = model.vertices[entry[1]], model.vertices[entry[0]]
    return edge[::-1] if edge[::-1] in model.edge_colours else edge


def two_edges_text(model: ColouredGraph, first: Entry, second: Entry) -> str:
    """Name two edges of one colour."""
    one, other = edge_at(model, first), edge_at(model, second)
    return f"the edges {model.edge_text(one)} and {model.edge_text(other)} share the colour {model.edge_colours[one]}"


def entry_text(model: ColouredGraph, matrix: str, entry: Entry | None) -> str:
    """Write an entry by the labels of its row and column; ``None`` stands for zero."""
    return f"{matrix}[{model.vertices[entry[0]]}, {model.vertices[entry[1]]}]" if entry else "0"


def condition_text(model: ColouredGraph, failure: Failure, *, linear: bool) -> str:
    """Name the condition of a model at a failure: one on Ψ if ``linear``, and otherwise one on its regressions."""
    if linear:
        return f"{entry_text(model, 'Ψ', failure.entry)} = {entry_text(model, 'Ψ', failure.other)}"
    child, other = (model.vertices[vertex] for vertex in failure.entry)
    if failure.other is None:
        return f"that {child} be independent, given its parents, of {other} and its other non-descendants"
    if failure.entry[0] == failure.entry[1]:
        return f"equal error variances at {child} and {model.vertices[failure.other[0]]}"
    first, second = (model.edge_text(edge_at(model, entry)) for entry in (failure.entry, failure.other))
    return f"equal coefficients on {first} and {second}"


def in_characteristic(characteristic: int) -> str:
    """Return the words that qualify a statement in a prime characteristic."""
    return f" in characteristic {characteristic}" if characteristic else ""


def modulo(characteristic: int) -> str:
    """Return the words that qualify a count in a prime characteristic."""
    return f" modulo {characteristic}" if characteristic else ""


def picture(model: ColouredGraph, failure: Failure | None = None, through: Iterable[int] = ()) -> Figure:
    """Return the graph, with the place of a failure marked, and the edges that join its ends ``through`` others."""
    from rdag_exact.models.pictures import drawing

    entries = [entry for entry in failure or () if entry]
    edges = [edge for entry in entries if (edge := edge_at(model, entry)) in model.edge_colours]
    vertices = [] if edges else [model.vertices[vertex] for entry in entries for vertex in entry]
    edges += [edge_at(model, (middle, end)) for middle in through for end in entries[0]]
    return Figure(partial(drawing, model, vertices, edges))


def witness_parts(verdict: Verdict) -> list[Part]:
    """Return the details of a verdict whose witness has a report of its own."""
    return list(verdict.witness.report().parts)


def matrix_parts(model: ColouredGraph, failure: Failure, name: str, verdict: Verdict) -> list[Part]:
    """Return the details of a verdict whose witness is a matrix that breaks a condition of the model."""
    matrix = [Formula(name, verdict.witness)] if len(model.vertices) <= SHOWN_ROWS else []
    return [picture(model, failure), *matrix]
