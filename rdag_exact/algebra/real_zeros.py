"""The real zeros of polynomials whose coefficients are rational or real algebraic, by Buchberger's algorithm.

Only members of the ideal are used to find the candidates, so no zero is missed; and each candidate is tested.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from heapq import heapify, heappop, heappush
from itertools import count, product
from math import prod
from typing import Any

from flint import fmpq, fmpq_poly

from rdag_exact.errors import UndecidedError
from rdag_exact.errors.limits import Budget

from .real_algebraic import RealAlgebraic, in_one_field
from .real_roots import real_roots
from .univariate import irreducible_factors

# The numbers of its variables, with repeats, largest first. Tuples then compare in the lexicographic order.
Monomial = tuple[int, ...]
Polynomial = dict[Monomial, Any]
Order = Callable[[Monomial], Any]

_SLICES = (1, -2, 0, 5)


def times(first: Monomial, second: Monomial) -> Monomial:
    """Multiply two monomials."""
    return tuple(sorted(first + second, reverse=True))


def value_at(polynomial: Polynomial, point: Sequence[Any]) -> Any:
    """Evaluate a polynomial."""
    return sum((prod((point[k] for k in monomial), start=x) for monomial, x in polynomial.items()), fmpq(0))


def real_zeros(equations: Sequence[Polynomial], size: int, budget: Budget) -> Iterator[list[Any]]:
    """Yield common zeros in ``size`` variables. They were all of them, unless `UndecidedError` follows the last."""
    basis = _groebner(equations, lambda monomial: (len(monomial), monomial), budget)
    if () in basis:
        return
    # The zeros are finitely many just if a power of each variable leads.
    if free := sorted(set(range(size)) - {lead[0] for lead in basis if lead[0] == lead[-1]}):
        for value, k in product(_SLICES, free):
            with suppress(UndecidedError):
                yield from real_zeros([*basis.values(), {(k,): fmpq(1), (): fmpq(-value)}], size, budget)
        raise UndecidedError("the equations have infinitely many complex solutions, and not all were tried")
    # The lexicographic order gives a triangular system, but is slow unless it starts from a graded basis.
    triangular = _groebner(basis.values(), tuple, budget)
    points: list[list[Any]] = [[]]
    for k in range(size):
        own = [polynomial for lead, polynomial in triangular.items() if lead[0] == k]
        budget.spend(len(points) * sum(map(len, own)))
        points = [_extended(point, root) for point in points for root in _roots(own, point)]
    yield from (point for point in points if not any(value_at(own, point) for own in basis.values()))


def _extended(point: list[Any], root: Any) -> list[Any]:
    """Append a coordinate, and write all in one field, since arithmetic would join two fields again and again."""
    earlier = next((x for x in point if not isinstance(x, fmpq) and x.rational is None), None)
    if earlier is None or isinstance(root, fmpq):
        return [*point, root]
    return [*(x if isinstance(x, fmpq) else in_one_field(x, root)[0] for x in point), in_one_field(earlier, root)[1]]


def _specialised(polynomial: Polynomial, point: list[Any]) -> list[Any]:
    """Return the coefficients in the variable after those of the point, up to the last that is not zero."""
    by_power: list[Polynomial] = [{} for _ in range(len(max(polynomial)) + 1)]
    for monomial, x in polynomial.items():
        by_power[power := monomial.count(len(point))][monomial[power:]] = x
    coefficients = [value_at(own, point) for own in by_power]
    while coefficients and not coefficients[-1]:
        coefficients.pop()
    return coefficients


def _roots(polynomials: list[Polynomial], point: list[Any]) -> list[Any]:
    """Return the real roots of whichever polynomial has the least degree at the point."""
    coefficients = min(filter(None, (_specialised(own, point) for own in polynomials)), key=len)
    coefficients = [x / coefficients[-1] for x in coefficients]
    if len(coefficients) == 2:
        return [-coefficients[0]]
    rational: list[Any] = [RealAlgebraic.of(x).rational for x in coefficients]
    if any(x is None for x in rational):
        raise UndecidedError("the equations need a root of a polynomial whose coefficients are not rational")
    roots = (root for factor in irreducible_factors(fmpq_poly(rational)) for root in real_roots(factor))
    return [root.low if root.low == root.high else RealAlgebraic.of_root(root) for root in roots]


def _groebner(equations: Iterable[Polynomial], order: Order, budget: Budget) -> dict[Monomial, Polynomial]:
    """Return a minimal Gröbner basis of monic polynomials, by leading monomial."""
    basis: dict[Monomial, Polynomial] = {}
    # An entry is a polynomial or a pair of leading monomials. The lowest degree goes first.
    serial = count()
    pending: list[tuple[int, int, Any]] = [(max(map(len, own)), next(serial), own) for own in equations if own]
    heapify(pending)
    while pending and () not in basis:
        entry = heappop(pending)[2]
        if isinstance(entry, tuple):
            if not all(lead in basis for lead in entry):
                continue
            halves = [(basis[lead], _excess(other, lead)) for lead, other in (entry, entry[::-1])]
            entry = {}
            for sign, (half, factor) in zip((1, -1), halves, strict=True):
                _subtract(entry, sign, factor, half, budget)
        if not (remainder := _remainder(entry, basis, order, budget)):
            continue
        lead = max(remainder, key=order)
        budget.spend(len(basis))
        for other in list(basis):
            if not _excess(lead, other):
                heappush(pending, (len(other), next(serial), basis.pop(other)))
            elif len(extra := _excess(lead, other)) < len(lead):
                heappush(pending, (len(extra) + len(other), next(serial), (lead, other)))
        basis[lead] = {monomial: x / remainder[lead] for monomial, x in remainder.items()}
    return basis


def _remainder(polynomial: Polynomial, basis: dict[Monomial, Polynomial], order: Order, budget: Budget) -> Polynomial:
    left, remainder = {monomial: x for monomial, x in polynomial.items() if x}, {}
    while left:
        top = max(left, key=order)
        budget.spend(len(left) + len(basis))
        variables = set(top)
        if (lead := next((own for own in basis if own[0] in variables and not _excess(own, top)), None)) is None:
            remainder[top] = left.pop(top)
        else:
            _subtract(left, left[top], _excess(top, lead), basis[lead], budget)
    return remainder


def _subtract(total: Polynomial, weight: Any, factor: Monomial, polynomial: Polynomial, budget: Budget) -> None:
    # Real algebraic numbers pay for their own arithmetic.
    words = weight.height_bits() // 64 if isinstance(weight, fmpq) else 0
    budget.spend(len(polynomial) * (10 + 3 * words + words**2 // 30))
    for monomial, x in polynomial.items():
        if difference := total.pop(key := times(monomial, factor), 0) - weight * x:
            total[key] = difference


def _excess(monomial: Monomial, other: Monomial) -> Monomial:
    """Divide a monomial by its greatest common divisor with another."""
    left = list(monomial)
    for k in other:
        if k in left:
            left.remove(k)
    return tuple(left)
