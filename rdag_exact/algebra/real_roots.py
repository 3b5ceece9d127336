"""The real roots of an irreducible polynomial, each alone in a rational interval that narrows on demand.

FLINT isolates only all complex roots at once, in one long call, and anew for each precision.
"""

from __future__ import annotations

from operator import ne
from typing import Any

from flint import arb, fmpq, fmpq_poly, fmpz, fmpz_poly

_X_PLUS_ONE = fmpz_poly([1, 1])


class RealRoot:
    """The one root of an irreducible ``polynomial`` from ``low`` to ``high``."""

    def __init__(self, polynomial: fmpz_poly | list[fmpz], low: fmpq, high: fmpq) -> None:
        self.polynomial, self.low, self.high = fmpz_poly(polynomial), low, high
        self.field, self._pieces = fmpq_poly(self.polynomial), 4

    def ball(self, bits: int) -> arb:
        """Return a ball around the root with a relative radius of about 2^-bits, at the working precision."""
        while (self.high - self.low) * 2**bits > min(abs(self.low), abs(self.high)):
            self._narrow(bits)
        return arb(self.low).union(arb(self.high))

    def is_same(self, other: RealRoot) -> bool:
        """Whether two roots are one: the sign of their polynomial then changes where their intervals overlap."""
        if self is other or self.polynomial != other.polynomial:
            return self is other
        low, high = max(self.low, other.low), min(self.high, other.high)
        return bool(low <= high and self.polynomial(low) * self.polynomial(high) <= 0)

    def _narrow(self, bits: int) -> None:
        """One step of Abbott's quadratic interval refinement: try the piece of the interval that the secant meets."""
        value, pieces = self.polynomial, min(self._pieces, 2**bits)
        first, last = abs(at_low := value(self.low)), abs(value(self.high))
        step = (self.high - self.low) / pieces
        left, right = first.p * last.q, last.p * first.q
        guess = self.low + step * ((2 * pieces * left + left + right) // (2 * (left + right)))
        for _ in range(2):
            if (value(guess) > 0) == (at_low > 0):
                self.low, guess = guess, guess + step
            else:
                self.high, guess = guess, guess - step
        self._pieces = pieces**2 if self.high - self.low == step else max(int(fmpz(pieces).isqrt()), 2)
        self._pieces = 1 << self._pieces.bit_length() - 1

    def __reduce__(self) -> tuple[Any, ...]:
        return RealRoot, (self.polynomial.coeffs(), self.low, self.high)


def real_roots(polynomial: fmpz_poly) -> list[RealRoot]:
    """Return the real roots of an irreducible polynomial, in increasing order."""
    if polynomial.degree() == 1:
        root = fmpq(-polynomial[0], polynomial[1])
        return [RealRoot(polynomial, root, root)]
    mirrored = polynomial(fmpz_poly([0, -1]))
    intervals = [(-high, -low) for low, high in _positive_roots(mirrored)] + _positive_roots(polynomial)
    return [RealRoot(polynomial, low, high) for low, high in sorted(intervals)]


def _positive_roots(polynomial: fmpz_poly) -> list[tuple[fmpq, fmpq]]:
    """Bisect with Descartes' rule of signs. No root is rational, so none falls on the end of an interval."""
    coefficients, degree = polynomial.coeffs(), polynomial.degree()
    if not _sign_changes(polynomial):
        return []
    # Fujiwara's bound on the roots is at most 2^power.
    top = coefficients[-1].bit_length()
    power = 2 + max((c.bit_length() - top + 1) // (degree - k) for k, c in enumerate(coefficients[:-1]) if c)
    found, pending = [], [(_scaled(polynomial, power), fmpq(0), fmpq(2) ** power)]
    while pending:
        # The roots of `local` in (0, 1) are those of the polynomial in (low, low + width).
        local, low, width = pending.pop()
        changes = _sign_changes(fmpz_poly(local.coeffs()[::-1])(_X_PLUS_ONE))
        if changes == 1:
            found.append((low, low + width))
        elif changes:
            half = _scaled(local, -1)
            pending += [(half, low, width / 2), (half(_X_PLUS_ONE), low + width / 2, width / 2)]
    return found


def _scaled(polynomial: fmpz_poly, power: int) -> fmpz_poly:
    """Return a positive multiple of p(2^power x)."""
    lowest = min(power * polynomial.degree(), 0)
    return fmpz_poly([c << power * k - lowest for k, c in enumerate(polynomial.coeffs())])


def _sign_changes(polynomial: fmpz_poly) -> int:
    signs = [c > 0 for c in polynomial.coeffs() if c]
    return sum(map(ne, signs, signs[1:]))
