"""Orbits and orders of permutation groups, from their generators alone."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import count, groupby
from math import factorial, lcm, prod
from typing import Any

from rdag_exact.algebra.components import connected_components
from rdag_exact.errors.limits import EXACT_BITS

from ..colouring import Label
from ..symmetries import Symmetry
from ..text.tokens import cycles
from .block_graph import BlockGraph

_LEAST_FOR_JORDAN = 40


def orbits_of(points: Iterable[Label], generators: Iterable[Symmetry]) -> tuple[tuple[Label, ...], ...]:
    """Return the orbits of the group, in the order of the points."""
    reached = {point: [point] for point in points}
    for generator in generators:
        for point, image in generator.items():
            reached[point].append(image)
    place = dict(zip(reached, count()))
    return tuple(tuple(sorted(orbit, key=place.__getitem__)) for orbit in connected_components(reached))


def automorphism_generators(graph: BlockGraph) -> list[dict[Label, Label]]:
    """Return generators of Aut(D), which permute isomorphic branches of the forest joining blocks to last parents."""
    order, depth = graph.dag.topological_order, dict[Label, int]()
    children: dict[Label, list[Label]] = {block: [] for block in order}
    roots: list[Label] = []
    for block in order:
        chain = graph.parents[block]
        depth[block] = depth[chain[-1]] + 1 if chain else 0
        (children[chain[-1]] if chain else roots).append(block)
    kinds: dict[tuple[object, ...], int] = {}
    kind: dict[Label, int] = {}
    for block in reversed(order):
        children[block].sort(key=kind.__getitem__)
        parents, below = tuple(depth[v] for v in graph.parents[block]), tuple(kind[v] for v in children[block])
        kind[block] = kinds.setdefault((len(graph.blocks[block]), parents, below), len(kinds))
    generators = []
    for siblings in [sorted(roots, key=kind.__getitem__), *children.values()]:
        for _, run in groupby(siblings, kind.__getitem__):
            if len(alike := list(run)) > 1:
                # A swap and a cycle. Each layer lists the matching blocks of the branches.
                for blocks in alike[:2], alike:
                    images, layers = dict[Label, Label](), [blocks]
                    for layer in layers:
                        images.update(zip(layer, [*layer[1:], layer[0]], strict=True))
                        layers += map(list, zip(*(children[v] for v in layer), strict=True))
                    generators.append(images)
    return generators


def group_order(graph: BlockGraph, orbits: Sequence[Sequence[Label]], generators: Sequence[Symmetry]) -> int:
    """Return the order of the group. `docs/mathematics/invariant-models.md` proves the reductions."""
    from networkx.utils import UnionFind

    order, points, moves = 1, UnionFind(), generators
    twins = list(_twins(orbits, generators))
    maps = [{v: graph.parents[v][-1] for v in orbit} for orbit in orbits if graph.parents[orbit[0]]]
    # Symmetric factors are split off first, as they are the commonest and the slowest for Schreier-Sims.
    while True:
        for images in [*twins, *maps]:
            _identify_if_bijective(points, images)
        induced = ({points[v]: points[w] for v, w in images.items()} for images in moves)
        moves = [moved for images in induced if (moved := {v: w for v, w in images.items() if v != w})]
        if not (swaps := [tuple(images) for images in moves if len(images) == 2]):
            break
        for members in _join_conjugates(UnionFind(), swaps, moves).to_sets():
            order *= factorial(len(members))
            points.union(*members)
    factors = connected_components(dict(enumerate(moves)))
    return order * prod(_order_of_factor([moves[k] for k in factor]) for factor in factors)


def _twins(orbits: Sequence[Sequence[Label]], generators: Sequence[Symmetry]) -> Iterator[dict[Label, Label]]:
    """Yield the bijections between two orbits, in the order listed, that commute with every generator."""
    place = {block: (number, k) for number, orbit in enumerate(orbits) for k, block in enumerate(orbit)}
    actions: dict[int, set[tuple[int, int, int]]] = {}
    for which, generator in enumerate(generators):
        for v, w in generator.items():
            actions.setdefault(place[v][0], set()).add((which, place[v][1], place[w][1]))
    firsts: dict[frozenset[tuple[int, int, int]], int] = {}
    for number, action in actions.items():
        yield dict(zip(orbits[number], orbits[firsts.setdefault(frozenset(action), number)], strict=True))


def _identify_if_bijective(points: Any, images: Mapping[Label, Label]) -> None:
    """Merge each point with its image, if this map of one orbit onto another is now a bijection."""
    sources, targets = {points[v] for v in images}, {points[w] for w in images.values()}
    if len(sources) == len(targets) and sources != targets:
        for v, w in images.items():
            points.union(w, v)


def _join_conjugates(classes: Any, swaps: list[tuple[Label, ...]], moves: Sequence[Symmetry]) -> Any:
    """Join two points if a conjugate of one of the transpositions exchanges them."""
    movers: dict[Label, list[Symmetry]] = {}
    for images in moves:
        if len(images) > 2:
            for point in images:
                movers.setdefault(point, []).append(images)
    while swaps:
        v, w = swaps.pop()
        if classes[v] != classes[w]:
            classes.union(v, w)
            swaps += [(g.get(v, v), g.get(w, w)) for g in movers.get(v, []) + movers.get(w, [])]
    return classes


def _order_of_factor(moves: Collection[Symmetry]) -> int:
    if len(moves) == 1:
        return lcm(*(len(cycle) for images in moves for cycle in cycles(images)))
    from .schreier_sims import JOB, generated_order

    number = {point: k for k, point in enumerate(dict.fromkeys(point for images in moves for point in images))}
    EXACT_BITS.check(32 * len(moves) * len(number), JOB)
    permutations = [[number[images.get(v, v)] for v in number] for images in moves]
    if len(number) >= _LEAST_FOR_JORDAN and len(orbits_of(number, moves)) == 1:
        from sympy.combinatorics import Permutation, PermutationGroup

        # A yes is certain; chance decides only whether the slower way is taken.
        if (group := PermutationGroup(list(map(Permutation, permutations)))).is_alt_sym(eps=1e-9):
            return factorial(len(number)) // (1 if any(g.is_odd for g in group.generators) else 2)
    return generated_order(permutations)
