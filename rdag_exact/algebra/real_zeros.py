"""The real zeros of polynomials whose coefficients are rational or real algebraic, by Buchberger's algorithm.

Only members of the ideal are used to find the candidates, so no zero is missed; and each candidate is tested.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from heapq import heapify, heappop, heappush
from itertools import count
from math import prod
from typing import Any

from flint import fmpq, fmpq_poly

from rdag_exact.errors import UndecidedError
from rdag_exact.errors.limits import Budget

from .real_algebraic import RealAlgebraic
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
    if free := sorted(set(range(size)) - _pivots(basis).keys()):
        for value in _SLICES:
            try:
                yield from real_zeros([*basis.values(), {(free[0],): fmpq(1), (): fmpq(-value)}], size, budget)
            except UndecidedError:
                continue
        raise UndecidedError("the equations have infinitely many complex solutions, and not all were tried")
    # The lexicographic order gives a triangular system, but is slow unless it starts from a graded basis.
    pivots = _pivots(_groebner(basis.values(), tuple, budget))
    points: list[list[Any]] = [[]]
    for k in range(size):
        points = [[*point, root] for point in points for root in _roots(pivots[k], point)]
        budget.spend(len(points) * len(pivots[k]))
    yield from (point for point in points if not any(value_at(own, point) for own in basis.values()))


def _pivots(basis: dict[Monomial, Polynomial]) -> dict[int, Polynomial]:
    return {lead[0]: polynomial for lead, polynomial in basis.items() if lead[0] == lead[-1]}


def _roots(polynomial: Polynomial, point: list[Any]) -> list[Any]:
    """Solve a monic polynomial for the variable after those of the point."""
    k = len(point)
    by_power: list[Polynomial] = [{} for _ in range(len(max(polynomial)) + 1)]
    for monomial, x in polynomial.items():
        by_power[power := monomial.count(k)][monomial[power:]] = x
    coefficients = [value_at(own, point) for own in by_power]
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
