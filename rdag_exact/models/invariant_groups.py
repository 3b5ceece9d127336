"""Orbits and orders of permutation groups, from their generators alone."""

from collections.abc import Collection, Iterable, Sequence
from math import factorial, lcm, prod

from rdag_exact.errors.limits import Limit

from .colouring import Label
from .invariant_blocks import BlockGraph
from .invariant_generators import Symmetry, cycles

GROUP_DEGREE = Limit(1_000, "the number of blocks on which the order of a group needs the Schreier-Sims algorithm")


class Partition:
    """Disjoint sets that can be merged. networkx has them too, but takes longer to load than a model to build."""

    def __init__(self) -> None:
        self._above: dict[Label, Label] = {}

    def root(self, point: Label) -> Label:
        """Return the point that stands for the set of a point."""
        path = []
        while point in self._above:
            path.append(point)
            point = self._above[point]
        self._above.update(dict.fromkeys(path, point))
        return point

    def merge(self, one: Label, other: Label) -> bool:
        """Join the sets of two points, and say whether they were apart."""
        one, other = self.root(one), self.root(other)
        if one != other:
            self._above[other] = one
        return bool(one != other)

    def classes(self, points: Iterable[Label]) -> tuple[tuple[Label, ...], ...]:
        """Return the points, grouped by their sets, in the order given."""
        found: dict[Label, list[Label]] = {}
        for point in points:
            found.setdefault(self.root(point), []).append(point)
        return tuple(map(tuple, found.values()))


def orbits_of(points: Iterable[Label], generators: Iterable[Symmetry]) -> tuple[tuple[Label, ...], ...]:
    """Return the orbits of the group, in the order of the points."""
    partition = Partition()
    for generator in generators:
        for point, image in generator.items():
            partition.merge(point, image)
    return partition.classes(points)


def automorphism_generators(graph: BlockGraph) -> list[dict[Label, Label]]:
    """Return generators of the automorphisms that keep the sizes of blocks."""
    import igraph

    names, numbered = graph.dag.vertices, graph.dag.numbered
    dag = igraph.Graph(len(names), list(zip(numbered.tails, numbered.heads, strict=True)), directed=True)
    found = dag.automorphism_group(color=[len(members) for members in graph.blocks.values()])
    return [{names[v]: names[w] for v, w in enumerate(images) if v != w} for images in found]


def group_order(graph: BlockGraph, orbits: Sequence[Sequence[Label]], generators: Sequence[Symmetry]) -> int:
    """Return the order of the group. `docs/mathematics/invariant-models.md` proves the reductions."""
    points = _deciding_blocks(graph, orbits, generators)
    moves = [images for g in generators if (images := {v: w for v, w in g.items() if v in points})]
    order = 1
    # Schreier-Sims takes minutes on a symmetric group of degree 200, so symmetric factors are split off first.
    while swaps := [tuple(images) for images in moves if len(images) == 2]:
        classes = _conjugate_swaps(swaps, moves)
        order *= prod(factorial(len(members)) for members in classes.classes(set().union(*moves)))
        induced = ({classes.root(v): classes.root(w) for v, w in images.items()} for images in moves)
        moves = [moved for images in induced if (moved := {v: w for v, w in images.items() if v != w})]
    factors = Partition()
    for images in moves:
        for point in images:
            factors.merge(next(iter(images)), point)
    by_factor: dict[Label, list[Symmetry]] = {}
    for images in moves:
        by_factor.setdefault(factors.root(next(iter(images))), []).append(images)
    return order * prod(map(_order_by_sympy, by_factor.values()))


def _deciding_blocks(
    graph: BlockGraph, orbits: Sequence[Sequence[Label]], generators: Sequence[Symmetry]
) -> set[Label]:
    """Return a union of orbits whose images decide those of all blocks."""
    place = {block: (number, k) for number, orbit in enumerate(orbits) for k, block in enumerate(orbit)}
    last_parent = {place[v][0]: place[chain[-1]][0] for v, chain in graph.parents.items() if chain}
    kept = {k for k, orbit in enumerate(orbits) if k not in last_parent or len(orbit) > len(orbits[last_parent[k]])}
    ancestors: set[int] = set()
    for number in kept:
        while number in last_parent and (number := last_parent[number]) not in ancestors:
            ancestors.add(number)
    actions: dict[int, set[tuple[int, int, int]]] = {number: set() for number in kept - ancestors}
    for which, generator in enumerate(generators):
        for v, w in generator.items():
            if place[v][0] in actions:
                actions[place[v][0]].add((which, place[v][1], place[w][1]))
    distinct = {frozenset(action): number for number, action in actions.items()}
    return {block for number in distinct.values() for block in orbits[number]}


def _conjugate_swaps(swaps: list[tuple[Label, ...]], moves: Sequence[Symmetry]) -> Partition:
    """Join two points if a conjugate of one of the transpositions exchanges them."""
    movers: dict[Label, list[Symmetry]] = {}
    for images in moves:
        if len(images) > 2:
            for point in images:
                movers.setdefault(point, []).append(images)
    classes = Partition()
    while swaps:
        v, w = swaps.pop()
        if classes.merge(v, w):
            swaps += [(g.get(v, v), g.get(w, w)) for g in movers.get(v, []) + movers.get(w, [])]
    return classes


def _order_by_sympy(moves: Collection[Symmetry]) -> int:
    if len(moves) == 1:
        return lcm(*(len(cycle) for images in moves for cycle in cycles(images)))
    from sympy.combinatorics import Permutation, PermutationGroup

    number = {point: k for k, point in enumerate(dict.fromkeys(point for images in moves for point in images))}
    GROUP_DEGREE.check(len(number))
    group = PermutationGroup([Permutation([number[images.get(v, v)] for v in number]) for images in moves])
    # Jordan's theorem. A yes is certain; chance decides only whether the slower way is taken.
    if group.is_alt_sym(eps=1e-9):
        return factorial(len(number)) // (1 if any(g.is_odd for g in group.generators) else 2)
    return int(group.order())
