"""The ratio of gamma functions that gives the moments of a likelihood ratio (Käufl, Theorem 6.2)."""

from collections import Counter
from collections.abc import Iterable
from fractions import Fraction
from itertools import accumulate, pairwise
from typing import NamedTuple, TypeVar

from flint import acb, arb, fmpq

Ball = TypeVar("Ball", arb, acb)

# Up to this distance, Γ(u + k) is cheaper from Γ(u) than afresh.
_LONGEST_GAP = 8


class GammaFactor(NamedTuple):
    """The factor (α^(−αz) Γ(αz − β/2))^power: ``power`` colours with α vertices and β incoming edge colours."""

    alpha: int
    beta: int
    power: int


def merged(factors: Iterable[tuple[int, int, int]]) -> tuple[GammaFactor, ...]:
    """Return the factors in order, with equal ones joined or cancelled."""
    powers: Counter[tuple[int, int]] = Counter()
    for alpha, beta, power in factors:
        powers[alpha, beta] += power
    return tuple(GammaFactor(*key, power) for key, power in sorted(powers.items()) if power)


def degrees_of_freedom(factors: Iterable[GammaFactor]) -> int:
    """Return the difference of the dimensions."""
    return sum(power * (beta + 1) for _, beta, power in factors)


def without_removable_poles(factors: tuple[GammaFactor, ...]) -> tuple[tuple[GammaFactor, ...], Fraction]:
    """Return factors with the same product up to a constant, and their last singularity, which is now a pole."""
    while True:
        last = max(Fraction(beta, 2 * alpha) for alpha, beta, _ in factors)
        there = {factor for factor in factors if Fraction(factor.beta, 2 * factor.alpha) == last}
        if sum(factor.power for factor in there):
            return factors, last
        # Γ(u) = Γ(u + 1)/u, and these u cancel.
        factors = merged((f.alpha, f.beta - 2 * (f in there), f.power) for f in factors)


class GammaRatio:
    """The product G of the factors, as a function of the distance s from its last pole.

    Attributes
    ----------
    origin : fmpq
        The value of s for the moment of order 0, so that E R^h = G(origin + h)/G(origin).
    variation : fmpq
        A number C with |(log G)′| ≤ C/D, where D is the distance from s to (−∞, 0].
    """

    def __init__(self, factors: tuple[GammaFactor, ...], effective_size: int) -> None:
        factors, last = without_removable_poles(factors)
        self.factors = factors
        pole = fmpq(last.numerator, last.denominator)
        self.origin = fmpq(effective_size, 2) - pole
        # Each factor is Γ(αs + offset), with offset ≥ 0.
        self.terms = [(alpha, alpha * pole - fmpq(beta, 2), power) for alpha, beta, power in factors]
        self.size = sum(abs(power) * alpha for alpha, _, power in factors)
        shifts = sorted((offset / alpha, power * alpha) for alpha, offset, power in self.terms)
        heights = [abs(height) for height in accumulate(weight for _, weight in shifts[:-1])]
        area = sum((h * (b[0] - a[0]) for h, (a, b) in zip(heights, pairwise(shifts), strict=True)), fmpq())
        self._height, self._remainders = max(heights), fmpq(5, 2) * sum(abs(power) for *_, power in factors)
        self.variation = area + self._remainders
        self._steps = self._recurrences()

    def second_variation(self, distance: arb) -> arb:
        """Return a bound on D²|(log G)″| wherever D is at most this distance."""
        return (arb.pi() * self._height * distance + self._remainders).min(arb(self.variation))

    def _recurrences(self) -> list[tuple[int, fmpq, int, int]]:
        """Return (α, offset, gap, power), where a gap of 0 starts afresh and others continue from the term before."""
        steps: list[tuple[int, fmpq, int, int]] = []
        for alpha, offset, power in sorted(self.terms, key=lambda t: (t[0], t[1] - t[1].floor(), t[1])):
            gap = offset - steps[-1][1] if steps and steps[-1][0] == alpha else fmpq()
            steps.append((alpha, offset, int(gap.p) if gap.q == 1 and gap <= _LONGEST_GAP else 0, power))
        return steps

    def rate(self) -> arb:
        """Return the λ for which G(s) is a constant times exp(−λs) times `gammas`."""
        weights: Counter[int] = Counter()
        for alpha, _, power in self.terms:
            weights[alpha] += power * alpha
        return sum((weight * arb(alpha).log() for alpha, weight in weights.items()), arb())

    def gammas(self, s: Ball) -> Ball:
        """Return the product of the gamma functions at a point outside (−∞, 0]."""
        above = below = gamma = u = type(s)(1)
        for alpha, offset, gap, power in self._steps:
            if gap:
                gamma *= u if gap == 1 else u.rising(gap)
                u += gap
            else:
                u = s * alpha + offset
                gamma = u.gamma()
            if power > 0:
                above *= gamma if power == 1 else gamma**power
            else:
                below *= gamma if power == -1 else gamma**-power
        return above / below

    def log_derivative(self, s: arb, order: int) -> arb:
        """Return a derivative of log G, of order 1 or more, at a positive point."""
        if order == 1:
            return sum((p * a * (s * a + offset).digamma() for a, offset, p in self.terms), -self.rate())
        zetas = (p * (-a) ** order * arb(order).zeta(s * a + offset) for a, offset, p in self.terms)
        return sum(zetas, arb()) * arb.fac_ui(order - 1)

    def guard_bits(self, reach: arb) -> int:
        """Return the bits that cancellation may cost where |s| is at most ``reach``."""
        magnitude = float((self.size * (reach + self.origin + 2)).log())
        return int(1.45 * magnitude) + int(magnitude).bit_length() + len(self.terms) + 12
