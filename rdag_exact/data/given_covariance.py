"""A covariance matrix in place of observations, and the check that a sample of the stated size can have it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import lcm
from typing import Any

import numpy as np
from flint import fmpq

from rdag_exact.algebra.numbers import as_sympy, matrix_rows
from rdag_exact.algebra.semidefinite import semidefinite_rank, symbolic_elimination
from rdag_exact.errors import ArgumentError, DataError
from rdag_exact.errors.arguments import brief, whole_number
from rdag_exact.errors.limits import COVARIANCE_SIZE, STATED_OBSERVATIONS

from .cells import exact_cell
from .inputs import row_names
from .moments import Means, Moments, ScatterMoments


@dataclass(eq=False)
class Scatter:
    """A covariance matrix, of FLINT rationals or sympy expressions, and the number it was divided by."""

    names: tuple[Any, ...]
    covariance: Sequence[Sequence[Any]]
    divisor: int
    n: int
    relative_error: float

    @cached_property
    def whole(self) -> ScatterMoments:
        """The moments of all variables."""
        size = len(self.covariance)
        flat = [x * self.divisor for row in self.covariance for x in row]
        if all(isinstance(x, fmpq) for x in flat):
            scale = lcm(*{int(x.q) for x in flat})
            return ScatterMoments(
                _square([int(x * scale) for x in flat], size), scale, self.n, range(size), self.relative_error
            )
        from rdag_exact.algebra.symbolic_ring import SymbolicRing

        flat = [as_sympy(x) for x in flat]
        ring = SymbolicRing(flat)
        (entries, below), (conjugates, mirrored) = ring.cleared(flat), ring.cleared(flat, conjugate=True)
        entries = [ring.reduced(ring.times(x, mirrored)) for x in entries]
        conjugates = [ring.reduced(ring.times(x, below)) for x in conjugates]
        norm = ring.reduced(ring.times(below, mirrored))
        return ScatterMoments(_square(entries, size), norm, self.n, range(size), 0.0, ring, entries != conjugates)

    def moments(self, positions: list[int], means: Means) -> Moments:
        """Return the moments of some variables."""
        return replace(self.whole, at=positions)

    def __reduce__(self) -> tuple[Any, ...]:
        return Scatter, (self.names, self.covariance, self.divisor, self.n, self.relative_error)


def _square(flat: list[Any], size: int) -> list[list[Any]]:
    return [flat[start : start + size] for start in range(0, size * size, size)]


def checked_scatter(covariance: Any, n: int, divisor: Any, variables: Any, *, estimated: bool) -> Scatter:
    """Return a covariance matrix as the source of a sample."""
    STATED_OBSERVATIONS.check(n := whole_number("n", n, 1))
    if divisor is None or isinstance(divisor, str):
        if divisor is None or divisor.replace(" ", "") not in ("n", "n-1"):
            raise ArgumentError(f"state the divisor of the covariance matrix as 'n' or 'n-1', not {brief(divisor)}")
        divisor = n if divisor.strip() == "n" else n - 1
    STATED_OBSERVATIONS.check(divisor := whole_number("the divisor", divisor, 1))
    rows = matrix_rows(covariance, "the covariance matrix")
    if not rows or len(rows) != len(rows[0]):
        raise DataError(f"the covariance matrix must be square, not {len(rows)} by {len(rows[0]) if rows else 0}")
    COVARIANCE_SIZE.check(len(rows))
    names = _names(covariance, variables, len(rows))
    kinds = {kind for row in rows for kind in map(type, row) if issubclass(kind, float | np.floating)}
    error = max((16 * float(np.finfo(kind).eps) for kind in kinds), default=0.0)
    entries = [[_entry(x, i, j) for j, x in enumerate(row, 1)] for i, row in enumerate(rows, 1)]
    _check_symmetric(entries)
    scatter = Scatter(names, entries, divisor, n, error)
    rank = _symbolic_rank(scatter.whole) if scatter.whole.ring else semidefinite_rank(scatter.whole.entries)
    hint = "; if rounding did that, pass the observations instead"
    if rank is None:
        raise DataError(f"the covariance matrix is not positive semidefinite{hint}")
    if rank > n - estimated:
        about = " about their own mean" if estimated else ""
        raise DataError(f"the covariance matrix has rank {rank}, which {n} observations{about} cannot give{hint}")
    return scatter


def _names(matrix: Any, variables: Any, size: int) -> tuple[Any, ...]:
    labels = getattr(matrix, "columns", None)
    names = row_names(labels if variables is None else variables, size)
    if labels is not None:
        if _is_reordered(labels, getattr(matrix, "index", ())):
            raise DataError("the covariance matrix has its rows and its columns in different orders")
        if _is_reordered(labels, names):
            raise DataError("variables lists the frame's columns in another order: leave it out")
    return names


def _is_reordered(first: Any, second: Any) -> bool:
    first, second = list(map(str, first)), list(map(str, second))
    return bool(first != second and sorted(first) == sorted(second))


def _entry(value: Any, row: int, column: int) -> Any:
    try:
        if (number := exact_cell(value)) is None:
            raise ArgumentError("the value is missing")
    except ArgumentError as error:
        raise DataError(f"the covariance matrix, row {row}, column {column}: {error}") from None
    return number


def _check_symmetric(entries: list[list[Any]]) -> None:
    for i, row in enumerate(entries):
        for j in range(i + 1):
            if not _are_conjugate(row[j], entries[j][i]):
                raise DataError(
                    f"the covariance matrix is not symmetric in row {i + 1}, column {j + 1}; "
                    "if rounding did that, pass the mean of the matrix and its transpose"
                )


def _are_conjugate(first: Any, second: Any) -> bool:
    if isinstance(first, fmpq) and isinstance(second, fmpq):
        return bool(first == second)
    from rdag_exact.algebra.symbolic_ring import SymbolicRing

    first, second = (as_sympy(x) for x in (first, second))
    ring = SymbolicRing([first, second])
    ([a], b), ([c], d) = ring.cleared([first]), ring.cleared([second], conjugate=True)
    return ring.reduced(a * d - b * c).is_zero()


def _symbolic_rank(moments: ScatterMoments) -> int | None:
    """Return the rank, unless the matrix is clearly not semidefinite. With symbols, that stays an assumption."""
    ring, size = moments.ring, len(moments.entries)
    assert ring is not None
    rows, pivots, minors = symbolic_elimination(moments.entries, size, ring)
    if any(ring.reduced(x) for k in range(size) if k not in pivots for x in rows[k]):
        return None
    # A skipped row that later pivots cleared was not zero when it was skipped.
    if any(ring.reduced(rows[p][k]) for k in range(size) if k not in pivots for p in pivots if p > k):
        return None
    values = (ring.expression(minor) for minor in minors)
    if any(x.is_number and x.evalf(15, maxn=100_000).as_real_imag()[0] < 0 for x in values):
        return None
    return len(pivots)
