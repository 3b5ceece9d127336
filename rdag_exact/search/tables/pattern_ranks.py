"""Generic ranks of M′ for many colourings of one pattern at once.

A rank at a point in characteristic 2 is a lower bound, and a set of children gives an upper bound. Where the two
meet, the rank is proved. Where they do not, nothing is claimed. See docs/mathematics/searches.md.
"""

import random
from functools import cache
from itertools import combinations
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from rdag_exact.errors.limits import ENUMERATED_VERTICES
from rdag_exact.search.enumeration.colourings import Bytes

# The parents of each child that has any. A colouring lists its edges in this order.
Support: TypeAlias = tuple[tuple[int, ...], ...]
Bits: TypeAlias = NDArray[np.unsignedinteger[Any]]

# The irreducible polynomial of the field with 2^degree elements, as bits.
_MODULI = {2: 0b111, 3: 0b1011}
_POINTS = 10
_RANKS_AT_ONCE = 4096


def rank_bounds(support: Support, colourings: Bytes) -> tuple[Bytes, Bytes]:
    """Return a lower and an upper bound as ``[n - 1, colouring]``, up to an n at which every rank is β."""
    units = _unit_vectors(colourings.T, 1)
    upper = _upper_bounds(support, np.split(units, np.cumsum([len(parents) for parents in support[:-1]], dtype=int)))
    lower = np.zeros_like(upper)
    # F_2 is quickest, but too small for a minor such as xy(x + y).
    degrees = 1, min(3, 64 // int(upper.max()))
    for n in range(1, len(upper)):
        unsettled = np.flatnonzero(lower[n - 1] < upper[n - 1])
        for degree in degrees:
            tried = 0
            while len(unsettled) and tried < _POINTS:
                points = _points(degree)[tried : tried + 1 + _RANKS_AT_ONCE // len(unsettled), :n]
                edges = units.take(unsettled, axis=1) if degree == 1 else _unit_vectors(colourings[unsettled].T, degree)
                best = np.maximum(lower[n - 1].take(unsettled), _ranks_at(points, support, edges))
                lower[n - 1][unsettled] = best
                unsettled = unsettled.compress(best < upper[n - 1].take(unsettled))
                tried += len(points)
        lower[n] = lower[n - 1]
    # With as many samples as a child has parents, the rank is β.
    lower[-1] = upper[-1]
    return lower, upper


def _unit_vectors(colours: Bytes, width: int) -> Bits:
    """Return the unit vector of each colour as a word, with ``width`` bits an entry."""
    word = np.min_scalar_type((1 << width * (int(colours.max()) + 1)) - 1)
    units: Bits = np.left_shift(word.type(1), (colours * np.uint8(width)).astype(word, order="C"))
    return units


def _upper_bounds(support: Support, children: list[Bits]) -> Bytes:
    """The least, over sets of children, of n for each child in the set and 1 for each colour that meets another."""
    repeats = [np.zeros(children[0].shape[1], dtype=np.uint8) for _ in children]
    for one, other in combinations(range(len(children)), 2):
        if support[one] == support[other]:
            repeats[other] |= (children[one] == children[other]).all(axis=0)
    # For each set: the colours on the other children, and its size. A child that repeats an earlier one adds no rank.
    met, size = np.zeros_like(children[0][:1]), np.zeros((1, len(repeats[0])), dtype=np.uint8)
    for child, repeat in zip(children, repeats, strict=True):
        met = np.concatenate([met | np.bitwise_or.reduce(child), met])
        size = np.concatenate([size, size + (1 - repeat)])
    colours = np.bitwise_count(met)
    return np.array([(colours + n * size).min(axis=0) for n in range(1, max(map(len, support)) + 1)])


@cache
def _points(degree: int) -> Bytes:
    """Return ``[point, sample, power, parent]``: a field element times each power of the generator.

    Which points they are affects the time, never a result.
    """
    rng = random.Random(0)
    elements = [0, 1, 1] if degree == 1 else range(1 << degree)
    most = ENUMERATED_VERTICES.most
    powers = [np.array(rng.choices(elements, k=_POINTS * most * most), dtype=np.uint8).reshape(_POINTS, most, most)]
    for _ in range(degree - 1):
        doubled = powers[-1] << 1
        powers.append(np.minimum(doubled, doubled ^ _MODULI[degree]))
    return np.stack(powers, axis=2)


def _ranks_at(points: Bytes, support: Support, edges: Bits) -> Bytes:
    """Return the best rank over the points for each colouring, given as the unit vector of each edge's colour.

    A column of M′ is one word. With its multiples by the generator's powers, it spans over F_2 what it spans over
    the field.
    """
    count, samples, degree, _ = points.shape
    columns = np.zeros((len(support), samples, degree, count, edges.shape[1]), dtype=edges.dtype)
    factors = points.transpose(3, 1, 2, 0)[..., None].astype(edges.dtype)
    ends = ((child, parent) for child, parents in enumerate(support) for parent in parents)
    for (child, parent), edge in zip(ends, edges, strict=True):
        columns[child] ^= factors[parent] * edge
    flat = columns.reshape(samples * degree * len(support), -1)
    for done, pivot in enumerate(flat[:-1], 1):
        # The smaller of v and v + pivot is the one without the pivot's leading bit.
        np.minimum(flat[done:], flat[done:] ^ pivot, out=flat[done:])
    ranks: Bytes = (flat != 0).view(np.uint8).sum(axis=0, dtype=np.uint8).reshape(count, -1).max(axis=0)
    return ranks // np.uint8(degree)
