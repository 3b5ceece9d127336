"""Direct the edges of an RCON model so that the RDAG model is the same, or show that no direction does.

Vertex colours are removed one at a time, each becoming a child of all that remain. Removing one never blocks another,
so no choice is ever undone; `docs/mathematics/structure.md` has the proof.
"""

from collections import Counter, deque
from collections.abc import Callable, Iterable
from functools import partial
from itertools import islice
from typing import TypeAlias

from rdag_exact.display.parts import Part
from rdag_exact.errors import ArgumentError, NotApplicableError
from rdag_exact.errors.arguments import instance
from rdag_exact.models.coloured_graph import ColouredGraph
from rdag_exact.models.colouring import Colour
from rdag_exact.models.directed import RDAG
from rdag_exact.models.undirected import RCON
from rdag_exact.proofs.verdict import Verdict

from .certificates import criterion_certificate
from .wording import picture

_NAMED_COLOURS = 4

# For each colour, and each of its vertices or edges, the pairs of edge colours by which children reach it.
_Monomials: TypeAlias = dict[int, dict[int, list[tuple[int, int]]]]


def find_orientation(model: RCON) -> Verdict:
    """Find directions for the edges of an RCON model that give the same model as an RDAG, or show that none do.

    Where there is none, the RCON model is not an RDAG model on any other coloured graph either.

    Parameters
    ----------
    model : RCON

    Returns
    -------
    Verdict
        For yes, the witness is the `RDAG`, with the same colours, and the certificate is that of `equals_rcon` for it.
        For no, the witness is ``{vertex colour: why it cannot come last}`` on a set of colours of which one would
        have to come last, and there is no certificate.

    Examples
    --------
    >>> import rdag_exact as rd
    >>> rd.find_orientation(rd.RCON.parse("blue: 1, 2; red: 1 -- 3, 2 -- 3")).witness.edges
    ((3, 1), (3, 2))
    >>> rd.find_orientation(rd.RCON.parse("blue: 1, 2; 1 -- 2")).witness
    {'blue': 'the edge 1 -- 2 lies inside it'}
    """
    removal = ColourRemoval(instance("model", model, RCON))
    removal.run()
    if obstacles := removal.obstacles:
        named = {model.vertex_colour_keys[colour]: obstacles[colour] for colour in sorted(obstacles)}
        reason = _obstruction(named, whole=len(named) == len(model.vertex_colour_keys))
        statement = "No orientation gives the same RDAG model"
        return Verdict(statement, False, reason, find_witness=named.copy, details=partial(_details, model))
    graph, step = model.numbered, [removal.removed[colour] for colour in model.numbered.vertex_colour]
    ends = [(j, i) if step[i] < step[j] else (i, j) for i, j in zip(graph.tails, graph.heads, strict=True)]
    edges = [(model.vertices[parent], model.vertices[child]) for parent, child in ends]
    oriented = RDAG(model.vertex_colours, dict(zip(edges, model.edge_colours.values(), strict=True)))
    return Verdict(
        "An orientation gives the same RDAG model",
        True,
        f"Theorem 3.4 holds with the edges {_listed(map(oriented.edge_text, edges), len(edges), 12, ', ')}."
        if edges
        else "There is no edge to direct.",
        find_witness=partial(_itself, oriented),
        certify=partial(criterion_certificate, "equals_rcon", oriented, None, 0),
        details=partial(_details, oriented),
    )


def directed_form(model: ColouredGraph, purpose: str) -> RDAG:
    """Return an RDAG as it is, and an RCON model as an equal RDAG. ``purpose`` names the caller in a refusal."""
    if isinstance(model, RDAG):
        return model
    if not isinstance(model, RCON):
        raise ArgumentError(f"{purpose} needs a model, such as an RDAG or an RCON, not {type(model).__name__}")
    verdict = find_orientation(model)
    if not verdict:
        raise NotApplicableError(
            f"{purpose} needs an RDAG model, and no orientation of this RCON model gives the same model. "
            f"{verdict.reason} An upper bound on its threshold is given by generic_completion_rank."
        )
    return instance("witness", verdict.witness, RDAG)


def _itself(model: RDAG) -> RDAG:
    return model


def _details(model: ColouredGraph, _: Verdict) -> list[Part]:
    return [picture(model)]


def _listed(items: Iterable[str], count: int, most: int, separator: str) -> str:
    return separator.join(islice(items, most)) + (f"{separator}and {count - most:,} more" if count > most else "")


