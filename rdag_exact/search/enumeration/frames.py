"""A frame is a DAG with its vertex colours. Every model is an edge colouring of exactly one frame."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import cache
from math import factorial
from typing import TypeAlias

import numpy as np

from rdag_exact.models.directed import RDAG
from rdag_exact.models.numbered import Numbered
from rdag_exact.models.recolouring import recoloured
from rdag_exact.models.undirected import RCON
from rdag_exact.search.user_functions import selects

from .colourings import Bytes, Colourings, Mask, least_in_orbits, pairs
from .cyclic import cyclic_colourings
from .dags import Dag, Edges, all_dags, labellings, with_automorphisms
from .restrictions import Restrictions, layers
from .shapes import CRITERIA, Shape, shape_of

# A model as plain data: the vertex colours, the edges, and their colours.
Coded: TypeAlias = tuple[tuple[int, ...], Edges, tuple[int, ...]]
Model: TypeAlias = RDAG | RCON


def decoded(coded: Coded, restrictions: Restrictions) -> Model:
    """Return a model with the labels and colour names that users see."""
    vertex_colour, edges, edge_colour = coded
    labels = restrictions.labels or range(1, len(vertex_colour) + 1)
    order, rules = range(len(vertex_colour)), restrictions.rules
    if restrictions.patterns:
        order = sorted(order, key=vertex_colour.__getitem__)  # type: ignore[assignment]
        if not restrictions.labels and not restrictions.labelled:
            labels = tuple(order.index(vertex) + 1 for vertex in range(len(order)))
    names = ("child", "parent") if restrictions.patterns else _names("s", len(order))
    vertices = {labels[v]: None if rules.uncoloured_vertices else names[vertex_colour[v]] for v in order}
    ends = [(labels[j], labels[i]) if restrictions.directed else (labels[i], labels[j]) for j, i in edges]
    colours = [None if rules.uncoloured_edges else f"t{colour + 1}" for colour in edge_colour]
    return (RDAG if restrictions.directed else RCON)(vertices, dict(zip(ends, colours, strict=True)))


@cache
def _names(letter: str, count: int) -> tuple[str, ...]:
    return tuple(f"{letter}{number}" for number in range(1, count + 1))


class Frame:
    """A vertex-coloured DAG, with its edges listed bin by bin."""

    def __init__(self, dag: Dag, colour: tuple[int, ...], bins: list[list[int]], restrictions: Restrictions) -> None:
        self.dag, self.colour, self.restrictions = dag, colour, restrictions
        self.order = [edge for members in bins for edge in members]
        self.edges: Edges = tuple([dag.edges[edge] for edge in self.order])
        self.colourings = Colourings(tuple(map(len, bins)), restrictions.edge_colours)

    @property
    def shape(self) -> Shape:
        """The graph's properties."""
        return shape_of(self.dag.size, self.dag.edges)

    def coded(self, row: Sequence[int]) -> Coded:
        """Return the model with these edge colours as plain data."""
        return self.colour, self.edges, tuple(row)

    def models(self, rows: Bytes) -> Iterator[Model]:
        """Yield the models with these edge colours. Only the first is checked as a user's model is."""
        if len(rows):
            first, *others = map(tuple, rows.tolist())
            yield (model := decoded(self.coded(first), self.restrictions))
            for row in others:
                yield recoloured(model, row, _names("t", max(row) + 1))

    def rows(self, part: Colourings) -> Bytes:
        """Return the colourings in a part that stand for their isomorphism class and meet the restrictions."""
        cyclic = self.restrictions.rules.cyclic
        rows = cyclic_colourings(self.colour, self.edges) if cyclic else part.rows()
        if len(self.dag.automorphisms) > 1 and len(self.edges) > 2 and (cyclic or max(self.colourings.bins) > 1):
            rows = least_in_orbits(rows, edge_symmetries(self.dag, self.colour, self.edges))
        if self.restrictions.rules.no_single_edge:
            rows = rows[((rows[:, :, None] == rows[:, None, :]).sum(axis=2) > 1).all(axis=1)]
        for name, wanted in self.restrictions.criteria.items():
            meeting = self.meeting(name, rows)
            rows = rows[meeting] if wanted else np.delete(rows, meeting, axis=0)
        if where := self.restrictions.where:
            rows = rows[np.array([selects(where, model) for model in self.models(rows)], dtype=np.bool_)]
        return rows

    def meeting(self, name: str, rows: Bytes) -> list[int]:
        """Return the places of the colourings for which a criterion holds."""
        keys = CRITERIA[name].keys(self.shape, self.colour)
        if keys is None:
            return []
        candidates = np.flatnonzero(self.within_keys(keys, rows))
        tails, heads = tuple(parent for parent, _ in self.edges), tuple(child for _, child in self.edges)
        colour, colours, failure = self.colour, max(self.colour) + 1, CRITERIA[name].failure
        return [
            place
            for place, row in zip(candidates.tolist(), rows[candidates].tolist(), strict=True)
            if failure(Numbered(colour, tails, heads, tuple(row), colours, max(row, default=-1) + 1)) is None
        ]

    def within_keys(self, keys: Sequence[Hashable], rows: Bytes) -> Mask:
        """Say for each colouring whether edges of one colour share a key. The keys are in the DAG's order."""
        kind = np.array([keys.index(keys[edge]) for edge in self.order], dtype=np.intp)
        earlier, later = pairs(len(kind))
        apart = kind[earlier] != kind[later]
        within: Mask = (rows.T[earlier[apart]] != rows.T[later[apart]]).all(axis=0)
        return within


