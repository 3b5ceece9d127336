"""The fit of one linked group: by algebra where that is quickest or a tie needs it, and else by a proved search."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any, NamedTuple

from flint import fmpq

from rdag_exact.algebra.enclosures import enclosed_numbers
from rdag_exact.algebra.root_expression import algebraic_expression
from rdag_exact.algebra.semidefinite import least_squares
from rdag_exact.errors import LimitError, NotApplicableError
from rdag_exact.errors.limits import OPERATIONS

from .algebraic import Candidate, maxima, real_critical_points
from .critical_systems import elimination_work
from .estimates import Estimates, is_constant
from .global_minimum import Minimum, Search, possible_gain
from .residual_forms import ReducedGroup, affine_value, form_value

# Elimination is quicker than the convexity test up to the first, and than branch and bound up to the second.
_LITTLE_WORK = 25_000_000
_MODERATE_WORK = 2_000_000_000


class GroupPoint(NamedTuple):
    """A real critical point of the likelihood of a linked group, with the free coefficients at 0."""

    coefficients: Mapping[int, Any]
    variances: Mapping[int, Any]
    is_maximum: bool


class GroupFit:
    """``proved`` says whether ``best`` lists the global maxima. If not, it holds the best local maximum found."""

    def __init__(self, group: ReducedGroup) -> None:
        self.group, work = group, elimination_work(group)
        self._is_solvable = work <= OPERATIONS.default
        self._minimum: Minimum | None = None
        # All real critical points, where algebra found the maxima.
        self.listed: list[GroupPoint] | None = None
        self._has_branched = False
        eliminates_first = work <= _LITTLE_WORK or (self._is_solvable and _is_short(group))
        self.proved = (
            (eliminates_first and self._eliminates())
            or self._searches(branch=work > _MODERATE_WORK)
            or (not eliminates_first and self._eliminates())
            or self.proved_minimum() is not None
        )

    def _eliminates(self) -> bool:
        with suppress(LimitError, NotApplicableError):
            self.listed = self._all_points()
        return self.listed is not None

    def _searches(self, *, branch: bool) -> bool:
        self._has_branched = branch
        self._minimum = Search(self.group.forms, self.group.name).run(branch=branch) or self._minimum
        return bool(self._minimum and self._minimum.proof)

    def proved_minimum(self) -> Minimum | None:
        """Return the one global minimum with the boxes that prove it, where those can be found."""
        if not (self._minimum and self._minimum.proof) and not self._has_branched:
            self._searches(branch=True)
        return self._minimum if self._minimum and self._minimum.proof else None

    @cached_property
    def best(self) -> list[GroupPoint]:
        """The maxima, unless there is a ``failure``."""
        if self.listed is not None:
            return [point for point in self.listed if point.is_maximum]
        group, minimum = self.group, self._local_minimum()
        if rational := self._common_minimiser(minimum):
            return [rational]
        source = Estimates(group, None if self.proved else minimum.centre, minimum, self._is_solvable)
        values = iter(enclosed_numbers(source))
        coefficients = [
            affine_value(own, [fmpq(1)]) if is_constant(own) else next(values) for _, own in group.coefficients
        ]
        return [self._point(coefficients, list(values), self.proved)]

    @property
    def failure(self) -> str | None:
        """Why there is no ``best``, if there is none."""
        if self.listed or self._minimum:
            return None
        return f"no local maximum was confirmed for {self.group.name}. It is flat, or needs more_work"

    def _local_minimum(self) -> Minimum:
        assert self._minimum is not None
        return self._minimum

    def _common_minimiser(self, minimum: Minimum) -> GroupPoint | None:
        """Return the rational MLE of a group in which one point gives each colour its least residual."""
        group = self.group
        if minimum.proof and all(low > -4 for low, _ in minimum.proof["root"]):
            with suppress(LimitError):
                z = [*(-x for x in least_squares(group.total()).point), fmpq(1)]
                if all(form_value(form, z) == form.minimum for form in group.forms):
                    variances = [form.minimum * factor for form, factor in zip(group.forms, group.factors, strict=True)]
                    return self._point([affine_value(own, z) for _, own in group.coefficients], variances, True)
        return None

    @cached_property
    def gain(self) -> fmpq:
        """A proved bound on how far Σ α log ω can fall below its value at ``best``."""
        return fmpq(0) if self.proved else possible_gain(self.group.forms, self._local_minimum())

    @cached_property
    def critical_points(self) -> list[GroupPoint]:
        """All real critical points. That needs a group that algebra can solve."""
        return self.listed or [self.best[0] if point.is_maximum else point for point in self._all_points()]

    def _all_points(self) -> list[GroupPoint]:
        candidates = real_critical_points(self.group)
        best: list[Candidate] = maxima(candidates)
        return [self._point(_values(own.coefficients), _values(own.variances), own in best) for own in candidates]

    def _point(self, coefficients: Sequence[Any], variances: Sequence[Any], is_maximum: bool) -> GroupPoint:
        by_colour = {t: x for (t, _), x in zip(self.group.coefficients, coefficients, strict=True)}
        return GroupPoint(by_colour, dict(zip(self.group.colours, variances, strict=True)), is_maximum)


def _is_short(group: ReducedGroup) -> bool:
    """Whether the data are as short as in a worked example. Its estimates are often fractions or square roots."""
    return all(abs(x) < 1 << 16 for form in group.forms for row in form.rows for x in row)


def _values(numbers: Sequence[Any]) -> list[Any]:
    return [algebraic_expression(x) if x.rational is None else x.rational for x in numbers]
