"""Guess, by lattice reduction, the algebraic numbers in some balls. A guess proves nothing until it is checked."""

import random
from collections.abc import Callable, Iterator, Sequence
from math import isqrt

from flint import arb, arb_poly, fmpq_poly, fmpz, fmpz_mat, fmpz_poly

from rdag_exact.errors.limits import WORKING_BITS, Budget

from .precision import working_precision
from .real_algebraic import RealAlgebraic, precisions
from .real_roots import real_roots
from .univariate import irreducible_factors

# A relation must hold to this many more bits than were used to find it.
_MARGIN = 64
_BITS_AT_ONCE = 400


def guesses(enclose: Callable[[int], Sequence[arb]], budget: Budget) -> Iterator[list[RealAlgebraic]]:
    """Yield vectors over one number field that match ever smaller balls, until the budget or the precision ends."""
    for bits in precisions(256):
        WORKING_BITS.check(bits, "recognising an algebraic number")
        budget.spend(len(enclose(_MARGIN)) * bits**2 // 4_000)
        balls, rng = enclose(bits + _MARGIN), random.Random(bits)
        with working_precision(bits + 2 * _MARGIN):
            # Almost every combination generates the field of all the entries.
            generator = sum((rng.randint(1, 4 * len(balls)) * ball for ball in balls), arb(0))
            found = _in_field_of(generator, balls, bits, budget)
        if found:
            yield found


def _in_field_of(generator: arb, balls: Sequence[arb], bits: int, budget: Budget) -> list[RealAlgebraic] | None:
    # A relation takes its degree times the length of its coefficients in bits, and that length grows with the degree.
    powers = [arb(1)]
    for _ in range(isqrt(bits // 48)):
        powers.append(powers[-1] * generator)
    if (relation := _relation(powers, bits, budget)) is None:
        return None
    factors = irreducible_factors(fmpq_poly(relation))
    roots = (root for factor in factors for root in real_roots(factor))
    if (root := next((root for root in roots if root.ball(bits // 2).overlaps(generator)), None)) is None:
        return None
    # Over the derivative of the minimal polynomial, the numerators are about as short as that polynomial.
    derivative, found = root.polynomial.derivative(), []
    slope = arb_poly(derivative.coeffs())(generator)
    for ball in balls:
        relation = _relation([-ball * slope, *powers[: root.polynomial.degree()]], bits, budget)
        if relation is None or not relation[0]:
            return None
        found.append(RealAlgebraic(root, fmpq_poly(fmpz_poly(relation[1:]), relation[0]), fmpq_poly(derivative)))
    return found


def _relation(balls: Sequence[arb], bits: int, budget: Budget) -> list[fmpz] | None:
    """Return short integers that combine the balls to 0. LLL gets the bits gradually, which keeps each call short."""
    size, scale = len(balls), arb(2) ** bits / max(abs(ball).upper() for ball in balls)
    column = fmpz_mat([[(ball * scale).mid().floor().unique_fmpz() or 0] for ball in balls])
    basis = fmpz_mat([[int(i == j) for j in range(size)] for i in range(size)])
    for used in [*range(_BITS_AT_ONCE, bits - _MARGIN, _BITS_AT_ONCE), bits - _MARGIN]:
        budget.spend(size**3 * (10 + used // 1000) // 10)
        rows = zip(basis.tolist(), (basis * column).entries(), strict=True)
        reduced = fmpz_mat([[*row, x >> bits - used] for row, x in rows]).lll().tolist()
        basis, first = fmpz_mat([row[:-1] for row in reduced]), reduced[0][:-1]
        if abs((basis * column)[0, 0]) <= sum(map(abs, first)) << _MARGIN // 2:
            return list(first)
    return None
