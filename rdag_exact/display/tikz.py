"""A drawing as a TikZ picture, with one style for each colour so that it is easy to edit."""

from .curves import is_straight
from .escaping import latex_text
from .layout import Layout, label_text, lay_out, legend
from .parts import Drawing
from .styles import CIRCLE, FILL_PERCENT, Line, Shape, Style

# TeX's points to one unit of the layout, so that a label of 10 points fits where one of 14 units did.
_SCALE = 0.72
# TeX cannot hold a length past 16,383 points.
_LONGEST = 16_000
_LIBRARIES = r"\usetikzlibrary{arrows.meta, decorations.pathmorphing, shapes.geometric}"
_TIP = "{Stealth[length=6pt, width=5pt]}"
_WAVE = "decorate, decoration={{{}, amplitude={}pt, segment length={}pt, pre length=6pt, post length=6pt}}"
_SPECIAL_LINES = {
    "squiggly": _WAVE.format("snake", 1.3, 9),
    "zigzag": _WAVE.format("zigzag", 1.6, 4),
    "double": "double",
}


def drawing_tikz(drawing: Drawing) -> str:
    """Return a ``tikzpicture``, after the line that loads the TikZ libraries it needs."""
    layout = lay_out(drawing)
    unit = min(_SCALE, _LONGEST / (abs(layout.size) + 200))
    arrow = f"-{_TIP}, " * drawing.directed
    lines = [_LIBRARIES, rf"\begin{{tikzpicture}}[x={unit:.3f}pt, y=-{unit:.3f}pt]"]
    lines += [_node_style(colour, style) for colour, style in layout.styles.nodes.items()]
    lines += [_link_style(colour, style, arrow) for colour, style in layout.styles.links.items()]
    lines += _graph(drawing, layout) + _legend(drawing, layout)
    return "\n".join([*lines, r"\end{tikzpicture}", ""])


def _graph(drawing: Drawing, layout: Layout) -> list[str]:
    lines = []
    for number, (node, placed) in enumerate(zip(drawing.nodes, layout.nodes, strict=True)):
        options = _name("vertex", node.colour)
        # TikZ would grow a polygon in both directions round a long label, so the label is set apart from it.
        for axis, radius in zip("xy", (placed.radii.real, placed.radii.imag), strict=True):
            if radius > placed.shape.radius:
                options += f", {axis}scale={radius / placed.shape.radius:.2f}"
        text = latex_text(placed.label) + (rf"\\[-2pt]\footnotesize {latex_text(placed.note)}" if placed.note else "")
        lines.append(
            rf"  \node[{options}] (v{number}) at {_point(placed.centre)} {{}};"
            rf" \node[align=center] at (v{number}) {{{text}}};"
        )
    tags = []
    for link, route in zip(drawing.links, layout.links, strict=True):
        path = " -- ".join([f"(v{link.tail})", *map(_point, _bends(route.points)), f"(v{link.head})"])
        both = f", {_TIP}-{_TIP}" * link.is_bidirected
        lines.append(rf"  \draw[{_name('edge', link.colour)}{both}] {path};")
        if route.tag is not None:
            name = latex_text(label_text(layout.styles.links[link.colour].name))
            tags.append(rf"  \node[fill=white, inner sep=1pt, font=\scriptsize] at {_point(route.tag)} {{{name}}};")
    return lines + tags


def _bends(points: list[complex]) -> list[complex]:
    """Follow a route by straight steps of some length, as TikZ's decorations overflow on short, flat curves."""
    if is_straight(points, 2):
        return []
    kept = [points[0]]
    for point in points:
        if min(abs(point - kept[-1]), abs(point - points[-1])) > 12:
            kept.append(point)
    return kept[1:]


def _legend(drawing: Drawing, layout: Layout) -> list[str]:
    node_colours, link_colours = legend(drawing, layout.styles)
    samples = [rf"\node[{_name('vertex', colour)}, scale=0.42] at (17, 0) {{}};" for colour in node_colours]
    samples += [rf"\draw[{_name('edge', colour)}, -] (0, 0) -- (34, 0);" for colour in link_colours]
    names = [drawing.node_colours[k] for k in node_colours] + [drawing.link_colours[k] for k in link_colours]
    lines = ["  % Legend"] * bool(names)
    for row, (sample, name) in enumerate(zip(samples, names, strict=True)):
        place = complex(layout.size.real + 28, layout.size.imag / 2 + 21 * (row - (len(names) - 1) / 2))
        text = rf"\node[right, font=\footnotesize] at (36, 0) {{{latex_text(label_text(name))}}};"
        lines.append(rf"  \scoped[shift={{{_point(place)}}}] {{{sample} {text}}}")
    return lines


def _name(kind: str, colour: int | None) -> str:
    return f"plain {kind}" if colour is None else f"{kind} {colour + 1}"


def _point(point: complex) -> str:
    return f"({round(point.real)}, {round(point.imag)})"


def _ink(ink: str) -> str:
    return "{{rgb,255:red,{};green,{};blue,{}}}".format(*bytes.fromhex(ink[1:]))


def _definition(name: str, options: str, style: Style[Shape] | Style[Line]) -> str:
    comment = f" % {latex_text(label_text(style.name))}" if style.name else ""
    return rf"  \tikzset{{{name}/.style={{color={_ink(style.ink)}, {options}}}}}{comment}"


def _node_style(colour: int | None, style: Style[Shape]) -> str:
    shape = style.form
    # TikZ stands a regular polygon on one side, which puts a corner at this angle.
    turn = (shape.turn - 270 - 180 // shape.sides) % (360 // shape.sides)
    outline = f"regular polygon, regular polygon sides={shape.sides}, shape border rotate={turn}"
    paint = "thin" if colour is None else f"thick, fill, fill opacity={FILL_PERCENT / 100}"
    size = f"inner sep=0pt, minimum size={2 * shape.radius * _SCALE:.0f}pt"
    return _definition(
        _name("vertex", colour), f"draw, {paint}, {'circle' if shape == CIRCLE else outline}, {size}", style
    )


def _link_style(colour: int | None, style: Style[Line], arrow: str) -> str:
    dashes = (f"{('on', 'off')[k % 2]} {length * _SCALE:.1f}pt" for k, length in enumerate(style.form.dashes))
    pattern = f"dash pattern={' '.join(dashes)}" if style.form.dashes else _SPECIAL_LINES.get(style.form.name, "solid")
    return _definition(_name("edge", colour), f"{arrow}{'thin' if colour is None else 'thick'}, {pattern}", style)
