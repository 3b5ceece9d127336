"""A covariance matrix in place of observations. Each block that a model uses must be one that a sample can have."""

from dataclasses import dataclass, field, replace
from math import lcm
from typing import Any

import numpy as np
from flint import fmpq

from rdag_exact.algebra.definite import semidefinite_rank
from rdag_exact.algebra.numbers import as_sympy
from rdag_exact.algebra.semidefinite import symbolic_elimination
from rdag_exact.errors import ArgumentError, DataError
from rdag_exact.errors.arguments import brief, whole_number
from rdag_exact.errors.limits import DENSE_ROWS, SAMPLE_SIZE

from .arrays import matrix_rows
from .inputs import row_names
from .moments import Means, Moments, ScatterMoments
from .symmetric import read_symmetric

_NAME = "the covariance matrix"


@dataclass
class Scatter:
    """A covariance matrix as the fields of `Symmetric`, and the number that its sums of products were divided by."""

    names: tuple[Any, ...]
    rows: list[dict[int, Any]]
    rounding: float
    divisor: int
    n: int
    groups = None
    file: str = field(default="", compare=False)
    _last: tuple[list[int], ScatterMoments] | None = field(default=None, compare=False)

    def moments(self, positions: list[int], means: Means) -> Moments:
        """Return the moments of some variables."""
        if not (last := self._last) or last[0] != positions:
            self._last = last = positions, self._checked(positions, self.n - (means is None))
        return replace(last[1])

    def _checked(self, positions: list[int], most: int) -> ScatterMoments:
        size, zero = len(positions), fmpq(0)
        flat = [self.rows[i].get(j, zero) * self.divisor for i in positions for j in positions]
        if all(isinstance(x, fmpq) for x in flat):
            scale = lcm(*{int(x.q) for x in flat})
            entries = _square([int(x * scale) for x in flat], size)
            # Independent errors in the entries move an eigenvalue by about this much.
            error = self.rounding * size**0.5 if _has_correlations(rows := _square(flat, size)) else 0
            moments = ScatterMoments(entries, scale, self.n, error)
            rank = _numerical_rank(rows, error) if error else semidefinite_rank(entries)
        else:
            moments, rank = _symbolic_moments(list(map(as_sympy, flat)), size, self.n)
        block = f"{self.file or _NAME}, on the variables {brief([self.names[k] for k in positions])},"
        hint = "; if it was rounded, pass it with all its digits, or pass the observations"
        if rank is None:
            raise DataError(f"{block} is not positive semidefinite{hint}")
        if rank > most:
            about = " about their own mean" if most < self.n else ""
            raise DataError(f"{block} has rank {rank}, which {self.n} observations{about} cannot give{hint}")
        return moments

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_last": None}


def checked_scatter(covariance: Any, n: int, divisor: Any, variables: Any, literal: bool, saved: float = 0) -> Scatter:
    """Return a covariance matrix as the source of a sample. ``saved`` is the rounding of floats that came as text."""
    SAMPLE_SIZE.check(n := whole_number("n", n, 1))
    if divisor is None or isinstance(divisor, str):
        if divisor is None or divisor.replace(" ", "") not in ("n", "n-1"):
            raise ArgumentError(
                "state what the sums of products were divided by: divisor='n-1', as in R, numpy, pandas and SPSS, "
                f"or divisor='n'; not {brief(divisor)}"
            )
        divisor = n if divisor.strip() == "n" else n - 1
    SAMPLE_SIZE.check(divisor := whole_number("the divisor", divisor, 1))
    labels = getattr(covariance, "columns", None)
    covariance = matrix_rows(covariance, _NAME) if labels is None else covariance
    DENSE_ROWS.check(size := len(covariance if labels is None else labels), _NAME)
    if not size or (labels is None and len(covariance[0]) != size):
        raise DataError(f"{_NAME} must be square, not {size} by {len(covariance[0]) if size else 0}")
    names = order = row_names(labels if variables is None else variables, size)
    # Variables that move none of a frame's labels rename its columns.
    if labels is not None:
        own, wanted = list(map(str, labels)), set(map(str, names))
        order = tuple(labels) if all(x == str(y) or x not in wanted for x, y in zip(own, names, strict=True)) else names
    try:
        rows, rounding = read_symmetric(covariance, _NAME, order, "complex", saved)
    except ArgumentError as error:
        raise DataError(str(error)) from None
    # No model could use a negative variance. Anything else is checked on the variables of a model.
    if negative := [name for k, name in enumerate(names) if isinstance(x := rows[k].get(k), fmpq) and x < 0]:
        raise DataError(f"{_NAME} is not positive semidefinite: {brief(negative[0])} has a negative variance")
    return Scatter(names, rows, 0.0 if literal else rounding, divisor, n)


def _square(flat: list[Any], size: int) -> list[list[Any]]:
    return [flat[start : start + size] for start in range(0, size * size, size)]


def _has_correlations(rows: list[list[fmpq]]) -> bool:
    """Whether floats can scale the variances to 1. Rounding is relative to them, so a variance of 0 allows none."""
    large = fmpq(10) ** 300
    return all(not any(row) or (row[k] * large > 1 and max(map(abs, row)) < large) for k, row in enumerate(rows))


def _numerical_rank(entries: list[list[fmpq]], error: float) -> int | None:
    """Count the eigenvalues of the correlation matrix above the error. ``None`` if one is below its negative."""
    matrix = np.array(entries, float)
    roots = np.sqrt(np.where(matrix.diagonal() > 0, matrix.diagonal(), 1))
    values = np.linalg.eigvalsh(matrix / np.outer(roots, roots))
    return int((values > error).sum()) if values[0] >= -error else None


def _symbolic_moments(flat: list[Any], size: int, n: int) -> tuple[ScatterMoments, int | None]:
    """Return also the rank, unless the matrix is clearly not semidefinite. With symbols, that stays an assumption."""
    from rdag_exact.algebra.symbolic_ring import SymbolicRing

    ring = SymbolicRing(flat)
    (entries, denominator), (conjugates, mirrored) = ring.cleared(flat), ring.cleared(flat, conjugate=True)
    entries = [ring.reduced(ring.times(x, mirrored)) for x in entries]
    conjugates = [ring.reduced(ring.times(x, denominator)) for x in conjugates]
    scale = ring.reduced(ring.times(denominator, mirrored))
    moments = ScatterMoments(_square(entries, size), scale, n, 0.0, ring, entries != conjugates)
    rows, pivots, minors = symbolic_elimination(moments.entries, size, ring)
    # In a semidefinite matrix a zero pivot has a zero row, and so no weight in any later pivot's row.
    skipped = [k for k in range(size) if k not in pivots]
    if any(ring.reduced(x) for k in skipped for x in (*rows[k], *(rows[p][k] for p in pivots if p > k))):
        return moments, None
    values = map(ring.expression, minors)
    is_negative = any(x.is_number and x.evalf(15, maxn=100_000).as_real_imag()[0] < 0 for x in values)
    return moments, None if is_negative else len(pivots)
