"""Set partitions as rows of an array. Entry k of a row is the colour of item k, numbered in order of first use.

Items come in consecutive bins, and only those of one bin may share a colour. Rows are in lexicographic order.
"""

from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import accumulate
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from .restrictions import ANY_NUMBER

Bytes: TypeAlias = NDArray[np.uint8]
Mask: TypeAlias = NDArray[np.bool_]

_FIXED_AT_ONCE = 30_000


class Colourings(NamedTuple):
    """The rows that begin with ``prefix`` and whose number of colours lies in ``colours``."""

    bins: tuple[int, ...]
    colours: range = ANY_NUMBER
    prefix: tuple[int, ...] = ()

    @property
    def size(self) -> int:
        """The number of rows."""
        return _completions(self.bins, self.colours, len(self.prefix), *self.open_colours())

    def split(self, most: int) -> Iterator["Colourings"]:
        """Yield the same rows in order, in parts of 1 to ``most``."""
        if self.size > most:
            first, fresh = self.open_colours()
            for colour in range(first, fresh + 1):
                yield from self._replace(prefix=(*self.prefix, colour)).split(most)
        elif self.size:
            yield self

    @lru_cache(maxsize=192)  # noqa: B019
    def rows(self) -> Bytes:
        """Return the rows, which are shared between callers and read-only."""
        bins, colours, prefix = self
        rows = np.zeros((1, sum(bins)), dtype=np.uint8)
        rows[0, : len(prefix)] = prefix
        first, fresh = (np.array([colour]) for colour in self.open_colours())
        for item in range(len(prefix), sum(bins)):
            if item in accumulate(bins, initial=0):
                first = fresh
            choices = fresh - first + 1
            source = np.repeat(np.arange(len(rows)), choices)
            colour = np.arange(len(source)) - (np.cumsum(choices) - choices - first)[source]
            first, fresh = first[source], np.maximum(fresh[source], colour + 1)
            if colours != ANY_NUMBER:
                states = range(item + 2)
                alive = [[a <= b and _completions(bins, colours, item + 1, a, b) > 0 for b in states] for a in states]
                keep = np.array(alive)[first, fresh]
                source, colour, first, fresh = source[keep], colour[keep], first[keep], fresh[keep]
            rows = rows[source]
            rows[:, item] = colour
        # Most work is on whole columns.
        rows = np.asfortranarray(rows)
        rows.flags.writeable = False
        return rows

    def open_colours(self) -> tuple[int, int]:
        """Return the first colour of the next item's bin, and the first colour that is not yet used."""
        if not self.prefix:
            return 0, 0
        start = max(start for start in accumulate(self.bins, initial=0) if start <= len(self.prefix))
        return max(self.prefix[:start], default=-1) + 1, max(self.prefix, default=-1) + 1


@lru_cache(maxsize=1 << 17)
def _completions(bins: tuple[int, ...], colours: range, item: int, first: int, fresh: int) -> int:
    if item == sum(bins):
        return int(fresh in colours)
    if item in accumulate(bins, initial=0):
        first = fresh
    with_new = _completions(bins, colours, item + 1, first, fresh + 1)
    return with_new + (fresh > first and (fresh - first) * _completions(bins, colours, item + 1, first, fresh))


@cache
def pairs(size: int) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Return the two ends of each pair of items."""
    later, earlier = np.tril_indices(size, -1)
    return earlier, later


def signatures(columns: Bytes) -> NDArray[np.uint64]:
    """Return words, one column of them for each partition, that depend on the partition and not on colour names.

    ``columns`` has a row for each item. A bit says that a pair of items differ in colour, and earlier pairs weigh
    more. Up to 11 items need one word, and then the words increase with the lexicographic order of the rows.
    """
    earlier, later = pairs(len(columns))
    bits = np.zeros((columns.shape[1], max(-(-len(earlier) // 64), 1) * 64), dtype=np.bool_)
    bits[:, : len(earlier)] = (columns[earlier] != columns[later]).T
    return np.packbits(bits.ravel()).view(">u8").astype(np.uint64).reshape(len(bits), -1).T


def fixed_partitions(symmetry: tuple[int, ...], most_colours: int, most_merges: int) -> Iterator[Bytes]:
    """Yield, in batches, the partitions that a permutation fixes. Their colours are not in order of first use.

    They have at most ``most_colours`` colours, and at most ``most_merges`` fewer colours than items.
    """
    # Items are coloured cycle by cycle, so that each meets its condition as early as possible.
    order: list[int] = []
    for item in range(len(symmetry)):
        while item not in order:
            order.append(item)
            item = symmetry[item]
    image = np.array([order.index(symmetry[item]) for item in order])
    waiting = [np.zeros((1, 0), dtype=np.uint8)]
    while waiting:
        rows = waiting.pop()
        if (done := rows.shape[1]) == len(order):
            yield rows[:, np.argsort(order)]
            continue
        choices = np.minimum(rows.max(axis=1).astype(np.intp) + 2 if done else np.array([1]), most_colours)
        colour = np.arange(choices.sum()) - np.repeat(np.cumsum(choices) - choices, choices)
        rows = np.column_stack([np.repeat(rows, choices, axis=0), colour.astype(np.uint8)])
        rows = rows[rows.max(axis=1) >= max(done - most_merges, 0)]
        mapped = np.flatnonzero(image[: done + 1] <= done)
        for item in mapped[(mapped == done) | (image[mapped] == done)]:
            same = (rows[:, mapped] == rows[:, [item]]) == (rows[:, image[mapped]] == rows[:, [image[item]]])
            rows = rows[same.all(axis=1)]
        waiting += [rows[start : start + _FIXED_AT_ONCE] for start in range(0, len(rows), _FIXED_AT_ONCE)]


def least_in_orbits(rows: Bytes, symmetries: NDArray[np.integer]) -> Bytes:
    """Keep the rows that no symmetry takes to a partition with a smaller signature: one from each orbit."""
    columns, own = rows.T, signatures(rows.T) if len(symmetries) else None
    done = 0
    while done < len(symmetries) and own is not None and columns.size:
        # Each symmetry discards rows, so many rows meet one symmetry at a time, and few rows meet many at once.
        count = columns.shape[1]
        batch = symmetries[done : done + 1 + 2048 // count]
        moved = signatures(columns[batch.T].reshape(len(columns), -1)).reshape(len(own), len(batch), count)
        smaller = moved[-1] < own[-1]
        for word in reversed(range(len(own) - 1)):
            smaller = np.where(moved[word] == own[word], smaller, moved[word] < own[word])
        keep = ~smaller.any(axis=0)
        columns, own = columns.compress(keep, axis=1), own.compress(keep, axis=1)
        done += len(batch)
    return columns.T
