"""Theorem 3.4 and Proposition B.2 of Makam, Reichenbach and Seigal, on plain integers.

Each function returns ``None`` where the criterion holds, and otherwise the entries of Ψ or gh whose identity breaks.
An edge j → i is the entry (i, j).
"""

from collections import Counter

from rdag_exact.models.numbered import Numbered
from rdag_exact.parametrisations.products import (
    Entry,
    Failure,
    concentration_product,
    first_failure,
    group_product,
    pattern_of,
)


def rcon_failure(graph: Numbered, characteristic: int = 0) -> Failure | None:
    """Return what keeps the RDAG model from being its RCON model."""
    if graph.clash:
        return clash_failure(graph, graph.clash)
    failure = _collider(graph) or _unlike_vertices(graph) or _unlike_edges(graph)
    if failure and _counts_can_wrap(graph, characteristic):
        product = concentration_product(graph, directed=True)
        return first_failure(product, graph, pattern_of(graph, symmetric=True), characteristic)
    return failure


def group_failure(graph: Numbered, characteristic: int = 0) -> Failure | None:
    """Return what keeps A(G,c) from being closed under multiplication."""
    if graph.clash:
        return clash_failure(graph, graph.clash)
    failure = _missing_shortcut(graph) or _unlike_butterflies(graph)
    if failure and _counts_can_wrap(graph, characteristic):
        return first_failure(group_product(graph), graph, pattern_of(graph, symmetric=False), characteristic)
    return failure


def _counts_can_wrap(graph: Numbered, characteristic: int) -> bool:
    """Each coefficient counts children of one vertex, so a prime past every such count changes nothing."""
    return characteristic > 0 and characteristic <= max(map(len, graph.outgoing))


def _entry(graph: Numbered, edge: int) -> Entry:
    return graph.heads[edge], graph.tails[edge]


def clash_failure(graph: Numbered, edges: tuple[int, int]) -> Failure:
    """Return the entries of two edges that break compatibility."""
    return Failure(_entry(graph, edges[0]), _entry(graph, edges[1]))


def _collider(graph: Numbered) -> Failure | None:
    incoming = graph.incoming
    place: dict[int, int] = {}
    for parents in incoming:
        if len(parents) > 1:
            # If at every vertex the last parent is a child of the others, then by induction all parents are joined.
            place = place or {vertex: k for k, vertex in enumerate(graph.order)}
            last = max(parents, key=place.__getitem__)
            for parent in parents:
                if parent != last and parent not in incoming[last]:
                    return Failure((min(parent, last), max(parent, last)), None)
    return None


def _missing_shortcut(graph: Numbered) -> Failure | None:
    incoming = graph.incoming
    degrees = list(map(len, incoming))
    for child, parents in enumerate(incoming):
        # A parent of a parent that has passed needs no test. Taking the fullest first makes dense graphs quadratic.
        dense = len(parents) > 8
        covered: set[int] = set()
        for parent in sorted(parents, key=degrees.__getitem__, reverse=True) if dense else parents:
            if (above := incoming[parent]) and parent not in covered:
                if not above.keys() <= parents.keys():
                    return Failure((child, min(above.keys() - parents.keys())), None)
                covered.update(above)
    return None


def _unlike_vertices(graph: Numbered) -> Failure | None:
    if graph.vertex_colour_count == graph.size:
        return None
    seen: dict[int, tuple[int, list[int]]] = {}
    for vertex, children in enumerate(graph.outgoing):
        colours = sorted(children.values())
        first, expected = seen.setdefault(graph.vertex_colour[vertex], (vertex, colours))
        if colours != expected:
            return Failure((first, first), (vertex, vertex))
    return None


def _unlike_edges(graph: Numbered) -> Failure | None:
    """Compare edges of one colour by their graphs G_(j→i)."""
    heads, tails, outgoing, base = graph.heads, graph.tails, graph.outgoing, graph.edge_colour_count
    if base == len(heads):
        return None
    for edges in graph.edge_classes:
        expected = None
        for edge in edges if len(edges) > 1 else ():
            pairs = common_pairs(outgoing[heads[edge]], outgoing[tails[edge]], base)
            if expected is None:
                expected = pairs
            elif pairs != expected:
                return Failure(_entry(graph, edges[0]), _entry(graph, edge))
    return None


def common_pairs(first: dict[int, int], second: dict[int, int], base: int) -> list[int]:
    """Return the unordered pairs of colours at common keys, each as one integer, which sorts faster than a tuple."""
    both = first.keys() & second.keys()
    pairs = [s * base + t if (s := first[k]) < (t := second[k]) else t * base + s for k in both]
    pairs.sort()
    return pairs


def _unlike_butterflies(graph: Numbered) -> Failure | None:
    """Compare edges of one colour by their butterfly graphs and parents. The graph must be transitive."""
    incoming, vertex_colour, base = graph.incoming, graph.vertex_colour, graph.edge_colour_count
    if base == len(graph.heads):
        return None
    uses = Counter(graph.edge_colour)
    seen: dict[int, tuple[int, int, list[int]]] = {}
    for child, parents in enumerate(incoming):
        pairs = {j: [-1 - vertex_colour[j]] for j, colour in parents.items() if uses[colour] > 1}
        for middle, s in parents.items() if pairs else ():
            above, first = incoming[middle], s * base
            if len(pairs) < len(parents):
                above = {j: above[j] for j in above.keys() & pairs.keys()}
            for j, t in above.items():
                pairs[j].append(first + t)
        for parent, found in pairs.items():
            found.sort()
            if (earlier := seen.get(parents[parent])) is None:
                seen[parents[parent]] = child, parent, found
            elif found != earlier[2]:
                return Failure(earlier[:2], (child, parent))
    return None
