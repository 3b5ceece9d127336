"""The fit of a general path diagram: the best local maximum found, and what can be proved of it globally."""

from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property
from math import comb, floor
from typing import Any

import numpy as np
from flint import arb_mat, fmpq, fmpq_mat

from rdag_exact.algebra.enclosures import enclosed_numbers, exact_midpoint
from rdag_exact.algebra.numbers import to_sympy
from rdag_exact.algebra.precision import working_precision
from rdag_exact.display.parts import Part
from rdag_exact.errors import LimitError, NotApplicableError, UndecidedError
from rdag_exact.errors.arguments import brief
from rdag_exact.errors.limits import STEPS
from rdag_exact.proofs.certificate import Certificate
from rdag_exact.proofs.provable import Doubt
from rdag_exact.structure.identification.fibres import identified_colours
from rdag_exact.structure.identification.residues import PRIME, ModularPoint, random_point
from rdag_exact.structure.identification.tangents import jacobian_kernel

from ..solution import Solution
from .descent import candidates
from .deviance import Deviance
from .diagram_method import DiagramMethod
from .local_minimum import BITS, LocalMinimum, proved_minimum

_SATURATED = Doubt("an MLE, but other parameters may give the same covariance matrix")


class LocalFit(DiagramMethod):
    """A proved local maximum. It is an MLE if it gives Σ = S, and the only one if S identifies it."""

    def fit(self) -> None:
        graph = self.model.numbered
        STEPS.check(4 * (graph.size + len(graph.tails) + 2 * len(graph.covariances)) ** 2, "the fit of this diagram")
        self._minimum = self._best_minimum()
        self._gap = self._distance_from_saturated()
        seems_saturated = self._gap is not None and self._gap * 2**40 < self.likelihood.n
        self._rational = self._rational_saturating_point() if seems_saturated else None
        # At a critical point where a square Jacobian is invertible, the gradient in Σ is zero too.
        is_square = self.model.dimension == comb(graph.size + 1, 2)
        self._is_mle = bool(self._rational) or (
            seems_saturated and is_square and self._minimum.has_definite_information()
        )
        self._is_unique = self._rational is not None and self._is_identified(self._rational)
        self.doubt = _SATURATED if self._is_mle else self.doubt

    def _best_minimum(self) -> LocalMinimum:
        point = random_point(graph := self.model.numbered)
        if moved := jacobian_kernel(point).moved:
            numbered = enumerate(self.model.edge_colour_names.values(), graph.vertex_colour_count)
            names = [name for number, name in numbered if number in moved]
            raise NotApplicableError(
                f"this diagram has no isolated estimate: infinitely many values of the coefficients {brief(names)} "
                "give each of its covariance matrices; see identifiability"
            )
        try:
            floats = Deviance(graph, np.array([[int(x.p) / int(x.q) for x in row] for row in self.covariance]))
        except OverflowError:
            raise LimitError("the data are past the range of floats, in which a diagram's maximum is sought") from None
        for guess in candidates(floats, point.half_treks, is_acyclic=graph.cycle is None):
            if minimum := proved_minimum(graph, self.covariance, floats, guess):
                return minimum
        raise UndecidedError(
            "no strict local maximum of the likelihood was found. It may rise towards the boundary of the model, or "
            "without bound; thresholds(model).bounded gives the number of observations that rules out the latter"
        )

    def _distance_from_saturated(self) -> fmpq | None:
        """Bound (n/2)·log(det Σ/det S) to 6 digits. No model gains more, and at a critical point tr(Σ⁻¹S) = m."""
        if not (determinant := self.matrix.det()):
            return None
        with working_precision(BITS):
            matrices = Deviance(self.model.numbered, np.empty(0)).matrices(self._minimum.box())
            a, omega = (arb_mat(own.tolist()).det() for own in matrices)
            gap = (omega / a**2 / determinant).log() * self.likelihood.n / 2 + 2.0**-200
            unit = fmpq(10) ** (floor(float(gap.upper().log_base(10))) - 5)
            return (exact_midpoint(gap.upper()) / unit).ceil() * unit

    def _rational_saturating_point(self) -> list[fmpq] | None:
        """Guess the parameters as fractions, and confirm that (I − Λ)S(I − Λ)ᵀ = Ω."""
        shape, s = Deviance(self.model.numbered, np.empty(0)), self.matrix
        longest = 8 * shape.size * max(x.height_bits() for row in self.covariance for x in row)
        for bits in (2**k for k in range(7, min(max(longest.bit_length() + 1, 9), 15))):
            with working_precision(2 * bits + 128):
                balls = self._minimum.enclose(2 * bits + 64)
                values = [_nearest_fraction(exact_midpoint(ball), bits) for ball in balls]
            a, omega = (fmpq_mat(own.tolist()) for own in shape.matrices(np.array(values, object)))
            if a * s * a.transpose() == omega and a.det():
                return values
        return None

    def _is_identified(self, values: list[fmpq]) -> bool:
        """Run the proof of rational identifiability at this very point, where a generic one would not do."""
        everything = set(range(self.model.numbered.edge_colour_count))
        try:
            point = ModularPoint(self.model.numbered, [int(x.p) * pow(int(x.q), -1, PRIME) % PRIME for x in values])
        except (ValueError, ZeroDivisionError):
            return False
        colours, self._rounds = identified_colours(point, everything)
        return colours == everything

    @property
    def exists(self) -> bool:
        if not self._is_mle:
            raise UndecidedError("whether this diagram has an MLE for these data is not proved: see .best_found")
        return True

    @property
    def proved(self) -> bool:
        return self._is_unique

    @cached_property
    def _solution(self) -> Solution:
        gap = 0 if self._is_mle else None if self._gap is None else to_sympy(self._gap)
        values = self._rational or enclosed_numbers(self._minimum)
        return Solution(self.model, values, likelihood=self.likelihood, is_mle=self._is_mle or None, gap=gap)

    def points(self, *, only_maxima: bool) -> Iterator[Solution]:
        yield self._solution

    def count(self, *, only_maxima: bool) -> int:
        if not only_maxima:
            raise UndecidedError("the other critical points of this diagram are not known")
        return 1

    def certificate(self) -> Certificate:
        minimum = self._minimum
        if self._rational:
            claim = {"saturated": "unique" if self._is_unique else "attained", "values": _texts(self._rational)}
            return self.certified(claim, {"prime": str(PRIME), "rounds": self._rounds} if self._is_unique else None)
        basis = [_texts(fmpq(*x.as_integer_ratio()) for x in row) for row in minimum.basis.tolist()]
        box = {"centre": _texts(minimum.centre), "basis": basis, "radius": str(minimum.radius)}
        return self.certified({"local_maximum": box, "is_mle": self._is_mle}, None)

    def notes(self) -> list[Part]:
        return ["The fitted covariance matrix is the sample's, so no model does better."] if self._is_mle else []


def _nearest_fraction(value: fmpq, bits: int) -> fmpq:
    return fmpq(*Fraction(int(value.p), int(value.q)).limit_denominator(2**bits).as_integer_ratio())


def _texts(values: Any) -> list[str]:
    return list(map(str, values))
