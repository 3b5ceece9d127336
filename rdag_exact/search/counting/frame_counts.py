"""The census of some DAGs, as a product of counts for the vertex colours, averaged over symmetries by Burnside's lemma.

The few models that equal their RCON model or give a group are listed, and moved to their own cells.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from math import factorial
from typing import NamedTuple, TypeAlias

from rdag_exact.running.runner import Result
from rdag_exact.search.enumeration.dags import Dag, Edges
from rdag_exact.search.enumeration.frames import Coded, Frame, decoded, edge_symmetries, frames_of, vertex_colourings
from rdag_exact.search.enumeration.restrictions import Restrictions
from rdag_exact.search.enumeration.shapes import CRITERIA, Shape
from rdag_exact.search.enumeration.shards import Piece
from rdag_exact.search.tables.census_cells import COLUMNS, Cell, Tally, Values, frame_values, shard_census, word_values
from rdag_exact.search.tables.colour_thresholds import normal_form, outcome
from rdag_exact.search.tables.pattern_ranks import Support

from .profile_counts import Colouring, ProfileCounts

_ROWS_AT_ONCE = 20_000


class Factor(NamedTuple):
    """An orbit of ``length`` vertex colours, each with α vertices, whose colouring must be fixed by ``symmetry``."""

    alpha: int
    support: Support
    symmetry: tuple[int, ...] = ()
    length: int = 1


Factors: TypeAlias = tuple[Factor, ...]
# For each word of `census_cells`, the number of colourings that have it, and one of them for each factor.
Product: TypeAlias = dict[tuple[int, ...], tuple[int, tuple[Colouring, ...]]]


class VertexClass(NamedTuple):
    """A set of vertices of a DAG, with the edges into it in the order of the factor's support."""

    factor: Factor
    edges: Edges
    has_edge_inside: bool


class Graph:
    """A DAG with the sets of vertices that have served as a colour so far."""

    def __init__(self, dag: Dag) -> None:
        self.dag, self.shape = dag, Shape(dag.size, dag.edges)
        self._classes: dict[tuple[int, ...], VertexClass] = {}

    def classes(self, colour: tuple[int, ...]) -> list[VertexClass]:
        """Return the classes of a vertex colouring, in the order of their factors."""
        return sorted([self._classes.get(members) or self._new_class(members) for members in _blocks(colour)])

    def _new_class(self, members: tuple[int, ...]) -> VertexClass:
        support, edges = normal_form(tuple(tuple(sorted(self.shape.parents[child])) for child in members))
        edges = tuple((parent, members[child]) for parent, child in edges)
        inside = any(parent in members for parent, _ in edges)
        self._classes[members] = VertexClass(Factor(len(members), support), edges, inside)
        return self._classes[members]

    def terms(self, colour: tuple[int, ...], classes: list[VertexClass]) -> list[Factors]:
        """Return the factors for each symmetry of a frame, as a permutation of its edges, the identity first."""
        terms = [tuple([each.factor for each in classes])]
        if len(self.dag.automorphisms) > 1 and (edges := self.dag.edges):
            for images in dict.fromkeys(map(tuple, edge_symmetries(self.dag, colour, edges).tolist())):
                image = {edge: edges[k] for edge, k in zip(edges, images, strict=True)}
                terms.append(tuple(sorted(_orbits(classes, image))))
        return terms


@cache
def _blocks(colour: tuple[int, ...]) -> list[tuple[int, ...]]:
    return [tuple(vertex for vertex, own in enumerate(colour) if own == each) for each in set(colour)]


def _orbits(classes: list[VertexClass], image: dict[tuple[int, int], tuple[int, int]]) -> Iterator[Factor]:
    """A fixed colouring of an orbit of d classes is one of the first class that the d-th power fixes."""
    done: set[tuple[int, int]] = set()
    for factor, edges, _ in classes:
        if not edges:
            yield factor
        elif edges[0] not in done:
            moved, length = tuple([image[edge] for edge in edges]), 1
            while moved[0] not in edges:
                done.update(moved)
                moved, length = tuple([image[edge] for edge in moved]), length + 1
            yield Factor(factor.alpha, factor.support, () if moved == edges else tuple(map(edges.index, moved)), length)


