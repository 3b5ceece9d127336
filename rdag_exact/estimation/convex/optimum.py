"""The concentrations of an MLE as algebraic numbers, which can be enclosed to any precision."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from flint import arb, fmpq

from rdag_exact.algebra.definite import is_definite
from rdag_exact.algebra.enclosures import Enclosure, exact_midpoint
from rdag_exact.algebra.precision import working_precision
from rdag_exact.algebra.real_algebraic import RealAlgebraic
from rdag_exact.errors.limits import STEPS, WORKING_BITS, Budget
from rdag_exact.models.numbered import Numbered
from rdag_exact.parametrisations.arithmetic import Arithmetic, SparseRows
from rdag_exact.parametrisations.kinds import undirected_concentration

from .evidence import Witness, near_witness
from .float_proof import FloatProof, prove
from .newton import BallNewton, FloatNewton, Solver, float_solver, midpoints, symmetric_inverse
from .space import Space

JOB = "this fit in high precision"

_MOST_FLOAT_STEPS = 30
_RIDGES = 10.0 ** -np.arange(1, 9)
# With a Hessian in floats, each step gains a dozen digits. For few colours, doubling them by exact Hessians is quicker.
_FEW_COLOURS = 30


@dataclass
class _Progress:
    """The best point so far, as exact numbers, its proof if floats gave one, and the precision that rounding costs."""

    theta: Sequence[Any] | None = None
    proof: FloatProof | None = None
    extra_bits: int = 64


@dataclass(frozen=True)
class Optimum(Enclosure):
    """The minimiser θ of f, for the statistics tr(B_c S) = ``numerators[c] / denominator``."""

    graph: Numbered
    numerators: tuple[int, ...]
    denominator: int
    space: Space = field(compare=False, repr=False)
    progress: _Progress = field(default_factory=_Progress, compare=False, repr=False)

    def prove_in_floats(self) -> bool:
        """Try to prove that the minimiser exists. A failure proves nothing, but leaves its last point."""
        progress, space = self.progress, self.space
        with np.errstate(all="ignore"), suppress(OverflowError):
            statistics = np.array([x / self.denominator for x in self.numerators])
            if self._proves(FloatNewton(space, statistics)):
                return True
            # With a ridge on S there is always a minimiser. As the ridge shrinks, they stay far from the boundary.
            theta = None
            for ridge in _RIDGES:
                newton = FloatNewton(space, statistics * (1 + ridge * (space.starts < space.size)), theta)
                if not newton.converge(0.01, _MOST_FLOAT_STEPS) or not np.isfinite(newton.value(newton.theta)):
                    break
                theta = newton.theta
                progress.theta = list(map(exact_midpoint, theta.tolist()))
            return self._proves(FloatNewton(space, statistics, theta))
        return False

    def _proves(self, newton: FloatNewton) -> bool:
        with suppress(np.linalg.LinAlgError):
            if newton.finish(_MOST_FLOAT_STEPS) and (proof := prove(newton, self.numerators, self.denominator)):
                self.progress.theta, self.progress.proof = proof.theta, proof
        return self.progress.proof is not None

    def witness(self, bits: int) -> Witness:
        """Return a witness with δ = 2^-bits. Where there is no minimiser, this ends with the budget."""
        budget, extra = Budget(5 * STEPS.most, JOB), self.progress.extra_bits
        while (found := self.attempt(bits, extra, budget)) is None:
            extra *= 2
        return found

    def attempt(self, bits: int, extra: int, budget: Budget) -> Witness | None:
        """Seek such a witness with some extra bits of precision."""
        WORKING_BITS.check(bits + extra, JOB)
        with working_precision(bits + extra):
            if found := self._attempt(bits, extra, budget):
                self.progress.extra_bits = extra
        return found

    def _attempt(self, bits: int, extra: int, budget: Budget) -> Witness | None:
        space, progress, found = self.space, self.progress, None
        solver = self._solver() if progress.proof and space.dimension > _FEW_COLOURS and extra <= 128 else None
        statistics = np.array([arb(fmpq(x, self.denominator)) for x in self.numerators], object)
        start = None if progress.theta is None else midpoints(np.array(progress.theta, object))
        if start is not None and progress.proof and progress.theta is progress.proof.theta:
            start += progress.proof.correction
        newton = BallNewton(space, statistics, start, budget, solver)
        if not progress.proof:
            # Floats may have stopped outside the cone, or so far from the minimiser that no step would descend.
            fresh = BallNewton(space, statistics, None, budget, None)
            newton = newton if newton.value(newton.theta) < fresh.value(fresh.theta) else fresh
        # The last step squares the error, or with a Hessian in floats gains some forty bits.
        tolerance = arb(2) ** -(2 * bits + extra - 80 if solver else bits + extra // 2)
        try:
            if newton.converge(tolerance, bits + extra):
                with suppress(ZeroDivisionError):
                    point = newton.theta, newton.covariance()
                    found = near_witness(space, self.numerators, self.denominator, point, bits, budget)
        finally:
            progress.theta = [exact_midpoint(x) for x in (newton.theta if found else newton.last_definite)]
        return found

    def _solver(self) -> Solver:
        concentration = self.space.matrix(np.array(self.progress.proof and self.progress.proof.theta))
        return float_solver(self.space, concentration, symmetric_inverse(concentration), roughest=1e-24)

    def enclose(self, bits: int) -> Sequence[arb]:
        if (proof := self.progress.proof) and proof.delta < 2.0**-bits:
            return [
                x + arb(y, radius) for x, y, radius in zip(proof.theta, proof.correction, proof.radius, strict=True)
            ]
        theta, space = self.witness(bits + 1).concentrations, self.space
        roots = np.array([arb(theta[s]).sqrt() for s in self.graph.vertex_colour], object)
        lengths = roots[space.rows[space.starts]] * roots[space.columns[space.starts]]
        return [x + arb(0, 1) * length / 2**bits for x, length in zip(theta, lengths, strict=True)]

    def nearby_point(self, bits: int) -> tuple[list[fmpq], fmpq]:
        """Return the θ of a definite K, and a proved δ of about 2^-bits. A few bits less will do, to stay in floats."""
        if (proof := self.progress.proof) and proof.delta < 2.0 ** (8 - bits):
            pairs = zip(proof.theta, proof.correction, strict=True)
            return [exact_midpoint(x) + exact_midpoint(y) for x, y in pairs], exact_midpoint(proof.delta)
        return self.witness(bits).concentrations, fmpq(1, 2**bits)

    def concentration(self, values: Sequence[Any]) -> SparseRows:
        """Return K, over any ring."""
        return undirected_concentration(self.graph, values)

    def confirms(self, values: Sequence[RealAlgebraic]) -> bool:
        """A positive definite solution of the score equations is the minimiser."""
        if not is_definite(rows := self.concentration(values)):
            return False
        sigma, space = Arithmetic().inverse(rows), self.space
        entries = np.array([sigma[i][j] for i, j in zip(space.rows, space.columns, strict=True)], object)
        return all(x * self.denominator == y for x, y in zip(space.totals(entries), self.numerators, strict=True))
