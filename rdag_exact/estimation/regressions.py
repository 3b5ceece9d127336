"""The least squares problem of one vertex colour. Colours are numbers here."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from flint import fmpq

from rdag_exact.algebra.numbers import in_pairs
from rdag_exact.algebra.semidefinite import least_squares, symbolic_least_squares
from rdag_exact.data.moments import Moments
from rdag_exact.models.colouring import Colour

from .normal_equations import Block

Directions = dict[int, dict[int, Any]]


class Regression(NamedTuple):
    """The projection of the top row of one augmented matrix onto the others.

    ``point`` and ``directions`` are as in `LeastSquares`, by edge colour. ``residual`` is the squared distance.
    """

    point: dict[int, Any]
    directions: Directions
    residual: Any
    nonzero: Sequence[Any]


def regression(colour: Colour, blocks: list[Block], scale: Any, moments: Moments) -> Regression:
    """Solve the normal equations of a vertex colour, whose blocks are ``scale`` times the sums of products."""
    if moments.ring:
        solved = [symbolic_least_squares(blocks[0].gram, scale, moments.ring)]
        residual = solved[0].minimum
    else:
        place = f"vertex colour {colour}"
        solved = [least_squares(block.gram, place) for block in blocks]
        residual = in_pairs(fmpq.__add__, [part.minimum for part in solved]) / fmpq(scale)
    found = Regression({}, {}, residual, solved[0].nonzero)
    for (colours, _), part in zip(blocks, solved, strict=True):
        found.point.update(zip(colours, part.point, strict=True))
        for free, direction in part.directions.items():
            found.directions[colours[free]] = {colours[k]: weight for k, weight in direction.items()}
    return found