def edge_symmetries(dag: Dag, colour: Sequence[int], edges: Edges) -> Bytes:
    """Return the permutations of the edges, other than the identity, that respect the vertex classes."""
    images, own = dag.automorphisms[1:], np.array(colour)
    earlier, later = pairs(dag.size)
    moved = own[images]
    images = images[((moved[:, earlier] == moved[:, later]) == (own[earlier] == own[later])).all(axis=1)]
    if not len(images):
        return np.zeros((0, len(edges)), dtype=np.uint8)
    tails, heads = np.array(edges).T
    place = np.zeros((dag.size, dag.size), dtype=np.uint8)
    place[tails, heads] = place[heads, tails] = np.arange(len(tails))
    symmetries = place[images[:, tails], images[:, heads]]
    moving: Bytes = symmetries[(symmetries != np.arange(len(tails))).any(axis=1)]
    return moving


def visited_dags(size: int, restrictions: Restrictions) -> Iterable[Dag]:
    """Return the graphs that meet the restrictions and those that they are grown from, fewest edges first."""
    directed = restrictions.directed
    if restrictions.dag is not None:
        dag = with_automorphisms(size, restrictions.dag, directed)
        return [Dag(size, dag.edges, dag.automorphisms[:1]) if restrictions.labelled else dag]
    complete = size * (size - 1) // 2
    counts = range(complete, complete + 1) if restrictions.rules.cyclic else restrictions.edges
    dags = all_dags(size, counts, lambda edges: restrictions.worth_growing(shape_of(size, edges)), directed)
    if not restrictions.labelled:
        return dags
    if restrictions.weighted:
        return (Dag(size, dag.edges, dag.automorphisms[:1], factorial(size) // len(dag.automorphisms)) for dag in dags)
    return (copy for dag in dags for copy in labellings(dag, directed))


def vertex_colourings(dag: Dag, restrictions: Restrictions, *, one_per_orbit: bool) -> list[tuple[int, ...]]:
    """Return the colourings of a graph's vertices, fixed by the layers in a pattern."""
    if restrictions.patterns:
        return [layers(shape_of(dag.size, dag.edges))]
    colourings = Colourings((dag.size,), restrictions.vertex_colours_on(dag.size))
    if not colourings.size:
        return []
    rows = colourings.rows()
    if one_per_orbit and len(rows) > 1:
        rows = least_in_orbits(rows, dag.automorphisms[1:])
    return list(map(tuple, rows.tolist()))


def frames_of(dag: Dag, restrictions: Restrictions) -> Iterator[Frame]:
    """Yield each frame on a graph once up to isomorphism."""
    shape = shape_of(dag.size, dag.edges)
    if restrictions.admits_graph(shape):
        for colour in vertex_colourings(dag, restrictions, one_per_orbit=True):
            if (bins := restrictions.bins(shape, colour)) is not None:
                yield Frame(dag, colour, bins, restrictions)


def all_frames(size: int, restrictions: Restrictions) -> Iterator[Frame]:
    """Yield each frame once up to isomorphism, fewest edges first."""
    return (frame for dag in visited_dags(size, restrictions) for frame in frames_of(dag, restrictions))
