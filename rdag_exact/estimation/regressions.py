"""The least squares problem of one vertex colour, and its verdict by Theorem 4.4."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import sympy
from flint import fmpq

from rdag_exact.algebra.numbers import as_sympy, in_pairs
from rdag_exact.algebra.semidefinite import least_squares, symbolic_least_squares
from rdag_exact.data.moments import Moments
from rdag_exact.display.displayed import Displayed
from rdag_exact.display.numbers import short_text
from rdag_exact.display.parts import Formula, Report
from rdag_exact.models.colouring import Colour
from rdag_exact.models.directed import RDAG
from rdag_exact.parametrisations.points import by_colour

from .normal_equations import Block

Directions = dict[int, dict[int, Any]]

_SHOWN_TERMS = 8


class Regression(NamedTuple):
    """The projection of the top row of one augmented matrix onto the others.

    ``point`` and ``directions`` are by the number of the edge colour. ``residual`` is the squared distance.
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
        residual = in_pairs(fmpq.__add__, [part.minimum for part in solved]) / scale
    found = Regression({}, {}, residual, solved[0].nonzero)
    for (colours, _), part in zip(blocks, solved, strict=True):
        found.point.update(zip(colours, part.point, strict=True))
        for free, direction in part.directions.items():
            found.directions[colours[free]] = {colours[k]: weight for k, weight in direction.items()}
    return found


@dataclass(frozen=True, eq=False, repr=False)
class ColourFit(Displayed):
    """What the augmented matrix M of one vertex colour says. M′ is M without its top row.

    Attributes
    ----------
    colour
    linked_with : tuple
        The vertex colours of its linked group, itself included. Empty if it shares no edge colour.
    """

    _model: RDAG
    colour: Colour
    linked_with: tuple[Colour, ...]
    _regression: Regression

    @property
    def alpha(self) -> int:
        """The number of vertices of the colour."""
        return len(self._model.vertex_classes[self.colour])

    @property
    def beta(self) -> int:
        """The number of edge colours that point to the colour, which is the number of rows of M′."""
        return len(self._regression.point)

    @property
    def rank(self) -> int:
        """The rank of M′."""
        return self.beta - len(self._regression.directions)

    @property
    def exists(self) -> bool:
        """Whether the top row of M lies outside the span of M′."""
        return bool(self._regression.residual != 0)

    @property
    def unique(self) -> bool | None:
        """Whether M has full row rank. ``None`` in a linked group, where that does not decide uniqueness."""
        return None if self.linked_with and self.exists else self.exists and self.rank == self.beta

    @property
    def residual(self) -> sympy.Expr:
        """The squared distance from the top row of M to the span of M′."""
        return as_sympy(self._regression.residual)

    @cached_property
    def dependency(self) -> dict[Colour, sympy.Expr] | None:
        """If there is no MLE, the weights by which the rows of M′ add up to the top row."""
        point = self._regression.point
        return None if self.exists else by_colour(map(self._model.edge_colour_keys.__getitem__, point), point.values())

    @property
    def verdict(self) -> str:
        """The verdict in a word or two."""
        return {True: "unique", False: "not unique", None: "linked"}[self.unique] if self.exists else "unbounded"

    def dependency_text(self) -> str:
        """Say how the colour's data are fitted without error."""
        names = list(self._model.edge_colour_names.values())
        used = [(names[t], x) for t, x in self._regression.point.items() if x != 0]
        if not used:
            return f"the centred data of vertex colour {self.colour} are all zero"
        terms = [f"({short_text(x)})·M[{colour}]" for colour, x in used[:_SHOWN_TERMS]]
        terms += [f"… ({len(used) - _SHOWN_TERMS:,} more)"] * (len(used) > _SHOWN_TERMS)
        return f"for vertex colour {self.colour}, the top row of the augmented matrix M equals {' + '.join(terms)}"

    def _identity(self) -> tuple[Any, ...]:
        return self._model, self.colour, self._regression[:3]

    def report(self) -> Report:
        """Describe the verdict as plain data."""
        sizes = f"α = {self.alpha:,}, β = {self.beta:,}, and M′ has rank {self.rank:,}."
        detail = Formula("residual", self.residual) if self.exists else f"No MLE: {self.dependency_text()}."
        return Report(f"Vertex colour {self.colour}: {self.verdict}", "exact", [sizes, detail])
