"""Algebraic numbers that are known by balls of any precision, such as the coordinates of a proved optimum."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import sympy
from flint import arb, fmpq
from sympy.polys.domains import EXRAW
from sympy.polys.matrices import DomainMatrix

from rdag_exact.errors import LimitError, NotApplicableError, UndecidedError
from rdag_exact.errors.limits import Budget

from .balls import to_algebraic
from .precision import working_precision
from .real_algebraic import RealAlgebraic, counted_arithmetic, precisions
from .recognition import guesses
from .root_expression import AlgebraicRoot, algebraic_expression

_FIRST_BITS = 64
# Zeros and ties in a short vector get a brief attempt at a proof as soon as they are seen.
_SHORT = 64
_BRIEF_STEPS = 50_000
_LONGEST_RECOGNISED = 500


class Enclosure(ABC):
    """A fixed vector of real algebraic numbers.

    A subclass is a frozen dataclass that pickles, and whose compared fields determine the vector. For exact values it
    also defines ``confirms``, or ``solved``, or has ``inputs``, a tuple of sympy numbers, and defines ``exactly``.
    """

    # Whether ``solved`` is sure to give the exact values. They are then compared, hashed and written as such.
    is_solvable = False
    # Whether a zero or a tie is worth an attempt at exact values, which ``exactly`` must then give quickly.
    settles_ties = True

    def solved(self) -> Sequence[RealAlgebraic]:
        """Compute the vector by algebra alone."""
        raise NotImplementedError

    @abstractmethod
    def enclose(self, bits: int) -> Sequence[arb]:
        """Return a ball around each entry, with a radius of about 2^-bits of its scale. The precision is set."""

    def confirms(self, values: Sequence[RealAlgebraic]) -> bool:
        """Whether these numbers of one field are the vector, by an exact proof."""
        raise NotImplementedError

    def exactly(self, values: Sequence[RealAlgebraic]) -> Sequence[Any]:
        """Compute the vector from the exact values of ``inputs``."""
        raise NotImplementedError


class _Vector:
    """An `Enclosure` with the best that it has given so far."""

    def __init__(self, source: Enclosure) -> None:
        self.source = source
        self._bits, self._failed_steps = 0, 0
        self._balls: Sequence[arb] = ()
        self._exact: list[RealAlgebraic] | None = None

    def balls(self, bits: int) -> Sequence[arb]:
        if bits > self._bits:
            # Rounding up lets the slightly different requests of sympy's evalf share one answer.
            wanted = max(bits + -bits % _FIRST_BITS, 3 * self._bits // 2)
            with working_precision(wanted + 32):
                if wanted > self._bits:
                    self._balls, self._bits = self.source.enclose(wanted), wanted
        return self._balls

    def exact(self, budget: Budget) -> list[RealAlgebraic]:
        if self._exact is None and (steps := budget.steps) > self._failed_steps:
            with suppress(LimitError, NotImplementedError):
                self._exact = self._proved(budget)
            self._failed_steps = steps
        if self._exact is None:
            raise UndecidedError(
                "this number is known to any number of digits, but no minimal polynomial of low degree was proved for "
                "it, which an exact test for zero or equality needs too; more_work extends the search"
            )
        return self._exact

    def _proved(self, budget: Budget) -> list[RealAlgebraic] | None:
        if self.source.is_solvable:
            with suppress(NotApplicableError):
                return list(self.source.solved())
        if (inputs := getattr(self.source, "inputs", None)) is not None:
            values = [to_algebraic(x, budget) for x in inputs]
            with counted_arithmetic(budget):
                return list(map(RealAlgebraic.of, self.source.exactly(values)))
        if type(self.source).confirms is Enclosure.confirms or len(self.balls(_FIRST_BITS)) > _LONGEST_RECOGNISED:
            return None
        return next(filter(self.source.confirms, guesses(self.balls, budget)))

    @cached_property
    def _hash(self) -> int:
        return hash(self.source)

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return self is other or (
            isinstance(other, _Vector) and hash(self) == hash(other) and self.source == other.source
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return _Vector, (self.source,)


class EnclosedReal(NamedTuple):
    """One entry of an `Enclosure`, as the ``number`` of an `AlgebraicRoot`."""

    vector: _Vector
    position: int

    @property
    def is_solvable(self) -> bool:
        """Whether `exact` needs no guess."""
        return self.vector.source.is_solvable

    def ball(self, bits: int) -> arb:
        """Return a ball of about this accuracy, relative to the scale of the vector."""
        return self.vector.balls(bits)[self.position]

    def accurate_ball(self, bits: int) -> arb:
        """Return a ball of this relative accuracy, or one around 0 that is narrower than any float."""
        if (ball := self.ball(_FIRST_BITS)).rel_accuracy_bits() >= bits:
            return ball
        tiny = arb(2) ** -(bits + 1100)
        balls = map(self.ball, precisions(max(bits, _FIRST_BITS)))
        return next(ball for ball in balls if ball.rel_accuracy_bits() >= bits or (0 in ball and ball.rad() < tiny))

    def exact(self, budget: Budget | None = None) -> RealAlgebraic:
        """Return the number in a number field, or raise `UndecidedError`."""
        return self.vector.exact(budget or Budget())[self.position]


def enclosed_numbers(source: Enclosure) -> list[sympy.Expr]:
    """Return the entries as sympy numbers. Those of a short vector with a zero or a tie are exact if that is quick."""
    vector = _Vector(source)
    count = len(vector.balls(_FIRST_BITS))
    if (
        source.settles_ties
        and count <= _SHORT
        and all(_has_tie([arb(0), *vector.balls(bits)]) for bits in (_FIRST_BITS, 256))
    ):
        with suppress(UndecidedError):
            return list(map(algebraic_expression, vector.exact(Budget(_BRIEF_STEPS))))
    return [AlgebraicRoot(EnclosedReal(vector, k)) for k in range(count)]


def _has_tie(balls: Sequence[arb]) -> bool:
    return any(first.overlaps(second) for first, second in pairwise(sorted(balls, key=float)))


def may_be_zero(value: Any) -> bool:
    """Whether comparing a number with 0, as sympy's matrices do with each entry, may raise `UndecidedError`."""
    return isinstance(value, AlgebraicRoot) and not value.is_in_field and 0 in value.number.ball(_FIRST_BITS)


def undecided_matrix(rows: int, columns: int, entries: Mapping[tuple[int, int], Any]) -> sympy.ImmutableMatrix:
    """Return a matrix that pickles, from entries of which some `may_be_zero`."""
    raw = {place: sympy.sympify(x, strict=True) for place, x in entries.items()}
    matrix = DomainMatrix.from_dok(raw, (rows, columns), EXRAW).to_Matrix().as_immutable()
    # The sum has the class of its first term.
    return UndecidedMatrix.zeros(rows, columns) + matrix


class UndecidedMatrix(sympy.ImmutableMatrix):  # type: ignore[misc]
    """The class of an `undecided_matrix`."""

    def __reduce_ex__(self, protocol: Any) -> tuple[Any, ...]:
        return undecided_matrix, (*self.shape, self.todok())


def exact_midpoint(ball: arb | float) -> fmpq:
    """Return the centre of a ball."""
    mantissa, exponent = arb(ball).mid().man_exp()
    return mantissa * fmpq(2) ** int(exponent)
