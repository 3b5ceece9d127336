"""Isomorphism, canonical forms and automorphisms of coloured graphs, with colours renamed or kept."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from rdag_exact.display.displayed import Displayed
from rdag_exact.display.parts import Formula, Part, Report, Table
from rdag_exact.errors.arguments import instance, one_of
from rdag_exact.models.coloured_graph import ColouredGraph
from rdag_exact.models.colouring import Colour, Edge, Label
from rdag_exact.models.directed import RDAG
from rdag_exact.models.text.tokens import cycles
from rdag_exact.models.undirected import RCON
from rdag_exact.proofs.verdict import Verdict

from .labelling import PLAIN, Colours, Labelling, Ranks, colour_ranks


@dataclass(frozen=True, eq=False, repr=False)
class Automorphisms(Displayed):
    """The automorphism group of a coloured graph. A generator is ``{vertex: image}`` for the vertices that it moves."""

    model: ColouredGraph
    order: int
    generators: tuple[dict[Label, Label], ...]
    colours: Colours

    def _identity(self) -> tuple[Any, ...]:
        return self.model, self.colours

    def report(self) -> Report:
        """Describe the group as plain data."""
        parts: list[Part] = [Formula("order", self.order)]
        if self.generators:
            texts = ["".join(f"({' '.join(map(str, cycle))})" for cycle in cycles(g)) for g in self.generators]
            parts.append(Table(("generator",), [(text,) for text in texts]))
        return Report(f"The automorphism group, with colours {self.colours}", "exact", parts)


def is_isomorphic(first: ColouredGraph, second: ColouredGraph, *, colours: Colours = "renamed") -> Verdict:
    """Decide whether two coloured graphs are the same up to the labels of their vertices.

    Parameters
    ----------
    first, second : RDAG or RCON
    colours : {"renamed", "kept"}
        Whether the colours may get other names. Makam, Reichenbach and Seigal keep them. An unnamed colour, which is
        one keyed by its only vertex or edge, has no name to keep, and matches any other unnamed colour.

    Returns
    -------
    Verdict
        For yes, the witness is ``{vertex of first: vertex of second}``. For no, it is the two canonical forms.
    """
    ranks = _ranks(colours, first=first, second=second)
    pairs = zip(_invariants(first), _invariants(second), strict=True)
    difference = next((f"They differ in the {one[0]}." for one, other in pairs if one != other), None)
    if difference is None:
        (one, one_order), (other, other_order) = _canonical(first, ranks), _canonical(second, ranks)
        if one == other:
            image = dict(zip(one_order, other_order, strict=True))
            mapping = {label: second.vertices[image[k]] for k, label in enumerate(first.vertices)}
            reason = "The mapping of the vertices carries edges to edges and each colour to one colour."
            statement = f"The coloured graphs are isomorphic, with colours {colours}"
            return Verdict(statement, True, reason, find_witness=mapping.copy, details=_mapping_parts)
    statement = f"The coloured graphs are not isomorphic, with colours {colours}"
    forms = partial(_both_forms, first, second, colours)
    return Verdict(statement, False, difference or "Their canonical forms differ.", find_witness=forms)


def canonical_form(model: ColouredGraph, *, colours: Colours = "renamed") -> RDAG | RCON:
    """Return an isomorphic model on the vertices 1 to m that is ``==`` for isomorphic models, and only for those.

    Parents have larger labels than their children. The form can change with the version of igraph, so compare forms
    that one installation made.

    Parameters
    ----------
    model : RDAG or RCON
    colours : {"renamed", "kept"}
        As for `is_isomorphic`.
    """
    form, _ = _canonical(model, _ranks(colours, model=model))
    return (RDAG if model.directed else RCON)(*form)


def automorphisms(model: ColouredGraph, *, colours: Colours = "kept") -> Automorphisms:
    """Return the order and generators of the group of relabellings that carry a coloured graph to itself.

    Parameters
    ----------
    model : RDAG or RCON
    colours : {"kept", "renamed"}
        Whether a relabelling must keep each named colour, or may permute the colours.
    """
    order, generators = Labelling(model, _ranks(colours, model=model)).group()
    label = model.vertices
    named = tuple({label[i]: label[j] for i, j in moved.items()} for moved in generators)
    return Automorphisms(model, order, named, colours)


def _ranks(colours: Colours, **models: ColouredGraph) -> Ranks | None:
    checked = [instance(name, model, ColouredGraph) for name, model in models.items()]
    return colour_ranks(checked) if one_of("colours", colours, ("renamed", "kept")) == "kept" else None


def _invariants(model: ColouredGraph) -> Iterator[tuple[str, Any]]:
    graph = model.numbered
    yield "kind of edge, directed or not", model.directed
    yield "number of vertices", graph.size
    yield "number of edges", len(graph.heads)
    yield "sizes of their vertex colours", Counter(map(len, graph.vertex_classes))
    yield "sizes of their edge colours", Counter(map(len, graph.edge_classes))
    degrees = zip(map(len, graph.incoming), map(len, graph.outgoing), strict=True)
    yield "degrees of their vertices", Counter(degrees) if model.directed else Counter(map(sum, degrees))


def _canonical(
    model: ColouredGraph, ranks: Ranks | None
) -> tuple[tuple[dict[int, Colour], dict[Edge, Colour]], list[int]]:
    """Return the vertices and edges of the canonical form, and the model's vertex behind each of its own."""
    graph, labelling = model.numbered, Labelling(model, ranks)
    height = [0] * graph.size
    for vertex in reversed(graph.order) if model.directed else ():
        height[vertex] = 1 + max(map(height.__getitem__, graph.outgoing[vertex]), default=0)
    order = sorted(labelling.canonical_order(), key=height.__getitem__)
    label = {vertex: k for k, vertex in enumerate(order, 1)}
    ends = [(label[tail], label[head]) for tail, head in zip(graph.tails, graph.heads, strict=True)]
    ends = ends if model.directed else [(min(pair), max(pair)) for pair in ends]
    edges = sorted(range(len(ends)), key=ends.__getitem__)
    keys = None if ranks is None else [key for _, key in ranks]
    vertex_names = _names("s", [labelling.vertex_marks[vertex] for vertex in order], keys)
    edge_names = _names("t", [labelling.edge_marks[edge] for edge in edges], keys)
    coloured_edges = {ends[edge]: name for edge, name in zip(edges, edge_names, strict=True)}
    return (dict(enumerate(vertex_names, 1)), coloured_edges), order


def _names(prefix: str, marks: list[int], keys: Sequence[Colour] | None) -> list[Colour]:
    used = [mark for mark in dict.fromkeys(marks) if mark != PLAIN]
    names = {mark: f"{prefix}{k}" if keys is None else keys[mark] for k, mark in enumerate(used, 1)}
    return [names.get(mark) for mark in marks]


def _both_forms(first: ColouredGraph, second: ColouredGraph, colours: Colours) -> tuple[ColouredGraph, ColouredGraph]:
    return canonical_form(first, colours=colours), canonical_form(second, colours=colours)


def _mapping_parts(verdict: Verdict) -> list[Part]:
    return [Table(("first", "second"), [(str(vertex), str(image)) for vertex, image in verdict.witness.items()])]
