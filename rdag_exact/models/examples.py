"""The coloured DAGs of Makam, Reichenbach and Seigal by their numbers, and three that test a rank algorithm."""

from collections.abc import Callable

from rdag_exact.errors.arguments import one_of

from . import families
from .directed import RDAG

_SEVEN = "blue: 1, 2; black: 3, 4, 5, 6, 7; "
_DOGS = "black: 1; blue: 2; black: 3; blue: 4; purple: 5; grey: 6; red: 1 <- 5 -> 3; green: 2 <- 6 -> 4; "


def _text(text: str) -> Callable[[], RDAG]:
    return lambda: RDAG.parse(text)


def _butterflies(*shifts: str) -> RDAG:
    """Example B.3, where the k-th colour joins b_i to c_(i-k)."""
    edges = {("a1", "d1"): "yellow"}
    for i in range(1, 5):
        b, c = f"b{i}", f"c{i}"
        edges |= {("a1", b): "brown", (c, "d1"): "brown", ("a1", c): "purple", (b, "d1"): "blue"}
        edges |= {(b, f"c{(i - 1 - shift) % 4 + 1}"): colour for shift, colour in enumerate(shifts)}
    return RDAG(dict.fromkeys(["a1", "b1", "b2", "b3", "b4", "c1", "c2", "c3", "c4", "d1"], "black"), edges)


_RUNNING = _text("blue: 1, 2; black: 3; red: 3 -> 1, 3 -> 2")
_SUMS = _text(
    _SEVEN + "red: 3 -> 1; orange: 3 -> 2, 5 -> 2, 6 -> 2; green: 5 -> 1, 4 -> 2; purple: 6 -> 1; brown: 4 -> 1, 7 -> 1"
)
_EXAMPLES: dict[str, Callable[[], RDAG]] = {
    "0.1": _RUNNING,
    "3.2": _text("blue: 1, 2; red: 2 -> 1"),
    "4.3": _SUMS,
    "4.12": _RUNNING,
    "4.13-left": _text(_DOGS),
    "4.13-right": _text(_DOGS + "orange: 6 -> 1, 6 -> 3; brown: 5 -> 2, 5 -> 4"),
    "5.2": _text(
        _SEVEN + "red: 1 <- 3 -> 2; orange: 1 <- 4 -> 2; green: 1 <- 5 -> 2; purple: 1 <- 6 -> 2; brown: 1 <- 7 -> 2"
    ),
    "5.7-left": _text(_SEVEN + "red: 3 -> 1; orange: 4 -> 1; green: 5 -> 1; purple: 6 -> 1; brown: 7 -> 1, 4 -> 2"),
    "5.7-right": _SUMS,
    "B.3": lambda: _butterflies("red", "orange", "green"),
    "B.3-exchanged": lambda: _butterflies("red", "green", "orange"),
    "commutator": lambda: families.pattern([[3, 0, 1], [4, 0, 2], [2, 1, 0], [4, 3, 0]]),
    "diamond": _text("bottom: 1; middle: 2, 3; top: 4; red: 4 -> 2, 4 -> 3; green: 2 -> 1, 3 -> 1"),
    "triangle": lambda: families.pattern([[2, 3, 0], [1, 0, 3], [0, 1, 2]]),
}


def example_names() -> tuple[str, ...]:
    """Return the names that `example` takes."""
    return tuple(_EXAMPLES)


def example(name: str) -> RDAG:
    """Return a model of Makam, Reichenbach and Seigal by the number of its example, or a named model.

    The graphs are rebuilt from the paper's text, so a colour's name may differ from its figure's.

    Parameters
    ----------
    name : str
        One of `example_names`, such as ``"5.2"``, ``"5.7-left"`` or ``"commutator"``.

    Examples
    --------
    >>> import rdag_exact as rd
    >>> rd.example("3.2")
    RDAG.parse('blue: 1, 2; red: 2 -> 1')
    """
    return _EXAMPLES[one_of("the name of an example", name, _EXAMPLES)]()
