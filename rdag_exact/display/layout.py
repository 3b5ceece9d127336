"""Where the nodes and links of a drawing go, in points with y downwards. Graphviz finds the layers and routes.

Graphviz sees sizes and never a label, so the layout is the same whatever fonts a machine has.
"""

import json
import unicodedata
from collections import Counter, defaultdict
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from typing import NamedTuple

from rdag_exact.errors.limits import DRAWN_PARTS

from .curves import Ruler, after_leaving, bezier_points
from .escaping import shortened, visible
from .parts import Drawing, Node
from .styles import Shape, Style, Styles, styles_of

LABEL_SIZE = 14
NOTE_SIZE = 11
_LONGEST_LABEL = 40


class PlacedNode(NamedTuple):
    """A node with its text as shown. Its shape's unit circle is stretched by the two parts of ``radii``."""

    label: str
    note: str
    shape: Shape
    radii: complex
    centre: complex = 0j

    def outline(self, margin: float = 0) -> list[complex]:
        """Return the corners of the shape."""
        width, height = self.radii.real + margin, self.radii.imag + margin
        return [self.centre + complex(width * corner.real, height * corner.imag) for corner in self.shape.corners]


class PlacedLink(NamedTuple):
    """A link's points from border to border, and the centre of its tag, if any."""

    points: list[complex]
    tag: complex | None


class Layout(NamedTuple):
    """The nodes and links of a drawing, in its order, between the origin and ``size``."""

    styles: Styles
    nodes: list[PlacedNode]
    links: list[PlacedLink]
    size: complex


def label_text(text: str, most: int = _LONGEST_LABEL) -> str:
    """Return a label as a picture shows it."""
    return visible(shortened(text, most))


def text_width(text: str, size: float) -> float:
    """Estimate the width of text, on the generous side."""
    wide = sum(c in "mwMW@%…" or unicodedata.east_asian_width(c) in "WF" for c in text)
    return size * (0.6 * len(text) + 0.35 * wide + 0.1 * sum(map(str.isupper, text)))


def layers(drawing: Drawing) -> list[int]:
    """Return for each node the length of the longest directed path to it, after one link of each cycle is cut."""
    parents: dict[int, list[int]] = {node: [] for node in range(len(drawing.nodes))}
    for link in drawing.links:
        parents[link.head] += [] if link.is_bidirected else [link.tail]
    layer = [0] * len(parents)
    while True:
        try:
            for node in TopologicalSorter(parents).static_order():
                layer[node] = max((layer[parent] + 1 for parent in parents[node]), default=0)
            return layer
        except CycleError as error:
            parents[error.args[1][-1]].remove(error.args[1][-2])


def lay_out(drawing: Drawing) -> Layout:
    """Place the nodes in layers, and route the links round them."""
    import pygraphviz

    DRAWN_PARTS.check(len(drawing.nodes) + len(drawing.links))
    styles = styles_of(drawing)
    nodes = [_sized(node, styles.nodes[node.colour]) for node in drawing.nodes]
    graph = pygraphviz.AGraph(string=_skeleton(drawing, nodes))
    found = json.loads(graph.draw(format="json0", prog="dot"))
    size = complex(*map(float, found["bb"].split(",")[2:]))

    def point(text: str) -> complex:
        x, y = map(float, text.split(","))
        return complex(x, size.imag - y)

    centres = [point(entry["pos"]) for entry in found["objects"]]
    routes = {(e["tail"], e["head"], "constraint" in e): e.get("pos", "") for e in found.get("edges", ())}
    seat = _twins_in_order(drawing, nodes, centres)
    nodes = [node._replace(centre=centres[seat[number]]) for number, node in enumerate(nodes)]
    links: list[PlacedLink] = []
    tags: list[complex] = []
    for link in drawing.links:
        tail, head = nodes[link.tail], nodes[link.head]
        route = list(map(point, routes[seat[link.tail], seat[link.head], link.is_bidirected].split()))
        # Graphviz gives up on a route now and then; the edge must still be drawn.
        controls = [tail.centre, *(route[1:-1] or [tail.centre, head.centre]), head.centre]
        points = after_leaving(after_leaving(bezier_points(controls), tail.outline())[::-1], head.outline(1.5))[::-1]
        tagged = styles.links[link.colour].tagged
        if tagged:
            tags.append(_free_spot(Ruler(points), tags))
        links.append(PlacedLink(points, tags[-1] if tagged else None))
    return Layout(styles, nodes, links, size)


