"""The best models seen so far, in levels of exactly equal score."""

from bisect import bisect_left
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from math import gcd, inf, prod
from typing import Any

from flint import arb, fmpq

from rdag_exact.algebra.precision import working_precision
from rdag_exact.errors import DataError

from .problem import Problem
from .rounding import LEAST_RESIDUAL
from .scatter import NEARLY_EXACT, Family
from .work import Work, exact_steps


@dataclass
class Tie:
    """Models with the score ``n log(determinant) + penalty × colours``. ``score`` is that as a float."""

    determinant: fmpq
    colours: int
    score: float
    models: list[Any] = field(default_factory=list)


class Finalists:
    """The ``wanted`` best levels among the models offered."""

    def __init__(self, problem: Problem, wanted: int) -> None:
        self.problem, self.wanted = problem, wanted
        self.levels: list[Tie] = []
        self._seen: set[Hashable] = set()
        self._paid: set[Family] = set()

    @property
    def ceiling(self) -> float:
        """A model with a greater lower bound is in none of the wanted levels."""
        problem, full = self.problem, len(self.levels) == self.wanted
        # No variance exceeds 1, so no score exceeds the penalty of the saturated model.
        worst = self.levels[-1].score if full else problem.weight * problem.size * (problem.size + 1) / 2
        return worst + 2 * problem.margin

    @property
    def best(self) -> float:
        """The best score so far."""
        return self.levels[0].score if self.levels else inf

    def offer_dag(self, families: Iterable[Family], work: Work | None = None) -> None:
        """Score a coloured DAG exactly."""
        model = tuple(sorted(families))
        if work:
            new = [family for family in model if family not in self._paid]
            work.spend(10 * self.problem.size + sum(map(exact_steps, new)))
            self._paid.update(new)
        if model not in self._seen:
            residual, sizes = self.problem.scatter.residual, [family.members.bit_count() for family in model]
            factors = ((residual(family) / size) ** size for family, size in zip(model, sizes, strict=True))
            self.offer(model, prod(factors, start=fmpq(1)), sum(1 + len(family.colours) for family in model))

    def offer(self, model: Hashable, determinant: fmpq, colours: int) -> None:
        """Place a model among the levels, unless it has no MLE."""
        if determinant and model not in self._seen:
            problem = self.problem
            with working_precision(128):
                relative = arb(determinant) / arb(problem.scatter.unit) ** problem.size
                new = Tie(determinant, colours, float(problem.score(relative, colours)), [model])
                if relative < arb(LEAST_RESIDUAL / problem.size) ** problem.size:
                    raise DataError(NEARLY_EXACT)
            place = bisect_left(self.levels, 0, key=lambda level: self._compare(level, new))
            if place < len(self.levels) and self._compare(self.levels[place], new) == 0:
                self.levels[place].models.append(model)
            else:
                self.levels.insert(place, new)
                del self.levels[self.wanted :]
        self._seen.add(model)

    def _compare(self, first: Tie, second: Tie) -> int:
        """Return the sign of the difference of two exact scores."""
        if abs(first.score - second.score) > self.problem.margin:
            return 1 if first.score > second.score else -1
        ratio, extra = first.determinant / second.determinant, first.colours - second.colours
        if self._is_tie(ratio, extra):
            return 0
        bits = 128
        while True:
            with working_precision(bits):
                difference = self.problem.score(ratio, extra)
                if difference > 0 or difference < 0:
                    return 1 if difference > 0 else -1
            bits *= 2

    def _is_tie(self, ratio: fmpq, extra: int) -> bool:
        """Whether ``n log(ratio) + penalty × extra`` is zero."""
        n, penalty = self.problem.n, self.problem.penalty
        if penalty is not None:
            # The logarithm of a rational number other than 1 is irrational (Lindemann).
            return ratio == 1 and penalty * extra == 0
        # With coprime exponents, ratio^power = n^-exponent makes n a perfect power.
        power, exponent = n // gcd(n, extra), extra // gcd(n, extra)
        return power <= n.bit_length() and ratio**power == fmpq(n) ** -exponent
