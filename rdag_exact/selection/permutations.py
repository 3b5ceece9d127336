"""The complete graph coloured by the orbits of one permutation, whose MLE averages the scatter matrix over them.

A permutation is a sequence of the vertices cut into cycles, the longest first. Asking for invariance only of the cycles
chosen so far can only improve the fit, which bounds every completion.
"""

from collections.abc import Iterator
from functools import cache
from itertools import combinations
from math import gcd, inf
from typing import Any

import numpy as np
from flint import fmpq, fmpq_mat, fmpz_mat

from rdag_exact.algebra.precision import working_precision
from rdag_exact.algebra.semidefinite import submatrix

from .finalists import Finalists
from .rounding import Floats, Integers, log_determinants
from .scatter import elements
from .work import EXACT_STEPS, Work

Lengths = tuple[int, ...]

_BATCH = 4096


class PermutationSearch:
    """Depth-first branch and bound on the cycles, in batches of sequences with the same lengths of cycles."""

    def __init__(self, finalists: Finalists, work: Work) -> None:
        self._finalists, self._problem, self._work = finalists, finalists.problem, work
        self._size = self._problem.size
        self._losses: dict[int, tuple[float, float]] = {}
        self._determinant = fmpz_mat(self._problem.scatter.rows).det()
        self._saturated = self._log(fmpq(self._determinant), self._size)

    def run(self) -> None:
        """Offer the finalists every model that can be in their levels."""
        self._offer(list(range(self._size)), (1,) * self._size)
        # One short cycle is quickly tried, and gives the others a score to beat.
        for longest in [*range(2, min(self._size, 3) + 1), *range(self._size, 3, -1)]:
            self._extend(np.zeros((1, 0), int), np.array([self._saturated]), (), longest)

    def _log(self, value: fmpq, size: int) -> float:
        """Return n times the logarithm of a determinant of this size, in the units of the floats."""
        with working_precision(128):
            return float(self._problem.score(value / self._problem.scatter.unit**size, 0)) if value else -inf

    def _of_set(self, vertices: int) -> tuple[float, float]:
        """Return the fit of the other vertices given these, and the least fit of a model in which these are a cycle.

        The sum over a cycle is independent of its contrasts, whatever their order.
        """
        if not self._determinant:
            return (0.0 if vertices.bit_count() == self._size else -inf), -inf
        if vertices not in self._losses:
            self._work.spend(EXACT_STEPS + vertices.bit_count() ** 3 // 5)
            members = elements(vertices)
            block, size = submatrix(self._problem.scatter.rows, members, members), len(members)
            inverse: Any = block.solve(fmpz_mat(size, 1, [1] * size))
            loss = fmpq(sum(block.entries()), size**2) * sum(inverse.entries(), fmpq(0))
            others = self._log(fmpq(self._determinant, block.det()), self._size - size)
            self._losses[vertices] = others, self._log(loss * self._determinant, self._size)
        return self._losses[vertices]

    def _of_sets(self, sequences: Integers) -> Floats:
        sets, which = np.unique((1 << sequences).sum(1), return_inverse=True)
        return np.array([self._of_set(vertices) for vertices in sets.tolist()]).reshape(-1, 2)[which].T

    def _extend(self, sequences: Integers, fits: Floats, lengths: Lengths, length: int) -> None:
        """Add a cycle of some length to sequences, whose models have at least the given values of n log det Σ."""
        used, lengths = sequences.shape[1], (*lengths, length)
        penalty = self._problem.weight * _least_colours(lengths, self._size - used - length)
        sequences = sequences[fits + penalty <= self._finalists.ceiling]
        for extended in self._with_sets(sequences, lengths):
            self._work.spend(100 + len(extended) // 2)
            extended = extended[self._of_sets(extended[:, used:])[1] + penalty <= self._finalists.ceiling]
            for arranged in _arrangements(extended, used + 1):
                if not used:
                    # Of the powers that generate one group, keep that which sends the first vertex lowest.
                    arranged = arranged[arranged[:, [k for k in range(length) if gcd(k, length) == 1]].argmin(1) == 0]
                self._complete(arranged, lengths)

    def _with_sets(self, sequences: Integers, lengths: Lengths) -> Iterator[Integers]:
        """Yield the sequences with each set of further vertices. Equally long cycles go by their least vertices."""
        used, length = sequences.shape[1], lengths[-1]
        subsets = combinations(range(self._size - used), length)
        while len(sequences) and (chosen := [subset for _, subset in zip(range(_BATCH), subsets, strict=False)]):
            for start in range(0, len(sequences), step := _BATCH // len(chosen)):
                part = sequences[start : start + step]
                sets = self._unused(part)[:, chosen].reshape(-1, length)
                extended = np.hstack([np.repeat(part, len(chosen), 0), sets])
                yield (
                    extended[extended[:, used - length] < extended[:, used]]
                    if lengths[-2:] == (length,) * 2
                    else extended
                )

    def _unused(self, sequences: Integers) -> Integers:
        absent = (1 << sequences).sum(1)[:, None] >> np.arange(self._size) & 1 == 0
        return np.nonzero(absent)[1].reshape(len(sequences), self._size - sequences.shape[1])

    def _complete(self, sequences: Integers, lengths: Lengths) -> None:
        """Fix all further vertices, or add a cycle that is no longer than the last."""
        finalists, left = self._finalists, self._size - sequences.shape[1]
        fits = self._fits(sequences, lengths) + self._of_sets(sequences)[0]
        for length in range(min(lengths[-1], left), 1, -1):
            self._extend(sequences, fits, lengths, length)
        whole = (*lengths, *(1,) * left)
        penalty = self._problem.weight * _colours(whole)
        hopeful = fits + penalty <= finalists.ceiling
        sequences, scores = np.hstack([sequences[hopeful], self._unused(sequences[hopeful])]), fits[hopeful] + penalty
        if left and len(sequences):
            scores = self._fits(sequences, whole) + penalty
        for k in np.argsort(scores, kind="stable"):
            if scores[k] > finalists.ceiling:
                break
            self._work.spend(EXACT_STEPS + self._size**3 // 5)
            self._offer(sequences[k].tolist(), whole)

    def _fits(self, sequences: Integers, lengths: Lengths) -> Floats:
        """Return lower bounds on n log det of the averaged scatter matrices of the sequences."""
        orbits, size = _orbits(lengths), sum(lengths)
        self._work.spend(40 + 15 * size + len(sequences) * size**2 // 30)
        rows, columns = np.tril_indices(size)
        members = orbits[rows, columns] == np.arange(orbits.max() + 1)[:, None]
        entries = self._problem.scatter.floats.take(sequences.T[rows] * self._size + sequences.T[columns])
        averages = members / members.sum(1, keepdims=True) @ entries
        return self._problem.n * log_determinants(averages[orbits], size**2 + 3)

    def _offer(self, sequence: list[int], lengths: Lengths) -> None:
        place, scatter = np.argsort(sequence), self._problem.scatter.rows
        labels = _orbits(lengths)[np.ix_(place, place)].tolist()
        orbits: dict[int, list[tuple[int, int]]] = {}
        for i in range(self._size):
            for j in range(i, self._size):
                orbits.setdefault(labels[i][j], []).append((i, j))
        means = {k: fmpq(sum(scatter[i][j] for i, j in own), len(own)) for k, own in orbits.items()}
        determinant = fmpq_mat([[means[k] for k in row] for row in labels]).det()
        self._finalists.offer(tuple(map(tuple, orbits.values())), determinant, len(orbits))


def _arrangements(sequences: Integers, place: int) -> Iterator[Integers]:
    """Yield, in batches, the sequences with their entries from a place on in every order."""
    size = sequences.shape[1]
    for start in range(0, len(sequences), step := max(_BATCH // max(size - place, 1), 1)):
        part = sequences[start : start + step]
        if place >= size - 1:
            yield part
        else:
            moves = [[*range(place), k, *(j for j in range(place, size) if j != k)] for k in range(place, size)]
            yield from _arrangements(part[:, moves].reshape(-1, size), place + 1)


@cache
def _orbits(lengths: Lengths) -> Integers:
    """Number the orbits of the unordered pairs of places in a sequence."""
    cycle = np.repeat(np.arange(len(lengths)), lengths)
    place, length = np.concatenate([np.arange(own) for own in lengths]), np.array(lengths)[cycle]
    # An ordered pair is known by its two cycles, and the difference of its places modulo the gcd of their lengths.
    size = len(cycle)
    codes = (cycle[:, None] * size + cycle) * size + (place[:, None] - place) % np.gcd(length[:, None], length)
    return np.unique(np.minimum(codes, codes.T), return_inverse=True)[1].reshape(size, size)


def _colours(lengths: Lengths) -> int:
    return sum(length // 2 + 1 for length in lengths) + sum(gcd(*pair) for pair in combinations(lengths, 2))


@cache
def _least_colours(lengths: Lengths, left: int) -> int:
    """Return the fewest colours of a permutation that goes on from these cycles with no longer ones."""
    further = range(1, min(lengths[-1], left) + 1)
    return min((_least_colours((*lengths, own), left - own) for own in further), default=_colours(lengths))
