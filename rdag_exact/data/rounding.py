"""Refuse data whose columns are linearly dependent but for the rounding of floats.

An exact fit takes rounding errors for data: it would find an MLE, with a variance of 1e-33, where the numbers that
the user meant have none. The tests here are approximate, as they only decide whether to ask the user.
"""

from collections.abc import Iterable, Sequence
from operator import mul
from typing import Any, NoReturn, TypeAlias

import numpy as np
from flint import arb, arb_mat, fmpz_mat

from rdag_exact.algebra.integer_matrices import independent_rows
from rdag_exact.algebra.precision import working_precision
from rdag_exact.errors import DataError
from rdag_exact.errors.arguments import brief

from .moments import Moments

Gram: TypeAlias = tuple[Sequence[Sequence[int]], Sequence[Sequence[int]]]
"""A Gram matrix in the units of `Moments.products`, and the variables that are added or stacked in each vector."""


def check_rounding(moments: Moments, grams: Iterable[Gram] | None = None) -> None:
    """Raise a `DataError` if the vectors of a Gram matrix are dependent up to rounding in a way that is not exact.

    By default the vectors are all the variables. ``grams`` is not read if the data are exact or taken literally.
    """
    if not moments.literal and any(moments.squared_errors):
        if grams is None:
            grams = [(moments.scatter(), [[i] for i in range(len(moments.names))])]
        for gram in _suspects(moments, grams):
            if variables := dependent_variables(moments, gram):
                _refuse(moments, variables)


def check_fitted_rounding(moments: Moments, diagonal: Iterable[Any]) -> None:
    """Do as `check_rounding` for a fit without Gram matrices, from the diagonal of its concentration matrix.

    A variable's variance given the others is the inverse of its entry, and must exceed that of its rounding errors.
    The entries may be approximate: anything that ``arb`` takes.
    """
    if not moments.literal and any(errors := moments.squared_errors):
        with working_precision(53):
            shares = [abs(arb(x)) * e / (moments.scale * moments.n) for x, e in zip(diagonal, errors, strict=True)]
            if variables := _involved(shares):
                _refuse(moments, variables)


def dependent_variables(moments: Moments, gram: Gram) -> list[int]:
    """Return the variables in a combination of the vectors that is not zero, but no longer than its rounding errors."""
    matrix, members = gram
    # Exact dependences are the estimator's business, so only a basis of the vectors is kept.
    basis = independent_rows(fmpz_mat(matrix))
    rank = len(basis)
    matrix, members = [[matrix[i][j] for j in basis] for i in basis], [members[k] for k in basis]
    if not basis or not any(moments.squared_errors) or not _suspects(moments, [(matrix, members)]):
        return []
    with working_precision(128 + max(abs(x).bit_length() for row in matrix for x in row)):
        errors = [arb(sum(moments.squared_errors[i] for i in group)).sqrt() for group in members]
        diagonal = arb_mat([[error * (i == j) for j in range(rank)] for i, error in enumerate(errors)])
        weights = arb_mat(matrix).solve(diagonal, algorithm="approx")
        # The entries of E G⁻¹ E add up to at least its norm, which is 1 where G - E² turns singular.
        if not (rounded := _involved([sum(map(abs, row), arb(0)) for row in (diagonal * weights).tolist()])):
            return []
        # An exact column has no error, and shows by cancelling far more than the errors of the combination.
        own = [abs(weights[k, rounded[0]]) for k in range(rank)]
        noise = sum(map(mul, own, errors), arb(0))
        exact = [k for k in range(rank) if own[k] ** 2 * matrix[k][k] > 100 * noise**2]
        return sorted({variable for k in rounded + exact for variable in members[k]})


def _involved(shares: list[arb]) -> list[int]:
    """If the shares add up to 1, return those that matter."""
    total = sum(shares, arb(0))
    return [] if total < 1 else [k for k, share in enumerate(shares) if not share * 10**4 < total]


def _suspects(moments: Moments, grams: Iterable[Gram]) -> list[Gram]:
    """Keep the matrices that floats do not show to be definite by more than their errors. One call serves each size."""
    by_size: dict[int, list[Gram]] = {}
    for gram in grams:
        by_size.setdefault(len(gram[0]), []).append(gram)
    suspects, error = [], moments.squared_errors.__getitem__
    for size, alike in by_size.items():
        try:
            matrices = np.array([matrix for matrix, _ in alike], float)
            errors = np.array([[sum(map(error, own)) for own in members] for _, members in alike], float)
            diagonals = matrices.reshape(len(alike), -1)[:, :: size + 1]
            diagonals -= errors + diagonals * (size * 2.0**-48)
            np.linalg.cholesky(matrices)
        except (OverflowError, np.linalg.LinAlgError):
            suspects += alike
    return suspects


def _refuse(moments: Moments, variables: list[int]) -> NoReturn:
    names = ", ".join(brief(moments.names[k]) for k in variables[:12]) + ", ..." * (len(variables) > 12)
    finding = f"the columns {names} are linearly dependent" if variables[1:] else f"the column {names} is constant"
    raise DataError(
        f"{finding} up to the rounding of floats, so an exact fit would describe rounding errors. Pass the data as "
        "they were measured, without centring them or computing one column from others; or, to take the digits "
        "literally, build the sample with literal=True"
    )
