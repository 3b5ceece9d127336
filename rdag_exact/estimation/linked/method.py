"""The fit of a colouring that is not compatible: every choice of a critical point in each linked group."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import product
from math import prod

from rdag_exact.data.moments import Moments
from rdag_exact.data.sample import Sample
from rdag_exact.display.parts import Formula, Part
from rdag_exact.errors import NotApplicableError
from rdag_exact.estimation.least_squares import LeastSquares
from rdag_exact.estimation.normal_equations import Block, linked_colours
from rdag_exact.estimation.regressions import Directions, Regression
from rdag_exact.estimation.solution import Solution
from rdag_exact.models.directed import RDAG, clash_text

from .maxima import GroupPoint, solved_group
from .residual_forms import reduced_group


class Linked(LeastSquares):
    """A fit whose MLE exists. The blocks are ``scale`` times the sums of products."""

    def __init__(
        self,
        model: RDAG,
        sample: Sample,
        moments: Moments,
        regressions: Sequence[Regression],
        blocks: Sequence[Sequence[Block]],
        scale: int,
    ) -> None:
        if moments.ring:
            raise NotApplicableError(
                f"mle needs rational data for a colouring that is not compatible: {clash_text(model)}"
            )
        super().__init__(model, sample, moments, model, regressions)
        groups = [reduced_group(model, colours, blocks) for colours in linked_colours(model.numbered)]
        self.groups = [solved_group(group, scale * moments.n) for group in groups]

    @cached_property
    def directions(self) -> Directions:
        linked = {colour for group in self.groups for colour in group.colours}
        parts = [own.directions for s, own in enumerate(self.regressions) if s not in linked]
        parts += [group.directions for group in self.groups]
        return dict(sorted(item for part in parts for item in part.items()))

    def _choices(self, only_maxima: bool) -> list[list[GroupPoint]]:
        return [[point for point in group.points if point.is_maximum or not only_maxima] for group in self.groups]

    def count(self, *, only_maxima: bool) -> int:
        return prod(map(len, self._choices(only_maxima)))

    def points(self, *, only_maxima: bool) -> Iterator[Solution]:
        for choice in product(*self._choices(only_maxima)):
            variances = {s: x for point in choice for s, x in point.variances.items()}
            coefficients = {t: x for point in choice for t, x in point.point.items()}
            is_mle = all(point.is_maximum for point in choice)
            yield self.solution(variances, coefficients, is_mle=is_mle, gap=0 if is_mle else None)

    def certificate(self) -> None:
        return None

    def notes(self) -> list[Part]:
        others = self.count(only_maxima=False) - self.count(only_maxima=True)
        none = "The likelihood has no other real critical point."
        return [Formula("other real critical points", others) if others else none, *super().notes()]
