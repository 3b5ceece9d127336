"""Bounds on the rank of a core, a pattern that `Reduction` cannot shrink, each with its evidence."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import cached_property, partial
from itertools import chain, count, zip_longest
from random import Random

from rdag_exact.algebra.modular import pay_for_matrix
from rdag_exact.errors import LimitError
from rdag_exact.errors.limits import Budget, OverBudget

from .elimination import PolynomialVector
from .pattern import Evidence, Pattern
from .points import PRIME_BITS, MatrixPoint, Point, degree_for, fits_whole, random_primes
from .polynomial_kernel import KernelSearch
from .subspace import Subspace, WongSearch

# A result has fewer than 2^32 cores, and each is wrong with a chance of at most 2^-160.
_ERROR_BITS_A_CORE = 160

# By chance, the rank at a point over a small field is often up to 3 below the generic rank, and almost never 12.
_USUAL_LOSS = 3
_HOPELESS_LOSS = 12
_TRIES = 12
# Products modulo this prime fit one digit of a Python integer.
_SMALL_PRIME = 32749


class Core:
    """The generic rank of one pattern lies from ``lower`` to ``upper``. The methods narrow that range."""

    def __init__(self, pattern: Pattern, samples: int, characteristic: int) -> None:
        self.pattern, self.samples, self.characteristic = pattern, samples, characteristic
        self.lower, self.upper = 0, min(pattern.shape(samples))
        self._best: Point | None = None
        self._upper_evidence: Evidence = {}

    def lower_evidence(self) -> list[Evidence]:
        """Return the step that proves ``lower``."""
        return [self._best.step()] if self._best else []

    def upper_evidence(self) -> Evidence:
        """Return the part that proves ``upper``."""
        return {"columns": list(self.pattern.columns), **self._upper_evidence}

    def evaluate(self) -> None:
        """Raise ``lower`` to what is very likely the generic rank, by the cheapest points that will do."""
        if self._best:
            return
        for pattern in self._growing_parts():
            try:
                for point in self._cheap_points(pattern):
                    self._try(point)
                    if self.lower == self.upper:
                        return
            except LimitError:
                # A smaller field may have shown the rank already, but only a matrix that fits has upper bounds.
                if not (self._best and fits_whole(pattern, self.samples, _SMALL_PRIME, 1)):
                    raise

    def tighten(self, goal: int | None, budget: int) -> bool:
        """Bring ``upper`` down to ``goal``, or to ``lower`` if there is no goal. Return whether that succeeded.

        On failure, either ``lower`` has risen past the goal, or it is the rank but for a chance of 2^-160.
        """
        self.evaluate()
        attempts = self._attempts(goal, budget)
        while self.upper > (self.lower if goal is None else goal) >= self.lower:
            if not next(attempts, False):
                before = self.lower
                self._evaluate_until_sure()
                if self.lower == before:
                    return False
                attempts = self._attempts(goal, budget)
        return goal is None or self.upper <= goal

    def best_subspace(self, budget: int) -> Subspace:
        """Return a subspace whose bound no other subspace beats.

        With k × k matrices for the variables, the rank is at most k times any subspace's bound. So a subspace for
        which equality holds is the best.
        """
        search = WongSearch(self.pattern, Budget(budget))
        return next(filter(None, (self._subspace(search, MatrixPoint, size) for size in count(1))))

    @cached_property
    def _rng(self) -> Random:
        return Random(self.samples)

    def _prime(self) -> int:
        return self.characteristic or next(random_primes(self._rng))

    def _growing_parts(self) -> Iterator[Pattern]:
        """Where columns far outnumber rows, a few for each row are enough, and keep the certificate small."""
        pattern, each = self.pattern, 2
        while 4 * each * len(pattern.rows) < len(pattern.columns):
            chosen = (self._rng.sample(columns, min(each, len(columns))) for columns in pattern.columns_of.values())
            yield pattern.part(sorted(set().union(*chosen)), set())
            each *= 4
        yield pattern

    def _cheap_points(self, pattern: Pattern) -> Iterator[Point]:
        """Yield points in growing fields. The caller tries each before it asks for the next."""
        prime, fits = self.characteristic or _SMALL_PRIME, partial(fits_whole, pattern, self.samples)
        if self.characteristic in (0, 2):
            # Rows over F_2 are packed into integers, so its extensions reach dense sizes that no other field does.
            for degree in (1,) if fits(_SMALL_PRIME, 1) else (1, 2, 3, 4):
                if fits(2, degree):
                    yield from self._repeated_points(pattern, 2, degree)
                if self.lower < self.upper - _HOPELESS_LOSS:
                    break
        degrees = sorted({degree_for(prime, order) for order in (3, 2**4, 2**8)})
        for degree, larger in zip_longest(degrees, degrees[1:]):
            before = self.lower
            if larger and fits(prime, degree) and not fits(prime, larger):
                yield from self._repeated_points(pattern, prime, degree)
            else:
                yield Point(pattern, self.samples, prime, degree, self._rng)
            if self.lower == before and prime**degree >= 2**4:
                return

    def _repeated_points(self, pattern: Pattern, prime: int, degree: int) -> Iterator[Point]:
        """Yield points in one small field, while the gap between the bounds closes or may be due to chance."""
        point, most = Point(pattern, self.samples, prime, degree, self._rng), max(self.upper // 8, _HOPELESS_LOSS)
        for _ in range(_TRIES):
            yield point
            if (gap := self.upper - self.lower) > most:
                return
            point, most = point.redrawn(), max(gap - 1, _USUAL_LOSS)

    def _point(self, order: int, least_order: int) -> Point:
        """Return a random point in a field of about that order, or in a smaller one whose matrices fit whole."""
        prime = self._prime()
        degree, least = degree_for(prime, order), degree_for(prime, least_order)
        while degree > least and not fits_whole(self.pattern, self.samples, prime, degree):
            degree -= 1
        return Point(self.pattern, self.samples, prime, degree, self._rng)

    def _try(self, point: Point) -> bool:
        """Keep the point if it is the best so far, and return whether it is as good as any."""
        rank = point.rank()
        if rank > self.lower:
            self.lower, self._best = rank, point
        return rank == self.lower

    def _attempts(self, goal: int | None, budget: int) -> Iterator[bool]:
        """Try each way to lower the upper bound, cheapest first, and pause after each."""
        # Small fields come first: they are cheap, though their points are often not generic.
        for degree in [degree_for(self.characteristic, 2**bits) for bits in (1, 4, 12)] if self.characteristic else [1]:
            with suppress(OverBudget):
                self._adopt(self._subspace(WongSearch(self.pattern, Budget(4 * budget)), Point, degree))
            yield True
        points = (self._point(2**16, 2) for _ in range(8))
        point = next(filter(self._try, points), None)
        yield True
        if point:
            yield from self._kernel_attempts(point, goal, budget)
        with suppress(OverBudget):
            self._adopt(self.best_subspace(budget))
        yield True

    def _subspace(self, search: WongSearch, kind: type[Point], degree: int) -> Subspace | None:
        def point_modulo(prime: int) -> Point:
            pay_for_matrix(*self.pattern.shape(self.samples, degree), prime, search.budget)
            search.budget.spend(self.pattern.size * self.samples * degree**2)
            return kind(self.pattern, self.samples, prime, degree, self._rng)

        prime = self._prime()
        found = search.tight_subspace(point_modulo(prime))
        if found is None or self.characteristic:
            return found
        return search.over_rationals(found, point_modulo, chain([prime], random_primes(self._rng)))

    def _adopt(self, subspace: Subspace | None) -> None:
        if subspace and (bound := subspace.bound(self.pattern, self.samples)) < self.upper:
            self.upper, self._upper_evidence = bound, {"subspace": subspace.evidence(self.pattern)}

    def _kernel_attempts(self, point: Point, goal: int | None, budget: int) -> Iterator[bool]:
        try:
            searches = [KernelSearch(point, side, self.characteristic, Budget(budget)) for side in ("right", "left")]
        except OverBudget:
            return
        # The shorter side needs fewer vectors.
        searches.sort(key=lambda search: len(search.lines))
        found: dict[str, list[PolynomialVector]] = {"left": [], "right": []}
        # Dense patterns tend to have vectors of low degree. Sparse ones need high degrees, but eliminate at once.
        for degree, steps in (1, budget), (None, budget // 100), (2, budget), (3, budget), (None, budget):
            for search in searches:
                wanted, allowance = len(search.lines) - (self.lower if goal is None else goal), Budget(steps)
                with suppress(OverBudget):
                    if degree is None:
                        vectors = search.by_elimination(wanted, allowance)
                    else:
                        vectors = search.of_degree(degree, random_primes(self._rng), allowance)
                    found[search.side] = basis = search.independent(found[search.side] + vectors, allowance)[:wanted]
                    if (bound := len(search.lines) - len(basis)) < self.upper:
                        self.upper, self._upper_evidence = bound, {"kernel": search.evidence(basis)}
                yield True

    def _evaluate_until_sure(self) -> None:
        """Evaluate until a minor that is not zero would have been missed with a chance below 2^-160."""
        # Seeding by the whole pattern makes it impractical to build a pattern for which these points are special.
        self._rng.seed(f"{self.samples} {self.lower} {self.pattern.columns}")
        bits = 0
        while bits < _ERROR_BITS_A_CORE and self.lower < self.upper:
            # With at least 2r elements in the field, each point halves the chance of missing a minor of size r.
            point = self._point(self.upper << 16, 2 * self.upper)
            self._try(point)
            # Schwartz and Zippel: a minor of degree r vanishes at no more than the share r/q of the points.
            miss = Fraction(self.lower + 1, point.prime**point.degree)
            if not self.characteristic:
                # A coefficient is at most (terms·n)^r, so few of the more than 2^55 primes can divide it.
                terms = self.samples * self.pattern.size
                miss += Fraction((self.lower + 1) * terms.bit_length() // (PRIME_BITS - 1), 2**55)
            bits += (miss.denominator // miss.numerator).bit_length() - 1
