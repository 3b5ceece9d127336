"""The least squares problem of one vertex colour. Colours are numbers here."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from flint import fmpq

from rdag_exact.algebra.numbers import in_pairs
from rdag_exact.algebra.semidefinite import least_squares, symbolic_least_squares
from rdag_exact.data.moments import Moments
from rdag_exact.models.colouring import Colour
from rdag_exact.models.numbered import Numbered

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


def is_within_rounding(graph: Numbered, colour: int, regression: Regression, errors: Sequence[fmpq]) -> bool:
    """Whether errors of these norms, one for each variable, could account for a colour's whole residual."""
    # The short approximations keep the sums below cheap.
    sizes = {t: _shortened(abs(value)) for t, value in regression.point.items()}
    bounds = [
        errors[child] + sum(sizes[t] * errors[parent] for parent, t in graph.incoming[child].items())
        for child in graph.vertex_classes[colour]
    ]
    return bool(0 < regression.residual <= in_pairs(fmpq.__add__, [bound**2 for bound in bounds]))


def _shortened(value: fmpq) -> fmpq:
    unit = fmpq(2) ** (value.p.bit_length() - value.q.bit_length() - 20)
    return (value.p * unit.q // (value.q * unit.p)) * unit
