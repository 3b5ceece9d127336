"""The determinant of the MLE, which a point near it gives to twice as many digits as the concentrations."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import sympy
from flint import arb

from rdag_exact.algebra.enclosures import Enclosure
from rdag_exact.algebra.precision import working_precision
from rdag_exact.algebra.real_algebraic import precisions
from rdag_exact.errors.limits import WORKING_BITS
from rdag_exact.parametrisations.arithmetic import Arithmetic, SparseRows

from .optimum import JOB, Optimum


@dataclass(frozen=True)
class Determinant(Enclosure):
    """det K̂, for the concentrations ``inputs`` of an optimum."""

    inputs: tuple[sympy.Expr, ...]
    optimum: Optimum

    def exactly(self, values: Sequence[Any]) -> Sequence[Any]:
        return [Arithmetic().determinant(self.optimum.concentration(values))]

    def enclose(self, bits: int) -> Sequence[arb]:
        # f(K̂) = p − log det K̂ lies below f(K) by at most δ², the duality gap.
        optimum = self.optimum
        theta, delta = optimum.nearby_point(bits // 2)
        trace = sum(x * y for x, y in zip(theta, optimum.numerators, strict=True)) / optimum.denominator
        for extra in precisions(64):
            WORKING_BITS.check(bits + extra, JOB)
            with working_precision(bits + extra), suppress(ZeroDivisionError):
                nearby = _sparse_determinant(optimum.concentration(list(map(arb, theta))))
                if nearby.rel_accuracy_bits() >= bits:
                    break
        return [nearby * (arb(optimum.space.size - trace) + arb(0).union(arb(delta**2))).exp()]


def _sparse_determinant(matrix: SparseRows) -> arb:
    """Eliminate the shortest row of a definite matrix again and again, and leave the dense rest to FLINT."""
    rows, product = dict(enumerate(matrix)), arb(1)
    while 2 * len(rows[k := min(rows, key=lambda i: len(rows[i]))]) <= len(rows):
        row = rows.pop(k)
        product *= (pivot := row.pop(k))
        for i in row:
            other = rows[i]
            factor = other.pop(k) / pivot
            other.update({j: other.get(j, 0) - factor * x for j, x in row.items()})
    place = {i: k for k, i in enumerate(rows)}
    rest: arb = Arithmetic().determinant([{place[j]: x for j, x in row.items()} for row in rows.values()])
    return product * rest
