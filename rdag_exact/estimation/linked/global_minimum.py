"""The minimiser of F(x) = Σ α log Q(x) at any size: found numerically, and proved by `Expansion`."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from flint import arb, fmpq

from rdag_exact.algebra.precision import working_precision
from rdag_exact.algebra.real_algebraic import precisions
from rdag_exact.errors import UndecidedError
from rdag_exact.errors.limits import Budget, OverBudget
from rdag_exact.proofs.checker.linked_bounds import Expansion, Form
from rdag_exact.proofs.checker.reading import Allowance, Rejected

from .branching import Brancher, root_box
from .descent import Array, Descent, Objective

_FIRST_BITS = 160
_MOST_STARTS = 12
_MOST_BISECTED = 4
# Boxes cannot tell apart two minima whose values are as close as this.
_TIE = 1e-10
_STEPS_FOR_A_GAP = 500_000
_BREAKDOWNS = (ArithmeticError, np.linalg.LinAlgError, Rejected)


class Minimum(NamedTuple):
    """A local minimum, as the one critical point within ``radius`` of ``centre`` in ``units``; see `Expansion`.

    ``proof`` holds the boxes that show it to be the only global minimum, if they were found.
    """

    centre: tuple[fmpq, ...]
    units: tuple[fmpq, ...]
    bits: int
    radius: fmpq
    curvature: fmpq
    distance: fmpq
    in_floats: bool
    proof: dict[str, Any] | None


class _Payer(Allowance):
    """Pays for the confirmation of a bound from the budget of the search."""

    def __init__(self, budget: Budget) -> None:
        self.spend = budget.spend  # type: ignore[method-assign]


class Search:
    """The search for one minimum. ``best`` is the best local minimum confirmed so far, if there is any."""

    def __init__(self, forms: Sequence[Form], name: str) -> None:
        self.best: Minimum | None = None
        self._forms, self._budget = forms, Budget(job=name)
        diagonal: dict[int, fmpq] = {}
        for form in forms:
            for k, j in enumerate(form.support):
                diagonal[j] = max(diagonal.get(j, fmpq(0)), form.rows[k][k] / form.minimum)
        units = [fmpq(2) ** ((x.q.bit_length() - x.p.bit_length()) // 2) for _, x in sorted(diagonal.items())]
        self._objective = Objective(forms, units)

    def run(self, *, branch: bool) -> Minimum | None:
        """Try the convexity test and, if asked, branch and bound. Where floats find nothing, use more bits."""
        longest = max(max(map(abs, row)).bit_length() for form in self._forms for row in form.rows)
        with suppress(OverBudget):
            for bits in precisions(_FIRST_BITS):
                with working_precision(bits + 64), np.errstate(all="ignore"), suppress(*_BREAKDOWNS):
                    self._attempt(bits, branch)
                # A minimum that needs still more is flat, rather than ill-conditioned.
                if self.best or bits > _FIRST_BITS + 8 * longest:
                    break
        return self.best

    def _attempt(self, bits: int, branch: bool) -> None:
        descent = Descent(self._objective, in_floats=bits == _FIRST_BITS)
        if not descent.is_accurate:
            return
        count = len(self._forms)
        minima = [descent.minimum_from(descent.least_squares(np.ones(count)), self._budget)]
        expansion = self._confirmed(descent, minima[0][1], bits)
        if self.best and (self.best.proof or not branch):
            return
        # Another minimum favours other forms, so each start weights one of them heavily.
        starts = (1 + 100 * count * (np.arange(count) == k) for k in range(0, count, -(-count // _MOST_STARTS)))
        minima += [descent.minimum_from(descent.least_squares(weights), self._budget) for weights in starts]
        least, x = min(minima, key=lambda pair: pair[0])
        if least < minima[0][0] - _TIE or not expansion:
            expansion = self._confirmed(descent, x, bits)
        if any(height < least + _TIE and abs(other - x).max() > 0.01 for height, other in minima):
            return
        while branch and expansion and self.best and not self.best.proof:
            brancher = Brancher(expansion, self._budget)
            well = brancher.well()
            tree, better = brancher.search(well, fmpq(0), self._budget.steps // expansion.leaf_cost)
            # Boxes have a side for each form. Where they are too many, the checker can bisect a few unknowns instead.
            if tree or (better is None and self._objective.size <= _MOST_BISECTED):
                self._prove(expansion, brancher.root.tolist(), well.tolist(), tree)
            if better is None:
                return
            pairs = zip(self._forms, expansion.residuals, strict=True)
            weights = np.array([arb(form.minimum / residual) for form, residual in pairs]) / better
            expansion = self._confirmed(
                descent, descent.minimum_from(descent.least_squares(weights), self._budget)[1], bits
            )

    def _confirmed(self, descent: Descent, x: Array, bits: int) -> Expansion | None:
        """Polish a point, and make it the best if it is a local minimum. The convexity test may prove it global."""
        x, length = descent.polished(x, arb(2) ** -(3 * bits // 4))
        if not length < arb(2) ** -(bits // 2):
            return None
        centre = tuple(own.fmpq() * unit for own, unit in zip(x, self._objective.units, strict=True))
        expansion = Expansion(self._forms, centre, bits, _Payer(self._budget))
        root, proof = root_box(expansion), None
        if expansion.is_well(root) and expansion.holds_all_lower_points(root):
            proof = {"root": root, "well": root, "tree": [None]}
        elif not expansion.is_well([[-1, 1]] * len(root)):
            return None
        measures = expansion.radius, expansion.curvature, expansion.distance
        self.best = Minimum(centre, tuple(expansion.units), bits, *measures, descent.in_floats, proof)
        return expansion

    def _prove(self, expansion: Expansion, root: Any, well: Any, tree: list[Any] | None) -> None:
        if self.best and expansion.proves(root, well, tree):
            self.best = self.best._replace(proof={"root": root, "well": well, "tree": tree})


def enclosed(forms: Sequence[Form], minimum: Minimum, bits: int) -> Array:
    """Return balls around the minimiser, at the working precision, whose radii are about 2^-bits of their units."""
    delta, radius = (
        np.array([arb(x / unit) for x, unit in zip(minimum.centre, minimum.units, strict=True)]),
        arb(minimum.distance),
    )
    if not radius < arb(2) ** -bits:
        objective = Objective(forms, minimum.units)
        with working_precision(bits + minimum.bits + 64), np.errstate(all="ignore"):
            tolerance = arb(minimum.curvature) * arb(2) ** -(bits + 1)
            delta, length = Descent(objective, in_floats=minimum.in_floats).polished(delta, tolerance)
            # F is strongly convex near the centre, so there its gradient bounds the distance to the minimiser.
            moved = sum(
                abs(x - arb(own / unit)) for x, own, unit in zip(delta, minimum.centre, minimum.units, strict=True)
            )
            if not (length < tolerance and moved < arb(minimum.radius)):
                raise UndecidedError(f"Newton's method did not reach {bits:,} bits of this estimate")
            radius = 2 * length / minimum.curvature
    return np.array([(x + radius * arb(0, 1)) * unit for x, unit in zip(delta, minimum.units, strict=True)])


def possible_gain(forms: Sequence[Form], minimum: Minimum) -> fmpq:
    """Return a proved bound on how far F falls below its value at a local minimum."""
    budget = Budget()
    with working_precision(minimum.bits + 64), np.errstate(all="ignore"):
        expansion = Expansion(forms, minimum.centre, minimum.bits, _Payer(budget))
        logs = (form.size * arb(own / form.minimum).log() for form, own in zip(forms, expansion.residuals, strict=True))
        # The local minimum is no higher than the centre, and no Q is below its own minimum.
        gain = fmpq((sum(logs, arb(0)).upper().fmpq() * 2**20).ceil(), 2**20)
        with suppress(OverBudget, *_BREAKDOWNS):
            brancher = Brancher(expansion, budget)
            root, tree, level = brancher.root.tolist(), None, -gain
            most_boxes = _STEPS_FOR_A_GAP // expansion.leaf_cost
            while level < fmpq(-1, 10**4) and (found := brancher.search(None, level * 2 / 3, most_boxes).tree):
                tree, level = found, level * 2 / 3
            if tree and expansion.holds_all_lower_points(root) and expansion.is_covered(root, tree, None, level):
                gain = -level
    return gain
