"""`mle`: the exact maximum likelihood estimate (Makam, Reichenbach and Seigal, Algorithm 1 and Theorem 4.4)."""

from __future__ import annotations

from typing import Any

from flint import fmpq

from rdag_exact.algebra.numbers import in_pairs
from rdag_exact.algebra.semidefinite import LeastSquares, least_squares, symbolic_least_squares
from rdag_exact.data.moments import Moments
from rdag_exact.data.sample import Sample, checked_sample
from rdag_exact.errors import NotApplicableError
from rdag_exact.models.coloured_graph import ColouredGraph
from rdag_exact.models.colouring import Colour
from rdag_exact.models.directed import clash_text
from rdag_exact.structure.orientation import directed_form

from .fit import Fit
from .normal_equations import Block, blocks_by_colour, linked_colours
from .regressions import Regression


def mle(model: ColouredGraph, sample: Sample) -> Fit:
    """Decide exactly whether the MLE exists, and return every MLE.

    For a compatible colouring each vertex colour is one least squares problem (Algorithm 1). Otherwise the score
    equations of each linked group of colours are solved in algebraic numbers, and all their real solutions compared.

    Parameters
    ----------
    model : RDAG, InvariantModel or RCON
        An RCON model must have an orientation that gives the same model.
    sample : Sample
        It needs a variable for each vertex, and may have others.

    Returns
    -------
    Fit

    Raises
    ------
    DataError
        If a variable is absent, or one of its values is missing or unreadable.
    LimitError
        If a linked group of colours is too large to solve. A local optimum is never returned in its place.

    Examples
    --------
    >>> import rdag_exact as rd
    >>> sample = rd.Sample.from_matrix([[-4.08], [-2.27], [-8.51]], variables=[1, 2, 3])
    >>> rd.mle(rd.RDAG.parse("blue: 1, 2; red: 3 -> 1, 3 -> 2"), sample).coefficients
    {'red': 635/1702}

    Equal slopes with different variances can have several maxima:

    >>> sample = rd.Sample.from_table({"p": [1, 0], "x": [2, 1], "y": [-2, 1]}, mean="zero")
    >>> [s.coefficients for s in rd.mle(rd.RDAG.parse("a: p -> x, p -> y"), sample).solutions]
    [{'a': -sqrt(3)}, {'a': sqrt(3)}]
    """
    directed = directed_form(model, "mle")
    moments = checked_sample(sample).moments(directed.vertices)
    by_colour, scale = blocks_by_colour(directed, moments)
    regressions = [
        _regression(key, own, scale, moments) for key, own in zip(directed.vertex_colour_keys, by_colour, strict=True)
    ]
    groups = []
    if all(regression.residual != 0 for regression in regressions) and (linked := linked_colours(directed.numbered)):
        if moments.ring:
            raise NotApplicableError(
                f"mle needs rational data for a colouring that is not compatible: {clash_text(directed)}"
            )
        from .linked.maxima import solved_groups

        groups = solved_groups(directed, linked, by_colour, scale * moments.n)
    return Fit(model, directed, sample, moments.n, moments.is_complex, moments.ring is None, regressions, groups)


def _regression(colour: Colour, blocks: list[Block], scale: Any, moments: Moments) -> Regression:
    solved: list[LeastSquares]
    if moments.ring:
        solved = [symbolic_least_squares(blocks[0].gram, scale, moments.ring)]
        residual = solved[0].minimum
    else:
        place = f"vertex colour {colour}"
        solved = [least_squares(block.gram, place) for block in blocks]
        residual = in_pairs(fmpq.__add__, [part.minimum for part in solved]) / fmpq(scale)
    regression = Regression({}, {}, residual, solved[0].nonzero)
    for (colours, _), part in zip(blocks, solved, strict=True):
        regression.point.update(zip(colours, part.point, strict=True))
        for free, direction in part.directions.items():
            regression.directions[colours[free]] = {colours[k]: weight for k, weight in direction.items()}
    return regression
