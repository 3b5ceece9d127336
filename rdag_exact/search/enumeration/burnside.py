"""Count models without listing them. Shares no code with the enumeration, so that each checks the other."""

from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import combinations, product
from math import comb, factorial, gcd, lcm, prod
from typing import TypeAlias

# The lengths of the cycles of a permutation, in increasing order.
Cycles: TypeAlias = tuple[int, ...]
# Cycles of vertices that share their colours, and the number of colours that the permutation moves them through.
Orbit: TypeAlias = tuple[Cycles, int]


def burnside_count(size: int, directed: bool, labelled: bool, include_incompatible: bool) -> int:
    """Return the mean number of labelled models that a permutation fixes, or the number that the identity does."""
    total = 0
    for cycles in [(1,) * size] if labelled else _cycle_types(size, 1):
        centraliser = prod(length**times * factorial(times) for length, times in Counter(cycles).items())
        if not directed:
            # One more fixed point marks the block of the absent edges.
            fixed = _fixed_partitions(cycles) * _fixed_partitions(tuple(sorted([1, *_pair_cycles(cycles)])))
        elif include_incompatible:
            fixed = _fixed_partitions(cycles) * _fixed_coloured_edges(((cycles, 1),))
        else:
            fixed = sum(ways * _fixed_coloured_edges(orbits) for orbits, ways in _fixed_colourings(cycles).items())
        total += factorial(size) // centraliser * fixed
    return total if labelled else total // factorial(size)


def _pair_cycles(cycles: Cycles) -> Iterator[int]:
    """Yield the lengths of the cycles on unordered pairs of vertices."""
    for length in cycles:
        yield from [length] * ((length - 1) // 2) + [length // 2] * (length % 2 == 0)
    for one, other in combinations(cycles, 2):
        yield from [lcm(one, other)] * gcd(one, other)


def _cycle_types(size: int, least: int) -> Iterator[Cycles]:
    if size == 0:
        yield ()
    for first in range(least, size + 1):
        for rest in _cycle_types(size - first, first):
            yield (first, *rest)


def _splits(items: tuple[int, ...]) -> Iterator[tuple[tuple[int, ...], tuple[int, ...], int]]:
    """Yield each multiset of the items, the rest, and the number of subsets that give it."""
    times = Counter(items)
    for chosen in product(*(range(most + 1) for most in times.values())):
        taken = Counter(dict(zip(times, chosen, strict=True)))
        yield tuple(taken.elements()), tuple((times - taken).elements()), prod(map(comb, times.values(), chosen))


def _first_orbits(cycles: Cycles) -> Iterator[tuple[Orbit, Cycles, int]]:
    """Yield the orbits of blocks that can hold the first cycle, the cycles left over, and the number of ways."""
    for others, rest, ways in _splits(cycles[1:]):
        members = (cycles[0], *others)
        for blocks in range(1, cycles[0] + 1):
            if gcd(*members) % blocks == 0:
                yield (members, blocks), rest, ways * blocks ** len(others)


@cache
def _fixed_partitions(cycles: Cycles) -> int:
    """Count the set partitions that a permutation fixes."""
    return sum(ways * _fixed_partitions(rest) for _, rest, ways in _first_orbits(cycles)) if cycles else 1


def _fixed_colourings(cycles: Cycles) -> Counter[tuple[Orbit, ...]]:
    """Count the vertex colourings that a permutation fixes, by the orbits of their classes."""
    found: Counter[tuple[Orbit, ...]] = Counter() if cycles else Counter([()])
    for orbit, rest, ways in _first_orbits(cycles) if cycles else ():
        for orbits, more_ways in _fixed_colourings(rest).items():
            found[tuple(sorted((orbit, *orbits)))] += ways * more_ways
    return found


def _fixed_coloured_edges(orbits: tuple[Orbit, ...]) -> int:
    """Count the fixed DAGs with a fixed partition of the edges into each vertex class."""
    from flint import fmpz_mpoly_ctx

    # A kind of vertex cycle is its length and its orbit. A variable is a length of edge cycle and its orbit.
    kinds = [(length, orbit) for orbit, (cycles, _) in enumerate(orbits) for length in cycles]
    # The edges into an orbit of one cycle are all known when that cycle is a sink, so it needs no variables.
    shared = [orbit for orbit, (cycles, _) in enumerate(orbits) if len(cycles) > 1]
    variables = sorted({(lcm(tail, head), orbit) for tail, _ in kinds for head, orbit in kinds if orbit in shared})
    ring = fmpz_mpoly_ctx.get(("y", len(variables)))
    variable = dict(zip(variables, ring.gens(), strict=True))

    @cache
    def partitions(orbit: int, edge_cycles: Cycles) -> int:
        # One more fixed point marks the block of the absent edges.
        return _fixed_partitions(tuple(sorted([1, *(length // orbits[orbit][1] for length in edge_cycles)])))

    @cache
    def graphs(members: tuple[int, ...]):  # type: ignore[no-untyped-def]
        """Inclusion and exclusion over the sinks. An exponent is a number of edge cycles that may be present."""
        total = ring.constant(0 if members else 1)
        for sinks, rest, ways in _splits(members):
            if sinks:
                term = ring.constant(ways if len(sinks) % 2 else -ways)
                for head, orbit in (kinds[k] for k in sinks):
                    free = tuple(lcm(kinds[k][0], head) for k in rest for _ in range(gcd(kinds[k][0], head)))
                    term *= prod(variable[n, orbit] for n in free) if orbit in shared else partitions(orbit, free)
                total += term * graphs(rest)
        return total

    def weight(exponents: tuple[int, ...]) -> int:
        free = [pair for pair, times in zip(variables, exponents, strict=True) for _ in range(times)]
        return prod(partitions(orbit, tuple(n for n, home in free if home == orbit)) for orbit in shared)

    terms = graphs(tuple(sorted(map(kinds.index, kinds)))).terms()
    return sum(int(coefficient) * weight(exponents) for exponents, coefficient in terms)
