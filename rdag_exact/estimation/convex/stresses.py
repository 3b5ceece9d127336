"""Search for a positive semidefinite stress: a matrix K ≠ 0 in L with KS = 0. There is one exactly if no MLE exists."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq, fmpq_mat, fmpz_mat, nmod_mat

from rdag_exact.algebra.decimals import Array
from rdag_exact.algebra.definite import semidefinite_rank
from rdag_exact.algebra.integer_matrices import scaled_floats
from rdag_exact.algebra.psd_members import psd_face
from rdag_exact.algebra.semidefinite import least_squares
from rdag_exact.algebra.univariate import word_primes
from rdag_exact.data.moments import Moments
from rdag_exact.errors.limits import DENSE_ROWS, Budget

from .optimum import Optimum
from .space import Space

_JOB = "deciding whether the MLE exists"


class Search(NamedTuple):
    """The θ of a stress that was found. With none, whether that shows that there is none."""

    stress: list[Any] | None
    is_complete: bool = True


def find_stress(optimum: Optimum, moments: Moments, budget: Budget) -> Search:
    """Look first where the last point of Newton's method has grown, and then in all of L."""
    space, numerators, last = optimum.space, optimum.numerators, optimum.progress.theta
    if constant := [s for s in range(space.split) if numerators[s] <= 0]:
        return Search([int(c in constant) for c in range(space.dimension)])
    for colours in _supports(optimum):
        found = _among(space, moments, colours, last, budget)
        # A covariance of floats that is taken literally may be slightly indefinite.
        if found.stress and sum(x * y for x, y in zip(found.stress, numerators, strict=True)) <= 0:
            return found
    return Search(None, found.is_complete and not found.stress)


def _supports(optimum: Optimum) -> Iterator[list[int]]:
    space = optimum.space
    if (last := optimum.progress.theta) is not None:
        # K_ii S_ii stays bounded away from the vertices of a stress.
        growth = [last[s] * fmpq(optimum.numerators[s], optimum.denominator) for s in optimum.graph.vertex_colour]
        most = max(growth)
        grown = np.array([x**2 > most for x in growth])
        inside = np.logical_and.reduceat(grown[space.rows] & grown[space.columns], space.starts)
        if inside.any() and not inside.all():
            yield inside.nonzero()[0].tolist()
    yield list(range(space.dimension))


def _among(space: Space, moments: Moments, colours: list[int], last: Any, budget: Budget) -> Search:
    """Search the stresses that are zero on all other colours."""
    DENSE_ROWS.check(count := len(colours), _JOB)
    numbers = np.full(space.dimension + 1, count)
    numbers[colours] = range(count)
    vertices = (numbers[space.pattern] < count).any(axis=0).nonzero()[0]
    pattern = numbers[space.pattern[np.ix_(vertices, vertices)]]
    gram = _gram(moments, vertices, pattern, count, budget)
    if nmod_mat(fmpz_mat(gram), next(word_primes())).rank() == count:
        return Search(None)
    if not (directions := least_squares(gram, _JOB).directions):
        return Search(None)
    kernel = fmpq_mat([[({k: 1} | own).get(c, 0) for c in range(count)] for k, own in directions.items()])

    def matrix(theta: Sequence[Any]) -> fmpz_mat:
        budget.spend(pattern.size)
        return fmpz_mat(np.array([*fmpq_mat([theta]).numer_denom()[0].entries(), 0], object)[pattern].tolist())

    # The iterates point into the relative interior of the stresses that are semidefinite.
    guess = fmpq_mat([[last[colours[k]] if last else 1 for k in directions]]) * kernel
    member: fmpz_mat | None = matrix(guess.entries())
    if member is None or not _is_semidefinite(member):
        face = psd_face(list(map(matrix, kernel.tolist())), budget)
        if (member := face.member) is None:
            return Search(None, not face.basis)
    values = dict(zip(pattern.ravel().tolist(), member.entries(), strict=True))
    return Search([values[k] if k < count else 0 for k in numbers[:-1].tolist()])


def _is_semidefinite(matrix: fmpz_mat) -> bool:
    """Floats refute most guesses, which exact elimination is slow to do."""
    values = np.linalg.eigvalsh(scaled_floats(matrix.entries())[0].reshape(matrix.nrows(), -1))
    return bool(values[0] > -1e-14 * len(values) * values[-1] and semidefinite_rank(matrix.tolist()))


def _gram(moments: Moments, vertices: Array, pattern: Array, count: int, budget: Budget) -> list[list[int]]:
    """Return tr(B_c S B_d), up to a factor, whose kernel is the stresses. A last row and column are zero."""
    budget.spend(count**2 // 4 + int(((pattern < count).sum(axis=1) ** 2).sum()))
    gram = np.zeros((count + 1, count + 1), object)
    for row in pattern:
        around = (row < count).nonzero()[0]
        i, j = around.repeat(len(around)), np.tile(around, len(around))
        np.add.at(gram, (row[i], row[j]), moments.product_array(vertices[i], vertices[j]).astype(object))
    return list(gram.tolist())
