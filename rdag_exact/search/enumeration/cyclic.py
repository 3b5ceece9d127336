"""The colourings of a complete undirected graph by the orbits of one permutation."""

from collections.abc import Iterator
from itertools import chain, permutations, product

import numpy as np

from .colourings import Bytes
from .dags import Edges


def cyclic_colourings(colour: tuple[int, ...], edges: Edges) -> Bytes:
    """Return the partitions of the edges into the orbits of a permutation whose cycles are the vertex colours."""
    found = set()
    for cycles in product(*(_cycles([v for v, own in enumerate(colour) if own == each]) for each in set(colour))):
        image, orbits = dict(chain(*cycles)), 0
        orbit_of: dict[frozenset[int], int] = {}
        for edge in edges:
            ends = frozenset(edge)
            orbits += ends not in orbit_of
            while ends not in orbit_of:
                orbit_of[ends], ends = orbits - 1, frozenset(map(image.__getitem__, ends))
        found.add(tuple(orbit_of[frozenset(edge)] for edge in edges))
    return np.array(sorted(found), dtype=np.uint8)


def _cycles(members: list[int]) -> Iterator[list[tuple[int, int]]]:
    first, *others = members
    return (list(zip((first, *order), (*order, first), strict=True)) for order in permutations(others))
