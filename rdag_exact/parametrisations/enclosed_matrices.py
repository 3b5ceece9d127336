"""Inverses, determinants and covariances of real algebraic numbers, as numbers that are enclosed on demand."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from typing import Any

import sympy
from flint import arb, fmpq

from rdag_exact.algebra.balls import to_ball
from rdag_exact.algebra.components import connected_components
from rdag_exact.algebra.enclosures import EnclosedReal, Enclosure, enclosed_numbers
from rdag_exact.algebra.numbers import to_fmpq
from rdag_exact.algebra.precision import working_precision
from rdag_exact.algebra.real_algebraic import precisions
from rdag_exact.algebra.root_expression import AlgebraicRoot
from rdag_exact.errors.limits import WORKING_BITS
from rdag_exact.models.coloured_graph import ColouredGraph

from .arithmetic import Arithmetic, Entry, SparseRows
from .kinds import parametrisation_of


@dataclass(frozen=True)
class _Determinant(Enclosure):
    """The determinant of a nonsingular matrix. Row i has ``inputs[k]`` in column j for (j, k) in ``pattern[i]``."""

    inputs: tuple[sympy.Expr, ...]
    pattern: tuple[tuple[tuple[int, int], ...], ...]

    def rows(self, values: Sequence[Any]) -> SparseRows:
        return [{j: values[k] for j, k in row} for row in self.pattern]

    def exactly(self, values: Sequence[Any]) -> Sequence[Any]:
        return [Arithmetic().determinant(self.rows(values))]

    def enclose(self, bits: int) -> Sequence[arb]:
        for extra in chain([0], precisions(64)):
            WORKING_BITS.check(extra, "inverting a matrix that is nearly singular")
            with working_precision(bits + extra):
                inputs = list(map(to_ball, self.inputs))
            with working_precision(bits + extra + 64), suppress(ZeroDivisionError):
                balls = self.exactly(inputs)
                if all(ball.is_finite() for ball in balls):
                    break
        return balls


@dataclass(frozen=True)
class _Inverse(_Determinant):
    """The entries of the inverse at ``places``. The others are ``known``, or their mirror image, or zero."""

    places: tuple[Entry, ...]
    known: tuple[tuple[Entry, sympy.Expr], ...]
    is_symmetric: bool

    def exactly(self, values: Sequence[Any]) -> Sequence[Any]:
        inverse = Arithmetic().inverse(self.rows(values))
        return [inverse[i][j] for i, j in self.places]

    def whole(self, entries: Sequence[Any]) -> SparseRows:
        rows: SparseRows = [{} for _ in self.pattern]
        for (i, j), x in (*zip(self.places, entries, strict=True), *self.known):
            if x is not sympy.S.Zero:
                rows[i][j] = x
                if self.is_symmetric:
                    rows[j][i] = x
        return rows


@dataclass(frozen=True)
class _Covariance(Enclosure):
    """The entries of a DAG's Σ, in its upper triangle, that depend on a value that is not rational."""

    inputs: tuple[sympy.Expr, ...]
    model: ColouredGraph
    settles_ties = False

    def rows(self, values: Sequence[Any]) -> SparseRows:
        pairs = zip(self.inputs, values, strict=True)
        return parametrisation_of(self.model).covariance([to_fmpq(x) if x.is_Rational else own for x, own in pairs])

    def exactly(self, values: Sequence[Any]) -> Sequence[Any]:
        return [
            x
            for i, row in enumerate(self.rows(values))
            for j, x in sorted(row.items())
            if i <= j and not isinstance(x, fmpq)
        ]

    def enclose(self, bits: int) -> Sequence[arb]:
        return self.exactly(list(map(to_ball, self.inputs)))


def enclosed_covariance(model: ColouredGraph, values: Sequence[sympy.Expr]) -> SparseRows:
    """Return Σ of a DAG at real algebraic values, without writing out its sums over treks."""
    source = _Covariance(tuple(values), model)
    numbers = iter(enclosed_numbers(source))
    with working_precision(64):
        rows = source.rows(list(map(to_ball, values)))
    for i, row in enumerate(rows):
        for j, x in sorted(row.items()):
            if i <= j and not isinstance(x, fmpq):
                rows[i][j] = rows[j][i] = next(numbers)
    return rows


def covariance_inputs(roots: Iterable[AlgebraicRoot]) -> tuple[sympy.Expr, ...] | None:
    """Return the values that `enclosed_covariance` was given, if it made one of these numbers."""
    sources = (root.number.vector.source for root in roots if not root.is_in_field)
    return next((source.inputs for source in sources if isinstance(source, _Covariance)), None)


def enclosed_vectors(roots: Iterable[AlgebraicRoot], length: int) -> Iterator[tuple[sympy.Expr, ...]]:
    """Yield each vector of a given length that holds one of these numbers, or a number that it was computed from."""
    for vector in {root.number.vector for root in roots if not root.is_in_field}:
        if (inputs := getattr(vector.source, "inputs", None)) is not None:
            yield from enclosed_vectors({root for x in inputs for root in x.atoms(AlgebraicRoot)}, length)
        elif len(vector.balls(64)) == length:
            yield tuple(AlgebraicRoot(EnclosedReal(vector, k)) for k in range(length))


def _numbered(rows: SparseRows) -> tuple[Any, Any]:
    numbers: dict[sympy.Expr, int] = {}
    pattern = tuple(tuple((j, numbers.setdefault(x, len(numbers))) for j, x in row.items()) for row in rows)
    return tuple(numbers), pattern


def enclosed_determinant(rows: SparseRows) -> sympy.Expr:
    """Return the determinant of a nonsingular matrix of sympy numbers."""
    return enclosed_numbers(_Determinant(*_numbered(rows)))[0]


def enclosed_inverse(rows: SparseRows, known: Mapping[Entry, sympy.Expr] | None = None) -> SparseRows:
    """Return the inverse of a nonsingular matrix of sympy numbers, of which some entries may be known."""
    (inputs, pattern), known = _numbered(rows), known or {}
    numbers = {(i, j): k for i, row in enumerate(pattern) for j, k in row}
    symmetric = all(numbers.get((j, i)) == k for (i, j), k in numbers.items())
    components = connected_components({i: [i, *row] for i, row in enumerate(rows)})
    places = [
        (i, j) for own in components for i in own for j in own if (i <= j or not symmetric) and (i, j) not in known
    ]
    source = _Inverse(inputs, pattern, tuple(places), tuple(known.items()), symmetric)
    return source.whole(enclosed_numbers(source) if places else ())


def inverted_from(rows: SparseRows) -> SparseRows | None:
    """Return the matrix that `enclosed_inverse` was given, if it returned these rows."""
    numbers = [{j: getattr(x, "number", x) for j, x in row.items()} for row in rows]
    first = next((x for row in numbers for x in row.values() if isinstance(x, EnclosedReal)), None)
    if first is None or not isinstance(source := first.vector.source, _Inverse):
        return None
    expected = source.whole([EnclosedReal(first.vector, k) for k in range(len(source.places))])
    return source.rows(source.inputs) if numbers == expected else None
