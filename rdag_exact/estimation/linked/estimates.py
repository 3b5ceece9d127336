"""The coefficients and variances of a linked group at a proved minimum, to any precision."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from flint import arb, arb_mat, fmpq

from rdag_exact.algebra.enclosures import Enclosure
from rdag_exact.algebra.precision import working_precision
from rdag_exact.algebra.real_algebraic import RealAlgebraic
from rdag_exact.errors import UndecidedError

from .algebraic import real_critical_points
from .global_minimum import Minimum, enclosed
from .residual_forms import ONE, Affine, ReducedGroup, affine_value, form_value


def is_constant(function: Affine) -> bool:
    """Whether an affine function has no term in x."""
    return all(j == ONE for j, _ in function)


@dataclass(frozen=True)
class Estimates(Enclosure):
    """The coefficients that depend on x, then the variances. ``near`` tells local minima apart."""

    group: ReducedGroup
    near: tuple[fmpq, ...] | None
    minimum: Minimum = field(compare=False)
    is_solvable: bool = field(compare=False)

    def _coefficients(self, z: Sequence[Any]) -> list[Any]:
        return [affine_value(own, z) for _, own in self.group.coefficients if not is_constant(own)]

    def enclose(self, bits: int) -> list[arb]:
        with working_precision(bits + self.minimum.bits):
            z = [*enclosed(self.group.forms, self.minimum, bits + 16), arb(1)]
            values = self._coefficients(z)
            for form, factor in zip(self.group.forms, self.group.factors, strict=True):
                own = arb_mat([[z[j] for j in (*form.support, ONE)]])
                values.append((own * arb_mat(list(map(list, form.rows))) * own.transpose())[0, 0] * factor)
        return values

    def solved(self) -> list[RealAlgebraic]:
        for point in real_critical_points(self.group):
            pairs = list(zip(self.group.coefficients, point.coefficients, strict=True))
            values = [x for (_, own), x in pairs if not is_constant(own)] + point.variances
            if self._is_near(self._unknowns(values)):
                return values
        raise UndecidedError(f"no critical point of {self.group.name} was matched with its maximum")

    def confirms(self, values: Sequence[RealAlgebraic]) -> bool:
        """Whether they belong to a critical point in the ball on which F is strictly convex."""
        z = [*self._unknowns(values), RealAlgebraic.of(1)]
        residuals, gradient = [form_value(form, z) for form in self.group.forms], [0 * x for x in z[:-1]]
        for form, residual in zip(self.group.forms, residuals, strict=True):
            for j, row in zip(form.support, form.rows, strict=False):
                gradient[j] += (
                    affine_value(tuple(zip((*form.support, ONE), row, strict=True)), z) * form.size / residual
                )
        variances = [x * factor for x, factor in zip(residuals, self.group.factors, strict=True)]
        return not any(gradient) and self._is_near(z[:-1]) and list(values) == self._coefficients(z) + variances

    def _unknowns(self, values: Sequence[RealAlgebraic]) -> list[RealAlgebraic]:
        by_colour = dict(zip((t for t, own in self.group.coefficients if not is_constant(own)), values, strict=False))
        return [-by_colour[t] for t in self.group.shared]

    def _is_near(self, x: Sequence[RealAlgebraic]) -> bool:
        minimum = self.minimum
        with working_precision(minimum.bits + 64):
            triples = zip(x, minimum.centre, minimum.units, strict=True)
            steps = [(own.ball(2 * minimum.bits) - centre) / unit for own, centre, unit in triples]
            return bool(sum(step * step for step in steps) < arb(minimum.radius**2))
