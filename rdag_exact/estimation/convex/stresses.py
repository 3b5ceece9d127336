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
from rdag_exact.errors.limits import DENSE_ROWS, STEPS, Budget

from .optimum import Optimum
from .space import Space

_JOB = "deciding whether the MLE exists"


class Search(NamedTuple):
    """The θ of a stress that was found, or else whether the search shows that there is none."""

    stress: list[Any] | None
    is_complete: bool = False


def find_stress(optimum: Optimum, moments: Moments, budget: Budget) -> Search:
    """Look first where the last point of Newton's method has grown, and then in all of L."""
    space, numerators = optimum.space, optimum.numerators
    if constant := [s for s in range(space.split) if numerators[s] <= 0]:
        return Search([int(c in constant) for c in range(space.dimension)])
    for found in _searches(optimum, moments, budget):
        # A covariance of floats may be slightly indefinite.
        if found.stress and sum(x * y for x, y in zip(found.stress, numerators, strict=True)) <= 0:
            return found
    return Search(None, found.is_complete and not found.stress)


def _searches(optimum: Optimum, moments: Moments, budget: Budget) -> Iterator[Search]:
    spaces = []
    for colours in _supports(optimum):
        spaces.append(_Stresses(optimum.space, moments, colours))
        yield spaces[-1].nearest(optimum.progress.theta)
    yield from (stresses.semidefinite(budget) for stresses in spaces)


def _supports(optimum: Optimum) -> Iterator[list[int]]:
    space = optimum.space
    if (last := optimum.progress.theta) is not None:
        # K_ii S_ii stays bounded away from the vertices of a stress.
        growth = [last[s] * fmpq(optimum.numerators[s], optimum.denominator) for s in optimum.graph.vertex_colour]
        most, counts = max(growth), {0, space.dimension}
        for grown in map(np.array, ([30 * x > most for x in growth], [x**2 > most for x in growth])):
            inside = np.logical_and.reduceat(grown[space.rows] & grown[space.columns], space.starts)
            if inside.sum() not in counts:
                counts.add(inside.sum())
                yield inside.nonzero()[0].tolist()
    yield list(range(space.dimension))


class _Stresses:
    """The stresses that are zero outside some colours. ``basis`` has a row for each of the ``free`` colours."""

    def __init__(self, space: Space, moments: Moments, colours: list[int]) -> None:
        DENSE_ROWS.check(count := len(colours), _JOB)
        self._numbers = np.full(space.dimension + 1, count)
        self._numbers[colours] = range(count)
        vertices = (self._numbers[space.pattern] < count).any(axis=0).nonzero()[0]
        self._pattern = self._numbers[space.pattern[np.ix_(vertices, vertices)]]
        gram = _gram(moments, vertices, self._pattern, count)
        singular = nmod_mat(fmpz_mat(gram), next(word_primes())).rank() < count
        directions = least_squares(gram, _JOB).directions if singular else {}
        self.free = [colours[k] for k in directions]
        self.basis = [[own.get(c, int(c == k)) for c in range(count)] for k, own in directions.items()]

    def nearest(self, theta: Sequence[Any] | None) -> Search:
        """Try the stress that agrees with a point on the free colours."""
        if not self.basis or theta is None:
            return Search(None)
        guess = self._matrix((fmpq_mat([[theta[c] for c in self.free]]) * fmpq_mat(self.basis)).entries())
        return Search(self._theta(guess) if _is_semidefinite(guess) else None)

    def semidefinite(self, budget: Budget) -> Search:
        """Search all of them."""
        budget.spend(len(self.basis) * self._pattern.size)
        face = psd_face(list(map(self._matrix, self.basis)), budget)
        return Search(None if face.member is None else self._theta(face.member), not face.basis)

    def _matrix(self, values: Sequence[Any]) -> fmpz_mat:
        return fmpz_mat(np.array([*fmpq_mat([values]).numer_denom()[0].entries(), 0], object)[self._pattern].tolist())

    def _theta(self, matrix: fmpz_mat) -> list[Any]:
        values = dict(zip(self._pattern.ravel().tolist(), matrix.entries(), strict=True))
        return [values.get(k, 0) for k in self._numbers[:-1].tolist()]


def _is_semidefinite(matrix: fmpz_mat) -> bool:
    """Floats refute most guesses, which exact elimination is slow to do."""
    values = np.linalg.eigvalsh(scaled_floats(matrix.entries())[0].reshape(matrix.nrows(), -1))
    return bool(values[0] > -1e-14 * len(values) * values[-1] and semidefinite_rank(matrix.tolist()))


def _gram(moments: Moments, vertices: Array, pattern: Array, count: int) -> list[list[int]]:
    """Return tr(B_c S B_d), up to a factor, whose kernel is the stresses. A last row and column are zero."""
    STEPS.check(int(((pattern < count).sum(axis=1) ** 2).sum()), _JOB)
    gram = np.zeros((count + 1, count + 1), object)
    for row in pattern:
        around = (row < count).nonzero()[0]
        i, j = around.repeat(len(around)), np.tile(around, len(around))
        np.add.at(gram, (row[i], row[j]), moments.product_array(vertices[i], vertices[j]).astype(object))
    return list(gram.tolist())
