"""A drawing as SVG. It brings its own white ground, so that black stays black on a dark page."""

import math
from collections.abc import Iterable, Sequence
from html import escape

from .curves import Ruler
from .layout import LABEL_SIZE, NOTE_SIZE, Layout, PlacedNode, label_text, lay_out, legend, text_width
from .parts import Drawing
from .styles import CIRCLE, MARK_INK, MARK_NAME, PLAIN_INK, TEXT_INK, Line, Style, tint

_MARGIN = 14
_LEGEND_ROW = 21
_LEGEND_SIZE = 12
_SAMPLE_WIDTH = 34
_ARROW_LENGTH = 9


def drawing_svg(drawing: Drawing) -> str:
    """Return a drawing, with its legend on the right, as an SVG document."""
    layout = lay_out(drawing)
    entries = _legend_entries(drawing, layout)
    legend_width = max((_SAMPLE_WIDTH + 36 + text_width(name, _LEGEND_SIZE) for _, name in entries), default=0)
    inner_height = max(layout.size.imag, _LEGEND_ROW * len(entries))
    width, height = round(layout.size.real + legend_width) + 2 * _MARGIN, round(inner_height) + 2 * _MARGIN
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}" '
        f'font-family="Helvetica, Arial, sans-serif" fill="none" stroke-linejoin="round">',
        f'<rect width="{width}" height="{height}" rx="6" fill="#ffffff"/>',
        *_group(complex(_MARGIN, (height - layout.size.imag) / 2), _graph(drawing, layout)),
    ]
    for row, (sample, name) in enumerate(entries):
        place = complex(_MARGIN + layout.size.real + 28, height / 2 + _LEGEND_ROW * (row - (len(entries) - 1) / 2))
        lines += _group(place, [*sample, _text(name, _SAMPLE_WIDTH + 8, _LEGEND_SIZE, anchor="start")])
    return "\n".join([*lines, "</svg>", ""])


def _graph(drawing: Drawing, layout: Layout) -> list[str]:
    links = list(zip(drawing.links, layout.links, strict=True))
    nodes = list(zip(drawing.nodes, layout.nodes, strict=True))
    lines = [_highlight(placed.points) for link, placed in links if link.marked]
    lines += [_shape(placed, MARK_INK, MARK_INK, 13) for node, placed in nodes if node.marked]
    for link, route in links:
        lines += _link(route.points, layout.styles.links[link.colour], heads=drawing.directed + link.is_bidirected)
    for link, route in links:
        if route.tag is not None:
            lines += _tag(route.tag, layout.styles.links[link.colour])
    for node, placed in nodes:
        ink = layout.styles.nodes[node.colour].ink
        lines.append(_shape(placed, ink, "#ffffff", 1) if node.colour is None else _shape(placed, ink, tint(ink), 1.8))
        lines.append(_text(placed.label, placed.centre - 7j * bool(placed.note), LABEL_SIZE))
        if placed.note:
            lines.append(_text(placed.note, placed.centre + 8j, NOTE_SIZE))
    return lines


def _legend_entries(drawing: Drawing, layout: Layout) -> list[tuple[list[str], str]]:
    node_colours, link_colours = legend(drawing, layout.styles)
    entries = []
    for name, ink, shape, _ in map(layout.styles.nodes.__getitem__, node_colours):
        sample = PlacedNode("", "", shape, shape.radius * (0.42 + 0.42j), _SAMPLE_WIDTH / 2)
        entries.append(([_shape(sample, ink, tint(ink), 1.4)], label_text(name)))
    for style in map(layout.styles.links.__getitem__, link_colours):
        entries.append((_link([0, _SAMPLE_WIDTH], style, heads=0), label_text(style.name)))
    if any(node.marked for node in drawing.nodes) or any(link.marked for link in drawing.links):
        entries.append(([_highlight([4, _SAMPLE_WIDTH - 4])], MARK_NAME))
    return entries


def _group(place: complex, content: Iterable[str]) -> list[str]:
    return [f'<g transform="translate({_points([place])})">', *content, "</g>"]


def _points(points: Iterable[complex]) -> str:
    return " ".join(f"{point.real:.1f},{point.imag:.1f}" for point in points)


def _text(text: str, centre: complex, size: float, anchor: str = "middle") -> str:
    return (
        f'<text x="{centre.real:.1f}" y="{centre.imag + 0.35 * size:.1f}" font-size="{size}" '
        f'text-anchor="{anchor}" fill="{TEXT_INK}">{escape(text)}</text>'
    )


def _shape(node: PlacedNode, ink: str, fill: str, thickness: float) -> str:
    paint = f'fill="{fill}" stroke="{ink}" stroke-width="{thickness}"'
    if node.shape != CIRCLE:
        return f'<polygon points="{_points(node.outline())}" {paint}/>'
    return (
        f'<ellipse cx="{node.centre.real:.1f}" cy="{node.centre.imag:.1f}" '
        f'rx="{node.radii.real:.1f}" ry="{node.radii.imag:.1f}" {paint}/>'
    )


def _stroke(points: Sequence[complex], ink: str, thickness: float, more: str = "") -> str:
    return f'<polyline points="{_points(points)}" stroke="{ink}" stroke-width="{thickness}"{more}/>'


def _highlight(points: Sequence[complex]) -> str:
    return _stroke(points, MARK_INK, 11, ' stroke-linecap="round"')


def _link(points: Sequence[complex], style: Style[Line], *, heads: int) -> list[str]:
    """Draw a line with an arrowhead at its end, at both ends or at neither."""
    arrows = []
    for _ in range(heads):
        ruler = Ruler(points)
        shaft = max(ruler.length - _ARROW_LENGTH, ruler.length / 2)
        base, tip = ruler.at(shaft), points[-1]
        head = _points([tip, base + (tip - base) * 0.4j, base - (tip - base) * 0.4j])
        arrows.append(f'<polygon points="{head}" fill="{style.ink}"/>')
        points = ruler.up_to(shaft)[:: -1 if heads == 2 else 1]
    return [*_line(points, style), *arrows]


def _line(points: Sequence[complex], style: Style[Line]) -> list[str]:
    if style.form.name == "double":
        return [_stroke(points, style.ink, 4), _stroke(points, "#ffffff", 1.8)]
    if style.form.name == "squiggly":
        return [_stroke(Ruler(points).waved(lambda phase: 2 * math.sin(phase), 13, 8), style.ink, 1.6)]
    if style.form.name == "zigzag":
        return [_stroke(Ruler(points).waved(lambda phase: 2.6 * math.sin(phase), 6, 4), style.ink, 1.2)]
    dashes = f' stroke-dasharray="{" ".join(map(str, style.form.dashes))}"' if style.form.dashes else ""
    return [_stroke(points, style.ink, 1.1 if style.ink == PLAIN_INK or style.tagged else 1.8, dashes)]


def _tag(centre: complex, style: Style[Line]) -> list[str]:
    name = label_text(style.name)
    width = text_width(name, NOTE_SIZE) + 4
    box = (
        f'<rect x="{centre.real - width / 2:.1f}" y="{centre.imag - 7:.1f}" width="{width:.1f}" height="14" rx="3" '
        f'fill="#ffffff" stroke="{style.ink}" stroke-width="0.6"/>'
    )
    return [box, _text(name, centre, NOTE_SIZE)]
