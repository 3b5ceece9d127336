"""Real algebraic numbers, held as a quotient of two polynomials at a root. Comparisons are exact."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property, total_ordering
from typing import Any

from flint import arb, arb_poly, ctx, fmpq, fmpq_poly, fmpz, fmpz_poly, nmod_poly

from rdag_exact.errors.limits import Limit

from .real_roots import RealRoot, real_roots
from .univariate import coprime_integer_pair, divides, interpolated, lagrange_basis, word_primes

MINIMAL_POLYNOMIAL_BITS = Limit(20_000_000, "the number of bits in a coefficient of a minimal polynomial")

# Numbers that agree to this many bits are probably equal, and worth the exact test.
_CLOSE = 1024


def precisions(first: int = 64) -> Iterator[int]:
    """Yield ever higher precisions."""
    while True:
        yield first
        first *= 2


@total_ordering
class RealAlgebraic:
    """The value of ``above / below`` at a root, where ``below`` does not vanish."""

    def __init__(self, root: RealRoot, above: fmpq_poly, below: fmpq_poly) -> None:
        self.root, self.field = root, fmpq_poly(root.polynomial)
        # Remainders by the field's polynomial would have far longer coefficients.
        self.above, self.below = above, below

    @cached_property
    def rational(self) -> fmpq | None:
        """The number, if it is rational: the two remainders are then proportional."""
        pair = coprime_integer_pair(self.above, self.below)
        *images, modulus = (nmod_poly(p.coeffs(), next(word_primes())) for p in (*pair, self.root.polynomial))
        if modulus.degree() == self.field.degree() and not _proportional(*(p % modulus for p in images)):
            return None
        above, below = self.above % self.field, self.below % self.field
        return above[below.degree()] / below.leading_coefficient() if _proportional(above, below) else None

    def ball(self, bits: int) -> arb:
        """Return a ball around the number with at least this relative accuracy."""
        if self.rational is not None:
            with ctx.workprec(bits + 8):
                return arb(self.rational)
        for precision in precisions(bits + 16):
            with ctx.workprec(precision):
                point = self.root.ball(precision)
                value = _at(self.above, point) / _at(self.below, point)
            if value.is_finite() and value.rel_accuracy_bits() >= bits:
                break
        return value

    @property
    def size(self) -> int:
        """About the number of bits in a coefficient of the minimal polynomial, at most."""
        heights = (p.numer().height_bits() + p.denom().bit_length() for p in (self.above, self.below))
        degree = max(self.above.degree(), self.below.degree())
        return self.field.degree() * max(heights) + degree * self.root.polynomial.height_bits()

    @cached_property
    def minimal_polynomial(self) -> fmpz_poly:
        """The primitive minimal polynomial, with a positive leading coefficient."""
        if (value := self.rational) is not None:
            return fmpz_poly([-value.p, value.q])
        if self.below.degree() == 0 and self.above.degree() == 1:
            inverse = fmpq_poly([-self.above[0], self.below[0]]) / self.above[1]
            return _primitive(self.field(inverse).numer())
        MINIMAL_POLYNOMIAL_BITS.check(self.size)
        # The product of z·below − above over the conjugates of the root is a power of the minimal polynomial in z.
        count, field = self.field.degree() + 1, self.root.polynomial
        above, below = coprime_integer_pair(self.above, self.below)
        degree, leading = max(above.degree(), below.degree()), field.leading_coefficient()
        lines = (z * below - above for z in range(1, count + 1))
        norms = [field.resultant(line) * leading ** (degree - line.degree()) for line in lines]
        power = interpolated(norms, list(lagrange_basis(count))).numer()
        return _primitive(power.factor_squarefree()[1][0][0])

    @cached_property
    def index(self) -> int:
        """How many real roots of the minimal polynomial are smaller."""
        if self.minimal_polynomial.degree() == self.field.degree():
            # The number generates the field, so its real conjugates are its values at the real roots.
            conjugates: list[Any] = [RealAlgebraic(r, self.above, self.below) for r in real_roots(self.root.polynomial)]
        else:
            conjugates = real_roots(self.minimal_polynomial)
        for bits in precisions():
            with ctx.workprec(2 * bits):
                own, balls = self.ball(bits), [conjugate.ball(bits) for conjugate in conjugates]
                if sum(own.overlaps(ball) for ball in balls) == 1:
                    break
        return sum(ball < own for ball in balls)

    @cached_property
    def leading_bits(self) -> tuple[int, int]:
        """The e and m with m = floor(x / 2^e) and 2^63 ≤ abs(m) ≤ 2^64, of a number x that is not rational."""
        bits = 64
        while True:
            bits *= 2
            with ctx.workprec(2 * bits):
                value = self.ball(bits)
                mantissa, exponent = value.mid().man_exp()
                shift = int(exponent) + mantissa.bit_length() - 64
                floor = (value * arb(2) ** -shift).floor().unique_fmpz()
            if floor is not None:
                return shift, int(floor)

    def compare(self, other: RealAlgebraic) -> int:
        """Return the sign of the difference."""
        if self is other:
            return 0
        for bits in precisions():
            mine, theirs = self.ball(bits), other.ball(bits)
            if not mine.overlaps(theirs):
                break
            if bits == _CLOSE and self._equals(other):
                return 0
        return 1 if mine > theirs else -1

    def _equals(self, other: RealAlgebraic) -> bool:
        # Two intervals that each isolate a root isolate the same one if the sign changes where they overlap.
        low, high = max(self.root.low, other.root.low), min(self.root.high, other.root.high)
        if self.field == other.field and low <= high and self.field(low) * self.field(high) <= 0:
            return divides(self.root.polynomial, self.above * other.below - other.above * self.below)
        return self.minimal_polynomial == other.minimal_polynomial and self.index == other.index

    def __eq__(self, other: object) -> bool:
        return isinstance(other, RealAlgebraic) and self.compare(other) == 0

    def __lt__(self, other: RealAlgebraic) -> bool:
        return self.compare(other) < 0

    def __hash__(self) -> int:
        return hash(self.leading_bits if self.rational is None else self.rational)

    def __reduce__(self) -> tuple[Any, ...]:
        return _rebuilt, (self.root, *((p.numer().coeffs(), p.denom()) for p in (self.above, self.below)))


def _rebuilt(root: RealRoot, *polynomials: tuple[list[fmpz], fmpz]) -> RealAlgebraic:
    return RealAlgebraic(root, *(fmpq_poly(*parts) for parts in polynomials))


def _proportional(first: Any, second: Any) -> bool:
    return not first or bool(first * second.leading_coefficient() == second * first.leading_coefficient())


def _at(polynomial: fmpq_poly, point: arb) -> arb:
    return arb_poly(polynomial.numer().coeffs())(point) / polynomial.denom()


def _primitive(polynomial: fmpz_poly) -> fmpz_poly:
    return polynomial // (polynomial.content() * (1 if polynomial.leading_coefficient() > 0 else -1))
