"""A sample whose positive semidefinite stress persists under every small change, so that the MLE fails to exist with
positive probability.

If the stresses have constant dimension near X, they vary continuously. If none near X has a rank above r, a stress with
r positive eigenvalues therefore stays semidefinite. `motions` proves both conditions.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from flint import fmpz_mat, nmod_mat

from rdag_exact.algebra.integer_matrices import PRIME, Floats, independent_rows, primitive, rounded, scaled_floats
from rdag_exact.algebra.modular import Vector
from rdag_exact.errors.limits import Budget
from rdag_exact.linear_forms.pattern import Evidence

from .motions import Motions, growing_motions
from .stresses import Space, sparse, table

_ITERATIONS = 40
_LEADING_BITS = 256


class BadSample(NamedTuple):
    """The evidence, and the rank of the stress. A stress of rank 1 is semidefinite at every sample."""

    evidence: Evidence
    rank: int


def stressed_part(space: Space, n: int, budget: Budget) -> Space:
    """Drop the colours on which a positive semidefinite stress of a generic sample plainly vanishes."""
    graph = space.graph
    while space.basis:
        stress = space.generic(n, budget).stress
        if len(stress) == len(space.colours):
            break
        graph = graph.copy()
        graph.remove(graph.entries.keys() - stress.keys())
        space = Space(graph)
    return space


def bad_sample(space: Space, n: int, tries: int, budget: Budget, *, most_rank: int | None = None) -> BadSample | None:
    """Look for such a sample, with its stress in the space."""
    sample, dimension, stress = space.generic(n, budget)
    rank = nmod_mat(space.matrix(stress), PRIME).rank()
    if not 0 < rank <= (most_rank or rank):
        return None
    tight = (m for m in growing_motions(space, n, budget) if m.counts(space, sample, budget) == (dimension, rank))
    if (motions := next(tight, None)) is None:
        return None
    search = _Search(space, n, dimension, rank, budget)
    for attempt in range(tries):
        for sample, weights in search.candidates(smooth=attempt % 4 == 1):
            if found := _confirmed(space, motions, sample, weights, (dimension, rank), budget):
                return BadSample(found, rank)
    return None


class _Search:
    """Newton's method in floats for a semidefinite member of the space with the rank of a generic stress."""

    def __init__(self, space: Space, n: int, dimension: int, rank: int, budget: Budget) -> None:
        self.n, self.dimension, self.size, self.budget = n, dimension, len(space.vertices), budget
        self.nullity, self.rng = self.size - rank, np.random.default_rng(n)
        self.k, self.i, self.j = np.array([term[:3] for term in space.terms]).T
        self.x = np.array([float(term[3]) for term in space.terms])
        self.norms = np.sqrt(np.bincount(self.k, self.x**2))
        self.x /= self.norms[self.k]
        self.starts = np.searchsorted(self.k, np.arange(len(space.basis)))

    def _spectrum(self, weights: Floats) -> tuple[Floats, Floats]:
        self.budget.spend(400 + self.size**3 // 500 + len(self.k) * self.nullity**2 * (50 + self.nullity**2) // 5000)
        matrix = np.bincount(self.i * self.size + self.j, weights[self.k] * self.x, self.size**2)
        return np.linalg.eigh(matrix.reshape(self.size, self.size))

    def _stresses(self, sample: Floats) -> Floats:
        """Return an orthonormal basis of the stresses, in rows."""
        count = len(self.norms)
        self.budget.spend(400 + count**2 * (count + sample.size) // 300)
        products = np.zeros((count, *sample.shape))
        np.add.at(products, (self.k, self.i), self.x[:, None] * sample[self.j])
        return np.linalg.svd(products.reshape(count, -1), count > sample.size)[0].T[count - self.dimension :]

    def _start(self, *, smooth: bool) -> Floats:
        """On a long sparse graph, a random member has localised eigenvectors, and a Laplacian does not."""
        noise, is_diagonal = self.rng.normal(size=len(self.norms)), self.i == self.j
        if not smooth:
            return noise + np.bincount(self.k, self.x * is_diagonal)
        degrees = np.bincount(self.i, ~is_diagonal)
        return noise / self.size + np.bincount(self.k, self.x * np.where(is_diagonal, degrees[self.i], -1))

    def _semidefinite_member(self, weights: Floats) -> tuple[Floats, Floats] | None:
        """Return a member and its kernel. A step goes to the nearest member that is 0 on the low eigenvectors."""
        upper = np.triu_indices(self.nullity)
        for _ in range(_ITERATIONS):
            weights /= np.linalg.norm(weights)
            values, vectors = self._spectrum(weights)
            low, error = vectors[:, : self.nullity], np.linalg.norm(values[: self.nullity])
            if error < 1e-9:
                return (weights, low) if values[self.nullity] > 1e-6 else None
            forms = np.add.reduceat(self.x[:, None] * low[self.i][:, upper[0]] * low[self.j][:, upper[1]], self.starts)
            gram = forms.T @ forms + (error**2 / 100 + 1e-14) * np.eye(len(upper[0]))
            weights = weights - forms @ np.linalg.solve(gram, weights @ forms)
        return None

    def candidates(self, *, smooth: bool) -> Iterator[tuple[fmpz_mat, Floats]]:
        """Yield integer samples, each with the coordinates of a stress that seems semidefinite."""
        if (member := self._semidefinite_member(self._start(smooth=smooth))) is None:
            return
        weights, kernel = member
        near = kernel @ np.linalg.qr(self.rng.normal(size=(self.nullity, self.n)))[0]
        for bits in (3, 5, 8, 12, 18, 26) if self.size <= 12 else (14, 26):
            # The noise moves the sample off any special position.
            sample = np.rint(near * 2**bits / np.abs(near).max() + self.rng.uniform(-1, 1, near.shape))
            stresses = self._stresses(sample)
            nearest = weights @ stresses.T @ stresses
            if self._spectrum(nearest)[0][self.nullity] > 1e-8:
                yield fmpz_mat(sample.astype(int).tolist()), nearest / self.norms


def _confirmed(
    space: Space, motions: Motions, sample: fmpz_mat, weights: Floats, counts: tuple[int, int], budget: Budget
) -> Evidence | None:
    """Make the stress exact, and return the evidence if all conditions hold at this sample."""
    (dimension, rank), products = counts, space.products(sample, budget)
    pivots = independent_rows(products)
    if len(space.basis) - len(pivots) != dimension or motions.counts(space, sample, budget) != counts:
        return None
    for length in (6, 16, 45) if sample.nrows() <= 12 else (45,):
        stress = _exact_stress(space, products, pivots, weights, length, budget)
        matrix = space.matrix(stress)
        values, vectors = np.linalg.eigh(scaled_floats(matrix.entries())[0].reshape(sample.nrows(), -1))
        if values[-rank] > 1e-11 * values[-1] > 0 and (matrix * sample).is_zero():
            basis = rounded(vectors[:, -rank:] / np.sqrt(values[-rank:]), min(length + 4, 45))
            block = (basis.transpose() * _shortened(space, stress) * basis).tolist()
            if all(2 * row[k] > sum(map(abs, row)) for k, row in enumerate(block)):
                found = {"sample": table(sample), "stress": sparse(stress), "positive": table(basis)}
                return found | {"space": space.evidence(budget), "motions": motions.evidence()}
    return None


def _shortened(space: Space, stress: Vector) -> fmpz_mat:
    """Return the leading bits of a stress, lowered on the diagonal to make up for the rounding, as `verify` does."""
    size, shift = len(space.vertices), max(max(map(int.bit_length, stress.values())) - _LEADING_BITS, 0)
    matrix = space.matrix({colour: x >> shift for colour, x in stress.items()})
    for i in range(size) if shift else ():
        matrix[i, i] -= size
    return matrix


def _exact_stress(
    space: Space, products: fmpz_mat, pivots: list[int], weights: Floats, length: int, budget: Budget
) -> Vector:
    """Round the coordinates that are no pivots, and solve for the others."""
    budget.spend(2 * products.nrows() * products.ncols() + len(pivots) ** 3 // 30)
    free, rows = sorted(set(range(len(weights))) - set(pivots)), products.tolist()
    given = rounded(weights[None, free], length)
    if not pivots:
        return space.combination(zip(free, given.entries(), strict=True))
    columns = fmpz_mat([rows[k] for k in pivots]).transpose()
    equations, left, right = (
        independent_rows(columns),
        columns.tolist(),
        (-given * fmpz_mat([rows[k] for k in free])).entries(),
    )
    solved: Any = fmpz_mat([left[e] for e in equations]).solve(fmpz_mat([[right[e]] for e in equations]))
    numerators, denominator = solved.numer_denom()
    return space.combination(
        zip(pivots + free, primitive(numerators.entries() + (given * denominator).entries()), strict=True)
    )