def _twins_in_order(drawing: Drawing, nodes: list[PlacedNode], centres: list[complex]) -> dict[int, int]:
    """Say whose place each node takes, so that nodes of one size with the same neighbours stand in the given order."""
    neighbours: list[set[tuple[str, int]]] = [set() for _ in nodes]
    for link in drawing.links:
        neighbours[link.tail].add((f"to {link.is_bidirected}", link.head))
        neighbours[link.head].add((f"from {link.is_bidirected}", link.tail))
    twins = defaultdict(list)
    for number, node in enumerate(nodes):
        twins[node.radii, node.shape, frozenset(neighbours[number])].append(number)
    seat: dict[int, int] = {}
    for alike in twins.values():
        seat.update(zip(alike, sorted(alike, key=lambda k: centres[k].real + centres[k].imag), strict=True))
    return seat


def _sized(node: Node, style: Style[Shape]) -> PlacedNode:
    """Stretch the shape until the box of its text lies inside every side."""
    label = label_text(node.label)
    note = "; ".join(label_text(text) for text in (node.note, style.name * style.tagged) if text)
    half_width = max(text_width(label, LABEL_SIZE), text_width(note, NOTE_SIZE)) / 2 + 1
    half_height, radius = (14.0, style.form.radius * 1.65) if note else (5.0, style.form.radius)
    width = radius
    for a, b in pairwise([*style.form.corners, style.form.corners[0]]):
        apothem = abs(a + b) / 2
        normal = (a + b) / abs(a + b)
        width = max(width, abs(normal.real) * (half_width + 2) / (apothem - abs(normal.imag) * half_height / radius))
    return PlacedNode(label, note, style.form, complex(width, radius))


def _skeleton(drawing: Drawing, nodes: list[PlacedNode]) -> str:
    layer = layers(drawing)
    # Graphviz adds a node wherever an edge crosses a layer, at about half the cost of a real one.
    crossings = sum(max(abs(layer[link.head] - layer[link.tail]) - 1, 0) for link in drawing.links)
    DRAWN_PARTS.check(crossings // 2, "edges that cross layers")
    widest = max(Counter(layer).values())
    # A screen is wider than it is high, and a wide fan needs room to spread.
    sideways = max(layer) >= 4 and max(layer) > widest
    degree = max(Counter(end for link in drawing.links for end in (link.tail, link.head)).values(), default=0)
    lines = [
        f"rankdir={'LR' if sideways else 'TB'}; ranksep={min(0.55 + 0.09 * degree, 2):.2f}; nodesep=0.35",
        'nslimit=20; node [shape=box, fixedsize=true, label=""]; edge [dir=none, headclip=false, tailclip=false]',
    ]
    for number, node in enumerate(nodes):
        corners = node.outline()
        width, height = max(abs(corner.real) for corner in corners), max(abs(corner.imag) for corner in corners)
        lines.append(f"{number} [width={width / 36:.3f}, height={height / 36:.3f}]")
    lines += [f"{link.tail} -> {link.head}" + " [constraint=false]" * link.is_bidirected for link in drawing.links]
    return "digraph {\n" + "\n".join(lines) + "\n}"


def _free_spot(ruler: Ruler, taken: list[complex]) -> complex:
    """Return a point near the middle of a link, clear of the other tags if there is one."""
    spots = [ruler.at(ruler.length * share) for share in (0.5, 0.35, 0.65, 0.2, 0.78)]
    return max(spots, key=lambda spot: min([28, *(abs(spot - other) for other in taken)]))


def legend(drawing: Drawing, styles: Styles) -> tuple[list[int], list[int]]:
    """Return the node colours and the link colours that need a legend, as no tag names them."""
    return (
        [number for number in range(len(drawing.node_colours)) if not styles.nodes[number].tagged],
        [number for number in range(len(drawing.link_colours)) if not styles.links[number].tagged],
    )
