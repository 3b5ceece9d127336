"""The number of solutions of a polynomial system modulo a prime, from a Gröbner basis by Faugère's F4.

Rows are combined at random and monomials are known by a hash, so a count is very likely right, and never a proof.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from flint import nmod_mat

from rdag_exact.errors.limits import Budget

Array: TypeAlias = Any
# Each monomial as its variables, with repeats, and its coefficient.
Terms: TypeAlias = Mapping[tuple[int, ...], int]

# A residue times half of another stays below 2^38, so a float holds the sum of 2^15 such products exactly.
PRIME_BITS = 25
_HALF = 1 << 13
_MOST_TERMS = 1 << 15


class _Polynomial(NamedTuple):
    """The exponents of each term, with the leading one first, their hashes, and the coefficients."""

    exponents: Array
    hashes: Array
    coefficients: Array


def count_solutions(equations: Sequence[Terms], size: int, prime: int, seed: int, budget: Budget) -> int | None:
    """Count the solutions in ``size`` unknowns over the algebraic closure, with multiplicity. ``None`` if infinite."""
    basis = _Basis(size, prime, np.random.default_rng(seed), budget)
    given = [basis.polynomial(terms) for terms in equations if any(x % prime for x in terms.values())]
    while given or len(basis.pairs):
        degrees = basis.lcms.sum(axis=1)
        degree = min([*degrees.tolist(), *(own.exponents.sum(axis=1).max() for own in given)])
        now = [own for own in given if own.exponents.sum(axis=1).max() == degree]
        given = [own for own in given if own.exponents.sum(axis=1).max() != degree]
        rows = [(own, np.zeros(size, np.int16)) for own in now] + basis.take_pairs(degrees == degree)
        for polynomial in basis.remainders(rows):
            basis.add(polynomial)
    return basis.count_standard_monomials()


class _Basis:
    """A Gröbner basis under construction, in the graded reverse lexicographic order."""

    def __init__(self, size: int, prime: int, rng: np.random.Generator, budget: Budget) -> None:
        self._size, self._prime, self._rng, self._budget = size, prime, rng, budget
        self._weights = rng.integers(1 << 62, size=size)
        self._polynomials: list[_Polynomial] = []
        # The leading monomials, and the numbers of those that no later one divides.
        self._leads, self._minimal = np.zeros((0, size), np.int16), np.zeros(0, int)
        self.pairs, self.lcms = np.zeros((0, 2), int), np.zeros((0, size), np.int16)

    def polynomial(self, terms: Terms) -> _Polynomial:
        self._budget.spend(len(terms) * (5 + self._size // 10))
        exponents = np.array([np.bincount(np.array(m, int), minlength=self._size) for m in terms], np.int16)
        return _Polynomial(exponents, exponents @ self._weights, np.array([x % self._prime for x in terms.values()]))

    def add(self, polynomial: _Polynomial) -> None:
        """Add a monic polynomial, with the pairs that the criteria of Gebauer and Möller leave."""
        self._budget.spend(200 + (len(self.pairs) + 4 * len(self._leads)) * self._size // 300)
        lead, number = polynomial.exponents[0], len(self._polynomials)
        lcms, keep = np.maximum(self._leads, lead), np.ones(len(self.pairs), bool)
        divisible = np.flatnonzero((self.lcms[:, lead > 0] >= lead[lead > 0]).all(axis=1))
        keep[divisible] = (lcms[self.pairs[divisible]] == self.lcms[divisible, None]).all(axis=2).any(axis=1)
        partners, rest = [], self._minimal[np.argsort(lcms[self._minimal].sum(axis=1), kind="stable")]
        while len(rest):
            if np.minimum(self._leads[rest[0]], lead).any():
                partners.append(rest[0])
            raised = lcms[rest[0]] > lead
            rest = rest[(lcms[np.ix_(rest, raised)] < lcms[rest[0], raised]).any(axis=1)]
        self.pairs = np.vstack([self.pairs[keep], *([k, number] for k in partners)])
        self.lcms = np.vstack([self.lcms[keep], lcms[partners]])
        self._minimal = np.append(self._minimal[(self._leads[self._minimal] < lead).any(axis=1)], number)
        self._leads = np.vstack([self._leads, lead])
        self._polynomials.append(polynomial)

    def take_pairs(self, chosen: Array) -> list[tuple[_Polynomial, Array]]:
        """Remove some pairs, and return both halves of their S-polynomials as polynomials with multipliers."""
        halves = {
            (k, lcm.tobytes()): lcm
            for pair, lcm in zip(self.pairs[chosen].tolist(), self.lcms[chosen], strict=True)
            for k in pair
        }
        self.pairs, self.lcms = self.pairs[~chosen], self.lcms[~chosen]
        return [(self._polynomials[k], lcm - self._leads[k]) for (k, _), lcm in halves.items()]

    def _divisors(self, monomials: Array) -> Array:
        """Return for each monomial the latest polynomial whose leading monomial divides it, or -1."""
        self._budget.spend(len(self._minimal) * (20 + len(monomials) // 200))
        found, columns = np.full(len(monomials), -1), monomials.T.copy()
        for k in self._minimal:
            used = np.flatnonzero(self._leads[k])
            found[(columns[used] >= self._leads[k, used, None]).all(axis=0)] = k
        return found

    def _with_reducers(self, rows: list[tuple[_Polynomial, Array]]) -> tuple[Array, Array, Array]:
        """Append a reducer for each monomial that has one. Return the monomials, their reducers, and all hashes."""
        seen, done = np.zeros(0, np.int64), 0
        monomials, reducers, hashes = [], [], []
        while done < len(rows):
            wave, done = rows[done:], len(rows)
            lengths = np.array([len(own.hashes) for own, _ in wave])
            self._budget.spend(20 * len(wave) + int(lengths.sum()) // 3)
            shifts = np.array([shift for _, shift in wave])
            hashes.append(np.concatenate([own.hashes for own, _ in wave]) + (shifts @ self._weights).repeat(lengths))
            distinct, places = np.unique(hashes[-1], return_index=True)
            places, seen = places[~np.isin(distinct, seen)], np.union1d(seen, distinct)
            owners = (ends := lengths.cumsum()).searchsorted(places, "right")
            terms = zip(owners.tolist(), (places - (ends - lengths)[owners]).tolist(), strict=True)
            new = (
                np.array([wave[i][0].exponents[j] for i, j in terms], np.int16).reshape(-1, self._size) + shifts[owners]
            )
            divisors = self._divisors(new)
            monomials.append(new)
            reducers.append(np.where(divisors < 0, -1, done + (divisors >= 0).cumsum() - 1))
            pairs = zip(divisors[divisors >= 0].tolist(), new[divisors >= 0], strict=True)
            rows += [(self._polynomials[k], monomial - self._leads[k]) for k, monomial in pairs]
        return np.concatenate(monomials), np.concatenate(reducers), np.concatenate(hashes)

    def remainders(self, rows: list[tuple[_Polynomial, Array]]) -> list[_Polynomial]:
        """Reduce the rows by the basis, and return an echelon form of what remains."""
        count, prime = len(rows), self._prime
        monomials, reducers, hashes = self._with_reducers(rows)
        order = np.lexsort([*monomials.T, -monomials.sum(axis=1)])
        monomials, reducers = monomials[order], reducers[order]
        names = monomials @ self._weights
        columns = (sorter := np.argsort(names))[names[sorter].searchsorted(hashes)]
        # The entries column by column, each coefficient in two halves.
        by_column, ends = np.argsort(columns, kind="stable"), np.bincount(columns).cumsum().tolist()
        sources = np.arange(len(rows)).repeat([len(own.hashes) for own, _ in rows])[by_column]
        halves = np.array(np.divmod(np.concatenate([own.coefficients for own, _ in rows])[by_column], _HALF), float)

        echelon: list[list[int]] = []
        batch, free = min(count, 24), monomials[reducers < 0]
        while len(free):
            self._budget.spend(40 * len(ends) + len(hashes) * batch // 300 + len(free) * (batch + len(echelon)))
            # The weight of each row in a batch of random combinations. A reducer's weight cancels its column.
            weights, remainders = np.zeros((len(rows), batch)), []
            weights[:count] = self._rng.integers(prime, size=(count, batch))
            for start, end, reducer in zip([0, *ends], ends, reducers.tolist(), strict=False):
                value = 0
                for first in range(start, end, _MOST_TERMS):
                    part = slice(first, min(end, first + _MOST_TERMS))
                    high, low = (halves[:, part] @ weights[sources[part]]).astype(np.int64)
                    value = (value + high % prime * _HALF + low) % prime
                if reducer < 0:
                    remainders.append(value)
                else:
                    weights[reducer] = prime - value
            reduced, rank = nmod_mat([*echelon, *np.transpose(remainders).tolist()], prime).rref()
            is_spanned, echelon = rank < len(echelon) + batch, [list(map(int, row)) for row in reduced.tolist()[:rank]]
            if is_spanned:
                break
            batch = min(3 * batch, count + 1 - rank)
        return [_Polynomial(free[row != 0], names[reducers < 0][row != 0], row[row != 0]) for row in np.array(echelon)]

    def count_standard_monomials(self) -> int | None:
        leads = self._leads[self._minimal]
        if not (leads == leads.sum(axis=1)[:, None]).any(axis=0).all():
            return None
        count, monomials = 0, np.zeros((1, self._size), np.int16)
        while len(monomials := monomials[self._divisors(monomials) < 0]):
            count += len(monomials)
            monomials = np.unique(
                (monomials[:, None] + np.eye(self._size, dtype=np.int16)).reshape(-1, self._size), axis=0
            )
        return count