class CountedCensus:
    """The task that takes the census of a shard of DAGs, all with one number of edges."""

    def __init__(self, counts: ProfileCounts, restrictions: Restrictions) -> None:
        self._counts, self._restrictions = counts, restrictions
        self._products: dict[Factors, Product] = {(): {(0,) * 8: (1, ())}}

    def __call__(self, dags: tuple[Dag, ...]) -> Result:
        # Every order of a group divides this.
        scale = factorial(dags[0].size)
        weights: Counter[tuple[Values, Factors]] = Counter()
        frames = defaultdict(list)
        inside_wanted = self._restrictions.properties.get("edges_inside_colours")
        for graph in map(Graph, dags):
            for colour in vertex_colourings(graph.dag, self._restrictions, one_per_orbit=True):
                classes = graph.classes(colour)
                inside = any(each.has_edge_inside for each in classes)
                if inside_wanted in (None, inside):
                    shared, terms = frame_values(graph.shape, len(classes), inside), graph.terms(colour, classes)
                    frames[shared, terms[0]].append((graph, colour))
                    for factors in terms:
                        weights[shared, factors] += graph.dag.copies * scale // len(terms)
        totals: Counter[Values] = Counter()
        sources = defaultdict(list)
        for (shared, factors), weight in weights.items():
            for word, (count, example) in self._product(factors).items():
                if word[-1] in self._restrictions.edge_colours:
                    values = shared + word_values(int.from_bytes(word, "little"))
                    totals[values] += weight * count
                    sources[values].append((frames.get((shared, factors), []), example))
        assert not any(total % scale for total in totals.values())
        tally = self._special(dags)
        for values, count, _ in tally.cells():
            totals[tuple(False if c in CRITERIA else v for c, v in zip(COLUMNS, values, strict=True))] -= count * scale
        tally.add((values, n // scale, self._example(values, sources[values])) for values, n in totals.items() if n)
        return tally.result()

    def _product(self, factors: Factors) -> Product:
        """Thresholds and bounds are the largest of the vertex colours', and the numbers of edge colours add up."""
        if factors not in self._products:
            alpha, support, symmetry, length = factors[-1]
            product: Product = {}
            for profile, (count, example) in self._counts.of(support, symmetry).items():
                own, beta = outcome(alpha, profile)[:7], profile[-1] * length
                for word, (other_count, examples) in self._product(factors[:-1]).items():
                    joint = (*map(max, own, word), word[-1] + beta)
                    before, first = product.get(joint) or (0, (*examples, example))
                    product[joint] = before + count * other_count, first
            self._products[factors] = product
        return self._products[factors]

    def _special(self, dags: tuple[Dag, ...]) -> Tally:
        """List the models that meet a criterion."""
        tally = Tally()
        for criteria in ({"is_group": True}, {"is_group": False, "equals_rcon": True}):
            narrowed = replace(self._restrictions, properties={**self._restrictions.properties, **criteria})
            frames = (frame for dag in dags for frame in frames_of(dag, narrowed))
            pieces = (Piece(frame, part) for frame in frames for part in frame.colourings.split(_ROWS_AT_ONCE))
            tally.add(shard_census({}, pieces)[1])
        return tally

    def _example(
        self, values: Values, sources: list[tuple[list[tuple[Graph, tuple[int, ...]]], tuple[Colouring, ...]]]
    ) -> Coded:
        """Return a model with these values that meets no criterion."""
        for frames, colourings in sources:
            for graph, colour in frames:
                coded = _assembled(colour, graph.classes(colour), colourings)
                numbered = cache(lambda coded=coded: decoded(coded, self._restrictions).numbered)
                if all(c.keys(graph.shape, colour) is None or c.failure(numbered()) for c in CRITERIA.values()):
                    return coded
        # Rarely each example at hand meets one. Then the frames are listed as far as a model that does not.
        beta = values[COLUMNS.index("edge_colours")]
        narrowed = replace(self._restrictions, edge_colours=range(beta, beta + 1))
        listed = (
            Frame(graph.dag, colour, narrowed.bins(graph.shape, colour) or [], narrowed)
            for frames, _ in sources
            for graph, colour in frames
        )
        pieces = (Piece(frame, part) for frame in listed for part in frame.colourings.split(_ROWS_AT_ONCE))
        cells: Iterator[Cell] = (cell for piece in pieces for cell in shard_census({}, [piece])[1])
        return next(coded for found, _, coded in cells if found == values)


def _assembled(colour: tuple[int, ...], classes: list[VertexClass], colourings: tuple[Colouring, ...]) -> Coded:
    named = {
        edge: (place, own)
        for place, (each, colouring) in enumerate(zip(classes, colourings, strict=True))
        for edge, own in zip(each.edges, colouring, strict=True)
    }
    edges = tuple(sorted(named, key=lambda edge: edge[::-1]))
    names = list(dict.fromkeys(map(named.get, edges)))
    return colour, edges, tuple(names.index(named[edge]) for edge in edges)
