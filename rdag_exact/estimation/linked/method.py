"""The fit of a colouring that is not compatible: every choice of a point in each linked group."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import product
from math import prod

from flint import fmpq

from rdag_exact.algebra.numbers import to_sympy
from rdag_exact.data.moments import Moments
from rdag_exact.data.sample import Sample
from rdag_exact.display.parts import Formula, Part
from rdag_exact.errors import LimitError, NotApplicableError, UndecidedError
from rdag_exact.estimation.least_squares import LeastSquares
from rdag_exact.estimation.normal_equations import Block
from rdag_exact.estimation.regressions import Directions, Regression
from rdag_exact.estimation.solution import Solution
from rdag_exact.models.directed import RDAG, clash_text
from rdag_exact.proofs.certificate import Certificate

from .certificates import linked_certificate
from .groups import GroupFit, GroupPoint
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
        minima = {s: own.residual * scale for s, own in enumerate(regressions)}
        self.groups: list[GroupFit] = []
        self._moves: dict[tuple[int, ...], Directions] = {}
        # Existence is known already, so a group that is too large only leaves the fit without a point.
        self._refusal: str | None = None
        for colours in model.numbered.linked_groups:
            try:
                group, self._moves[colours] = reduced_group(model, colours, blocks, minima, scale * moments.n)
                self.groups.append(GroupFit(group))
            except LimitError as error:
                self._refusal = str(error)

    @property
    def proved(self) -> bool:
        return not self._refusal and all(group.proved for group in self.groups)

    @cached_property
    def directions(self) -> Directions:
        self._check_fitted()
        linked = {colour for colours in self._moves for colour in colours}
        parts = [own.directions for s, own in enumerate(self.regressions) if s not in linked]
        return dict(sorted(item for part in (*parts, *self._moves.values()) for item in part.items()))

    @property
    def failure(self) -> str | None:
        return self._refusal or next(filter(None, (group.failure for group in self.groups)), None)

    def _check_fitted(self) -> None:
        if failure := self.failure:
            raise UndecidedError(f"the MLE exists, but was not found: {failure}")

    def _choices(self, only_maxima: bool) -> list[list[GroupPoint]]:
        self._check_fitted()
        return [group.best if only_maxima else group.critical_points for group in self.groups]

    def count(self, *, only_maxima: bool) -> int:
        return prod(map(len, self._choices(only_maxima)))

    def points(self, *, only_maxima: bool) -> Iterator[Solution]:
        for choice in product(*self._choices(only_maxima)):
            variances = {s: x for point in choice for s, x in point.variances.items()}
            coefficients = {t: x for point in choice for t, x in point.coefficients.items()}
            is_mle = all(point.is_maximum for point in choice) if self.proved else None
            gap = (
                to_sympy(sum((own.gain for own in self.groups), fmpq(0)) * self.likelihood.n / 2)
                if is_mle is None
                else None
            )
            yield self.solution(variances, coefficients, is_mle=is_mle, gap=0 if is_mle else gap)

    def certificate(self) -> Certificate | None:
        return linked_certificate(self, self.groups) if self.proved else None

    def notes(self) -> list[Part]:
        notes: list[Part] = []
        if not self.proved:
            notes.append(
                "The MLE exists. No proof of where it lies was found within the limit, which more_work raises."
            )
        elif all(group.listed for group in self.groups):
            others = self.count(only_maxima=False) - self.count(only_maxima=True)
            none = "The likelihood has no other real critical point."
            notes.append(Formula("other real critical points", others) if others else none)
        return notes + super().notes()