def _obstruction(obstacles: dict[Colour, str], *, whole: bool) -> str:
    faults = (f"not {colour}, as {fault}" for colour, fault in obstacles.items())
    scope = "" if whole else "Set aside the vertex colours that can come last, one after another. "
    return (
        f"{scope}One {'vertex colour' if whole else 'of the rest'} must have no children among "
        f"{'the others' if whole else 'them'}, but it is {_listed(faults, len(obstacles), _NAMED_COLOURS, '; ')}."
    )


class ColourRemoval:
    """The undirected graph that remains while vertex colours are removed."""

    def __init__(self, model: RCON) -> None:
        self.model, self.graph = model, model.numbered
        self.edges: list[dict[int, int]] = [{} for _ in model.vertices]
        self.inner_edges: dict[int, str] = {}
        for edge, (i, j) in enumerate(zip(self.graph.tails, self.graph.heads, strict=True)):
            self.edges[i][j] = self.edges[j][i] = edge
            colour = self.graph.vertex_colour[i]
            if colour == self.graph.vertex_colour[j] and colour not in self.inner_edges:
                self.inner_edges[colour] = f"the edge {self._edge_text(edge)} lies inside it"
        # Only an edge that shares its colour can break condition (c).
        shared = [len(self.graph.edge_classes[colour]) > 1 for colour in self.graph.edge_colour]
        self.tied = [{j for j, edge in edges.items() if shared[edge]} for edges in self.edges]
        self.removed: dict[int, int] = {}
        self.obstacles: dict[int, str] = {}

    def run(self) -> None:
        """Remove colours until each one left has an obstacle. One is tried again when it loses a neighbour."""
        waiting = deque(range(self.graph.vertex_colour_count))
        while waiting:
            colour = waiting.popleft()
            if obstacle := self.inner_edges.get(colour) or self._collider(colour) or self._unequal_entries(colour):
                self.obstacles[colour] = obstacle
                continue
            self.removed[colour] = len(self.removed)
            for vertex in self.graph.vertex_classes[colour]:
                for neighbour in self.edges[vertex]:
                    del self.edges[neighbour][vertex]
                    self.tied[neighbour].discard(vertex)
                    if self.obstacles.pop(self.graph.vertex_colour[neighbour], None):
                        waiting.append(self.graph.vertex_colour[neighbour])

    def _collider(self, colour: int) -> str | None:
        for vertex in self.graph.vertex_classes[colour]:
            around = self.edges[vertex].keys()
            for i in around:
                if len(around & self.edges[i].keys()) < len(around) - 1:
                    j = next(j for j in around if j != i and j not in self.edges[i])
                    one, child, other = (self.model.vertices[k] for k in (i, vertex, j))
                    return f"{one} -> {child} <- {other} would be an unshielded collider"
        return None

    def _unequal_entries(self, colour: int) -> str | None:
        graph = self.graph
        uses: Counter[int] = Counter()
        at_vertices: _Monomials = {}
        at_edges: _Monomials = {}
        for vertex in graph.vertex_classes[colour]:
            around = {i: graph.edge_colour[edge] for i, edge in self.edges[vertex].items()}
            for i, s in around.items():
                uses[s] += 1
                at_vertices.setdefault(graph.vertex_colour[i], {}).setdefault(i, []).append((s, s))
                for j in sorted(around.keys() & self.tied[i]):
                    if i < j:
                        edge, pair = self.edges[i][j], (min(s, around[j]), max(s, around[j]))
                        at_edges.setdefault(graph.edge_colour[edge], {}).setdefault(edge, []).append(pair)
        for s, count in uses.items():
            if count < len(graph.edge_classes[s]):
                return f"the edge colour {self.model.edge_colour_keys[s]} also occurs away from it"
        return _unlike("(b)", at_vertices, graph.vertex_classes, self._vertex_text) or _unlike(
            "(c)", at_edges, graph.edge_classes, self._edge_text
        )

    def _vertex_text(self, vertex: int) -> str:
        return str(self.model.vertices[vertex])

    def _edge_text(self, edge: int) -> str:
        return self.model.edge_text(self.model.edges[edge])


def _unlike(
    condition: str, monomials: _Monomials, classes: tuple[tuple[int, ...], ...], text: Callable[[int], str]
) -> str | None:
    for colour, reached in monomials.items():
        first = next(iter(reached))
        expected = sorted(reached[first])
        for member in classes[colour]:
            if sorted(reached.get(member, ())) != expected:
                return f"{text(first)} and {text(member)} would break condition {condition} of Theorem 3.4"
    return None
