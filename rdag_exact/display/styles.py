"""An ink, and a shape or a kind of line, for each colour of a drawing, so that it reads in grey print too."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import cycle
from typing import Generic, NamedTuple, TypeVar

from .parts import Drawing

T = TypeVar("T")

TEXT_INK = "#1a1a1a"
PLAIN_INK = "#707070"
MARK_INK = "#ffd92e"
MARK_NAME = "at fault"
FILL_PERCENT = 12
INKS = {
    "blue": "#0000ff", "orange": "#f08000", "green": "#008a20", "purple": "#8a2bb8", "red": "#ff0000",
    "brown": "#8b5013", "cyan": "#00a8cc", "magenta": "#e000c0", "olive": "#808000", "black": "#000000",
    "grey": "#808080", "gray": "#808080", "yellow": "#d6bc00", "pink": "#ff70b0", "teal": "#008080",
    "violet": "#b060ee", "lime": "#5cc800", "navy": "#000080", "maroon": "#800000", "gold": "#d4a000",
    "indigo": "#4b0082", "turquoise": "#20c0b0", "crimson": "#dc143c", "salmon": "#fa8072", "coral": "#ff7f50",
    "silver": "#a8a8a8", "white": "#c8c8c8", "darkblue": "#00008b", "darkgreen": "#005a00", "darkred": "#8b0000",
    "lightblue": "#60b0e8", "lightgreen": "#68c868",
}  # fmt: skip
AUTOMATIC_INKS = list(INKS.values())[:10]


class Shape(NamedTuple):
    """A regular polygon, to be stretched round its label. ``turn`` is the angle of one corner, in degrees."""

    dot_name: str
    sides: int
    turn: int
    radius: float

    @property
    def corners(self) -> list[complex]:
        """The corners on the unit circle, with y downwards."""
        angles = (math.radians(self.turn + 360 * k / self.sides) for k in range(self.sides))
        return [complex(math.cos(angle), -math.sin(angle)) for angle in angles]


class Line(NamedTuple):
    """A kind of line. ``dashes`` alternates the lengths of ink and gap."""

    name: str
    dashes: tuple[float, ...] = ()


CIRCLE = Shape("ellipse", 48, 0, 16)
SHAPES = (
    CIRCLE,
    Shape("box", 4, 45, 20.5),
    Shape("diamond", 4, 0, 21),
    Shape("hexagon", 6, 0, 18),
    Shape("triangle", 3, 90, 24),
    Shape("pentagon", 5, 90, 18.5),
    Shape("invtriangle", 3, 270, 24),
)
LINES = (
    Line("solid"),
    Line("dashed", (6, 3.5)),
    Line("squiggly"),
    Line("dotted", (1.7, 2.8)),
    Line("zigzag"),
    Line("dash-dotted", (9, 2.5, 1.7, 2.5)),
    Line("double"),
    Line("long-dashed", (15, 4)),
)
# As in the figures of Makam, Reichenbach and Seigal.
_USUAL_SHAPES = {"blue": SHAPES[0], "black": SHAPES[1], "purple": SHAPES[4]}
_USUAL_LINES = dict(zip(["red", "orange", "green", "brown", "purple"], LINES, strict=False))


class Style(NamedTuple, Generic[T]):
    """How one colour is drawn. It is ``tagged`` with its name if the shapes or kinds of line have run out."""

    name: str
    ink: str
    form: T
    tagged: bool = False


class Styles(NamedTuple):
    """The style of each colour number of a drawing, and of ``None``."""

    nodes: dict[int | None, Style[Shape]]
    links: dict[int | None, Style[Line]]


def styles_of(drawing: Drawing) -> Styles:
    """Give each colour its style. A colour with the name of an ink gets that ink."""
    taken = {INKS.get(name.lower()) for name in (*drawing.node_colours, *drawing.link_colours)}
    inks = cycle([ink for ink in AUTOMATIC_INKS if ink not in taken] or AUTOMATIC_INKS)
    return Styles(
        _assigned(drawing.node_colours, (node.colour for node in drawing.nodes), SHAPES, _USUAL_SHAPES, inks),
        _assigned(drawing.link_colours, (link.colour for link in drawing.links), LINES, _USUAL_LINES, inks),
    )


def _assigned(
    names: Sequence[str], used: Iterable[int | None], forms: Sequence[T], usual: Mapping[str, T], inks: Iterator[str]
) -> dict[int | None, Style[T]]:
    styles: dict[int | None, Style[T]] = {None: Style("", PLAIN_INK, forms[0])} if None in used else {}
    free = list(forms[len(styles) :])
    chosen = {}
    for number, name in enumerate(names):
        if name in usual and usual[name] in free:
            chosen[number] = usual[name]
            free.remove(usual[name])
    for number, name in enumerate(names):
        tagged = number not in chosen and not free
        form = chosen[number] if number in chosen else forms[0] if tagged else free.pop(0)
        styles[number] = Style(name, INKS.get(name.lower()) or next(inks), form, tagged)
    return styles


def tint(ink: str) -> str:
    """Return the pale fill that goes with an ink."""
    return "#" + bytes(255 - (255 - part) * FILL_PERCENT // 100 for part in bytes.fromhex(ink[1:])).hex()
