"""Tail probabilities of X = −log R as balls, from the moments of R.

The inversion integral is taken along a parabola, which is the line Re r = ρ in the variable r = √(xs), by the
midpoint rule. `docs/mathematics/exact-p-values.md` proves the error bounds. Floats only choose lines and steps;
every choice gives a true ball, and a poor one only a wide ball, which is then computed again.
"""

import math

from flint import acb, arb, ctx

from rdag_exact.algebra.accuracy import Real, accurate
from rdag_exact.algebra.precision import working_precision
from rdag_exact.errors.limits import STEPS, WORKING_BITS

from .gamma_ratio import GammaRatio

# How far, in natural logarithms, a bound on the integrand may exceed it. More slack needs more nodes, less needs
# more evaluations for the bound.
_SLACK = 7.0


def probability(ratio: GammaRatio, point: Real, bits: int, *, upper: bool) -> arb:
    """Return P(X > x) if ``upper``, else P(X ≤ x), at a point x > 0, with ``bits`` of relative accuracy."""
    x = accurate(point, 16)
    with working_precision(64):
        digits = max(int(float(x.log_base(10))), 0)
        STEPS.check(200 * digits**2, f"a probability at a statistic of {digits:,} digits")
        guard = ratio.guard_bits(arb(ratio.variation + bits) ** 2 / x) + int(1.45 * float((x + 2).log()))
    wanted = bits + 3
    while True:
        WORKING_BITS.check(2 * wanted + guard, "a probability")
        with working_precision(2 * wanted + guard):
            integrand = _Integrand(ratio, accurate(point, ctx.prec), guard)
        with working_precision(guard + 20):
            ball = integrand.probability(wanted, upper=upper)
        if ball.rel_accuracy_bits() >= bits:
            return ball
        wanted += max(bits // 2, wanted - bits, 16)
        guard += guard // 2


class _Integrand:
    """E(r) = exp(hx) E R^h at h = r²/x − origin. The pole of 1/h is at r = σ."""

    def __init__(self, ratio: GammaRatio, x: arb, guard: int) -> None:
        self.ratio, self.x, self.guard = ratio, x, guard
        self.pole = x * ratio.origin
        self.sigma = self.pole.sqrt()
        self.growth = x - ratio.rate()
        origin = arb(ratio.origin)
        self.at_origin = (self.growth * origin).exp() * ratio.gammas(origin)

    def value(self, r: acb) -> acb:
        s = r * r / self.x
        return (self.growth * s).exp() * self.ratio.gammas(s) / self.at_origin

    def log_size(self, rho: float, y: float) -> arb:
        """Return an upper bound for log |E(ρ + iy)|."""
        return self.value(acb(rho, y)).abs_upper().log().upper()

    def saddle(self) -> float:
        """Return roughly the real r at which E is least."""
        low, high = 0.5, math.sqrt(float(self.ratio.variation)) + 0.5
        while high - low > 0.4:
            middle = (low + high) / 2
            slope = self.x + self.ratio.log_derivative(middle**2 / self.x, 1)
            low, high = (low, middle) if slope > 0 else (middle, high)
        return (low + high) / 2

    def probability(self, bits: int, *, upper: bool) -> arb:
        """Return a ball for one tail, aiming at ``bits`` of relative accuracy."""
        saddle = self.saddle()
        peak = self.log_size(saddle, 0)
        # Chernoff's bound exp(peak) exceeds the smaller tail by about this much. The larger one is close to 1.
        is_larger = self.sigma < saddle if upper else self.sigma > saddle
        excess = (1 + 2 * abs(self.pole - saddle**2) / saddle).log() + math.log(self.ratio.variation) / 4
        size = arb() if is_larger else peak - excess
        log_tolerance = (size - 2 - bits * math.log(2)).mid()
        if not peak.is_finite():
            return arb.nan()
        if is_larger and peak < log_tolerance:
            return 1 + arb(0, peak.exp().upper())
        depth = max(float(peak - log_tolerance), 8)
        centre = max(saddle, math.sqrt(depth / 8) + 1.2)
        inner, inner_mass = self.inner_edge(max(centre - math.sqrt(depth / 2), centre / 4, 1.2), peak, depth)
        centre = max(centre, inner + 2)
        outer = self.off_the_pole(centre + math.sqrt(depth))
        edges = [(inner_mass, centre - arb(inner)), (self.mass(outer, peak), arb(outer) - centre)]
        step = min(math.tau * float(d) / max(float(mass.log() - log_tolerance), 4) for mass, d in edges)
        if not step > 0:
            return arb.nan()
        # A short binary fraction makes each node an exact float.
        step = math.ldexp(math.floor(math.frexp(step)[0] * 256), math.frexp(step)[1] - 8)
        error = sum((mass / (2 * arb.pi() * d / step).expm1() for mass, d in edges), arb())
        cancelled = int(1.45 * float((self.log_size(centre, 0) - size).max(arb())))
        with working_precision(bits + self.guard + min(cancelled, bits)):
            total, end = self.midpoint_sum(centre, step, (log_tolerance - _SLACK).exp().mid())
            ball = self.tail_from_sum(total, (inner, centre, outer), step, upper=upper)
            with working_precision(self.guard + 20):
                error += self.mass(centre, log_tolerance - _SLACK, start=end, step=step)
            return ball + arb(0, error.upper())

    def inner_edge(self, rho: float, peak: arb, depth: float) -> tuple[float, arb]:
        """Return the left edge of the strip, from ρ on, with its `mass`."""
        # Poles of high order far to the left raise a ridge, which a wider parabola avoids.
        for _ in range(40):
            rho = self.off_the_pole(rho)
            if (mass := self.mass(rho, peak, give_up=depth)).is_finite():
                break
            rho *= 1.2
        return rho, mass

    def off_the_pole(self, rho: float) -> float:
        """Move an edge of the strip away from σ, since its bound has the factor 1/|ρ − σ|."""
        return rho + 0.125 if abs(self.sigma - rho) < 0.05 else rho

    def midpoint_sum(self, rho: float, step: float, negligible: arb) -> tuple[arb, float]:
        """Return the sum over the nodes before the first negligible one, and the height of that node."""
        total, y = arb(), step / 2
        while (value := self.value(r := acb(rho, y))).abs_lower() > negligible:
            total += (value * r / (r * r - self.pole)).real
            y += step
        return 2 * step * total / arb.pi(), y

    def tail_from_sum(self, total: arb, lines: tuple[float, float, float], step: float, *, upper: bool) -> arb:
        """Correct the sum for the pole at σ, which may lie on either side of the strip or inside it."""
        inner, centre, outer = lines
        if self.sigma < inner:
            return 1 - total if upper else total
        if self.sigma > outer:
            return -total if upper else 1 + total
        if inner < self.sigma < outer:
            odds = (2 * arb.pi() * (self.sigma - centre) / step).exp()
            return 1 / (1 + odds) - total if upper else odds / (1 + odds) + total
        return arb.nan()

    def mass(self, rho: float, level: arb, *, start: float = 0, step: float = 0, give_up: float = math.inf) -> arb:
        """Bound (1/2π) ∫ |E(r) 2r/(r² − σ²)| dy over |y| ≥ start, and any sum for it with this step.

        The bound is sharp to about exp(`_SLACK`) where log |E| is above ``level``, and careless below it. It is
        infinite if log |E| rises by ``give_up`` above both that level and its first value.
        """
        y, here, total = start, self.log_size(rho, start), arb()
        too_high = level.max(here) + give_up
        while here.is_finite() and here < too_high:
            level = level.max(here).mid()
            room = level + _SLACK - here
            radius, gap = abs(acb(rho, y)), _gap(rho, y)
            rise = (self.ratio.variation * radius / gap - y).max(arb()).upper() ** 2
            if not rise > room:
                total += (here + rise).exp() * (arb.const_sqrt_pi() + step)
                return total * (1 / abs(acb(rho - self.sigma, start)) + 1 / (rho + self.sigma)) / arb.pi()
            # The bound on the curvature holds from y up to the reach.
            reach = 1.5 * (y + rho) + 4
            second = self.ratio.second_variation(_gap(rho, reach) / self.x)
            curvature = 2 + 2 * self.ratio.variation / gap + second * (2 * radius / gap) ** 2
            further = min(y + math.sqrt(8 * float(room / curvature)), reach)
            there, width = self.log_size(rho, further), arb(further) - y
            total += (here.max(there) + curvature * width**2 / 8).exp() * (width + step)
            y, here = further, there
        return arb.pos_inf()


def _gap(rho: float, y: float) -> arb:
    """Return the distance from (ρ + iy)² to (−∞, 0], for y ≥ 0."""
    return arb(rho) ** 2 + arb(y) ** 2 if y < rho else 2 * arb(rho) * y
