"""Draw models that meet restrictions, and shrink a model while a claim still fails on it."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import combinations, islice
from random import Random

from rdag_exact.models.colouring import number_colours
from rdag_exact.search.enumeration.dags import Edges, oriented
from rdag_exact.search.enumeration.frames import Coded, decoded
from rdag_exact.search.enumeration.restrictions import Restrictions, layers
from rdag_exact.search.enumeration.shapes import CRITERIA, Shape
from rdag_exact.search.user_functions import selects

_ATTEMPTS = 20


def admitted(coded: Coded, restrictions: Restrictions) -> bool:
    """Whether a model meets the restrictions."""
    colour, edges, edge_colour = coded
    if restrictions.dag is not None and (len(colour), edges) != (len(restrictions.labels), restrictions.dag):
        return False
    shape = Shape(len(colour), edges)
    if not restrictions.admits_graph(shape) or (restrictions.patterns and colour != layers(shape)):
        return False
    bins, colours = restrictions.bins(shape, colour), len(set(edge_colour))
    if bins is None or colours not in restrictions.edge_colours:
        return False
    if restrictions.rules.no_single_edge and 1 in Counter(edge_colour).values():
        return False
    meets = sum(len({edge_colour[edge] for edge in members}) for members in bins) == colours and all(
        (CRITERIA[name].failure(decoded(coded, restrictions).numbered) is None) == wanted
        for name, wanted in restrictions.criteria.items()
    )
    return meets and (restrictions.where is None or selects(restrictions.where, decoded(coded, restrictions)))


def drawn(rng: Random, sizes: range, restrictions: Restrictions) -> Coded | None:
    """Return a random model that meets the restrictions, or ``None`` if several attempts give none.

    The numbers of vertices, edges and colours are drawn first, so sparse and symmetric models are not rare.
    """
    for _ in range(_ATTEMPTS):
        size = rng.choice(sizes)
        shape = Shape(size, _edges(rng, size, restrictions) if restrictions.dag is None else restrictions.dag)
        if not restrictions.admits_graph(shape):
            continue
        colour = layers(shape) if restrictions.patterns else _vertex_colours(rng, shape, restrictions)
        if (bins := restrictions.bins(shape, colour)) is not None:
            coded = colour, shape.edges, _partition(rng, bins, restrictions.edge_colours)
            if restrictions.rules.no_single_edge:
                coded = colour, shape.edges, _without_singles(coded[2], bins)
            if restrictions.labelled and restrictions.dag is None:
                coded = _relabelled(coded, rng.sample(range(size), size), restrictions.directed)
            if admitted(coded, restrictions):
                return coded
    return None


def _number(rng: Random, least: int, most: int, allowed: range) -> int:
    return rng.choice([number for number in range(least, most + 1) if number in allowed] or [least])


def _edges(rng: Random, size: int, restrictions: Restrictions) -> Edges:
    slots = [(parent, child) for child, parent in combinations(range(size), 2)]
    if restrictions.patterns:
        children = rng.randint(1, size)
        slots = [(parent, child) for parent, child in slots if child < children <= parent]
    parents: list[set[int]] = [set() for _ in range(size)]
    for parent, child in rng.sample(slots, _number(rng, 0, len(slots), restrictions.edges)):
        parents[child].add(parent)
    wanted = restrictions.properties.get
    if wanted("equals_rcon"):
        for own in filter(None, parents):
            parents[min(own)] |= own - {min(own)}
    if wanted("transitive") or wanted("is_group"):
        for own in reversed(parents):
            own.update(*[parents[parent] for parent in own])
    least = 2 if restrictions.rules.no_single_edge else 1
    return tuple((parent, child) for child, own in enumerate(parents) if len(own) >= least for parent in sorted(own))


def _vertex_colours(rng: Random, shape: Shape, restrictions: Restrictions) -> tuple[int, ...]:
    """Where no edge may lie inside a colour, only vertices of one height share one."""
    apart = restrictions.properties.get("edges_inside_colours") is False or restrictions.properties.get("equals_rcon")
    height: list[int] = []
    for children in shape.children:
        height.append(max((height[child] + 1 for child in children), default=0) if apart else 0)
    bins = [[vertex for vertex, own in enumerate(height) if own == level] for level in range(max(height) + 1)]
    return _partition(rng, bins, restrictions.vertex_colours_on(len(height)))


def _partition(rng: Random, bins: list[list[int]], allowed: range) -> tuple[int, ...]:
    size = sum(map(len, bins))
    founders = {rng.choice(members) for members in bins}
    others = sorted(set(range(size)) - founders)
    founders.update(rng.sample(others, _number(rng, len(bins), size, allowed) - len(bins)))
    colour = [0] * size
    for members in bins:
        own = [item for item in members if item in founders]
        for item in members:
            colour[item] = item if item in founders else rng.choice(own)
    return _renumbered(colour)


def _without_singles(colours: tuple[int, ...], bins: list[list[int]]) -> tuple[int, ...]:
    """Give each edge that is alone in its colour the colour of another edge in its bin."""
    merged = list(colours)
    for members in bins:
        for place, edge in enumerate(members):
            if merged.count(merged[edge]) == 1:
                merged[edge] = merged[members[place - 1]]
    return _renumbered(merged)


def _relabelled(coded: Coded, image: list[int], directed: bool) -> Coded:
    colour, edges, edge_colour = coded
    moved = tuple(colour[image.index(vertex)] for vertex in range(len(image)))
    return moved, tuple(oriented(image[j], image[i], directed) for j, i in edges), edge_colour


def _renumbered(colours: Sequence[int]) -> tuple[int, ...]:
    return number_colours(colours, colours)[0]


def shrunk(coded: Coded, fails: Callable[[Coded], bool], restrictions: Restrictions) -> Coded:
    """Remove vertices and edges and merge colours, until no single such step leaves a counterexample."""
    # A step that has just failed will most likely fail again, so each sweep goes on from where it succeeded.
    start = 0
    while True:
        for place, step in enumerate(islice(_steps(coded, restrictions), start, None), start):
            if admitted(smaller := step(), restrictions) and fails(smaller):
                coded, start = smaller, place
                break
        else:
            if not start:
                return coded
            start = 0


def _steps(coded: Coded, restrictions: Restrictions) -> Iterator[Callable[[], Coded]]:
    """Yield functions that each make the model smaller. Most are skipped, so none is applied here."""
    colour, edges, edge_colour = coded

    def without(vertex: int | None = None, edge: int | None = None, of_colour: int | None = None) -> Coded:
        place = {v: k for k, v in enumerate(v for v in range(len(colour)) if v != vertex)}
        kept = [k for k, ends in enumerate(edges) if k != edge and edge_colour[k] != of_colour and vertex not in ends]
        left = tuple((place[edges[k][0]], place[edges[k][1]]) for k in kept)
        colours = layers(Shape(len(place), left)) if restrictions.patterns else _renumbered([colour[v] for v in place])
        return colours, left, _renumbered([edge_colour[k] for k in kept])

    def merged(of_vertices: dict[int, int], of_edges: dict[int, int]) -> Coded:
        vertices = _renumbered([of_vertices.get(s, s) for s in colour])
        return vertices if of_vertices else colour, edges, _renumbered([of_edges.get(t, t) for t in edge_colour])

    yield from (partial(without, vertex) for vertex in range(len(colour)) if len(colour) > 1)
    yield from (partial(without, of_colour=t) for t, times in Counter(edge_colour).items() if times > 1)
    yield from (partial(without, edge=edge) for edge in range(len(edges)))
    # Compatibility lets two edge colours merge only if they enter one vertex colour.
    home = {t: restrictions.any_colouring or colour[i] for (_, i), t in zip(edges, edge_colour, strict=True)}
    yield from (partial(merged, {}, {t: s}) for s, t in combinations(home, 2) if home[s] == home[t])
    yield from (partial(merged, {t: s}, {}) for s, t in combinations(sorted(set(colour)), 2))
