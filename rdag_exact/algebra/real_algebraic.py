"""Real algebraic numbers, held as a quotient of two polynomials at a root. Arithmetic and order are exact."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cached_property, lru_cache, reduce, total_ordering
from itertools import islice
from math import isqrt
from typing import Any

from flint import arb, arb_poly, fmpq, fmpq_mat, fmpq_mpoly_ctx, fmpq_poly, fmpz, fmpz_poly, nmod_poly

from rdag_exact.errors.limits import FIELD_DEGREE, OPERATIONS, Budget

from .lifting import combined
from .plane_curves import common_zeros
from .precision import working_precision
from .real_roots import RealRoot, real_roots
from .univariate import (
    coprime_integer_pair,
    divides,
    interpolation,
    irreducible_factors,
    modular_images,
    primitive,
    word_primes,
)

# Numbers that agree to this many bits are probably equal, and worth the exact test.
CLOSE = 1024
_ORIGIN = RealRoot(fmpz_poly([0, 1]), fmpq(0), fmpq(0))
_BUDGET: ContextVar[Budget | None] = ContextVar("budget", default=None)


@contextmanager
def counted_arithmetic(budget: Budget) -> Iterator[None]:
    """Mark a long computation with these numbers. Their lengths are not known beforehand, so each step is paid."""
    token = _BUDGET.set(budget)
    try:
        yield
    finally:
        _BUDGET.reset(token)


def precisions(first: int = 64) -> Iterator[int]:
    """Yield ever higher precisions."""
    while True:
        yield first
        first *= 2


@total_ordering
class RealAlgebraic:
    """The value of ``numerator / denominator`` at a root, where ``denominator`` does not vanish."""

    def __init__(self, root: RealRoot, numerator: fmpq_poly, denominator: fmpq_poly) -> None:
        self.root, self.field = root, root.field
        # Remainders by the field's polynomial would mostly have far longer coefficients.
        self.numerator, self.denominator = numerator, denominator

    @classmethod
    def of_root(cls, root: RealRoot) -> RealAlgebraic:
        """Return the root itself."""
        return cls(root, fmpq_poly([0, 1]), fmpq_poly([1]))

    @classmethod
    def of(cls, value: Any) -> RealAlgebraic:
        """Return an integer or a FLINT rational as such a number, and such a number as it is."""
        return value if isinstance(value, cls) else cls(_ORIGIN, fmpq_poly([value]), fmpq_poly([1]))

    @cached_property
    def rational(self) -> fmpq | None:
        """The number, if it is rational: the two remainders are then proportional."""
        if max(self.numerator.degree(), self.denominator.degree()) >= self.field.degree():
            parts = self.numerator.numer(), self.denominator.numer(), self.root.polynomial
            *images, modulus = (nmod_poly(p, next(word_primes())) for p in parts)
            if modulus.degree() == self.field.degree() and not _proportional(*(p % modulus for p in images)):
                return None
        numerator, denominator = self.numerator % self.field, self.denominator % self.field
        if not _proportional(numerator, denominator):
            return None
        return numerator[denominator.degree()] / denominator.leading_coefficient()

    def ball(self, bits: int) -> arb:
        """Return a ball around the number with at least this relative accuracy."""
        if self.rational is not None:
            with working_precision(bits + 8):
                return arb(self.rational)
        for precision in precisions(bits + 16):
            with working_precision(precision):
                point = self.root.ball(precision)
                value = arb_poly(self.numerator)(point) / arb_poly(self.denominator)(point)
            if value.is_finite() and value.rel_accuracy_bits() >= bits:
                break
        return value

    @property
    def size(self) -> int:
        """About the number of bits in a coefficient of the minimal polynomial, at most."""
        heights = (p.numer().height_bits() + p.denom().bit_length() for p in (self.numerator, self.denominator))
        degree = max(self.numerator.degree(), self.denominator.degree())
        return self.field.degree() * max(heights) + degree * self.root.polynomial.height_bits()

    @property
    def work(self) -> int:
        """About the number of operations on words that the minimal polynomial takes."""
        return polynomial_work(self.field.degree(), max(self.numerator.degree(), self.denominator.degree()), self.size)

    @cached_property
    def minimal_polynomial(self) -> fmpz_poly:
        """The primitive minimal polynomial, with a positive leading coefficient."""
        if (value := self.rational) is not None:
            return fmpz_poly([-value.p, value.q])
        if (self.numerator.degree(), self.denominator.degree()) == (1, 0):
            inverse = fmpq_poly([-self.numerator[0], self.denominator[0]]) / self.numerator[1]
            return primitive(self.field(inverse).numer())
        OPERATIONS.check(self.work, "this minimal polynomial")
        power = _norm(self.root.polynomial, *coprime_integer_pair(self.numerator, self.denominator))
        return primitive(power // power.gcd(power.derivative()))

    @cached_property
    def index(self) -> int:
        """How many real roots of the minimal polynomial are smaller."""
        return sum(root.high < self for root in real_roots(self.minimal_polynomial))

    @cached_property
    def leading_bits(self) -> tuple[int, int]:
        """The e and m with m = floor(x / 2^e) and 2^63 ≤ abs(m) ≤ 2^64, of a number x that is not rational."""
        return next(filter(None, (leading_bits(self.ball(bits)) for bits in precisions(128))))

    def compare(self, other: RealAlgebraic) -> int:
        """Return the sign of the difference."""
        if self.root is other.root and (self.numerator, self.denominator) == (other.numerator, other.denominator):
            return 0
        for bits in precisions():
            mine, theirs = self.ball(bits), other.ball(bits)
            if not mine.overlaps(theirs):
                break
            if bits == CLOSE and self._equals(other):
                return 0
        return 1 if mine > theirs else -1

    def _equals(self, other: RealAlgebraic) -> bool:
        if self.root.is_same(other.root):
            return not self - other
        if self.rational is not None or other.rational is not None:
            return self.rational == other.rational
        return self.minimal_polynomial == other.minimal_polynomial and self.index == other.index

    def __eq__(self, other: object) -> bool:
        return isinstance(other, RealAlgebraic | int | fmpz | fmpq) and self.compare(self.of(other)) == 0

    def __lt__(self, other: Any) -> bool:
        return self.compare(self.of(other)) < 0

    def __bool__(self) -> bool:
        return not divides(self.root.polynomial, self.numerator)

    def __add__(self, other: Any) -> RealAlgebraic:
        x, y = in_one_field(self, self.of(other))
        if x.denominator == y.denominator:
            return x._with(x.numerator + y.numerator, x.denominator)
        return x._with(x.numerator * y.denominator + y.numerator * x.denominator, x.denominator * y.denominator)

    def __mul__(self, other: Any) -> RealAlgebraic:
        x, y = in_one_field(self, self.of(other))
        return x._with(x.numerator * y.numerator, x.denominator * y.denominator)

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> RealAlgebraic:
        return self * -1

    def __sub__(self, other: Any) -> RealAlgebraic:
        return self + -self.of(other)

    def __rsub__(self, other: Any) -> RealAlgebraic:
        return -self + self.of(other)

    def __truediv__(self, other: Any) -> RealAlgebraic:
        return self * self.of(other) ** -1

    def __rtruediv__(self, other: Any) -> RealAlgebraic:
        return self.of(other) / self

    def __pow__(self, power: int) -> RealAlgebraic:
        if power < 0 and not self:
            raise ZeroDivisionError("division by an algebraic number that is 0")
        OPERATIONS.check(100 * self.size * abs(power), "this power of an algebraic number")
        parts = (self.numerator, self.denominator)[:: -1 if power < 0 else 1]
        return self._with(*(part ** abs(power) for part in parts))

    def _with(self, numerator: fmpq_poly, denominator: fmpq_poly) -> RealAlgebraic:
        """Return a quotient at the same root, without common factors."""
        degree = self.field.degree()
        if budget := _BUDGET.get():
            words = _words(numerator) + _words(denominator)
            budget.spend(30 + words * (degree + isqrt(words)) // 10)
        common = numerator.gcd(denominator) * denominator.leading_coefficient()
        numerator, denominator = numerator // common, denominator // common
        # In a long computation the degrees would grow without end, so there the remainder is shorter after all.
        if budget and max(numerator.degree(), denominator.degree()) > 2 * degree:
            budget.spend(degree * _words(denominator := denominator % self.field) ** 2 // 50)
            numerator, denominator = numerator * denominator.xgcd(self.field)[1] % self.field, fmpq_poly([1])
        return RealAlgebraic(self.root, numerator, denominator)

    def radical(self, degree: int) -> RealAlgebraic:
        """Return the positive root of some degree of a positive number."""
        FIELD_DEGREE.check(self.minimal_polynomial.degree() * degree, "this radical")
        factors = irreducible_factors(fmpq_poly(self.minimal_polynomial.inflate(degree)))
        roots = (self.of_root(root) for factor in factors for root in real_roots(factor))
        return next(root for root in roots if root > 0 and root**degree == self)

    def __hash__(self) -> int:
        return hash(self.leading_bits if self.rational is None else self.rational)

    def __reduce__(self) -> tuple[Any, ...]:
        return _rebuilt, (self.root, *((p.numer().coeffs(), p.denom()) for p in (self.numerator, self.denominator)))


def leading_bits(ball: arb) -> tuple[int, int] | None:
    """Return the `RealAlgebraic.leading_bits` of all numbers in a ball, if they have the same."""
    (mantissa, exponent), (radius, power) = ball.mid().man_exp(), ball.rad().man_exp()
    shift = int(exponent) + mantissa.bit_length() - 64
    centre, error = mantissa * fmpq(2) ** (exponent - shift), radius * fmpq(2) ** (power - shift)
    return (shift, int(centre.floor())) if centre.floor() < centre - error and centre + error < centre.ceil() else None


def in_one_field(x: RealAlgebraic, y: RealAlgebraic) -> tuple[RealAlgebraic, RealAlgebraic]:
    """Return both numbers as quotients at one root."""
    if x.root.is_same(y.root):
        return x, y
    if y.rational is not None:
        return x, RealAlgebraic(x.root, fmpq_poly([y.rational]), fmpq_poly([1]))
    if x.rational is not None:
        return in_one_field(y, x)[::-1]
    first, second = _joined(x.root, y.root)
    return _substituted(x, first), _substituted(y, second)


@lru_cache(maxsize=16)
def _joined(*roots: RealRoot) -> tuple[RealAlgebraic, ...]:
    """Return two roots as the coordinates of a common zero of their polynomials, which lie in one field."""
    FIELD_DEGREE.check(roots[0].field.degree() * roots[1].field.degree(), "exact arithmetic with these numbers")
    plane = zip(roots, fmpq_mpoly_ctx.get(("x", 2), "lex").gens(), strict=True)
    equations = [_horner(root.field, variable) for root, variable in plane]
    points = (
        tuple(RealAlgebraic(root, x, zeros.denominator) for x in zeros.coordinates)
        for zeros in common_zeros(equations, real_roots)
        for root in real_roots(zeros.field)
    )
    # Each coordinate is some root of its polynomial, so its isolating interval tells which.
    return next(p for p in points if all(root.low <= x <= root.high for root, x in zip(roots, p, strict=True)))


def _substituted(number: RealAlgebraic, root: RealAlgebraic) -> RealAlgebraic:
    value: RealAlgebraic = _horner(number.numerator, root) / _horner(number.denominator, root)
    return value


def _horner(polynomial: fmpq_poly, point: Any) -> Any:
    return reduce(lambda total, c: total * point + c, reversed(polynomial.coeffs()), 0 * point)


def polynomial_work(field_degree: int, degree: int, size: int) -> int:
    """Return the `RealAlgebraic.work` of a quotient of polynomials of some degree, with that `RealAlgebraic.size`."""
    return size * (field_degree + 1) * (field_degree * min(degree, field_degree) + 500 + size // 5_000) // 750


def _norm(field: fmpz_poly, numerator: fmpz_poly, denominator: fmpz_poly) -> fmpz_poly:
    """Return the resultant of the field and z·denominator − numerator, a power of the minimal polynomial in z."""
    count, degree = field.degree(), max(numerator.degree(), denominator.degree())
    # Hadamard's bound on Sylvester's determinant, at each z = 1, ..., count + 1.
    lengths = [sum(map(abs, p.coeffs()), fmpz(0)) for p in (field, numerator, denominator)]
    bits = degree * lengths[0].bit_length() + count * (lengths[1] + (count + 1) * lengths[2]).bit_length()
    images = {}
    for modulus, first, second in islice(modular_images(field, numerator, denominator), bits // 60 + 2):
        leading = modulus.leading_coefficient()
        monic, factor = modulus * ~leading, leading**degree
        first, second = first % monic, second % monic
        images[modulus.modulus()] = [int(factor * monic.resultant(z * second - first)) for z in range(1, count + 2)]
    return fmpq_poly((interpolation(count + 1) * fmpq_mat(count + 1, 1, combined(images)[0])).entries()).numer()


def _rebuilt(root: RealRoot, *polynomials: tuple[list[fmpz], fmpz]) -> RealAlgebraic:
    return RealAlgebraic(root, *(fmpq_poly(*parts) for parts in polynomials))


def _words(polynomial: fmpq_poly) -> int:
    return len(polynomial) * polynomial.numer().height_bits() // 64


def _proportional(first: Any, second: Any) -> bool:
    if not first or not second:
        return True
    return bool(first * second.leading_coefficient() == second * first.leading_coefficient())
