"""Exact inner products between the rows of a large integer matrix, through BLAS.

A float holds every integer up to 2^53, so a product of integer matrices is exact, in any order of summation, while
the sum of the absolute values of its terms stays below that. Entries are cut into limbs, and rows into stretches,
so that it does.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate, chain, pairwise
from typing import Any

import numpy as np

from .decimals import MANTISSA_DIGITS, TAIL_DIGITS, Array

_LIMB_DIGITS = TAIL_DIGITS
_BASE = 10**_LIMB_DIGITS
_FACTORS = np.array([float(10**k) for k in range(10)])
_MOST_LIMBS = 12
_EXACT = 2**53
# The entries of one temporary array, and the multiplications of one call that Ctrl-C must wait for.
_WORKSPACE = 1 << 18
_MULTIPLICATIONS = 1 << 33
_CACHED_CELLS = 1 << 14
# Below this, a call of numpy costs more than Python's integers.
_FEW_CELLS = 1 << 10
_WEIGHTS = np.array([_BASE**k for k in range(4 * _MOST_LIMBS)], object)


class IntegerRows:
    """A matrix worth the sum of ``limbs[k] * 10**(6 * k)``.

    The limbs are floats that hold integers of size at most ``bound``. Or there is one limb, of Python objects,
    which need only add and multiply; ``bound`` is then ``None``.
    """

    def __init__(self, limbs: Array, bound: int | None) -> None:
        self.limbs, self.bound = limbs, bound
        self.depth, self.height, self.length = map(int, limbs.shape)

    @classmethod
    def of(cls, integers: Array, bound: int = 0) -> IntegerRows:
        """Hold a matrix of Python objects, of int64, or of floats that are integers. A ``bound`` saves a pass."""
        return cls(integers[None], None) if integers.dtype == object else cls._carried(integers[None], bound)

    @classmethod
    def _carried(cls, limbs: Array, bound: int = 0) -> IntegerRows:
        while (bound := bound or int(max(limbs.max(), -limbs.min(), 1))) ** 2 * min(limbs.shape[2], 1024) > _EXACT:
            high, low = np.divmod(limbs.astype(np.int64) + _BASE // 2, _BASE)
            limbs = np.concatenate([low - _BASE // 2, np.zeros_like(low[:1])])
            limbs[1:] += high
            limbs, bound = limbs if limbs[-1].any() else limbs[:-1], 0
        return cls(limbs.astype(float, copy=False), bound)

    @classmethod
    def shifted(cls, mantissas: Array, shifts: Array, tails: Array | None = None) -> IntegerRows | None:
        """Hold ``mantissas * 10**shifts``, with no shift negative; ``None`` if that takes too many limbs.

        Any ``tails`` are six more digits on the right of each mantissa, and zero unless that has 18 digits.
        """
        most = int(shifts.max())
        if most > _MOST_LIMBS * _LIMB_DIGITS - MANTISSA_DIGITS:
            return None
        shape, size = mantissas.shape, mantissas.size
        mantissas, shifts = mantissas.reshape(-1), np.broadcast_to(shifts, shape).reshape(-1)
        tails = None if tails is None else tails.reshape(-1)
        parts, powers = list(_slices(size, _CACHED_CELLS)), 10.0 ** np.arange(most + 1)
        largest = max(float(np.abs(mantissas[part] * powers.take(shifts[part])).max()) for part in parts) * 1.001 + 1
        depth = int(np.log10(largest)) // _LIMB_DIGITS + 1 + (tails is not None)
        # float32 holds a limb, in half the memory.
        limbs = np.empty((depth, size), np.float32)
        for part in parts:
            limbs[:, part] = _limbs(mantissas[part], shifts[part], None if tails is None else tails[part], depth)
        return cls(limbs.reshape(depth, *shape), int(largest) if depth == 1 else _BASE)

    def with_sums(self, groups: Sequence[Sequence[int]]) -> IntegerRows:
        """Return the matrix whose rows are the sums of these groups of rows."""
        kind = object if self.bound is None else np.int64
        sums = np.empty((self.depth, len(groups), self.length), kind)
        members = np.fromiter(chain.from_iterable(groups), np.intp)
        starts = [0, *accumulate(map(len, groups[:-1]))]
        for part in _slices(self.length, 16 * _WORKSPACE // (len(members) * self.depth)):
            sums[:, :, part] = np.add.reduceat(self.limbs[:, :, part].astype(kind)[:, members], starts, axis=1)
        return IntegerRows(sums, None) if self.bound is None else self._carried(sums)

    def column_sums(self, groups: Array) -> IntegerRows:
        """Return the matrix whose column k is the sum of the columns ``groups[k]``."""
        if self.bound is None:
            return IntegerRows(self.limbs[:, :, groups].sum(axis=3), None)
        return self._carried(self.limbs[:, :, groups].sum(axis=3, dtype=np.int64))

    def entries(self, rows: Sequence[int]) -> list[list[Any]]:
        """Return some rows as lists."""
        limbs = self.limbs[:, list(rows)]
        return list(_joined(limbs if self.bound is None else limbs.astype(np.int64)).tolist())

    @cached_property
    def totals(self) -> Array:
        """The sum of each row."""
        return _joined(self.limbs.sum(axis=2, dtype=object if self.bound is None else np.int64))

    def products(self, left: Array, right: Array, at: Array) -> Array:
        """Return the inner products of the rows ``at[left]`` and ``at[right]``, as int64 or as objects."""
        left, right = at[left], at[right]
        # BLAS is about a hundred times quicker, product for product, than picking rows out.
        entries = (self.height * self.depth) ** 2
        if self.bound and ("_gram" in vars(self) or entries <= min(100 * len(left) + 10_000, 64 * _WORKSPACE)):
            picked = self._gram.reshape(2 * self.depth - 1, -1).take(left * self.height + right, axis=1)
            return _joined(picked.astype(np.int64) if picked.dtype == float else picked)
        keys, places = np.unique(np.minimum(left, right) * self.height + np.maximum(left, right), return_inverse=True)
        sums, pairs = self._zeros(len(keys)), np.divmod(keys, self.height)
        for stretch in self._stretches(16 * _WORKSPACE // (self.depth * self.height)):
            by_row = np.ascontiguousarray(stretch.transpose(1, 0, 2))
            products = np.empty((len(keys), self.depth, self.depth), stretch.dtype)
            for part in _slices(len(keys), 2 * _CACHED_CELLS // by_row[0].size):
                first, second = (by_row.take(rows[part], axis=0) for rows in pairs)
                np.matmul(first, second.transpose(0, 2, 1), products[part])
            if self.bound:
                self._add(sums, products.transpose(1, 2, 0))
            else:
                sums += products[:, 0, 0]
        return _joined(sums)[places]

    @cached_property
    def _gram(self) -> Array:
        rows = self.depth * self.height
        most = min(_MULTIPLICATIONS // rows**2, 16 * _WORKSPACE // rows)
        if self.depth == 1 and self.length <= min(most, _EXACT // (self.bound or 1) ** 2):
            flat = self.limbs[0].astype(float, copy=False)
            return np.asarray(flat.dot(flat.T))[None]
        sums = self._zeros(self.height, self.height)
        # Each stretch is a copy, which should stay in the cache.
        for stretch in self._stretches(min(most, max(_WORKSPACE // 4 // rows, 1024))):
            flat = stretch.reshape(rows, -1)
            self._add(sums, (flat @ flat.T).reshape(self.depth, self.height, self.depth, -1).transpose(0, 2, 1, 3))
        return sums

    def _stretches(self, most: int) -> Iterator[Array]:
        for part in _slices(self.length, min(most, _EXACT // self.bound**2) if self.bound else 1024):
            yield self.limbs[:, :, part].astype(float if self.bound else object, copy=False)

    def _zeros(self, *shape: int) -> Array:
        fits = self.bound and self.bound**2 * self.length * self.depth < 2**62
        return np.zeros((2 * self.depth - 1, *shape), np.int64 if fits else object)

    def _add(self, sums: Array, limb_products: Array) -> None:
        for place, products in enumerate(limb_products):
            sums[place : place + self.depth] += products.astype(np.int64)


def _slices(length: int, step: int) -> Iterator[slice]:
    step = max(step, 1)
    return (slice(start, start + step) for start in range(0, length, step))


def _limbs(mantissas: Array, shifts: Array, tails: Array | None, depth: int) -> Array:
    """Cut each mantissa into limbs, then multiply by up to 10⁹ at a time, which floats hold exactly, and carry."""
    limbs, rest, first = np.zeros((depth, len(mantissas))), mantissas.astype(np.int64, copy=False), 0
    if tails is not None:
        limbs[0], first = tails, 1
    last = min(first + 2, depth - 1)
    for k in range(first, last):
        # numpy divides by a constant far faster than it takes a remainder.
        above = rest // _BASE
        limbs[k], rest = rest - above * _BASE, above
    limbs[last] = rest
    for done in range(0, int(shifts.max()) + 1, 9):
        limbs *= _FACTORS.take(shifts - done, mode="clip")
        for low, high in pairwise(limbs):
            carry = np.rint(low * (1 / _BASE))
            high += carry
            low -= carry * _BASE
    return limbs


def _joined(limbs: Array) -> Array:
    """Return the sum of ``limbs[k] * 10**(6 * k)``. Limbs of int64 are below 2^62, which leaves room for a carry."""
    if len(limbs) == 1:
        return np.asarray(limbs[0])
    if limbs.size < _FEW_CELLS:
        return np.asarray(limbs.T.astype(object) @ _WEIGHTS[: len(limbs)]).T
    words, base = list(limbs), _BASE
    if limbs.dtype != object and len(limbs) > 3:
        # Python's integers are slow, so three limbs are first packed in each int64.
        words, base, top = [], _BASE**3, limbs[0]
        for k, limb in enumerate([*limbs[1:], *[0] * (-(len(limbs) - 1) % 3)]):
            carry = top // _BASE
            digits, top = (top - carry * _BASE) * _BASE ** (k % 3), limb + carry
            words.append(digits + words.pop() if k % 3 else digits)
        words.append(top)
    total: Array = words.pop()
    for word in reversed(words):
        total = total.astype(object, copy=False) * base + word.astype(object)
    return total
